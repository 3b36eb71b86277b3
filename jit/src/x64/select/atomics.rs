//! Atomic operations.

use ir::{Address, AtomicOp, Value};

use super::{Selector, integers};
use crate::backend::builder::{overwrite, read, read_from, write_to};
use crate::backend::inst::{Base, Memory};
use crate::backend::select::{Operands, is_wide};
use crate::x64::forms::{self, Alu};
use crate::x64::inst::{Field, Inst, Source};
use crate::x64::registers::RAX;

pub(super) fn atomic(s: &mut Selector, op: AtomicOp, dst: Option<Value>, address: Value, value: Value) {
    let ty = s.function.type_of(value);
    let mut operands = Operands::of(&[overwrite(s.destination(dst, ty)), read(s.register(value))]);
    let place = Source::Memory(s.memory(Address::new(address, 0), &mut operands));
    let form = if op == AtomicOp::Exchange { forms::XCHG } else { forms::XADD };
    s.push(Inst::plain(form.wide(is_wide(ty)), Field::Operand(0), place), &operands);
}

pub(super) fn compare_exchange(s: &mut Selector, dst: Option<Value>, address: Value, expected: Value, value: Value) {
    let ty = s.function.type_of(value);
    let (to, old) = (s.destination(dst, ty), s.out.temporary(ty));
    let mut operands =
        Operands::of(&[write_to(old, RAX), read_from(s.register(expected), RAX), read(s.register(value))]);
    let place = Source::Memory(s.memory(Address::new(address, 0), &mut operands));
    s.push(Inst::plain(forms::CMPXCHG.wide(is_wide(ty)), Field::Operand(2), place), &operands);
    // When it succeeds it does not write `rax`, whose upper half then stays as it was.
    if is_wide(ty) { s.copy(to, old) } else { integers::narrow(s, to, old) }
}

/// Any locked instruction is a full fence, and quicker than `mfence`.
pub(super) fn fence(s: &mut Selector) {
    let (form, immediate) = forms::alu_immediate(0);
    let top = Source::Memory(Memory::new(Base::OutgoingArguments, 0));
    s.out
        .push(Inst::with_immediate((form.prefixed(forms::LOCK), immediate), Field::Extension(Alu::Or as u8), top), &[]);
}
