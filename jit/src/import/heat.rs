//! How often code is expected to run.

use super::method::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heat {
    /// On the way to a throw, in a catch, or never seen to run.
    Cold,
    Ordinary,
    /// On the usual path of a method that has run often enough to have a profile.
    Warm,
    /// In a loop.
    Hot,
}

/// A block that runs for fewer than one in so many calls of its method gains little from that method's heat.
const RARE: u64 = 16;

impl Heat {
    pub fn of_root(method: &Method) -> Self {
        if method.counts.is_empty() { Self::Ordinary } else { Self::Warm }
    }

    /// The heat of a block of the outline, in a method whose entry has this heat.
    pub fn of_block(self, method: &Method, index: usize) -> Self {
        let block = method.outline.blocks[index];
        let count = |index| method.counts.get(index).copied().flatten();
        match count(index).zip(count(0)) {
            _ if self == Self::Cold || block.throws => Self::Cold,
            Some((0, _)) => Self::Cold,
            Some((count, calls)) if count.saturating_mul(RARE) < calls => Self::Ordinary,
            _ if block.is_in_loop => Self::Hot,
            _ => self,
        }
    }
}
