//! Arithmetic on constants. Each takes and gives the bits of an IR constant.

use ir::{BinaryOp, Cond, Function, Test, Type, UnaryOp, ValueKind};

pub(crate) fn unary(op: UnaryOp, from: Type, to: Type, bits: i64) -> Option<i64> {
    Some(match op {
        UnaryOp::Neg if !to.is_float() => bits.wrapping_neg(),
        UnaryOp::Not => !bits,
        UnaryOp::SignExtend8 => (bits as i8).into(),
        UnaryOp::ZeroExtend8 => (bits as u8).into(),
        UnaryOp::SignExtend16 => (bits as i16).into(),
        UnaryOp::ZeroExtend16 => (bits as u16).into(),
        UnaryOp::ZeroExtend32 => (bits as u32).into(),
        UnaryOp::SignExtend32 | UnaryOp::Truncate | UnaryOp::Bitcast => bits,
        UnaryOp::SignedToFloat if to == Type::F64 => (bits as f64).to_bits() as i64,
        UnaryOp::SignedToFloat => (bits as f32).to_bits().into(),
        UnaryOp::ConvertFloat if from == Type::F32 => f64::from(f32::from_bits(bits as u32)).to_bits() as i64,
        UnaryOp::ConvertFloat => (f64::from_bits(bits as u64) as f32).to_bits().into(),
        _ => return None,
    })
}

pub(crate) fn binary(op: BinaryOp, ty: Type, left: i64, right: i64) -> Option<i64> {
    let count = right as u32 % (ty.bytes() * 8);
    let unsigned = |bits: i64| if ty == Type::I32 { u64::from(bits as u32) } else { bits as u64 };
    Some(match op {
        _ if ty.is_float() => return float_binary(op, ty, left, right),
        BinaryOp::Rem if right > 0 => left % right,
        BinaryOp::DivUnsigned => unsigned(left).checked_div(unsigned(right))? as i64,
        BinaryOp::RemUnsigned => unsigned(left).checked_rem(unsigned(right))? as i64,
        BinaryOp::ShiftRightUnsigned => (unsigned(left) >> count) as i64,
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div if right > 0 => left / right,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << count,
        BinaryOp::ShiftRight => left >> count,
        _ => return None,
    })
}

/// A NaN is left to the target, which decides its bits.
fn float_binary(op: BinaryOp, ty: Type, left: i64, right: i64) -> Option<i64> {
    // A double is so much wider than a single that rounding twice gives what rounding once does.
    let number =
        |bits: i64| if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) };
    let result = match op {
        BinaryOp::Add => number(left) + number(right),
        BinaryOp::Sub => number(left) - number(right),
        BinaryOp::Mul => number(left) * number(right),
        _ => number(left) / number(right),
    };
    (!result.is_nan()).then(|| if ty == Type::F32 { (result as f32).to_bits().into() } else { result.to_bits() as i64 })
}

pub(crate) fn test(function: &Function, test: Test) -> Option<bool> {
    let (left, right) = (function.values[test.left], function.values[test.right]);
    let (left, right) = match (left.kind, right.kind) {
        _ if left.ty.is_float() => return None,
        _ if test.left == test.right => (0, 0),
        (_, ValueKind::Constant(0)) if matches!(test.cond, Cond::LtU | Cond::GeU) => (0, 0),
        (ValueKind::Constant(left), ValueKind::Constant(right)) => (left, right),
        (_, ValueKind::Constant(0)) if left.non_null && matches!(test.cond, Cond::Eq | Cond::Ne | Cond::GtU) => (1, 0),
        _ => return None,
    };
    // Sign extension keeps the unsigned order of two `i32`.
    let (unsigned_left, unsigned_right) = (left as u64, right as u64);
    Some(match test.cond {
        Cond::Eq => left == right,
        Cond::Ne => left != right,
        Cond::Lt => left < right,
        Cond::Le => left <= right,
        Cond::Gt => left > right,
        Cond::Ge => left >= right,
        Cond::LtU => unsigned_left < unsigned_right,
        Cond::LeU => unsigned_left <= unsigned_right,
        Cond::GtU => unsigned_left > unsigned_right,
        Cond::GeU => unsigned_left >= unsigned_right,
    })
}
