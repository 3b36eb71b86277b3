//! Integer arithmetic. An `i32` result has zeros in the upper half of its register, unless it is only copied.

use cranelift_entity::EntityRef;
use ir::{BinaryOp, CheckedOp, Fault, Function, Op, Type, UnaryOp, Value};
use lsra::VReg;

use super::Selector;
use crate::Decline;
use crate::a64::A64;
use crate::a64::forms::{self, Alu, Flags, Shift, Word};
use crate::a64::inst::{Condition, Inst};
use crate::a64::registers::ZR;
use crate::backend::builder::{read, read_anywhere, write};
use crate::backend::select::{Select, is_wide};

pub(super) fn unary(s: &mut Selector, op: UnaryOp, dst: Value, value: Value) {
    let ty = s.function.type_of(dst);
    let (to, mut from, wide) = (s.out.vreg(dst), s.register(value), is_wide(ty));
    let word = match op {
        UnaryOp::Neg => return s.op(Alu::Sub.registers(wide), Some(to), &[None, Some(from)]),
        UnaryOp::Not => return s.op(forms::ORN.wide(wide), Some(to), &[None, Some(from)]),
        UnaryOp::Truncate if s.out.is_widened[dst.index()] => return A64::narrow(s, to, from),
        UnaryOp::Retype | UnaryOp::Truncate => return s.out.push(Inst::Copy, &[write(to), read_anywhere(from)]),
        UnaryOp::ZeroExtend32 => return s.out.push(Inst::Copy, &[write(to), read(from)]),
        UnaryOp::SignExtend8 | UnaryOp::ZeroExtend8 => forms::extend(op == UnaryOp::SignExtend8, false, 8),
        UnaryOp::SignExtend16 | UnaryOp::ZeroExtend16 => forms::extend(op == UnaryOp::SignExtend16, false, 16),
        UnaryOp::SignExtend32 => forms::extend(true, true, 32),
        UnaryOp::ByteSwap => forms::reverse_bytes(wide),
        UnaryOp::LeadingZeros => forms::CLZ.wide(wide),
        UnaryOp::TrailingZeros => {
            from = s.compute(ty, forms::RBIT.wide(wide), &[Some(from)]);
            forms::CLZ.wide(wide)
        }
        UnaryOp::PopCount => {
            for word in [forms::FMOV_TO_FLOAT.wide(wide).double(wide), forms::COUNT_IN_BYTES, forms::SUM_BYTES] {
                from = s.compute(Type::F64, word, &[Some(from)]);
            }
            forms::FMOV_FROM_FLOAT
        }
        _ => unreachable!("{op} takes or gives a float"),
    };
    s.op(word, Some(to), &[Some(from)]);
}

/// What is shifted, how, and by how much, if an operand can do that in passing.
pub(super) fn as_shift(function: &Function, op: &Op) -> Option<(Value, Shift, u32)> {
    let &Op::Binary(op, value, count) = op else { return None };
    let shift = shift_of(op).filter(|&shift| shift != Shift::Ror)?;
    Some((value, shift, function.constant_of(count)? as u32 % (8 * function.type_of(value).bytes())))
}

fn shift_of(op: BinaryOp) -> Option<Shift> {
    match op {
        BinaryOp::ShiftLeft => Some(Shift::Lsl),
        BinaryOp::ShiftRight => Some(Shift::Asr),
        BinaryOp::ShiftRightUnsigned => Some(Shift::Lsr),
        BinaryOp::RotateLeft | BinaryOp::RotateRight => Some(Shift::Ror),
        _ => None,
    }
}

/// The order in which the second is the one that an instruction could take in.
fn ordered(s: &Selector, is_commutative: bool, left: Value, right: Value) -> (Value, Value) {
    let is_constant = |value| s.function.constant_of(value).is_some();
    let swaps = is_commutative && (is_constant(left) || s.is_pending(left) && !is_constant(right));
    if swaps { (right, left) } else { (left, right) }
}

/// With no `result`, it only sets the flags.
pub(super) fn alu(s: &mut Selector, alu: Alu, result: Option<VReg>, left: Value, right: Value) {
    let (function, wide) = (s.function, is_wide(s.function.type_of(left)));
    let (left, right) = ordered(s, !matches!(alu, Alu::Sub | Alu::Subs), left, right);
    let finished = |word: Word| if result.is_none() { word.of(&[ZR]) } else { word };
    if let Some(word) = function.constant_of(right).and_then(|constant| alu.immediate(wide, constant)) {
        let left = s.register(left);
        return s.op(finished(word), result, &[Some(left)]);
    }
    let shifted = s.take_pending(right, |op| as_shift(function, op));
    let (right, shift, count) = shifted.unwrap_or((right, Shift::Lsl, 0));
    let inputs = [left, right].map(|value| s.input(value));
    s.op(finished(alu.shifted(wide, shift, count)), result, &inputs);
}

