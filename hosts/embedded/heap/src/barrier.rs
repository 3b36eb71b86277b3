//! The card table, which remembers where an object may refer to a younger one.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use crate::Generation;
use crate::table::Table;

const CARD_SHIFT: u32 = 9;
/// A bundle lets a collection skip many clean cards at once.
const BUNDLE_SHIFT: u32 = 17;
const CARDS_IN_BUNDLE: usize = 1 << (BUNDLE_SHIFT - CARD_SHIFT);
/// It has the [`bit`] of every generation.
const DIRTY: u8 = 0xff;

/// Where the generations meet. The young one reaches to the end of the heap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ages {
    pub middle_start: usize,
    pub young_start: usize,
}

impl Ages {
    #[inline]
    pub fn of(self, address: usize) -> Generation {
        if address >= self.young_start {
            Generation::Young
        } else if address >= self.middle_start {
            Generation::Middle
        } else {
            Generation::Old
        }
    }
}

/// A card has a bit for each generation that it may point to, so a young collection skips those that point to the middle.
fn bit(target: Generation) -> u8 {
    1 << target as u8
}

/// The write barrier. All threads share it, without the heap's lock. No collection may come between a store and its
/// record.
pub struct Barrier {
    young_start: AtomicUsize,
    middle_start: AtomicUsize,
    heap: Range<usize>,
    cards: Table<AtomicU8>,
    bundles: Table<AtomicU8>,
}

impl Barrier {
    pub(crate) fn new(heap: Range<usize>) -> std::io::Result<Barrier> {
        let bundles = heap.len().div_ceil(1 << BUNDLE_SHIFT);
        Ok(Barrier {
            young_start: heap.start.into(),
            middle_start: heap.start.into(),
            heap,
            cards: Table::new(bundles * CARDS_IN_BUNDLE)?,
            bundles: Table::new(bundles)?,
        })
    }

    /// Notes that the reference `value` has been stored at `slot`. Either may lie outside the heap.
    #[inline]
    pub fn record(&self, slot: usize, value: usize) {
        let ages = self.ages();
        if slot < ages.young_start && value >= ages.middle_start && slot >= self.heap.start {
            self.dirty(slot - self.heap.start);
        }
    }

    /// Notes that any references may have been stored in `bytes` bytes at `start`, which may lie outside the heap.
    #[inline]
    pub fn record_range(&self, start: usize, bytes: usize) {
        if bytes != 0 && (self.heap.start..self.ages().young_start).contains(&start) {
            let offset = start - self.heap.start;
            (offset >> CARD_SHIFT..=(offset + bytes - 1) >> CARD_SHIFT).for_each(|card| self.dirty(card << CARD_SHIFT));
        }
    }

    #[inline]
    fn dirty(&self, offset: usize) {
        self.cards[offset >> CARD_SHIFT].store(DIRTY, Relaxed);
        self.bundles[offset >> BUNDLE_SHIFT].store(DIRTY, Relaxed);
    }

    #[inline]
    pub(crate) fn ages(&self) -> Ages {
        Ages { middle_start: self.middle_start.load(Relaxed), young_start: self.young_start.load(Relaxed) }
    }

    pub(crate) fn set_ages(&self, ages: Ages) {
        self.middle_start.store(ages.middle_start, Relaxed);
        self.young_start.store(ages.young_start, Relaxed);
    }

    /// The card and the bundle of a slot in the heap, and the bit that they need, if `value` is younger.
    #[inline]
    fn need(&self, ages: Ages, slot: usize, value: usize) -> Option<([&AtomicU8; 2], u8)> {
        (value > slot && ages.of(value) < ages.of(slot) && value < self.heap.end).then(|| {
            let offset = slot - self.heap.start;
            ([&self.cards[offset >> CARD_SHIFT], &self.bundles[offset >> BUNDLE_SHIFT]], bit(ages.of(value)))
        })
    }

    /// The collector's exact form of [`Barrier::record`]. No other thread runs.
    #[inline]
    pub(crate) fn remember(&self, ages: Ages, slot: usize, value: usize) {
        if let Some((entries, bit)) = self.need(ages, slot, value) {
            entries.iter().for_each(|entry| entry.store(entry.load(Relaxed) | bit, Relaxed));
        }
    }

    pub(crate) fn is_remembered(&self, slot: usize, value: usize) -> bool {
        self.need(self.ages(), slot, value)
            .is_none_or(|(entries, bit)| entries.iter().all(|entry| entry.load(Relaxed) & bit != 0))
    }

    /// Cleans and visits each card below `end` that may point into `condemned` or a younger generation. The visitor must
    /// [`remember`](Barrier::remember) what is still needed.
    pub(crate) fn drain(&self, condemned: Generation, end: usize, mut visit: impl FnMut(Range<usize>)) {
        let wanted = bit(condemned) | bit(Generation::Young);
        let card_count = (end - self.heap.start).div_ceil(1 << CARD_SHIFT);
        for (index, bundle) in self.bundles[..card_count.div_ceil(CARDS_IN_BUNDLE)].iter().enumerate() {
            if bundle.load(Relaxed) & wanted == 0 {
                continue;
            }
            let first = index * CARDS_IN_BUNDLE;
            let mut remaining = 0;
            for (index, card) in (first..).zip(&self.cards[first..card_count.min(first + CARDS_IN_BUNDLE)]) {
                if card.load(Relaxed) & wanted != 0 {
                    card.store(0, Relaxed);
                    let start = self.heap.start + (index << CARD_SHIFT);
                    visit(start..end.min(start + (1 << CARD_SHIFT)));
                }
                remaining |= card.load(Relaxed);
            }
            bundle.store(remaining, Relaxed);
        }
    }

    /// Cleans the cards that start in `range`. Their bundles stay as they are until the next [`Barrier::drain`].
    pub(crate) fn clean(&self, range: Range<usize>) {
        let card = |address: usize| (address - self.heap.start).div_ceil(1 << CARD_SHIFT);
        for card in &self.cards[card(range.start)..card(range.end)] {
            // A store would commit the page.
            if card.load(Relaxed) != 0 {
                card.store(0, Relaxed);
            }
        }
    }
}
