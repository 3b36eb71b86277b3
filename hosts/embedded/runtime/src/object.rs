//! References, as the runtime holds them.

use std::sync::atomic::AtomicU32;

use jit::host::object::{ARRAY_ELEMENTS, LENGTH, STRING_CHARACTERS};
use loader::Class;

/// An object or null. It is good only until its thread next allocates, blocks or calls managed code, unless
/// [`crate::chain::protect`] holds it. The core library answers for its class.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Object(pub usize);

impl Object {
    pub const NULL: Self = Self(0);

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline]
    pub fn at<T>(self, offset: u32) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 + offset as usize)
    }

    #[inline]
    pub fn class(self) -> Class {
        // SAFETY: every object starts with its type handle.
        unsafe { Class::from_handle(*self.at(0)) }
    }

    /// The lock and the hash code.
    #[inline]
    pub fn header<'a>(self) -> &'a [AtomicU32; 2] {
        // SAFETY: every object has a header.
        unsafe { &*std::ptr::with_exposed_provenance(self.0 - heap::HEADER_BYTES) }
    }

    /// # Safety
    /// It is a string, and stays where it is while the result is used.
    pub unsafe fn characters<'a>(self) -> &'a mut [u16] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.at(STRING_CHARACTERS), *self.at::<u32>(LENGTH) as usize) }
    }

    /// # Safety
    /// It is null or a vector of `T`, and stays where it is while the result is used.
    #[inline]
    pub unsafe fn elements<'a, T>(self) -> &'a mut [T] {
        if self.is_null() {
            return &mut [];
        }
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.at(ARRAY_ELEMENTS), *self.at::<u32>(LENGTH) as usize) }
    }
}
