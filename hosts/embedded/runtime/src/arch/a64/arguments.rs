//! Which register holds which argument.

use interpreter::{Arguments, Results};

use super::Exit;
use super::stubs::thru_call;

/// In the order in which the stubs save them. Results come back in the first of each kind.
#[repr(C)]
struct ArgumentRegisters {
    integers: [u64; 8],
    floats: [u64; 8],
    /// `x12` and `x11`.
    hidden: [u64; 2],
    /// `x8`.
    return_buffer: u64,
}

impl ArgumentRegisters {
    fn of(arguments: &Arguments) -> Self {
        let &Arguments { integers, floats, hidden, return_buffer, dispatch_cell, .. } = arguments;
        let cell = if dispatch_cell == 0 { hidden[1] } else { dispatch_cell };
        Self { integers, floats, hidden: [hidden[0], cell], return_buffer }
    }
}

/// A call that has arrived at `thru_enter`, as it lies on the stack.
#[repr(C)]
pub(crate) struct Entered {
    registers: ArgumentRegisters,
    pub(super) exit: Exit,
}

impl Entered {
    /// What the thunk was made with.
    pub fn datum(&self) -> usize {
        self.registers.hidden[0] as usize
    }

    pub fn dispatch_cell(&self) -> usize {
        self.registers.hidden[1] as usize
    }

    pub fn this(&self) -> usize {
        self.registers.integers[0] as usize
    }

    pub fn arguments(&mut self, _has_this: bool, has_return_buffer: bool) -> Arguments {
        let ArgumentRegisters { integers, floats, hidden, return_buffer } = self.registers;
        Arguments {
            integers,
            floats,
            hidden,
            return_buffer: if has_return_buffer { return_buffer } else { 0 },
            return_address: self.exit.return_address() as u64,
            stack: std::ptr::with_exposed_provenance_mut(self.exit.caller_stack()),
            ..Arguments::EMPTY
        }
    }

    /// For a tail call.
    pub fn set_arguments(&mut self, arguments: &Arguments) {
        self.registers = ArgumentRegisters::of(arguments);
    }

    pub fn set_results(&mut self, results: &Results) {
        self.registers.integers[..2].copy_from_slice(&results.integers);
        self.registers.floats[..4].copy_from_slice(&results.floats);
    }
}

#[repr(C)]
pub(super) struct Outgoing {
    registers: ArgumentRegisters,
    pub stack: *const u8,
    pub stack_bytes: usize,
}

/// Gives zero, or the value with which `thru_land` ended the call.
///
/// # Safety
/// The code takes these arguments, and `landing` can be written.
#[inline]
pub(crate) unsafe fn call(code: usize, arguments: &Arguments, results: &mut Results, landing: *mut usize) -> usize {
    let mut outgoing = Outgoing {
        registers: ArgumentRegisters::of(arguments),
        stack: arguments.stack,
        stack_bytes: arguments.stack_bytes,
    };
    // SAFETY: the caller's promise.
    let landed = unsafe { thru_call(&mut outgoing, code, landing) };
    results.integers.copy_from_slice(&outgoing.registers.integers[..2]);
    results.floats.copy_from_slice(&outgoing.registers.floats[..4]);
    landed
}
