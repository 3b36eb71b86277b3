//! Decides which stores are made.
//!
//! The scan notes each definition in a register, and each point that needs a slot to be current: an eviction, or a throw
//! point. A virtual register is then stored either *at its definitions* that reach a need, or *at its needs* that a
//! definition reaches, whichever weighs less. Write-through is the first choice, forced, with no definition left out.

use crate::bitmatrix::{self, BitMatrix};
use crate::liveness::Liveness;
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

const NEVER_STORED: usize = usize::MAX;

struct Flow<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    /// The steps of each block.
    steps: Vec<&'a [Step]>,
    column: Vec<usize>,
    columns: usize,
}

pub(crate) fn place(program: &Program, liveness: &Liveness, steps: Vec<Step>) -> Vec<(u32, Stage, Edit)> {
    let flow = Flow::new(program, liveness, &steps);
    let mut at_defs = vec![0f32; flow.columns];
    let mut at_needs = vec![0f32; flow.columns];
    let mut counts = vec![false; steps.len()];
    flow.find_needed_defs(|index, column, weight| {
        counts[index] = true;
        at_defs[column] += weight;
    });
    flow.find_dirty_needs(|index, column, cost| {
        counts[index] = true;
        at_needs[column] += cost;
    });
    let is_write_through = |vreg: VReg| program.policy != HomePolicy::Lazy && liveness.is_handler_live(vreg);
    let stores_at_defs = |vreg: VReg| {
        let column = flow.column[vreg.index()];
        liveness.is_handler_live(vreg) && program.kind(vreg).is_gc() || at_defs[column] <= at_needs[column]
    };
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
        let mut flow =
            Self { program, liveness, steps: Vec::new(), column: vec![NEVER_STORED; program.vregs.len()], columns: 0 };
        for step in steps {
            let stored = match step.action {
                Action::Needed { vreg, .. } => Some(vreg),
                Action::Defined { vreg, .. } => Some(vreg).filter(|&vreg| liveness.is_handler_live(vreg)),
                Action::Edit(_) => None,
            };
            if let Some(vreg) = stored.filter(|vreg| flow.column[vreg.index()] == NEVER_STORED) {
                flow.column[vreg.index()] = flow.columns;
                flow.columns += 1;
            }
        }
        let mut rest = steps;
        for block in program.blocks.iter().filter(|_| flow.columns != 0) {
            let count = rest.iter().take_while(|step| step.inst < block.insts.end).count();
            flow.steps.push(&rest[..count]);
            rest = &rest[count..];
        }
        flow
    }

    fn column_of(&self, vreg: VReg) -> Option<usize> {
        Some(self.column[vreg.index()]).filter(|&column| column != NEVER_STORED)
    }

    /// Backwards: reports each definition in a register from which a need can be reached.
    fn find_needed_defs(&self, mut report: impl FnMut(usize, usize, f32)) {
        let mut needed_in = BitMatrix::new(self.steps.len(), self.columns);
        let mut held = BitMatrix::new(self.program.handler_sets.len(), self.columns);
        for set in 0..self.program.handler_sets.len() {
            let references = self.liveness.observed(set as u32).filter(|&vreg| self.program.kind(vreg).is_gc());
            for column in references.filter_map(|vreg| self.column_of(vreg)) {
                bitmatrix::set(held.row_mut(set), column, true);
            }
        }
        let mut needed = vec![0; needed_in.width];
        until_stable(|is_final| {
            let mut changed = false;
            let mut index: usize = self.steps.iter().map(|steps| steps.len()).sum();
            for (number, (block, steps)) in self.program.blocks.iter().zip(&self.steps).enumerate().rev() {
                let held = block.handlers.map_or(&[][..], |set| held.row(set as usize));
                needed.fill(0);
                bitmatrix::union(&mut needed, held);
                for &next in &block.successors {
                    bitmatrix::union(&mut needed, needed_in.row(next as usize));
                }
                for step in steps.iter().rev() {
                    index -= 1;
                    match step.action {
                        Action::Needed { vreg, .. } => bitmatrix::set(&mut needed, self.column[vreg.index()], true),
                        Action::Defined { vreg, into } if let Some(column) = self.column_of(vreg) => {
                            if is_final && into.is_some() && bitmatrix::contains(&needed, column) {
                                report(index, column, block.weight);
                            }
                            bitmatrix::set(&mut needed, column, bitmatrix::contains(held, column));
                        }
                        _ => {}
                    }
                }
                changed |= bitmatrix::union(needed_in.row_mut(number), &needed);
            }
            changed
        });
    }

    /// Forwards: reports each need at which the slot may be out of date.
    fn find_dirty_needs(&self, mut report: impl FnMut(usize, usize, f32)) {
        let mut dirty_in = BitMatrix::new(self.steps.len(), self.columns);
        let mut dirty = vec![0; dirty_in.width];
        until_stable(|is_final| {
            let (mut changed, mut index) = (false, 0);
            for (number, (block, steps)) in self.program.blocks.iter().zip(&self.steps).enumerate() {
                dirty.copy_from_slice(dirty_in.row(number));
                for step in *steps {
                    match step.action {
                        Action::Needed { vreg, need, .. } if bitmatrix::contains(&dirty, self.column[vreg.index()]) => {
                            if is_final {
                                report(index, self.column[vreg.index()], need.cost(block.weight));
                            }
                            bitmatrix::set(&mut dirty, self.column[vreg.index()], need != Need::Now);
                        }
                        Action::Defined { vreg, into } if let Some(column) = self.column_of(vreg) => {
                            bitmatrix::set(&mut dirty, column, into.is_some());
                        }
                        _ => {}
                    }
                    index += 1;
                }
                for &next in block.successors.iter().filter(|&&next| !self.program.blocks[next as usize].is_eh_entry) {
                    changed |= bitmatrix::union(dirty_in.row_mut(next as usize), &dirty) && next as usize <= number;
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
