//! The code of the instructions that do not branch out of themselves.

use ir::{Access, AtomicOp};
use lsra::{Class, Location, PReg};

use super::assembler::Assembler;
use super::emit::Code;
use super::forms::{self, Alu, Branch, Flags, Shift, Transfer, Update};
use super::inst::{Inst, Own};
use super::registers::{FLOAT_SCRATCH, SP, X16, X17, ZR};
use super::{A64, frame};
use crate::backend::builder::type_of;
use crate::backend::emit::Emit;
use crate::backend::frame::PAGE_BYTES;
use crate::backend::inst::{Amount, Memory};
use crate::host::object;

pub(super) fn emit(code: &mut Code, inst: Inst) {
    // A fault must find what came before it done.
    if code.plan.program.insts[code.inst as usize].throws.is_some() {
        code.asm.keep_apart();
    }
    match inst {
        Inst::Own(Own::Plain { word, fields }) => {
            let operands = (0..).zip(fields).take(code.plan.program.operands_of(code.inst).len());
            let word =
                operands.fold(word, |word, (operand, bit)| word.with(code.register(operand).number().into(), bit));
            code.asm.word(word);
        }
        Inst::Own(Own::Ordered(word)) => code.asm.op(word, &[code.register(0), code.register(1)]),
        Inst::Own(Own::Atomic { op: AtomicOp::Exchange, wide }) => atomic(code, wide, |code| code.register(2)),
        Inst::Own(Own::Atomic { op: AtomicOp::Add, wide }) => atomic(code, wide, |code| {
            code.asm.op(Alu::Add.registers(wide), &[X16, code.register(0), code.register(2)]);
            X16
        }),
        // It stores the old value back where that is not the expected one, and so is a full fence then too.
        Inst::Own(Own::CompareExchange { wide }) => atomic(code, wide, |code| {
            let [old, value, expected] = [0, 2, 3].map(|operand| code.register(operand));
            code.asm.op(Alu::Subs.registers(wide), &[ZR, old, expected]);
            code.asm.op(forms::CSEL.wide(wide).when(Flags::EQUAL), &[X16, value, old]);
            X16
        }),
        Inst::Constant(bits) => constant(code, bits),
        Inst::AddressOf(memory) => {
            let address = code.address(memory);
            code.asm.load_address(code.register(0), address);
        }
        Inst::Load(access, memory) => transfer(code, Transfer::load(access), code.register(0), memory),
        Inst::Store(access, memory) => transfer(code, Transfer::store(access), code.register(0), memory),
        Inst::StoreImmediate(access, memory, value) => {
            let value = value_to_store(&mut code.asm, access.bytes(), value.into());
            transfer(code, Transfer::store_integer(access.bytes()), value, memory);
        }
        Inst::Touch(memory) => transfer(code, Transfer::load(Access::U8), ZR, memory),
        Inst::Block { to, from, bytes, counter, .. } => block(code, to, from, bytes as i32, counter),
        Inst::StackAlloc { zeroed } => stack_alloc(code, zeroed),
        Inst::Bump { buffer, bytes, length } => bump(code, buffer, bytes, length),
        _ => unreachable!("{inst:?} is a matter of layout"),
    }
}

fn transfer(code: &mut Code, transfer: Transfer, register: PReg, memory: Memory) {
    let address = code.address(memory);
    code.asm.transfer(transfer, register, address);
}

fn at_width(bytes: u32, bits: i64) -> i64 {
    if bytes == 8 { bits } else { (bits as u32).into() }
}

/// A register that holds the constant.
pub(super) fn value_to_store(asm: &mut Assembler, bytes: u32, bits: i64) -> PReg {
    if bits == 0 {
        return ZR;
    }
    asm.load_constant(X17, at_width(bytes, bits));
    X17
}

fn constant(code: &mut Code, bits: i64) {
    let (kind, bytes) = (code.kind(0), type_of(code.kind(0)).bytes());
    match code.location(0) {
        Location::Deferred => {}
        Location::Register(to) if to.class() == Class::Integer => code.asm.load_constant(to, at_width(bytes, bits)),
        Location::Register(to) => match forms::float_immediate(bytes == 8, bits) {
            Some(word) => code.asm.op(word, &[to]),
            None if bits == 0 => code.asm.op(forms::CLEAR_VECTOR, &[to]),
            None => {
                code.asm.load_constant(X16, at_width(bytes, bits));
                code.asm.op(forms::FMOV_TO_FLOAT.wide(bytes == 8).double(bytes == 8), &[to, X16]);
            }
        },
        slot => A64::store_constant(code, kind, slot, bits),
    }
}

/// `update` gives the register that holds the new value.
fn atomic(code: &mut Code, wide: bool, update: impl FnOnce(&mut Code) -> PReg) {
    let (old, address, bytes) = (code.register(0), code.register(1), if wide { 8 } else { 4 });
    let again = code.asm.here();
    code.asm.op(forms::sized(forms::LDAXR, bytes), &[old, address]);
    let new = update(code);
    code.asm.op(forms::sized(forms::STLXR, bytes), &[new, address, X17]);
    code.asm.branch(Branch::if_zero(X17, false).negated(), again);
    // Without it, a later access could pass the store.
    code.asm.word(forms::FULL_FENCE);
}

