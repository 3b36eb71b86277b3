//! Judges whether write-through will make a method faster than the runtime's own compiler makes it.
//!
//! The gain is in loops that change a handler-live local. The risk is in their calls and branches, which that compiler
//! may know more about: it has every intrinsic, and it waits for a profile.

use ir::{Block, Callee, Dominators, FlowGraph, Function, Loops, Op, Origin, Region, ValueKind};

use crate::il;
use crate::weights::Weights;
use crate::{Decline, DeclineKind};

/// In frame accesses, for each iteration.
const ASSIGNMENT_GAIN: f32 = 2.0;
const DIRECT_CALL_RISK: f32 = 1.5;
const INDIRECT_CALL_RISK: f32 = 16.0;
const BRANCH_RISK: f32 = 1.0;

/// Whether the IL jumps backwards anywhere. Without that, [`require_gain`] is not worth asking.
pub fn has_loop(il: &[u8]) -> bool {
    let mut offset = 0;
    while let Ok(instruction) = il::decode(il, offset) {
        match instruction.op {
            il::Op::Branch(target)
            | il::Op::BranchIf { target, .. }
            | il::Op::BranchCompare { target, .. }
            | il::Op::Leave(target)
                if target <= offset =>
            {
                return true;
            }
            il::Op::Switch(targets) if targets.iter().any(|target| target <= offset) => return true,
            _ => offset = instruction.next,
        }
    }
    false
}

/// On optimised SSA form.
pub(crate) fn require_gain(function: &Function) -> Result<(), Decline> {
    let graph = FlowGraph::new(function);
    let loops = Loops::new(&graph, &Dominators::new(&graph));
    let reloads = graph.order.iter().flat_map(|&block| &function.blocks[block].insts);
    let reloaded = reloads
        .filter_map(|inst| if let Op::Reload(home) = inst.op { Some(function.homes[home].origin) } else { None });
    let mut handler_live: Vec<Origin> = reloaded.filter(|&origin| origin != Origin::default()).collect();
    handler_live.sort_unstable();
    let Weights { cold, weight } = Weights::new(function, &graph, &loops, &eh::ExceptionFlow::new(function, &graph));
    let is_hot = |&&block: &&Block| !cold[block] && function.funclet_of(function.blocks[block].region) == Region::ROOT;
    let (mut gain, mut risk) = (0.0, 0.0);
    for &block in graph.order.iter().filter(is_hot).filter(|&&block| loops.depth(block) > 0) {
        let stays =
            graph.successors(block).iter().filter(|&next| is_hot(&next) && loops.depth(*next) >= loops.depth(block));
        risk += if stays.count() > 1 { BRANCH_RISK * weight[block] } else { 0.0 };
        for inst in &function.blocks[block].insts {
            match &inst.op {
                Op::Define(..) => gain += ASSIGNMENT_GAIN * weight[block],
                Op::Call(call) => {
                    risk += if is_direct(function, call.callee) { DIRECT_CALL_RISK } else { INDIRECT_CALL_RISK }
                        * weight[block]
                }
                _ => {}
            }
        }
    }
    // The runtime's compiler keeps a local in memory everywhere, if a handler reads it anywhere.
    for data in loops.all.values().filter(|data| is_hot(&&data.header)) {
        let has_catch = data.blocks.iter().any(|&block| function.blocks[block].terminator.leaves_funclet());
        let carried = function.blocks[data.header].phis.iter().filter(|phi| phi.home.is_none());
        let pinned =
            carried.filter(|phi| has_catch || handler_live.binary_search(&function.values[phi.dst].origin).is_ok());
        gain += ASSIGNMENT_GAIN * pinned.count() as f32 * weight[data.header];
    }
    match gain > risk {
        true => Ok(()),
        false if gain == 0.0 => Err(Decline::new(DeclineKind::NoGain, "no loop changes a handler-live local")),
        false => {
            Err(Decline::new(DeclineKind::NoGain, "calls and branches outweigh the handler-live locals in its loops"))
        }
    }
}

fn is_direct(function: &Function, callee: Callee) -> bool {
    match callee {
        Callee::Code(target) | Callee::Cell(target, _) => matches!(function.values[target].kind, ValueKind::Symbol(_)),
        Callee::Dispatch(_) => false,
    }
}
