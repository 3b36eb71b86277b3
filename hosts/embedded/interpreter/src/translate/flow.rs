//! The ends of blocks.

use ir::{Block, Cond, Terminator, Test};

use super::writer::Writer;
use super::{calls, operations};
use crate::code::{Branch, Inst, Word};

/// `next` is the block that follows in the code.
pub(super) fn terminator(writer: &mut Writer, terminator: &Terminator, next: Option<Block>, finally_depth: u32) {
    let go_on = |writer: &mut Writer, target: Block| {
        if Some(target) != next {
            jump(writer, target);
        }
    };
    match *terminator {
        Terminator::Jump(target) => go_on(writer, target),
        Terminator::Branch { test, then, otherwise } => {
            let is_behind = |block: Block| writer.positions[block].is_some();
            let negated = Test { cond: test.cond.negated(writer.function.type_of(test.left).is_float()), ..test };
            if is_behind(then) && is_behind(otherwise) {
                let inst = branch(writer, test, 1);
                writer.push(inst);
                return [otherwise, then].into_iter().for_each(|target| jump(writer, target));
            }
            let is_turned = is_behind(then) || Some(then) == next && !is_behind(otherwise);
            let (test, taken, rest) = if is_turned { (negated, otherwise, then) } else { (test, then, otherwise) };
            let inst = branch(writer, test, 0);
            writer.aim_at(taken);
            writer.push(inst);
            go_on(writer, rest);
        }
        Terminator::Switch { value, ref cases, default } => {
            let value = writer.word(value);
            writer.push(Inst::Switch(value, cases.len() as u32));
            cases.iter().for_each(|&case| jump(writer, case));
            go_on(writer, default);
        }
        Terminator::Return(ref results) => calls::leave(writer, results),
        Terminator::TailCall(ref call) => calls::tail_call(writer, call),
        Terminator::Unreachable => writer.push(Inst::Unreachable),
        Terminator::CallFinally { of, then } => {
            writer.aim_at(writer.function.handlers(of)[0].entry);
            writer.push(Inst::CallFinally(0));
            go_on(writer, then);
        }
        Terminator::EndFinally => writer.push(Inst::EndFinally(finally_depth)),
        Terminator::EndFilter(verdict) => {
            let verdict = writer.word(verdict);
            writer.push(Inst::EndFilter(verdict, finally_depth));
        }
        Terminator::EndCatch { resume } => {
            let resume = writer.label(resume);
            writer.push(Inst::EndCatch(resume, finally_depth));
        }
    }
}

/// Always one instruction.
fn jump(writer: &mut Writer, target: Block) {
    writer.aim_at(target);
    if writer.positions[target].is_some() { writer.push_stop(Inst::Loop(0)) } else { writer.push(Inst::Jump(0)) }
}

/// Adds whatever must precede the branch, and gives that.
fn branch(writer: &mut Writer, test: Test, distance: i32) -> Inst {
    if writer.function.type_of(test.left).is_float() {
        operations::compare(writer, Word::SCRATCH[0], test);
        return Inst::BranchNe(Branch { left: Word::SCRATCH[0], right: writer.words.constant(0), distance });
    }
    let inst = match test.cond {
        Cond::Eq => Inst::BranchEq,
        Cond::Ne => Inst::BranchNe,
        Cond::Lt => Inst::BranchLt,
        Cond::Le => Inst::BranchLe,
        Cond::LtU => Inst::BranchLtU,
        Cond::LeU => Inst::BranchLeU,
        Cond::Gt | Cond::Ge | Cond::GtU | Cond::GeU => return branch(writer, test.swapped(), distance),
    };
    inst(Branch { left: writer.word(test.left), right: writer.word(test.right), distance })
}
