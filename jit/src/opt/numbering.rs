//! Value numbering: one walk down the dominator tree that folds constants, and removes repeated computations, loads,
//! null checks and tests.
//!
//! A handler is not dominated by the blocks of its try, so nothing that they establish is taken to hold there.

use cranelift_entity::{EntityRef, SecondaryMap};
use eh::ExceptionFlow;
use ir::{
    Access, Address, Alias, Block, Cond, Dominators, Effects, FlowGraph, Function, Inst, Loops, Memory, Op, Terminator,
    Test, Type, Value,
};
use rustc_hash::FxHashMap;

use super::flow;
use super::memory::{self, CLASS_COUNT, Classes};
use super::rules::{self, Definitions};
use crate::fold;
use crate::host::object::NULL_GUARD_BYTES;

/// For each class of memory, a number that changes whenever that memory may have.
type Epochs = [u32; CLASS_COUNT];

/// An operation, the type of its result, and the epoch of the memory that it reads.
type Key = (Op, Option<Type>, u32);

struct Numbering<'a> {
    function: &'a mut Function,
    dominators: &'a Dominators,
    block: Block,
    /// The latest EH entry that dominates the block. Reusing a value from before it would cost that value a home.
    funclet_entry: Block,
    defs: Definitions,
    replacements: Vec<Option<Value>>,
    /// This and the next two hold where their block dominates.
    available: FxHashMap<Key, (Option<Value>, Block)>,
    passed: FxHashMap<Test, Block>,
    non_null: Vec<Option<Block>>,
    epochs: Epochs,
    last_epoch: u32,
}

pub(crate) fn number_values(function: &mut Function) {
    let graph = FlowGraph::new(function);
    let dominators = Dominators::new(&graph);
    let flow = ExceptionFlow::new(function, &graph);
    let written_in_loop = loop_writes(function, &graph, &dominators);
    let count = function.values.len();
    let mut state = Numbering {
        defs: Definitions::new(function),
        function,
        dominators: &dominators,
        block: Block::ENTRY,
        funclet_entry: Block::ENTRY,
        replacements: vec![None; count],
        available: FxHashMap::with_capacity_and_hasher(count / 2, Default::default()),
        passed: FxHashMap::default(),
        non_null: vec![None; count],
        epochs: Epochs::default(),
        last_epoch: 0,
    };
    let mut exits: SecondaryMap<Block, Option<(Epochs, Block)>> =
        SecondaryMap::with_capacity(state.function.blocks.len());
    let mut is_dead: SecondaryMap<Block, bool> = SecondaryMap::new();
    for &block in &dominators.preorder {
        let leads_here = |&from: &Block| {
            let is_cut = matches!(state.function.blocks[from].terminator, Terminator::Jump(next) if next != block);
            !is_dead[from] && (flow.is_entry(block) || !is_cut)
        };
        let sources: smallvec::SmallVec<[Block; 4]> =
            graph.predecessors(block).iter().copied().filter(leads_here).collect();
        let entries = || sources.iter().copied().filter(|&from| !dominators.dominates(block, from));
        if dominators.parent(block).is_some_and(|parent| is_dead[parent] || entries().next().is_none()) {
            is_dead[block] = true;
            continue;
        }
        state.block = block;
        let inherited = dominators.parent(block).and_then(|parent| exits[parent]).map(|(_, entry)| entry);
        state.funclet_entry = inherited.filter(|_| !flow.is_entry(block)).unwrap_or(block);
        // A finally that was called has run since the call's block ended.
        state.join(
            entries().map(|from| exits[from].map(|(epochs, _)| epochs).filter(|_| !flow.is_entry(block))),
            written_in_loop[block],
        );
        if let Some(from) =
            entries().next().filter(|&from| entries().count() == 1 && !flow.is_entry(block) && exits[from].is_some())
        {
            state.learn_edge(from);
        }
        state.number_phis(&sources);
        state.number_block();
        exits[block] = Some((state.epochs, state.funclet_entry));
    }
    let Numbering { function, replacements, .. } = state;
    for &block in &graph.order {
        let args = function.blocks[block].phis.iter_mut().flat_map(|phi| &mut phi.args);
        args.for_each(|(_, arg)| *arg = replacements.get(arg.index()).copied().flatten().unwrap_or(*arg));
    }
    flow::prune_phis(function, &FlowGraph::new(function));
}

/// For each loop header, what the loop may write.
fn loop_writes(function: &Function, graph: &FlowGraph, dominators: &Dominators) -> SecondaryMap<Block, Classes> {
    let mut written: SecondaryMap<Block, Classes> = SecondaryMap::new();
    if !graph.has_cycle() {
        return written;
    }
    let loops = Loops::new(graph, dominators);
    for &block in graph.order.iter().filter(|&&block| loops.innermost(block).is_some()) {
        let data = &function.blocks[block];
        // Blocks that lead only to a handler are not in the loop, even if the handler comes back to it.
        let own = if data.terminator.leaves_funclet() { Classes::AFTER_CALL } else { Classes::NONE };
        let own = data.insts.iter().fold(own, |own, inst| own | memory::written(function, &inst.op));
        loops.around(block).for_each(|id| written[loops.all[id].header] = written[loops.all[id].header] | own);
    }
    written
}

