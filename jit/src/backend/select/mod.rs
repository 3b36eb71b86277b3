//! Instruction selection: from placed SSA to machine instructions over virtual registers.

mod calls;
pub(crate) mod memory;
mod selector;

use cranelift_entity::EntityRef;
use ir::{Block, BlockData, Fault, Function, Op, Symbol, Terminator, Test, Type, Value};
use lsra::{InstKind, Operand, PReg, RegSet, Role, ThrowPoint, VReg};

use super::Isa;
use super::builder::{Builder, Lowered, read, read_anywhere, read_from, vreg_of_home, write_to};
use super::inst::{Destination, FixedArgument, Inst, InstOf};
use super::schedule::Schedule;
use crate::host::Helpers;
use crate::{Decline, Options};
pub(crate) use selector::{Operands, Selector, is_wide};

/// A target's part in selection. An `i32` result must have zeros in the upper half of its register.
pub(crate) trait Select: Isa {
    /// Whether the next instruction might take this operation in. It becomes [`Selector::pending`] if so.
    fn can_put_off(function: &Function, op: &Op) -> bool;

    /// Arithmetic, comparisons, checks, and the accesses that are ordered or atomic.
    fn operation(s: &mut Selector<Self>, op: &Op, dst: Option<Value>) -> Result<(), Decline>;

    fn branch(s: &mut Selector<Self>, test: Test, then: u32, otherwise: u32);

    /// The low half, with zeros above it.
    fn narrow(s: &mut Selector<Self>, to: VReg, from: VReg);

    /// Whether [`Inst::Constant`] can make a float that is not zero.
    fn makes_float(_ty: Type, _bits: i64) -> bool {
        false
    }
}

/// What the instructions refer to, and what they need of the frame.
#[derive(Default)]
pub(crate) struct Selected {
    pub symbols: Vec<Symbol>,
    pub data: Vec<u8>,
    /// The cases of each switch, and then its default.
    pub switches: Vec<Vec<u32>>,
    pub fixed_arguments: Vec<(PReg, FixedArgument)>,
    /// What the stub of each kind of fault calls.
    pub throwers: Vec<(Fault, Destination)>,
    /// How often each IR value is read.
    pub uses: Vec<u32>,
    /// Where the generic context arrives, if it must be kept.
    pub context_register: Option<PReg>,
    pub outgoing_bytes: u32,
    pub needs_frame: bool,
    pub moves_stack_pointer: bool,
    pub has_tail_calls: bool,
}

pub(super) fn run<T: Select>(
    function: &Function,
    schedule: &Schedule,
    helpers: Helpers,
    options: &Options,
) -> Result<(Lowered<InstOf<T>>, Selected), Decline> {
    let mut selector = Selector::<T>::new(Builder::new(function, schedule, options.eh), helpers, options.cpu);
    for scheduled in &schedule.blocks {
        select_block(&mut selector, scheduled.block)?;
        selector.out.finish_block();
    }
    Ok((selector.out.lowered, Selected { uses: selector.out.uses, ..selector.selected }))
}

fn select_block<T: Select>(s: &mut Selector<T>, block: Block) -> Result<(), Decline> {
    let data = &s.function.blocks[block];
    let mut rest = &data.insts[..];
    if block == Block::ENTRY {
        rest = calls::receive(s, rest);
    }
    for phi in &data.phis {
        let (to, from) = (s.out.vreg(phi.dst), s.out.phi_input(phi));
        s.copy(to, from);
    }
    while let [inst, following @ ..] = rest {
        rest = following;
        s.out.il_offset = inst.il_offset;
        match (&inst.op, inst.dst) {
            (Op::Call(call), dst) => rest = calls::call(s, call, dst, rest),
            (op, Some(dst)) if T::can_put_off(s.function, op) && is_only_read_next(s, dst, rest, data) => {
                s.flush();
                s.pending = Some((dst, op));
            }
            (op, _)
                if block == Block::ENTRY
                    && is_cleared_by_prolog(s, op, &data.insts[..data.insts.len() - rest.len() - 1]) => {}
            (op, dst) => select_op(s, op, dst)?,
        }
    }
    select_terminator(s, block)
}

/// The prolog clears each slot that holds a reference. `earlier` is all that has run since.
fn is_cleared_by_prolog<T: Select>(s: &Selector<T>, op: &Op, earlier: &[ir::Inst]) -> bool {
    const MAX_SCANNED: usize = 256;
    let function = s.function;
    let slot_of = |value: Value| function.slot_of(ir::Address::new(value, 0)).map(|(slot, _)| slot);
    let &Op::ZeroBlock { to, .. } = op else { return false };
    let Some(slot) = slot_of(to.base).filter(|_| earlier.len() <= MAX_SCANNED) else { return false };
    let mut is_touched = false;
    earlier.iter().for_each(|inst| inst.op.for_each_use(|value| is_touched |= slot_of(value) == Some(slot)));
    let data = function.slots[slot];
    !is_touched && data.role == ir::SlotRole::Local && function.layouts[data.layout].has_gc_fields()
}

/// Whether the one use of a value is an operand that the next instruction could take in.
fn is_only_read_next<T: Select>(s: &Selector<T>, value: Value, rest: &[ir::Inst], data: &BlockData) -> bool {
    let operands = match (rest.first().map(|next| &next.op), &data.terminator) {
        (Some(&Op::Binary(_, left, right)), _) => [left, right],
        (Some(&Op::Unary(_, operand)), _) => [operand; 2],
        (Some(Op::Check(test, _) | Op::Compare(test)), _) | (None, Terminator::Branch { test, .. }) => {
            [test.left, test.right]
        }
        _ => return false,
    };
    s.out.uses[value.index()] == 1 && operands.contains(&value)
}

