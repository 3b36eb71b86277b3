//! Arithmetic, by the operand tables of ECMA-335 III.1.5.

use ir::{BinaryOp, CheckedOp, Cond, Effects, Fault, Op, Test, Type, UnaryOp, Value};

use super::Builder;
use super::stack::Stack;
use crate::Decline;
use crate::host::{Helper, Result};
use crate::il::{Arithmetic, CheckedArithmetic, Shift};

fn wrong_operands() -> Decline {
    Decline::invalid("the operands do not suit the operator")
}

/// Brings two operands to one size. References and byrefs keep their types.
pub(super) fn unify(builder: &mut Builder, left: Value, right: Value, unsigned: bool) -> Result<(Value, Value)> {
    let widen = |builder: &mut Builder, value| {
        if unsigned { builder.zero_extend(value) } else { builder.coerce(value, Type::I64) }
    };
    match (builder.type_of(left), builder.type_of(right)) {
        (a, b) if a == b || a.is_pointer_sized() && b.is_pointer_sized() => Ok((left, right)),
        (a, b) if a.is_float() && b.is_float() => {
            Ok((builder.coerce(left, Type::F64)?, builder.coerce(right, Type::F64)?))
        }
        (Type::I32, b) if b.is_pointer_sized() => Ok((widen(builder, left)?, right)),
        (a, Type::I32) if a.is_pointer_sized() => Ok((left, widen(builder, right)?)),
        _ => Err(wrong_operands()),
    }
}

/// Pops the operands of `op`, and gives the type of its result with them.
fn operands(builder: &mut Builder, stack: &mut Stack, op: BinaryOp, unsigned: bool) -> Result<(Type, Value, Value)> {
    let right = stack.pop_scalar(builder)?;
    let left = stack.pop_scalar(builder)?;
    let (left, right) = unify(builder, left, right, unsigned)?;
    Ok(match (op, builder.type_of(left).is_gc(), builder.type_of(right).is_gc()) {
        (_, false, false) => (builder.type_of(left), left, right),
        (BinaryOp::Add, ..) | (BinaryOp::Sub, true, false) => (Type::Byref, left, right),
        (BinaryOp::Sub, ..) => (Type::I64, left, right),
        _ => (Type::I64, builder.coerce(left, Type::I64)?, builder.coerce(right, Type::I64)?),
    })
}

pub(super) fn binary(builder: &mut Builder, stack: &mut Stack, operator: Arithmetic) -> Result<Value> {
    let op = match operator {
        Arithmetic::Add => BinaryOp::Add,
        Arithmetic::Subtract => BinaryOp::Sub,
        Arithmetic::Multiply => BinaryOp::Mul,
        Arithmetic::Divide => BinaryOp::Div,
        Arithmetic::DivideUnsigned => BinaryOp::DivUnsigned,
        Arithmetic::Remainder => BinaryOp::Rem,
        Arithmetic::RemainderUnsigned => BinaryOp::RemUnsigned,
        Arithmetic::And => BinaryOp::And,
        Arithmetic::Or => BinaryOp::Or,
        Arithmetic::Xor => BinaryOp::Xor,
    };
    let (ty, left, right) = operands(builder, stack, op, false)?;
    match op {
        BinaryOp::Rem if ty.is_float() => {
            let helper = if ty == Type::F32 { Helper::FloatRemainder } else { Helper::DoubleRemainder };
            return builder.helper(helper, &[left, right], ty, Effects::Pure);
        }
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div if ty.is_float() => {}
        _ if ty.is_float() => return Err(wrong_operands()),
        _ if op.is_division() => check_division(builder, op, left, right),
        _ => {}
    }
    Ok(builder.binary(op, ty, left, right))
}

fn check_division(builder: &mut Builder, op: BinaryOp, dividend: Value, divisor: Value) {
    let is_not_zero = builder.test_constant(Cond::Ne, divisor, 0);
    builder.check(is_not_zero, Fault::DivideByZero);
    let ty = builder.type_of(dividend);
    let minimum = if ty == Type::I32 { i32::MIN.into() } else { i64::MIN };
    let can_be = |builder: &Builder, value, bits| builder.constant_of(value).is_none_or(|constant| constant == bits);
    if matches!(op, BinaryOp::Div | BinaryOp::Rem) && can_be(builder, dividend, minimum) && can_be(builder, divisor, -1)
    {
        // Both parts are zero only for the minimum divided by -1.
        let from_minimum = builder.binary_constant(BinaryOp::Xor, dividend, minimum);
        let from_minus_one = builder.binary_constant(BinaryOp::Add, divisor, 1);
        let either = builder.binary(BinaryOp::Or, ty, from_minimum, from_minus_one);
        let fits = builder.test_constant(Cond::Ne, either, 0);
        builder.check(fits, Fault::Overflow);
    }
}

pub(super) fn checked(
    builder: &mut Builder,
    stack: &mut Stack,
    operator: CheckedArithmetic,
    unsigned: bool,
) -> Result<Value> {
    let op = match (operator, unsigned) {
        (CheckedArithmetic::Add, false) => CheckedOp::Add,
        (CheckedArithmetic::Add, true) => CheckedOp::AddUnsigned,
        (CheckedArithmetic::Subtract, false) => CheckedOp::Sub,
        (CheckedArithmetic::Subtract, true) => CheckedOp::SubUnsigned,
        (CheckedArithmetic::Multiply, false) => CheckedOp::Mul,
        (CheckedArithmetic::Multiply, true) => CheckedOp::MulUnsigned,
    };
    let (ty, left, right) = operands(builder, stack, op.unchecked(), unsigned)?;
    if ty.is_float() { Err(wrong_operands()) } else { Ok(builder.compute(ty, Op::Checked(op, left, right))) }
}

pub(super) fn shift(builder: &mut Builder, stack: &mut Stack, shift: Shift) -> Result<Value> {
    let count = stack.pop_as(builder, Type::I32)?;
    let value = stack.pop_integer(builder)?;
    let op = match shift {
        Shift::Left => BinaryOp::ShiftLeft,
        Shift::Right => BinaryOp::ShiftRight,
        Shift::RightUnsigned => BinaryOp::ShiftRightUnsigned,
    };
    Ok(builder.binary(op, builder.type_of(value), value, count))
}

pub(super) fn negate(builder: &mut Builder, stack: &mut Stack) -> Result<Value> {
    let mut value = stack.pop_scalar(builder)?;
    if builder.type_of(value).is_gc() {
        value = builder.coerce(value, Type::I64)?;
    }
    Ok(builder.unary(UnaryOp::Neg, builder.type_of(value), value))
}

pub(super) fn not(builder: &mut Builder, stack: &mut Stack) -> Result<Value> {
    let value = stack.pop_integer(builder)?;
    Ok(builder.unary(UnaryOp::Not, builder.type_of(value), value))
}

pub(super) fn check_finite(builder: &mut Builder, stack: &mut Stack) -> Result<Value> {
    let value = stack.pop_scalar(builder)?;
    let ty = builder.type_of(value);
    if !ty.is_float() {
        return Err(wrong_operands());
    }
    let magnitude = builder.unary(UnaryOp::Abs, ty, value);
    let infinity = builder.function.float_constant(ty, f64::INFINITY);
    builder.check(Test::new(Cond::Lt, magnitude, infinity), Fault::Overflow);
    Ok(value)
}
