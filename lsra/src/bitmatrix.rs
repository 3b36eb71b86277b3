//! One bit set for each block, in a single allocation.

#[derive(Clone, Debug)]
pub(crate) struct BitMatrix {
    words: Vec<u64>,
    pub width: usize,
}

impl BitMatrix {
    pub fn new(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(64);
        Self { words: vec![0; rows * width], width }
    }

    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.width..][..self.width]
    }
}

pub(crate) fn contains(row: &[u64], column: usize) -> bool {
    row.get(column / 64).is_some_and(|word| word >> (column % 64) & 1 != 0)
}

pub(crate) fn set(row: &mut [u64], column: usize, member: bool) {
    let word = &mut row[column / 64];
    *word = *word & !(1 << (column % 64)) | u64::from(member) << (column % 64);
}

/// Returns whether `row` grew.
pub(crate) fn union(row: &mut [u64], other: &[u64]) -> bool {
    row.iter_mut().zip(other).fold(false, |grew, (word, added)| {
        let before = std::mem::replace(word, *word | added);
        grew | (before != *word)
    })
}

pub(crate) fn members(row: &[u64]) -> impl Iterator<Item = usize> + '_ {
    row.iter().enumerate().flat_map(|(index, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| index * 64 + rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lowest
        })
    })
}
