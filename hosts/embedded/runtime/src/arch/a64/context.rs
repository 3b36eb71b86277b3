//! The registers of a thread that a signal has interrupted.

use super::Registers;
use super::stubs::thru_exit_from;
use super::unwind::{FIRST_FLOAT, LINK_REGISTER, SAVED};

#[derive(Clone, Copy)]
pub(crate) struct Interruption(*mut libc::mcontext_t);

impl Interruption {
    /// # Safety
    /// It is a signal handler's third argument, and that handler outlasts the result.
    pub unsafe fn new(context: *mut libc::c_void) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &raw mut (*context.cast::<libc::ucontext_t>()).uc_mcontext })
    }

    pub fn location(self, register: u8) -> *mut usize {
        // SAFETY: the handler is running.
        unsafe { &raw mut (*self.0).regs[usize::from(register)] }.cast()
    }

    pub fn pc(self) -> usize {
        // SAFETY: the handler is running.
        unsafe { (*self.0).pc as usize }
    }

    pub fn sp(self) -> usize {
        // SAFETY: the handler is running.
        unsafe { (*self.0).sp as usize }
    }

    /// The float registers have no location. Only a catch reads them, and no exception passes a stopped thread's signal.
    pub fn registers(self) -> Registers {
        let location = |register| if register < FIRST_FLOAT { self.location(register) } else { std::ptr::null_mut() };
        Registers { pc: self.pc(), sp: self.sp(), saved: SAVED.map(location) }
    }

    /// Has the thread go on as if the faulting instruction had called the native `function`, which must not return. In a
    /// leaf stub, it is the stub's caller that seems to have called it.
    ///
    /// # Safety
    /// The thread is in compiled code, which keeps nothing below the stack pointer, or at the start of a leaf stub.
    pub unsafe fn divert(self, function: usize, is_in_leaf: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            // `x30` stays, as a method with no frame has its own return address there. A walk looks one byte back, and
            // the GC map of the next instruction would count the load as done.
            *self.location(16) = if is_in_leaf { *self.location(LINK_REGISTER) } else { self.pc() + 1 };
            *self.location(17) = function;
            (*self.0).pc = thru_exit_from as *const () as u64;
        }
    }
}
