//! Moving and filling memory. The compiler's helpers are these too, so a null address throws.

use crate::{faults, memory, runtime};

/// A thread that does little else would be hard to catch in compiled code, so these end in a safepoint.
#[inline]
fn checked(addresses: &[*const u8], bytes: usize, work: impl FnOnce()) {
    if bytes == 0 {
        return;
    }
    if addresses.iter().any(|address| address.addr() < jit::host::object::NULL_GUARD_BYTES as usize) {
        faults::raise_null_reference();
    }
    work();
    runtime().world.poll();
}

pub(crate) unsafe extern "C" fn move_bytes(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: managed code answers for the ranges, here and below.
    checked(&[to, from], bytes, || unsafe { to.copy_from(from, bytes) });
}

pub(crate) unsafe extern "C" fn move_references(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: as above.
    checked(&[to, from], bytes, || unsafe { memory::move_references(to, from, bytes) });
}

pub(crate) unsafe extern "C" fn zero(to: *mut u8, bytes: usize) {
    // SAFETY: as above.
    unsafe { fill(to, 0, bytes) };
}

pub(crate) unsafe extern "C" fn fill(to: *mut u8, value: u32, bytes: usize) {
    // SAFETY: as above.
    checked(&[to], bytes, || unsafe { to.write_bytes(value as u8, bytes) });
}
