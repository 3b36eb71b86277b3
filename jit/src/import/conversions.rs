//! The `conv` family.

use ir::{Access, BinaryOp, Cond, Fault, Test, Type, UnaryOp, Value};

use super::{Builder, layouts};
use crate::Decline;
use crate::host::{IlType, Result};

fn access(to: IlType) -> Result<Access> {
    layouts::access(to).map_err(|_| Decline::invalid("a conversion to a struct"))
}

/// The least and the greatest value of an integer type.
fn range(ty: IlType, bytes: u32) -> (i128, i128) {
    let bits = bytes * 8;
    match ty {
        IlType::U8 | IlType::U16 | IlType::U32 | IlType::U64 => (0, (1 << bits) - 1),
        _ => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
    }
}

/// The collector stops following a pointer that is converted.
fn as_number(builder: &mut Builder, value: Value) -> Result<Value> {
    if builder.type_of(value).is_gc() { builder.coerce(value, Type::I64) } else { Ok(value) }
}

pub(super) fn convert(builder: &mut Builder, value: Value, to: IlType) -> Result<Value> {
    let access = access(to)?;
    let ty = access.value_type();
    let value = as_number(builder, value)?;
    let value = match (builder.type_of(value).is_float(), ty.is_float()) {
        (false, true) => builder.unary(UnaryOp::SignedToFloat, ty, value),
        // A small integer saturates as an `int32` does, and is then truncated.
        (true, false) if matches!(to, IlType::U32 | IlType::U64) => builder.unary(UnaryOp::FloatToUnsigned, ty, value),
        (true, false) => builder.unary(UnaryOp::FloatToSigned, ty, value),
        (false, false) if to == IlType::U64 => builder.zero_extend(value)?,
        _ => value,
    };
    builder.normalize(value, access)
}

pub(super) fn unsigned_to_float(builder: &mut Builder, value: Value, to: Type) -> Result<Value> {
    let value = as_number(builder, value)?;
    if builder.type_of(value).is_float() {
        return builder.coerce(value, to);
    }
    Ok(builder.unary(UnaryOp::UnsignedToFloat, to, value))
}

pub(super) fn convert_checked(builder: &mut Builder, value: Value, to: IlType, from_unsigned: bool) -> Result<Value> {
    let access = access(to)?;
    let (least, greatest) = range(to, access.bytes());
    let value = as_number(builder, value)?;
    let from = builder.type_of(value);
    if from.is_float() {
        check_float_range(builder, value, least, greatest)?;
        return convert(builder, value, to);
    }

    let source = range(if from_unsigned { IlType::U64 } else { IlType::I64 }, from.bytes());
    let (least, greatest) = (least.max(source.0), greatest.min(source.1));
    if (least, greatest) != source {
        // One unsigned comparison tests both ends.
        let shifted = if least == 0 { value } else { builder.binary_constant(BinaryOp::Sub, value, least as i64) };
        let fits = builder.test_constant(Cond::LeU, shifted, (greatest - least) as i64);
        builder.check(fits, Fault::Overflow);
    }
    if access == Access::I64 && least == 0 {
        builder.zero_extend(value)
    } else {
        builder.coerce(value, access.value_type())
    }
}

/// The fraction is dropped first, so the bounds are open and lie one further out. NaN fails both.
fn check_float_range(builder: &mut Builder, value: Value, least: i128, greatest: i128) -> Result<()> {
    let value = builder.coerce(value, Type::F64)?;
    // No double lies between the least `int64` and the integer below it, which rounds up to it.
    let above = if least == i64::MIN.into() { Cond::Ge } else { Cond::Gt };
    for (cond, bound) in [(above, least - 1), (Cond::Lt, greatest + 1)] {
        let bound = builder.function.float_constant(Type::F64, bound as f64);
        builder.check(Test::new(cond, value, bound), Fault::Overflow);
    }
    Ok(())
}
