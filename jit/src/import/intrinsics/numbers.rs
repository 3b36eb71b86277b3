//! `Math`, `BitConverter` and the bit operations.

use ir::{Access, BinaryOp, Cond, Op, Test, Type, UnaryOp};

use super::Callee;
use crate::host::{IlType, Result};
use crate::import::stack::Stack;
use crate::import::{Builder, layouts};
use crate::target::Target;

/// The type of the first parameter, if it is a primitive.
fn operand(callee: &Callee) -> Option<Access> {
    layouts::access(*callee.signature.parameters.first()?).ok()
}

pub(super) fn math(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let Some(access) = operand(callee) else { return Ok(false) };
    let ty = access.value_type();
    let value = match (callee.name, access) {
        ("Sqrt" | "Abs", Access::F32 | Access::F64) => {
            let value = stack.pop_as(builder, ty)?;
            builder.unary(if callee.name == "Abs" { UnaryOp::Abs } else { UnaryOp::Sqrt }, ty, value)
        }
        ("Min" | "Max", Access::I32 | Access::I64) => {
            let second = stack.pop_as(builder, ty)?;
            let first = stack.pop_as(builder, ty)?;
            let is_unsigned = matches!(callee.signature.parameters[0], IlType::U32 | IlType::U64);
            let is_less = Test::new(if is_unsigned { Cond::LtU } else { Cond::Lt }, first, second);
            let (if_less, otherwise) = if callee.name == "Min" { (first, second) } else { (second, first) };
            builder.compute(ty, Op::Select(is_less, if_less, otherwise))
        }
        _ => return Ok(false),
    };
    stack.push(value);
    Ok(true)
}

pub(super) fn bit_converter(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let (from, to) = match callee.name {
        "DoubleToInt64Bits" | "DoubleToUInt64Bits" => (Type::F64, Type::I64),
        "Int64BitsToDouble" | "UInt64BitsToDouble" => (Type::I64, Type::F64),
        "SingleToInt32Bits" | "SingleToUInt32Bits" => (Type::F32, Type::I32),
        "Int32BitsToSingle" | "UInt32BitsToSingle" => (Type::I32, Type::F32),
        _ => return Ok(false),
    };
    let value = stack.pop_as(builder, from)?;
    stack.push(builder.unary(UnaryOp::Bitcast, to, value));
    Ok(true)
}

pub(super) fn bits(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let Some(ty @ (Access::I32 | Access::I64)) = operand(callee) else { return Ok(false) };
    let ty = ty.value_type();
    let can_count = (Target::of(builder.options).counts_bits)(builder.options.cpu);
    let mut count = |op| {
        let value = stack.pop_as(builder, ty)?;
        let count = builder.unary(op, ty, value);
        builder.coerce(count, Type::I32)
    };
    let value = match callee.name {
        "PopCount" if can_count => count(UnaryOp::PopCount)?,
        "LeadingZeroCount" if can_count => count(UnaryOp::LeadingZeros)?,
        "TrailingZeroCount" if can_count => count(UnaryOp::TrailingZeros)?,
        "Log2" if can_count => {
            let value = stack.pop_as(builder, ty)?;
            let not_zero = builder.binary_constant(BinaryOp::Or, value, 1);
            let zeros = builder.unary(UnaryOp::LeadingZeros, ty, not_zero);
            let zeros = builder.coerce(zeros, Type::I32)?;
            builder.binary_constant(BinaryOp::Xor, zeros, i64::from(ty.bytes() * 8 - 1))
        }
        "RotateLeft" | "RotateRight" => {
            let distance = stack.pop_as(builder, Type::I32)?;
            let value = stack.pop_as(builder, ty)?;
            let op = if callee.name == "RotateLeft" { BinaryOp::RotateLeft } else { BinaryOp::RotateRight };
            builder.binary(op, ty, value, distance)
        }
        "ReverseEndianness" => {
            let value = stack.pop_as(builder, ty)?;
            builder.unary(UnaryOp::ByteSwap, ty, value)
        }
        _ => return Ok(false),
    };
    stack.push(value);
    Ok(true)
}

/// `IsSupported` of another architecture's instructions. For this one's, the host's own answer must stand.
pub(super) fn foreign_instruction_set(builder: &mut Builder, stack: &mut Stack, namespace: &str) -> bool {
    let is_foreign = namespace.strip_prefix("System.Runtime.Intrinsics.").is_some_and(|family| {
        ["X86", "Arm", "Wasm"].contains(&family) && family != Target::of(builder.options).intrinsics
    });
    if is_foreign {
        stack.push(builder.truth(false));
    }
    is_foreign
}
