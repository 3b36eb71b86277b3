//! The code of the instructions that do not branch out of themselves.

use lsra::{Class, Location, PReg};

use super::X64;
use super::assembler::Place;
use super::emit::Code;
use super::forms::{self, Alu, Condition, Immediate, Shift, Unary};
use super::inst::{Arithmetic, Field, Inst, Own, Source, Value};
use super::registers::{FLOAT_SCRATCH, RDX, RSP};
use crate::backend::builder::type_of;
use crate::backend::emit::Emit;
use crate::backend::frame::PAGE_BYTES;
use crate::backend::inst::{Amount, Base, FixedArgument, Memory};
use crate::host::object;

pub(super) fn emit(code: &mut Code, inst: Inst) {
    let on_memory = |code: &mut Code, form, memory| {
        let place = code.memory(memory);
        code.asm.op(form, code.register(0), place);
    };
    let with_immediate = |code: &mut Code, (form, immediate), extension, memory| {
        let place = code.memory(memory);
        code.asm.encode(form, extension, None, place, immediate);
    };
    match inst {
        Inst::Own(inst) => own(code, inst),
        Inst::Constant(bits) => constant(code, bits),
        Inst::AddressOf(memory) => on_memory(code, forms::LEA, memory),
        Inst::Load(access, memory) => on_memory(code, forms::load(access), memory),
        Inst::Store(access, memory) => on_memory(code, forms::store(access), memory),
        Inst::StoreImmediate(access, memory, value) => {
            with_immediate(code, forms::store_immediate(access.bytes(), value), 0, memory)
        }
        Inst::Touch(memory) => {
            with_immediate(code, (forms::COMPARE_BYTE_IMMEDIATE, Immediate::Byte(0)), Alu::Cmp as u8, memory)
        }
        Inst::Block { to, from, bytes, counter, .. } => block(code, to, from, bytes as i32, counter),
        Inst::StackAlloc { zeroed } => stack_alloc(code, zeroed),
        Inst::Bump { buffer, bytes, length } => bump(code, buffer, bytes, length),
        _ => unreachable!("{inst:?} is a matter of layout"),
    }
}

fn own(code: &mut Code, inst: Own) {
    match inst {
        Own::Plain { form, field, second, place, immediate } => {
            let place = code.place(place);
            let field = match field {
                Field::Operand(operand) => code.register(operand).number(),
                Field::Extension(extension) => extension,
            };
            match place {
                Place::Register(register)
                    if (form.wide(false), immediate) == forms::alu_immediate(0) && field == Alu::Cmp as u8 =>
                {
                    code.asm.op(forms::TEST.wide(form.wide), register, place);
                }
                _ => code.asm.encode(form, field, second.map(|second| code.register(second)), place, immediate),
            }
        }
        Own::Arithmetic { op, wide, source, .. } => arithmetic(code, op, wide, source),
        Own::IntegerToFloat(form) => {
            let to = code.register(0);
            code.asm.xor_floats(to, to);
            code.asm.encode(form, to.number(), Some(to), code.operand(1), Immediate::None);
        }
        Own::SetCondition(condition) => {
            code.asm.encode(condition.set(), 0, None, code.operand(0), Immediate::None);
            code.asm.op(forms::load(ir::Access::U8), code.register(0), code.operand(0));
        }
        Own::Select(condition) => {
            let (condition, other) =
                if code.location(0) == code.location(1) { (condition, 2) } else { (condition.negated(), 1) };
            code.asm.op(
                condition.cmov().wide(type_of(code.kind(0)).bytes() == 8),
                code.register(0),
                code.operand(other),
            );
        }
        Own::ByteSwap { wide } => code.asm.short(&[0x0F, 0xC8], code.register(0), wide),
        Own::Divide { is_signed, wide } => {
            match is_signed {
                true => code.asm.raw(&[0x48, 0x99][usize::from(!wide)..]),
                false => code.asm.op(Alu::Xor.into_register(), RDX, Place::Register(RDX)),
            }
            let op = if is_signed { Unary::Idiv } else { Unary::Div };
            code.asm.encode(forms::UNARY.wide(wide), op as u8, None, code.operand(2), Immediate::None);
        }
    }
}

