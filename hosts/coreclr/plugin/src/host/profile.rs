//! The profile that RyuJIT's instrumented code has gathered for a method.

use jit::host::{ClassHandle, FlowCount, LikelyClass, LikelyMethod, MethodHandle, Profile};

use super::linker::Linker;
use crate::ee::{Method, Result, Sample, jit_flag};
use crate::names;

pub fn of(linker: &Linker, method: Method) -> Result<Option<Profile>> {
    const ADDED_BLOCK: u32 = 1 << 31;
    // Without tiers nothing is instrumented.
    if linker.ee.jit_flags()? & (jit_flag::TIER0 | jit_flag::TIER1) == 0 {
        return Ok(None);
    }
    let mut profile = Profile::default();
    for sample in linker.ee.profile(method)? {
        match sample {
            Sample::Block { offset: from, .. } | Sample::Edge { from, .. } if from & ADDED_BLOCK != 0 => {}
            Sample::Block { offset, count } => profile.counts.push(FlowCount { from: offset, to: None, count }),
            Sample::Edge { from, to, count } => profile.counts.push(FlowCount { from, to: Some(to), count }),
            Sample::Classes { offset, seen } => {
                let Some((class, percent)) = most_frequent(&seen) else { continue };
                let handle = linker.symbol(class.0, |ee| names::class(ee, class))?;
                profile.classes.push(LikelyClass { offset, class: ClassHandle(class.0), handle, percent });
            }
            Sample::Methods { offset, seen } => {
                let Some((method, percent)) = most_frequent(&seen) else { continue };
                profile.delegates.push(LikelyMethod { offset, method: MethodHandle(method.0), percent });
            }
        }
    }
    Ok(Some(profile))
}

/// With its share, in percent.
fn most_frequent<T: Copy + PartialEq>(seen: &[Option<T>]) -> Option<(T, u32)> {
    let share = |&handle: &T| (100 * seen.iter().filter(|&&other| other == Some(handle)).count() / seen.len()) as u32;
    seen.iter().flatten().map(|handle| (*handle, share(handle))).max_by_key(|&(_, percent)| percent)
}
