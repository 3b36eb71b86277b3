//! The allocator's output.

use crate::liveness::Liveness;
use crate::{PReg, Program, RegSet, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(PReg),
    Slot(VReg),
    /// The definition of a constant that only stubs store. Its instruction is left out.
    Deferred,
}

/// An instruction that the allocator adds. None may change the condition flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    Move {
        vreg: VReg,
        from: PReg,
        to: PReg,
    },
    /// Exchanges two registers of one class.
    Swap(PReg, PReg),
    Load {
        vreg: VReg,
        to: PReg,
    },
    Store {
        vreg: VReg,
        from: PReg,
    },
    /// Stores the constant of a deferred definition.
    StoreConstant {
        vreg: VReg,
        inst: u32,
    },
}

/// Where an edit stands, in relation to its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before the first instruction of a block, and before that instruction's own edits.
    Entry,
    Before,
    /// In the stub of a throw point, with the registers as they were before the instruction.
    Stub,
    After,
}

/// What became of a virtual register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub has_slot: bool,
    pub is_handler_live: bool,
    /// Some instruction reads it; a throw point does not count.
    pub is_read: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Allocation {
    /// One for each of the program's operands.
    pub locations: Vec<Location>,
    /// In order of execution, by instruction.
    pub edits: Vec<(u32, Stage, Edit)>,
    /// One for each virtual register.
    pub usage: Vec<Usage>,
    /// For each virtual register, the one that now stands for it.
    pub merged_into: Vec<VReg>,
    /// The references that can be read or reported before they are defined. Their slots must be null on entry.
    pub null_on_entry: Vec<VReg>,
    /// For each handler set, the references whose homes are valid throughout the blocks that name it.
    pub observed_references: Vec<Vec<VReg>>,
    /// The registers that are written, clobbers aside.
    pub used: RegSet,
}

impl Allocation {
    pub(crate) fn new(
        program: &Program,
        liveness: &Liveness,
        locations: Vec<Location>,
        edits: Vec<(u32, Stage, Edit)>,
        used: RegSet,
        merged_into: Vec<VReg>,
    ) -> Self {
        let is_gc = |vreg: &VReg| program.kind(*vreg).is_gc();
        let null_on_entry: Vec<VReg> = liveness.live_in(0).filter(is_gc).collect();
        let sets = 0..program.handler_sets.len() as u32;
        let observed_references: Vec<Vec<VReg>> =
            sets.map(|set| liveness.observed(set).filter(is_gc).collect()).collect();
        let mut usage = vec![Usage::default(); program.vregs.len()];
        for (operand, location) in program.operands.iter().zip(&locations) {
            let usage = &mut usage[operand.vreg.index()];
            usage.is_handler_live = liveness.is_handler_live(operand.vreg);
            usage.is_read |= !operand.is_def() && *location != Location::Deferred;
            usage.has_slot |= matches!(location, Location::Slot(_));
        }
        let transferred = edits.iter().filter_map(|(_, _, edit)| match *edit {
            Edit::Load { vreg, .. } | Edit::Store { vreg, .. } | Edit::StoreConstant { vreg, .. } => Some(vreg),
            Edit::Move { .. } | Edit::Swap(..) => None,
        });
        for vreg in transferred.chain(null_on_entry.iter().chain(observed_references.iter().flatten()).copied()) {
            usage[vreg.index()].has_slot = true;
        }
        Self { locations, edits, usage, merged_into, null_on_entry, observed_references, used }
    }

    pub fn locations_of(&self, program: &Program, inst: u32) -> &[Location] {
        let range = &program.insts[inst as usize].operands;
        &self.locations[range.start as usize..range.end as usize]
    }

    /// The edits of the instructions in a range.
    pub fn edits_in(&self, insts: std::ops::Range<u32>) -> &[(u32, Stage, Edit)] {
        let bound = |inst| self.edits.partition_point(|edit| edit.0 < inst);
        &self.edits[bound(insts.start)..bound(insts.end)]
    }
}
