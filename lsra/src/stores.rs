//! Decides which stores are made.
//!
//! The scan notes each definition in a register, and each point that needs a slot to be current: an eviction, or a throw
//! point. A virtual register is then stored either *at its definitions* that reach a need, or *at its needs* that a
//! definition reaches, whichever weighs less. Write-through is the first choice, forced, with no definition left out.

use crate::explanation::{Journal, StoreChoice};
use crate::liveness::Liveness;
use crate::sparse::SparseSet;
use crate::{Edit, HomePolicy, PReg, Program, Stage, VReg};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub inst: u32,
    pub stage: Stage,
    pub action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Edit(Edit),
    /// Without a register, the definition went straight to the slot.
    Defined {
        vreg: VReg,
        into: Option<PReg>,
    },
    Needed {
        vreg: VReg,
        from: PReg,
        need: Need,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Now,
    /// A store here does not help the code that follows.
    InStub,
    /// As `InStub`, at the price of a guard in the hot path.
    InGuardedStub,
}

impl Need {
    /// In stores at weight 1. A stub costs space, however cold it is.
    fn cost(self, weight: f32) -> f32 {
        match self {
            Self::Now => weight,
            Self::InStub => 0.1 + 0.01 * weight,
            Self::InGuardedStub => 0.4 + 0.3 * weight,
        }
    }
}

/// Stores that are spread over the definitions hold a call up less than the same number straight before it.
const PREFER_DEFINITIONS: f32 = 1.2;

struct Flow<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    /// The steps of each block.
    steps: Vec<&'a [Step]>,
    /// For each virtual register, whether it is handler-live or has a need. The others are not followed.
    may_be_stored: Vec<bool>,
}

pub(crate) fn place(
    program: &Program,
    liveness: &Liveness,
    steps: Vec<Step>,
    journal: Option<&mut Journal>,
) -> Vec<(u32, Stage, Edit)> {
    let flow = Flow::new(program, liveness, &steps);
    let mut at_defs = vec![0f32; program.vregs.len()];
    let mut at_needs = vec![0f32; program.vregs.len()];
    let mut counts = vec![false; steps.len()];
    flow.find_needed_defs(|index, vreg, weight| {
        counts[index] = true;
        at_defs[vreg.index()] += weight;
    });
    flow.find_dirty_needs(|index, vreg, cost| {
        counts[index] = true;
        at_needs[vreg.index()] += cost;
    });
    let is_write_through = |vreg: VReg| program.policy != HomePolicy::Lazy && liveness.is_handler_live(vreg);
    let is_reported = |vreg: VReg| liveness.is_handler_live(vreg) && program.kind(vreg).is_gc();
    let stores_at_defs =
        |vreg: VReg| is_reported(vreg) || at_defs[vreg.index()] <= PREFER_DEFINITIONS * at_needs[vreg.index()];
    if let Some(journal) = journal {
        let choice = |vreg: VReg| StoreChoice {
            at_definitions: at_defs[vreg.index()],
            at_needs: at_needs[vreg.index()],
            stores_at_definitions: is_write_through(vreg) || stores_at_defs(vreg),
            is_forced: is_write_through(vreg) || is_reported(vreg),
        };
        let vregs = (0..program.vregs.len() as u32).map(VReg).filter(|vreg| flow.may_be_stored[vreg.index()]);
        journal.stores = vregs.map(|vreg| (vreg, choice(vreg))).collect();
    }
    let edits = steps.iter().zip(counts).filter_map(|(step, counts)| {
        let edit = match step.action {
            Action::Edit(edit) => Some(edit),
            Action::Defined { vreg, into } => into
                .filter(|_| is_write_through(vreg) || counts && stores_at_defs(vreg))
                .map(|from| Edit::Store { vreg, from }),
            Action::Needed { vreg, from, .. } => {
                (counts && !is_write_through(vreg) && !stores_at_defs(vreg)).then_some(Edit::Store { vreg, from })
            }
        };
        Some((step.inst, step.stage, edit?))
    });
    edits.collect()
}

impl<'a> Flow<'a> {
    fn new(program: &'a Program, liveness: &'a Liveness, steps: &'a [Step]) -> Self {
        let mut flow = Self { program, liveness, steps: Vec::new(), may_be_stored: vec![false; program.vregs.len()] };
        for step in steps {
            match step.action {
                Action::Needed { vreg, .. } => flow.may_be_stored[vreg.index()] = true,
                Action::Defined { vreg, .. } => flow.may_be_stored[vreg.index()] |= liveness.is_handler_live(vreg),
                Action::Edit(_) => {}
            }
        }
        if flow.may_be_stored.contains(&true) {
            let mut rest = steps;
            for block in &program.blocks {
                let count = rest.iter().take_while(|step| step.inst < block.insts.end).count();
                flow.steps.push(&rest[..count]);
                rest = &rest[count..];
            }
        }
        flow
    }

    /// Backwards: reports each definition in a register from which a need can be reached.
    fn find_needed_defs(&self, mut report: impl FnMut(usize, VReg, f32)) {
        let mut needed_in = vec![SparseSet::default(); self.steps.len()];
        until_stable(|is_final| {
            let mut changed = false;
            let mut index: usize = self.steps.iter().map(|steps| steps.len()).sum();
            for (number, (block, steps)) in self.program.blocks.iter().zip(&self.steps).enumerate().rev() {
                let held = self.liveness.held_columns(block.handlers);
                let mut needed = held.clone();
                block.successors.iter().for_each(|&next| _ = needed.union(&needed_in[next as usize]));
                for step in steps.iter().rev() {
                    index -= 1;
                    match step.action {
                        Action::Needed { vreg, .. } => needed.set(self.liveness.column(vreg), true),
                        Action::Defined { vreg, into } if self.may_be_stored[vreg.index()] => {
                            let column = self.liveness.column(vreg);
                            if is_final && into.is_some() && needed.contains(column) {
                                report(index, vreg, block.weight);
                            }
                            needed.set(column, held.contains(column));
                        }
                        _ => {}
                    }
                }
                changed |= needed_in[number].union(&needed);
            }
            changed
        });
    }

    /// Forwards: reports each need at which the slot may be out of date.
    fn find_dirty_needs(&self, mut report: impl FnMut(usize, VReg, f32)) {
        let mut dirty_in = vec![SparseSet::default(); self.steps.len()];
        until_stable(|is_final| {
            let (mut changed, mut index) = (false, 0);
            for (number, (block, steps)) in self.program.blocks.iter().zip(&self.steps).enumerate() {
                let mut dirty = dirty_in[number].clone();
                for step in *steps {
                    match step.action {
                        Action::Needed { vreg, need, .. } if dirty.contains(self.liveness.column(vreg)) => {
                            if is_final {
                                report(index, vreg, need.cost(block.weight));
                            }
                            dirty.set(self.liveness.column(vreg), need != Need::Now);
                        }
                        Action::Defined { vreg, into } if self.may_be_stored[vreg.index()] => {
                            dirty.set(self.liveness.column(vreg), into.is_some());
                        }
                        _ => {}
                    }
                    index += 1;
                }
                for &next in block.successors.iter().filter(|&&next| !self.program.blocks[next as usize].is_eh_entry) {
                    let grew = dirty_in[next as usize].union_among(&dirty, self.liveness.live_columns(next));
                    changed |= grew && next as usize <= number;
                }
            }
            changed
        });
    }
}

/// Repeats a sweep until it changes nothing, and then once more, telling it that its facts are final.
fn until_stable(mut sweep: impl FnMut(bool) -> bool) {
    while sweep(false) {}
    sweep(true);
}
