//! Records that live for ever, and the one-word handles that point to them.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// Declares a handle that is equal only to itself.
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident($record:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        $visibility struct $name(pub(crate) &'static $record);

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }
    };
}

pub(crate) use handle;

pub(crate) const WORD: u32 = 8;

pub(crate) fn allocate_zeroed(layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0);
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc::alloc_zeroed(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// Zeroed, and aligned to a word. Even an empty block has an address of its own.
pub(crate) fn block(bytes: usize) -> NonNull<u8> {
    allocate_zeroed(Layout::from_size_align(bytes.max(1), WORD as usize).expect("sizes have limits"))
}

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// A block that holds these bytes at this offset.
pub(crate) fn block_with(offset: usize, bytes: &[u8]) -> usize {
    let block = block(offset + bytes.len());
    // SAFETY: the block is new, and long enough.
    unsafe { block.as_ptr().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    block.as_ptr().expose_provenance()
}

pub(crate) fn address_of<T: ?Sized>(record: &'static T) -> usize {
    std::ptr::from_ref(record).cast::<u8>().expose_provenance()
}

/// # Safety
/// The address came from [`address_of`] a `T`.
pub(crate) unsafe fn at_address<T>(address: usize) -> &'static T {
    // SAFETY: the caller's promise.
    unsafe { &*std::ptr::with_exposed_provenance(address) }
}
