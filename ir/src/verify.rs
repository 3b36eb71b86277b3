//! Checks the invariants of a function's reachable blocks.
//!
//! - Every entity that is named exists, and the regions form a tree.
//! - Plain edges stay within a funclet. Handler entries, and the blocks that follow a catch or a finally, are reached
//!   in no other way.
//! - Operands and results have the types that their operation documents.
//! - Parameters, the exception object and call results stand where the registers still hold them.
//! - In SSA form each variable has one definition, which dominates its uses, and each phi has one argument for each
//!   predecessor. No phi stands at a handler's entry.

use cranelift_entity::SecondaryMap;

use crate::{
    Address, Arg, BinaryOp, Block, Call, Dominators, FlowGraph, Function, HandlerKind, Inst, Op, ParamType, Region,
    RegionKind, Terminator, Test, Type, UnaryOp, Value, ValueKind,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct VerifyError(String);

type Verdict = Result<(), String>;

fn ensure(holds: bool, problem: &str) -> Verdict {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}

pub fn verify(function: &Function) -> Result<(), VerifyError> {
    entities_exist(function).map_err(VerifyError)?;
    let graph = FlowGraph::new(function);
    let mut entered: SecondaryMap<Block, bool> = SecondaryMap::new();
    let handlers = function.regions.keys().flat_map(|region| function.handlers(region));
    handlers.flat_map(|handler| handler.entries()).for_each(|entry| entered[entry] = true);
    for &block in &graph.order {
        let data = &function.blocks[block];
        for (index, inst) in data.insts.iter().enumerate() {
            types(function, inst)
                .and_then(|()| position(function, block, index, entered[block]))
                .map_err(|problem| VerifyError(format!("{block}, instruction {index} ({:?}): {problem}", inst.op)))?;
        }
        ensure(data.phis.is_empty() || function.is_ssa && !entered[block], "a phi cannot stand here")
            .and_then(|()| terminator(function, &graph, block, &entered))
            .map_err(|problem| VerifyError(format!("{block}: {problem}")))?;
    }
    if function.is_ssa { single_assignment(function, &graph).map_err(VerifyError) } else { Ok(()) }
}

fn entities_exist(function: &Function) -> Verdict {
    let regions = &function.regions;
    for (region, data) in regions {
        let named = match &data.kind {
            RegionKind::Root => region == Region::ROOT,
            RegionKind::Try(handlers) => handlers.iter().flat_map(|h| h.entries()).all(|b| function.blocks.is_valid(b)),
            RegionKind::Handler { of } | RegionKind::Filter { of } => regions.is_valid(*of),
        };
        ensure(named && regions.is_valid(data.parent), "a region names something that does not exist")?;
    }
    let is_rooted = |region| function.enclosing(region).nth(regions.len()).is_none();
    ensure(regions.keys().all(is_rooted), "the regions form a cycle")?;
    ensure(function.slots.values().all(|slot| function.layouts.is_valid(slot.layout)), "a slot has no layout")?;
    let mut passed = function.signature.params.iter().chain(&function.signature.result);
    let lacks_layout = |ty: &ParamType| matches!(*ty, ParamType::Struct(layout) if !function.layouts.is_valid(layout));
    ensure(!passed.any(lacks_layout), "a parameter or result has no layout")?;
    let mut homes = function.blocks.values().flat_map(|block| &block.phis).filter_map(|phi| phi.home);
    ensure(homes.all(|home| function.homes.is_valid(home)), "a phi names a home that does not exist")?;
    ensure(function.blocks.values().all(|block| regions.is_valid(block.region)), "a block has no region")?;
    let calls_try = |block: &crate::BlockData| match block.terminator {
        Terminator::CallFinally { of, .. } => regions.is_valid(of),
        _ => true,
    };
    ensure(function.blocks.values().all(calls_try), "a called finally does not exist")?;
    let exists = |kind| match kind {
        ValueKind::Symbol(symbol) => function.symbols.is_valid(symbol),
        ValueKind::SlotAddress(slot, _) => function.slots.is_valid(slot),
        ValueKind::Variable | ValueKind::Constant(_) => true,
    };
    ensure(function.values.values().all(|value| exists(value.kind)), "a value names something that does not exist")
}

fn alike(a: Type, b: Type) -> bool {
    a == b || a.is_pointer_sized() && b.is_pointer_sized()
}

fn test(function: &Function, test: Test) -> bool {
    alike(function.type_of(test.left), function.type_of(test.right))
}

fn address(function: &Function, address: Address) -> bool {
    let index_fits =
        address.index.is_none_or(|index| function.fits(index, Type::I32) || function.fits(index, Type::I64));
    function.type_of(address.base).is_pointer_sized() && index_fits && matches!(address.scale, 1 | 2 | 4 | 8)
}

fn call(function: &Function, call: &Call) -> bool {
    let in_slot = |(to, layout)| function.slot_of(Address::new(to, 0)).is_some() && function.layouts.is_valid(layout);
    call.args.iter().all(|arg| argument(function, arg)) && call.struct_result.is_none_or(in_slot)
}

fn argument(function: &Function, arg: &Arg) -> bool {
    match *arg {
        Arg::Value(_) => true,
        Arg::Placed(_, access, value) => alike(access.value_type(), function.type_of(value)),
        Arg::Struct(from, layout) | Arg::StackStruct(_, from, layout) => {
            function.type_of(from).is_pointer_sized() && function.layouts.is_valid(layout)
        }
    }
}

fn unary(op: UnaryOp, from: Type, to: Type) -> bool {
    use UnaryOp::*;
    let is_integer = |ty| matches!(ty, Type::I32 | Type::I64);
    match op {
        Neg => from == to && !to.is_gc(),
        Not | ByteSwap | PopCount | LeadingZeros | TrailingZeros => from == to && is_integer(to),
        Abs | Sqrt => from == to && to.is_float(),
        SignExtend8 | ZeroExtend8 | SignExtend16 | ZeroExtend16 => (from, to) == (Type::I32, Type::I32),
        SignExtend32 | ZeroExtend32 => (from, to) == (Type::I32, Type::I64),
        Truncate => from.is_pointer_sized() && to == Type::I32,
        SignedToFloat | UnsignedToFloat => is_integer(from) && to.is_float(),
        FloatToSigned | FloatToUnsigned => from.is_float() && is_integer(to),
        ConvertFloat => from.is_float() && to.is_float() && from != to,
        Bitcast => from.bytes() == to.bytes() && from.is_float() != to.is_float() && !from.is_gc() && !to.is_gc(),
        Retype => from.is_pointer_sized() && to.is_pointer_sized(),
    }
}

fn binary(function: &Function, op: BinaryOp, a: Value, b: Value, to: Type) -> bool {
    let (left, right) = (function.type_of(a), function.type_of(b));
    match op {
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div if to.is_float() => left == to && right == to,
        _ if to.is_float() => false,
        _ if op.is_shift() => alike(left, to) && right == Type::I32,
        BinaryOp::MulHigh | BinaryOp::MulHighUnsigned => {
            to == Type::I64 && function.fits(a, to) && function.fits(b, to)
        }
        _ => alike(left, to) && alike(right, to),
    }
}

fn types(function: &Function, inst: &Inst) -> Verdict {
    let ty = |value| function.type_of(value);
    let is_pointer = |value| ty(value).is_pointer_sized();
    let is_integer = |ty| matches!(ty, Type::I32 | Type::I64);
    let home = |home| function.homes.get(home).map(|data| data.ty);
    ensure(inst.dst.is_none_or(|dst| function.is_variable(dst)), "the destination is no variable")?;
    let well_typed = match (&inst.op, inst.dst.map(ty)) {
        (&Op::Copy(a), Some(to)) => function.fits(a, to),
        (&Op::Unary(op, a), Some(to)) => {
            unary(op, ty(a), to) || function.fits(a, Type::I64) && unary(op, Type::I64, to)
        }
        (&Op::Binary(op, a, b), Some(to)) => binary(function, op, a, b, to),
        (&Op::Checked(_, a, b), Some(to)) => alike(ty(a), to) && alike(ty(b), to) && !to.is_float(),
        (&Op::Compare(t), Some(Type::I32)) | (&Op::Check(t, _), None) => test(function, t),
        (&Op::Select(t, a, b), Some(to)) => {
            test(function, t) && function.fits(a, to) && function.fits(b, to) && !to.is_float()
        }
        (&Op::NullCheck(a), None) => is_pointer(a),
        (&Op::AddressOf(at), Some(to)) => address(function, at) && to.is_pointer_sized(),
        (&Op::Load(access, at, _), Some(to)) => address(function, at) && access.value_type() == to,
        (&Op::Store(access, at, value, _), None) => address(function, at) && alike(access.value_type(), ty(value)),
        (&Op::CopyBlock { to, from, layout }, None) => {
            address(function, to) && address(function, from) && function.layouts.is_valid(layout)
        }
        (&Op::ZeroBlock { to, layout }, None) => address(function, to) && function.layouts.is_valid(layout),
        (&Op::Atomic { address, value, .. }, Some(to)) => is_pointer(address) && is_integer(to) && alike(ty(value), to),
        (&Op::CompareExchange { address, expected, value }, Some(to)) => {
            is_pointer(address) && is_integer(to) && alike(ty(value), to) && alike(ty(expected), to)
        }
        (Op::Fence | Op::KeepAlive(_), None) | (Op::ExceptionObject, Some(Type::Ref)) => true,
        (Op::Incoming(_) | Op::CallResult(_), Some(_)) => true,
        (&Op::StackAlloc { bytes, .. }, Some(Type::I64)) => function.fits(bytes, Type::I64),
        (&Op::Bump { class, bytes, length, .. }, Some(Type::Ref)) => {
            [class, bytes].iter().all(|&value| function.fits(value, Type::I64))
                && length.is_none_or(|length| ty(length) == Type::I32)
        }
        (Op::Call(c), to) => call(function, c) && (to.is_none() || c.struct_result.is_none()),
        (&Op::Param(index), Some(to)) => function.signature.params.get(index as usize) == Some(&ParamType::Scalar(to)),
        (&Op::StructParam(index, slot), None) => {
            function.slots.is_valid(slot)
                && matches!(function.signature.params.get(index as usize), Some(ParamType::Struct(_)))
        }
        (&Op::Define(to, value), None) => home(to).is_some_and(|to| function.fits(value, to)),
        (&Op::Reload(from), Some(to)) => home(from) == Some(to),
        _ => false,
    };
    ensure(well_typed, "wrong types, or a missing or needless destination")
}

fn position(function: &Function, block: Block, index: usize, is_handler_entry: bool) -> Verdict {
    let data = &function.blocks[block];
    let is_param = |op: &Op| matches!(op, Op::Param(_) | Op::StructParam(..) | Op::Incoming(_));
    let previous = index.checked_sub(1).map(|index| &data.insts[index].op);
    match &data.insts[index].op {
        op if is_param(op) => ensure(block == Block::ENTRY && previous.is_none_or(is_param), "it must stand first"),
        Op::ExceptionObject => ensure(is_handler_entry && index == 0, "it must stand first in a handler"),
        Op::CallResult(_) => {
            ensure(matches!(previous, Some(Op::Call(_) | Op::CallResult(_))), "it must follow its call")
        }
        Op::StackAlloc { .. } => ensure(function.funclet_of(data.region) == Region::ROOT, "it stands in a handler"),
        _ => Ok(()),
    }
}

fn terminator(function: &Function, graph: &FlowGraph, block: Block, entered: &SecondaryMap<Block, bool>) -> Verdict {
    let data = &function.blocks[block];
    let region_of = |block: Block| function.blocks[block].region;
    let resumes_in = |next, region| graph.predecessors(next) == [block] && region_of(next) == region;
    let handler_is = |wanted: fn(HandlerKind) -> bool| match function.regions[data.region].kind {
        RegionKind::Handler { of } => function.handlers(of).iter().any(|handler| wanted(handler.kind)),
        _ => false,
    };
    let mut edges_fit = true;
    data.terminator.for_each_successor(|next| {
        let stays = function.funclet_of(region_of(next)) == function.funclet_of(data.region);
        edges_fit &= next != Block::ENTRY && !entered[next];
        edges_fit &= stays || matches!(data.terminator, Terminator::EndCatch { .. });
    });
    ensure(edges_fit, "an edge leads to an entry, or into another funclet")?;
    let holds = match &data.terminator {
        Terminator::Jump(_) | Terminator::Unreachable => true,
        Terminator::Branch { test: t, .. } => test(function, *t),
        Terminator::Switch { value, .. } => function.type_of(*value) == Type::I32,
        Terminator::Return(results) => {
            function.funclet_of(data.region) == Region::ROOT && results.iter().all(|arg| argument(function, arg))
        }
        Terminator::TailCall(c) => {
            call(function, c) && function.enclosing(data.region).all(|region| function.handlers(region).is_empty())
        }
        &Terminator::CallFinally { of, then } => {
            matches!(function.handlers(of), [handler] if handler.kind == HandlerKind::Finally)
                && data.region == function.regions[of].parent
                && resumes_in(then, data.region)
        }
        Terminator::EndFinally => handler_is(|kind| matches!(kind, HandlerKind::Finally | HandlerKind::Fault)),
        Terminator::EndFilter(value) => {
            matches!(function.regions[data.region].kind, RegionKind::Filter { .. })
                && function.type_of(*value) == Type::I32
        }
        &Terminator::EndCatch { resume } => {
            handler_is(|kind| matches!(kind, HandlerKind::Catch(_) | HandlerKind::Filter(_)))
                && resumes_in(resume, function.regions[data.region].parent)
        }
    };
    if holds { Ok(()) } else { Err(format!("{:?} has wrong types or stands in the wrong region", data.terminator)) }
}

fn single_assignment(function: &Function, graph: &FlowGraph) -> Verdict {
    let dominators = Dominators::new(graph);
    let mut defined_at: SecondaryMap<Value, Option<(Block, usize)>> = SecondaryMap::new();
    for &block in &graph.order {
        let data = &function.blocks[block];
        let insts = data.insts.iter().enumerate().filter_map(|(index, inst)| Some((inst.dst?, index + 1)));
        for (value, step) in data.phis.iter().map(|phi| (phi.dst, 0)).chain(insts) {
            if defined_at[value].replace((block, step)).is_some() {
                return Err(format!("{value} is defined twice"));
            }
        }
    }
    let mut undefined = None;
    let mut used = |value: Value, block: Block, step: usize| {
        let reaches = |(from, at)| if from == block { at < step } else { dominators.dominates(from, block) };
        if function.is_variable(value) && !defined_at[value].is_some_and(reaches) {
            undefined = Some(format!("{value} is used in {block}, which its definition does not dominate"));
        }
    };
    for &block in &graph.order {
        let data = &function.blocks[block];
        for phi in &data.phis {
            for &from in graph.predecessors(block) {
                let value = phi.arg(from).filter(|&value| function.fits(value, function.type_of(phi.dst)));
                used(value.ok_or_else(|| format!("{} has no fitting argument for {from}", phi.dst))?, from, usize::MAX);
            }
            ensure(phi.args.len() == graph.predecessors(block).len(), "a phi has an argument for no predecessor")?;
        }
        for (index, inst) in data.insts.iter().enumerate() {
            inst.op.for_each_use(|value| used(value, block, index + 1));
        }
        data.terminator.for_each_use(|value| used(value, block, usize::MAX));
    }
    undefined.map_or(Ok(()), Err)
}
