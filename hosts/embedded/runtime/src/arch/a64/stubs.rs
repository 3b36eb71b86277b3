//! The assembly code between managed code and the runtime.

use std::arch::{asm, global_asm};
use std::mem::offset_of;

use super::arguments::Outgoing;
use super::{Entered, Exit};
use crate::chain::Link;
use crate::linking::Cached;
use crate::thread::Local;

global_asm!(
    include_str!("stubs.s"),
    local_bytes = const size_of::<Local>(),
    chain = const offset_of!(Local, chain),
    exit_kind = const crate::chain::Kind::Exit as usize,
    exit_bytes = const size_of::<Exit>(),
    exit_saved = const offset_of!(Exit, saved),
    exit_return_address = const offset_of!(Exit, return_address),
    argument_bytes = const offset_of!(Entered, exit),
    stack = const offset_of!(Outgoing, stack),
    stack_bytes = const offset_of!(Outgoing, stack_bytes),
    cached_class = const offset_of!(Cached, class),
    cached_code = const offset_of!(Cached, code),
    cached_next = const offset_of!(Cached, next),
    resolve_interface = sym crate::linking::resolve_interface,
    remember = sym crate::memory::remember,
);

unsafe extern "C" {
    /// Calls the function in `x17` under an exit record, with its arguments as they are.
    pub(super) fn thru_exit();
    /// The same, and the record has `x16` as its return address.
    pub(super) fn thru_exit_from();
    /// Gives the function in `x17` the saved arguments, under an exit record. It jumps to the code that the function
    /// gives, or with zero returns.
    pub(super) fn thru_enter();
    pub(super) fn thru_call(outgoing: &mut Outgoing, code: usize, landing: *mut usize) -> usize;
    /// Loads the registers that an [`Exit`] saves, and the stack pointer, and jumps.
    pub(super) fn thru_resume(saved: *const usize, sp: usize, code: usize) -> !;

    /// Calls a funclet, or any function of one argument. [`thru_land`] can end the call early.
    pub(crate) fn thru_call_funclet(argument: usize, code: usize, frame: usize, landing: *mut usize) -> usize;
    /// Makes the call that wrote `landing` return `value`.
    pub(crate) fn thru_land(landing: usize, value: usize) -> !;
    /// These two are leaves whose first instruction faults on behalf of the caller.
    pub(crate) fn thru_store_reference();
    pub(crate) fn thru_dispatch_interface();
}

/// From the thread pointer to this thread's [`Local`]. It is the same on every thread.
#[inline]
pub(crate) fn local_offset() -> isize {
    let offset: isize;
    // SAFETY: it reads nothing.
    unsafe {
        asm!(
            "movz {0}, :tprel_g1:thru_local", "movk {0}, :tprel_g0_nc:thru_local",
            out(reg) offset, options(pure, nomem, nostack, preserves_flags),
        );
    }
    offset
}

#[inline]
pub(crate) fn local() -> *mut Local {
    let thread: *mut Local;
    // SAFETY: it reads the thread pointer.
    unsafe { asm!("mrs {}, tpidr_el0", out(reg) thread, options(pure, readonly, nostack, preserves_flags)) };
    thread.wrapping_byte_offset(local_offset())
}

const _: () = assert!(size_of::<Link>() == 16, "the stubs store two words for a link");
