//! Moves invariant arithmetic out of loops. It cannot fault, so it may run even where the loop would have skipped it.

use cranelift_entity::EntityRef;
use ir::{Block, Dominators, FlowGraph, Function, Inst, Loops, Op, Terminator, Value};

/// Each hoisted value holds a register for the whole loop.
const MAX_HOISTED: usize = 6;

pub(crate) fn hoist_invariants(function: &mut Function) {
    let graph = FlowGraph::new(function);
    if !graph.has_cycle() {
        return;
    }
    let loops = Loops::new(&graph, &Dominators::new(&graph));
    let mut defined_in: Vec<Option<Block>> = vec![None; function.values.len()];
    for &block in &graph.order {
        let data = &function.blocks[block];
        let defined = data.phis.iter().map(|phi| phi.dst).chain(data.insts.iter().filter_map(|inst| inst.dst));
        defined.for_each(|value| defined_in[value.index()] = Some(block));
    }
    for (id, data) in &loops.all {
        let mut entries = graph.predecessors(data.header).iter().copied().filter(|&from| !loops.contains(id, from));
        let (Some(entry), None) = (entries.next(), entries.next()) else { continue };
        let own: Vec<Block> = data
            .blocks
            .iter()
            .copied()
            .filter(|&block| loops.innermost(block) == Some(id) && !function.blocks[block].cold)
            .collect();
        // Across a call the value would only be reloaded instead of computed.
        let stays_in_registers =
            |&block: &Block| function.blocks[block].insts.iter().all(|inst| !matches!(inst.op, Op::Call(_)));
        if !own.iter().all(stays_in_registers) || function.blocks[entry].terminator.leaves_funclet() {
            continue;
        }
        let mut hoisted: Vec<Inst> = Vec::new();
        for block in own {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            insts.retain(|inst| {
                let mut is_invariant = hoisted.len() < MAX_HOISTED && can_run_early(function, inst);
                inst.op.for_each_use(|value| {
                    is_invariant &= defined_in[value.index()].is_none_or(|home| !loops.contains(id, home))
                });
                if let Some(dst) = inst.dst.filter(|_| is_invariant) {
                    defined_in[dst.index()] = Some(entry);
                    hoisted.push(inst.clone());
                }
                !is_invariant
            });
            function.blocks[block].insts = insts;
        }
        if !hoisted.is_empty() {
            let is_only_way = function.blocks[entry].terminator == Terminator::Jump(data.header);
            let preheader = if is_only_way {
                entry
            } else {
                function.split_edge(entry, data.header, function.blocks[entry].region)
            };
            function.blocks[preheader].insts.append(&mut hoisted);
        }
    }
}

/// A division may trap, and a pointer that was never meant to be computed may lie outside its object.
pub(super) fn can_run_early(function: &Function, inst: &Inst) -> bool {
    let is_number = |value: Value| !function.type_of(value).is_gc();
    inst.dst.is_some_and(is_number)
        && match inst.op {
            Op::Unary(_, value) => is_number(value),
            Op::Binary(op, left, right) => {
                is_number(left) && is_number(right) && (!op.is_division() || function.type_of(left).is_float())
            }
            _ => false,
        }
}
