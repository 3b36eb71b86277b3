//! IL instructions, decoded. Short forms and families of opcodes share one variant.

mod decode;

pub(crate) use decode::{Instruction, decode};

pub(crate) use crate::host::Variable;
use crate::host::{IlType, Token};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op<'il> {
    Nop,
    Break,
    LoadVariable(Variable),
    LoadVariableAddress(Variable),
    StoreVariable(Variable),
    LoadNull,
    LoadI32(i32),
    LoadI64(i64),
    LoadF32(f32),
    LoadF64(f64),
    LoadString(Token),
    LoadToken(Token),
    Duplicate,
    Pop,

    Arithmetic(Arithmetic),
    Checked {
        op: CheckedArithmetic,
        unsigned: bool,
    },
    Shift(Shift),
    Negate,
    Not,
    Compare(Comparison),
    Convert(IlType),
    ConvertChecked {
        to: IlType,
        from_unsigned: bool,
    },
    /// `conv.r.un`.
    ConvertUnsignedToFloat,
    CheckFinite,

    Branch(u32),
    BranchIf {
        truth: bool,
        target: u32,
    },
    BranchCompare {
        comparison: Comparison,
        target: u32,
    },
    Switch(SwitchTargets<'il>),
    Return,
    Throw,
    Rethrow,
    Leave(u32),
    EndFinally,
    EndFilter,

    Call(Token),
    CallVirtual(Token),
    CallIndirect(Token),
    Jump(Token),
    NewObject(Token),
    LoadFunction(Token),
    LoadVirtualFunction(Token),

    LoadIndirect(Element),
    StoreIndirect(Element),
    CopyObject(Token),
    InitObject(Token),
    CopyBlock,
    InitBlock,
    LocalAlloc,
    SizeOf(Token),

    LoadField(Token),
    LoadFieldAddress(Token),
    StoreField(Token),
    LoadStatic(Token),
    LoadStaticAddress(Token),
    StoreStatic(Token),

    NewArray(Token),
    LoadLength,
    LoadElement(Element),
    LoadElementAddress(Token),
    StoreElement(Element),

    CastClass(Token),
    IsInstance(Token),
    Box(Token),
    Unbox(Token),
    UnboxAny(Token),

    MakeTypedReference(Token),
    TypedReferenceType,
    TypedReferenceValue(Token),
    ArgumentList,
}

/// What an indirect or array access moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Known(IlType),
    Named(Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckedArithmetic {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    RightUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub relation: Relation,
    /// Integers are unsigned, and floats that are unordered compare true.
    pub unsigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefixes {
    pub constrained: Option<Token>,
    pub volatile: bool,
    pub tail: bool,
    pub readonly: bool,
    /// Of `unaligned.`, which changes no code on our targets.
    pub alignment: Option<u8>,
}

impl Prefixes {
    /// By .NET's rules, which allow `constrained.` and `readonly.` in more places than ECMA-335 does.
    fn suit(self, op: Op<'_>) -> bool {
        let is_call = matches!(op, Op::Call(_) | Op::CallVirtual(_) | Op::CallIndirect(_));
        let is_access = matches!(
            op,
            Op::LoadIndirect(_)
                | Op::StoreIndirect(_)
                | Op::LoadField(_)
                | Op::StoreField(_)
                | Op::CopyBlock
                | Op::InitBlock
        );
        (!self.tail || is_call)
            && (!self.readonly || is_call || matches!(op, Op::LoadElementAddress(_)))
            && self.alignment.is_none_or(|bytes| is_access && matches!(bytes, 1 | 2 | 4))
            && (!self.volatile || is_access || matches!(op, Op::LoadStatic(_) | Op::StoreStatic(_)))
            && (self.constrained.is_none() || matches!(op, Op::Call(_) | Op::CallVirtual(_) | Op::LoadFunction(_)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SwitchTargets<'il> {
    distances: &'il [[u8; 4]],
    next: u32,
}

impl SwitchTargets<'_> {
    /// A target before the start of the method wraps around, and so lies past its end.
    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> {
        self.distances.iter().map(move |bytes| self.next.wrapping_add_signed(i32::from_le_bytes(*bytes)))
    }
}
