//! Puts an unrolled copy, without bounds checks on the counter, in front of a counted loop of one block.
//!
//! The copy runs only while every test that it leaves out is sure to pass, and the loop itself does the rest. So the
//! loop keeps its exit and each of its faults, and nothing after it changes.
//!
//! A loop that only reads can do even more of the work: when a check in the copy fails, the loop repeats that group of
//! iterations and throws. So the copy need not compute the values in between for a handler.

use ir::{Address, BinaryOp, Block, Cond, FlowGraph, Function, Inst, Op, Phi, Terminator, Test, Type, Value};
use rustc_hash::FxHashMap;

use crate::writer::Writer;

/// The copy has at most this many instructions, and at most this many iterations.
const MAX_INSTS: usize = 64;
const MAX_FACTOR: usize = 4;

struct Counted {
    block: Block,
    entry: Block,
    /// The counter's phi, and its value after the step of one.
    counter: Value,
    next: Value,
    /// The counter stays below each of these.
    limits: Vec<Value>,
    /// The instructions that are copied, without the step and the checks that the limits settle.
    body: Vec<Inst>,
    /// A failed check in the copy leads back to the loop.
    retries: bool,
}

pub(crate) fn unroll_loops(function: &mut Function) {
    let graph = FlowGraph::new(function);
    let loops: Vec<Counted> = graph.order.iter().filter_map(|&block| recognise(function, &graph, block)).collect();
    loops.iter().for_each(|counted| unroll(function, counted));
    if !loops.is_empty() {
        super::remove_dead_code(function);
    }
}

fn recognise(function: &Function, graph: &FlowGraph, block: Block) -> Option<Counted> {
    let data = &function.blocks[block];
    let test = match data.terminator {
        Terminator::Branch { test, then, .. } if then == block => test,
        Terminator::Branch { test, otherwise, .. } if otherwise == block => super::rules::negated(function, test),
        _ => return None,
    };
    let Test { cond, left: next, right: limit } =
        if matches!(test.cond, Cond::Gt | Cond::GtU) { test.swapped() } else { test };
    let &[entry, _] = graph.predecessors(block) else { return None };
    let counter = data.phis.iter().find(|phi| phi.arg(block) == Some(next) && function.type_of(next) == Type::I32)?.dst;
    let is_step = |inst: &Inst| match inst.op {
        Op::Binary(BinaryOp::Add, from, step) => {
            inst.dst == Some(next) && from == counter && function.constant_of(step) == Some(1)
        }
        _ => false,
    };
    let is_invariant = |value: Value| {
        data.phis.iter().all(|phi| phi.dst != value) && data.insts.iter().all(|inst| inst.dst != Some(value))
    };
    let is_slow = |inst: &Inst| {
        matches!(inst.op, Op::Call(_) | Op::StackAlloc { .. } | Op::CopyBlock { .. } | Op::Store(ir::Access::Ref, ..))
    };
    let is_short = data.insts.len() <= MAX_INSTS
        && !data.insts.iter().any(is_slow)
        && !data.cold
        && function.funclet_of(data.region) == ir::Region::ROOT;
    if !is_short || !matches!(cond, Cond::Lt | Cond::LtU) || !is_invariant(limit) || !data.insts.iter().any(is_step) {
        return None;
    }
    let (mut limits, mut body) = (vec![limit], Vec::new());
    for inst in data.insts.iter().filter(|inst| !is_step(inst)) {
        match inst.op {
            Op::Check(Test { cond: Cond::LtU, left, right }, _)
                if [counter, next].contains(&left) && is_invariant(right) =>
            {
                limits.push(right)
            }
            _ => body.push(inst.clone()),
        }
    }
    let has = |kind: fn(&Op) -> bool| body.iter().any(|inst| kind(&inst.op));
    let retries = has(|op| matches!(op, Op::Check(..)))
        && has(|op| matches!(op, Op::Define(..)))
        && !has(|op| op.has_effect() && !matches!(op, Op::Check(..) | Op::Define(..)) || matches!(op, Op::Reload(_)));
    let counted = Counted { block, entry, counter, next, limits, body, retries };
    (counted.factor() > 1 || counted.limits.len() > 1).then_some(counted)
}

impl Counted {
    fn factor(&self) -> usize {
        let size = self.body.iter().filter(|inst| !matches!(inst.op, Op::Define(..))).count().max(1);
        [MAX_FACTOR, MAX_FACTOR / 2].into_iter().find(|factor| 2 * factor * size <= MAX_INSTS).unwrap_or(1)
    }

