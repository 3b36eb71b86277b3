//! Which virtual registers are live into each block, and which each set of handlers reads.

use crate::sparse::SparseSet;
use crate::{Block, Program, VReg};

/// Where the references that a block's handlers read count as live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum References {
    AtThrowPoints,
    /// The runtime can report a frame at an offset where it stopped earlier, and an abort can come anywhere, so these
    /// homes must be valid all through the block.
    Throughout,
}

pub(crate) struct Liveness {
    /// The virtual registers that some block reads before it defines them. Only those are ever live into a block.
    globals: Vec<VReg>,
    /// What stands for each virtual register in a set. The globals come first, which keeps the sets dense.
    column: Vec<u32>,
    live_in: Vec<SparseSet>,
    observed: Vec<SparseSet>,
    /// The references that are live throughout the blocks whose handlers read them.
    held: SparseSet,
    handler_live: Vec<bool>,
    pub references: References,
}

/// The globals that a block defines.
#[derive(Default)]
struct Definitions {
    all: SparseSet,
    /// Those that stand before its first throw point, if it has one.
    before_throw: Option<SparseSet>,
}

impl Liveness {
    pub fn new(program: &Program, references: References) -> Self {
        let (globals, column) = number_columns(program);
        let mut held = SparseSet::default();
        for &vreg in globals.iter().filter(|_| references == References::Throughout) {
            held.set(column[vreg.index()], program.kind(vreg).is_gc());
        }
        let mut liveness = Self {
            live_in: Vec::with_capacity(program.blocks.len()),
            observed: vec![SparseSet::default(); program.handler_sets.len()],
            handler_live: program.vregs.iter().map(|info| info.is_home).collect(),
            globals,
            column,
            held,
            references,
        };
        liveness.solve(program);
        for (_, live) in program.blocks.iter().zip(&liveness.live_in).filter(|(block, _)| block.is_eh_entry) {
            live.iter().for_each(|column| liveness.handler_live[liveness.globals[column as usize].index()] = true);
        }
        liveness
    }

    /// Adds what the block itself reads to `live_in`.
    fn add_block(&mut self, program: &Program, block: &Block) -> Definitions {
        let (mut read, mut defined) = (SparseSet::default(), Definitions::default());
        for inst in block.insts.clone() {
            if program.insts[inst as usize].throws.is_some() && defined.before_throw.is_none() {
                defined.before_throw = Some(defined.all.clone());
            }
            let columns = |is_def: bool| {
                let operands = program.operands_of(inst).iter().filter(move |operand| operand.is_def() == is_def);
                operands.map(|operand| self.column(operand.vreg)).filter(|&column| column < self.globals.len() as u32)
            };
            columns(false).filter(|&column| !defined.all.contains(column)).for_each(|column| read.set(column, true));
            columns(true).for_each(|column| defined.all.set(column, true));
        }
        self.live_in.push(read);
        defined
    }

    fn solve(&mut self, program: &Program) {
        let definitions: Vec<Definitions> = program.blocks.iter().map(|block| self.add_block(program, block)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, (block, defined)) in program.blocks.iter().zip(&definitions).enumerate().rev() {
                // While it is taken, an edge from the block to itself adds nothing, which is right.
                let mut live = std::mem::take(&mut self.live_in[index]);
                for &next in &block.successors {
                    changed |= live.union_except(&self.live_in[next as usize], &defined.all);
                }
                if let Some(observed) = block.handlers.map(|set| &self.observed[set as usize]) {
                    changed |= live.union_among(observed, &self.held);
                    changed |= defined.before_throw.as_ref().is_some_and(|early| live.union_except(observed, early));
                }
                self.live_in[index] = live;
            }
            for (observed, entries) in self.observed.iter_mut().zip(&program.handler_sets) {
                entries.iter().for_each(|&entry| changed |= observed.union(&self.live_in[entry as usize]));
            }
        }
    }

    pub fn column(&self, vreg: VReg) -> u32 {
        self.column[vreg.index()]
    }

    pub fn live_columns(&self, block: u32) -> &SparseSet {
        &self.live_in[block as usize]
    }

    /// The references whose homes must be valid throughout the blocks that name a handler set.
    pub fn held_columns(&self, set: Option<u32>) -> SparseSet {
        let mut held = SparseSet::default();
        if let Some(set) = set {
            held.union_among(&self.observed[set as usize], &self.held);
        }
        held
    }

    pub fn live_in(&self, block: u32) -> impl Iterator<Item = VReg> + '_ {
        self.live_columns(block).iter().map(|column| self.globals[column as usize])
    }

    pub fn is_live_in(&self, block: u32, vreg: VReg) -> bool {
        self.live_columns(block).contains(self.column(vreg))
    }

    /// What the handlers of a set read.
    pub fn observed(&self, set: u32) -> impl Iterator<Item = VReg> + '_ {
        self.observed[set as usize].iter().map(|column| self.globals[column as usize])
    }

    pub fn is_observed(&self, set: Option<u32>, vreg: VReg) -> bool {
        set.is_some_and(|set| self.observed[set as usize].contains(self.column(vreg)))
    }

    pub fn is_handler_live(&self, vreg: VReg) -> bool {
        self.handler_live[vreg.index()]
    }
}

fn number_columns(program: &Program) -> (Vec<VReg>, Vec<u32>) {
    const LOCAL: u32 = u32::MAX;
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
    let locals = column.iter_mut().filter(|column| **column == LOCAL);
    locals.zip(globals.len() as u32..).for_each(|(column, number)| *column = number);
    (globals, column)
}
