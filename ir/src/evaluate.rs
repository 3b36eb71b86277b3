//! What each operator computes, for the folding of constants and for the interpreter.
//!
//! Operands and results are the bits of constants: an `i32` is sign-extended, and an `f32` is zero-extended. Each
//! function is inlined, so that it shrinks to a few instructions where its operator and type are known.

use crate::{BinaryOp, CheckedOp, Cond, Type, UnaryOp};

impl Type {
    /// The bits of the constant that the low part of a word holds.
    #[inline(always)]
    pub fn truncate(self, bits: i64) -> i64 {
        match self {
            Self::I32 => (bits as i32).into(),
            Self::F32 => (bits as u32).into(),
            _ => bits,
        }
    }

    #[inline(always)]
    fn unsigned(self, bits: i64) -> u64 {
        if self == Self::I32 { (bits as u32).into() } else { bits as u64 }
    }

    #[inline(always)]
    fn width(self) -> u32 {
        if matches!(self, Self::I32 | Self::F32) { 32 } else { 64 }
    }

    /// A double is so much wider than a single that rounding an operation's result twice gives what rounding once does.
    #[inline(always)]
    fn number(self, bits: i64) -> f64 {
        if self == Self::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
    }

    #[inline(always)]
    fn rounded(self, number: f64) -> i64 {
        if self == Self::F32 { (number as f32).to_bits().into() } else { number.to_bits() as i64 }
    }
}

impl UnaryOp {
    #[inline(always)]
    pub fn evaluate(self, from: Type, to: Type, bits: i64) -> i64 {
        let (sign, unused) = (1 << (from.width() - 1), 64 - from.width());
        to.truncate(match self {
            Self::Neg if to.is_float() => bits ^ sign,
            Self::Neg => bits.wrapping_neg(),
            Self::Not => !bits,
            Self::Abs => bits & !sign,
            Self::Sqrt => to.rounded(from.number(bits).sqrt()),
            Self::SignExtend8 => (bits as i8).into(),
            Self::ZeroExtend8 => (bits as u8).into(),
            Self::SignExtend16 => (bits as i16).into(),
            Self::ZeroExtend16 => (bits as u16).into(),
            Self::ZeroExtend32 => (bits as u32).into(),
            Self::SignExtend32 | Self::Truncate | Self::Bitcast | Self::Retype => bits,
            Self::SignedToFloat if to == Type::F32 => (bits as f32).to_bits().into(),
            Self::SignedToFloat => to.rounded(bits as f64),
            Self::UnsignedToFloat if to == Type::F32 => (from.unsigned(bits) as f32).to_bits().into(),
            Self::UnsignedToFloat => to.rounded(from.unsigned(bits) as f64),
            Self::FloatToSigned if to == Type::I32 => (from.number(bits) as i32).into(),
            Self::FloatToSigned => from.number(bits) as i64,
            Self::FloatToUnsigned if to == Type::I32 => (from.number(bits) as u32).into(),
            Self::FloatToUnsigned => from.number(bits) as u64 as i64,
            Self::ConvertFloat => to.rounded(from.number(bits)),
            Self::ByteSwap => bits.swap_bytes() >> unused,
            Self::PopCount => from.unsigned(bits).count_ones().into(),
            Self::LeadingZeros => (from.unsigned(bits).leading_zeros() - unused).into(),
            Self::TrailingZeros => bits.trailing_zeros().min(from.width()).into(),
        })
    }
}

impl BinaryOp {
    /// A division by zero, which a check must rule out, gives zero.
    #[inline(always)]
    pub fn evaluate(self, ty: Type, left: i64, right: i64) -> i64 {
        let count = right as u32 % ty.width();
        ty.truncate(match self {
            Self::Add if ty.is_float() => ty.rounded(ty.number(left) + ty.number(right)),
            Self::Sub if ty.is_float() => ty.rounded(ty.number(left) - ty.number(right)),
            Self::Mul if ty.is_float() => ty.rounded(ty.number(left) * ty.number(right)),
            Self::Div if ty.is_float() => ty.rounded(ty.number(left) / ty.number(right)),
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.checked_div(right).unwrap_or(0),
            Self::Rem => left.checked_rem(right).unwrap_or(0),
            Self::DivUnsigned => ty.unsigned(left).checked_div(ty.unsigned(right)).unwrap_or(0) as i64,
            Self::RemUnsigned => ty.unsigned(left).checked_rem(ty.unsigned(right)).unwrap_or(0) as i64,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left << count,
            Self::ShiftRight => left >> count,
            Self::ShiftRightUnsigned => (ty.unsigned(left) >> count) as i64,
            Self::RotateLeft if ty == Type::I32 => (left as i32).rotate_left(count).into(),
            Self::RotateLeft => left.rotate_left(count),
            Self::RotateRight if ty == Type::I32 => (left as i32).rotate_right(count).into(),
            Self::RotateRight => left.rotate_right(count),
            Self::MulHigh => ((i128::from(left) * i128::from(right)) >> 64) as i64,
            Self::MulHighUnsigned => ((u128::from(left as u64) * u128::from(right as u64)) >> 64) as i64,
        })
    }
}

impl CheckedOp {
    /// `None` on overflow.
    #[inline(always)]
    pub fn evaluate(self, ty: Type, left: i64, right: i64) -> Option<i64> {
        let signed = |result: Option<i64>| result.filter(|&bits| ty.truncate(bits) == bits);
        let unsigned = |result: Option<u64>| {
            result.filter(|&bits| ty.unsigned(bits as i64) == bits).map(|bits| ty.truncate(bits as i64))
        };
        match self {
            Self::Add => signed(left.checked_add(right)),
            Self::Sub => signed(left.checked_sub(right)),
            Self::Mul => signed(left.checked_mul(right)),
            Self::AddUnsigned => unsigned(ty.unsigned(left).checked_add(ty.unsigned(right))),
            Self::SubUnsigned => unsigned(ty.unsigned(left).checked_sub(ty.unsigned(right))),
            Self::MulUnsigned => unsigned(ty.unsigned(left).checked_mul(ty.unsigned(right))),
        }
    }
}

impl Cond {
    #[inline(always)]
    pub fn holds(self, ty: Type, left: i64, right: i64) -> bool {
        let (order, unsigned_order) = if ty.is_float() {
            let Some(order) = ty.number(left).partial_cmp(&ty.number(right)) else {
                return matches!(self, Self::Ne | Self::LtU | Self::LeU | Self::GtU | Self::GeU);
            };
            (order, order)
        } else {
            // Sign extension keeps the unsigned order of two `i32`.
            (left.cmp(&right), (left as u64).cmp(&(right as u64)))
        };
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
            Self::Gt => order.is_gt(),
            Self::Ge => order.is_ge(),
            Self::LtU => unsigned_order.is_lt(),
            Self::LeU => unsigned_order.is_le(),
            Self::GtU => unsigned_order.is_gt(),
            Self::GeU => unsigned_order.is_ge(),
        }
    }
}
