//! The interpreter's instructions.
//!
//! Each operand is a word of the frame, constants too, and holds the bits of an IR constant. As an `i32` is
//! sign-extended there, both widths share their comparisons and bitwise operations. The common operations have an
//! instruction of their own, and the others name their operator.

use ir::{Access, AtomicOp, BinaryOp, CheckedOp, Cond, Fault, Type, UnaryOp};

use crate::Label;

/// A word of the frame, by its byte offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Word(pub u32);

impl Word {
    /// It holds the frame's address, so that an access to a slot is one like any other.
    pub const FRAME: Self = Self(0);
    /// These carry a value between the instructions of one IR operation, and never across a safepoint.
    pub const SCRATCH: [Self; 2] = [Self(8), Self(16)];
    pub const FIRST_FREE: Self = Self(24);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    pub to: Word,
    pub left: Word,
    pub right: Word,
}

/// `value` is loaded from or stored to `base + offset`. It is a null fault if `base` lies in the guard.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At {
    pub value: Word,
    pub base: Word,
    pub offset: i32,
}

/// `value` is loaded from or stored to an element, by an `i32` index that is taken as unsigned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    pub value: Word,
    pub base: Word,
    pub index: Word,
}

/// Element `i` lies at `base + first + i * size`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub first: u8,
    pub size: u8,
}

/// A distance counts instructions, from the one after the jump.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    pub left: Word,
    pub right: Word,
    pub distance: i32,
}

/// The words hold addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bytes {
    pub to: Word,
    pub from: Word,
    pub count: u32,
}

/// Moves a word to or from the register at this offset in [`crate::Arguments`] or [`crate::Results`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Register {
    pub word: Word,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub code: Word,
    /// How much of the frame's outgoing area it passes.
    pub stack_bytes: u32,
    pub has_this: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(crate) enum Inst {
    Copy(Word, Word),
    Truncate(Word, Word),
    ZeroExtend(Word, Word),
    Unary(UnaryOp, Type, Type, Word, Word),
    Add32(Operands),
    Add64(Operands),
    Sub32(Operands),
    Sub64(Operands),
    Mul32(Operands),
    Mul64(Operands),
    And(Operands),
    Or(Operands),
    Xor(Operands),
    ShiftLeft32(Operands),
    ShiftRight32(Operands),
    ShiftRightUnsigned32(Operands),
    AddDouble(Operands),
    SubDouble(Operands),
    MulDouble(Operands),
    Binary(BinaryOp, Type, Operands),
    Checked(CheckedOp, Type, Operands),
    Compare(Cond, Type, Operands),
    /// `left` if the first scratch word is not zero, else `right`.
    Select(Operands),

    Check(Cond, Type, Fault, Word, Word),
    CheckBelow(Fault, Word, Word),
    /// Loads the length as `Load32` would, and is a range fault unless `value` is below that.
    CheckIndex(At),
    NullCheck(Word),

    AddOffset(At),
    /// `left + right * scale`, with `right` of this type and unsigned.
    AddScaled(Type, u8, Operands),
    Load32(At),
    Load64(At),
    Load(Access, At),
    LoadElement32(Stride, Element),
    LoadElement64(Stride, Element),
    LoadElement(Access, Stride, Element),
    Store32(At),
    Store64(At),
    Store(Access, At),
    /// With the write barrier.
    StoreReference(At),
    StoreElement(Access, Stride, Element),
    CopyBytes(Bytes),
    /// Word by word, so that no reference is torn. Likewise `ZeroWords`.
    CopyWords(Bytes),
    /// With the write barrier.
    CopyReferences(Bytes),
    ZeroBytes(Word, u32),
    ZeroWords(Word, u32),
    /// `left` is the address.
    Atomic(AtomicOp, Type, Operands),
    /// The same, and the first scratch word is the expected value.
    CompareExchange(Type, Operands),
    Fence,
    Acquire,
    Release,
    StackAlloc(bool, Word, Word),

    Parameter(Type, Register),
    /// Copies bytes from an offset among the stack arguments into the frame.
    StackParameter(Word, u32, u32),
    Argument(Register),
    /// Calls the address in `code`.
    Call(Call),
    /// Calls through the cell whose address is in `code`.
    CallCell(Call),
    TailCall(Call),
    CallResult(Type, Register),
    SetResult(Register),
    Return,

    Poll,
    Jump(i32),
    /// A jump backwards, which polls. No other instruction leads backwards within a funclet.
    Loop(i32),
    BranchEq(Branch),
    BranchNe(Branch),
    BranchLt(Branch),
    BranchLe(Branch),
    BranchLtU(Branch),
    BranchLeU(Branch),
    /// Skips as many instructions as the word says, up to this number.
    Switch(Word, u32),
    /// Pushes the next instruction on the flow stack.
    CallFinally(i32),
    /// These three state how many finallys they lie in, for the check of the flow stack's balance.
    EndFinally(u32),
    EndFilter(Word, u32),
    EndCatch(Label, u32),
    Unreachable,
}

const _: () = assert!(size_of::<Inst>() == 16);

impl Inst {
    pub fn distance_mut(&mut self) -> &mut i32 {
        match self {
            Self::Jump(distance) | Self::Loop(distance) | Self::CallFinally(distance) => distance,
            Self::BranchEq(branch)
            | Self::BranchNe(branch)
            | Self::BranchLt(branch)
            | Self::BranchLe(branch)
            | Self::BranchLtU(branch)
            | Self::BranchLeU(branch) => &mut branch.distance,
            _ => unreachable!("{self:?} is no jump"),
        }
    }
}
