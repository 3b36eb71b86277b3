//! Comparisons and what uses them. The use follows at once, and what the allocator puts between keeps the flags.

use ir::{Access, Cond, Fault, Test, Type, Value};
use lsra::InstKind;

use super::{Selector, floats};
use crate::Decline;
use crate::backend::builder::{overwrite, read, read_anywhere, write};
use crate::backend::select::{Operands, is_wide};
use crate::x64::forms::{self, Alu, Condition, Immediate, Unary};
use crate::x64::inst::{Field, Inst, Own, Source};

fn is_float_equality(s: &Selector, test: Test) -> bool {
    s.function.type_of(test.left).is_float() && matches!(test.cond, Cond::Eq | Cond::Ne)
}

/// Sets the flags, and gives the condition under which the test holds.
fn flags(s: &mut Selector, test: Test) -> Condition {
    if is_float_equality(s, test) {
        return float_equality(s, test);
    }
    if s.function.type_of(test.left).is_float() { float_flags(s, test) } else { integer_flags(s, test) }
}

fn integer_flags(s: &mut Selector, mut test: Test) -> Condition {
    let is_memory_with_register = s.is_pending(test.left) && s.immediate(test.right).is_none();
    if s.immediate(test.left).is_some() || is_memory_with_register {
        test = test.swapped();
    }
    let wide = is_wide(s.function.type_of(test.left));
    let mut operands = Operands::default();
    let inst = match s.immediate(test.right) {
        Some(byte @ 0..=255)
            if matches!(test.cond, Cond::Eq | Cond::Ne)
                && let Some(place) = s.folded(test.left, |access| access == Access::U8, &mut operands) =>
        {
            Inst::with_immediate(
                (forms::COMPARE_BYTE_IMMEDIATE, Immediate::Byte(byte as i8)),
                Field::Extension(Alu::Cmp as u8),
                place,
            )
        }
        Some(constant) => {
            let ((form, immediate), place) = (forms::alu_immediate(constant), s.source(test.left, &mut operands));
            Inst::with_immediate((form.wide(wide), immediate), Field::Extension(Alu::Cmp as u8), place)
        }
        None => {
            operands.add(read(s.register(test.left)));
            Inst::plain(Alu::Cmp.into_register().wide(wide), Field::Operand(0), s.source(test.right, &mut operands))
        }
    };
    s.push(inst, &operands);
    Condition::of_integers(test.cond)
}

/// An unordered comparison sets the flags as for "below" and "equal" at once, and sets the parity flag.
fn float_flags(s: &mut Selector, mut test: Test) -> Condition {
    if matches!(test.cond, Cond::Lt | Cond::Le | Cond::GtU | Cond::GeU) {
        test = test.swapped();
    }
    let mut operands = Operands::of(&[read(s.register(test.left))]);
    let source = s.source(test.right, &mut operands);
    s.push(Inst::plain(floats::compare_form(s.function.type_of(test.left)), Field::Operand(0), source), &operands);
    match test.cond {
        Cond::Gt => Condition::ABOVE,
        Cond::Ge => Condition::ABOVE_OR_EQUAL,
        cond => Condition::of_integers(cond),
    }
}

/// No one condition code tells equal from unordered, so this goes through a mask.
fn float_equality(s: &mut Selector, test: Test) -> Condition {
    let ty = s.function.type_of(test.left);
    let (left, mask, bits) = (s.register(test.left), s.out.temporary(ty), s.out.temporary(Type::I32));
    floats::combine(s, (forms::FLOAT_COMPARE.scalar(is_wide(ty)), Immediate::Byte(0)), mask, left, |s, operands| {
        s.source(test.right, operands)
    });
    floats::bits_of(s, false, bits, mask);
    let inst = Inst::with_immediate(
        (forms::UNARY, Immediate::Dword(1)),
        Field::Extension(Unary::TestImmediate as u8),
        Source::Operand(0),
    );
    s.out.push(inst, &[read_anywhere(bits)]);
    Condition::of_integers(test.cond).negated()
}

pub(super) fn compare(s: &mut Selector, dst: Value, test: Test) {
    let (condition, to) = (flags(s, test), s.out.vreg(dst));
    s.out.push(Inst::Own(Own::SetCondition(condition)), &[write(to)]);
}

pub(super) fn select(s: &mut Selector, dst: Value, test: Test, then: Value, otherwise: Value) {
    let operands = [overwrite(s.out.vreg(dst)), read(s.register(otherwise)), read_anywhere(s.register(then))];
    let condition = flags(s, test);
    s.push_as(InstKind::Commutative, Inst::Own(Own::Select(condition)), &Operands::of(&operands));
}

pub(super) fn branch(s: &mut Selector, test: Test, then: u32, otherwise: u32) {
    let (condition, exception) = match is_float_equality(s, test) {
        true => (float_flags(s, test), Some((Condition::PARITY, if test.cond == Cond::Ne { then } else { otherwise }))),
        false => (flags(s, test), None),
    };
    s.out.push(Inst::Branch { condition, then, otherwise, exception }, &[]);
}

pub(super) fn check(s: &mut Selector, test: Test, fault: Fault) -> Result<(), Decline> {
    let holds = flags(s, test);
    s.trap(holds.negated(), &[], fault)
}
