//! Comparisons and what uses them. The use follows at once, and what the allocator puts between keeps the flags.

use ir::{BinaryOp, Cond, Op, Test, Value};
use lsra::Operand;

use super::{Selector, integers};
use crate::a64::forms::{self, Alu, Flags};
use crate::a64::inst::Condition;
use crate::backend::builder::read;
use crate::backend::select::is_wide;

fn is_zero(s: &Selector, value: Value) -> bool {
    s.function.constant_of(value) == Some(0)
}

fn with_constant_last(s: &Selector, test: Test) -> Test {
    if s.function.constant_of(test.left).is_some() { test.swapped() } else { test }
}

/// The operands of the `and` that a test compares with zero, if that was put off.
fn take_mask(s: &mut Selector, test: Test) -> Option<(Value, Value)> {
    let is_equality = matches!(test.cond, Cond::Eq | Cond::Ne) && is_zero(s, test.right);
    s.take_pending(test.left, |op| match *op {
        Op::Binary(BinaryOp::And, value, mask) if is_equality => Some((value, mask)),
        _ => None,
    })
}

/// Sets the flags, and gives the condition under which the test holds.
fn flags(s: &mut Selector, test: Test) -> Flags {
    let (test, ty) = (with_constant_last(s, test), s.function.type_of(test.left));
    if ty.is_float() {
        let left = Some(s.register(test.left));
        match (!is_zero(s, test.right)).then(|| s.register(test.right)) {
            None => s.op(forms::FCMP_ZERO.double(is_wide(ty)), None, &[left]),
            right => s.op(forms::FCMP.double(is_wide(ty)), None, &[left, right]),
        }
        return Flags::of_floats(test.cond);
    }
    match take_mask(s, test) {
        Some((value, mask)) => integers::alu(s, Alu::Ands, None, value, mask),
        None => integers::alu(s, Alu::Subs, None, test.left, test.right),
    }
    Flags::of_integers(test.cond)
}

/// For a branch, which can test one register by itself.
pub(super) fn condition(s: &mut Selector, test: Test) -> (Condition, Option<Operand>) {
    let (test, ty) = (with_constant_last(s, test), s.function.type_of(test.left));
    if ty.is_float() || !is_zero(s, test.right) {
        return (Condition::Flags(flags(s, test)), None);
    }
    let (holds, wide) = (matches!(test.cond, Cond::Eq | Cond::LeU | Cond::Ge), is_wide(ty));
    let (condition, value) = match (test.cond, take_mask(s, test)) {
        (_, Some((value, mask))) => {
            let bits = s.function.constant_of(mask).map(|bits| if wide { bits as u64 } else { (bits as u32).into() });
            let Some(bits) = bits.filter(|bits| bits.is_power_of_two()) else {
                integers::alu(s, Alu::Ands, None, value, mask);
                return (Condition::Flags(Flags::of_integers(test.cond)), None);
            };
            (Condition::BitClear { operand: 0, bit: bits.ilog2() as u8, holds }, value)
        }
        (Cond::Eq | Cond::Ne | Cond::LeU | Cond::GtU, _) => (Condition::Zero { operand: 0, wide, holds }, test.left),
        (Cond::Lt | Cond::Ge, _) => {
            (Condition::BitClear { operand: 0, bit: 8 * ty.bytes() as u8 - 1, holds }, test.left)
        }
        _ => return (Condition::Flags(flags(s, test)), None),
    };
    (condition, Some(read(s.register(value))))
}

pub(super) fn compare(s: &mut Selector, dst: Value, test: Test) {
    let (holds, to) = (flags(s, test), s.out.vreg(dst));
    s.op(forms::CSINC.when(holds.negated()), Some(to), &[None, None]);
}

pub(super) fn select(s: &mut Selector, dst: Value, test: Test, choices: [Value; 2]) {
    let (to, inputs) = (s.out.vreg(dst), choices.map(|value| s.input(value)));
    let holds = flags(s, test);
    s.op(forms::CSEL.wide(is_wide(s.function.type_of(dst))).when(holds), Some(to), &inputs);
}
