//! Zeroed arrays that take no memory until they are touched.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::sync::atomic::AtomicU8;

use memmap2::{Advice, MmapOptions, MmapRaw, UncheckedAdvice};

/// A multiple of the page size of every system that we run on.
pub(crate) const PAGE_BYTES: usize = 64 << 10;

/// A number that is valid when its bytes are zero.
pub(crate) trait Entry {}
impl Entry for AtomicU8 {}
impl Entry for u8 {}
impl Entry for u32 {}
impl Entry for u64 {}

pub(crate) struct Table<T> {
    mapping: MmapRaw,
    entries: PhantomData<T>,
}

impl<T: Entry> Table<T> {
    pub fn new(length: usize) -> std::io::Result<Self> {
        let bytes = (length * size_of::<T>()).next_multiple_of(PAGE_BYTES);
        let mapping = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
        Ok(Table { mapping: mapping.into(), entries: PhantomData })
    }

    pub fn address(&self) -> usize {
        self.mapping.as_mut_ptr() as usize
    }

    /// Gives the whole pages within `range` back to the system. Returns whether they are now zero.
    pub fn release(&mut self, range: Range<usize>) -> bool {
        let start = (range.start * size_of::<T>()).next_multiple_of(PAGE_BYTES);
        let end = range.end * size_of::<T>() / PAGE_BYTES * PAGE_BYTES;
        // SAFETY: nothing borrows the entries, and zero is valid for each.
        start < end
            && unsafe { self.mapping.unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start) }.is_ok()
    }

    pub fn prefer_huge_pages_from(&self, index: usize) {
        let start = index * size_of::<T>();
        if start < self.mapping.len() {
            // A system without huge pages is only slower.
            let _ = self.mapping.advise_range(Advice::HugePage, start, self.mapping.len() - start);
        }
    }
}

impl<T: Entry> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is ours alone, aligned to a page, and starts as zeros, which are valid entries.
        unsafe { std::slice::from_raw_parts(self.mapping.as_ptr().cast(), self.mapping.len() / size_of::<T>()) }
    }
}

impl<T: Entry> DerefMut for Table<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.mapping.as_mut_ptr().cast(), self.mapping.len() / size_of::<T>()) }
    }
}
