//! Calls, returns, and the receiving of parameters.

use std::mem::offset_of;

use ir::{Access, Address, Arg, Block, Callee, Function, Op, Place, SlotRole, Terminator, Type};

use super::memory;
use super::writer::Writer;
use crate::code::{At, Call, Inst, Register, Word};
use crate::{Arguments, Results};

/// Moves all that the caller has passed into the frame, and polls. Gives how many instructions that took care of.
pub(super) fn receive(writer: &mut Writer, insts: &[ir::Inst]) -> usize {
    let function = writer.function;
    let mut count = 0;
    while let Some(&ir::Inst { dst: Some(dst), op: Op::Incoming(place), .. }) = insts.get(count) {
        let (ty, to) = (function.type_of(dst), writer.word(dst));
        if let Place::Stack(offset) = place {
            writer.push(Inst::StackParameter(to, offset, ty.bytes()));
            match ty {
                Type::I32 => writer.push(Inst::Truncate(to, to)),
                Type::F32 => writer.push(Inst::ZeroExtend(to, to)),
                _ => {}
            }
        } else {
            writer.push(parameter(ty, to, place));
        }
        writer.note_written(dst, count);
        count += 1;
    }
    for (slot, data) in &function.slots {
        match (data.role, writer.words.slots[slot]) {
            (SlotRole::Incoming(offset), Some(to)) => {
                writer.push(Inst::StackParameter(to, offset, function.layouts[data.layout].size));
            }
            (SlotRole::ReturnAddress, Some(word)) => {
                let offset = offset_of!(Arguments, return_address) as u32;
                writer.push(Inst::Parameter(Type::I64, Register { word, offset }));
            }
            _ => {}
        }
    }
    writer.push_safepoint(Inst::Poll);
    count
}

pub(super) fn parameter(ty: Type, word: Word, place: Place) -> Inst {
    Inst::Parameter(ty, Register { word, offset: Arguments::offset_of(place) })
}

pub(super) fn result(ty: Type, word: Word, place: Place) -> Inst {
    Inst::CallResult(ty, Register { word, offset: Results::offset_of(place) })
}

/// The most that any call passes on the stack.
pub(super) fn outgoing_bytes(function: &Function, blocks: &[Block]) -> u32 {
    let calls = blocks.iter().map(|&block| &function.blocks[block]).flat_map(|data| {
        let calls = data.insts.iter().filter_map(|inst| if let Op::Call(call) = &inst.op { Some(call) } else { None });
        calls.chain(if let Terminator::TailCall(call) = &data.terminator { Some(call) } else { None })
    });
    calls.map(|call| call.stack_bytes(function)).max().unwrap_or(0)
}

/// Passes the arguments. Gives the call of the code, or of the cell, that the callee's value names.
fn prepare(writer: &mut Writer, call: &ir::Call) -> Call {
    // A dispatch stub would fault where the runtime cannot tell who is to blame.
    if let (Callee::Dispatch(_), Some(this)) = (call.callee, call.args.first().filter(|_| call.has_this)) {
        memory::null_check(writer, this.value());
    }
    for &arg in &call.args {
        let word = writer.word(arg.value());
        let inst = match arg {
            Arg::Placed(Place::Stack(offset), access, _) => {
                let offset = writer.words.outgoing(offset) as i32;
                memory::plain_store(access, At { value: word, base: Word::FRAME, offset })
            }
            Arg::Placed(place, ..) => Inst::Argument(Register { word, offset: Arguments::offset_of(place) }),
            Arg::StackStruct(offset, _, layout) => {
                let to = writer.words.frame_address(writer.words.outgoing(offset).into());
                memory::plain_copy(&writer.function.layouts[layout], to, word)
            }
            Arg::Value(_) | Arg::Struct(..) => unreachable!("arguments have been placed"),
        };
        writer.push(inst);
    }
    let code = match call.callee {
        Callee::Code(code) => writer.word(code),
        Callee::Cell(base, offset) => memory::pointer(writer, Address::new(base, offset), Word::SCRATCH[0]),
        Callee::Dispatch(cell) => {
            let word = writer.word(cell);
            writer.push(Inst::Argument(Register { word, offset: offset_of!(Arguments, dispatch_cell) as u32 }));
            word
        }
    };
    Call { code, stack_bytes: call.stack_bytes(writer.function), has_this: call.has_this }
}

pub(super) fn call(writer: &mut Writer, call: &ir::Call) {
    let prepared = prepare(writer, call);
    let is_direct = matches!(call.callee, Callee::Code(_));
    writer.push_safepoint(if is_direct { Inst::Call(prepared) } else { Inst::CallCell(prepared) });
}

pub(super) fn tail_call(writer: &mut Writer, call: &ir::Call) {
    let mut prepared = prepare(writer, call);
    if !matches!(call.callee, Callee::Code(_)) {
        writer.push_stop(Inst::Load(Access::I64, At { value: Word::SCRATCH[0], base: prepared.code, offset: 0 }));
        writer.push(Inst::Acquire);
        prepared.code = Word::SCRATCH[0];
    }
    writer.push(Inst::TailCall(prepared));
}

pub(super) fn leave(writer: &mut Writer, results: &[Arg]) {
    for &result in results {
        let Arg::Placed(place, _, value) = result else { unreachable!("results have been placed") };
        let word = writer.word(value);
        writer.push(Inst::SetResult(Register { word, offset: Results::offset_of(place) }));
    }
    writer.push(Inst::Return);
}
