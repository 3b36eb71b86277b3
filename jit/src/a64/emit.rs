//! The code for moves, calls, jumps and exits.

use ir::Access;
use lsra::{Class, Kind, Location, PReg};

use super::assembler::{Assembler, Filling, State};
use super::forms::{self, Alu, Branch, Flags, Transfer};
use super::inst::{Condition, Inst, Own};
use super::registers::{FLOAT_SCRATCH, FP, REGISTERS, SP, X16, X17, ZR};
use super::{A64, frame, operations};
use crate::backend::assembler::{Assembled, Label};
use crate::backend::builder::type_of;
use crate::backend::emit::{self, Address, Emit, NULL_AREA_BYTES};
use crate::backend::frame::{Frame, Steps};
use crate::backend::inst::{Base, Destination, FixedArgument, Memory, SymbolIndex};
use crate::output::RelocationTarget;
use crate::{CpuFeatures, Decline};

pub(super) type Code<'a> = emit::Code<'a, A64>;

impl Emit for A64 {
    type Filling = Filling;
    type State = State;

    const NOP: &'static [u8] = &forms::NOP.0.to_le_bytes();
    const BREAKPOINT: &'static [u8] = &forms::BRK.0.to_le_bytes();

    fn assembler(_: CpuFeatures) -> Assembler {
        Assembler::with_state(State::default())
    }

    fn finish(asm: Assembler) -> Result<Assembled, Decline> {
        asm.finish()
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
                    code.asm.transfer_at(Transfer::LOAD_WORD, X17, SP, offset);
                    code.asm.transfer_at(Transfer::STORE_WORD, X17, FP, frame.locals.arguments + offset);
                }
                frame::epilog(&mut code.asm, frame);
                return go_to(code, to, false);
            }
            _ => return operations::emit(code, inst),
        }
        code.asm.word(forms::RET);
    }

    fn copy(code: &mut Code, kind: Kind, to: Location, from: Location) {
        let access = Access::from(type_of(kind));
        match (to, from) {
            _ if to == from => {}
            (Location::Register(to), Location::Register(from)) if kind.class() == Class::Float => {
                code.asm.op(forms::FMOV.double(access == Access::F64), &[to, from]);
            }
            (Location::Register(to), Location::Register(from)) => code.asm.copy(access.bytes() == 8, to, from),
            (Location::Register(to), from) => code.asm.transfer(Transfer::load(access), to, code.slot(from)),
            (to, Location::Register(from)) => code.asm.transfer(Transfer::store(access), from, code.slot(to)),
            _ => unreachable!("one side of a copy is a register"),
        }
    }

    fn store_constant(code: &mut Code, kind: Kind, to: Location, bits: i64) {
        let bytes = type_of(kind).bytes();
        let value = operations::value_to_store(&mut code.asm, bytes, bits);
        code.asm.transfer(Transfer::store_integer(bytes), value, code.slot(to));
    }

    fn swap(code: &mut Code, a: PReg, b: PReg) {
        let moves = |spare| [(spare, a), (a, b), (b, spare)].into_iter();
        match a.class() {
            Class::Integer => code.hidden(|code| moves(X16).for_each(|(to, from)| code.asm.copy(true, to, from))),
            Class::Float => {
                moves(FLOAT_SCRATCH[0]).for_each(|(to, from)| code.asm.op(forms::FMOV.double(true), &[to, from]))
            }
        }
    }

    fn fixed_argument(code: &mut Code, to: PReg, value: FixedArgument) {
        let memory = match value {
            FixedArgument::Constant(bits) => return code.asm.load_constant(to, bits),
            FixedArgument::Symbol(index) if !code.is_near(index) => return load_far_symbol(code, to, index),
            FixedArgument::Symbol(index) => Memory::new(Base::Near(index), 0),
            FixedArgument::Slot(slot, offset) => Memory::new(Base::Slot(slot), offset),
        };
        let address = code.address(memory);
        code.asm.load_address(to, address);
    }

    fn call(code: &mut Code, to: Destination) {
        go_to(code, to, true);
    }

    fn call_finally(asm: &mut Assembler, finally: Label) {
        asm.branch(Branch::CALL, finally);
    }

    fn resume_at(asm: &mut Assembler, resume: Label) {
        asm.address_of_label(REGISTERS.integer_results[0], resume);
    }

    fn jump(code: &mut Code, condition: Option<Condition>, to: Label) {
        let (branch, holds) = match condition {
            None => (Branch::ALWAYS, true),
            Some(Condition::Flags(flags)) => (Branch::on(flags), true),
            Some(Condition::Zero { operand, wide, holds }) => (Branch::if_zero(code.register(operand), wide), holds),
            Some(Condition::BitClear { operand, bit, holds }) => (Branch::if_clear(code.register(operand), bit), holds),
        };
        code.asm.branch(if holds { branch } else { branch.negated() }, to);
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn test_for_null(code: &mut Code, base: u8) -> Condition {
        if code.kind(base) == Kind::Reference {
            return Condition::Zero { operand: base, wide: true, holds: true };
        }
        let register = code.register(base);
        compare(&mut code.asm, true, register, NULL_AREA_BYTES.into());
        Condition::Flags(Flags::LOWER)
    }

    fn switch(code: &mut Code, table: u32, cases: u32, default: Label, start: Label) {
        let (value, asm) = (code.register(0), &mut code.asm);
        compare(asm, false, value, cases.into());
        asm.branch(Branch::on(Flags::LOWER.negated()), default);
        asm.load_address(X16, Address::Relative(RelocationTarget::Data(table)));
        asm.op(Transfer::load(Access::I32).indexed(true), &[X16, X16, value]);
        asm.address_of_label(X17, start);
        asm.op(Alu::Add.registers(true), &[X16, X16, X17]);
        asm.word(forms::BR.with(X16.number().into(), 5));
    }

    fn memory_of(own: Own) -> Option<Memory> {
        matches!(own, Own::Ordered(_)).then(|| Memory::new(Base::Operand(1), 0))
    }
}

