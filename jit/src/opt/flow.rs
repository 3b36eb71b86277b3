//! Tidies the flow graph, in SSA form or before it: decided branches, empty blocks, chains and idle handlers.

use ir::{Block, Cond, FlowGraph, Function, Inst, Op, Terminator, Test, Type};

use crate::fold;

/// Up to this many cases, comparisons beat a jump table.
const MAX_COMPARED_CASES: usize = 4;
/// An empty loop has no end, and a longer chain is finished by the next run.
const MAX_FORWARDING: usize = 16;

/// Returns the graph as it leaves it.
pub(crate) fn simplify_flow(function: &mut Function) -> FlowGraph {
    for block in function.blocks.keys() {
        simplify_terminator(function, block);
    }
    let mut graph = FlowGraph::new(function);
    if merge_chains(function, &graph) {
        graph = FlowGraph::new(function);
    }
    if eh::remove_idle_handlers(function, &graph) {
        merge_chains(function, &FlowGraph::new(function));
        graph = FlowGraph::new(function);
    }
    graph
}

fn forwarded(function: &Function, mut block: Block) -> Block {
    for _ in 0..MAX_FORWARDING {
        let data = &function.blocks[block];
        match data.terminator {
            // With two ways into its try, a catch that comes back would give a loop a second entry.
            Terminator::Jump(next)
                if function.is_ssa && !function.is_within(data.region, function.blocks[next].region) =>
            {
                break;
            }
            Terminator::Jump(next)
                if data.insts.is_empty()
                    && data.phis.is_empty()
                    && function.blocks[next].phis.is_empty()
                    && data.cold <= function.blocks[next].cold =>
            {
                block = next
            }
            _ => break,
        }
    }
    block
}

fn simplify_terminator(function: &mut Function, block: Block) {
    let mut terminator = std::mem::replace(&mut function.blocks[block].terminator, Terminator::Unreachable);
    if !terminator.leaves_funclet() {
        terminator.for_each_successor_mut(|next| *next = forwarded(function, *next));
    }
    function.blocks[block].terminator = match terminator {
        Terminator::Switch { value, cases, default }
            if !function.is_ssa
                && function.is_variable(value)
                && cases.iter().filter(|&&case| case != default).count() <= MAX_COMPARED_CASES =>
        {
            let mut chain = Terminator::Jump(default);
            for (number, &then) in cases.iter().enumerate().rev().filter(|&(_, &case)| case != default) {
                let otherwise = function.add_block(function.blocks[block].region);
                function.blocks[otherwise].terminator = chain;
                chain = Terminator::Branch {
                    test: Test::new(Cond::Eq, value, function.constant(Type::I32, number as i64)),
                    then,
                    otherwise,
                };
            }
            chain
        }
        other => decided(function, &other).map_or(other, Terminator::Jump),
    };
}

/// The one successor that a branch or switch can take.
pub(super) fn decided(function: &Function, terminator: &Terminator) -> Option<Block> {
    match *terminator {
        Terminator::Branch { then, otherwise, .. } if then == otherwise => Some(then),
        Terminator::Branch { test, then, otherwise } => {
            Some(if fold::test(function, test)? { then } else { otherwise })
        }
        Terminator::Switch { value, ref cases, default } => {
            Some(*cases.get(function.constant_of(value)? as u32 as usize).unwrap_or(&default))
        }
        _ => None,
    }
}

/// Drops the phi arguments of edges that are gone.
pub(super) fn prune_phis(function: &mut Function, graph: &FlowGraph) {
    for &block in &graph.order {
        let predecessors = graph.predecessors(block);
        for phi in function.blocks[block].phis.iter_mut().filter(|phi| phi.args.len() != predecessors.len()) {
            phi.args.retain(|&(from, _)| graph.is_reachable(from) && graph.successors(from).contains(&block));
        }
    }
}

/// Returns whether it merged any.
fn merge_chains(function: &mut Function, graph: &FlowGraph) -> bool {
    prune_phis(function, graph);
    let mut has_merged = false;
    for &block in &graph.order {
        while let Terminator::Jump(next) = function.blocks[block].terminator
            && graph.predecessors(next).len() == 1
            && function.blocks[next].region == function.blocks[block].region
            && next != block
        {
            let absorbed = &mut function.blocks[next];
            let (phis, mut insts, cold) =
                (std::mem::take(&mut absorbed.phis), std::mem::take(&mut absorbed.insts), absorbed.cold);
            let terminator = std::mem::replace(&mut absorbed.terminator, Terminator::Unreachable);
            if function.is_ssa {
                terminator.for_each_successor(|after| function.replace_predecessor(after, next, block));
            }
            let data = &mut function.blocks[block];
            let il_offset = insts.first().or(data.insts.last()).map_or(0, |inst| inst.il_offset);
            data.insts.extend(phis.iter().map(|phi| Inst {
                dst: Some(phi.dst),
                op: Op::Copy(phi.args[0].1),
                il_offset,
            }));
            data.insts.append(&mut insts);
            (data.terminator, data.cold, has_merged) = (terminator, data.cold || cold, true);
        }
    }
    has_merged
}
