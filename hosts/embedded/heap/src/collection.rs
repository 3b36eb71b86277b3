//! One collection: mark, plan, slide, and update the references. It is the same for every generation.

use std::ops::Range;

use crate::barrier::{Ages, Barrier};
use crate::marks::Marks;
use crate::object::{Cell, HEADER_BYTES, WORD, load, store};
use crate::space::{Space, USEFUL_GAP_BYTES};
use crate::{Generation, Root, stress};

/// Work lists keep this many entries between collections.
const KEPT_ENTRIES: usize = 1 << 16;

pub(crate) struct Outcome {
    pub live_bytes: usize,
    /// What survived of the young generation, and a word for each older slot that pointed into the condemned part.
    pub work_bytes: usize,
    /// Survivors that are young again, because they lie above a gap that is worth using.
    pub held_back_bytes: usize,
}

pub(crate) struct Collector {
    marks: Marks,
    /// References to objects that are marked but not yet scanned.
    pending: Vec<usize>,
    /// Each slot outside the condemned part that points into it, with its value. A slot that is listed twice is thus
    /// forwarded from the same value twice.
    incoming: Vec<(usize, usize)>,
    /// The bytes in gaps, in the old generation and in the middle one.
    wasted: [usize; 2],
}

impl Collector {
    pub fn new(heap: Range<usize>) -> std::io::Result<Collector> {
        let marks = Marks::new(heap)?;
        Ok(Collector { marks, pending: Vec::new(), incoming: Vec::new(), wasted: [0; 2] })
    }

    pub fn release(&mut self, unused: Range<usize>) {
        self.marks.release(unused);
        self.pending.shrink_to(KEPT_ENTRIES);
        self.incoming.shrink_to(KEPT_ENTRIES);
    }

    /// # Safety
    /// As for [`Heap::collect`](crate::Heap::collect), and the heap is walkable. The steps below need the same.
    pub unsafe fn collect(
        &mut self,
        space: &mut Space,
        barrier: &Barrier,
        generation: Generation,
        roots: &[Root],
        stress: bool,
    ) -> Outcome {
        let (before, mut bottom) = (barrier.ages(), space.bottom());
        let from = [before.young_start, before.middle_start, bottom][generation as usize].max(bottom);
        let (condemned, mut to) = (from..space.top(), from);
        if stress && generation == Generation::Old {
            bottom = stress::lower(bottom, space.bounds().start);
            to = bottom;
        }

        // SAFETY: the caller's promise.
        unsafe {
            self.mark_from_roots(space, &condemned, roots);
            if generation != Generation::Old {
                self.mark_from_cards(space, barrier, generation, &condemned);
            }
            self.mark_reachable(&condemned);
        }
        barrier.clean(from..before.young_start.max(from));

        let (top, gaps) = self.marks.plan(&condemned, to);
        let first_young = self.marks.find(before.young_start.max(from)..condemned.end, true);
        let survivors_start = if first_young < condemned.end { self.marks.forward(first_young) } else { top };
        let young_start = young_start(&gaps, top, space.bounds().end - top);
        let middle_start = if generation == Generation::Young { before.middle_start } else { survivors_start };
        let after = Ages { middle_start: middle_start.min(young_start), young_start };
        barrier.set_ages(after);

        let outcome = self.account(generation, bottom..top, survivors_start, &gaps, after);
        // SAFETY: the caller's promise, and the plan leaves only dead memory in the gaps and above `top`.
        unsafe {
            self.slide(&condemned);
            if stress {
                gaps.iter().chain([&(top..condemned.end)]).for_each(|freed| stress::poison(freed));
            }
            gaps.iter().for_each(|gap| space.make_gap(gap.clone()));
            self.update_survivors(space, barrier, &condemned, to..top);
            self.update_incoming(barrier, bottom..from);
        }
        self.marks.clear(&condemned);
        space.reset(bottom..top, gaps.into_iter().filter(|gap| gap.start >= young_start).collect());
        outcome
    }

    unsafe fn mark_from_roots(&mut self, space: &Space, condemned: &Range<usize>, roots: &[Root]) {
        let mut interiors = Vec::new();
        for root in roots {
            let slot = root.slot as usize;
            // SAFETY: a root is a valid slot.
            let value = unsafe { load(slot) };
            if !condemned.contains(&owner_word(value)) {
                continue;
            }
            if root.interior {
                interiors.push((value, slot, root.pinned));
            } else {
                self.keep(slot, value, value, root.pinned);
            }
        }
        // In order of address, no part of a buffer is walked twice.
        interiors.sort_unstable();
        let mut hint = 0;
        for (value, slot, pinned) in interiors {
            // SAFETY: the word is in the condemned part, which is walkable.
            let cell = unsafe { space.cell_around(owner_word(value), hint) };
            hint = cell.start;
            if let Some(reference) = cell.reference() {
                self.keep(slot, value, reference, pinned);
            }
        }
    }

