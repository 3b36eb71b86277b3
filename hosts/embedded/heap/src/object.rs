//! What the collector knows about an object: a header, a type handle that points to a [`Shape`], and the rest.

use std::ops::Range;

/// The header lies just below the reference. It is zero in a new object, and moves with it.
pub const HEADER_BYTES: usize = 8;
pub(crate) const WORD: usize = 8;
/// A header and a type handle. No object and no gap is smaller.
pub(crate) const SMALLEST: usize = 16;
/// From the reference to the 32-bit count of elements.
const COUNT: usize = 8;

/// The start of what a type handle points to.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// From the reference to the end of the fixed part, so at least 8. For an array, the offset of element 0.
    pub base_bytes: u32,
    /// Zero unless this is an array or a string, whose count is the `u32` at offset 8.
    pub element_bytes: u32,
    /// The offsets of the references: from the object's reference, or within one element if it has elements.
    pub references: *const u32,
    pub reference_count: usize,
}

// SAFETY: nothing writes through `references`.
unsafe impl Send for Shape {}
// SAFETY: as for `Send`.
unsafe impl Sync for Shape {}

impl Shape {
    pub const fn new(base_bytes: u32, element_bytes: u32, references: &'static [u32]) -> Shape {
        Shape { base_bytes, element_bytes, references: references.as_ptr(), reference_count: references.len() }
    }

    /// What an object with `count` elements takes in the heap, with its header.
    #[inline]
    pub const fn bytes(&self, count: u32) -> usize {
        let exact = HEADER_BYTES + self.base_bytes as usize + self.element_bytes as usize * count as usize;
        (exact + (WORD - 1)) & !(WORD - 1)
    }
}

/// # Safety
/// `address` is an aligned word that no other thread is writing.
#[inline]
pub(crate) unsafe fn load(address: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { *(address as *const usize) }
}

/// # Safety
/// `address` is an aligned word that no other thread is using.
#[inline]
pub(crate) unsafe fn store(address: usize, value: usize) {
    // SAFETY: the caller's promise.
    unsafe { *(address as *mut usize) = value }
}

/// Makes an object of zeroed memory, and returns its reference.
///
/// # Safety
/// The caller owns `shape.bytes(count)` bytes at `header`, and `shape` is valid.
#[inline]
pub(crate) unsafe fn initialize(header: usize, shape: *const Shape, count: u32) -> usize {
    let reference = header + HEADER_BYTES;
    // SAFETY: the handle is part of every object, and the count of every one with elements.
    unsafe {
        store(reference, shape as usize);
        if (*shape).element_bytes != 0 {
            *((reference + COUNT) as *mut u32) = count;
        }
    }
    reference
}

/// An object, or a gap between objects. A gap has no type handle, and holds its size in place of a header.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub start: usize,
    pub end: usize,
    shape: Option<&'static Shape>,
}

impl Cell {
    /// # Safety
    /// An object or a gap starts at `start`, and stays there while the result is in use.
    #[inline]
    pub unsafe fn at(start: usize) -> Cell {
        let reference = start + HEADER_BYTES;
        // SAFETY: both kinds have two words, a handle points to a shape, and an object with elements has a count.
        unsafe {
            let shape = (load(reference) as *const Shape).as_ref();
            let bytes = match shape {
                None => load(start),
                Some(shape) if shape.element_bytes == 0 => shape.bytes(0),
                Some(shape) => shape.bytes(*((reference + COUNT) as *const u32)),
            };
            Cell { start, end: start + bytes, shape }
        }
    }

    /// # Safety
    /// The caller owns `range`, which has at least [`SMALLEST`] bytes.
    pub unsafe fn make_gap(range: &Range<usize>) {
        debug_assert!(range.len() >= SMALLEST);
        // SAFETY: the caller's promise.
        unsafe {
            store(range.start, range.len());
            store(range.start + HEADER_BYTES, 0);
        }
    }

    /// `None` for a gap.
    pub fn reference(self) -> Option<usize> {
        self.shape.map(|_| self.start + HEADER_BYTES)
    }

    /// Visits the address of each slot that holds a reference.
    #[inline(always)]
    pub fn each_slot(self, visit: impl FnMut(usize)) {
        self.each_slot_near(self.start..self.end, visit);
    }

    /// Visits the slots in `range`, at a cost that does not grow with the length of an array.
    #[inline]
    pub fn each_slot_in(self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        self.each_slot_near(range.clone(), |slot| {
            if range.contains(&slot) {
                visit(slot);
            }
        });
    }

    /// Visits the slots of a plain object, or of those elements of an array that overlap `range`.
    #[inline(always)]
    fn each_slot_near(self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        let Some(shape) = self.shape.filter(|shape| shape.reference_count != 0) else { return };
        // SAFETY: the shape of an object is valid, by the contract of allocation.
        let offsets = unsafe { std::slice::from_raw_parts(shape.references, shape.reference_count) };
        let mut base = self.start + HEADER_BYTES;
        let mut stride = self.end - base;
        if shape.element_bytes != 0 {
            // Elements with references are whole words, so no padding follows the last.
            base += shape.base_bytes as usize;
            stride = shape.element_bytes as usize;
            if range.start > base {
                base += (range.start - base) / stride * stride;
            }
        }
        while base < self.end.min(range.end) {
            for &offset in offsets {
                visit(base + offset as usize);
            }
            base += stride;
        }
    }
}
