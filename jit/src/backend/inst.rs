//! Machine instructions before allocation. A `u8` in one is the index of one of its operands.

use ir::{Access, Fault, Slot};

use super::Isa;

/// An index into [`super::select::Selected::symbols`].
pub(crate) type SymbolIndex = u32;

pub(crate) type InstOf<T> = Inst<<T as Isa>::Own, <T as Isa>::Condition>;

/// What every target has, over its own instructions `O` and its conditions `C`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst<O, C> {
    Own(O),
    /// No code: it only tells the allocator of its operands.
    Nothing,
    /// Operand 0 becomes operand 1, at the width of operand 0.
    Copy,
    /// Operand 0 becomes these bits. It may change the flags.
    Constant(i64),
    Symbol(SymbolIndex),
    /// Into operand 0, like `Load`.
    AddressOf(Memory),
    Load(Access, Memory),
    /// Of operand 0.
    Store(Access, Memory),
    StoreImmediate(Access, Memory, i32),
    /// Reads a byte, only to fault.
    Touch(Memory),
    Trap(C, Fault),
    /// Copies or, with no source, clears 16 bytes or more. With a counter it is a loop.
    Block {
        to: Memory,
        from: Option<Memory>,
        bytes: u32,
        counter: Option<u8>,
        hides_references: bool,
    },
    /// Operand 0 is the count of bytes before, and the address after.
    StackAlloc {
        zeroed: bool,
    },
    /// Operand 0 becomes a new object or null. Operand 1 is scratch, and 2 is the type handle.
    Bump {
        buffer: i32,
        bytes: Amount,
        length: Option<Amount>,
    },
    /// Until the next call, references lie where the collector cannot see them.
    HideReferences,
    /// The parameters have all been picked up.
    EndProlog,
    /// With its range of [`super::select::Selected::fixed_arguments`].
    Call(Destination, (u32, u32)),
    /// Blocks are named by their position in the schedule.
    Jump(u32),
    Branch {
        condition: C,
        then: u32,
        otherwise: u32,
        /// An outcome that the condition does not tell, and so is tested first.
        exception: Option<(C, u32)>,
    },
    /// By its index in [`super::select::Selected::switches`].
    Switch(u32),
    Return,
    TailCall {
        to: Destination,
        stack_bytes: u32,
    },
    Unreachable,
    CallFinally {
        finally: u32,
        then: u32,
    },
    EndFunclet {
        resume: Option<u32>,
    },
}

/// In a register, or else not negative.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Amount {
    Operand(u8),
    Immediate(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Memory {
    pub base: Base,
    /// With its scale. All 64 bits count.
    pub index: Option<(u8, u8)>,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Operand(u8),
    Slot(Slot),
    IncomingArguments,
    OutgoingArguments,
    /// This and the next are reached from the instruction pointer, and take no index.
    Near(SymbolIndex),
    Data,
}

impl Memory {
    pub fn new(base: Base, offset: i32) -> Self {
        Self { base, index: None, offset }
    }
}

/// An argument that needs no other register, and so is made straight before its call.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FixedArgument {
    Constant(i64),
    Symbol(SymbolIndex),
    Slot(Slot, i32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    Direct(SymbolIndex),
    /// Through the pointer at an offset from a symbol. It may take [`super::Registers::call_target`] to get there.
    Cell(SymbolIndex, i32),
    Operand(u8),
    /// Through the pointer at an offset from an operand.
    Through(u8, i32),
}
