//! The allocator's input.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Class, PReg, RegSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(pub u32);

impl VReg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Only virtual registers of one kind are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int32,
    Int64,
    Reference,
    Interior,
    Float32,
    Float64,
}

impl Kind {
    pub fn class(self) -> Class {
        if matches!(self, Self::Float32 | Self::Float64) { Class::Float } else { Class::Integer }
    }

    pub fn is_gc(self) -> bool {
        matches!(self, Self::Reference | Self::Interior)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VRegInfo {
    pub kind: Kind,
    /// It stands for a local's home. It counts as handler-live even if no handler reads it any more.
    pub is_home: bool,
}

/// What is done with a virtual register that is live where exception flow enters a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HomePolicy {
    /// It holds a register for one instruction at most.
    Memory,
    /// It is allocated like any other, and each definition is stored.
    WriteThrough,
    /// It is allocated like any other, and stored only where a handler could see the difference.
    Lazy,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub vregs: Vec<VRegInfo>,
    /// In the order of the scan, the entry first. Each has a predecessor before it, or `is_eh_entry`. No edge both leaves
    /// a block with several successors and enters one with several predecessors, unless that is an EH entry.
    pub blocks: Vec<Block>,
    pub insts: Vec<Inst>,
    pub operands: Vec<Operand>,
    /// Lists of the blocks that a throw can lead to, shared among all throw points of a region.
    pub handler_sets: Vec<Vec<u32>>,
    pub policy: HomePolicy,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Never empty. The last one leaves the block. It has no definitions, and no operands if there is one successor.
    /// If it clobbers or throws, each successor is an EH entry or has no other predecessor.
    pub insts: Range<u32>,
    /// Without repeats.
    pub successors: SmallVec<[u32; 2]>,
    /// Where its throw points lead: an index into `handler_sets`.
    pub handlers: Option<u32>,
    /// Nothing arrives here in a register. An instruction that names it as a successor clobbers every register.
    pub is_eh_entry: bool,
    /// How often it runs for one call of the method.
    pub weight: f32,
    /// For a loop header: the block after the last of the loop's blocks that follow it in the scan.
    pub loop_end: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub operands: Range<u32>,
    /// Overwritten after the uses are read, and before the definitions are written.
    pub clobbers: RegSet,
    pub kind: InstKind,
    pub throws: Option<ThrowPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstKind {
    Plain,
    /// A definition, then its source. At most one of them is given a slot.
    Copy,
    /// One definition, of a value that can be stored without a register.
    Constant,
    /// A definition that reuses the first of two uses, which may be exchanged.
    Commutative,
    /// A copy that merging has made needless. It has no operands.
    Removed,
}

/// An instruction that reads, when it throws, the home of each virtual register that is live into its handlers. It
/// throws before it writes its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrowPoint {
    /// It throws where it stands, as a call does, so the homes must be current before it.
    InPlace,
    /// It branches to a stub, where stores cost next to nothing.
    Stub,
    /// It faults where it stands, but can be given a guard that branches to a stub first.
    Guarded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub vreg: VReg,
    pub role: Role,
    pub constraint: Constraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    /// A use that stays out of the instruction's clobbers and definitions.
    LateUse,
    Def,
    /// A definition that shares no register with a use.
    EarlyDef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    Register,
    /// A register or the slot.
    Any,
    /// A run of instructions that have only such a definition may pick up what is already in the registers: at the start
    /// of the method or of a handler, or after an instruction that clobbers them and has only fixed definitions.
    Fixed(PReg),
    /// For the first operand, a definition: the place of the second. That can be the slot, if the second is `Any` and
    /// both are one virtual register; every other use is then given a register.
    Reuse,
}

impl Operand {
    pub fn is_def(self) -> bool {
        matches!(self.role, Role::Def | Role::EarlyDef)
    }
}

impl Program {
    pub fn new(policy: HomePolicy) -> Self {
        let (vregs, blocks, insts, operands) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Self { vregs, blocks, insts, operands, handler_sets: Vec::new(), policy }
    }

    pub fn add_vreg(&mut self, kind: Kind) -> VReg {
        self.vregs.push(VRegInfo { kind, is_home: false });
        VReg(self.vregs.len() as u32 - 1)
    }

    pub fn push(&mut self, operands: &[Operand], clobbers: RegSet, kind: InstKind, throws: Option<ThrowPoint>) {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        self.insts.push(Inst { operands: start..self.operands.len() as u32, clobbers, kind, throws });
    }

    pub fn operands_of(&self, inst: u32) -> &[Operand] {
        let range = &self.insts[inst as usize].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    pub fn kind(&self, vreg: VReg) -> Kind {
        self.vregs[vreg.index()].kind
    }

    pub(crate) fn predecessors(&self) -> Vec<SmallVec<[u32; 4]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.successors.iter().for_each(|&next| predecessors[next as usize].push(index as u32));
        }
        predecessors
    }
}
