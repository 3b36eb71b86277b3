//! The code for moves, calls, jumps and exits.

use ir::Access;
use lsra::{Class, Kind, Location, PReg};

use super::assembler::{Assembler, Filling, Place, State, Target};
use super::forms::{self, Alu, Condition, Immediate};
use super::inst::{Inst, Own, Source, Value};
use super::registers::{FLOAT_SCRATCH, R10, R11, RAX, RBP, RSP};
use super::{X64, frame, operations};
use crate::backend::assembler::{Assembled, Label};
use crate::backend::builder::type_of;
use crate::backend::emit::{self, Emit, NULL_AREA_BYTES};
use crate::backend::frame::{Frame, Steps};
use crate::backend::inst::{Base, Destination, FixedArgument, Memory};
use crate::output::RelocationTarget;
use crate::{CpuFeatures, Decline};

pub(super) type Code<'a> = emit::Code<'a, X64>;

const RET: u8 = 0xC3;

impl Emit for X64 {
    type Filling = Filling;
    type State = State;

    const NOP: &'static [u8] = &[0x90];
    const BREAKPOINT: &'static [u8] = &[0xCC];

    fn assembler(cpu: CpuFeatures) -> Assembler {
        Assembler::new(cpu.x86_64_v3)
    }

    fn finish(asm: Assembler) -> Result<Assembled, Decline> {
        Ok(asm.finish())
    }

    fn prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
        frame::prolog(asm, frame)
    }

    fn funclet_prolog(asm: &mut Assembler, frame: &Frame) -> Steps {
        frame::funclet_prolog(asm, frame)
    }

    fn emit(code: &mut Code, inst: Inst) {
        let frame = code.plan.frame;
        match inst {
            Inst::Return => frame::epilog(&mut code.asm, frame),
            Inst::EndFunclet { .. } => frame::funclet_epilog(&mut code.asm, frame),
            Inst::TailCall { to, stack_bytes } => {
                // The arguments were put together apart, as they may have been read from those that they replace.
                for offset in (0..stack_bytes as i32).step_by(8) {
                    code.asm.op(forms::MOV.wide(true), R10, Place::at(RSP, offset));
                    code.asm.op(forms::MOV_TO.wide(true), R10, Place::at(RBP, frame.locals.arguments + offset));
                }
                code.reach(to);
                frame::epilog(&mut code.asm, frame);
                return code.transfer(to, false);
            }
            _ => return operations::emit(code, inst),
        }
        code.asm.raw(&[RET]);
    }

    fn copy(code: &mut Code, kind: Kind, to: Location, from: Location) {
        let access = Access::from(type_of(kind));
        match (to, from) {
            _ if to == from => {}
            (Location::Register(to), Location::Register(from)) if kind.class() == Class::Float => {
                code.asm.op(forms::MOVAPS, to, Place::Register(from))
            }
            (Location::Register(to), from) => code.asm.op(forms::load(access), to, code.place_of(from)),
            (to, Location::Register(from)) => code.asm.op(forms::store(access), from, code.place_of(to)),
            _ => unreachable!("one side of a copy is a register"),
        }
    }

    fn store_constant(code: &mut Code, kind: Kind, to: Location, bits: i64) {
        let (form, immediate) = forms::store_immediate(type_of(kind).bytes(), bits as i32);
        code.asm.encode(form, 0, None, code.place_of(to), immediate);
    }

    fn swap(code: &mut Code, a: PReg, b: PReg) {
        if a.class() == Class::Integer {
            return code.asm.op(forms::XCHG.wide(true), a, Place::Register(b));
        }
        for (to, from) in [(FLOAT_SCRATCH, a), (a, b), (b, FLOAT_SCRATCH)] {
            code.asm.op(forms::MOVAPS, to, Place::Register(from));
        }
    }

    fn fixed_argument(code: &mut Code, to: PReg, value: FixedArgument) {
        operations::fixed(code, to, value);
    }

    fn call(code: &mut Code, to: Destination) {
        code.reach(to);
        code.before_call();
        code.transfer(to, true);
    }

    fn call_finally(asm: &mut Assembler, finally: Label) {
        asm.transfer(true, Target::Label(finally));
    }

    fn resume_at(asm: &mut Assembler, resume: Label) {
        asm.op(forms::LEA, RAX, Place::Relative(Target::Label(resume)));
    }

    fn jump(code: &mut Code, condition: Option<Condition>, to: Label) {
        code.asm.jump(condition, to);
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn test_for_null(code: &mut Code, base: u8) -> Condition {
        let register = code.register(base);
        if code.kind(base) == Kind::Reference {
            code.asm.op(forms::TEST.wide(true), register, Place::Register(register));
            return Condition::EQUAL;
        }
        code.asm.alu_immediate(Alu::Cmp, true, Place::Register(register), NULL_AREA_BYTES);
        Condition::BELOW
    }

    fn switch(code: &mut Code, table: u32, cases: u32, default: Label, start: Label) {
        let (value, asm) = (code.register(0), &mut code.asm);
        asm.alu_immediate(Alu::Cmp, false, Place::Register(value), cases as i32);
        asm.jump(Some(Condition::ABOVE_OR_EQUAL), default);
        asm.op(forms::LEA, R10, Place::Relative(Target::Outside(RelocationTarget::Data(table))));
        asm.op(forms::MOV, R10, Place::Memory { base: R10, index: Some((value, 4)), offset: 0 });
        asm.op(forms::LEA, R11, Place::Relative(Target::Label(start)));
        asm.op(Alu::Add.into_register().wide(true), R10, Place::Register(R11));
        asm.encode(forms::INDIRECT, forms::JMP, None, Place::Register(R10), Immediate::None);
    }

    fn memory_of(own: Own) -> Option<Memory> {
        match own {
            Own::Plain { place: Source::Memory(memory), .. }
            | Own::Arithmetic { source: Value::At(Source::Memory(memory)), .. } => Some(memory),
            _ => None,
        }
    }

    fn align_loop(asm: &mut Assembler, end: Label) {
        asm.align_loop(end);
    }

    fn emit_with_move(code: &mut Code, own: Own, from: PReg, to: PReg) -> bool {
        let sum = operations::as_address(code, own, from, to);
        sum.inspect(|&(address, wide)| code.asm.op(forms::LEA.wide(wide), to, address)).is_some()
    }

    fn overflow(own: Own) -> Option<Condition> {
        if let Own::Arithmetic { overflow, .. } = own { overflow } else { None }
    }

    fn undo(code: &mut Code, own: Own) {
        operations::undo(code, own);
    }
}

