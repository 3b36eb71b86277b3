//! What can be checked one instruction at a time: each operand meets its constraint, and each place exists.

use super::CheckError;
use crate::{
    Allocation, Constraint, Edit, InstKind, Location, Machine, Operand, Program, RegSet, Role, Stage, ThrowPoint, VReg,
};

type Verdict = Result<(), &'static str>;

fn ensure(holds: bool, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(problem) }
}

pub(super) fn prove(program: &Program, machine: &Machine, allocation: &Allocation) -> Result<(), CheckError> {
    let error = |inst, problem: &str| CheckError { inst, problem: problem.to_owned() };
    if let Some(pair) = allocation.edits.windows(2).find(|pair| (pair[0].0, pair[0].1) > (pair[1].0, pair[1].1)) {
        return Err(error(pair[1].0, "its edits are out of order"));
    }
    let mut known = RegSet::of(machine.order);
    for operand in &program.operands {
        if let Constraint::Fixed(register) = operand.constraint {
            known.insert(register);
        }
    }
    let rules = Rules { program, allocation, registers: known & allocation.used };
    for block in &program.blocks {
        for inst in block.insts.clone() {
            let verdict = rules.operands(inst).and_then(|()| rules.edits(inst, inst + 1 == block.insts.end));
            verdict.map_err(|problem| error(inst, problem))?;
        }
    }
    Ok(())
}

struct Rules<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    registers: RegSet,
}

impl Rules<'_> {
    fn exists(&self, vreg: VReg, location: Location) -> Verdict {
        match location {
            Location::Register(register) => ensure(
                self.registers.contains(register) && register.class() == self.program.kind(vreg).class(),
                "a register is outside the machine, of the wrong class, or not saved",
            ),
            Location::Slot(slot) => {
                ensure(slot == vreg && self.allocation.usage[vreg.index()].has_slot, "a slot does not exist")
            }
            Location::Deferred => Ok(()),
        }
    }

    fn edits(&self, inst: u32, is_last: bool) -> Verdict {
        use Location::{Register, Slot};
        let has_stub = matches!(self.program.insts[inst as usize].throws, Some(ThrowPoint::Stub | ThrowPoint::Guarded));
        for &(_, stage, edit) in self.allocation.edits_in(inst..inst + 1) {
            ensure(stage != Stage::Stub || has_stub, "it has edits for a stub, but no stub")?;
            ensure(stage != Stage::After || !is_last, "an edit follows the end of its block")?;
            let (vreg, places) = match edit {
                Edit::Move { vreg, from, to } => (vreg, [Register(from), Register(to)]),
                Edit::Load { vreg, to: register } | Edit::Store { vreg, from: register } => {
                    (vreg, [Register(register), Slot(vreg)])
                }
                Edit::StoreConstant { vreg, .. } => (vreg, [Location::Deferred, Slot(vreg)]),
                Edit::Swap(a, b) => {
                    ensure((RegSet::of(&[a, b]) - self.registers).is_empty(), "a swap is outside the machine")?;
                    continue;
                }
            };
            places.into_iter().try_for_each(|place| self.exists(vreg, place))?;
        }
        Ok(())
    }

    fn operands(&self, inst: u32) -> Verdict {
        let data = &self.program.insts[inst as usize];
        let (operands, locations) = (self.program.operands_of(inst), self.allocation.locations_of(self.program, inst));
        let placed = || operands.iter().copied().zip(locations.iter().copied()).enumerate();
        let is_tied = |index: usize| locations[index] == locations[0];
        let uses_in_slots = placed().filter(|(_, (used, place))| !used.is_def() && matches!(place, Location::Slot(_)));
        if let Some(Location::Slot(_)) = locations.first() {
            let is_reuse = operands[0].constraint == Constraint::Reuse;
            let is_limited = is_reuse || data.kind == InstKind::Copy;
            ensure(!is_limited || uses_in_slots.count() == usize::from(is_reuse), "two operands are in memory")?;
        }
        for (index, (operand, location)) in placed() {
            let fits = match (operand.constraint, location) {
                (_, Location::Deferred) => data.kind == InstKind::Constant,
                (Constraint::Reuse, _) => is_tied(1) || data.kind == InstKind::Commutative && is_tied(2),
                (Constraint::Fixed(wanted), _) => location == Location::Register(wanted),
                (constraint, Location::Slot(_)) => constraint == Constraint::Any,
                (_, Location::Register(_)) => true,
            };
            ensure(fits, "an operand breaks its constraint")?;
            self.exists(operand.vreg, location)?;
            let clashes = |other: Operand| match operand.role {
                Role::EarlyDef => true,
                Role::LateUse | Role::Def => other.is_def(),
                Role::Use => false,
            };
            let shares = placed().any(|(at, (other, place))| at != index && place == location && clashes(other));
            let is_clobbered = matches!(location, Location::Register(register) if data.clobbers.contains(register));
            let is_lost = shares || operand.role == Role::LateUse && is_clobbered;
            ensure(!is_lost, "a place is overwritten while the instruction still needs it")?;
        }
        Ok(())
    }
}