fn select_op<T: Select>(s: &mut Selector<T>, op: &Op, dst: Option<Value>) -> Result<(), Decline> {
    match (op, dst) {
        (&Op::Copy(value), Some(dst)) => {
            let to = s.out.vreg(dst);
            s.assign(to, value);
        }
        (&Op::Define(home, value), _) => s.assign(vreg_of_home(home), value),
        (&Op::Reload(home), Some(dst)) => {
            let to = s.out.vreg(dst);
            s.copy(to, vreg_of_home(home));
        }
        (&Op::NullCheck(address), _) => memory::null_check(s, address),
        (&Op::AddressOf(address), Some(dst)) => {
            let to = s.out.vreg(dst);
            s.assign_address(to, address);
        }
        (&Op::Load(access, address, memory), dst) if !memory.volatile => {
            let to = s.destination(dst, access.value_type());
            s.load(to, access, address, memory.may_fault);
        }
        (&Op::Store(access, address, value, memory), _) if !memory.volatile => {
            memory::store(s, access, address, value, memory.may_fault)?
        }
        (&Op::CopyBlock { to, from, layout }, _) => memory::copy_block(s, to, from, layout)?,
        (&Op::ZeroBlock { to, layout }, _) => memory::zero_block(s, to, layout)?,
        (&Op::StackAlloc { bytes, zeroed }, dst) => memory::stack_alloc(s, dst, bytes, zeroed),
        (&Op::Bump { buffer, class, bytes, length }, Some(dst)) => memory::bump(s, dst, buffer, class, bytes, length),
        (&Op::KeepAlive(value), _) => {
            let vreg = s.register(value);
            s.out.push(Inst::Nothing, &[read_anywhere(vreg)]);
        }
        (Op::ExceptionObject, Some(dst)) => {
            let to = s.out.vreg(dst);
            s.out.push(Inst::Nothing, &[write_to(to, T::REGISTERS.exception_object)]);
        }
        (op, None) if !op.has_effect() => {}
        _ => T::operation(s, op, dst)?,
    }
    Ok(())
}

/// For a block that ends in a jump.
fn pass_phi_arguments<T: Select>(s: &mut Selector<T>, block: Block) {
    let function = s.function;
    let Terminator::Jump(next) = function.blocks[block].terminator else { return };
    for phi in function.blocks[next].phis.iter().filter(|phi| phi.home.is_none()) {
        let input = s.out.phi_input(phi);
        let found = phi.args.binary_search_by_key(&block, |&(from, _)| from);
        s.assign(input, phi.args[found.expect("the schedule has sorted an argument for each predecessor")].1);
    }
}

fn select_terminator<T: Select>(s: &mut Selector<T>, block: Block) -> Result<(), Decline> {
    let (function, schedule) = (s.function, s.out.schedule);
    let position = |block: Block| schedule.position[block];
    let leave = |s: &mut Selector<T>, inst: InstOf<T>, operands: &[Operand], resumes_dispatch: bool| {
        s.out.push_special(
            inst,
            operands,
            RegSet::ALL,
            InstKind::Plain,
            resumes_dispatch.then_some(ThrowPoint::InPlace),
        );
    };
    match &function.blocks[block].terminator {
        &Terminator::Jump(next) => {
            if !schedule.blocks[position(block) as usize].is_bare_back_edge {
                pass_phi_arguments(s, block);
            }
            s.out.push(Inst::Jump(position(next)), &[]);
        }
        &Terminator::Branch { test, then, otherwise } => {
            // What the next iteration needs does the exit no harm, and so the loop needs no second jump.
            let back_edges = [then, otherwise]
                .into_iter()
                .filter(|&edge| schedule.blocks[position(edge) as usize].is_bare_back_edge);
            back_edges.for_each(|edge| pass_phi_arguments(s, edge));
            T::branch(s, test, position(then), position(otherwise))
        }
        Terminator::Switch { value, cases, default } => {
            let inst = Inst::Switch(s.selected.switches.len() as u32);
            s.selected.switches.push(cases.iter().chain([default]).map(|&case| position(case)).collect());
            let value = Operand { role: Role::LateUse, ..read(s.register(*value)) };
            s.out.push_special(inst, &[value], T::REGISTERS.switch_clobbers, InstKind::Plain, None);
        }
        Terminator::Return(results) => {
            let place = |result: &ir::Arg| match *result {
                ir::Arg::Placed(place, _, value) => read_from(s.register(value), T::REGISTERS.result(place)),
                _ => unreachable!("results have been placed"),
            };
            let operands: smallvec::SmallVec<[Operand; 2]> = results.iter().map(place).collect();
            s.out.push(Inst::Return, &operands);
        }
        Terminator::TailCall(call) => calls::tail_call(s, call)?,
        Terminator::Unreachable => s.out.push(Inst::Unreachable, &[]),
        &Terminator::CallFinally { of, then } => {
            leave(
                s,
                Inst::CallFinally { finally: position(function.handlers(of)[0].entry), then: position(then) },
                &[],
                false,
            );
        }
        Terminator::EndFinally => leave(s, Inst::EndFunclet { resume: None }, &[], true),
        &Terminator::EndFilter(verdict) => {
            let verdict = s.register(verdict);
            leave(s, Inst::EndFunclet { resume: None }, &[read_from(verdict, T::REGISTERS.integer_results[0])], true);
        }
        &Terminator::EndCatch { resume } => leave(s, Inst::EndFunclet { resume: Some(position(resume)) }, &[], false),
    }
    Ok(())
}
