//! From the registers of one compiled frame to those of its caller.

use jit::output::{Frame, Funclet, FuncletKind, PrologAction};

use super::stubs::thru_resume;
use crate::chain::Link;

pub(super) const LINK_REGISTER: u8 = 30;
/// The hardware number of `d0`.
pub(super) const FIRST_FLOAT: u8 = 32;

/// `x29`, `x30`, `x19` to `x28` and `d8` to `d15`, in the order of an [`Exit`]. A call does not keep `x30`, but a frame
/// finds its return address as it finds the others: where its prolog put it, or else where it was.
pub(super) const SAVED: [u8; 20] = [29, 30, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 40, 41, 42, 43, 44, 45, 46, 47];
const FRAME_POSITION: usize = 0;
const LINK_POSITION: usize = 1;

/// What the stubs store when managed code calls the runtime.
#[repr(C, align(16))]
pub(crate) struct Exit {
    link: Link,
    pub(super) saved: [usize; SAVED.len()],
    /// It differs from `x30` after a fault.
    pub(super) return_address: usize,
}

impl Exit {
    pub fn return_address(&self) -> usize {
        self.return_address
    }

    pub fn caller_stack(&self) -> usize {
        std::ptr::from_ref(self).expose_provenance() + size_of::<Self>()
    }

    /// # Safety
    /// The record is on a thread's chain.
    #[inline]
    pub unsafe fn registers(this: *mut Self) -> Registers {
        // SAFETY: the caller's promise.
        unsafe {
            let saved = (&raw mut (*this).saved).cast::<usize>();
            Registers {
                pc: (*this).return_address,
                sp: (*this).caller_stack(),
                saved: std::array::from_fn(|index| saved.add(index)),
            }
        }
    }
}

/// A frame's registers. It holds where each callee-saved one lies, as the collector may change its value.
#[derive(Clone, Copy)]
pub(crate) struct Registers {
    pub pc: usize,
    pub(super) sp: usize,
    pub(super) saved: [*mut usize; SAVED.len()],
}

impl Registers {
    pub const NONE: Self = Self { pc: 0, sp: 0, saved: [std::ptr::null_mut(); SAVED.len()] };

    /// `None` for a register that a call does not keep.
    pub fn location(&self, register: u8) -> Option<*mut usize> {
        position(register).filter(|&index| index != LINK_POSITION).map(|index| self.saved[index])
    }

    /// # Safety
    /// The frame is still on its stack.
    #[inline]
    pub unsafe fn frame(&self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { *self.saved[FRAME_POSITION] }
    }

    /// Abandons all that the frame has called, and goes on in it at `code`.
    ///
    /// # Safety
    /// The frame is on this thread's stack, and the chain has been cut back to it.
    #[inline]
    pub unsafe fn resume(&self, code: usize) -> ! {
        // SAFETY: the caller's promise. All is read before the stack pointer moves, after which a signal could overwrite it.
        unsafe { thru_resume(self.saved.map(|location| *location).as_ptr(), self.sp, code) }
    }
}

fn position(register: u8) -> Option<usize> {
    SAVED.iter().position(|&saved| saved == register)
}

/// Undoes one funclet's prolog, from anywhere between that and an epilog.
pub(crate) struct Unwinder {
    /// The distance up to the caller's stack pointer, from the frame register or else from the stack pointer.
    bytes: u32,
    from_frame_register: bool,
    /// A position in [`SAVED`], and how far below the caller's stack pointer that register lies.
    saves: Box<[(u8, u32)]>,
}

impl Unwinder {
    pub fn new(funclet: &Funclet, frame: &Frame) -> Self {
        let (mut bytes, mut saves) = (0, Vec::new());
        for step in &funclet.prolog {
            match step.action {
                PrologAction::Save { register, below_caller_sp } => {
                    let position = position(register).expect("a prolog saves callee-saved registers");
                    saves.push((position as u8, below_caller_sp));
                }
                PrologAction::Allocate { bytes: allocated } => bytes += allocated,
                _ => {}
            }
        }
        let from_frame_register = funclet.kind == FuncletKind::Main && frame.register.is_some();
        let bytes = if from_frame_register { frame.caller_sp_offset } else { bytes };
        Self { bytes, from_frame_register, saves: saves.into() }
    }

    /// # Safety
    /// The registers are those of this funclet, on a stopped stack.
    #[inline]
    pub unsafe fn unwind(&self, registers: &mut Registers) {
        // SAFETY: the caller's promise.
        unsafe {
            let base = if self.from_frame_register { registers.frame() } else { registers.sp };
            registers.sp = base + self.bytes as usize;
            for &(position, below) in &self.saves {
                let location = std::ptr::with_exposed_provenance_mut(registers.sp - below as usize);
                registers.saved[usize::from(position)] = location;
            }
            registers.pc = *registers.saved[LINK_POSITION];
        }
    }
}