    unsafe fn mark_from_cards(
        &mut self,
        space: &Space,
        barrier: &Barrier,
        generation: Generation,
        condemned: &Range<usize>,
    ) {
        let ages = barrier.ages();
        barrier.drain(generation, condemned.start, |card| {
            let card = card.start.max(space.bottom())..card.end;
            if card.is_empty() {
                return;
            }
            // SAFETY: the card lies in the walkable heap, and a cell's slots are valid.
            unsafe {
                let mut cell = space.cell_around(card.start, 0);
                loop {
                    cell.each_slot_in(card.clone(), |slot| match load(slot) {
                        value if condemned.contains(&value) => self.keep(slot, value, value, false),
                        value => barrier.remember(ages, slot, value),
                    });
                    if cell.end >= card.end {
                        break;
                    }
                    cell = Cell::at(cell.end);
                }
            }
        });
    }

    /// Keeps the object `reference`, which `slot` points to or into with `value`.
    #[inline]
    fn keep(&mut self, slot: usize, value: usize, reference: usize, pinned: bool) {
        self.incoming.push((slot, value));
        if self.marks.claim(reference) {
            self.pending.push(reference);
        }
        if pinned {
            self.marks.pin(reference - HEADER_BYTES);
        }
    }

    unsafe fn mark_reachable(&mut self, condemned: &Range<usize>) {
        let (marks, pending, condemned) = (&mut self.marks, &mut self.pending, condemned.clone());
        while let Some(reference) = pending.pop() {
            // SAFETY: only references to objects are pending.
            let cell = unsafe { Cell::at(reference - HEADER_BYTES) };
            marks.mark(cell.start..cell.end);
            cell.each_slot(|slot| {
                // SAFETY: the slot is in an object.
                let value = unsafe { load(slot) };
                if condemned.contains(&value) && marks.claim(value) {
                    pending.push(value);
                }
            });
        }
    }

    fn account(
        &mut self,
        generation: Generation,
        used: Range<usize>,
        survivors_start: usize,
        gaps: &[Range<usize>],
        ages: Ages,
    ) -> Outcome {
        let free_from = |start| gaps.iter().filter(|gap| gap.start >= start).map(|gap| gap.len()).sum::<usize>();
        let (young_free, middle_free) = (free_from(ages.young_start), free_from(ages.middle_start));
        let [old, middle] = self.wasted;
        let [old, middle] = [[old, middle], [old, 0], [0, 0]][generation as usize];
        self.wasted = [old + free_from(0) - middle_free, middle + middle_free - young_free];
        Outcome {
            live_bytes: used.len() - self.wasted[0] - self.wasted[1] - young_free,
            work_bytes: used.end - survivors_start - free_from(survivors_start) + self.incoming.len() * WORD,
            held_back_bytes: used.end - ages.young_start - young_free,
        }
    }

    unsafe fn slide(&self, condemned: &Range<usize>) {
        for run in self.marks.runs(condemned.clone()) {
            let target = self.marks.forward(run.start);
            if target != run.start {
                // SAFETY: runs move down in order, so each overwrites only what is dead or has moved.
                unsafe { std::ptr::copy(run.start as *const u8, target as *mut u8, run.len()) };
            }
        }
    }

    /// Walks the survivors in their new places, and gives them their references, cards and starts.
    unsafe fn update_survivors(
        &self,
        space: &mut Space,
        barrier: &Barrier,
        condemned: &Range<usize>,
        moved: Range<usize>,
    ) {
        let ages = barrier.ages();
        // What lies below the first dead word has stayed in place, and that is often most of the old generation.
        let dense_end = if moved.start == condemned.start { self.marks.find(condemned.clone(), false) } else { 0 };
        let moving = condemned.start.max(dense_end)..condemned.end;
        let mut start = moved.start;
        while start < moved.end {
            // SAFETY: survivors and gaps fill `moved`, and a cell's slots are valid.
            unsafe {
                let cell = Cell::at(start);
                cell.each_slot(|slot| {
                    let mut value = load(slot);
                    if moving.contains(&value) {
                        value = self.marks.forward(value);
                        store(slot, value);
                    }
                    barrier.remember(ages, slot, value);
                });
                space.note_start(start..cell.end);
                start = cell.end;
            }
        }
    }

    unsafe fn update_incoming(&mut self, barrier: &Barrier, older: Range<usize>) {
        let ages = barrier.ages();
        for (slot, value) in self.incoming.drain(..) {
            let word = owner_word(value);
            let value = self.marks.forward(word) + (value - word);
            // SAFETY: the slot is a root, or in an object that has not moved.
            unsafe { store(slot, value) };
            if older.contains(&slot) {
                barrier.remember(ages, slot, value);
            }
        }
    }
}

/// A word of the object that `pointer` keeps alive. A pointer just past an object belongs to it, not to the next one.
pub(crate) fn owner_word(pointer: usize) -> usize {
    pointer.wrapping_sub(1) & !(WORD - 1)
}

/// Only the young generation is allocated from, so it starts at the lowest gap that is worth the cost of keeping the
/// objects above it young. Otherwise a program that always has its newest object pinned would creep up to the limit.
fn young_start(gaps: &[Range<usize>], top: usize, room: usize) -> usize {
    let (mut start, mut gained) = (top, 0);
    for gap in gaps.iter().rev() {
        gained += gap.len();
        let held_back = start - gap.start - gained;
        if gap.len() >= USEFUL_GAP_BYTES && gained >= held_back.min(room) {
            (start, gained) = (gap.start, 0);
        }
    }
    start
}
