//! Before SSA form, replaces a variable that only ever holds one slot address with that address.

use cranelift_entity::EntityRef;
use ir::{Address, BinaryOp, Block, Dominators, FlowGraph, Function, Inst, Op, Type, UnaryOp, Value};

/// The slot address that an operation gives.
fn given(function: &mut Function, op: &Op) -> Option<Value> {
    let at = match *op {
        Op::Copy(value) | Op::Unary(UnaryOp::Retype, value) => Address::new(value, 0),
        Op::AddressOf(at) if at.index.is_none() => at,
        Op::Binary(BinaryOp::Add, base, offset) => Address::new(base, function.constant_of(offset)?.try_into().ok()?),
        _ => return None,
    };
    let (slot, offset) = function.slot_of(at)?;
    Some(function.slot_address(slot, offset))
}

pub(super) fn forward(function: &mut Function, graph: &FlowGraph) {
    let is_initial_zero = |function: &Function, block: Block, inst: &Inst| {
        block == Block::ENTRY && matches!(inst.op, Op::Copy(value) if function.constant_of(value) == Some(0))
    };
    let mut assignments = vec![0u8; function.values.len()];
    let mut has_candidate = false;
    for &block in &graph.order {
        for index in 0..function.blocks[block].insts.len() {
            let inst = &function.blocks[block].insts[index];
            let Some(dst) = inst.dst.filter(|&dst| matches!(function.type_of(dst), Type::Byref | Type::I64)) else {
                continue;
            };
            // A zero that comes first cannot reach a use which the other assignment dominates.
            if assignments[dst.index()] != 0 || !is_initial_zero(function, block, inst) {
                assignments[dst.index()] = assignments[dst.index()].saturating_add(1);
            }
            has_candidate =
                has_candidate || !matches!(inst.op, Op::Call(_)) && given(function, &inst.op.clone()).is_some();
        }
    }
    if !has_candidate {
        return;
    }
    let dominators = Dominators::new(graph);
    let mut holds: Vec<Option<(Value, Block)>> = vec![None; assignments.len()];
    let mut is_still_read = vec![false; assignments.len()];
    for &block in &graph.order {
        let mut replace = |value: &mut Value, holds: &[Option<(Value, Block)>]| match holds.get(value.index()) {
            Some(&Some((address, since))) if dominators.dominates(since, block) => *value = address,
            Some(_) => is_still_read[value.index()] = true,
            None => {}
        };
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for inst in &mut insts {
            inst.op.for_each_use_mut(|value| replace(value, &holds));
            if let Some(dst) = inst.dst.filter(|dst| assignments[dst.index()] == 1) {
                holds[dst.index()] = given(function, &inst.op).map(|address| (address, block));
            }
        }
        function.blocks[block].insts = insts;
        function.blocks[block].terminator.for_each_use_mut(|value| replace(value, &holds));
    }
    for &block in &graph.order {
        function.blocks[block]
            .insts
            .retain(|inst| inst.dst.is_none_or(|dst| holds[dst.index()].is_none() || is_still_read[dst.index()]));
    }
}
