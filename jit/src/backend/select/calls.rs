//! Calls, and the receiving of parameters.

use cranelift_entity::EntityRef;
use ir::{Arg, Call, Callee, Op, Place, Type, Value, ValueKind};
use lsra::{InstKind, PReg, RegSet, ThrowPoint, VReg};
use smallvec::SmallVec;

use super::memory::{self, Target};
use super::{Operands, Select, Selector};
use crate::Decline;
use crate::abi::Passing;
use crate::backend::CallShape;
use crate::backend::builder::{read_from, write, write_to};
use crate::backend::inst::{Base, Destination, FixedArgument, Inst, Memory};
use crate::host::Helper;

/// The `i32` values that arrive with an undefined upper half and need it cleared, each with where it arrives.
type Dirty = SmallVec<[(Value, VReg); 2]>;

fn arrive<T: Select>(s: &mut Selector<T>, dst: Value, register: PReg, operands: &mut Operands, dirty: &mut Dirty) {
    let is_dirty = s.function.type_of(dst) == Type::I32 && s.out.is_widened[dst.index()];
    let vreg = if is_dirty { s.out.temporary(Type::I32) } else { s.out.vreg(dst) };
    dirty.extend(is_dirty.then_some((dst, vreg)));
    operands.add(write_to(vreg, register));
}

fn clean<T: Select>(s: &mut Selector<T>, dirty: Dirty) {
    for (dst, from) in dirty {
        let to = s.out.vreg(dst);
        T::narrow(s, to, from);
    }
}

/// Picks up the parameters at the start of the entry block, and gives the instructions after them.
pub(super) fn receive<'a, T: Select>(s: &mut Selector<T>, insts: &'a [ir::Inst]) -> &'a [ir::Inst] {
    let own = T::CONVENTION.assign_own(s.function);
    let shape =
        CallShape { has_this: s.function.signature.has_this, has_buffer: matches!(own.result, Some(Passing::Buffer)) };
    let (params, rest) = insts.split_at(insts.iter().take_while(|inst| matches!(inst.op, Op::Incoming(_))).count());
    let params = params
        .iter()
        .filter_map(|inst| if let Op::Incoming(place) = inst.op { Some((inst.dst?, place)) } else { None });
    let (mut operands, mut dirty) = (Operands::default(), Dirty::new());
    for (dst, place) in params.clone() {
        s.return_buffer = s.return_buffer.or((place == Place::ReturnBuffer).then_some(dst));
        T::argument_register(place, shape)
            .into_iter()
            .for_each(|register| arrive(s, dst, register, &mut operands, &mut dirty));
    }
    s.push(Inst::Nothing, &operands);
    for (dst, place) in params {
        if let Place::Stack(offset) = place {
            let (to, from) = (s.out.vreg(dst), Memory::new(Base::IncomingArguments, offset as i32));
            s.out.push(Inst::Load(s.function.type_of(dst).into(), from), &[write(to)]);
        }
    }
    s.selected.context_register = s.function.kept_context.map(|param| {
        let place = if let Passing::Scalar(place) = own.params[param as usize] { Some(place) } else { None };
        place.and_then(|place| T::argument_register(place, shape)).expect("the context is among the first arguments")
    });
    s.selected.needs_frame |= own.stack_bytes != 0;
    s.out.push(Inst::EndProlog, &[]);
    clean(s, dirty);
    rest
}

fn fixed_argument(function: &ir::Function, value: Value) -> Option<FixedArgument> {
    match (function.values[value].kind, function.type_of(value)) {
        (ValueKind::Variable, _) | (_, Type::F32 | Type::F64) => None,
        (ValueKind::Constant(bits), Type::I32) => Some(FixedArgument::Constant((bits as u32).into())),
        (ValueKind::Constant(bits), _) => Some(FixedArgument::Constant(bits)),
        (ValueKind::Symbol(symbol), _) => Some(FixedArgument::Symbol(symbol.as_u32())),
        (ValueKind::SlotAddress(slot, offset), _) => Some(FixedArgument::Slot(slot, offset)),
    }
}

