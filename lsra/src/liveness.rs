//! Which virtual registers are live into each block, and which each set of handlers reads.

use crate::bitmatrix::{self, BitMatrix};
use crate::{Program, VReg};

/// Where the references that a block's handlers read count as live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum References {
    AtThrowPoints,
    /// The runtime can report a frame at an offset where it stopped earlier, and an abort can come anywhere, so these
    /// homes must be valid all through the block.
    Throughout,
}

const LOCAL: u32 = u32::MAX;

pub(crate) struct Liveness {
    /// The virtual registers that some block reads before it defines them. Only those have a column.
    globals: Vec<VReg>,
    column: Vec<u32>,
    live_in: BitMatrix,
    observed: BitMatrix,
    handler_live: Vec<bool>,
    pub references: References,
}

impl Liveness {
    pub fn new(program: &Program, references: References) -> Self {
        let (globals, column) = find_globals(program);
        let mut liveness = Self {
            live_in: BitMatrix::new(program.blocks.len(), globals.len()),
            observed: BitMatrix::new(program.handler_sets.len(), globals.len()),
            handler_live: program.vregs.iter().map(|info| info.is_home).collect(),
            globals,
            column,
            references,
        };
        liveness.solve(program);
        for index in (0..program.blocks.len()).filter(|&index| program.blocks[index].is_eh_entry) {
            for column in bitmatrix::members(liveness.live_in.row(index)) {
                liveness.handler_live[liveness.globals[column].index()] = true;
            }
        }
        liveness
    }

    fn solve(&mut self, program: &Program) {
        let mut defined = BitMatrix::new(program.blocks.len(), self.globals.len());
        // What handlers read is live into a block only if it is not defined before the first throw point.
        let mut exposed = defined.clone();
        let mut everywhere = vec![0; defined.width];
        if self.references == References::Throughout {
            for (column, &vreg) in self.globals.iter().enumerate() {
                bitmatrix::set(&mut everywhere, column, program.kind(vreg).is_gc());
            }
        }
        for (index, block) in program.blocks.iter().enumerate() {
            let (defined, exposed) = (defined.row_mut(index), exposed.row_mut(index));
            let mut awaits_throw = block.handlers.is_some();
            for inst in block.insts.clone() {
                if awaits_throw && program.insts[inst as usize].throws.is_some() {
                    awaits_throw = false;
                    exposed.iter_mut().zip(&*defined).for_each(|(word, defined)| *word = !defined);
                }
                let global =
                    program.operands_of(inst).iter().filter(|operand| self.column[operand.vreg.index()] != LOCAL);
                for column in global.clone().filter(|used| !used.is_def()).map(|used| self.column[used.vreg.index()]) {
                    if !bitmatrix::contains(defined, column as usize) {
                        bitmatrix::set(self.live_in.row_mut(index), column as usize, true);
                    }
                }
                for def in global.filter(|operand| operand.is_def()) {
                    bitmatrix::set(defined, self.column[def.vreg.index()] as usize, true);
                }
            }
            bitmatrix::union(exposed, &everywhere);
        }
        let mut live = vec![0; defined.width];
        let mut changed = defined.width != 0;
        while std::mem::take(&mut changed) {
            for (index, block) in program.blocks.iter().enumerate().rev() {
                live.fill(0);
                for &next in &block.successors {
                    bitmatrix::union(&mut live, self.live_in.row(next as usize));
                }
                live.iter_mut().zip(defined.row(index)).for_each(|(word, defined)| *word &= !defined);
                if let Some(set) = block.handlers {
                    let seen = self.observed.row(set as usize).iter().zip(exposed.row(index));
                    live.iter_mut().zip(seen).for_each(|(word, (observed, exposed))| *word |= observed & exposed);
                }
                changed |= bitmatrix::union(self.live_in.row_mut(index), &live);
            }
            for (set, entries) in program.handler_sets.iter().enumerate() {
                for &entry in entries {
                    changed |= bitmatrix::union(self.observed.row_mut(set), self.live_in.row(entry as usize));
                }
            }
        }
    }

    pub fn live_in(&self, block: u32) -> impl Iterator<Item = VReg> + '_ {
        bitmatrix::members(self.live_in.row(block as usize)).map(|column| self.globals[column])
    }

    pub fn is_live_in(&self, block: u32, vreg: VReg) -> bool {
        bitmatrix::contains(self.live_in.row(block as usize), self.column[vreg.index()] as usize)
    }

    /// What the handlers of a set read.
    pub fn observed(&self, set: u32) -> impl Iterator<Item = VReg> + '_ {
        bitmatrix::members(self.observed.row(set as usize)).map(|column| self.globals[column])
    }

    pub fn is_observed(&self, set: Option<u32>, vreg: VReg) -> bool {
        set.is_some_and(|set| bitmatrix::contains(self.observed.row(set as usize), self.column[vreg.index()] as usize))
    }

    pub fn is_handler_live(&self, vreg: VReg) -> bool {
        self.handler_live[vreg.index()]
    }
}

fn find_globals(program: &Program) -> (Vec<VReg>, Vec<u32>) {
    let mut globals = Vec::new();
    let mut column = vec![LOCAL; program.vregs.len()];
    let mut defined_in = vec![usize::MAX; program.vregs.len()];
    for (index, block) in program.blocks.iter().enumerate() {
        for operands in block.insts.clone().map(|inst| program.operands_of(inst)) {
            for vreg in operands.iter().filter(|operand| !operand.is_def()).map(|used| used.vreg) {
                if defined_in[vreg.index()] != index && column[vreg.index()] == LOCAL {
                    column[vreg.index()] = globals.len() as u32;
                    globals.push(vreg);
                }
            }
            operands.iter().filter(|operand| operand.is_def()).for_each(|def| defined_in[def.vreg.index()] = index);
        }
    }
    (globals, column)
}
