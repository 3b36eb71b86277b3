//! The registers of a thread that a signal has interrupted.

use libc::{
    REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RAX, REG_RBP, REG_RBX, REG_RCX, REG_RDI,
    REG_RDX, REG_RIP, REG_RSI, REG_RSP, c_int,
};

use super::Registers;
use super::stubs::thru_exit;
use super::unwind::CALLEE_SAVED;

/// By hardware number.
const REGISTERS: [c_int; 16] = [
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9, REG_R10, REG_R11, REG_R12,
    REG_R13, REG_R14, REG_R15,
];

#[derive(Clone, Copy)]
pub(crate) struct Interruption(*mut usize);

impl Interruption {
    /// # Safety
    /// It is a signal handler's third argument, and that handler outlasts the result.
    pub unsafe fn new(context: *mut libc::c_void) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { &raw mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs }.cast())
    }

    fn slot(self, name: c_int) -> *mut usize {
        self.0.wrapping_add(name as usize)
    }

    pub fn location(self, register: u8) -> *mut usize {
        self.slot(REGISTERS[usize::from(register)])
    }

    pub fn pc(self) -> usize {
        // SAFETY: the handler is running.
        unsafe { *self.slot(REG_RIP) }
    }

    pub fn sp(self) -> usize {
        // SAFETY: the handler is running.
        unsafe { *self.slot(REG_RSP) }
    }

    pub fn registers(self) -> Registers {
        Registers { pc: self.pc(), sp: self.sp(), saved: CALLEE_SAVED.map(|register| self.location(register)) }
    }

    /// Has the thread go on as if the faulting instruction had called the native `function`. In a leaf stub, it is the
    /// stub's caller that seems to have called it.
    ///
    /// # Safety
    /// The thread is in compiled code, which keeps nothing below the stack pointer, or at the start of a leaf stub.
    pub unsafe fn divert(self, function: usize, is_in_leaf: bool) {
        // SAFETY: the caller's promise.
        unsafe {
            if !is_in_leaf {
                *self.slot(REG_RSP) -= 8;
                // A walk looks one byte back from a return address. No instruction that can fault is that short.
                *std::ptr::with_exposed_provenance_mut(self.sp()) = self.pc() + 1;
            }
            *self.slot(REG_RAX) = function;
            *self.slot(REG_RIP) = thru_exit as *const () as usize;
        }
    }
}
