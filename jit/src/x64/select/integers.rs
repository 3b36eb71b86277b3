//! Integer arithmetic. An `i32` result has zeros in the upper half of its register, unless it is only copied.

use cranelift_entity::EntityRef;
use ir::{Access, Address, BinaryOp, CheckedOp, Fault, Type, UnaryOp, Value};
use lsra::{InstKind, Operand, RegSet, Role, ThrowPoint, VReg};

use super::Selector;
use crate::Decline;
use crate::backend::builder::{overwrite, read, read_anywhere, read_from, write, write_to};
use crate::backend::inst::{Base, Memory};
use crate::backend::select::{Operands, is_wide};
use crate::x64::forms::{self, Alu, Condition, Form, Immediate, Shift, Unary};
use crate::x64::inst::{self, Arithmetic, Field, Inst, Own, Source};
use crate::x64::registers::{RAX, RCX, RDX};

/// `op to, r/m`, which does not read `to`.
pub(super) fn convert(s: &mut Selector, form: Form, to: VReg, from: Value) {
    let mut operands = Operands::of(&[write(to)]);
    let source = s.source(from, &mut operands);
    s.push(Inst::plain(form, Field::Operand(0), source), &operands);
}

pub(super) fn unary(s: &mut Selector, op: UnaryOp, dst: Value, value: Value) {
    let (to, wide) = (s.out.vreg(dst), is_wide(s.function.type_of(dst)));
    let form = match op {
        UnaryOp::Neg | UnaryOp::Not => {
            let extension = if op == UnaryOp::Neg { Unary::Neg } else { Unary::Not };
            let inst = Inst::plain(forms::UNARY.wide(wide), Field::Extension(extension as u8), Source::Operand(0));
            let from = s.register(value);
            return s.out.push(inst, &[overwrite(to), read_anywhere(from)]);
        }
        UnaryOp::ByteSwap => {
            let from = s.register(value);
            return s.out.push(Inst::Own(Own::ByteSwap { wide }), &[overwrite(to), read(from)]);
        }
        UnaryOp::ZeroExtend32 if !s.is_pending(value) => {
            let from = s.register(value);
            return s.out.push(Inst::Copy, &[write(to), read(from)]);
        }
        UnaryOp::Retype | UnaryOp::Truncate
            if !(s.is_pending(value) || op == UnaryOp::Truncate && s.out.is_widened[dst.index()]) =>
        {
            let from = s.register(value);
            return s.out.push(Inst::Copy, &[write(to), read_anywhere(from)]);
        }
        UnaryOp::Retype => forms::MOV.wide(true),
        UnaryOp::ZeroExtend32 | UnaryOp::Truncate => forms::MOV,
        UnaryOp::SignExtend8 => forms::load(Access::I8),
        UnaryOp::ZeroExtend8 => forms::load(Access::U8),
        UnaryOp::SignExtend16 => forms::load(Access::I16),
        UnaryOp::ZeroExtend16 => forms::load(Access::U16),
        UnaryOp::SignExtend32 => forms::MOVSXD,
        UnaryOp::PopCount => forms::POPCNT.wide(wide),
        UnaryOp::LeadingZeros => forms::LZCNT.wide(wide),
        UnaryOp::TrailingZeros => forms::TZCNT.wide(wide),
        _ => unreachable!("{op} takes or gives a float"),
    };
    convert(s, form, to, value);
}

