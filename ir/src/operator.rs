//! Arithmetic operators and conditions.

use crate::{Access, keywords};

keywords! {
    /// The type of the result is that of the instruction's destination.
    pub enum UnaryOp {
        Neg = "neg",
        Not = "not",
        /// Floats only, like `Sqrt`.
        Abs = "abs",
        Sqrt = "sqrt",
        /// From the low 8 bits of an `i32`, to an `i32`. Likewise the next three.
        SignExtend8 = "sext8",
        ZeroExtend8 = "zext8",
        SignExtend16 = "sext16",
        ZeroExtend16 = "zext16",
        /// From `i32` to `i64`, like `ZeroExtend32`.
        SignExtend32 = "sext32",
        ZeroExtend32 = "zext32",
        /// From `i64` to `i32`.
        Truncate = "trunc",
        /// From `i32` or `i64` to either float, rounded once. Likewise `UnsignedToFloat`.
        SignedToFloat = "stof",
        UnsignedToFloat = "utof",
        /// From either float to `i32` or `i64`. It saturates, and NaN gives zero. Likewise `FloatToUnsigned`.
        FloatToSigned = "ftos",
        FloatToUnsigned = "ftou",
        /// Between `f32` and `f64`.
        ConvertFloat = "fconv",
        /// Between an integer and the float of its size.
        Bitcast = "bitcast",
        /// Among `i64`, `ref` and `byref`. The collector may move an object, so one that gives an `i64` is never moved
        /// or shared.
        Retype = "retype",
        ByteSwap = "bswap",
        /// The result has the operand's type, as for the next two. On x86-64 all three need `x86_64_v3`.
        PopCount = "popcnt",
        LeadingZeros = "clz",
        TrailingZeros = "ctz",
    }
}

impl UnaryOp {
    /// The operator that narrows an `i32` to what `access` can hold.
    pub fn narrowing(access: Access) -> Option<Self> {
        match access {
            Access::I8 => Some(Self::SignExtend8),
            Access::U8 => Some(Self::ZeroExtend8),
            Access::I16 => Some(Self::SignExtend16),
            Access::U16 => Some(Self::ZeroExtend16),
            _ => None,
        }
    }
}

keywords! {
    /// None of these throws. Operands and result have one type, except that a shift count is an `i32`, taken modulo the
    /// width, and that `Add`, `Sub` and `And` mix `i64`, `ref` and `byref` freely. Floats have `Add`, `Sub`, `Mul`, `Div`.
    pub enum BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        /// Integer division and remainder must follow the checks that rule out a zero divisor and overflow.
        Div = "div",
        DivUnsigned = "udiv",
        Rem = "rem",
        RemUnsigned = "urem",
        And = "and",
        Or = "or",
        Xor = "xor",
        ShiftLeft = "shl",
        ShiftRight = "sar",
        ShiftRightUnsigned = "shr",
        RotateLeft = "rol",
        RotateRight = "ror",
        /// The upper half of the product of two `i64`.
        MulHigh = "mulh",
        MulHighUnsigned = "umulh",
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::MulHigh | Self::MulHighUnsigned)
    }

    pub fn is_shift(self) -> bool {
        matches!(
            self,
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned | Self::RotateLeft | Self::RotateRight
        )
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::DivUnsigned | Self::Rem | Self::RemUnsigned)
    }
}

keywords! {
    /// Integer arithmetic that throws on overflow, and then leaves its destination unchanged.
    pub enum CheckedOp {
        Add = "add.ovf",
        AddUnsigned = "uadd.ovf",
        Sub = "sub.ovf",
        SubUnsigned = "usub.ovf",
        Mul = "mul.ovf",
        MulUnsigned = "umul.ovf",
    }
}

impl CheckedOp {
    pub fn unchecked(self) -> BinaryOp {
        match self {
            Self::Add | Self::AddUnsigned => BinaryOp::Add,
            Self::Sub | Self::SubUnsigned => BinaryOp::Sub,
            Self::Mul | Self::MulUnsigned => BinaryOp::Mul,
        }
    }
}

keywords! {
    /// Each gives the old value, and is a full fence.
    pub enum AtomicOp {
        Exchange = "xchg",
        Add = "xadd",
    }
}

keywords! {
    /// On floats, `Ne` and the `U` forms also hold when an operand is NaN. On integers the `U` forms are unsigned.
    pub enum Cond {
        Eq = "eq",
        Ne = "ne",
        Lt = "lt",
        Le = "le",
        Gt = "gt",
        Ge = "ge",
        LtU = "ltu",
        LeU = "leu",
        GtU = "gtu",
        GeU = "geu",
    }
}

impl Cond {
    /// The condition that holds exactly when this one does not.
    pub fn negated(self, is_float: bool) -> Self {
        let (on_integers, on_floats) = match self {
            Self::Eq => (Self::Ne, Self::Ne),
            Self::Ne => (Self::Eq, Self::Eq),
            Self::Lt => (Self::Ge, Self::GeU),
            Self::Le => (Self::Gt, Self::GtU),
            Self::Gt => (Self::Le, Self::LeU),
            Self::Ge => (Self::Lt, Self::LtU),
            Self::LtU => (Self::GeU, Self::Ge),
            Self::LeU => (Self::GtU, Self::Gt),
            Self::GtU => (Self::LeU, Self::Le),
            Self::GeU => (Self::LtU, Self::Lt),
        };
        if is_float { on_floats } else { on_integers }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::LtU => Self::GtU,
            Self::LeU => Self::GeU,
            Self::GtU => Self::LtU,
            Self::GeU => Self::LeU,
        }
    }
}

keywords! {
    /// The exception that a failed check raises.
    pub enum Fault {
        Range = "range",
        Overflow = "overflow",
        DivideByZero = "divide",
        Null = "null",
    }
}