impl Code<'_> {
    fn place_of(&self, location: Location) -> Place {
        if let Location::Register(register) = location { Place::Register(register) } else { self.slot(location).into() }
    }

    pub(super) fn operand(&self, operand: u8) -> Place {
        self.place_of(self.location(operand))
    }

    pub(super) fn memory(&mut self, memory: Memory) -> Place {
        self.address(memory).into()
    }

    pub(super) fn place(&mut self, source: Source) -> Place {
        match source {
            Source::Operand(operand) => self.operand(operand),
            Source::Memory(memory) => self.memory(memory),
        }
    }

    /// Brings a far cell within reach. It stands apart from the jump, as nothing may break up an epilog.
    fn reach(&mut self, to: Destination) {
        if let Destination::Cell(index, _) = to
            && !self.is_near(index)
        {
            let address = self.address_of(index);
            self.asm.load_constant(RAX, address as i64);
        }
    }

    /// It follows [`Self::reach`].
    fn transfer(&mut self, to: Destination, is_call: bool) {
        let place = match to {
            Destination::Direct(index) => {
                let target = RelocationTarget::Code(self.address_of(index));
                return self.asm.transfer(is_call, Target::Outside(target));
            }
            Destination::Cell(index, offset) if self.is_near(index) => {
                self.memory(Memory::new(Base::Near(index), offset))
            }
            Destination::Cell(_, offset) => Place::at(RAX, offset),
            Destination::Operand(operand) => self.operand(operand),
            Destination::Through(operand, offset) => Place::at(self.register(operand), offset),
        };
        // The unwinder takes an indirect jump for the end of an epilog if it has the 64-bit prefix.
        let extension = if is_call { forms::CALL } else { forms::JMP };
        self.asm.encode(forms::INDIRECT.wide(!is_call), extension, None, place, Immediate::None);
    }
}
