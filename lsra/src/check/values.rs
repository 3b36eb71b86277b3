//! Follows the values through an allocation by running it symbolically.
//!
//! A use or an edit must find its value where it looks, a handler starts with what the slots hold at all of its throw
//! points, and the home of an observed reference is current at every instruction of its blocks.

use rustc_hash::FxHashMap;

use super::CheckError;
use crate::sparse::SparseSet;
use crate::{Allocation, Edit, Location, PReg, Program, Stage, VReg};

/// An undefined number may be read from anywhere, so the state lists what is *known to be wrong*: the slots that are
/// out of date. A slot that has never been written counts as current until its virtual register is defined,
/// unless it is for a reference and was not set to null.
#[derive(Clone)]
struct State<'a> {
    /// The number of each virtual register's slot.
    slots: &'a [Option<u32>],
    registers: [Option<VReg>; PReg::COUNT],
    stale_slots: SparseSet,
    /// The instruction that last defined each deferred constant.
    constants: FxHashMap<VReg, u32>,
}

impl State<'_> {
    /// Returns whether this state lost knowledge.
    fn meet(&mut self, other: &Self) -> bool {
        let before = (self.registers, self.constants.len());
        self.registers
            .iter_mut()
            .zip(other.registers)
            .for_each(|(held, other)| *held = held.filter(|_| *held == other));
        self.constants.retain(|vreg, inst| other.constants.get(vreg) == Some(inst));
        self.stale_slots.union(&other.stale_slots) || before != (self.registers, self.constants.len())
    }

    fn holds(&self, location: Location, vreg: VReg) -> bool {
        match location {
            Location::Register(register) => self.registers[register.index()] == Some(vreg),
            Location::Slot(slot) => {
                slot == vreg && self.slots[vreg.index()].is_some_and(|slot| !self.stale_slots.contains(slot))
            }
            Location::Deferred => false,
        }
    }

    fn mark_slot(&mut self, vreg: VReg, is_current: bool) {
        if let Some(slot) = self.slots[vreg.index()] {
            self.stale_slots.set(slot, !is_current);
        }
    }

    /// Returns whether the edit found the value that it names.
    fn apply(&mut self, edit: Edit) -> bool {
        let (vreg, found) = match edit {
            Edit::Swap(a, b) => {
                self.registers.swap(a.index(), b.index());
                return a.class() == b.class();
            }
            Edit::Move { vreg, from, .. } | Edit::Store { vreg, from } => {
                (vreg, self.holds(Location::Register(from), vreg))
            }
            Edit::Load { vreg, .. } => (vreg, self.holds(Location::Slot(vreg), vreg)),
            Edit::StoreConstant { vreg, inst } => (vreg, self.constants.get(&vreg) == Some(&inst)),
        };
        match edit {
            Edit::Move { to, .. } | Edit::Load { to, .. } => self.registers[to.index()] = found.then_some(vreg),
            _ => self.mark_slot(vreg, found),
        }
        found
    }

    fn define(&mut self, inst: u32, vreg: VReg, location: Location) {
        self.registers.iter_mut().for_each(|held| *held = held.filter(|&held| held != vreg));
        self.constants.remove(&vreg);
        self.mark_slot(vreg, location == Location::Slot(vreg));
        match location {
            Location::Register(register) => self.registers[register.index()] = Some(vreg),
            Location::Deferred => _ = self.constants.insert(vreg, inst),
            Location::Slot(_) => {}
        }
    }
}

struct Checker<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    /// The slots of references.
    references: SparseSet,
    entries: Vec<Option<State<'a>>>,
    is_pending: Vec<bool>,
    error: Option<CheckError>,
}

