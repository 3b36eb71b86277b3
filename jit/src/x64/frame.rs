//! The frame, and the prologs and epilogs that make and unmake it.
//!
//! From high addresses to low: the stack arguments, the return address, the saved `rbp`, at which `rbp` points, the
//! other saved registers, the locals, what `localloc` takes, and the outgoing arguments.

use ir::{Access, Function};
use lsra::{Allocation, PReg, Program, RegSet};

use super::assembler::{Assembler, Mark, Place};
use super::forms::{self, Alu, Condition, Immediate};
use super::registers::{ArgumentRegisters, CALLEE_SAVED, FLOAT_SCRATCH, R11, RAX, RBP, RSP};
use super::select::Selected;
use crate::Decline;
use crate::abi::{Convention, Passing, SysV};
use crate::backend::frame::Locals;
use crate::output::{self, PrologAction};

/// The offset of the stack arguments from `rbp`.
pub(super) const ARGUMENTS: i32 = 16;
pub(super) const PAGE_BYTES: i32 = 4096;
const MAX_UNROLLED_CLEARING: i32 = 128;

pub(super) type Steps = Vec<(Mark, PrologAction)>;

pub(super) struct Frame {
    pub locals: Locals,
    /// A multiple of 16.
    pub outgoing_bytes: u32,
    exists: bool,
    saved: RegSet,
    /// What the prolog takes from the stack after its pushes.
    allocated: u32,
    moves_stack_pointer: bool,
}

impl Frame {
    pub fn new(
        function: &Function,
        selected: &Selected,
        program: &Program,
        allocation: &Allocation,
    ) -> Result<Self, Decline> {
        let saved = allocation.used & CALLEE_SAVED;
        let saved_bytes = 8 * saved.len() as u32;
        let locals = Locals::new(function, &selected.uses, program, allocation, saved_bytes, ARGUMENTS)?;
        let outgoing_bytes = selected.outgoing_bytes.next_multiple_of(16);
        let depth = locals.depth.next_multiple_of(16) + outgoing_bytes;
        let exists = selected.needs_frame
            || depth != 0
            || !program.handler_sets.is_empty()
            || program.blocks.iter().any(|block| block.is_eh_entry);
        Ok(Self {
            locals,
            outgoing_bytes,
            exists,
            saved,
            allocated: depth - saved_bytes,
            moves_stack_pointer: selected.moves_stack_pointer,
        })
    }

    pub fn describe(&self, has_tail_calls: bool) -> output::Frame {
        output::Frame {
            register: self.exists.then_some(RBP.number()),
            caller_sp_offset: if self.exists { ARGUMENTS as u32 } else { 0 },
            outgoing_bytes: self.outgoing_bytes,
            generic_context: self.locals.kept_context,
            has_tail_calls,
        }
    }

    fn saved_bytes(&self) -> i32 {
        8 * self.saved.len() as i32
    }

    pub fn prolog(&self, asm: &mut Assembler, function: &Function) -> Steps {
        let mut steps = Steps::new();
        if !self.exists {
            return steps;
        }
        for register in [RBP].into_iter().chain(self.saved.iter()) {
            asm.short(&[0x50], register, false);
            steps.push((asm.mark(), PrologAction::Push { register: register.number() }));
        }
        allocate(asm, self.allocated, &mut steps);
        let offset = self.allocated as i32 + self.saved_bytes();
        asm.op(forms::LEA, RBP, Place::at(RSP, offset));
        steps.extend(
            self.moves_stack_pointer.then(|| (asm.mark(), PrologAction::SetFrameRegister { offset: offset as u32 })),
        );
        clear(asm, self.locals.cleared.start, self.locals.cleared.end);
        if let Some((param, offset)) = function.kept_context.zip(self.locals.kept_context) {
            asm.op(forms::store(Access::I64), context_register(function, param), Place::at(RBP, offset));
        }
        steps
    }

    /// Up to the `ret` or `jmp`, in the one form that the runtime's unwinder recognises.
    pub fn epilog(&self, asm: &mut Assembler) {
        if !self.exists {
            return;
        }
        if self.moves_stack_pointer {
            asm.op(forms::LEA, RSP, Place::at(RBP, -self.saved_bytes()));
        } else if self.allocated != 0 {
            asm.alu_immediate(Alu::Add, true, Place::Register(RSP), self.allocated as i32);
        }
        let saved: smallvec::SmallVec<[PReg; 6]> = [RBP].into_iter().chain(self.saved.iter()).collect();
        saved.into_iter().rev().for_each(|register| asm.short(&[0x58], register, false));
    }

    /// A funclet inherits `rbp` and saves nothing: the runtime, or else the main prolog, has done that.
    pub fn funclet_prolog(&self, asm: &mut Assembler) -> Steps {
        let mut steps = Steps::new();
        allocate(asm, self.outgoing_bytes + 8, &mut steps);
        steps
    }

    pub fn funclet_epilog(&self, asm: &mut Assembler) {
        asm.alu_immediate(Alu::Add, true, Place::Register(RSP), self.outgoing_bytes as i32 + 8);
    }
}

fn context_register(function: &Function, param: u16) -> PReg {
    let own = SysV.assign_own(function);
    let registers = ArgumentRegisters {
        has_this: function.signature.has_this,
        has_buffer: matches!(own.result, Some(Passing::Buffer)),
    };
    let place = if let Passing::Scalar(place) = own.params[param as usize] { Some(place) } else { None };
    place.and_then(|place| registers.of(place)).expect("the context is among the first arguments")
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