    /// The term that an iteration adds to a phi, if no other instruction and no handler can see the partial sums.
    /// Adding the terms to each other first then shortens the chain from one iteration to the next.
    fn summand(&self, function: &Function, phi: &Phi) -> Option<(Value, Value)> {
        let sum = phi.arg(self.block)?;
        let term = self.body.iter().find_map(|inst| match inst.op {
            Op::Binary(BinaryOp::Add, left, right) if inst.dst == Some(sum) && left == phi.dst => Some(right),
            Op::Binary(BinaryOp::Add, left, right) if inst.dst == Some(sum) && right == phi.dst => Some(left),
            _ => None,
        })?;
        let mut reads = 0;
        let mut count = |value: Value| reads += usize::from(value == sum || value == phi.dst);
        self.body
            .iter()
            .filter(|inst| phi.home.is_none_or(|home| inst.op != Op::Define(home, sum)))
            .for_each(|inst| inst.op.for_each_use(&mut count));
        function.blocks[self.block].phis.iter().filter_map(|other| other.arg(self.block)).for_each(count);
        let is_integer =
            matches!(function.type_of(sum), Type::I32 | Type::I64) && function.type_of(term) == function.type_of(sum);
        let is_unseen = self.retries || !self.body.iter().any(|inst| inst.op.may_throw());
        (reads == 2 && is_integer && is_unseen).then_some((sum, term))
    }
}

fn select(writer: &mut Writer, cond: Cond, left: Value, right: Value) -> Value {
    let test = Test::new(cond, left, right);
    match crate::fold::test(writer.function, test) {
        Some(holds) => [right, left][usize::from(holds)],
        None => writer.compute(Type::I32, Op::Select(test, left, right)),
    }
}

fn unroll(function: &mut Function, counted: &Counted) {
    let (block, factor, region) = (counted.block, counted.factor() as i64, function.blocks[counted.block].region);
    let (guard, copy) = (function.split_edge(counted.entry, block, region), function.add_block(region));
    let originals = function.blocks[block].phis.clone();
    let start = |phi: &Phi| phi.arg(guard).expect("the guard has taken the entry's place");

    // Compared as unsigned, a counter below `stop` is also not negative.
    let mut writer = Writer::new(function);
    writer.il_offset = writer.function.blocks[block].insts[0].il_offset;
    let least =
        counted.limits[1..].iter().fold(counted.limits[0], |least, &limit| select(&mut writer, Cond::Lt, least, limit));
    let step = writer.function.constant(Type::I32, factor);
    let bound = select(&mut writer, Cond::Gt, least, step);
    let stop = match writer.function.constant_of(bound) {
        Some(bound) => writer.function.constant(Type::I32, bound - factor),
        None => writer.binary(BinaryOp::Sub, bound, step),
    };
    let goes_on =
        |counter: Value| Terminator::Branch { test: Test::new(Cond::LtU, counter, stop), then: copy, otherwise: block };
    let counter = originals.iter().position(|phi| phi.dst == counted.counter).expect("the counter is a phi");
    let data = &mut writer.function.blocks[guard];
    (data.insts, data.terminator) = (std::mem::take(&mut writer.insts), goes_on(start(&originals[counter])));

    let firsts: Vec<Value> =
        originals.iter().map(|phi| writer.function.values.push(writer.function.values[phi.dst])).collect();
    let lasts = write_iterations(&mut writer, counted, &originals, &firsts, firsts[counter]);
    writer.function.blocks[copy].insts = writer.insts;
    let latch = if counted.retries { retry_failed_checks(function, copy, block, &firsts) } else { copy };
    let phi = |((phi, &dst), &last): ((&Phi, &Value), &Value)| Phi {
        dst,
        args: vec![(guard, start(phi)), (latch, last)],
        home: phi.home,
    };
    function.blocks[copy].phis = originals.iter().zip(&firsts).zip(&lasts).map(phi).collect();
    function.blocks[latch].terminator = goes_on(lasts[counter]);
    function.blocks[block].phis.iter_mut().zip(lasts).for_each(|(phi, last)| phi.args.push((latch, last)));
}

