//! The layout of a frame, and its bitmap of references.
//!
//! In order: the fixed words, the variables and slots that hold references, the others, each funclet's temporaries,
//! the outgoing stack arguments, and the constants.

use std::ops::Range;

use crate::Root;
use crate::code::Word;

pub(crate) const MAX_FRAME_BYTES: u32 = 1 << 30;

/// One bit for each of 64 words.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RootBits {
    references: u64,
    interior: u64,
    pinned: u64,
}

impl RootBits {
    pub const WORDS: u32 = u64::BITS;

    pub fn insert(&mut self, word: u32, interior: bool, pinned: bool) {
        self.references |= 1 << word;
        self.interior |= u64::from(interior) << word;
        self.pinned |= u64::from(pinned) << word;
    }

    pub fn remove(&mut self, word: u32) {
        [&mut self.references, &mut self.interior, &mut self.pinned].into_iter().for_each(|bits| *bits &= !(1 << word));
    }

    pub fn roots(self, start: *mut usize) -> impl Iterator<Item = Root> {
        let mut rest = self.references;
        std::iter::from_fn(move || {
            let word = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            let (interior, pinned) = (self.interior >> word & 1 != 0, self.pinned >> word & 1 != 0);
            Some(Root { location: start.wrapping_add(word as usize), interior, pinned })
        })
    }
}

#[derive(Default)]
pub(crate) struct FrameLayout {
    /// A multiple of 16.
    pub bytes: u32,
    /// The references that are roots throughout, in runs that each start at a word.
    pub bitmap: Vec<(Word, RootBits)>,
    /// The bytes that hold those.
    pub cleared: Range<u32>,
    pub first_constant: Word,
    pub constants: Vec<i64>,
    /// The constants that are addresses of slots, and hold the offset until the frame's address is added.
    pub slot_addresses: Vec<Word>,
    pub outgoing: Word,
}

impl FrameLayout {
    /// Words are added in rising order.
    pub fn add_root(&mut self, word: Word, interior: bool, pinned: bool) {
        if self.bitmap.last().is_none_or(|(start, _)| word.0 - start.0 >= 8 * RootBits::WORDS) {
            self.bitmap.push((word, RootBits::default()));
        }
        if let Some((start, bits)) = self.bitmap.last_mut() {
            bits.insert((word.0 - start.0) / 8, interior, pinned);
        }
    }

    /// # Safety
    /// `frame` is aligned, and has room for [`Self::bytes`].
    #[inline]
    pub unsafe fn prepare(&self, frame: *mut u8) {
        // SAFETY: each offset lies within the frame.
        unsafe {
            let at = |word: Word| frame.add(word.0 as usize).cast::<i64>();
            let address = frame.expose_provenance() as i64;
            *at(Word::FRAME) = address;
            frame.add(self.cleared.start as usize).write_bytes(0, self.cleared.len());
            at(self.first_constant).copy_from_nonoverlapping(self.constants.as_ptr(), self.constants.len());
            self.slot_addresses.iter().for_each(|&word| *at(word) += address);
        }
    }
}
