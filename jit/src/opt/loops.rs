//! Loop inversion and peeling, before SSA form. Both copy the start of a loop out in front of it.
//!
//! Inversion copies the exit test, which leaves the original at the bottom. Peeling copies a whole iteration, so that
//! value numbering finds each invariant load and check already done, with its fault in the place where it belongs.

use cranelift_entity::EntityRef;
use ir::{Address, BitSet, Block, Dominators, FlowGraph, Function, Loop, Loops, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use super::memory::{self, Classes};

const MAX_INVERTED_INSTS: usize = 40;
const MAX_SPREAD_INSTS: usize = 6;
const MAX_SPREAD_COPIES: usize = 8;
const MAX_PEELED_INSTS: usize = 120;

struct Analysis {
    graph: FlowGraph,
    dominators: Dominators,
    loops: Loops,
}

impl Analysis {
    /// `None` if there is no loop.
    fn new(function: &Function) -> Option<Self> {
        let graph = FlowGraph::new(function);
        graph.has_cycle().then(|| {
            let dominators = Dominators::new(&graph);
            Self { loops: Loops::new(&graph, &dominators), graph, dominators }
        })
    }

    fn latches(&self, id: Loop) -> impl Iterator<Item = Block> + '_ {
        self.graph
            .predecessors(self.loops.all[id].header)
            .iter()
            .copied()
            .filter(move |&from| self.loops.contains(id, from))
    }

    /// Sends the loop's entries into a copy of `blocks`, which start with its header.
    fn copy_in_front(&self, function: &mut Function, id: Loop, blocks: &[Block]) {
        let (header, copies) = (self.loops.all[id].header, function.copy_blocks(blocks));
        copies.values().for_each(|&copy| function.redirect(copy, copies[&header], header));
        for &from in self.graph.predecessors(header).iter().filter(|&&from| !self.loops.contains(id, from)) {
            function.redirect(from, header, copies[&header]);
        }
    }
}

pub(crate) fn invert_and_peel_loops(function: &mut Function) {
    let Some(analysis) = Analysis::new(function) else { return };
    // Outer loops come first, and a copy takes no part of an inner loop, so the analysis holds for each in turn.
    let tests: Vec<(Loop, Vec<Block>)> =
        analysis.loops.all.keys().rev().filter_map(|id| Some((id, exit_test(function, &analysis, id)?))).collect();
    let mut is_entered_anew = BitSet::new(function.blocks.len());
    for (id, test) in tests {
        // A copy that leads straight to another header is an entry that the analysis does not know.
        if !is_entered_anew.contains(test[0].index()) {
            test.iter()
                .flat_map(|&block| analysis.graph.successors(block))
                .for_each(|next| _ = is_entered_anew.insert(next.index()));
            analysis.copy_in_front(function, id, &test);
        }
    }
    let Some(analysis) = Analysis::new(function) else { return };
    let mut is_entered_anew = BitSet::new(function.blocks.len());
    for (id, data) in analysis.loops.all.iter().rev() {
        if data.is_innermost
            && !is_entered_anew.contains(data.header.index())
            && gains_by_peeling(function, &analysis, id)
        {
            data.blocks
                .iter()
                .flat_map(|&block| analysis.graph.successors(block))
                .for_each(|next| _ = is_entered_anew.insert(next.index()));
            analysis.copy_in_front(function, id, &data.blocks);
        }
    }
    analysis.loops.all.keys().for_each(|id| spread_latch(function, &analysis, id));
    super::simplify_flow(function);
}

/// Gives each arm of the body its own copy of a short bottom test, which saves the arm a jump.
fn spread_latch(function: &mut Function, analysis: &Analysis, id: Loop) {
    for latch in analysis.latches(id).filter(|&latch| latch != analysis.loops.all[id].header) {
        let (data, arms) = (function.blocks[latch].clone(), analysis.graph.predecessors(latch));
        let is_short =
            data.insts.len() <= MAX_SPREAD_INSTS && data.insts.iter().all(|inst| !matches!(inst.op, Op::Call(_)));
        if !is_short || !matches!(data.terminator, Terminator::Branch { .. }) || arms.len() < 2 {
            continue;
        }
        for &arm in arms.iter().take(MAX_SPREAD_COPIES) {
            let from = &function.blocks[arm];
            if from.region == data.region && !from.cold && !from.terminator.leaves_funclet() {
                let copy = function.blocks.push(data.clone());
                function.redirect(arm, latch, copy);
            }
        }
    }
}