pub(super) fn binary(s: &mut Selector, op: BinaryOp, dst: Value, left: Value, right: Value) {
    let (to, ty) = (s.out.vreg(dst), s.function.type_of(dst));
    let ((left, right), wide) = (ordered(s, op.is_commutative(), left, right), is_wide(ty));
    let as_product = |op: &Op| if let &Op::Binary(BinaryOp::Mul, a, b) = op { Some((a, b)) } else { None };
    let (word, inputs) = match op {
        BinaryOp::Add | BinaryOp::Sub if let Some((a, b)) = s.take_pending(right, as_product) => {
            let inputs = [a, b, left].map(|value| s.input(value));
            return s.op(if op == BinaryOp::Add { forms::MADD } else { forms::MSUB }.wide(wide), Some(to), &inputs);
        }
        BinaryOp::Add => return alu(s, Alu::Add, Some(to), left, right),
        BinaryOp::Sub => return alu(s, Alu::Sub, Some(to), left, right),
        BinaryOp::And => return alu(s, Alu::And, Some(to), left, right),
        BinaryOp::Or => return alu(s, Alu::Orr, Some(to), left, right),
        BinaryOp::Xor => return alu(s, Alu::Eor, Some(to), left, right),
        BinaryOp::Mul => match s.immediate(right) {
            Some(factor @ 3..) if (factor as u32 - 1).is_power_of_two() => {
                (Alu::Add.shifted(wide, Shift::Lsl, factor.ilog2()), [Some(s.register(left)); 2])
            }
            _ => (product(wide), [left, right].map(|value| s.input(value))),
        },
        BinaryOp::MulHigh => (forms::SMULH, [left, right].map(|value| s.input(value))),
        BinaryOp::MulHighUnsigned => (forms::UMULH, [left, right].map(|value| s.input(value))),
        _ if op.is_division() => return divide(s, op, (ty, to), [left, right]),
        _ => return shift(s, op, wide, to, left, right),
    };
    s.op(word, Some(to), &inputs);
}

fn product(wide: bool) -> Word {
    forms::MADD.wide(wide).with(ZR.number().into(), forms::FIELDS[3])
}

/// The hardware does not trap, and the IR has the checks.
fn divide(s: &mut Selector, op: BinaryOp, (ty, to): (Type, VReg), operands: [Value; 2]) {
    let word = if matches!(op, BinaryOp::Div | BinaryOp::Rem) { forms::SDIV } else { forms::UDIV }.wide(is_wide(ty));
    let [dividend, divisor] = operands.map(|value| s.input(value));
    if matches!(op, BinaryOp::Div | BinaryOp::DivUnsigned) {
        return s.op(word, Some(to), &[dividend, divisor]);
    }
    let quotient = s.compute(ty, word, &[dividend, divisor]);
    s.op(forms::MSUB.wide(is_wide(ty)), Some(to), &[Some(quotient), divisor, dividend]);
}

fn shift(s: &mut Selector, op: BinaryOp, wide: bool, to: VReg, value: Value, count: Value) {
    let (shift, from) = (shift_of(op).expect("all else has been selected"), s.input(value));
    let is_reversed = op == BinaryOp::RotateLeft;
    if let Some(count) = s.immediate(count) {
        let count = if is_reversed { count.wrapping_neg() } else { count } as u32 % if wide { 64 } else { 32 };
        return s.op(shift.by_constant(wide, count), Some(to), &[from; 2][..1 + usize::from(shift == Shift::Ror)]);
    }
    let mut count = s.register(count);
    if is_reversed {
        count = s.compute(Type::I32, Alu::Sub.registers(false), &[None, Some(count)]);
    }
    s.op(shift.by_register(wide), Some(to), &[from, Some(count)]);
}

/// The result reaches its destination only after the check. The allocator merges the two unless a handler could tell.
pub(super) fn checked(
    s: &mut Selector,
    op: CheckedOp,
    dst: Option<Value>,
    left: Value,
    right: Value,
) -> Result<(), Decline> {
    let ty = s.function.type_of(dst.unwrap_or(left));
    let (to, result) = (s.destination(dst, ty), s.out.temporary(ty));
    let (operation, overflow) = match op {
        CheckedOp::Add => (Alu::Adds, Flags::OVERFLOW),
        CheckedOp::AddUnsigned => (Alu::Adds, Flags::CARRY),
        CheckedOp::Sub => (Alu::Subs, Flags::OVERFLOW),
        CheckedOp::SubUnsigned => (Alu::Subs, Flags::LOWER),
        CheckedOp::Mul | CheckedOp::MulUnsigned => {
            return checked_product(s, op == CheckedOp::Mul, (ty, to), [left, right]);
        }
    };
    alu(s, operation, Some(result), left, right);
    s.trap(Condition::Flags(overflow), &[], Fault::Overflow)?;
    s.copy(to, result);
    Ok(())
}

fn checked_product(
    s: &mut Selector,
    is_signed: bool,
    (ty, to): (Type, VReg),
    factors: [Value; 2],
) -> Result<(), Decline> {
    let inputs = factors.map(|value| s.input(value));
    let differs = Condition::Flags(Flags::NOT_EQUAL);
    if !is_wide(ty) {
        let whole = s.compute(Type::I64, if is_signed { forms::SMULL } else { forms::UMULL }, &inputs);
        match is_signed {
            true => s.op(forms::COMPARE_EXTENDED, None, &[Some(whole); 2]),
            false => s.op(Alu::Subs.shifted(true, Shift::Lsr, 32).of(&[ZR]), None, &[None, Some(whole)]),
        }
        s.trap(differs, &[], Fault::Overflow)?;
        A64::narrow(s, to, whole);
        return Ok(());
    }
    let low = s.compute(ty, product(true), &inputs);
    let high = s.compute(Type::I64, if is_signed { forms::SMULH } else { forms::UMULH }, &inputs);
    if is_signed {
        s.op(Alu::Subs.shifted(true, Shift::Asr, 63).of(&[ZR]), None, &[Some(high), Some(low)]);
        s.trap(differs, &[], Fault::Overflow)?;
    } else {
        s.trap(Condition::Zero { operand: 0, wide: true, holds: false }, &[read(high)], Fault::Overflow)?;
    }
    s.copy(to, low);
    Ok(())
}
