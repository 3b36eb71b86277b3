//! Puts the blocks in order.
//!
//! Allocation and emission share the order: the body and then each funclet, each with its loops contiguous and its cold
//! blocks last. Every block but an EH entry comes after one of its predecessors.

use cranelift_entity::SecondaryMap;
use eh::ExceptionFlow;
use ir::{Block, Cond, Dominators, FlowGraph, Function, Loop, Loops, Region, Terminator};
use rustc_hash::FxHashMap;

use crate::weights::Weights;

pub(crate) struct Scheduled {
    pub block: Block,
    pub funclet: Region,
    pub weight: f32,
    pub loop_depth: u32,
    pub is_cold: bool,
    /// It is empty, and leads from a branch whose other way leaves the loop back to the header.
    pub is_bare_back_edge: bool,
    /// For a loop header, the position after the blocks of its loop that follow it.
    pub loop_end: Option<u32>,
}

pub(crate) struct Schedule {
    pub blocks: Vec<Scheduled>,
    pub position: SecondaryMap<Block, u32>,
    pub flow: ExceptionFlow,
}

impl Schedule {
    pub fn new(function: &mut Function) -> Self {
        split_critical_edges(function);
        let graph = FlowGraph::new(function);
        let loops = Loops::new(&graph, &Dominators::new(&graph));
        let flow = ExceptionFlow::new(function, &graph);
        set_loop_bypasses_aside(function, &graph, &loops);
        let Weights { cold, weight } = Weights::new(function, &graph, &loops, &flow);
        let describe = |block: Block| {
            let loop_depth = loops.depth(block);
            let funclet = function.funclet_of(function.blocks[block].region);
            Scheduled {
                block,
                funclet,
                weight: weight[block],
                loop_depth,
                is_cold: cold[block],
                is_bare_back_edge: is_bare_back_edge(function, &graph, &loops, block),
                loop_end: None,
            }
        };
        let mut blocks: Vec<Scheduled> =
            nest(&graph, &loops, &find_side_blocks(function, &graph, &loops)).into_iter().map(describe).collect();
        let mut rank: SecondaryMap<Region, usize> = SecondaryMap::new();
        let handlers = function.regions.keys().flat_map(|region| function.handlers(region));
        for (index, entry) in handlers.flat_map(|handler| handler.entries()).enumerate() {
            rank[function.blocks[entry].region] = index + 1;
        }
        blocks.sort_by_key(|scheduled| (rank[scheduled.funclet], scheduled.is_cold));
        let mut position: SecondaryMap<Block, u32> = SecondaryMap::with_capacity(function.blocks.len());
        blocks.iter().enumerate().for_each(|(index, scheduled)| position[scheduled.block] = index as u32);
        for (id, data) in loops.all.iter().filter(|(_, data)| !cold[data.header]) {
            let start = position[data.header] as usize;
            let length =
                blocks[start..].iter().take_while(|next| !next.is_cold && loops.contains(id, next.block)).count();
            blocks[start].loop_end = Some((start + length) as u32);
        }
        Self { blocks, position, flow }
    }
}

/// Gives each edge a place for its moves. Those that get none cost nothing, as jumps skip empty blocks.
/// It also sorts the arguments of each phi by predecessor, so that selection can search them.
fn split_critical_edges(function: &mut Function) {
    let graph = FlowGraph::new(function);
    let mut middles: FxHashMap<(Block, Block), Block> = FxHashMap::default();
    for &block in &graph.order {
        let data = &function.blocks[block];
        if !matches!(data.terminator, Terminator::Branch { .. } | Terminator::Switch { .. }) {
            continue;
        }
        let region = data.region;
        let funclet = function.funclet_of(region);
        let mut targets = graph.successors(block).to_vec();
        targets.retain(|&next| function.funclet_of(function.blocks[next].region) == funclet);
        if let [only] = targets[..] {
            function.blocks[block].terminator = Terminator::Jump(only);
            continue;
        }
        for next in targets {
            if graph.predecessors(next).len() > 1 || !function.blocks[next].phis.is_empty() {
                let middle = function.add_block(region);
                function.blocks[middle].terminator = Terminator::Jump(next);
                function.blocks[middle].cold = function.blocks[next].cold;
                middles.insert((block, next), middle);
            }
        }
    }
    // Each switch and each phi is walked once, however many of its edges are split.
    for &block in &graph.order {
        let data = &mut function.blocks[block];
        data.terminator.for_each_successor_mut(|next| *next = middles.get(&(block, *next)).copied().unwrap_or(*next));
        for phi in &mut data.phis {
            for (from, _) in &mut phi.args {
                *from = middles.get(&(*from, block)).copied().unwrap_or(*from);
            }
            phi.args.sort_unstable_by_key(|&(from, _)| from);
        }
    }
}