pub(super) fn binary(s: &mut Selector, op: BinaryOp, dst: Value, mut left: Value, mut right: Value) {
    let (to, ty) = (s.out.vreg(dst), s.function.type_of(dst));
    let wide = is_wide(ty);
    if op.is_commutative() && (!s.function.is_variable(left) || s.is_pending(left) && s.function.is_variable(right)) {
        (left, right) = (right, left);
    }
    let alu = match op {
        BinaryOp::Add if s.function.slot_of(Address::new(right, 0)).is_some() => {
            return s.assign_address(to, Address::indexed(right, left, 1, 0));
        }
        BinaryOp::Add => Alu::Add,
        BinaryOp::Sub => Alu::Sub,
        BinaryOp::And => Alu::And,
        BinaryOp::Or => Alu::Or,
        BinaryOp::Xor => Alu::Xor,
        BinaryOp::Mul => return multiply(s, wide, to, left, right),
        BinaryOp::MulHigh | BinaryOp::MulHighUnsigned => {
            let low = s.out.temporary(ty);
            return multiply_double(
                s,
                if op == BinaryOp::MulHigh { Unary::Imul } else { Unary::Mul },
                (to, low),
                left,
                right,
            );
        }
        _ if op.is_division() => return divide(s, op, wide, to, left, right),
        _ => return shift(s, op, wide, to, left, right),
    };
    arithmetic(s, Arithmetic::Alu(alu), wide, to, (left, right), op.is_commutative());
}

/// `to = left; op to, right`.
pub(super) fn arithmetic(
    s: &mut Selector,
    op: Arithmetic,
    wide: bool,
    to: VReg,
    (left, right): (Value, Value),
    is_commutative: bool,
) {
    let mut operands = Operands::of(&[overwrite(to), read(s.register(left))]);
    let source = match op {
        Arithmetic::Alu(_) => s.source_or_immediate(right, &mut operands),
        Arithmetic::Other(_) => inst::Value::At(s.source(right, &mut operands)),
    };
    if matches!(op, Arithmetic::Alu(_)) && !matches!(source, inst::Value::At(Source::Memory(_))) {
        operands.list[1] = read_anywhere(operands.list[1].vreg);
    }
    let kind = if is_commutative && source == inst::Value::At(Source::Operand(2)) {
        InstKind::Commutative
    } else {
        InstKind::Plain
    };
    s.push_as(kind, Inst::Own(Own::Arithmetic { op, wide, source, overflow: None }), &operands);
}

fn multiply(s: &mut Selector, wide: bool, to: VReg, left: Value, right: Value) {
    match s.immediate(right) {
        Some(factor @ (3 | 5 | 9)) => {
            let from = s.register(left);
            let memory = Memory { base: Base::Operand(1), index: Some((1, factor as u8 - 1)), offset: 0 };
            s.out.push(
                Inst::plain(forms::LEA.wide(wide), Field::Operand(0), Source::Memory(memory)),
                &[write(to), read(from)],
            );
        }
        _ => multiply_with_flags(s, wide, to, left, right),
    }
}

fn multiply_with_flags(s: &mut Selector, wide: bool, to: VReg, left: Value, right: Value) {
    let Some(factor) = s.immediate(right) else {
        return arithmetic(s, Arithmetic::Other(forms::IMUL), wide, to, (left, right), true);
    };
    let mut operands = Operands::of(&[write(to)]);
    let ((form, immediate), source) = (forms::imul_immediate(factor), s.source(left, &mut operands));
    s.push(Inst::with_immediate((form.wide(wide), immediate), Field::Operand(0), source), &operands);
}

fn multiply_double(s: &mut Selector, op: Unary, (high, low): (VReg, VReg), left: Value, right: Value) {
    let wide = is_wide(s.function.type_of(left));
    let (right, left) = (s.register(left), s.register(right));
    let operands = [write_to(high, RDX), write_to(low, RAX), read_from(left, RAX), read_anywhere(right)];
    s.out.push(Inst::plain(forms::UNARY.wide(wide), Field::Extension(op as u8), Source::Operand(3)), &operands);
}

fn divide(s: &mut Selector, op: BinaryOp, wide: bool, to: VReg, left: Value, right: Value) {
    let result = if matches!(op, BinaryOp::Div | BinaryOp::DivUnsigned) { RAX } else { RDX };
    let (dividend, divisor) = (s.register(left), s.register(right));
    let operands =
        [write_to(to, result), read_from(dividend, RAX), Operand { role: Role::LateUse, ..read_anywhere(divisor) }];
    let inst = Inst::Own(Own::Divide { is_signed: matches!(op, BinaryOp::Div | BinaryOp::Rem), wide });
    s.out.push_special(inst, &operands, RegSet::of(&[RAX, RDX]), InstKind::Plain, None);
}

