//! Estimates how often each block runs.

use cranelift_entity::SecondaryMap;
use eh::ExceptionFlow;
use ir::{Block, FlowGraph, Function, Loops, Region, Terminator};

const LOOP_WEIGHT: f32 = 8.0;
/// Deeper loops count as this deep, so that weights stay finite.
const MAX_DEPTH: u32 = 6;
/// A block that is not cold runs at least this often for each run of its loop.
const LEAST_FREQUENCY: f32 = 1.0 / 16.0;
const COLD_FREQUENCY: f32 = 1.0 / 256.0;

pub(crate) struct Weights {
    pub cold: SecondaryMap<Block, bool>,
    /// Runs for each call of the method.
    pub weight: SecondaryMap<Block, f32>,
}

impl Weights {
    pub fn new(function: &Function, graph: &FlowGraph, loops: &Loops, flow: &ExceptionFlow) -> Self {
        let cold = find_cold_blocks(function, graph, flow);
        let mut weight = estimate_frequencies(function, graph, loops, flow, &cold);
        for &block in &graph.order {
            let most = if cold[block] { 8.0 * COLD_FREQUENCY } else { f32::MAX };
            weight[block] = most.min(weight[block] * LOOP_WEIGHT.powi(loops.depth(block).min(MAX_DEPTH) as i32));
        }
        Self { cold, weight }
    }
}

/// Cold is relative to the block's funclet, whose entry is never cold.
fn find_cold_blocks(function: &Function, graph: &FlowGraph, flow: &ExceptionFlow) -> SecondaryMap<Block, bool> {
    let mut cold: SecondaryMap<Block, bool> = SecondaryMap::with_capacity(function.blocks.len());
    for &block in graph.order.iter().rev() {
        let data = &function.blocks[block];
        let is_plain =
            matches!(data.terminator, Terminator::Jump(_) | Terminator::Branch { .. } | Terminator::Switch { .. });
        let mut only_cold_follows = is_plain || data.terminator == Terminator::Unreachable;
        data.terminator.for_each_successor(|next| only_cold_follows &= cold[next]);
        cold[block] = data.cold || only_cold_follows;
    }
    for &block in &graph.order {
        let earlier = graph.predecessors(block).iter().filter(|&&from| graph.position(from) < graph.position(block));
        let came_from = earlier.clone().next().map(|&from| &function.blocks[from].terminator);
        cold[block] = match came_from {
            Some(Terminator::EndCatch { .. }) if flow.is_entry(block) => true,
            Some(&Terminator::CallFinally { then, .. }) if then == block => earlier.clone().all(|&from| cold[from]),
            Some(_) if !flow.is_entry(block) => cold[block] || earlier.clone().all(|&from| cold[from]),
            _ => false,
        };
    }
    cold
}

/// How often each block runs for one run of its loop. Branches split evenly, except that they stay in loops.
fn estimate_frequencies(
    function: &Function,
    graph: &FlowGraph,
    loops: &Loops,
    flow: &ExceptionFlow,
    cold: &SecondaryMap<Block, bool>,
) -> SecondaryMap<Block, f32> {
    let mut frequency: SecondaryMap<Block, f32> = SecondaryMap::with_capacity(function.blocks.len());
    frequency[Block::ENTRY] = 1.0;
    for &block in &graph.order {
        let is_in_body = function.funclet_of(function.blocks[block].region) == Region::ROOT;
        let least = if is_in_body { LEAST_FREQUENCY } else { COLD_FREQUENCY };
        frequency[block] = if cold[block] { COLD_FREQUENCY } else { frequency[block].clamp(least, 1.0) };
        let mut successors = flow.successors(function, block);
        successors.retain(|next| !cold[*next] && function.blocks[block].terminator != Terminator::EndFinally);
        let left = |next: Block| loops.around(block).take_while(|&id| !loops.contains(id, next)).last();
        let is_call = matches!(function.blocks[block].terminator, Terminator::CallFinally { .. });
        let ways = if is_call { 1 } else { successors.iter().filter(|&&next| left(next).is_none()).count() };
        for &next in successors.iter().filter(|&&next| graph.position(next) > graph.position(block)) {
            frequency[next] +=
                left(next).map_or(frequency[block] / ways.max(1) as f32, |id| frequency[loops.all[id].header]);
        }
    }
    frequency
}