pub(super) fn fixed(code: &mut Code, to: PReg, value: FixedArgument) {
    let memory = match value {
        FixedArgument::Constant(0) => return code.asm.op(Alu::Xor.into_register(), to, Place::Register(to)),
        FixedArgument::Constant(bits) => return code.asm.load_constant(to, bits),
        FixedArgument::Symbol(index) if !code.is_near(index) => {
            let address = code.address_of(index);
            return code.asm.load_constant(to, address as i64);
        }
        FixedArgument::Symbol(index) => Memory::new(Base::Near(index), 0),
        FixedArgument::Slot(slot, offset) => Memory::new(Base::Slot(slot), offset),
    };
    let place = code.memory(memory);
    code.asm.op(forms::LEA, to, place);
}

fn constant(code: &mut Code, bits: i64) {
    let kind = code.kind(0);
    match code.location(0) {
        Location::Deferred => {}
        Location::Register(to) if to.class() == Class::Float => code.asm.xor_floats(to, to),
        Location::Register(to) => {
            fixed(
                code,
                to,
                FixedArgument::Constant(if type_of(kind).bytes() == 4 { (bits as u32).into() } else { bits }),
            );
        }
        slot => X64::store_constant(code, kind, slot, bits),
    }
}

/// The operand that is not overwritten, as the allocator may have exchanged the two.
fn other(code: &Code, source: Source) -> Source {
    if source == Source::Operand(2) && code.location(0) != code.location(1) { Source::Operand(1) } else { source }
}

fn arithmetic(code: &mut Code, op: Arithmetic, wide: bool, source: Value) {
    let to = code.operand(0);
    let from = match (source, op) {
        (Value::At(source), _) => code.place(other(code, source)),
        (Value::Immediate(value), Arithmetic::Alu(alu)) => return code.asm.alu_immediate(alu, wide, to, value),
        (Value::Immediate(_), Arithmetic::Other(_)) => unreachable!("it has no form with an immediate"),
    };
    match (op, to, from) {
        (Arithmetic::Other(form), Place::Register(to), _) => code.asm.op(form.wide(wide), to, from),
        (Arithmetic::Alu(alu), Place::Register(to), _) => code.asm.op(alu.into_register().wide(wide), to, from),
        (Arithmetic::Alu(alu), _, Place::Register(from)) => code.asm.op(alu.into_place().wide(wide), from, to),
        _ => unreachable!("one operand is a register"),
    }
}

/// Gives a checked sum or difference its operand back.
pub(super) fn undo(code: &mut Code, inst: Own) {
    let Own::Arithmetic { op, wide, source, .. } = inst else { return };
    if matches!(source, Value::At(_)) && code.location(1) == code.location(2) {
        // It was doubled, and the carry flag still holds the top bit.
        return code.asm.encode(
            forms::SHIFT_BY_IMMEDIATE.wide(wide),
            Shift::Rcr as u8,
            None,
            code.operand(0),
            Immediate::Byte(1),
        );
    }
    arithmetic(code, Arithmetic::Alu(if op == Arithmetic::Alu(Alu::Add) { Alu::Sub } else { Alu::Add }), wide, source);
}

/// The address that equals a sum, if `from` were moved into the sum's register first.
pub(super) fn as_address(code: &Code, inst: Own, from: PReg, to: PReg) -> Option<(Place, bool)> {
    let Own::Arithmetic { op: Arithmetic::Alu(alu), wide, source, overflow: None } = inst else { return None };
    let place = match (alu, source) {
        _ if code.location(0) != Location::Register(to) => return None,
        (Alu::Add, Value::Immediate(offset)) => Place::at(from, offset),
        (Alu::Sub, Value::Immediate(offset)) => Place::at(from, offset.checked_neg()?),
        (Alu::Add, Value::At(source)) => match other(code, source) {
            Source::Operand(operand)
                if let Location::Register(index) = code.location(operand)
                    && index != to =>
            {
                Place::Memory { base: from, index: Some((index, 1)), offset: 0 }
            }
            _ => return None,
        },
        _ => return None,
    };
    Some((place, wide))
}

fn block(code: &mut Code, to: Memory, from: Option<Memory>, bytes: i32, counter: Option<u8>) {
    if from.is_none() {
        code.asm.xor_floats(FLOAT_SCRATCH, FLOAT_SCRATCH);
    }
    let move_at = |code: &mut Code, offset: i32, counter: Option<u8>| {
        for (form, memory) in from.map(|from| (forms::MOVUPS, from)).into_iter().chain([(forms::MOVUPS_TO, to)]) {
            let index = counter.map(|counter| (counter, 1)).or(memory.index);
            let place = code.memory(Memory { offset: memory.offset + offset, index, ..memory });
            code.asm.op(form, FLOAT_SCRATCH, place);
        }
    };
    let whole = bytes / 16 * 16;
    if let Some(operand) = counter {
        code.asm.load_constant(code.register(operand), (-whole).into());
        let again = code.asm.here();
        move_at(code, whole, counter);
        code.asm.alu_immediate(Alu::Add, true, code.operand(operand), 16);
        code.asm.jump(Some(Condition::NOT_EQUAL), again);
    } else {
        (0..whole).step_by(16).for_each(|offset| move_at(code, offset, None));
    }
    if whole != bytes {
        move_at(code, bytes - 16, None);
    }
}

