//! Proves comparisons of `i32` values, from their definitions and from the tests and checks that have passed.
//!
//! It works backwards from the question, by induction through phis, and gives up when its fuel runs out.

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{
    Access, Alias, BinaryOp, Block, CheckedOp, Cond, Dominators, FlowGraph, Function, Op, Terminator, Test, Type,
    UnaryOp, Value,
};
use smallvec::SmallVec;

use super::rules::{self, Definitions};

/// The steps that one question may take.
const FUEL: u32 = 120;
/// How many definitions deep it looks.
const MAX_DEPTH: u32 = 8;
/// Only the latest facts about a value are looked at, so that one which is tested everywhere stays cheap.
const MAX_FACTS: usize = 24;
/// `Array.MaxLength`, which bounds strings too.
const MAX_LENGTH: i64 = 0x7FFF_FFC7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    const FULL: Self = Self::new(i32::MIN as i64, i32::MAX as i64);

    const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// Of the exact result, if that always fits.
    pub fn combine(self, op: BinaryOp, other: Self) -> Option<Self> {
        let products =
            || [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high].into_iter();
        let exact = match op {
            BinaryOp::Add => Self::new(self.low + other.low, self.high + other.high),
            BinaryOp::Sub => Self::new(self.low - other.high, self.high - other.low),
            _ => Self::new(products().min()?, products().max()?),
        };
        exact.is_within(Self::FULL).then_some(exact)
    }
}

/// Before the instruction at `index`, or with a successor, on the edge to that.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub block: Block,
    pub index: u32,
    towards: Option<Block>,
}

impl Point {
    pub fn new(block: Block, index: usize) -> Self {
        Self { block, index: index as u32, towards: None }
    }

    fn edge(from: Block, to: Block) -> Self {
        Self { block: from, index: u32::MAX, towards: Some(to) }
    }
}

#[derive(Clone, Copy)]
enum Site {
    Inst(Point),
    Phi(Block, usize),
}

pub(super) struct Prover<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    defs: Definitions,
    sites: Vec<Option<Site>>,
    /// For each value, comparisons that have it on the left, in the dominator tree's order, each with where it starts
    /// to hold.
    facts: SecondaryMap<Value, Vec<(Cond, Value, Point)>>,
    assumed_ranges: Vec<(Value, Range)>,
    assumed_orders: Vec<(Value, Value, i64)>,
    fuel: u32,
    depth: u32,
}

impl<'a> Prover<'a> {
    pub fn new(function: &'a Function, graph: &FlowGraph, dominators: &'a Dominators) -> Self {
        let (facts, assumed_ranges, assumed_orders) = Default::default();
        let (defs, sites) = (Definitions::new(function), vec![None; function.values.len()]);
        let mut prover =
            Self { function, dominators, defs, sites, facts, assumed_ranges, assumed_orders, fuel: 0, depth: 0 };
        for &block in &dominators.preorder {
            let data = &function.blocks[block];
            if let &[from] = graph.predecessors(block)
                && let Some(test) = prover.edge_test(from, block)
            {
                prover.add_fact(test, Point::new(block, 0));
            }
            data.phis
                .iter()
                .enumerate()
                .for_each(|(index, phi)| prover.sites[phi.dst.index()] = Some(Site::Phi(block, index)));
            for (index, inst) in data.insts.iter().enumerate() {
                match (&inst.op, inst.dst) {
                    (&Op::Check(test, _), _) => prover.add_fact(test, Point::new(block, index + 1)),
                    (op, Some(dst)) if function.type_of(dst) == Type::I32 => {
                        prover.defs.note(dst, op);
                        prover.sites[dst.index()] = Some(Site::Inst(Point::new(block, index)));
                    }
                    _ => {}
                }
            }
        }
        prover
    }

    fn add_fact(&mut self, test: Test, since: Point) {
        for test in [test, test.swapped()] {
            if self.function.type_of(test.left) == Type::I32 && self.function.is_variable(test.left) {
                self.facts[test.left].push((test.cond, test.right, since));
            }
        }
    }

