//! Finds the locals that need a home, and the blocks that must reload them.
//!
//! A handler sees a local as it was at some throw point, which no phi can express. A local that the try leaves alone
//! needs no such help: its one SSA value lives on into the handler, and the allocator gives that value a slot.

use cranelift_entity::SecondaryMap;
use ir::{BitSet, Block, FlowGraph, Function, Region, RegionKind};

use crate::{ExceptionFlow, Liveness, Tracked, Variables};

/// The sets hold the numbers that [`Variables`] gives.
#[derive(Clone, Debug)]
pub struct HomePlan {
    /// Live where control passes between funclets.
    pub handler_live: BitSet,
    /// Those of them that are reloaded somewhere.
    pub homed: BitSet,
    pub reloads: SecondaryMap<Block, BitSet>,
}

impl HomePlan {
    pub fn new(
        function: &Function,
        graph: &FlowGraph,
        flow: &ExceptionFlow,
        variables: &Variables,
        liveness: &Liveness,
    ) -> Self {
        let empty = BitSet::new(variables.count());
        let mut plan = Self {
            handler_live: empty.clone(),
            homed: empty.clone(),
            reloads: SecondaryMap::with_default(empty.clone()),
        };
        if function.regions.len() == 1 {
            return plan;
        }
        let mut assigned: SecondaryMap<Region, BitSet> = SecondaryMap::with_default(empty.clone());
        let (mut in_filters, mut in_block) = (empty.clone(), empty);
        for &block in &graph.order {
            in_block.clear();
            let numbers = function.blocks[block].insts.iter().filter_map(|inst| variables.written(inst));
            numbers.for_each(|number| _ = in_block.insert(number));
            for region in function.enclosing(function.blocks[block].region) {
                assigned[region].union_with(&in_block);
                if matches!(function.regions[region].kind, RegionKind::Filter { .. }) {
                    in_filters.union_with(&in_block);
                }
            }
            if flow.is_entry(block) {
                plan.handler_live.union_with(liveness.live_in(block));
            }
        }
        let mut continuations: Vec<Block> = Vec::new();
        for region in function.regions.keys() {
            for entry in function.handlers(region).iter().flat_map(|handler| handler.entries()) {
                // Any filter may have run since the throw: an outer one comes before an inner finally.
                let reloads = &mut plan.reloads[entry];
                reloads.union_with(&assigned[region]);
                reloads.union_with(&in_filters);
                reloads.intersect_with(liveness.live_in(entry));
                plan.homed.union_with(reloads);
            }
            for &then in flow.continuations(region) {
                in_block.clone_from(&assigned[region]);
                in_block.intersect_with(liveness.live_in(then));
                plan.homed.union_with(&in_block);
                continuations.push(then);
            }
        }
        for then in continuations {
            plan.reloads[then].clone_from(&plan.homed);
            plan.reloads[then].intersect_with(liveness.live_in(then));
        }
        plan
    }
}

/// Gathers the edges that enter a try at one block, so that values which differ among them merge before the try and not
/// at its handlers.
pub fn separate_try_entries(function: &mut Function) {
    if function.regions.len() == 1 {
        return;
    }
    let graph = FlowGraph::new(function);
    for &block in &graph.order {
        let mut target = block;
        let mut sources: Vec<Block> = graph.predecessors(block).to_vec();
        let trys = function.enclosing(function.blocks[block].region);
        let trys: Vec<Region> =
            trys.take_while(|&region| matches!(function.regions[region].kind, RegionKind::Try(_))).collect();
        for region in trys {
            sources.retain(|&from| !function.is_within(function.blocks[from].region, region));
            if sources.len() < 2 {
                break;
            }
            let landing = function.add_block(function.regions[region].parent);
            function.blocks[landing].terminator = ir::Terminator::Jump(target);
            sources.iter().for_each(|&from| function.redirect(from, target, landing));
            target = landing;
        }
    }
}
