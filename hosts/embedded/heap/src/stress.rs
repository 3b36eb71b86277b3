//! Stress mode, which makes a missing root or barrier show at once.
//!
//! Each allocation collects, which is cheap while only the young generation is traced. A look at the whole heap is paid
//! for from a credit: a short program has one at every collection, and a long one as often as keeps its time linear.

use std::ops::Range;

use crate::Generation;
use crate::object::{SMALLEST, WORD, store};

/// Fills freed memory. As an address it is unmapped, misaligned and far from null, so its use is no null fault.
pub(crate) const POISON: usize = 0x0bad_0bad_0bad;
/// Left free below the first object, for [`lower`].
pub(crate) const PADDING_BYTES: usize = 256 << 10;
const FIRST_CREDIT_BYTES: usize = 64 << 20;
const CREDIT_BYTES_PER_COLLECTION: usize = 128;

#[derive(Default)]
pub(crate) struct Stress {
    collections: usize,
    verifications: usize,
    verified_bytes: usize,
}

impl Stress {
    fn can_afford(&self, heap_bytes: usize) -> bool {
        self.verified_bytes + heap_bytes <= FIRST_CREDIT_BYTES + self.collections * CREDIT_BYTES_PER_COLLECTION
    }

    /// The periods are odd, so that they do not fall in step with a loop of the program or with each other.
    pub fn generation_due(&self, heap_bytes: usize) -> Generation {
        if self.can_afford(heap_bytes) && self.verifications % 3 == 2 {
            Generation::Old
        } else if self.collections % 7 == 6 {
            Generation::Middle
        } else {
            Generation::Young
        }
    }

    /// Returns whether to verify the whole heap.
    pub fn begin_collection(&mut self, heap_bytes: usize) -> bool {
        let verify = self.can_afford(heap_bytes);
        if verify {
            self.verifications += 1;
            self.verified_bytes += heap_bytes;
        }
        self.collections += 1;
        verify
    }

    /// A gap in front of each new object makes it move. The size varies, so its first place stays poisoned for a while.
    pub fn bytes_to_skip(&self) -> usize {
        (32 - self.collections % 32) * 64
    }
}

/// Where a full collection puts the first object: a little lower each time, so that all of them move.
pub(crate) fn lower(bottom: usize, heap_start: usize) -> usize {
    heap_start.max(bottom - SMALLEST)
}

/// # Safety
/// `freed` is in the heap, and holds nothing that is in use.
pub(crate) unsafe fn poison(freed: &Range<usize>) {
    // SAFETY: the caller's promise.
    (0..freed.len() / WORD).for_each(|word| unsafe { store(freed.start + word * WORD, POISON) });
}