    fn edge_test(&self, from: Block, to: Block) -> Option<Test> {
        match self.function.blocks[from].terminator {
            Terminator::Branch { test, then, otherwise } if then == to && otherwise != to => Some(test),
            Terminator::Branch { test, then, otherwise } if otherwise == to && then != to => {
                Some(rules::negated(self.function, test))
            }
            _ => None,
        }
    }

    fn facts_at(&self, value: Value, at: Point) -> SmallVec<[(Cond, Value); 4]> {
        let all = &self.facts[value];
        let earlier = &all[..all.partition_point(|(_, _, since)| {
            self.dominators.precedes(since.block, at.block) || since.block == at.block && since.index <= at.index
        })];
        let holding = earlier
            .iter()
            .rev()
            .take(MAX_FACTS)
            .filter(|(_, _, since)| self.dominators.dominates(since.block, at.block));
        let on_edge =
            at.towards.and_then(|to| self.edge_test(at.block, to)).into_iter().flat_map(|test| [test, test.swapped()]);
        holding
            .map(|&(cond, other, _)| (cond, other))
            .chain(on_edge.filter(|test| test.left == value).map(|test| (test.cond, test.right)))
            .collect()
    }

    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel != 0
    }

    pub fn range(&mut self, value: Value, at: Point) -> Range {
        self.fuel = FUEL;
        self.range_at(value, at)
    }

    pub fn proves(&mut self, test: Test, at: Point) -> bool {
        if self.function.type_of(test.left) != Type::I32 {
            return false;
        }
        self.fuel = 2 * FUEL;
        let test = if matches!(test.cond, Cond::Gt | Cond::Ge | Cond::GtU | Cond::GeU) { test.swapped() } else { test };
        let Test { cond, left, right } = test;
        match cond {
            Cond::Lt | Cond::Le => self.is_below(left, right, (cond == Cond::Lt).into(), at),
            Cond::LtU | Cond::LeU => {
                self.range_at(left, at).low >= 0 && self.is_below(left, right, (cond == Cond::LtU).into(), at)
            }
            Cond::Ne => {
                let (left, right) = (self.range_at(left, at), self.range_at(right, at));
                left.high < right.low || right.high < left.low
            }
            _ => false,
        }
    }

    fn range_at(&mut self, value: Value, at: Point) -> Range {
        let own = self.own_range(value);
        self.refine(value, own, at)
    }

    fn refine(&mut self, value: Value, mut range: Range, at: Point) -> Range {
        for (cond, other) in self.facts_at(value, at) {
            let bound = self.shallow_range(other);
            let (low, high) = match cond {
                Cond::Lt => (range.low, bound.high - 1),
                Cond::Le => (range.low, bound.high),
                Cond::Gt => (bound.low + 1, range.high),
                Cond::Ge => (bound.low, range.high),
                Cond::Eq => (bound.low, bound.high),
                Cond::LtU if bound.low >= 0 => (0, bound.high - 1),
                Cond::LeU if bound.low >= 0 => (0, bound.high),
                Cond::GtU if bound.low >= 0 && range.low >= 0 => (bound.low + 1, range.high),
                Cond::GeU if bound.low >= 0 && range.low >= 0 => (bound.low, range.high),
                Cond::Ne if bound == Range::new(range.low, range.low) => (range.low + 1, range.high),
                _ => continue,
            };
            // Facts that contradict each other hold only in code that never runs.
            range = Some(Range::new(range.low.max(low), range.high.min(high)))
                .filter(|both| both.low <= both.high)
                .unwrap_or(range);
        }
        range
    }

    /// It does not look through phis, as the bound of a loop's test would lead back to the loop.
    fn shallow_range(&mut self, value: Value) -> Range {
        match self.sites.get(value.index()) {
            Some(Some(Site::Phi(..))) => self.assumed_range(value).unwrap_or(Range::FULL),
            _ => self.own_range(value),
        }
    }

    fn assumed_range(&self, value: Value) -> Option<Range> {
        self.assumed_ranges.iter().rev().find(|(assumed, _)| *assumed == value).map(|&(_, range)| range)
    }

    /// What its definition alone allows.
    fn own_range(&mut self, value: Value) -> Range {
        if let Some(known) =
            self.function.constant_of(value).map(|bits| Range::new(bits, bits)).or(self.assumed_range(value))
        {
            return known;
        }
        let site = self.sites[value.index()].filter(|_| self.depth < MAX_DEPTH && self.spend());
        self.depth += 1;
        let range = match (site, self.defs.of(value).cloned()) {
            (Some(Site::Phi(block, index)), _) => self.phi_range(block, index),
            (Some(Site::Inst(at)), Some(op)) => self.op_range(&op, at).unwrap_or(Range::FULL),
            _ => Range::FULL,
        };
        self.depth -= 1;
        range
    }

    fn op_range(&mut self, op: &Op, at: Point) -> Option<Range> {
        let (op, left, right) = match *op {
            Op::Copy(value) => return Some(self.range_at(value, at)),
            Op::Load(_, _, memory) if memory.alias == Alias::Length => return Some(Range::new(0, MAX_LENGTH)),
            Op::Load(Access::U8, ..) | Op::Unary(UnaryOp::ZeroExtend8, _) => return Some(Range::new(0, 0xFF)),
            Op::Load(Access::U16, ..) | Op::Unary(UnaryOp::ZeroExtend16, _) => return Some(Range::new(0, 0xFFFF)),
            Op::Compare(_) => return Some(Range::new(0, 1)),
            Op::Binary(op, left, right) => (op, left, right),
            Op::Checked(op @ (CheckedOp::Add | CheckedOp::Sub | CheckedOp::Mul), left, right) => {
                (op.unchecked(), left, right)
            }
            _ => return None,
        };
        let right = self.range_at(right, at);
        let left = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if right == Range::FULL => return None,
            BinaryOp::Or | BinaryOp::Xor | BinaryOp::RotateLeft | BinaryOp::RotateRight => return None,
            BinaryOp::And if right.low >= 0 => Range::FULL,
            _ => self.range_at(left, at),
        };
        let count = Some(right.low & 31).filter(|_| right.low == right.high);
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => left.combine(op, right),
            BinaryOp::And => [left, right]
                .iter()
                .filter(|range| range.low >= 0)
                .map(|range| range.high)
                .min()
                .map(|high| Range::new(0, high)),
            BinaryOp::ShiftLeft => left.combine(BinaryOp::Mul, Range::new(1 << count?, 1 << count?)),
            BinaryOp::ShiftRightUnsigned if left.low < 0 => {
                count.filter(|&count| count > 0).map(|count| Range::new(0, 0xFFFF_FFFF >> count))
            }
            BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => {
                Some(Range::new(left.low >> count?, left.high >> count?))
            }
            BinaryOp::RemUnsigned if right.low >= 0 => Some(Range::new(0, (right.high - 1).max(0))),
            BinaryOp::Rem if left.low >= 0 && right.low >= 0 => Some(Range::new(0, (right.high - 1).max(0))),
            BinaryOp::Div | BinaryOp::DivUnsigned if left.low >= 0 && right.low > 0 => {
                Some(Range::new(0, left.high / right.low))
            }
            _ => None,
        }
    }

    /// A loop's variable is bounded on one side by the tests on its edges. On the other side it is tried whether it
    /// only moves away from where it starts.
    fn phi_range(&mut self, block: Block, index: usize) -> Range {
        let (phi, dominators) = (&self.function.blocks[block].phis[index], self.dominators);
        let is_back = move |&&(from, _): &&(Block, Value)| !dominators.precedes(from, block);
        self.assumed_ranges.push((phi.dst, Range::FULL));
        let entries = phi.args.iter().filter(|arg| !is_back(arg));
        let start = entries
            .map(|&(from, arg)| self.range_at(arg, Point::edge(from, block)))
            .reduce(Range::union)
            .unwrap_or(Range::FULL);
        let back = || phi.args.iter().filter(is_back);
        let tested = back()
            .map(|&(from, arg)| self.refine(arg, Range::FULL, Point::edge(from, block)))
            .fold(start, Range::union);
        let guesses = [Range { low: start.low, ..tested }, Range { high: start.high, ..tested }];
        let holds = guesses.into_iter().filter(|&guess| guess != tested).find(|&guess| {
            self.assumed_ranges.pop();
            self.assumed_ranges.push((phi.dst, guess));
            back().all(|&(from, arg)| self.range_at(arg, Point::edge(from, block)).is_within(guess))
        });
        self.assumed_ranges.pop();
        holds.unwrap_or(tested)
    }

    /// Whether `value + margin <= limit`, with a margin of 0 or 1.
    fn is_below(&mut self, value: Value, limit: Value, margin: i64, at: Point) -> bool {
        if value == limit || !self.spend() {
            return value == limit && margin == 0;
        }
        if self.assumed_orders.iter().any(|&(a, b, known)| (a, b) == (value, limit) && known >= margin) {
            return true;
        }
        let facts = self.facts_at(value, at);
        let direct = facts.iter().filter(|(_, other)| *other == limit);
        for &(cond, other) in
            direct.chain(facts.iter().filter(|(_, other)| *other != limit && self.function.is_variable(*other)))
        {
            let gained = match cond {
                Cond::Lt | Cond::Le | Cond::Eq => i64::from(cond == Cond::Lt),
                Cond::LtU | Cond::LeU if self.range_at(other, at).low >= 0 => i64::from(cond == Cond::LtU),
                _ => continue,
            };
            if self.is_below(other, limit, (margin - gained).max(0), at) {
                return true;
            }
        }
        self.follows_from_definition(value, limit, margin, at)
            || self.range_at(value, at).high + margin <= self.range_at(limit, at).low
    }

    fn follows_from_definition(&mut self, value: Value, limit: Value, margin: i64, at: Point) -> bool {
        if let Some(&Some(Site::Phi(block, index))) = self.sites.get(value.index()) {
            // The limit must be one value for the whole loop.
            let is_invariant = match self.sites.get(limit.index()).copied().flatten() {
                Some(Site::Inst(Point { block: home, .. }) | Site::Phi(home, _)) => {
                    home != block && self.dominators.dominates(home, block)
                }
                None => !self.function.is_variable(limit),
            };
            self.assumed_orders.push((value, limit, margin));
            let holds = is_invariant
                && self.function.blocks[block].phis[index]
                    .args
                    .iter()
                    .all(|&(from, arg)| self.is_below(arg, limit, margin, Point::edge(from, block)));
            self.assumed_orders.pop();
            return holds;
        }
        match self.defs.of(value).cloned() {
            Some(Op::Binary(BinaryOp::Add, base, step)) => match self.function.constant_of(step) {
                Some(step @ ..=0) => {
                    self.is_below(base, limit, (margin + step).max(0), at)
                        && self.range_at(base, at).low + step >= Range::FULL.low
                }
                Some(1) => margin == 0 && self.is_below(base, limit, 1, at),
                _ => false,
            },
            Some(Op::Binary(BinaryOp::RemUnsigned, _, divisor)) => {
                divisor == limit && self.range_at(limit, at).low >= 0
            }
            Some(Op::Binary(BinaryOp::Rem, dividend, divisor)) => {
                divisor == limit && self.range_at(limit, at).low >= 0 && self.range_at(dividend, at).low >= 0
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `base + step < limit` is proved where `base` has passed `cond` against `limit`.
    fn proves_below(cond: &str, step: i32) -> bool {
        let text = format!(
            "function (i32, i32) -> i32
            block0:
                v0:i32 = param 0
                v1:i32 = param 1
                check ge v0, 0 else range
                check {cond} v0, v1 else range
                v2:i32 = add v0, {step}
                check lt v2, v1 else range
                return v2"
        );
        let function = ir::parse(&text).unwrap();
        let graph = FlowGraph::new(&function);
        let (block, dominators) = (graph.order[0], Dominators::new(&graph));
        let Op::Check(test, _) = function.blocks[block].insts[5].op else { panic!("no check") };
        Prover::new(&function, &graph, &dominators).proves(test, Point::new(block, 5))
    }

    #[test]
    fn only_a_step_down_gains_a_margin() {
        assert_eq!([-1, 0, 1].map(|step| proves_below("le", step)), [true, false, false]);
        assert_eq!([-1, 0, 1].map(|step| proves_below("lt", step)), [true, true, false]);
    }
}
