//! Removes the instructions, phis and handlers that nothing needs.

use cranelift_entity::EntityRef;
use ir::{Block, FlowGraph, Function, Op, Value};

#[derive(Clone, Copy)]
enum Definition {
    None,
    Inst(Block, u32),
    Phi(Block, u32),
}

pub(crate) fn remove_dead_code(function: &mut Function) {
    sweep(function, &FlowGraph::new(function));
    // A handler that has become empty takes the definitions for its sake along.
    let graph = super::simplify_flow(function);
    if eh::remove_unseen_definitions(function, &graph) {
        sweep(function, &graph);
    }
}

fn sweep(function: &mut Function, graph: &FlowGraph) {
    let mut definitions = vec![Definition::None; function.values.len()];
    let mut pending: Vec<Value> = Vec::with_capacity(function.values.len());
    for &block in &graph.order {
        let data = &function.blocks[block];
        data.phis.iter().zip(0..).for_each(|(phi, index)| definitions[phi.dst.index()] = Definition::Phi(block, index));
        for (inst, index) in data.insts.iter().zip(0..) {
            if inst.op.has_effect() {
                inst.op.for_each_use(|value| pending.push(value));
            } else if let Some(dst) = inst.dst {
                definitions[dst.index()] = Definition::Inst(block, index);
            }
        }
        data.terminator.for_each_use(|value| pending.push(value));
    }
    let mut is_needed = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        match (std::mem::replace(&mut is_needed[value.index()], true), definitions[value.index()]) {
            (false, Definition::Inst(block, index)) => {
                function.blocks[block].insts[index as usize].op.for_each_use(|value| pending.push(value))
            }
            (false, Definition::Phi(block, index)) => {
                pending.extend(function.blocks[block].phis[index as usize].args.iter().map(|&(_, arg)| arg))
            }
            _ => {}
        }
    }
    for &block in &graph.order {
        let data = &mut function.blocks[block];
        data.phis.retain(|phi| is_needed[phi.dst.index()]);
        data.insts.retain_mut(|inst| {
            let is_used = inst.dst.is_some_and(|dst| is_needed[dst.index()]);
            if !is_used && matches!(inst.op, Op::Call(_)) {
                inst.dst = None;
            }
            is_used || inst.op.has_effect()
        });
    }
}
