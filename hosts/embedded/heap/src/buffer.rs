//! A thread's own piece of the young generation.

use crate::object::{self, Shape};

/// Zeroed memory that one thread allocates from without a lock. The default is empty.
///
/// Compiled code may do what [`Buffer::allocate`] does, if no collection can come between its first and last step.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Buffer {
    /// The address of the next object's header.
    pub next: usize,
    /// No object may end after this.
    pub end: usize,
}

impl Buffer {
    /// The reference of a new object, which is zero but for its type handle and count. `None` means that the caller
    /// must ask [`Heap::allocate`](crate::Heap::allocate).
    ///
    /// # Safety
    /// `shape` is valid and unchanged for as long as the heap lives. The buffer is empty, or a live heap has filled it.
    #[inline]
    pub unsafe fn allocate(&mut self, shape: *const Shape, count: u32) -> Option<usize> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { (*shape).bytes(count) };
        if bytes > self.end - self.next {
            return None;
        }
        let header = self.next;
        self.next += bytes;
        // SAFETY: the bytes were the buffer's, and are now no one else's.
        Some(unsafe { object::initialize(header, shape, count) })
    }
}