fn is_cold(function: &Function, block: Block) -> bool {
    function.blocks[block].cold || function.blocks[block].terminator == Terminator::Unreachable
}

/// The blocks from the header to the first real exit, if they run one after the other and the loop goes on after them.
fn exit_test(function: &Function, analysis: &Analysis, id: Loop) -> Option<Vec<Block>> {
    let (loops, header) = (&analysis.loops, analysis.loops.all[id].header);
    let is_exit = |block: Block| !loops.contains(id, block) && !is_cold(function, block);
    let tests_at_bottom = |latch: Block| match function.blocks[latch].terminator {
        Terminator::Branch { then, otherwise, .. } => is_exit(then) || is_exit(otherwise),
        _ => false,
    };
    if is_cold(function, header) || analysis.latches(id).all(tests_at_bottom) {
        return None;
    }
    let (mut test, mut size) = (vec![header], 0);
    loop {
        let data = &function.blocks[test[test.len() - 1]];
        size += data.insts.len() + 1;
        let (next, other) = match data.terminator {
            _ if size > MAX_INVERTED_INSTS || data.region != function.blocks[header].region => return None,
            Terminator::Jump(next) => (next, None),
            Terminator::Branch { then, otherwise, .. } if !loops.contains(id, otherwise) => (then, Some(otherwise)),
            Terminator::Branch { then, otherwise, .. } if !loops.contains(id, then) => (otherwise, Some(then)),
            _ => return None,
        };
        // The next block becomes the header, so it must not be one already, and no handler may come back around it.
        if analysis.graph.predecessors(next).len() != 1 {
            return None;
        }
        if other.is_some_and(is_exit) {
            return Some(test);
        }
        test.push(next);
    }
}

/// Whether each iteration repeats a load that nothing in the loop can change, and that is not made before it.
fn gains_by_peeling(function: &Function, analysis: &Analysis, id: Loop) -> bool {
    let data = &analysis.loops.all[id];
    let insts = || data.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    let funclet = |block: Block| function.funclet_of(function.blocks[block].region);
    let is_plain =
        |&block: &Block| !function.blocks[block].terminator.leaves_funclet() && funclet(block) == ir::Region::ROOT;
    let calls = |&block: &Block| {
        !is_cold(function, block) && function.blocks[block].insts.iter().any(|inst| matches!(inst.op, Op::Call(_)))
    };
    if is_cold(function, data.header)
        || insts().count() > MAX_PEELED_INSTS
        || !data.blocks.iter().all(is_plain)
        || data.blocks.iter().any(calls)
    {
        return false;
    }
    let written = insts().fold(Classes::NONE, |written, inst| written | memory::written(function, &inst.op));
    // For each variable that the loop assigns, the invariant value that it stands for just now.
    let mut assigned: FxHashMap<Value, Option<Value>> = insts().filter_map(|inst| Some((inst.dst?, None))).collect();
    let mut repeated: Vec<(Address, bool)> = Vec::new();
    for &block in data
        .blocks
        .iter()
        .filter(|&&block| analysis.latches(id).all(|latch| analysis.dominators.dominates(block, latch)))
    {
        // Inversion has put a copy of the bottom test in front of the loop.
        let is_bottom = analysis.latches(id).any(|latch| latch == block)
            && analysis.graph.predecessors(data.header).iter().all(|&from| analysis.graph.successors(from).len() > 1);
        let insts = &function.blocks[block].insts;
        for (index, inst) in insts.iter().enumerate() {
            let invariant = |value: Value| assigned.get(&value).copied().unwrap_or(Some(value));
            let result = match inst.op {
                Op::Copy(source) => invariant(source),
                Op::Load(access, at, memory)
                    if at.index.is_none()
                        && !memory.volatile
                        && !written.meets(memory::read(function, access, at, memory)) =>
                {
                    let base = invariant(at.base);
                    repeated.extend(base.map(|base| (Address { base, ..at }, is_bottom && index + 3 >= insts.len())));
                    base.and(inst.dst)
                }
                _ => None,
            };
            if let Some(dst) = inst.dst {
                assigned.insert(dst, result);
            }
        }
    }
    repeated.iter().any(|&(at, _)| !repeated.contains(&(at, true)))
}
