//! The heap's memory: which parts are free, and where objects start.

use std::ops::Range;

use crate::object::{Cell, SMALLEST, WORD};
use crate::table::{PAGE_BYTES, Table};

/// The table of starts has an entry for each block.
const BLOCK_BYTES: usize = 512;
/// A small program stays below this, and does not pay for zeroing a huge page.
const SMALL_PAGE_BYTES: usize = 2 << 20;
/// A smaller gap is not worth allocating from.
pub(crate) const USEFUL_GAP_BYTES: usize = 4 << 10;

pub(crate) struct Space {
    memory: Table<u8>,
    bounds: Range<usize>,
    /// Objects and gaps lie from `bottom` to `top`.
    bottom: usize,
    top: usize,
    /// From here on the memory is untouched, and so zero.
    fresh: usize,
    /// The gaps in the young generation that are left to allocate from, lowest first.
    free: Vec<Range<usize>>,
    /// For each block, an object or a gap that starts at or before it, in words from the start of the heap. It is the
    /// nearest, except in a buffer, where it is the buffer's first.
    starts: Table<u32>,
}

impl Space {
    pub fn new(padding: usize, limit: usize) -> std::io::Result<Space> {
        let bytes = (padding + limit) / WORD * WORD;
        let memory = Table::new(bytes)?;
        memory.prefer_huge_pages_from(SMALL_PAGE_BYTES);
        let (start, bottom) = (memory.address(), memory.address() + padding);
        let starts = Table::new(bytes.div_ceil(BLOCK_BYTES))?;
        Ok(Space { memory, bounds: start..start + bytes, bottom, top: bottom, fresh: bottom, free: Vec::new(), starts })
    }

    pub fn bounds(&self) -> Range<usize> {
        self.bounds.clone()
    }

    pub fn bottom(&self) -> usize {
        self.bottom
    }

    pub fn top(&self) -> usize {
        self.top
    }

    /// Gives out from `least` to `most` zeroed bytes, after a gap of `skip`.
    pub fn take(&mut self, skip: usize, least: usize, most: usize) -> Option<Range<usize>> {
        let (least, most) = (skip + least, skip + most);
        let taken = self.take_from_gap(least, most).or_else(|| self.take_from_top(least, most))?;
        let range = taken.start + skip..taken.end;
        if skip != 0 {
            // SAFETY: the bytes were free.
            unsafe { self.make_gap(taken.start..range.start) };
        }
        // SAFETY: as above.
        unsafe { (range.start as *mut u8).write_bytes(0, (range.start..range.end.min(self.fresh)).len()) };
        self.fresh = self.fresh.max(range.end);
        self.note_start(range.clone());
        Some(range)
    }

    fn take_from_gap(&mut self, least: usize, most: usize) -> Option<Range<usize>> {
        let index = self.free.iter().position(|gap| gap.len() >= least + SMALLEST)?;
        let gap = &mut self.free[index];
        let taken = gap.start..(gap.start + most).min(gap.end - SMALLEST);
        gap.start = taken.end;
        if gap.len() < USEFUL_GAP_BYTES {
            let rest = self.free.remove(index);
            // SAFETY: the bytes were free.
            unsafe { self.make_gap(rest) };
        }
        Some(taken)
    }

    fn take_from_top(&mut self, least: usize, most: usize) -> Option<Range<usize>> {
        let room = self.bounds.end - self.top;
        (room >= least).then(|| {
            let start = self.top;
            self.top += most.min(room);
            start..self.top
        })
    }

    /// Makes what is left of the free gaps walkable.
    pub fn seal(&mut self) {
        for index in 0..self.free.len() {
            // SAFETY: the bytes are free.
            unsafe { self.make_gap(self.free[index].clone()) };
        }
    }

    /// # Safety
    /// `range` is in the heap, has at least [`SMALLEST`] bytes, and holds nothing that is in use.
    pub unsafe fn make_gap(&mut self, range: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe { Cell::make_gap(&range) };
        self.note_start(range);
    }

    /// Notes that a walk over `range` can begin at its start.
    #[inline]
    pub fn note_start(&mut self, range: Range<usize>) {
        let (start, end) = (range.start - self.bounds.start, range.end - self.bounds.start);
        let blocks = start.div_ceil(BLOCK_BYTES)..end.div_ceil(BLOCK_BYTES);
        if !blocks.is_empty() {
            self.starts[blocks].fill((start / WORD) as u32);
        }
    }

    /// The object or gap that holds the byte at `address`. The walk begins at `hint` if that is nearer.
    ///
    /// # Safety
    /// The heap is walkable, `address` is between its bottom and top, and `hint` is zero or the start of a cell.
    pub unsafe fn cell_around(&self, address: usize, hint: usize) -> Cell {
        let noted = self.bounds.start + self.starts[(address - self.bounds.start) / BLOCK_BYTES] as usize * WORD;
        // SAFETY: each of the three is the start of a cell, and so is the end of a cell below the top.
        unsafe {
            let mut cell = Cell::at(noted.max(self.bottom).max(if hint <= address { hint } else { 0 }));
            while cell.end <= address {
                assert!(cell.end > cell.start, "a buffer was neither retired nor given to the collection");
                cell = Cell::at(cell.end);
            }
            cell
        }
    }

    /// Takes over the result of a collection.
    pub fn reset(&mut self, used: Range<usize>, free: Vec<Range<usize>>) {
        (self.bottom, self.top, self.free) = (used.start, used.end, free);
    }

    /// Gives back the memory that is more than `spare` bytes above the top, and returns its addresses.
    pub fn release(&mut self, spare: usize) -> Range<usize> {
        let origin = self.bounds.start;
        let [start, end] =
            [self.top + spare, self.fresh].map(|address| (address - origin).next_multiple_of(PAGE_BYTES));
        if !self.memory.release(start..end) {
            return origin..origin;
        }
        self.starts.release(start / BLOCK_BYTES..end / BLOCK_BYTES);
        self.fresh = origin + start;
        origin + start..origin + end
    }
}