pub(super) fn shift_by(s: &mut Selector, shift: Shift, wide: bool, to: VReg, from: VReg, count: i32) {
    let form = (forms::SHIFT_BY_IMMEDIATE.wide(wide), Immediate::Byte(count as i8 & if wide { 63 } else { 31 }));
    s.out.push(
        Inst::with_immediate(form, Field::Extension(shift as u8), Source::Operand(0)),
        &[overwrite(to), read_anywhere(from)],
    );
}

fn shift(s: &mut Selector, op: BinaryOp, wide: bool, to: VReg, value: Value, count: Value) {
    let (shift, vex_prefix) = match op {
        BinaryOp::ShiftLeft => (Shift::Shl, Some(0x66)),
        BinaryOp::ShiftRight => (Shift::Sar, Some(0xF3)),
        BinaryOp::ShiftRightUnsigned => (Shift::Shr, Some(0xF2)),
        BinaryOp::RotateLeft => (Shift::Rol, None),
        _ => (Shift::Ror, None),
    };
    let from = s.register(value);
    if let Some(count) = s.immediate(count) {
        return shift_by(s, shift, wide, to, from, count);
    }
    let count = s.register(count);
    if let Some(prefix) = vex_prefix.filter(|_| s.cpu.x86_64_v3) {
        let form = forms::SHIFT_BY_REGISTER.prefixed(prefix).wide(wide);
        let inst = Inst::Own(Own::Plain {
            form,
            field: Field::Operand(0),
            second: Some(2),
            place: Source::Operand(1),
            immediate: Immediate::None,
        });
        return s.out.push(inst, &[write(to), read_anywhere(from), read(count)]);
    }
    let inst = Inst::plain(forms::SHIFT_BY_CL.wide(wide), Field::Extension(shift as u8), Source::Operand(0));
    s.out.push(inst, &[overwrite(to), read(from), read_from(count, RCX)]);
}

pub(super) fn checked(
    s: &mut Selector,
    op: CheckedOp,
    dst: Option<Value>,
    mut left: Value,
    mut right: Value,
) -> Result<(), Decline> {
    let ty = s.function.type_of(dst.unwrap_or(left));
    let (to, wide) = (s.destination(dst, ty), is_wide(ty));
    if op.unchecked().is_commutative() && !s.function.is_variable(left) {
        (left, right) = (right, left);
    }
    if op.unchecked() == BinaryOp::Mul {
        // A product cannot be undone, so it reaches its destination only after the check.
        let product = s.out.temporary(ty);
        if op == CheckedOp::Mul {
            multiply_with_flags(s, wide, product, left, right);
        } else {
            let high = s.out.temporary(if wide { Type::I64 } else { Type::I32 });
            multiply_double(s, Unary::Mul, (high, product), left, right);
        }
        s.trap(Condition::OVERFLOW, &[], Fault::Overflow)?;
        s.copy(to, product);
        return Ok(());
    }
    s.prepare_stub(Fault::Overflow)?;
    let mut operands = Operands::of(&[overwrite(to), read(s.register(left))]);
    let source = s.source_or_immediate(right, &mut operands);
    let alu = if op.unchecked() == BinaryOp::Add { Alu::Add } else { Alu::Sub };
    let overflow =
        Some(if matches!(op, CheckedOp::Add | CheckedOp::Sub) { Condition::OVERFLOW } else { Condition::BELOW });
    let kind = if alu == Alu::Add && operands.list.len() == 3 { InstKind::Commutative } else { InstKind::Plain };
    let inst = Inst::Own(Own::Arithmetic { op: Arithmetic::Alu(alu), wide, source, overflow });
    s.out.push_special(inst, &operands.list, RegSet::NONE, kind, Some(ThrowPoint::Stub));
    Ok(())
}

/// The low half, with zeros above it.
pub(super) fn narrow(s: &mut Selector, to: VReg, from: VReg) {
    s.out.push(Inst::plain(forms::MOV, Field::Operand(0), Source::Operand(1)), &[write(to), read_anywhere(from)]);
}
