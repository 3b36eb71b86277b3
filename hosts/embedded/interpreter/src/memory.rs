//! The accesses that interpreted code makes to memory. An address is a number, and the caller of each `unsafe`
//! function promises that it is valid.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64};

use ir::{Access, AtomicOp, Type};
use jit::host::object::NULL_GUARD_BYTES;

#[inline(always)]
pub(crate) fn pointer<T>(address: i64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

#[inline(always)]
pub(crate) fn is_null(address: i64) -> bool {
    (address as u64) < NULL_GUARD_BYTES.into()
}

/// Other threads may race with it, and the address need not be aligned. It is one machine access all the same.
#[inline(always)]
pub(crate) unsafe fn load(access: Access, address: i64) -> i64 {
    // SAFETY: the caller's promise.
    unsafe {
        match access {
            Access::I8 => pointer::<i8>(address).read().into(),
            Access::U8 => pointer::<u8>(address).read().into(),
            Access::I16 => pointer::<i16>(address).read_unaligned().into(),
            Access::U16 => pointer::<u16>(address).read_unaligned().into(),
            Access::I32 => pointer::<i32>(address).read_unaligned().into(),
            Access::F32 => pointer::<u32>(address).read_unaligned().into(),
            Access::I64 | Access::F64 | Access::Ref | Access::Byref => pointer::<i64>(address).read_unaligned(),
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn store(access: Access, address: i64, bits: i64) {
    // SAFETY: the caller's promise.
    unsafe {
        match access {
            Access::I8 | Access::U8 => pointer::<u8>(address).write(bits as u8),
            Access::I16 | Access::U16 => pointer::<u16>(address).write_unaligned(bits as u16),
            Access::I32 | Access::F32 => pointer::<u32>(address).write_unaligned(bits as u32),
            Access::I64 | Access::F64 | Access::Ref | Access::Byref => pointer::<i64>(address).write_unaligned(bits),
        }
    }
}

#[inline(always)]
unsafe fn word<'a>(address: i64) -> &'a AtomicI64 {
    // SAFETY: the caller's promise. Atomics and structs that hold references are aligned.
    unsafe { AtomicI64::from_ptr(pointer(address)) }
}

#[inline(always)]
unsafe fn half_word<'a>(address: i64) -> &'a AtomicI32 {
    // SAFETY: as for `word`.
    unsafe { AtomicI32::from_ptr(pointer(address)) }
}

#[inline]
pub(crate) unsafe fn copy_words(to: i64, from: i64, bytes: u32) {
    for offset in (0..i64::from(bytes)).step_by(8) {
        // SAFETY: the caller's promise.
        unsafe { word(to + offset).store(word(from + offset).load(Relaxed), Relaxed) };
    }
}

#[inline]
pub(crate) unsafe fn zero_words(to: i64, bytes: u32) {
    for offset in (0..i64::from(bytes)).step_by(8) {
        // SAFETY: the caller's promise.
        unsafe { word(to + offset).store(0, Relaxed) };
    }
}

#[inline(never)]
pub(crate) unsafe fn atomic(op: AtomicOp, ty: Type, address: i64, value: i64) -> i64 {
    // SAFETY: the caller's promise.
    fenced(|| unsafe {
        match (op, ty) {
            (AtomicOp::Exchange, Type::I32) => half_word(address).swap(value as i32, SeqCst).into(),
            (AtomicOp::Add, Type::I32) => half_word(address).fetch_add(value as i32, SeqCst).into(),
            (AtomicOp::Exchange, _) => word(address).swap(value, SeqCst),
            (AtomicOp::Add, _) => word(address).fetch_add(value, SeqCst),
        }
    })
}

#[inline(never)]
pub(crate) unsafe fn compare_exchange(ty: Type, address: i64, expected: i64, value: i64) -> i64 {
    // SAFETY: the caller's promise.
    fenced(|| unsafe {
        if ty == Type::I32 {
            let (Ok(old) | Err(old)) =
                half_word(address).compare_exchange(expected as i32, value as i32, SeqCst, SeqCst);
            old.into()
        } else {
            let (Ok(old) | Err(old)) = word(address).compare_exchange(expected, value, SeqCst, SeqCst);
            old
        }
    })
}

/// The IR's atomics also order the plain accesses after them, which Rust's do not promise.
fn fenced(operation: impl FnOnce() -> i64) -> i64 {
    let old = operation();
    std::sync::atomic::fence(SeqCst);
    old
}
