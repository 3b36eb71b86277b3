//! The prologs and epilogs that make and unmake the frame.
//!
//! From high addresses to low: the stack arguments, the locals, the saved registers, the return address, the saved
//! `x29`, at which `x29` points, what `localloc` takes, and the outgoing arguments.

use std::ops::Range;

use ir::Access;
use lsra::{Class, PReg};

use super::assembler::Assembler;
use super::forms::{Alu, Branch, Transfer, Update};
use super::registers::{FP, LR, SP, X16, X17, ZR};
use crate::backend::frame::{Frame, PAGE_BYTES, RECORD_BYTES, Steps};
use crate::output::PrologAction;

const MAX_UNROLLED_CLEARING: usize = 128;
/// The most that one instruction can both take from the stack and give back.
const MAX_PUSHED_BYTES: i32 = 496;

/// Each with how it is accessed, and its offset from `x29`.
fn saved(frame: &Frame) -> impl Iterator<Item = (PReg, Access, i32)> {
    let access = |register: PReg| if register.class() == Class::Float { Access::F64 } else { Access::I64 };
    frame
        .saved
        .iter()
        .zip((RECORD_BYTES as i32..).step_by(8))
        .map(move |(register, at)| (register, access(register), at))
}

fn note_save(asm: &Assembler, register: PReg, below_caller_sp: i32, steps: &mut Steps) {
    let action = PrologAction::Save { register: register.index() as u8, below_caller_sp: below_caller_sp as u32 };
    steps.push((asm.mark(), action));
}

pub(super) fn prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
    let (mut steps, size) = (Steps::new(), frame.locals.arguments);
    if !frame.exists {
        return steps;
    }
    probe(asm, size as u32 + frame.outgoing_bytes);
    if size <= MAX_PUSHED_BYTES {
        move_record(asm, Transfer::STORE_WORD, -size, Update::Before);
        steps.push((asm.mark(), PrologAction::Allocate { bytes: size as u32 }));
    } else {
        allocate(asm, size as u32, &mut steps);
        move_record(asm, Transfer::STORE_WORD, 0, Update::Never);
    }
    note_save(asm, FP, size, &mut steps);
    note_save(asm, LR, size - 8, &mut steps);
    for (register, access, offset) in saved(frame) {
        asm.transfer_at(Transfer::store(access), register, SP, offset);
        note_save(asm, register, size - offset, &mut steps);
    }
    asm.add_constant(FP, SP, 0);
    steps.extend(frame.moves_stack_pointer.then(|| (asm.mark(), PrologAction::SetFrameRegister { offset: 0 })));
    allocate(asm, frame.outgoing_bytes, &mut steps);
    clear(asm, frame.locals.cleared.clone());
    if let Some((register, offset)) = frame.kept_context {
        asm.transfer_at(Transfer::STORE_WORD, register, FP, offset);
    }
    asm.keep_apart();
    steps
}

/// Up to the `ret` or the jump.
pub(super) fn epilog(asm: &mut Assembler, frame: &Frame) {
    let size = frame.locals.arguments;
    if !frame.exists {
        return;
    }
    if frame.moves_stack_pointer || frame.outgoing_bytes != 0 {
        asm.add_constant(SP, FP, 0);
    }
    saved(frame).for_each(|(register, access, offset)| asm.transfer_at(Transfer::load(access), register, SP, offset));
    if size <= MAX_PUSHED_BYTES {
        move_record(asm, Transfer::LOAD_WORD, size, Update::After);
    } else {
        move_record(asm, Transfer::LOAD_WORD, 0, Update::Never);
        asm.add_constant(SP, SP, size.into());
    }
}

/// A funclet inherits `x29` and saves only its return address: the runtime, or else the main prolog, has the rest.
pub(super) fn funclet_prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
    probe(asm, 16 + frame.outgoing_bytes);
    asm.op(Transfer::STORE_WORD.at(-16, Update::Before).expect("it is in reach"), &[LR, SP]);
    let mut steps = vec![(asm.mark(), PrologAction::Allocate { bytes: 16 })];
    note_save(asm, LR, 16, &mut steps);
    allocate(asm, frame.outgoing_bytes, &mut steps);
    steps
}

pub(super) fn funclet_epilog(asm: &mut Assembler, frame: &Frame) {
    asm.add_constant(SP, SP, frame.outgoing_bytes.into());
    asm.op(Transfer::LOAD_WORD.at(16, Update::After).expect("it is in reach"), &[LR, SP]);
}

fn move_record(asm: &mut Assembler, transfer: Transfer, offset: i32, update: Update) {
    asm.word(transfer.pair([FP, LR], SP, offset, update).expect("it is in reach"));
}

fn allocate(asm: &mut Assembler, bytes: u32, steps: &mut Steps) {
    if bytes != 0 {
        asm.add_constant(SP, SP, -i64::from(bytes));
        steps.push((asm.mark(), PrologAction::Allocate { bytes }));
    }
}

/// Touches each page in turn, so that none jumps over the guard page. A call stores nothing, so the untouched end of one
/// frame adds to the start of the next: each may have half a page.
fn probe(asm: &mut Assembler, bytes: u32) {
    if bytes >= PAGE_BYTES as u32 / 2 {
        asm.add_constant(X17, SP, 0);
        repeat(asm, X16, bytes.div_ceil(PAGE_BYTES as u32), |asm| {
            asm.add_constant(X17, X17, (-PAGE_BYTES).into());
            asm.transfer_at(Transfer::load(Access::U8), ZR, X17, 0);
        });
    }
}

fn repeat(asm: &mut Assembler, counter: PReg, times: u32, body: impl FnOnce(&mut Assembler)) {
    asm.load_constant(counter, times.into());
    count_down(asm, counter, body);
}

/// The counter must not be zero.
pub(super) fn count_down(asm: &mut Assembler, counter: PReg, body: impl FnOnce(&mut Assembler)) {
    let again = asm.here();
    body(asm);
    asm.op(Alu::Sub.immediate(true, 1).expect("one fits"), &[counter, counter]);
    asm.branch(Branch::if_zero(counter, true).negated(), again);
}

fn clear(asm: &mut Assembler, mut range: Range<i32>) {
    if range.len() > MAX_UNROLLED_CLEARING {
        let pairs = range.len() as u32 / 16;
        asm.add_constant(X17, FP, range.start.into());
        let clear_pair = Transfer::STORE_WORD.pair([ZR, ZR], X17, 16, Update::After).expect("it is in reach");
        repeat(asm, X16, pairs, |asm| asm.word(clear_pair));
        range.start += 16 * pairs as i32;
    }
    range.step_by(8).for_each(|offset| asm.transfer_at(Transfer::STORE_WORD, ZR, FP, offset));
}
