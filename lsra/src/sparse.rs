//! A bit set that keeps only the words that it uses, so that one for each block does not take quadratic space.

use smallvec::SmallVec;

/// The words with their indices, in ascending order. None is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct SparseSet(SmallVec<[(u32, u64); 2]>);

impl SparseSet {
    fn find(&self, index: u32) -> Result<usize, usize> {
        self.0.binary_search_by_key(&index, |&(index, _)| index)
    }

    fn word(&self, index: u32) -> u64 {
        self.find(index).map_or(0, |at| self.0[at].1)
    }

    /// Returns whether the set grew, as the unions do.
    fn add_word(&mut self, index: u32, bits: u64) -> bool {
        match self.find(index) {
            Ok(at) => {
                let word = &mut self.0[at].1;
                std::mem::replace(word, *word | bits) & bits != bits
            }
            Err(_) if bits == 0 => false,
            Err(at) => {
                self.0.insert(at, (index, bits));
                true
            }
        }
    }

    pub fn contains(&self, member: u32) -> bool {
        self.word(member / 64) >> (member % 64) & 1 != 0
    }

    pub fn set(&mut self, member: u32, is_member: bool) {
        let bit = 1 << (member % 64);
        if is_member {
            self.add_word(member / 64, bit);
        } else if let Ok(at) = self.find(member / 64) {
            self.0[at].1 &= !bit;
            if self.0[at].1 == 0 {
                self.0.remove(at);
            }
        }
    }

    fn union_masked(&mut self, other: &Self, mask: impl Fn(u32) -> u64) -> bool {
        other.0.iter().fold(false, |grew, &(index, bits)| self.add_word(index, bits & mask(index)) | grew)
    }

    pub fn union(&mut self, other: &Self) -> bool {
        self.union_masked(other, |_| u64::MAX)
    }

    /// Adds the members of `other` that are in `among`.
    pub fn union_among(&mut self, other: &Self, among: &Self) -> bool {
        self.union_masked(other, |index| among.word(index))
    }

    /// Adds the members of `other` that are not in `except`.
    pub fn union_except(&mut self, other: &Self, except: &Self) -> bool {
        self.union_masked(other, |index| !except.word(index))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(|&(index, mut rest)| {
            std::iter::from_fn(move || {
                let lowest = (rest != 0).then(|| index * 64 + rest.trailing_zeros());
                rest &= rest.wrapping_sub(1);
                lowest
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::SparseSet;

    #[test]
    fn it_agrees_with_a_tree_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let [(mut a, mut tree), (b, other), (c, mask)] = [(); 3].map(|()| {
                let (mut set, mut tree) = (SparseSet::default(), BTreeSet::new());
                for _ in 0..rng.u8(..40) {
                    let (member, is_member) = (rng.u32(..24) * 21, rng.bool());
                    set.set(member, is_member);
                    _ = if is_member { tree.insert(member) } else { tree.remove(&member) };
                }
                (set, tree)
            });
            let (among, before) = (rng.bool(), tree.len());
            tree.extend(other.iter().filter(|member| mask.contains(member) == among));
            assert_eq!(if among { a.union_among(&b, &c) } else { a.union_except(&b, &c) }, tree.len() > before);
            assert!(a.iter().eq(tree.iter().copied()));
            assert!((0..512).all(|member| a.contains(member) == tree.contains(&member)));
        }
    }
}
