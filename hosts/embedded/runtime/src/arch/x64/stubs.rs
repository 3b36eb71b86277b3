//! The assembly code between managed code and the runtime.

use std::arch::{asm, global_asm};
use std::mem::offset_of;

use super::arguments::Outgoing;
use crate::chain::Link;
use crate::linking::Cached;
use crate::thread::Local;

global_asm!(
    include_str!("stubs.s"),
    local_bytes = const size_of::<Local>(),
    chain = const offset_of!(Local, chain),
    exit_kind = const crate::chain::Kind::Exit as usize,
    stack = const offset_of!(Outgoing, stack),
    stack_bytes = const offset_of!(Outgoing, stack_bytes),
    cached_class = const offset_of!(Cached, class),
    cached_code = const offset_of!(Cached, code),
    cached_next = const offset_of!(Cached, next),
    resolve_interface = sym crate::linking::resolve_interface,
    remember = sym crate::memory::remember,
);

unsafe extern "C" {
    /// Calls the function in `rax` under an exit record, with its arguments as they are.
    pub(super) fn thru_exit();
    /// Gives the function in `rax` the saved arguments, under an exit record. It jumps to the code that the function
    /// gives, or with zero returns.
    pub(super) fn thru_enter();
    pub(super) fn thru_call(outgoing: &mut Outgoing, code: usize, landing: *mut usize) -> usize;

    /// Calls a funclet, or any function of one argument. [`thru_land`] can end the call early.
    pub(crate) fn thru_call_funclet(argument: usize, code: usize, frame: usize, landing: *mut usize) -> usize;
    /// Makes the call that wrote `landing` return `value`.
    pub(crate) fn thru_land(landing: usize, value: usize) -> !;
    /// These two are leaves whose first instruction faults on behalf of the caller.
    pub(crate) fn thru_store_reference();
    pub(crate) fn thru_dispatch_interface();
}

/// From the thread pointer to this thread's [`Local`]. It is the same on every thread.
pub(crate) fn local_offset() -> isize {
    let offset: isize;
    // SAFETY: it reads nothing.
    unsafe { asm!("lea {}, [thru_local@tpoff]", out(reg) offset, options(pure, nomem, nostack)) };
    offset
}

#[inline]
pub(crate) fn local() -> *mut Local {
    let local: *mut Local;
    // SAFETY: the ABI keeps the thread pointer's own value at its offset 0.
    unsafe {
        asm!("mov {0}, fs:[0]", "lea {0}, [{0} + thru_local@tpoff]", out(reg) local, options(pure, readonly, nostack));
    }
    local
}

const _: () = assert!(size_of::<Link>() == 16, "the stubs push two words for a link");
