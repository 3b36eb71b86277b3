//! What listings and metrics need to know of any instruction set.

use jit::output::{CompiledMethod, InstructionSet};

use crate::{a64, x64};

/// What RyuJIT's diffable listings print for an address.
pub const HIDDEN_ADDRESS: &str = "0xD1FFAB1E";

pub struct Decoded {
    /// As the heading of a listing has it.
    pub name: &'static str,
    pub instructions: Vec<Instruction>,
    /// Gives the text of an instruction, by its index.
    pub print: Box<Printer>,
}

type Printer = dyn Fn(usize, &Names) -> String;

#[derive(Default)]
pub struct Instruction {
    pub start: u32,
    pub end: u32,
    pub is_valid: bool,
    /// How many registers it saves or restores.
    pub push_pops: u8,
    /// The offset that a branch or a relative operand names, before relocation.
    pub relative_target: Option<u32>,
    /// One for each register of a pair.
    pub stack_accesses: [Option<StackAccess>; 2],
}

/// An access to the stack, other than the one that a push, pop, call or return implies.
#[derive(Clone, Copy)]
pub struct StackAccess {
    pub loads: bool,
    pub stores: bool,
    /// Set where the address is a constant distance from the frame register.
    pub frame_offset: Option<i32>,
}

impl StackAccess {
    /// A read-modify-write counts as two.
    pub fn count(self) -> u8 {
        u8::from(self.loads) + u8::from(self.stores)
    }
}

/// What to print in place of an instruction's addresses.
pub struct Names<'a> {
    /// For the target of a branch or of a relative operand.
    pub target: Option<&'a str>,
    pub hide_absolute: bool,
}

pub fn decode(method: &CompiledMethod) -> Decoded {
    match method.instruction_set {
        InstructionSet::X64 => x64::decode(method),
        InstructionSet::A64 => a64::decode(method),
    }
}