pub(super) fn prove(program: &Program, allocation: &Allocation) -> Result<(), CheckError> {
    let mut numbers = 0..;
    let slots: Vec<_> = allocation.usage.iter().map(|usage| usage.has_slot.then(|| numbers.next()).flatten()).collect();
    let stale_slots = SparseSet::default();
    let mut start =
        State { slots: &slots, registers: [None; PReg::COUNT], stale_slots, constants: FxHashMap::default() };
    for vreg in (0..program.vregs.len() as u32).map(VReg) {
        start.mark_slot(vreg, !program.kind(vreg).is_gc());
    }
    let (references, count) = (start.stale_slots.clone(), program.blocks.len());
    allocation.null_on_entry.iter().for_each(|&vreg| start.mark_slot(vreg, true));
    let mut checker = Checker {
        program,
        allocation,
        references,
        entries: vec![None; count],
        is_pending: vec![false; count],
        error: None,
    };
    checker.flow_to(0, &start);
    // Knowledge only shrinks, so an error on the way to the fixed point is an error at it.
    while checker.error.is_none() && checker.is_pending.contains(&true) {
        for block in 0..count {
            if std::mem::take(&mut checker.is_pending[block]) {
                checker.run_block(block);
            }
        }
    }
    checker.error.map_or(Ok(()), Err)
}

impl<'a> Checker<'a> {
    fn require(&mut self, holds: bool, inst: u32, problem: impl FnOnce() -> String) {
        if !holds && self.error.is_none() {
            self.error = Some(CheckError { inst, problem: problem() });
        }
    }

    fn flow_to(&mut self, block: u32, state: &State<'a>) {
        let mut state = state.clone();
        if self.program.blocks[block as usize].is_eh_entry {
            state.registers = [None; PReg::COUNT];
        }
        let entry = &mut self.entries[block as usize];
        self.is_pending[block as usize] |= match entry {
            Some(entry) => entry.meet(&state),
            None => entry.replace(state).is_none(),
        };
    }

    fn run_edits(&mut self, state: &mut State, inst: u32, stages: &[Stage]) {
        let allocation = self.allocation;
        for &(_, _, edit) in allocation.edits_in(inst..inst + 1).iter().filter(|edit| stages.contains(&edit.1)) {
            let found = state.apply(edit);
            self.require(found, inst, || format!("{edit:?} does not find its value"));
        }
    }

    fn run_block(&mut self, index: usize) {
        let (program, allocation) = (self.program, self.allocation);
        let block = &program.blocks[index];
        let Some(mut state) = self.entries[index].clone() else { return };
        for inst in block.insts.clone() {
            let data = &program.insts[inst as usize];
            self.run_edits(&mut state, inst, &[Stage::Entry, Stage::Before]);
            let operands = program.operands_of(inst).iter().zip(allocation.locations_of(program, inst));
            for (used, &location) in operands.clone().filter(|(operand, _)| !operand.is_def()) {
                self.require(state.holds(location, used.vreg), inst, || {
                    format!("{:?} is not in {location:?}", used.vreg)
                });
            }
            if let Some(set) = block.handlers {
                let references = &allocation.observed_references[set as usize];
                let stale = references.iter().find(|&&vreg| !state.holds(Location::Slot(vreg), vreg));
                self.require(stale.is_none(), inst, || format!("the reported home of {stale:?} is out of date"));
                if data.throws.is_some() {
                    let mut thrown = state.clone();
                    self.run_edits(&mut thrown, inst, &[Stage::Stub]);
                    // The collector may run before the handler, and updates only the homes that it is told of.
                    thrown.stale_slots.union(&self.references);
                    references.iter().for_each(|&vreg| thrown.mark_slot(vreg, true));
                    program.handler_sets[set as usize].iter().for_each(|&entry| self.flow_to(entry, &thrown));
                }
            }
            data.clobbers.iter().for_each(|register| state.registers[register.index()] = None);
            for (def, &location) in operands.filter(|(operand, _)| operand.is_def()) {
                state.define(inst, def.vreg, location);
            }
            self.run_edits(&mut state, inst, &[Stage::After]);
        }
        block.successors.iter().for_each(|&next| self.flow_to(next, &state));
    }
}
