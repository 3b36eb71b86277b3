//! Copies a small block that only tests a variable into each predecessor that has just decided that variable.
//!
//! Inlined predicates and shared finallys leave this shape. It runs before SSA form.

use ir::{Block, BlockData, FlowGraph, Function, Inst, Op, Terminator, UnaryOp, Value};

use super::flow;

const MAX_COPIED_INSTS: usize = 6;
/// How far back it looks for what a variable holds.
const MAX_TRACED_INSTS: usize = 24;
/// One predecessor passes through at most this many tests.
const MAX_STEPS: usize = 4;

pub(crate) fn thread_jumps(function: &mut Function) {
    let graph = FlowGraph::new(function);
    // Threading through a loop's header would give the loop a second entry.
    let is_header =
        |block: Block| graph.predecessors(block).iter().any(|&from| graph.position(from) >= graph.position(block));
    let mut has_threaded = false;
    for &block in &graph.order {
        for _ in 0..MAX_STEPS {
            let Terminator::Jump(next) = function.blocks[block].terminator else { break };
            if !is_small_test(&function.blocks[next]) || is_header(next) || !thread(function, block, next) {
                break;
            }
            has_threaded = true;
        }
    }
    if has_threaded {
        flow::simplify_flow(function);
    }
}

fn is_small_test(data: &BlockData) -> bool {
    let is_cheap = |inst: &Inst| matches!(inst.op, Op::Copy(_) | Op::Compare(_) | Op::Unary(UnaryOp::ZeroExtend8, _));
    matches!(data.terminator, Terminator::Branch { .. } | Terminator::Switch { .. })
        && data.insts.len() <= MAX_COPIED_INSTS
        && data.insts.iter().all(is_cheap)
}

enum Traced {
    /// A constant, or a value that is never null.
    Known(Value),
    Comparison,
}

/// What a value holds after the instructions, which come last first.
fn trace<'a>(function: &Function, mut value: Value, insts: impl Iterator<Item = &'a Inst>) -> Option<Traced> {
    let mut is_narrowed = false;
    for inst in insts.take(MAX_TRACED_INSTS) {
        match inst.op {
            _ if inst.dst != Some(value) => {}
            Op::Copy(source) => value = source,
            Op::Unary(UnaryOp::ZeroExtend8, source) => (value, is_narrowed) = (source, true),
            Op::Compare(_) => return Some(Traced::Comparison),
            _ => break,
        }
    }
    let is_known = function
        .constant_of(value)
        .map_or(function.values[value].non_null, |bits| !is_narrowed || (0..256).contains(&bits));
    is_known.then_some(Traced::Known(value))
}

fn thread(function: &mut Function, block: Block, next: Block) -> bool {
    let (data, tester) = (&function.blocks[block], &function.blocks[next]);
    let mut terminator = tester.terminator.clone();
    let tested = match &mut terminator {
        Terminator::Branch { test, .. } if !function.is_variable(test.right) => &mut test.left,
        Terminator::Switch { value, .. } => value,
        _ => return false,
    };
    let terminator = match trace(function, *tested, tester.insts.iter().rev().chain(data.insts.iter().rev())) {
        Some(Traced::Known(value)) => {
            *tested = value;
            flow::decided(function, &terminator).map(Terminator::Jump)
        }
        // The branch can then use the comparison's flags.
        Some(Traced::Comparison) => {
            Some(terminator).filter(|terminator| matches!(terminator, Terminator::Branch { .. }))
        }
        None => None,
    };
    let Some(terminator) = terminator else { return false };
    let insts = tester.insts.clone();
    function.blocks[block].insts.extend(insts);
    function.blocks[block].terminator = terminator;
    true
}