fn block(code: &mut Code, to: Memory, from: Option<Memory>, bytes: i32, counter: Option<u8>) {
    let registers = if from.is_some() { FLOAT_SCRATCH } else { [FLOAT_SCRATCH[0]; 2] };
    if from.is_none() {
        code.asm.op(forms::CLEAR_VECTOR, &[registers[0]]);
    }
    // Two loads and then two stores, so that each two can become a pair.
    let move_at = |code: &mut Code, offsets: &[i32], counter: Option<u8>| {
        let load = from.map(|from| (Transfer::LOAD_VECTOR, from));
        for (direction, memory) in load.into_iter().chain([(Transfer::STORE_VECTOR, to)]) {
            let index = counter.map(|counter| (counter, 1)).or(memory.index);
            for (offset, register) in offsets.iter().zip(registers) {
                transfer(code, direction, register, Memory { offset: memory.offset + offset, index, ..memory });
            }
        }
    };
    let whole = bytes / 16 * 16;
    let mut offsets: smallvec::SmallVec<[i32; 9]> = smallvec::SmallVec::new();
    if let Some(register) = counter.map(|counter| code.register(counter)) {
        code.asm.load_constant(register, (-whole).into());
        let again = code.asm.here();
        move_at(code, &[whole], counter);
        code.asm.add_constant(register, register, 16);
        code.asm.branch(Branch::if_zero(register, true).negated(), again);
    } else {
        offsets.extend((0..whole).step_by(16));
    }
    offsets.extend((whole != bytes).then_some(bytes - 16));
    offsets.chunks(2).for_each(|offsets| move_at(code, offsets, None));
}

fn bump(code: &mut Code, mut buffer: i32, bytes: Amount, length: Option<Amount>) {
    let ([result, end, class], done) = ([0, 1, 2].map(|operand| code.register(operand)), code.asm.new_label());
    let load_bounds = |offset| Transfer::LOAD_WORD.pair([result, X16], X17, offset, Update::Never);
    let in_register = |code: &mut Code, amount: Amount, spare: PReg| match amount {
        Amount::Operand(operand) => code.register(operand),
        Amount::Immediate(value) => {
            code.asm.load_constant(spare, value.into());
            spare
        }
    };
    code.asm.op(forms::READ_THREAD_POINTER, &[X17]);
    if load_bounds(buffer).is_none() {
        code.asm.add_constant(X17, X17, std::mem::take(&mut buffer).into());
    }
    code.asm.word(load_bounds(buffer).expect("it has been brought within reach"));
    if let Amount::Immediate(bytes) = bytes
        && let Some(word) = Alu::Add.immediate(true, bytes.into())
    {
        code.asm.op(word, &[end, result]);
    } else {
        let bytes = in_register(code, bytes, end);
        code.asm.op(Alu::Add.registers(true), &[end, result, bytes]);
    }
    code.asm.op(Alu::Subs.registers(true), &[ZR, end, X16]);
    code.asm.op(forms::CSEL.wide(true).when(Flags::HIGHER), &[result, ZR, result]);
    code.asm.branch(Branch::on(Flags::HIGHER), done);
    code.asm.transfer_at(Transfer::STORE_WORD, end, X17, buffer);
    let past_header = Transfer::STORE_WORD.at(object::HEADER_BYTES as i32, Update::Before);
    code.asm.op(past_header.expect("it is in reach"), &[class, result]);
    if let Some(length) = length {
        let length = in_register(code, length, X17);
        code.asm.transfer_at(Transfer::store_integer(4), length, result, object::LENGTH as i32);
    }
    code.asm.bind(done);
}

/// It counts in units of 16 bytes, so that rounding up cannot overflow. The outgoing arguments stay at the top.
fn stack_alloc(code: &mut Code, zeroed: bool) {
    let (count, outgoing) = (code.register(0), i64::from(code.plan.frame.outgoing_bytes));
    let asm = &mut code.asm;
    let done = asm.new_label();
    asm.branch(Branch::if_zero(count, true), done);
    asm.add_constant(count, count, -1);
    asm.op(Shift::Lsr.by_constant(true, 4), &[count, count]);
    asm.add_constant(count, count, 1);
    if zeroed {
        let push_zeros = Transfer::STORE_WORD.pair([ZR, ZR], SP, -16, Update::Before).expect("it is in reach");
        asm.add_constant(SP, SP, outgoing);
        frame::count_down(asm, count, |asm| asm.word(push_zeros));
        asm.add_constant(SP, SP, -outgoing);
    } else {
        asm.load_constant(X17, (PAGE_BYTES / 32).into());
        let again = asm.here();
        asm.op(Alu::Subs.registers(true), &[ZR, count, X17]);
        asm.op(forms::CSEL.wide(true).when(Flags::LOWER), &[X16, count, X17]);
        asm.op(forms::SUB_EXTENDED.with(4, 10), &[SP, SP, X16]);
        asm.transfer_at(Transfer::load(Access::U8), ZR, SP, 0);
        asm.op(Alu::Sub.registers(true), &[count, count, X16]);
        asm.branch(Branch::if_zero(count, true).negated(), again);
    }
    asm.add_constant(count, SP, outgoing);
    asm.bind(done);
}