fn bump(code: &mut Code, buffer: i32, bytes: Amount, length: Option<Amount>) {
    const HEADER: i32 = object::HEADER_BYTES as i32;
    let (result, end, done) = (code.register(0), code.register(1), code.asm.new_label());
    let apply_bytes = |code: &mut Code, alu: Alu, to: PReg| match bytes {
        Amount::Immediate(bytes) => code.asm.alu_immediate(alu, true, Place::Register(to), bytes),
        Amount::Operand(bytes) => code.asm.op(alu.into_register().wide(true), to, code.operand(bytes)),
    };
    fixed(code, result, FixedArgument::Constant(0));
    code.asm.op(forms::MOV.wide(true), end, Place::Thread(buffer));
    apply_bytes(code, Alu::Add, end);
    code.asm.op(Alu::Cmp.into_register().wide(true), end, Place::Thread(buffer.wrapping_add(8)));
    code.asm.jump(Some(Condition::ABOVE), done);
    code.asm.op(forms::MOV_TO.wide(true), end, Place::Thread(buffer));
    if let Amount::Immediate(bytes) = bytes {
        code.asm.op(forms::LEA, result, Place::at(end, HEADER - bytes));
    } else {
        code.asm.op(forms::LEA, result, Place::at(end, HEADER));
        apply_bytes(code, Alu::Sub, result);
    }
    code.asm.op(forms::MOV_TO.wide(true), code.register(2), Place::at(result, 0));
    let count = Place::at(result, object::LENGTH as i32);
    match length {
        None => {}
        Some(Amount::Immediate(length)) => {
            let (form, immediate) = forms::store_immediate(4, length);
            code.asm.encode(form, 0, None, count, immediate);
        }
        Some(Amount::Operand(length)) => code.asm.op(forms::MOV_TO, code.register(length), count),
    }
    code.asm.bind(done);
}

/// It counts in units of 16 bytes, so that rounding up cannot overflow. The outgoing arguments stay at the top.
fn stack_alloc(code: &mut Code, zeroed: bool) {
    let (register, outgoing) = (code.register(0), code.plan.frame.outgoing_bytes as i32);
    let (asm, count, top) = (&mut code.asm, Place::Register(register), Place::Register(RSP));
    let done = asm.new_label();
    asm.op(forms::TEST.wide(true), register, count);
    asm.jump(Some(Condition::EQUAL), done);
    asm.alu_immediate(Alu::Sub, true, count, 1);
    asm.encode(forms::SHIFT_BY_IMMEDIATE.wide(true), Shift::Shr as u8, None, count, Immediate::Byte(4));
    if zeroed {
        asm.op(forms::LEA, RSP, Place::at(RSP, outgoing));
        let again = asm.here();
        asm.raw(&[0x6A, 0, 0x6A, 0]);
        asm.alu_immediate(Alu::Sub, true, count, 1);
        asm.jump(Some(Condition::ABOVE_OR_EQUAL), again);
        asm.op(forms::LEA, RSP, Place::at(RSP, -outgoing));
    } else {
        let again = asm.here();
        asm.op(forms::TEST, register, Place::at(RSP, 0));
        asm.alu_immediate(Alu::Sub, true, top, PAGE_BYTES);
        asm.alu_immediate(Alu::Sub, true, count, PAGE_BYTES / 16);
        asm.jump(Some(Condition::ABOVE_OR_EQUAL), again);
        // The count is now the complement of the units that the last page took too many.
        asm.encode(forms::UNARY.wide(true), Unary::Not as u8, None, count, Immediate::None);
        asm.encode(forms::SHIFT_BY_IMMEDIATE.wide(true), Shift::Shl as u8, None, count, Immediate::Byte(4));
        asm.op(Alu::Add.into_register().wide(true), RSP, count);
        asm.op(forms::TEST, register, Place::at(RSP, 0));
    }
    asm.op(forms::LEA, register, Place::at(RSP, outgoing));
    asm.bind(done);
}
