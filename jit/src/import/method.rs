//! A body with all that is worked out about it before it is read, once however often it is inlined.

use super::outline::Outline;
use super::{calls, counts};
use crate::host::{Host, LikelyClass, MethodBody, Result};

pub(super) struct Method<'host> {
    pub body: MethodBody<'host>,
    pub outline: Outline,
    /// How often each block of the outline ran, where that is known. Empty without a profile.
    pub counts: Vec<Option<u64>>,
    /// By offset.
    classes: Vec<LikelyClass>,
}

impl<'host> Method<'host> {
    pub fn new(host: &dyn Host, body: MethodBody<'host>) -> Result<Self> {
        calls::check_convention(&body.signature)?;
        let outline = Outline::new(&body)?;
        let can_use_profile = outline.blocks.len() > 1 || outline.tests_classes;
        let profile = can_use_profile.then(|| host.profile(body.scope.method).ok()).flatten();
        let mut profile = profile.flatten().unwrap_or_default();
        profile.classes.sort_by_key(|likely| likely.offset);
        let counts = counts::of_blocks(&body, &outline.blocks, &profile.counts).unwrap_or_default();
        Ok(Self { body, outline, counts, classes: profile.classes })
    }

    /// For the instruction that ends at `next`, in an opcode and a token.
    pub fn likely_class(&self, next: u32) -> Option<&LikelyClass> {
        let index = self.classes.binary_search_by_key(&(next - 5), |likely| likely.offset).ok()?;
        Some(&self.classes[index])
    }
}
