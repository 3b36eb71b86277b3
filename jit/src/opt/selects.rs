//! If-conversion: a branch that only chooses between two cheap values becomes a conditional move.
//!
//! Loops keep their branches, where prediction works best and a move would lengthen the chain between iterations.

use ir::{Block, Dominators, FlowGraph, Function, Inst, Loops, Op, Terminator, Type};

use super::hoisting::can_run_early;
use super::rules;

pub(crate) fn convert_ifs(function: &mut Function) {
    let graph = FlowGraph::new(function);
    let loops = graph.has_cycle().then(|| Loops::new(&graph, &Dominators::new(&graph)));
    for &block in &graph.order {
        let Terminator::Branch { test, then, otherwise } = function.blocks[block].terminator else { continue };
        let ((from_then, join), (from_otherwise, other_join)) =
            (arm(function, &graph, block, then), arm(function, &graph, block, otherwise));
        let [phi] = &function.blocks[join].phis[..] else { continue };
        let (dst, ty) = (phi.dst, function.type_of(phi.dst));
        let Some((if_true, if_false)) = phi.arg(from_then).zip(phi.arg(from_otherwise)) else { continue };
        if join != other_join || from_then == from_otherwise || ty.is_float() || phi.home.is_some() {
            continue;
        }
        let op = match (function.constant_of(if_true), function.constant_of(if_false)) {
            (Some(1), Some(0)) if ty == Type::I32 => Op::Compare(test),
            (Some(0), Some(1)) if ty == Type::I32 => Op::Compare(rules::negated(function, test)),
            _ if loops.as_ref().is_some_and(|loops| loops.innermost(block).is_some()) => continue,
            _ => Op::Select(test, if_true, if_false),
        };
        for arm in [from_then, from_otherwise].into_iter().filter(|&arm| arm != block) {
            let mut insts = std::mem::take(&mut function.blocks[arm].insts);
            function.blocks[block].insts.append(&mut insts);
        }
        let chosen = function.add_variable(ty, function.values[dst].origin);
        let data = &mut function.blocks[block];
        data.insts.push(Inst { dst: Some(chosen), op, il_offset: data.insts.last().map_or(0, |inst| inst.il_offset) });
        data.terminator = Terminator::Jump(join);
        let args = &mut function.blocks[join].phis[0].args;
        args.retain(|(from, _)| ![from_then, from_otherwise].contains(from));
        args.push((block, chosen));
    }
}

/// The last edge of one way out of a branch, after a block with one cheap instruction at most.
fn arm(function: &Function, graph: &FlowGraph, branch: Block, first: Block) -> (Block, Block) {
    let data = &function.blocks[first];
    let is_cheap = data.insts.len() <= 1 && data.insts.iter().all(|inst| can_run_early(function, inst));
    match data.terminator {
        Terminator::Jump(join)
            if is_cheap
                && !data.cold
                && data.phis.is_empty()
                && graph.predecessors(first).len() == 1
                && data.region == function.blocks[branch].region =>
        {
            (first, join)
        }
        _ => (branch, first),
    }
}
