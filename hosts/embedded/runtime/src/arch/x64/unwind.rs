//! From the registers of one compiled frame to those of its caller.

use std::arch::asm;

use jit::output::{Frame, Funclet, FuncletKind, PrologAction};

use crate::chain::Link;

/// `rbx`, `r12` to `r15` and `rbp`, in the order of an [`Exit`].
pub(super) const CALLEE_SAVED: [u8; 6] = [3, 12, 13, 14, 15, 5];
const FRAME_REGISTER: usize = 5;

/// What the stubs push when managed code calls the runtime.
#[repr(C)]
pub(crate) struct Exit {
    link: Link,
    saved: [usize; CALLEE_SAVED.len()],
    return_address: usize,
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
    pub(super) saved: [*mut usize; CALLEE_SAVED.len()],
}

impl Registers {
    pub const NONE: Self = Self { pc: 0, sp: 0, saved: [std::ptr::null_mut(); CALLEE_SAVED.len()] };

    /// `None` for a register that a call does not keep.
    pub fn location(&self, register: u8) -> Option<*mut usize> {
        position(register).map(|index| self.saved[index])
    }

    /// # Safety
    /// The frame is still on its stack.
    #[inline]
    pub unsafe fn frame(&self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { *self.saved[FRAME_REGISTER] }
    }

    /// Abandons all that the frame has called, and goes on in it at `code`.
    ///
    /// # Safety
    /// The frame is on this thread's stack, and the chain has been cut back to it.
    #[inline]
    pub unsafe fn resume(&self, code: usize) -> ! {
        // SAFETY: the caller's promise. All is read before the stack pointer moves, after which a signal could overwrite it.
        unsafe {
            let [rbx, r12, r13, r14, r15, rbp] = self.saved.map(|location| *location);
            asm!(
                "mov rbx, rdi", "mov rbp, rsi", "mov rsp, rdx", "jmp rcx",
                in("rdi") rbx, in("rsi") rbp, in("rdx") self.sp, in("rcx") code,
                in("r12") r12, in("r13") r13, in("r14") r14, in("r15") r15,
                options(noreturn),
            )
        }
    }
}

fn position(register: u8) -> Option<usize> {
    CALLEE_SAVED.iter().position(|&saved| saved == register)
}

/// Undoes one funclet's prolog, from anywhere between that and an epilog.
pub(crate) struct Unwinder {
    /// The distance up to the caller's stack pointer, from the frame register or else from the stack pointer.
    bytes: u32,
    from_frame_register: bool,
    /// How far below the caller's stack pointer each register is saved, or zero.
    saves: [u8; CALLEE_SAVED.len()],
}

impl Unwinder {
    pub fn new(funclet: &Funclet, frame: &Frame) -> Self {
        let (mut bytes, mut saves) = (8, [0; CALLEE_SAVED.len()]);
        for step in &funclet.prolog {
            match step.action {
                PrologAction::Push { register } => {
                    bytes += 8;
                    saves[position(register).expect("a prolog pushes callee-saved registers")] = bytes as u8;
                }
                PrologAction::Save { register, below_caller_sp } => {
                    saves[position(register).expect("a prolog saves callee-saved registers")] = below_caller_sp as u8;
                }
                PrologAction::Allocate { bytes: allocated } => bytes += allocated,
                _ => {}
            }
        }
        let from_frame_register = funclet.kind == FuncletKind::Main && frame.register.is_some();
        Self { bytes: if from_frame_register { frame.caller_sp_offset } else { bytes }, from_frame_register, saves }
    }

    /// # Safety
    /// The registers are those of this funclet, on a stopped stack.
    #[inline]
    pub unsafe fn unwind(&self, registers: &mut Registers) {
        // SAFETY: the caller's promise.
        unsafe {
            let base = if self.from_frame_register { registers.frame() } else { registers.sp };
            registers.sp = base + self.bytes as usize;
            let below = |bytes: u8| std::ptr::with_exposed_provenance_mut::<usize>(registers.sp - usize::from(bytes));
            for (location, bytes) in registers.saved.iter_mut().zip(self.saves) {
                *location = if bytes == 0 { *location } else { below(bytes) };
            }
            registers.pc = *below(8);
        }
    }
}
