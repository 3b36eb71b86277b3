//! Which register holds which argument.

use interpreter::{Arguments, Results};

use super::Exit;
use super::stubs::thru_call;

const INTEGERS: usize = 6;
/// Where the stubs keep `rax` and `rdx` among the argument registers.
const RESULTS: [usize; 2] = [0, 2];

/// In the order in which the stubs save them.
#[derive(Default)]
#[repr(C)]
struct ArgumentRegisters {
    integers: [u64; INTEGERS],
    /// `r10` and `r11`.
    hidden: [u64; 2],
    floats: [u64; 8],
}

impl ArgumentRegisters {
    /// A return buffer takes the register after `this`.
    fn of(arguments: &Arguments) -> Self {
        let mut integers: [u64; INTEGERS] = std::array::from_fn(|index| arguments.integers[index]);
        if arguments.return_buffer != 0 {
            let buffer = usize::from(arguments.has_this);
            integers.copy_within(buffer..INTEGERS - 1, buffer + 1);
            integers[buffer] = arguments.return_buffer;
        }
        let cell = if arguments.dispatch_cell == 0 { arguments.hidden[1] } else { arguments.dispatch_cell };
        Self { integers, hidden: [arguments.hidden[0], cell], floats: arguments.floats }
    }
}

/// A call that has arrived at `thru_enter`, as it lies on the stack.
#[repr(C)]
pub(crate) struct Entered {
    registers: ArgumentRegisters,
    padding: u64,
    exit: Exit,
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

    pub fn arguments(&mut self, has_this: bool, has_return_buffer: bool) -> Arguments {
        let mut arguments = Arguments {
            floats: self.registers.floats,
            hidden: self.registers.hidden,
            return_address: self.exit.return_address() as u64,
            stack: std::ptr::with_exposed_provenance_mut(self.exit.caller_stack()),
            ..Arguments::EMPTY
        };
        arguments.integers[..INTEGERS].copy_from_slice(&self.registers.integers);
        if has_return_buffer {
            let buffer = usize::from(has_this);
            arguments.return_buffer = arguments.integers[buffer];
            arguments.integers.copy_within(buffer + 1.., buffer);
        }
        arguments
    }

    /// For a tail call.
    pub fn set_arguments(&mut self, arguments: &Arguments) {
        self.registers = ArgumentRegisters::of(arguments);
    }

    pub fn set_results(&mut self, results: &Results) {
        for (register, result) in RESULTS.into_iter().zip(results.integers) {
            self.registers.integers[register] = result;
        }
        self.registers.floats[..2].copy_from_slice(&results.floats[..2]);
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
    results.integers = RESULTS.map(|register| outgoing.registers.integers[register]);
    results.floats[..2].copy_from_slice(&outgoing.registers.floats[..2]);
    landed
}
