//! A dense set of small integers, for data flow.

use smallvec::{SmallVec, smallvec};

/// Sets that are combined must have been made with the same capacity.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct BitSet {
    words: SmallVec<[u64; 2]>,
}

impl Clone for BitSet {
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words) }
    }

    fn clone_from(&mut self, source: &Self) {
        self.words.clear();
        self.words.extend_from_slice(&source.words);
    }
}

impl BitSet {
    pub fn new(capacity: usize) -> Self {
        Self { words: smallvec![0; capacity.div_ceil(64)] }
    }

    pub fn contains(&self, member: usize) -> bool {
        self.words.get(member / 64).is_some_and(|word| word >> (member % 64) & 1 != 0)
    }

    /// Returns whether it was new.
    pub fn insert(&mut self, member: usize) -> bool {
        let word = &mut self.words[member / 64];
        let before = *word;
        *word |= 1 << (member % 64);
        *word != before
    }

    pub fn remove(&mut self, member: usize) {
        self.words[member / 64] &= !(1 << (member % 64));
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Returns whether this set grew.
    pub fn union_with(&mut self, other: &Self) -> bool {
        let mut grew = false;
        for (word, added) in self.words.iter_mut().zip(&other.words) {
            grew |= added & !*word != 0;
            *word |= added;
        }
        grew
    }

    pub fn intersect_with(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, kept)| *word &= kept);
    }

    pub fn subtract(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, removed)| *word &= !removed);
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| index * 64 + rest.trailing_zeros() as usize)
        })
    }
}