impl Numbering<'_> {
    fn resolve(&self, value: Value) -> Value {
        self.replacements.get(value.index()).copied().flatten().unwrap_or(value)
    }

    fn holds_here(&self, since: Block) -> bool {
        self.dominators.dominates(since, self.block)
    }

    fn invalidate(&mut self, classes: Classes) {
        if classes != Classes::NONE {
            self.last_epoch += 1;
            classes.iter().for_each(|class| self.epochs[class] = self.last_epoch);
        }
    }

    /// `None` stands for an edge of which nothing is known.
    fn join(&mut self, mut edges: impl Iterator<Item = Option<Epochs>>, written_in_loop: Classes) {
        self.last_epoch += 1;
        let fresh = [self.last_epoch; CLASS_COUNT];
        let first = edges.next().flatten().unwrap_or(fresh);
        self.epochs = edges.fold(first, |common, other| {
            std::array::from_fn(|class| {
                if other.is_some_and(|other| other[class] == common[class]) { common[class] } else { fresh[class] }
            })
        });
        self.invalidate(written_in_loop);
    }

    fn learn(&mut self, test: Test) {
        self.passed.insert(test, self.block);
        if test.cond == Cond::Ne
            && self.function.type_of(test.left) == Type::Ref
            && self.function.constant_of(test.right) == Some(0)
        {
            self.learn_non_null(test.left);
        }
    }

    fn learn_edge(&mut self, from: Block) {
        if let Terminator::Branch { test, then, otherwise } = self.function.blocks[from].terminator
            && then != otherwise
        {
            self.learn(if then == self.block { test } else { rules::negated(self.function, test) });
        }
    }

    fn is_non_null(&self, value: Value) -> bool {
        self.function.values[value].non_null
            || self.non_null.get(value.index()).copied().flatten().is_some_and(|since| self.holds_here(since))
    }

    fn learn_non_null(&mut self, value: Value) {
        if self.function.is_variable(value) && !self.is_non_null(value) {
            self.non_null[value.index()] = Some(self.block);
        }
    }

    fn outcome(&self, test: Test) -> Option<bool> {
        let has_passed = |test: Test| {
            [test, test.swapped()].iter().any(|test| self.passed.get(test).is_some_and(|&since| self.holds_here(since)))
        };
        let is_null_test = matches!(test.cond, Cond::Eq | Cond::Ne) && self.function.constant_of(test.right) == Some(0);
        fold::test(self.function, test)
            .or_else(|| (is_null_test && self.is_non_null(test.left)).then_some(test.cond == Cond::Ne))
            .or_else(|| has_passed(test).then_some(true))
            .or_else(|| has_passed(rules::negated(self.function, test)).then_some(false))
    }

    fn number_phis(&mut self, sources: &[Block]) {
        let mut phis = std::mem::take(&mut self.function.blocks[self.block].phis);
        phis.retain(|phi| {
            let is_whole = phi.args.len() == sources.len();
            let live = phi.args.iter().filter(|(from, _)| is_whole || sources.contains(from));
            let mut args = live.map(|&(_, arg)| self.resolve(arg)).filter(|&arg| arg != phi.dst);
            let first = args.next();
            let only = first.filter(|&first| args.all(|arg| arg == first) && self.is_settled(phi, first));
            self.replacements[phi.dst.index()] = only;
            only.is_none()
        });
        self.function.blocks[self.block].phis = phis;
    }

    /// A value that comes only along a back edge has not been numbered yet.
    fn is_settled(&self, phi: &ir::Phi, value: Value) -> bool {
        let is_forward = |from: Block| self.dominators.precedes(from, self.block);
        phi.args.iter().any(|&(from, arg)| is_forward(from) && self.resolve(arg) == value)
    }

    fn number_block(&mut self) {
        let mut insts = std::mem::take(&mut self.function.blocks[self.block].insts);
        let mut kept = 0;
        // A null check that the next access could make instead.
        let mut open_check: Option<(usize, Value)> = None;
        for index in 0..insts.len() {
            let has_more_results = matches!(insts.get(index + 1), Some(Inst { op: Op::CallResult(_), .. }));
            if !self.number_inst(&mut insts[index], has_more_results) {
                continue;
            }
            insts.swap(kept, index);
            match &mut insts[kept].op {
                &mut Op::NullCheck(value) => open_check = Some((kept, value)),
                Op::Load(_, at, memory) | Op::Store(_, at, _, memory)
                    if let Some((check, _)) = open_check.take().filter(|&(_, value)| {
                        *at == Address::new(value, at.offset) && (0..NULL_GUARD_BYTES as i32).contains(&at.offset)
                    }) =>
                {
                    memory.may_fault = true;
                    insts[check..=kept].rotate_left(1);
                    continue;
                }
                op if op.has_effect() => open_check = None,
                _ => {}
            }
            kept += 1;
        }
        insts.truncate(kept);
        let mut terminator =
            std::mem::replace(&mut self.function.blocks[self.block].terminator, Terminator::Unreachable);
        terminator.for_each_use_mut(|value| *value = self.resolve(*value));
        let target = match &mut terminator {
            Terminator::Branch { test, then, otherwise } => {
                *test = rules::test(self.function, &self.defs, *test);
                self.outcome(*test).map(|holds| if holds { *then } else { *otherwise })
            }
            other => flow::decided(self.function, other),
        };
        let data = &mut self.function.blocks[self.block];
        (data.insts, data.terminator) = (insts, target.map_or(terminator, Terminator::Jump));
    }

    /// Returns whether the instruction stays.
    fn number_inst(&mut self, inst: &mut Inst, has_more_results: bool) -> bool {
        inst.op.for_each_use_mut(|value| *value = self.resolve(*value));
        let ty = inst.dst.map(|dst| self.function.type_of(dst));
        if let Op::Load(_, at, memory) | Op::Store(_, at, _, memory) = &mut inst.op {
            memory.may_fault &= !self.is_non_null(at.base);
        }
        rules::simplify(self.function, &self.defs, &mut inst.op, ty);
        match inst.op {
            Op::Copy(source) => return self.replace(inst.dst, Some(source)),
            Op::Compare(test) if let Some(holds) = self.outcome(test) => {
                let constant = self.function.constant(Type::I32, holds.into());
                return self.replace(inst.dst, Some(constant));
            }
            Op::Check(test, _) if self.outcome(test) == Some(true) => return false,
            Op::Check(test, _) => self.learn(test),
            Op::NullCheck(value) if self.is_non_null(value) => return false,
            Op::NullCheck(value) => self.learn_non_null(value),
            Op::Load(_, at, ref mut memory) | Op::Store(_, at, _, ref mut memory) if memory.may_fault => {
                memory.may_fault = !self.is_non_null(at.base);
                self.learn_non_null(at.base);
            }
            _ => {}
        }
        if let Some(key) = self.key(&inst.op, ty).filter(|_| !has_more_results) {
            match self.available.get(&key) {
                Some(&(value, since))
                    if self.holds_here(since) && self.dominators.dominates(self.funclet_entry, since) =>
                {
                    return self.replace(inst.dst, value);
                }
                _ => _ = self.available.insert(key, (inst.dst, self.block)),
            }
        }
        self.invalidate(memory::written(self.function, &inst.op));
        if let Op::Store(access, at, value, memory) = inst.op
            && access.bytes() >= 4
            && self.function.fits(value, access.value_type())
            && let Some(key) = self.key(&Op::Load(access, at, memory), Some(access.value_type()))
        {
            self.available.insert(key, (Some(value), self.block));
        }
        if let Some(dst) = inst.dst {
            self.defs.note(dst, &inst.op);
        }
        true
    }

    fn replace(&mut self, dst: Option<Value>, value: Option<Value>) -> bool {
        if let Some((dst, value)) = dst.zip(value) {
            self.replacements[dst.index()] = Some(value);
            if self.function.values[dst].non_null {
                self.learn_non_null(value);
            }
        }
        false
    }

    /// What identifies an operation that gives the same outcome each time.
    fn key(&self, op: &Op, ty: Option<Type>) -> Option<Key> {
        let function = &*self.function;
        let epoch = |access: Access, at: Address, memory: Memory| {
            memory::read(function, access, at, memory).iter().next().map_or(0, |class| self.epochs[class])
        };
        match *op {
            Op::Load(access, at, memory) if !memory.volatile => {
                Some((Op::Load(access, at, Memory::valid(Alias::Any)), ty, epoch(access, at, memory)))
            }
            Op::Unary(..) | Op::Binary(..) | Op::Checked(..) | Op::AddressOf(_)
                if !exposes_address(function, op, ty) =>
            {
                let is_dear = matches!(op, Op::Checked(..)) || matches!(op, Op::Binary(op, ..) if op.is_division());
                Some((op.clone(), ty, if is_dear { 0 } else { self.epochs[memory::CHEAP as usize] }))
            }
            Op::Call(ref call)
                if matches!(call.effects, Effects::Pure | Effects::Idempotent)
                    && call.args.iter().all(|arg| function.slot_of(Address::new(arg.value(), 0)).is_none()) =>
            {
                Some((op.clone(), ty, 0))
            }
            _ => None,
        }
    }
}

/// Whether it makes a number from a reference, or the reverse. The next collection can change what that gives.
pub(super) fn exposes_address(function: &Function, op: &Op, ty: Option<Type>) -> bool {
    let mut reads_reference = false;
    op.for_each_use(|value| reads_reference |= function.type_of(value).is_gc() && function.is_variable(value));
    reads_reference != ty.is_some_and(Type::is_gc)
}
