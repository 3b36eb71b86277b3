//! The prologs and epilogs that make and unmake the frame.
//!
//! From high addresses to low: the stack arguments, the return address, the saved `rbp`, at which `rbp` points, the
//! other saved registers, the locals, what `localloc` takes, and the outgoing arguments.

use ir::Access;
use lsra::PReg;

use super::assembler::{Assembler, Place};
use super::forms::{self, Alu, Condition, Immediate};
use super::registers::{FLOAT_SCRATCH, R11, RAX, RBP, RSP};
use crate::backend::frame::{Frame, PAGE_BYTES, Steps};
use crate::output::PrologAction;

const MAX_UNROLLED_CLEARING: i32 = 128;

fn saved_bytes(frame: &Frame) -> u32 {
    8 * frame.saved.len() as u32
}

/// What the prolog takes from the stack after its pushes.
fn allocated(frame: &Frame) -> u32 {
    frame.locals.bytes + frame.outgoing_bytes - saved_bytes(frame)
}

pub(super) fn prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
    let mut steps = Steps::new();
    if !frame.exists {
        return steps;
    }
    for register in [RBP].into_iter().chain(frame.saved.iter()) {
        asm.short(&[0x50], register, false);
        steps.push((asm.mark(), PrologAction::Push { register: register.number() }));
    }
    allocate(asm, allocated(frame), &mut steps);
    let offset = allocated(frame) + saved_bytes(frame);
    asm.op(forms::LEA, RBP, Place::at(RSP, offset as i32));
    steps.extend(frame.moves_stack_pointer.then(|| (asm.mark(), PrologAction::SetFrameRegister { offset })));
    clear(asm, frame.locals.cleared.start, frame.locals.cleared.end);
    if let Some((register, offset)) = frame.kept_context {
        asm.op(forms::store(Access::I64), register, Place::at(RBP, offset));
    }
    steps
}

/// Up to the `ret` or `jmp`, in the one form that the runtime's unwinder recognises.
pub(super) fn epilog(asm: &mut Assembler, frame: &Frame) {
    if !frame.exists {
        return;
    }
    if frame.moves_stack_pointer {
        asm.op(forms::LEA, RSP, Place::at(RBP, -(saved_bytes(frame) as i32)));
    } else if allocated(frame) != 0 {
        asm.alu_immediate(Alu::Add, true, Place::Register(RSP), allocated(frame) as i32);
    }
    let saved: smallvec::SmallVec<[PReg; 6]> = [RBP].into_iter().chain(frame.saved.iter()).collect();
    saved.into_iter().rev().for_each(|register| asm.short(&[0x58], register, false));
}

/// A funclet inherits `rbp` and saves nothing: the runtime, or else the main prolog, has done that.
pub(super) fn funclet_prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
    let mut steps = Steps::new();
    allocate(asm, frame.outgoing_bytes + 8, &mut steps);
    steps
}

pub(super) fn funclet_epilog(asm: &mut Assembler, frame: &Frame) {
    asm.alu_immediate(Alu::Add, true, Place::Register(RSP), frame.outgoing_bytes as i32 + 8);
}

fn allocate(asm: &mut Assembler, bytes: u32, steps: &mut Steps) {
    if bytes as i32 >= PAGE_BYTES {
        // Each page is touched in turn, so that none jumps over the guard page.
        asm.op(forms::LEA, RAX, Place::at(RSP, PAGE_BYTES - bytes as i32));
        asm.op(forms::MOV.wide(true), R11, Place::Register(RSP));
        let again = asm.here();
        asm.alu_immediate(Alu::Sub, true, Place::Register(R11), PAGE_BYTES);
        asm.op(forms::TEST, RAX, Place::at(R11, 0));
        asm.op(Alu::Cmp.into_register().wide(true), R11, Place::Register(RAX));
        asm.jump(Some(Condition::ABOVE_OR_EQUAL), again);
    }
    match bytes {
        0 => return,
        8 => asm.short(&[0x50], RAX, false),
        _ => asm.alu_immediate(Alu::Sub, true, Place::Register(RSP), bytes as i32),
    }
    steps.push((asm.mark(), PrologAction::Allocate { bytes }));
}

fn clear(asm: &mut Assembler, mut start: i32, end: i32) {
    if (end - start) % 16 != 0 {
        asm.encode(forms::MOV_IMMEDIATE.wide(true), 0, None, Place::at(RBP, start), Immediate::Dword(0));
        start += 8;
    }
    if start == end {
        return;
    }
    asm.xor_floats(FLOAT_SCRATCH, FLOAT_SCRATCH);
    if end - start <= MAX_UNROLLED_CLEARING {
        return (start..end)
            .step_by(16)
            .for_each(|offset| asm.op(forms::MOVUPS_TO, FLOAT_SCRATCH, Place::at(RBP, offset)));
    }
    asm.load_constant(RAX, (start - end).into());
    let again = asm.here();
    asm.op(forms::MOVUPS_TO, FLOAT_SCRATCH, Place::Memory { base: RBP, index: Some((RAX, 1)), offset: end });
    asm.alu_immediate(Alu::Add, true, Place::Register(RAX), 16);
    asm.jump(Some(Condition::NOT_EQUAL), again);
}
