//! Uses what ranges prove: removes checks and branches, and picks the unsigned form of operations on what is not
//! negative. That also widens an induction variable, as a 32-bit register already holds its zero extension.

use ir::{BinaryOp, Block, CheckedOp, Cond, Dominators, FlowGraph, Function, Op, Terminator, Test, Type, UnaryOp};

use super::ranges::{Point, Prover};
use super::{flow, rules};

enum Change {
    Remove,
    Replace(Op),
}

fn may_gain(op: &Op) -> bool {
    matches!(
        op,
        Op::Check(..)
            | Op::Checked(..)
            | Op::Unary(UnaryOp::SignExtend32, _)
            | Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..)
    )
}

pub(crate) fn remove_checks(function: &mut Function) {
    let graph = FlowGraph::new(function);
    if !graph.has_cycle()
        && !graph.order.iter().any(|&block| function.blocks[block].insts.iter().any(|inst| may_gain(&inst.op)))
    {
        return;
    }
    let dominators = Dominators::new(&graph);
    let mut prover = Prover::new(function, &graph, &dominators);
    let mut rewritten: Vec<(Block, usize, Change)> = Vec::new();
    let mut decided: Vec<(Block, Block)> = Vec::new();
    for &block in &graph.order {
        let data = &function.blocks[block];
        for (index, inst) in data.insts.iter().enumerate().filter(|(_, inst)| may_gain(&inst.op)) {
            rewritten.extend(
                improve(function, &mut prover, &inst.op, Point::new(block, index)).map(|change| (block, index, change)),
            );
        }
        if let Some((test, target)) = guard(function, &data.terminator)
            && prover.proves(test, Point::new(block, data.insts.len()))
        {
            decided.push((block, target));
        }
    }
    for changes in rewritten.chunk_by(|a, b| a.0 == b.0) {
        let insts = &mut function.blocks[changes[0].0].insts;
        let (mut changes, mut indices) = (changes.iter().peekable(), 0..);
        insts.retain_mut(|inst| {
            let index = indices.next();
            match changes.next_if(|change| Some(change.1) == index) {
                Some((_, _, Change::Remove)) => return false,
                Some((_, _, Change::Replace(op))) => inst.op = op.clone(),
                None => {}
            }
            true
        });
    }
    decided.iter().for_each(|&(block, target)| function.blocks[block].terminator = Terminator::Jump(target));
    if !decided.is_empty() {
        flow::prune_phis(function, &FlowGraph::new(function));
    }
}

/// For a branch that looks like a check written out by hand, as most that can be decided do: the test that keeps it out
/// of its cold arm, and its other arm.
fn guard(function: &Function, terminator: &Terminator) -> Option<(Test, Block)> {
    let Terminator::Branch { test, then, otherwise } = *terminator else { return None };
    match test.cond {
        Cond::Eq | Cond::Ne => None,
        _ if function.blocks[otherwise].cold => Some((test, then)),
        _ => function.blocks[then].cold.then(|| (rules::negated(function, test), otherwise)),
    }
}

fn improve(function: &Function, prover: &mut Prover, op: &Op, at: Point) -> Option<Change> {
    Some(Change::Replace(match *op {
        Op::Check(test, _) => return prover.proves(test, at).then_some(Change::Remove),
        Op::Unary(_, value) if prover.range(value, at).low >= 0 => Op::Unary(UnaryOp::ZeroExtend32, value),
        Op::Binary(_, left, _) | Op::Checked(_, left, _) if function.type_of(left) != Type::I32 => return None,
        Op::Binary(op, left, right) if prover.range(left, at).low >= 0 && prover.range(right, at).low >= 0 => {
            Op::Binary(if op == BinaryOp::Div { BinaryOp::DivUnsigned } else { BinaryOp::RemUnsigned }, left, right)
        }
        Op::Checked(op @ (CheckedOp::Add | CheckedOp::Sub | CheckedOp::Mul), left, right) => {
            prover.range(left, at).combine(op.unchecked(), prover.range(right, at))?;
            Op::Binary(op.unchecked(), left, right)
        }
        _ => return None,
    }))
}
