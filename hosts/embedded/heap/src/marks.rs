//! Which words live, and where each goes.
//!
//! Every word of a live object has a bit, and each block of 64 words has the place of its first live one. The new
//! address of any byte is then a count of bits, so objects need no room for it and interior pointers cost no more.

use std::ops::Range;

use crate::object::WORD;
use crate::table::Table;

const BLOCK_WORDS: usize = 64;
const BLOCK_BYTES: usize = BLOCK_WORDS * WORD;
/// In a block's destination: a pinned object starts here, so the count of bits holds only up to it.
const HAS_PIN: u32 = 1 << 31;

pub(crate) struct Marks {
    origin: usize,
    bits: Table<u64>,
    /// In words from `origin`.
    destinations: Table<u32>,
    /// The starts of the pinned objects. [`Marks::plan`] sorts them.
    pins: Vec<usize>,
}

fn bits_below(bit: usize) -> u64 {
    (1 << bit) - 1
}

fn bytes_of(bits: u64) -> usize {
    bits.count_ones() as usize * WORD
}

impl Marks {
    pub fn new(heap: Range<usize>) -> std::io::Result<Marks> {
        let blocks = heap.len() / BLOCK_BYTES + 1;
        Ok(Marks { origin: heap.start, bits: Table::new(blocks)?, destinations: Table::new(blocks)?, pins: Vec::new() })
    }

    /// The block of an address, and its bit there.
    #[inline]
    fn locate(&self, address: usize) -> (usize, usize) {
        let word = (address - self.origin) / WORD;
        (word / BLOCK_WORDS, word % BLOCK_WORDS)
    }

    fn blocks(&self, range: &Range<usize>) -> Range<usize> {
        self.locate(range.start).0..self.locate(range.end).0 + 1
    }

    /// Marks one word, and returns whether that is new.
    #[inline]
    pub fn claim(&mut self, address: usize) -> bool {
        let (block, bit) = self.locate(address);
        let bits = &mut self.bits[block];
        let before = *bits;
        *bits |= 1 << bit;
        *bits != before
    }

    #[inline]
    pub fn mark(&mut self, range: Range<usize>) {
        let ((first, first_bit), (last, last_bit)) = (self.locate(range.start), self.locate(range.end));
        if first == last {
            self.bits[first] |= bits_below(last_bit) & !bits_below(first_bit);
        } else {
            self.bits[first] |= !bits_below(first_bit);
            self.bits[first + 1..last].fill(!0);
            self.bits[last] |= bits_below(last_bit);
        }
    }

    pub fn pin(&mut self, start: usize) {
        self.pins.push(start);
    }

    /// Packs the live words of `condemned` in order from `to`, but for the pinned objects. Returns where they end, and
    /// the gaps that are left in front of pinned objects.
    pub fn plan(&mut self, condemned: &Range<usize>, to: usize) -> (usize, Vec<Range<usize>>) {
        self.pins.sort_unstable();
        self.pins.dedup();
        let (mut cursor, mut gaps, mut pins) = (to, Vec::new(), &self.pins[..]);
        for block in self.blocks(condemned) {
            let mut bits = self.bits[block];
            if bits == 0 {
                continue;
            }
            self.destinations[block] = ((cursor - self.origin) / WORD) as u32;
            while let [pin, rest @ ..] = pins
                && let (pin_block, bit) = self.locate(*pin)
                && pin_block == block
            {
                self.destinations[block] |= HAS_PIN;
                cursor += bytes_of(bits & bits_below(bit));
                bits &= !bits_below(bit);
                if cursor < *pin {
                    gaps.push(cursor..*pin);
                }
                (cursor, pins) = (*pin, rest);
            }
            cursor += bytes_of(bits);
        }
        (cursor, gaps)
    }

    /// The planned address of a live word.
    #[inline]
    pub fn forward(&self, address: usize) -> usize {
        let (block, bit) = self.locate(address);
        let (before, destination) = (self.bits[block] & bits_below(bit), self.destinations[block]);
        if destination & HAS_PIN != 0
            && let Some(forwarded) = self.forward_after_pin(address, before)
        {
            return forwarded;
        }
        self.origin + (destination & !HAS_PIN) as usize * WORD + bytes_of(before)
    }

    #[cold]
    fn forward_after_pin(&self, address: usize, before: u64) -> Option<usize> {
        let pin = *self.pins[..self.pins.partition_point(|&pin| pin <= address)].last()?;
        let (block, bit) = self.locate(pin);
        (block == self.locate(address).0).then(|| pin + bytes_of(before >> bit))
    }

    /// The first word of `range` that is marked, or not marked, or else its end.
    #[inline]
    pub fn find(&self, range: Range<usize>, marked: bool) -> usize {
        let flip = if marked { 0 } else { !0 };
        let ((mut block, bit), (last, _)) = (self.locate(range.start), self.locate(range.end));
        let mut bits = (self.bits[block] ^ flip) & !bits_below(bit);
        while bits == 0 && block < last {
            block += 1;
            bits = self.bits[block] ^ flip;
        }
        range.end.min(self.origin + block * BLOCK_BYTES + bits.trailing_zeros() as usize * WORD)
    }

    /// The longest stretches of live words that each move as one, lowest first.
    pub fn runs(&self, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let mut pins = self.pins.iter().copied().peekable();
        std::iter::from_fn(move || {
            let start = self.find(rest.clone(), true);
            while pins.next_if(|&pin| pin <= start).is_some() {}
            rest.start = self.find(start..pins.peek().copied().unwrap_or(rest.end), false);
            (start < rest.end).then_some(start..rest.start)
        })
    }

    pub fn clear(&mut self, condemned: &Range<usize>) {
        let blocks = self.blocks(condemned);
        self.bits[blocks].fill(0);
        self.pins.clear();
    }

    /// Gives back the part of the tables that covers unused addresses.
    pub fn release(&mut self, unused: Range<usize>) {
        let blocks = self.locate(unused.start).0..self.locate(unused.end).0;
        self.bits.release(blocks.clone());
        self.destinations.release(blocks);
    }
}
