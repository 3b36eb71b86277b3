//! The registers of a call, by [`ir::Place`], for any instruction set.
//!
//! An `i32` or an `f32` lies in the low half of its word, and the upper half means nothing.

use std::mem::offset_of;

use ir::Place;

/// What a callee is given. Registers that the call does not use hold anything.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Arguments {
    /// [`ir::Place::Integer`], which does not count the return buffer.
    pub integers: [u64; 8],
    pub floats: [u64; 8],
    pub hidden: [u64; 2],
    /// Zero if there is none.
    pub return_buffer: u64,
    /// The cell of an interface call, or zero. It may share a register with one of `hidden`.
    pub dispatch_cell: u64,
    /// On entry only: what the slot of [`ir::SlotRole::ReturnAddress`] holds.
    pub return_address: u64,
    /// The stack arguments. In a call they are a copy, which the runtime moves to the native stack.
    pub stack: *mut u8,
    /// A multiple of 8. Not read on entry, like `has_this`.
    pub stack_bytes: usize,
    pub has_this: bool,
}

impl Arguments {
    pub const EMPTY: Self = Self {
        integers: [0; 8],
        floats: [0; 8],
        hidden: [0; 2],
        return_buffer: 0,
        dispatch_cell: 0,
        return_address: 0,
        stack: std::ptr::null_mut(),
        stack_bytes: 0,
        has_this: false,
    };

    /// The byte offset of a register's field.
    pub(crate) fn offset_of(place: Place) -> u32 {
        (match place {
            Place::Integer(number @ ..8) => offset_of!(Self, integers) + 8 * usize::from(number),
            Place::Float(number @ ..8) => offset_of!(Self, floats) + 8 * usize::from(number),
            Place::Hidden(number @ ..2) => offset_of!(Self, hidden) + 8 * usize::from(number),
            Place::ReturnBuffer => offset_of!(Self, return_buffer),
            _ => unreachable!("{place:?} is no argument register"),
        }) as u32
    }
}

/// What a callee gives back.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Results {
    pub integers: [u64; 2],
    pub floats: [u64; 4],
}

impl Results {
    /// The byte offset of a register's field.
    pub(crate) fn offset_of(place: Place) -> u32 {
        (match place {
            Place::Integer(number @ ..2) => offset_of!(Self, integers) + 8 * usize::from(number),
            Place::Float(number @ ..4) => offset_of!(Self, floats) + 8 * usize::from(number),
            _ => unreachable!("{place:?} is no result register"),
        }) as u32
    }
}
