//! Float arithmetic, and conversions to and from floats.

use ir::{BinaryOp, Type, UnaryOp, Value};
use lsra::VReg;

use super::Selector;
use super::integers::{self, shift_by};
use crate::backend::builder::{overwrite, read, read_anywhere, write};
use crate::backend::select::{Operands, is_wide};
use crate::x64::forms::{self, Alu, Condition, Form, Immediate, Shift};
use crate::x64::inst::{self, Arithmetic, Field, Inst, Own, Source};

/// `to = op(left, source)`, in two or three addresses. `source` adds its own operands.
pub(super) fn combine(
    s: &mut Selector,
    (form, immediate): (Form, Immediate),
    to: VReg,
    left: VReg,
    source: impl FnOnce(&mut Selector, &mut Operands) -> Source,
) {
    let mut operands = Operands::of(&[if s.cpu.x86_64_v3 { write(to) } else { overwrite(to) }, read(left)]);
    let place = source(s, &mut operands);
    s.push(Inst::Own(Own::Plain { form, field: Field::Operand(0), second: Some(1), place, immediate }), &operands);
}

pub(super) fn binary(s: &mut Selector, op: BinaryOp, dst: Value, mut left: Value, mut right: Value) {
    let form = match op {
        BinaryOp::Add => forms::FLOAT_ADD,
        BinaryOp::Sub => forms::FLOAT_SUB,
        BinaryOp::Mul => forms::FLOAT_MUL,
        BinaryOp::Div => forms::FLOAT_DIV,
        _ => unreachable!("floats have no {op}"),
    };
    if op.is_commutative() && (!s.function.is_variable(left) || s.is_pending(left)) {
        (left, right) = (right, left);
    }
    let (form, to, left) = (form.scalar(is_wide(s.function.type_of(dst))), s.out.vreg(dst), s.register(left));
    combine(s, (form, Immediate::None), to, left, |s, operands| s.source(right, operands));
}

pub(super) fn unary(s: &mut Selector, op: UnaryOp, dst: Value, value: Value) {
    let (to_type, from_type) = (s.function.type_of(dst), s.function.type_of(value));
    let (to, from, wide) = (s.out.vreg(dst), s.register(value), is_wide(from_type));
    let sign = 1u64 << (8 * from_type.bytes() - 1);
    let mut on_self =
        |form: Form| combine(s, (form.scalar(wide), Immediate::None), to, from, |_, _| Source::Operand(1));
    match op {
        UnaryOp::Sqrt => on_self(forms::SQRT),
        UnaryOp::ConvertFloat => on_self(forms::CVTS2S),
        UnaryOp::Neg => combine(s, (forms::XORPS, Immediate::None), to, from, |s, _| s.constant(sign, 16)),
        UnaryOp::Abs => combine(s, (forms::ANDPS, Immediate::None), to, from, |s, _| s.constant(sign - 1, 16)),
        UnaryOp::Bitcast if to_type.is_float() => {
            s.out.push(
                Inst::plain(forms::MOVD_TO_FLOAT.wide(wide), Field::Operand(0), Source::Operand(1)),
                &[write(to), read_anywhere(from)],
            );
        }
        UnaryOp::Bitcast => bits_of(s, wide, to, from),
        UnaryOp::SignedToFloat => from_integer(s, to_type, wide, to, from),
        UnaryOp::UnsignedToFloat if !wide => from_integer(s, to_type, true, to, from),
        UnaryOp::UnsignedToFloat => from_unsigned_long(s, to_type, to, from),
        UnaryOp::FloatToSigned => to_signed(s, (to_type, to), (from_type, from)),
        UnaryOp::FloatToUnsigned => to_unsigned(s, (to_type, to), (from_type, from)),
        _ => unreachable!("floats have no {op}"),
    }
}

pub(super) fn bits_of(s: &mut Selector, wide: bool, to: VReg, from: VReg) {
    s.out.push(
        Inst::plain(forms::MOVD_FROM_FLOAT.wide(wide), Field::Operand(1), Source::Operand(0)),
        &[write(to), read(from)],
    );
}

fn from_integer(s: &mut Selector, ty: Type, wide: bool, to: VReg, from: VReg) {
    s.out.push(Inst::Own(Own::IntegerToFloat(forms::CVTSI2S.scalar(is_wide(ty)).wide(wide))), &[write(to), read(from)]);
}

#[derive(Clone, Copy)]
enum Right {
    Register(VReg),
    Immediate(i32),
}

/// A new `i64`: `op left, right`.
fn long(s: &mut Selector, op: Arithmetic, left: VReg, right: Right) -> VReg {
    let to = s.out.temporary(Type::I64);
    let mut operands = Operands::of(&[overwrite(to), read(left)]);
    let source = match right {
        Right::Register(right) => inst::Value::At(Source::Operand(operands.add(read(right)))),
        Right::Immediate(value) => inst::Value::Immediate(value),
    };
    s.push(Inst::Own(Own::Arithmetic { op, wide: true, source, overflow: None }), &operands);
    to
}

