//! Removes the definitions of homes that no reload can see.

use cranelift_entity::EntityRef;
use ir::{BitSet, FlowGraph, Function, Inst, Op, Terminator};

use crate::{ExceptionFlow, Liveness, Tracked};

struct Homes(usize);

impl Tracked for Homes {
    fn count(&self) -> usize {
        self.0
    }

    fn for_each_read(&self, inst: &Inst, mut visit: impl FnMut(usize)) {
        if let Op::Reload(home) = inst.op {
            visit(home.index());
        }
    }

    fn for_each_final_read(&self, _: &Terminator, _: impl FnMut(usize)) {}

    fn written(&self, inst: &Inst) -> Option<usize> {
        if let Op::Define(home, _) = inst.op { Some(home.index()) } else { None }
    }
}

/// Returns whether it removed any.
pub fn remove_unseen_definitions(function: &mut Function, graph: &FlowGraph) -> bool {
    if function.homes.is_empty() {
        return false;
    }
    let (homes, flow) = (Homes(function.homes.len()), ExceptionFlow::new(function, graph));
    let liveness = Liveness::new(function, graph, &flow, &homes);
    let (mut live, mut has_removed) = (BitSet::new(homes.0), false);
    for &block in &graph.order {
        live.clear();
        flow.successors(function, block).iter().for_each(|&next| _ = live.union_with(liveness.live_in(next)));
        let data = &mut function.blocks[block];
        let observed = flow.handler_set(data.region).map(|set| liveness.observed(set));
        if let Some(observed) = observed.filter(|_| data.terminator.resumes_dispatch()) {
            live.union_with(observed);
        }
        let count = data.insts.len();
        data.insts.reverse();
        data.insts.retain(|inst| {
            if let Some(observed) = observed.filter(|_| inst.op.may_throw()) {
                live.union_with(observed);
            }
            homes.for_each_read(inst, |home| _ = live.insert(home));
            let Some(home) = homes.written(inst) else { return true };
            let is_seen = live.contains(home);
            live.remove(home);
            is_seen
        });
        data.insts.reverse();
        has_removed |= data.insts.len() != count;
        data.phis.iter_mut().for_each(|phi| _ = phi.home.take_if(|home| !live.contains(home.index())));
    }
    has_removed
}
