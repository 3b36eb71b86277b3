//! The profile that RyuJIT's instrumented code has gathered for a method.

use jit::host::{ClassHandle, FlowCount, LikelyClass, Profile};

use super::linker::Linker;
use crate::ee::{Class, Method, Result, Sample, jit_flag};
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
            Sample::Classes { offset, seen } => profile.classes.extend(most_frequent(linker, offset, &seen)?),
        }
    }
    Ok(Some(profile))
}

fn most_frequent(linker: &Linker, offset: u32, seen: &[Option<Class>]) -> Result<Option<LikelyClass>> {
    let tally = |&class: &Class| (seen.iter().filter(|&&other| other == Some(class)).count(), class);
    let Some((count, class)) = seen.iter().flatten().map(tally).max_by_key(|&(count, _)| count) else {
        return Ok(None);
    };
    let handle = linker.symbol(class.0, |ee| names::class(ee, class))?;
    Ok(Some(LikelyClass { offset, class: ClassHandle(class.0), handle, percent: (100 * count / seen.len()) as u32 }))
}