/// For an empty block between a branch and a join: the join, and the branch's other way.
fn bare_edge(function: &Function, graph: &FlowGraph, block: Block) -> Option<(Block, Block)> {
    let data = &function.blocks[block];
    let (&Terminator::Jump(join), &[from], true) =
        (&data.terminator, graph.predecessors(block), data.insts.is_empty() && data.phis.is_empty())
    else {
        return None;
    };
    let Terminator::Branch { then, otherwise, .. } = function.blocks[from].terminator else { return None };
    Some((join, if then == block { otherwise } else { then }))
}

fn is_bare_back_edge(function: &Function, graph: &FlowGraph, loops: &Loops, block: Block) -> bool {
    let edge = loops.innermost(block).zip(bare_edge(function, graph, block));
    edge.is_some_and(|(id, (join, other))| loops.all[id].header == join && !loops.contains(id, other))
}

/// A loop mostly runs, so the edge that skips it should not stand between the loop and what follows.
fn set_loop_bypasses_aside(function: &mut Function, graph: &FlowGraph, loops: &Loops) {
    const MAX_BLOCKS_TO_LOOP: usize = 3;
    for &block in graph.order.iter().filter(|_| !loops.all.is_empty()) {
        let Some((join, other)) = bare_edge(function, graph, block) else { continue };
        let onwards = |&from: &Block| {
            graph
                .successors(from)
                .iter()
                .copied()
                .find(|&next| bare_edge(function, graph, next).is_none_or(|(to, _)| to != join))
        };
        let mut entered = std::iter::successors(Some(other), onwards)
            .take(MAX_BLOCKS_TO_LOOP + 1)
            .take_while(|&next| next != join)
            .filter_map(|next| loops.innermost(next));
        let leads_to_join = |id: Loop| {
            graph
                .predecessors(join)
                .iter()
                .any(|&from| graph.predecessors(from).iter().any(|&exit| loops.contains(id, exit)))
        };
        if entered.any(|id| !loops.contains(id, graph.predecessors(block)[0]) && leads_to_join(id)) {
            function.blocks[block].cold = true;
        }
    }
}

/// The blocks that their loop reaches only where a value equals a particular constant. For a header that is said of the
/// loop around it.
fn find_side_blocks(function: &Function, graph: &FlowGraph, loops: &Loops) -> SecondaryMap<Block, bool> {
    let mut is_aside: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in &graph.order {
        let Some(level) = loops.around(block).find(|&id| loops.all[id].header != block) else { continue };
        let comes_from_side = |&from: &Block| {
            let is_rare_edge = match function.blocks[from].terminator {
                Terminator::Branch { test, then, otherwise }
                    if [then, otherwise].iter().all(|&next| loops.contains(level, next))
                        && loops.innermost(from) == Some(level) =>
                {
                    let is_particular = function.constant_of(test.right).is_some_and(|bits| bits != 0);
                    is_particular
                        && (test.cond == Cond::Eq && then == block || test.cond == Cond::Ne && otherwise == block)
                }
                _ => false,
            };
            let unit =
                loops.around(from).take_while(|&id| id != level).last().map_or(from, |inner| loops.all[inner].header);
            is_rare_edge || is_aside[unit] && unit != loops.all[level].header
        };
        is_aside[block] = graph
            .predecessors(block)
            .iter()
            .filter(|&&from| graph.position(from) < graph.position(block))
            .all(comes_from_side);
    }
    is_aside
}

/// Reverse postorder, with the blocks of each loop pulled up behind its header, and its side blocks last.
fn nest(graph: &FlowGraph, loops: &Loops, is_aside: &SecondaryMap<Block, bool>) -> Vec<Block> {
    let mut order: Vec<Block> = Vec::with_capacity(graph.order.len());
    let mut open: Vec<(Option<Loop>, bool, std::slice::Iter<Block>)> = vec![(None, false, graph.order.iter())];
    while let Some((current, wanted, rest)) = open.last_mut() {
        match rest.next().map(|&block| (block, loops.innermost(block))) {
            None => _ = open.pop(),
            Some((block, _)) if is_aside[block] != *wanted => {}
            Some((block, inner)) if inner == *current => order.push(block),
            Some((block, Some(inner))) if loops.all[inner].header == block && loops.all[inner].parent == *current => {
                order.push(block);
                open.extend([true, false].map(|wanted| (Some(inner), wanted, loops.all[inner].blocks[1..].iter())));
            }
            Some(_) => {}
        }
    }
    order
}