/// Stores the stack arguments, and adds the others to `operands`.
fn pass_arguments<T: Select>(s: &mut Selector<T>, call: &Call, is_tail: bool, operands: &mut Operands) {
    let function = s.function;
    let has_buffer = call.args.iter().any(|arg| matches!(arg, Arg::Placed(Place::ReturnBuffer, ..)));
    let shape = CallShape { has_this: call.has_this, has_buffer };
    let hides_reference = |arg: &Arg| match *arg {
        Arg::Placed(Place::Stack(_), access, _) => access.value_type().is_gc(),
        Arg::StackStruct(_, _, layout) => function.layouts[layout].has_gc_fields(),
        _ => false,
    };
    if call.args.iter().any(hides_reference) {
        s.out.push(Inst::HideReferences, &[]);
    }
    for &arg in &call.args {
        match arg {
            Arg::Placed(Place::Stack(offset), access, value) => {
                memory::store_without_barrier(s, access, Target::Argument(offset), value, false);
            }
            Arg::StackStruct(offset, address, layout) => {
                memory::copy_without_barriers(s, Target::Argument(offset), ir::Address::new(address, 0), layout);
            }
            _ => {}
        }
    }
    for &arg in &call.args {
        if let Arg::Placed(place, _, value) = arg
            && let Some(register) = T::argument_register(place, shape)
        {
            match fixed_argument(function, value).filter(|_| !is_tail) {
                Some(argument) => s.selected.fixed_arguments.push((register, argument)),
                None => _ = operands.add(read_from(s.register(value), register)),
            }
        }
    }
    s.selected.outgoing_bytes = s.selected.outgoing_bytes.max(call.stack_bytes(s.function));
}

fn destination<T: Select>(s: &mut Selector<T>, callee: Callee, operands: &mut Operands) -> Destination {
    let mut in_register = |s: &mut Selector<T>, value: Value, register: PReg| {
        let vreg = s.register(value);
        operands.add(read_from(vreg, register))
    };
    let (Callee::Code(value) | Callee::Cell(value, _) | Callee::Dispatch(value)) = callee;
    match (callee, s.function.values[value].kind) {
        (Callee::Code(_), ValueKind::Symbol(symbol)) => Destination::Direct(symbol.as_u32()),
        (Callee::Cell(_, offset), ValueKind::Symbol(symbol)) => Destination::Cell(symbol.as_u32(), offset),
        (Callee::Code(_), _) => Destination::Operand(in_register(s, value, T::REGISTERS.call_target)),
        (Callee::Cell(_, offset), _) => Destination::Through(in_register(s, value, T::REGISTERS.call_target), offset),
        (Callee::Dispatch(_), _) => Destination::Through(in_register(s, value, T::REGISTERS.dispatch_cell), 0),
    }
}

/// It takes the call's further results from the start of `rest`, and gives the instructions after them.
pub(super) fn call<'a, T: Select>(
    s: &mut Selector<T>,
    call: &Call,
    dst: Option<Value>,
    mut rest: &'a [ir::Inst],
) -> &'a [ir::Inst] {
    let (mut operands, mut dirty) = (Operands::default(), Dirty::new());
    if let Some(dst) = dst {
        let place = if s.function.type_of(dst).is_float() { Place::Float(0) } else { Place::Integer(0) };
        arrive(s, dst, T::REGISTERS.result(place), &mut operands, &mut dirty);
    }
    while let [ir::Inst { dst, op: Op::CallResult(place), .. }, following @ ..] = rest {
        dst.iter().for_each(|&dst| arrive(s, dst, T::REGISTERS.result(*place), &mut operands, &mut dirty));
        rest = following;
    }
    let first_fixed = s.selected.fixed_arguments.len() as u32;
    pass_arguments(s, call, false, &mut operands);
    let inst =
        Inst::Call(destination(s, call.callee, &mut operands), (first_fixed, s.selected.fixed_arguments.len() as u32));
    s.selected.needs_frame = true;
    s.out.push_special(
        inst,
        &operands.list,
        T::REGISTERS.callee_saved.complement(),
        InstKind::Plain,
        Some(ThrowPoint::InPlace),
    );
    clean(s, dirty);
    rest
}

pub(super) fn tail_call<T: Select>(s: &mut Selector<T>, call: &Call) -> Result<(), Decline> {
    let mut operands = Operands::default();
    pass_arguments(s, call, true, &mut operands);
    if call.stack_bytes(s.function) > T::CONVENTION.assign_own(s.function).stack_bytes {
        return Err(Decline::invalid("a jump to a method with more stack arguments"));
    }
    let inst =
        Inst::TailCall { to: destination(s, call.callee, &mut operands), stack_bytes: call.stack_bytes(s.function) };
    s.selected.has_tail_calls = true;
    s.out.push_special(inst, &operands.list, RegSet::NONE, InstKind::Plain, None);
    Ok(())
}

/// A helper with no result, which throws only if `faults`.
pub(super) fn helper<T: Select>(
    s: &mut Selector<T>,
    helper: Helper,
    arguments: &[VReg],
    faults: bool,
) -> Result<(), Decline> {
    let registers = (0..).map_while(|number| T::argument_register(Place::Integer(number), CallShape::default()));
    let operands: SmallVec<[_; 3]> =
        arguments.iter().zip(registers).map(|(&vreg, register)| read_from(vreg, register)).collect();
    let inst = Inst::Call(s.helper(helper)?, (0, 0));
    s.selected.needs_frame = true;
    s.out.push_special(
        inst,
        &operands,
        T::REGISTERS.callee_saved.complement(),
        InstKind::Plain,
        faults.then_some(ThrowPoint::InPlace),
    );
    Ok(())
}
