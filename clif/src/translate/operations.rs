//! Arithmetic and comparisons.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, types};
use ir::{BinaryOp, CheckedOp, Cond, Fault, Test, Type, UnaryOp, Value};
use jit::Decline;

use super::builder::{Builder, machine_type};
use super::calls;

pub(super) fn unary(b: &mut Builder, op: UnaryOp, result: Type, operand: Value) -> cl::Value {
    let (to, mut value) = (machine_type(result), b.read(operand));
    let from = b.type_of(value);
    match op {
        UnaryOp::SignExtend8 | UnaryOp::ZeroExtend8 => value = b.ins().ireduce(types::I8, value),
        UnaryOp::SignExtend16 | UnaryOp::ZeroExtend16 => value = b.ins().ireduce(types::I16, value),
        _ => {}
    }
    match op {
        UnaryOp::Neg if to.is_float() => b.ins().fneg(value),
        UnaryOp::Neg => b.ins().ineg(value),
        UnaryOp::Not => b.ins().bnot(value),
        UnaryOp::Abs => b.ins().fabs(value),
        UnaryOp::Sqrt => b.ins().sqrt(value),
        UnaryOp::SignExtend8 | UnaryOp::SignExtend16 | UnaryOp::SignExtend32 => b.ins().sextend(to, value),
        UnaryOp::ZeroExtend8 | UnaryOp::ZeroExtend16 | UnaryOp::ZeroExtend32 => b.ins().uextend(to, value),
        UnaryOp::Truncate => b.ins().ireduce(to, value),
        UnaryOp::SignedToFloat => b.ins().fcvt_from_sint(to, value),
        UnaryOp::UnsignedToFloat => b.ins().fcvt_from_uint(to, value),
        UnaryOp::FloatToSigned => b.ins().fcvt_to_sint_sat(to, value),
        UnaryOp::FloatToUnsigned => b.ins().fcvt_to_uint_sat(to, value),
        UnaryOp::ConvertFloat if from == to => value,
        UnaryOp::ConvertFloat if to == types::F64 => b.ins().fpromote(to, value),
        UnaryOp::ConvertFloat => b.ins().fdemote(to, value),
        UnaryOp::Bitcast => b.ins().bitcast(to, MemFlagsData::new(), value),
        UnaryOp::Retype => b.copy(value),
        UnaryOp::ByteSwap => b.ins().bswap(value),
        UnaryOp::PopCount => b.ins().popcnt(value),
        UnaryOp::LeadingZeros => b.ins().clz(value),
        UnaryOp::TrailingZeros => b.ins().ctz(value),
    }
}

pub(super) fn binary(b: &mut Builder, op: BinaryOp, left: Value, right: Value) -> cl::Value {
    let is_float = b.function.type_of(left).is_float();
    let (left, right) = (b.read(left), b.read(right));
    let ins = b.ins();
    match op {
        BinaryOp::Add if is_float => ins.fadd(left, right),
        BinaryOp::Sub if is_float => ins.fsub(left, right),
        BinaryOp::Mul if is_float => ins.fmul(left, right),
        BinaryOp::Div if is_float => ins.fdiv(left, right),
        BinaryOp::Add => ins.iadd(left, right),
        BinaryOp::Sub => ins.isub(left, right),
        BinaryOp::Mul => ins.imul(left, right),
        BinaryOp::Div => ins.sdiv(left, right),
        BinaryOp::DivUnsigned => ins.udiv(left, right),
        BinaryOp::Rem => ins.srem(left, right),
        BinaryOp::RemUnsigned => ins.urem(left, right),
        BinaryOp::And => ins.band(left, right),
        BinaryOp::Or => ins.bor(left, right),
        BinaryOp::Xor => ins.bxor(left, right),
        BinaryOp::ShiftLeft => ins.ishl(left, right),
        BinaryOp::ShiftRight => ins.sshr(left, right),
        BinaryOp::ShiftRightUnsigned => ins.ushr(left, right),
        BinaryOp::RotateLeft => ins.rotl(left, right),
        BinaryOp::RotateRight => ins.rotr(left, right),
        BinaryOp::MulHigh => ins.smulhi(left, right),
        BinaryOp::MulHighUnsigned => ins.umulhi(left, right),
    }
}

pub(super) fn checked(b: &mut Builder, op: CheckedOp, left: Value, right: Value) -> Result<cl::Value, Decline> {
    let (left, right) = (b.read(left), b.read(right));
    let ins = b.ins();
    let (result, overflows) = match op {
        CheckedOp::Add => ins.sadd_overflow(left, right),
        CheckedOp::AddUnsigned => ins.uadd_overflow(left, right),
        CheckedOp::Sub => ins.ssub_overflow(left, right),
        CheckedOp::SubUnsigned => ins.usub_overflow(left, right),
        CheckedOp::Mul => ins.smul_overflow(left, right),
        CheckedOp::MulUnsigned => ins.umul_overflow(left, right),
    };
    calls::throw_if(b, overflows, Fault::Overflow)?;
    Ok(result)
}

pub(super) fn test(b: &mut Builder, test: Test) -> cl::Value {
    let (on_integers, on_floats) = match test.cond {
        Cond::Eq => (IntCC::Equal, FloatCC::Equal),
        Cond::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
        Cond::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
        Cond::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Cond::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Cond::Ge => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Cond::LtU => (IntCC::UnsignedLessThan, FloatCC::UnorderedOrLessThan),
        Cond::LeU => (IntCC::UnsignedLessThanOrEqual, FloatCC::UnorderedOrLessThanOrEqual),
        Cond::GtU => (IntCC::UnsignedGreaterThan, FloatCC::UnorderedOrGreaterThan),
        Cond::GeU => (IntCC::UnsignedGreaterThanOrEqual, FloatCC::UnorderedOrGreaterThanOrEqual),
    };
    let (left, right) = (b.read(test.left), b.read(test.right));
    if b.type_of(left).is_float() {
        b.ins().fcmp(on_floats, left, right)
    } else {
        b.ins().icmp(on_integers, left, right)
    }
}
