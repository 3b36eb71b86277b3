//! Proves an allocation by running it symbolically. It shares no logic with the allocator.
//!
//! Each register and slot holds the current value of a set of virtual registers. A use must find its value where it
//! was allocated, a handler starts with what the slots hold at all of its throw points, and each operand must meet its
//! constraint.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Allocation, Constraint, Edit, InstKind, Location, Machine, Operand, PReg, Program, RegSet, Role, Stage, ThrowPoint,
    VReg,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("register allocation, instruction {inst}: {problem}")]
pub struct CheckError {
    pub inst: u32,
    pub problem: String,
}

/// An undefined number may be read from anywhere, so the state lists what is *known to be wrong*: the slots that are
/// out of date. A slot that has never been written counts as current until its virtual register is defined.
#[derive(Clone, PartialEq)]
struct State {
    registers: [Option<VReg>; PReg::COUNT],
    stale_slots: FxHashSet<VReg>,
    /// The instruction that last defined each deferred constant.
    constants: FxHashMap<VReg, u32>,
}

impl State {
    /// Returns whether this state lost knowledge.
    fn meet(&mut self, other: &Self) -> bool {
        let before = (self.registers, self.stale_slots.len(), self.constants.len());
        self.registers
            .iter_mut()
            .zip(other.registers)
            .for_each(|(held, other)| *held = held.filter(|_| *held == other));
        self.stale_slots.extend(&other.stale_slots);
        self.constants.retain(|vreg, inst| other.constants.get(vreg) == Some(inst));
        before != (self.registers, self.stale_slots.len(), self.constants.len())
    }

    fn holds(&self, location: Location, vreg: VReg) -> bool {
        match location {
            Location::Register(register) => self.registers[register.index()] == Some(vreg),
            Location::Slot(slot) => slot == vreg && !self.stale_slots.contains(&vreg),
            Location::Deferred => false,
        }
    }

    fn mark_slot(&mut self, vreg: VReg, is_current: bool) {
        _ = if is_current { self.stale_slots.remove(&vreg) } else { self.stale_slots.insert(vreg) };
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
    entries: Vec<Option<State>>,
    is_pending: Vec<bool>,
    error: Option<CheckError>,
}

pub fn check(program: &Program, machine: &Machine, allocation: &Allocation) -> Result<(), CheckError> {
    for inst in 0..program.insts.len() as u32 {
        if let Some(problem) = broken_constraint(program, machine, allocation, inst) {
            return Err(CheckError { inst, problem: problem.to_owned() });
        }
    }
    let count = program.blocks.len();
    let mut checker =
        Checker { program, allocation, entries: vec![None; count], is_pending: vec![false; count], error: None };
    let start =
        State { registers: [None; PReg::COUNT], stale_slots: FxHashSet::default(), constants: FxHashMap::default() };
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

impl Checker<'_> {
    fn require(&mut self, holds: bool, inst: u32, problem: impl FnOnce() -> String) {
        if !holds && self.error.is_none() {
            self.error = Some(CheckError { inst, problem: problem() });
        }
    }

    fn flow_to(&mut self, block: u32, state: &State) {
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
                let stale = references.iter().find(|vreg| state.stale_slots.contains(vreg));
                self.require(stale.is_none(), inst, || format!("the reported home of {stale:?} is out of date"));
                if data.throws.is_some() {
                    let mut thrown = state.clone();
                    self.run_edits(&mut thrown, inst, &[Stage::Stub]);
                    program.handler_sets[set as usize].iter().for_each(|&entry| self.flow_to(entry, &thrown));
                }
            }
            data.clobbers.iter().for_each(|register| state.registers[register.index()] = None);
            for (def, &location) in operands.filter(|(operand, _)| operand.is_def()) {
                state.define(inst, def.vreg, location);
                // A slot that does not exist is never read.
                if !allocation.usage[def.vreg.index()].has_slot {
                    state.stale_slots.remove(&def.vreg);
                }
            }
            self.run_edits(&mut state, inst, &[Stage::After]);
        }
        block.successors.iter().for_each(|&next| self.flow_to(next, &state));
    }
}

fn broken_constraint(program: &Program, machine: &Machine, allocation: &Allocation, inst: u32) -> Option<&'static str> {
    let data = &program.insts[inst as usize];
    let (operands, locations) = (program.operands_of(inst), allocation.locations_of(program, inst));
    let placed = || operands.iter().copied().zip(locations.iter().copied()).enumerate();
    let fixed_anywhere =
        |register| program.operands.iter().any(|operand| operand.constraint == Constraint::Fixed(register));
    let is_tied = |index: usize| operands[0].constraint == Constraint::Reuse && locations[index] == locations[0];
    let has_stub_edits = allocation.edits_in(inst..inst + 1).iter().any(|edit| edit.1 == Stage::Stub);
    if has_stub_edits && !matches!(data.throws, Some(ThrowPoint::Stub | ThrowPoint::Guarded)) {
        return Some("it has edits for a stub, but no stub");
    }
    let slots = placed()
        .filter(|&(index, (_, location))| matches!(location, Location::Slot(_)) && !(index > 0 && is_tied(index)));
    if slots.count() > 1 && (data.kind == InstKind::Copy || operands[0].constraint == Constraint::Reuse) {
        return Some("two operands are in memory");
    }
    for (index, (operand, location)) in placed() {
        let fits = match (operand.constraint, location) {
            (_, Location::Deferred) => data.kind == InstKind::Constant,
            (Constraint::Reuse, _) => is_tied(1) || data.kind == InstKind::Commutative && is_tied(2),
            (Constraint::Fixed(wanted), _) => location == Location::Register(wanted),
            (constraint, Location::Slot(slot)) => constraint == Constraint::Any && slot == operand.vreg,
            (_, Location::Register(_)) => true,
        };
        if !fits {
            return Some("an operand breaks its constraint");
        }
        let Location::Register(register) = location else { continue };
        let is_known = RegSet::of(machine.order).contains(register) || fixed_anywhere(register);
        if !is_known || !allocation.used.contains(register) || register.class() != program.kind(operand.vreg).class() {
            return Some("an operand has a register outside the machine, or one that is not saved");
        }
        let clashes = |other: Operand| match (operand.role, other.role) {
            (Role::EarlyDef, _) => true,
            (Role::LateUse | Role::Def, _) => other.is_def(),
            (Role::Use, _) => false,
        };
        let shares = placed().any(|(at, (other, place))| at != index && place == location && clashes(other));
        if shares || operand.role == Role::LateUse && data.clobbers.contains(register) {
            return Some("a register is overwritten while the instruction still needs it");
        }
    }
    None
}
