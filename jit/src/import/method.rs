//! A body with all that is worked out about it before it is read, once however often it is inlined.

use super::outline::Outline;
use super::{calls, counts};
use crate::host::{Host, LikelyClass, LikelyMethod, MethodBody, Result};

pub(super) struct Method<'host> {
    pub body: MethodBody<'host>,
    pub outline: Outline,
    /// How often each block of the outline ran, where that is known. Empty without a profile.
    pub counts: Vec<Option<u64>>,
    /// Both by offset.
    classes: Vec<LikelyClass>,
    delegates: Vec<LikelyMethod>,
}

/// What the profile makes likely at a call or a cast.
#[derive(Clone, Copy, Default)]
pub(super) struct Guess<'a> {
    pub class: Option<&'a LikelyClass>,
    pub delegate: Option<&'a LikelyMethod>,
}

/// Below this a guess costs more than it saves.
const LIKELY_PERCENT: u32 = 40;
/// From here on, the path for a wrong guess is cold.
pub(super) const CERTAIN_PERCENT: u32 = 90;

impl<'host> Method<'host> {
    pub fn new(host: &dyn Host, body: MethodBody<'host>) -> Result<Self> {
        calls::check_convention(&body.signature)?;
        let outline = Outline::new(&body)?;
        let can_use_profile = outline.blocks.len() > 1 || outline.tests_classes;
        let profile = can_use_profile.then(|| host.profile(body.scope.method).ok()).flatten();
        let mut profile = profile.flatten().unwrap_or_default();
        profile.classes.retain(|likely| likely.percent >= LIKELY_PERCENT);
        profile.classes.sort_by_key(|likely| likely.offset);
        profile.delegates.retain(|likely| likely.percent >= LIKELY_PERCENT);
        profile.delegates.sort_by_key(|likely| likely.offset);
        let counts = counts::of_blocks(&body, &outline.blocks, &profile.counts).unwrap_or_default();
        Ok(Self { body, outline, counts, classes: profile.classes, delegates: profile.delegates })
    }

    /// For the instruction that ends at `next`, in an opcode and a token.
    pub fn guess(&self, next: u32) -> Guess<'_> {
        let offset = next - 5;
        let class = self.classes.binary_search_by_key(&offset, |likely| likely.offset);
        let delegate = self.delegates.binary_search_by_key(&offset, |likely| likely.offset);
        Guess {
            class: class.ok().map(|index| &self.classes[index]),
            delegate: delegate.ok().map(|index| &self.delegates[index]),
        }
    }
}