fn shifted(s: &mut Selector, shift: Shift, from: VReg, count: i32) -> VReg {
    let to = s.out.temporary(Type::I64);
    shift_by(s, shift, true, to, from, count);
    to
}

/// From 2^63 up it converts half the value, with the lost bit kept for rounding, and doubles that.
fn from_unsigned_long(s: &mut Selector, ty: Type, to: VReg, from: VReg) {
    let (half, odd) = (shifted(s, Shift::Shr, from, 1), long(s, Arithmetic::Alu(Alu::And), from, Right::Immediate(1)));
    let half = long(s, Arithmetic::Alu(Alu::Or), half, Right::Register(odd));
    s.out.push(Inst::plain(forms::TEST.wide(true), Field::Operand(0), Source::Operand(0)), &[read(from)]);
    let signed = long(s, Arithmetic::Other(Condition::SIGN.cmov()), from, Right::Register(half));
    let top = shifted(s, Shift::Shr, from, 63);
    let factor = long(s, Arithmetic::Alu(Alu::Add), top, Right::Immediate(1));
    let (converted, scale) = (s.out.temporary(ty), s.out.temporary(ty));
    from_integer(s, ty, true, converted, signed);
    from_integer(s, ty, true, scale, factor);
    combine(s, (forms::FLOAT_MUL.scalar(is_wide(ty)), Immediate::None), to, converted, |_, operands| {
        Source::Operand(operands.add(read(scale)))
    });
}

fn power_of_two(s: &mut Selector, ty: Type, exponent: u32) -> Source {
    let number = 2f64.powi(exponent as i32);
    s.constant(if is_wide(ty) { number.to_bits() } else { (number as f32).to_bits().into() }, 8)
}

/// Out of range, or for NaN, it gives the least integer.
fn truncate(s: &mut Selector, ty: Type, (from_type, from): (Type, VReg)) -> VReg {
    let (to, form) = (s.out.temporary(ty), forms::CVTTS2SI.scalar(is_wide(from_type)).wide(is_wide(ty)));
    s.out.push(Inst::plain(form, Field::Operand(0), Source::Operand(1)), &[write(to), read(from)]);
    to
}

pub(super) fn compare_form(ty: Type) -> Form {
    forms::UCOMISS.prefixed(if is_wide(ty) { 0x66 } else { 0 })
}

fn compare_with_power(s: &mut Selector, (ty, value): (Type, VReg), exponent: u32) {
    let limit = power_of_two(s, ty, exponent);
    s.out.push(Inst::plain(compare_form(ty), Field::Operand(0), limit), &[read(value)]);
}

fn replace_if(s: &mut Selector, condition: Condition, (ty, to): (Type, VReg), from: VReg, replacement: u64) {
    let source = s.constant(replacement, 8);
    s.out
        .push(Inst::plain(condition.cmov().wide(is_wide(ty)), Field::Operand(0), source), &[overwrite(to), read(from)]);
}

fn to_signed(s: &mut Selector, (ty, to): (Type, VReg), from: (Type, VReg)) {
    let (bits, raw, capped) = (8 * ty.bytes(), truncate(s, ty, from), s.out.temporary(ty));
    compare_with_power(s, from, bits - 1);
    replace_if(s, Condition::ABOVE_OR_EQUAL, (ty, capped), raw, (1 << (bits - 1)) - 1);
    replace_if(s, Condition::PARITY, (ty, to), capped, 0);
}

fn to_unsigned(s: &mut Selector, (ty, to): (Type, VReg), (from_type, from): (Type, VReg)) {
    let scalar = |form: Form| (form.scalar(is_wide(from_type)), Immediate::None);
    // `max` gives its second operand for NaN.
    let positive = (from_type, s.out.temporary(from_type));
    combine(s, scalar(forms::FLOAT_MAX), positive.1, from, |s, _| s.constant(0, 8));
    let mut raw = truncate(s, Type::I64, positive);
    if is_wide(ty) {
        let excess = s.out.temporary(from_type);
        combine(s, scalar(forms::FLOAT_SUB), excess, positive.1, |s, _| power_of_two(s, from_type, 63));
        let (low_bits, is_large) = (truncate(s, Type::I64, (from_type, excess)), shifted(s, Shift::Sar, raw, 63));
        let low_bits = long(s, Arithmetic::Alu(Alu::And), low_bits, Right::Register(is_large));
        raw = long(s, Arithmetic::Alu(Alu::Or), raw, Right::Register(low_bits));
    } else {
        let low = s.out.temporary(ty);
        integers::narrow(s, low, raw);
        raw = low;
    }
    compare_with_power(s, positive, 8 * ty.bytes());
    replace_if(s, Condition::ABOVE_OR_EQUAL, (ty, to), raw, u64::MAX);
}
