//! Global liveness over plain and exception flow.

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{BitSet, Block, FlowGraph, Function, Inst, Terminator, Value};

use crate::ExceptionFlow;

/// The things whose liveness is wanted, numbered densely.
pub trait Tracked {
    fn count(&self) -> usize;
    fn for_each_read(&self, inst: &Inst, visit: impl FnMut(usize));
    fn for_each_final_read(&self, terminator: &Terminator, visit: impl FnMut(usize));
    fn written(&self, inst: &Inst) -> Option<usize>;
}

/// The variables that some block reads before it assigns them. No other is live between blocks.
#[derive(Clone, Debug)]
pub struct Variables {
    pub values: Vec<Value>,
    /// One more than the index in `values`, or zero.
    numbers: Vec<u32>,
}

impl Variables {
    pub fn new(function: &Function, graph: &FlowGraph) -> Self {
        let mut variables = Self { values: Vec::new(), numbers: vec![0; function.values.len()] };
        let mut assigned_in: Vec<Option<Block>> = vec![None; function.values.len()];
        for &block in &graph.order {
            let mut read = |value: Value, assigned_in: &[Option<Block>]| {
                let is_new = assigned_in[value.index()] != Some(block) && variables.numbers[value.index()] == 0;
                if is_new && function.is_variable(value) {
                    variables.values.push(value);
                    variables.numbers[value.index()] = variables.values.len() as u32;
                }
            };
            for inst in &function.blocks[block].insts {
                inst.op.for_each_use(|value| read(value, &assigned_in));
                if let Some(dst) = inst.dst {
                    assigned_in[dst.index()] = Some(block);
                }
            }
            function.blocks[block].terminator.for_each_use(|value| read(value, &assigned_in));
        }
        variables
    }

    pub fn number(&self, value: Value) -> Option<usize> {
        (*self.numbers.get(value.index())? as usize).checked_sub(1)
    }
}

impl Tracked for Variables {
    fn count(&self) -> usize {
        self.values.len()
    }

    fn for_each_read(&self, inst: &Inst, mut visit: impl FnMut(usize)) {
        inst.op.for_each_use(|value| self.number(value).into_iter().for_each(&mut visit));
    }

    fn for_each_final_read(&self, terminator: &Terminator, mut visit: impl FnMut(usize)) {
        terminator.for_each_use(|value| self.number(value).into_iter().for_each(&mut visit));
    }

    fn written(&self, inst: &Inst) -> Option<usize> {
        self.number(inst.dst?)
    }
}

#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: SecondaryMap<Block, BitSet>,
    /// For each handler set, what its handlers read.
    observed: Vec<BitSet>,
}

struct Summary {
    block: Block,
    successors: smallvec::SmallVec<[Block; 2]>,
    written: BitSet,
    /// If it has a throw point: the handler set, and what is written before the first one.
    first_throw: Option<(u32, BitSet)>,
}

impl Liveness {
    pub fn new(function: &Function, graph: &FlowGraph, flow: &ExceptionFlow, tracked: &impl Tracked) -> Self {
        let empty = BitSet::new(tracked.count());
        let mut live_in: SecondaryMap<Block, BitSet> = SecondaryMap::with_default(empty.clone());
        let summarise = |&block: &Block| summarise(function, flow, tracked, block, &mut live_in[block]);
        let summaries: Vec<Summary> = graph.order.iter().rev().map(summarise).collect();
        let mut observed = vec![empty.clone(); flow.handler_sets.len()];
        let mut live = empty;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for summary in &summaries {
                live.clear();
                summary.successors.iter().for_each(|&next| _ = live.union_with(&live_in[next]));
                live.subtract(&summary.written);
                changed |= live_in[summary.block].union_with(&live);
                if let Some((set, hidden)) = &summary.first_throw {
                    live.clone_from(&observed[*set as usize]);
                    live.subtract(hidden);
                    changed |= live_in[summary.block].union_with(&live);
                }
            }
            for (observed, entries) in observed.iter_mut().zip(&flow.handler_sets) {
                entries.iter().for_each(|&entry| changed |= observed.union_with(&live_in[entry]));
            }
        }
        Self { live_in, observed }
    }

    pub fn live_in(&self, block: Block) -> &BitSet {
        &self.live_in[block]
    }

    /// What is live at each throw point that leads to a handler set.
    pub fn observed(&self, set: u32) -> &BitSet {
        &self.observed[set as usize]
    }
}

fn summarise(
    function: &Function,
    flow: &ExceptionFlow,
    tracked: &impl Tracked,
    block: Block,
    read: &mut BitSet,
) -> Summary {
    let data = &function.blocks[block];
    let mut written = BitSet::new(tracked.count());
    let mut handlers = flow.handler_set(data.region);
    let mut first_throw = None;
    let mut note_read = |number: usize, written: &BitSet| {
        if !written.contains(number) {
            read.insert(number);
        }
    };
    for inst in &data.insts {
        // An operation that throws has not written its destination.
        if let Some(set) = handlers.take_if(|_| inst.op.may_throw()) {
            first_throw = Some((set, written.clone()));
        }
        tracked.for_each_read(inst, |number| note_read(number, &written));
        if let Some(number) = tracked.written(inst) {
            written.insert(number);
        }
    }
    if let Some(set) = handlers.filter(|_| data.terminator.resumes_dispatch()) {
        first_throw = Some((set, written.clone()));
    }
    tracked.for_each_final_read(&data.terminator, |number| note_read(number, &written));
    Summary { block, successors: flow.successors(function, block), written, first_throw }
}