/// Makes each check of `copy` a branch to `original`, whose phis then get `firsts`. The homes are defined after the
/// last check, so they still agree with those. Gives the block in which the copy now ends.
fn retry_failed_checks(function: &mut Function, copy: Block, original: Block, firsts: &[Value]) -> Block {
    let region = function.blocks[copy].region;
    let retry = function.add_block(region);
    (function.blocks[retry].cold, function.blocks[retry].terminator) = (true, Terminator::Jump(original));
    function.blocks[original].phis.iter_mut().zip(firsts).for_each(|(phi, &first)| phi.args.push((retry, first)));
    let (mut current, mut defines) = (copy, Vec::<Inst>::new());
    for inst in std::mem::take(&mut function.blocks[copy].insts) {
        match inst.op {
            Op::Check(test, _) => {
                let then = function.add_block(region);
                function.blocks[current].terminator = Terminator::Branch { test, then, otherwise: retry };
                current = then;
            }
            Op::Define(home, _) => {
                defines.retain(|earlier| !matches!(earlier.op, Op::Define(defined, _) if defined == home));
                defines.push(inst);
            }
            _ => function.blocks[current].insts.push(inst),
        }
    }
    function.blocks[current].insts.extend(defines);
    current
}

/// Gives the values of the phis after the last iteration.
fn write_iterations(
    writer: &mut Writer,
    counted: &Counted,
    phis: &[Phi],
    firsts: &[Value],
    counter: Value,
) -> Vec<Value> {
    let sums: Vec<Option<(Value, Value)>> = phis.iter().map(|phi| counted.summand(writer.function, phi)).collect();
    let is_sum = |value: Option<Value>| sums.iter().flatten().any(|&(sum, _)| Some(sum) == value);
    let mut terms: Vec<Vec<Value>> = vec![Vec::new(); phis.len()];
    let mut current = firsts.to_vec();
    for iteration in 0..counted.factor() as i32 {
        let mut copies: FxHashMap<Value, Value> = phis.iter().map(|phi| phi.dst).zip(current).collect();
        let mut step =
            Some(Op::Binary(BinaryOp::Add, counter, writer.function.constant(Type::I32, (iteration + 1).into())));
        copies.insert(counted.next, writer.function.values.push(writer.function.values[counted.next]));
        for inst in counted
            .body
            .iter()
            .filter(|inst| !is_sum(inst.dst) && !matches!(inst.op, Op::Define(_, value) if is_sum(Some(value))))
        {
            let mut op = inst.op.clone();
            // The step comes as late as it can, so that the counter needs no second register.
            let mut reads_next = false;
            op.for_each_use(|value| reads_next |= value == counted.next);
            if reads_next && let Some(step) = step.take() {
                writer.push(Some(copies[&counted.next]), step);
            }
            op.for_each_use_mut(|value| *value = *copies.get(value).unwrap_or(value));
            if let Op::Load(_, at, _) | Op::Store(_, at, ..) = &mut op
                && at.index == Some(copies[&counted.counter])
                && let Some(offset) = at.offset.checked_add(iteration * i32::from(at.scale))
            {
                *at = Address { index: Some(counter), offset, ..*at };
            }
            let dst = inst.dst.map(|dst| {
                *copies.entry(dst).or_insert_with(|| writer.function.values.push(writer.function.values[dst]))
            });
            writer.il_offset = inst.il_offset;
            writer.push(dst, op);
        }
        if let Some(step) = step {
            writer.push(Some(copies[&counted.next]), step);
        }
        let copy_of = |value: Value| copies.get(&value).copied().unwrap_or(value);
        terms.iter_mut().zip(&sums).for_each(|(terms, sum)| terms.extend(sum.map(|(_, term)| copy_of(term))));
        current =
            phis.iter().map(|phi| copy_of(phi.arg(counted.block).expect("the loop is its own predecessor"))).collect();
    }
    for (index, terms) in terms.into_iter().enumerate().filter(|(_, terms)| !terms.is_empty()) {
        let total = terms.into_iter().reduce(|total, term| add(writer, total, term)).expect("there are terms");
        current[index] = writer.binary(BinaryOp::Add, firsts[index], total);
        if let Some(home) = phis[index].home {
            writer.push(None, Op::Define(home, current[index]));
        }
    }
    current
}

fn add(writer: &mut Writer, left: Value, right: Value) -> Value {
    match writer.function.constant_of(left).zip(writer.function.constant_of(right)) {
        Some((a, b)) => writer.function.constant(writer.function.type_of(left), a.wrapping_add(b)),
        None => writer.binary(BinaryOp::Add, left, right),
    }
}
