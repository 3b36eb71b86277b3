//! The edges that no terminator names.
//!
//! Dispatch has two passes. The first runs the filters from the throw outwards, and only then does the second run the
//! finallys and faults on the way to the chosen handler. So values flow try, filter, inner finally, handler.

use cranelift_entity::SecondaryMap;
use ir::{Block, FlowGraph, Function, HandlerKind, Region, RegionKind, Terminator};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default)]
pub struct ExceptionFlow {
    /// Lists of the handler and filter entries that can run after a throw.
    pub handler_sets: Vec<Vec<Block>>,
    set_of_region: SecondaryMap<Region, Option<u32>>,
    /// For the region of a finally, the blocks that it returns to.
    continuations: SecondaryMap<Region, Vec<Block>>,
    is_entry: SecondaryMap<Block, bool>,
}

impl ExceptionFlow {
    pub fn new(function: &Function, graph: &FlowGraph) -> Self {
        let mut flow = Self::default();
        if function.regions.len() == 1 {
            return flow;
        }
        let inner_cleanups = inner_cleanups(function);
        let mut is_known: SecondaryMap<Region, bool> = SecondaryMap::new();
        for &block in &graph.order {
            let data = &function.blocks[block];
            if !std::mem::replace(&mut is_known[data.region], true) {
                let mut entries = reached_from(function, data.region, &inner_cleanups);
                entries.retain(|&entry| graph.is_reachable(entry));
                if !entries.is_empty() {
                    flow.set_of_region[data.region] = Some(flow.handler_sets.len() as u32);
                    flow.handler_sets.push(entries);
                }
            }
            match data.terminator {
                Terminator::CallFinally { of, then } => {
                    flow.continuations[function.blocks[function.handlers(of)[0].entry].region].push(then);
                    flow.is_entry[then] = true;
                }
                Terminator::EndCatch { resume } => flow.is_entry[resume] = true,
                _ => {}
            }
        }
        let handlers = function.regions.keys().flat_map(|region| function.handlers(region));
        handlers.flat_map(|handler| handler.entries()).for_each(|entry| flow.is_entry[entry] = true);
        flow
    }

    /// Where the throw points of a region lead, as an index into `handler_sets`.
    pub fn handler_set(&self, region: Region) -> Option<u32> {
        self.set_of_region[region]
    }

    /// Whether control comes from another funclet: to a handler or a filter, or back from a catch or a finally.
    pub fn is_entry(&self, block: Block) -> bool {
        self.is_entry[block]
    }

    pub fn continuations(&self, finally: Region) -> &[Block] {
        &self.continuations[finally]
    }

    /// Where a block can lead without a throw, and without repeats.
    pub fn successors(&self, function: &Function, block: Block) -> SmallVec<[Block; 2]> {
        let data = &function.blocks[block];
        let mut successors: SmallVec<[Block; 2]> = SmallVec::new();
        data.terminator.for_each_successor(|next| successors.push(next));
        match data.terminator {
            Terminator::CallFinally { of, .. } => successors.push(function.handlers(of)[0].entry),
            Terminator::EndFinally => successors.extend_from_slice(self.continuations(data.region)),
            Terminator::Switch { .. } => successors.sort_unstable(),
            _ => {}
        }
        successors.dedup();
        successors
    }
}

/// For each try with a filter, the entries of the finallys and faults within it.
fn inner_cleanups(function: &Function) -> SecondaryMap<Region, Vec<Block>> {
    let has_filter = |&region: &Region| {
        function.handlers(region).iter().any(|handler| matches!(handler.kind, HandlerKind::Filter(_)))
    };
    let mut cleanups: SecondaryMap<Region, Vec<Block>> = SecondaryMap::new();
    for inner in function.regions.keys() {
        for handler in function.handlers(inner).iter().filter(|handler| handler.is_cleanup()) {
            function.enclosing(inner).filter(has_filter).for_each(|outer| cleanups[outer].push(handler.entry));
        }
    }
    cleanups
}

fn reached_from(function: &Function, start: Region, inner_cleanups: &SecondaryMap<Region, Vec<Block>>) -> Vec<Block> {
    let entries = |region| function.handlers(region).iter().flat_map(|handler| handler.entries());
    let mut reached: Vec<Block> = Vec::new();
    for region in function.enclosing(start) {
        reached.extend(entries(region));
        if let RegionKind::Filter { of } = function.regions[region].kind {
            // Dispatch goes on after a filter, whether it answers or throws, and the inner finallys are still to run.
            reached.extend(entries(of).chain(inner_cleanups[of].iter().copied()));
        }
    }
    reached
}