fn compare(asm: &mut Assembler, wide: bool, register: PReg, constant: i64) {
    match Alu::Subs.immediate(wide, constant) {
        Some(word) => asm.op(word, &[ZR, register]),
        None => {
            asm.load_constant(X16, constant);
            asm.op(Alu::Subs.registers(wide), &[ZR, register, X16]);
        }
    }
}

/// The count of instructions follows only from how high the address is, so that listings stay comparable.
fn load_far_symbol(code: &mut Code, to: PReg, index: SymbolIndex) {
    for half in 0..4 {
        let bits = code.address_of(index) >> (16 * half);
        let word = if half == 0 { forms::MOVZ } else { forms::MOVK };
        code.asm.op(word.wide(true).with(half, 21).with((bits as u16).into(), 5), &[to]);
        if bits >> 16 == 0 {
            break;
        }
    }
}

/// A call or a jump.
fn go_to(code: &mut Code, to: Destination, is_call: bool) {
    let cell = match to {
        Destination::Direct(_) | Destination::Operand(_) => None,
        Destination::Cell(index, offset) if code.is_near(index) => {
            Some(code.address(Memory::new(Base::Near(index), offset)))
        }
        Destination::Cell(index, offset) => {
            load_far_symbol(code, X17, index);
            Some(Address::at(X17, offset))
        }
        Destination::Through(operand, offset) => Some(Address::at(code.register(operand), offset)),
    };
    if let Some(cell) = cell {
        code.asm.transfer(Transfer::LOAD_WORD, X16, cell);
    }
    if is_call {
        code.before_call();
    }
    let target = match to {
        Destination::Direct(index) => {
            let address = code.address_of(index);
            return code.asm.branch_out(if is_call { forms::BL } else { forms::B }, address);
        }
        Destination::Operand(operand) => code.register(operand),
        Destination::Cell(..) | Destination::Through(..) => X16,
    };
    code.asm.word(if is_call { forms::BLR } else { forms::BR }.with(target.number().into(), 5));
}
