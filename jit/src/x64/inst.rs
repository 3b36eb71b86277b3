//! Machine instructions before allocation. A `u8` in one is the index of one of its operands.

use ir::{Fault, Slot};

use super::forms::{Alu, Condition, Form, Immediate};

/// An index into [`super::select::Selected::symbols`].
pub(super) type SymbolIndex = u32;

#[derive(Clone, Copy, Debug)]
pub(super) enum Inst {
    /// No code: it only tells the allocator of its operands.
    Nothing,
    Plain {
        form: Form,
        field: Field,
        second: Option<u8>,
        place: Source,
        immediate: Immediate,
    },
    /// Operand 0 becomes operand 1, at the width of operand 0.
    Copy,
    /// Operand 0 becomes these bits. It may change the flags.
    Constant(i64),
    Symbol(SymbolIndex),
    /// `op 0, source`, where operand 0 reuses 1 or, if the source is operand 2, either of them.
    Arithmetic {
        op: Arithmetic,
        wide: bool,
        source: Value,
        /// Throws an overflow exception on this condition, with operand 0 restored.
        overflow: Option<Condition>,
    },
    /// Converts an integer to a float, and first breaks the dependency on what operand 0 held.
    IntegerToFloat(Form),
    SetCondition(Condition),
    /// Operand 0 becomes operand 2 if the condition holds, and else operand 1. It reuses either.
    Select(Condition),
    ByteSwap {
        wide: bool,
    },
    /// Of `rax` by operand 2.
    Divide {
        is_signed: bool,
        wide: bool,
    },
    Trap(Condition, Fault),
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
        bytes: Value,
        length: Option<Value>,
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
        condition: Condition,
        then: u32,
        otherwise: u32,
        /// Where an unordered comparison leads, if the condition does not tell.
        on_parity: Option<u32>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Alu(Alu),
    /// Any `op register, r/m`.
    Other(Form),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Field {
    Operand(u8),
    Extension(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// A register, or the operand's slot.
    Operand(u8),
    Memory(Memory),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Value {
    At(Source),
    Immediate(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Memory {
    pub base: Base,
    /// With its scale.
    pub index: Option<(u8, u8)>,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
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
pub(super) enum FixedArgument {
    Constant(i64),
    Symbol(SymbolIndex),
    Slot(Slot, i32),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Destination {
    Direct(SymbolIndex),
    /// Through the pointer at an offset from a symbol. It may take `rax` to get there.
    Cell(SymbolIndex, i32),
    Computed(Source),
}

impl Inst {
    pub fn plain(form: Form, field: Field, place: Source) -> Self {
        Self::with_immediate((form, Immediate::None), field, place)
    }

    pub fn with_immediate((form, immediate): (Form, Immediate), field: Field, place: Source) -> Self {
        Self::Plain { form, field, second: None, place, immediate }
    }

    /// The memory that it touches, if it can fault.
    pub fn memory(&self) -> Option<Memory> {
        match *self {
            Self::Plain { place: Source::Memory(memory), .. }
            | Self::Arithmetic { source: Value::At(Source::Memory(memory)), .. } => Some(memory),
            _ => None,
        }
    }
}
