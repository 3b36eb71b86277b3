//! Reconciles the register maps at the two ends of each edge.

use crate::liveness::Liveness;
use crate::moves::ParallelMoves;
use crate::scan::{Scanned, register_in};
use crate::stores::{Action, Need, Step};
use crate::{Program, Stage};

pub(crate) fn join_edges(program: &Program, liveness: &Liveness, scanned: &mut Scanned) {
    for (index, block) in program.blocks.iter().enumerate() {
        let exit = &scanned.exits[index];
        let last = &program.insts[block.insts.end as usize - 1];
        let is_plain_jump = last.clobbers.is_empty() && last.throws.is_none();
        for &next in block.successors.iter().filter(|&&next| !program.blocks[next as usize].is_eh_entry) {
            let entry = &scanned.entries[next as usize];
            let (inst, stage) = match block.successors.len() == 1 && is_plain_jump {
                true => (block.insts.end - 1, Stage::Before),
                false => (program.blocks[next as usize].insts.start, Stage::Entry),
            };
            let mut push = |action| scanned.steps.push(Step { inst, stage, action });
            let enters_loop = next as usize > index;
            for &(vreg, from) in exit.iter().filter(|&&(vreg, _)| liveness.is_live_in(next, vreg)) {
                if register_in(entry, vreg).is_none()
                    || enters_loop && scanned.stored_before_loop.contains(&(next, vreg))
                {
                    push(Action::Needed { vreg, from, need: Need::Now });
                }
            }
            let mut moves = ParallelMoves::default();
            entry.iter().for_each(|&(vreg, to)| moves.add(vreg, register_in(exit, vreg), to));
            moves.sequence(|edit| push(Action::Edit(edit)));
        }
    }
    scanned.steps.sort_by_key(|step| (step.inst, step.stage));
}
