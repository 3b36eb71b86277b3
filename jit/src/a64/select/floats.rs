//! Float arithmetic, and conversions to and from floats.

use ir::{BinaryOp, UnaryOp, Value};

use super::Selector;
use crate::a64::forms;
use crate::backend::select::is_wide;

pub(super) fn binary(s: &mut Selector, op: BinaryOp, dst: Value, operands: [Value; 2]) {
    let word = match op {
        BinaryOp::Add => forms::FADD,
        BinaryOp::Sub => forms::FSUB,
        BinaryOp::Mul => forms::FMUL,
        BinaryOp::Div => forms::FDIV,
        _ => unreachable!("floats have no {op}"),
    };
    let (to, inputs) = (s.out.vreg(dst), operands.map(|value| Some(s.register(value))));
    s.op(word.double(is_wide(s.function.type_of(dst))), Some(to), &inputs);
}

pub(super) fn unary(s: &mut Selector, op: UnaryOp, dst: Value, value: Value) {
    let [to_wide, from_wide] = [dst, value].map(|value| is_wide(s.function.type_of(value)));
    let word = match op {
        UnaryOp::Neg => forms::FNEG.double(to_wide),
        UnaryOp::Abs => forms::FABS.double(to_wide),
        UnaryOp::Sqrt => forms::FSQRT.double(to_wide),
        UnaryOp::ConvertFloat if to_wide => forms::SINGLE_TO_DOUBLE,
        UnaryOp::ConvertFloat => forms::DOUBLE_TO_SINGLE,
        UnaryOp::Bitcast if s.function.type_of(dst).is_float() => forms::FMOV_TO_FLOAT.wide(to_wide).double(to_wide),
        UnaryOp::Bitcast => forms::FMOV_FROM_FLOAT.wide(to_wide).double(to_wide),
        UnaryOp::SignedToFloat => forms::SCVTF.wide(from_wide).double(to_wide),
        UnaryOp::UnsignedToFloat => forms::UCVTF.wide(from_wide).double(to_wide),
        // They saturate and turn NaN into zero, just as .NET defines it.
        UnaryOp::FloatToSigned => forms::FCVTZS.wide(to_wide).double(from_wide),
        UnaryOp::FloatToUnsigned => forms::FCVTZU.wide(to_wide).double(from_wide),
        _ => unreachable!("floats have no {op}"),
    };
    let (to, from) = (s.out.vreg(dst), s.register(value));
    s.op(word, Some(to), &[Some(from)]);
}
