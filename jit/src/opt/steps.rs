//! Keeps the two values of `x++` apart, so that all versions of `x` can share one register.
//!
//! The step sinks below the last use of the old value. Where a handler must see it first, the old value is copied.

use ir::{BinaryOp, FlowGraph, Function, Inst, Op, Origin, Value};

/// How far after a step the old value is looked for.
const REACH: usize = 12;

fn reads(inst: &Inst, value: Value) -> bool {
    let mut is_read = false;
    inst.op.for_each_use(|used| is_read |= used == value);
    is_read
}

pub(crate) fn separate_steps(function: &mut Function) {
    let graph = FlowGraph::new(function);
    for &block in graph.order.iter().filter(|_| graph.has_cycle()) {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for index in (0..insts.len()).rev() {
            let (Some(new), Op::Binary(BinaryOp::Add, old, step) | Op::Checked(_, old, step)) =
                (insts[index].dst, insts[index].op.clone())
            else {
                continue;
            };
            let origin = function.values[new].origin;
            if function.is_variable(step)
                || !function.is_variable(old)
                || origin == Origin::default()
                || origin != function.values[old].origin
            {
                continue;
            }
            let Some(last) = (index + 1..insts.len().min(index + REACH)).rfind(|&later| reads(&insts[later], old))
            else {
                continue;
            };
            let defines = usize::from(matches!(insts[index + 1].op, Op::Define(_, value) if value == new));
            let passed = &insts[index + 1 + defines..=last];
            let is_seen = |inst: &Inst| {
                reads(inst, new)
                    || matches!(inst.op, Op::Call(_))
                    || defines != 0 && (inst.op.may_throw() || matches!(inst.op, Op::Define(..) | Op::Reload(_)))
            };
            if !insts[index].op.may_throw() && !passed.iter().any(is_seen) {
                insts[index..=last].rotate_left(1 + defines);
            } else if defines != 0 {
                let copy = function.add_temporary(function.type_of(old));
                insts[index + 1..=last].iter_mut().for_each(|inst| {
                    inst.op.for_each_use_mut(|value| *value = if *value == old { copy } else { *value })
                });
                insts.insert(index, Inst { dst: Some(copy), op: Op::Copy(old), il_offset: insts[index].il_offset });
            }
        }
        function.blocks[block].insts = insts;
    }
}
