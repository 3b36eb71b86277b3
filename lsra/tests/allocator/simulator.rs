//! Runs a program and its allocation side by side, down one random path.
//!
//! Each computed value is a new number, so a use that reads the wrong place cannot be right by chance.

use std::collections::HashMap;

use fastrand::Rng;
use thrujit_lsra::*;

use crate::builder::VOLATILE;
use crate::generator::Case;

const NULL: u64 = 0;
const JUNK: u64 = 1;

fn constant(inst: u32) -> u64 {
    u64::MAX - u64::from(inst)
}

pub struct Simulator<'a> {
    case: &'a Case,
    /// The program after merging.
    merged: &'a Program,
    allocation: &'a Allocation,
    /// What the virtual registers of the original hold. An undefined number has no value.
    expected: Vec<Option<u64>>,
    registers: [u64; PReg::COUNT],
    slots: Vec<u64>,
    /// What awaits each pick-up.
    delivered: HashMap<u32, u64>,
    last_value: u64,
}

impl<'a> Simulator<'a> {
    pub fn new(case: &'a Case, merged: &'a Program, allocation: &'a Allocation) -> Self {
        let expected = case.program.vregs.iter().map(|info| info.kind.is_gc().then_some(NULL)).collect();
        let mut slots = vec![JUNK; merged.vregs.len()];
        allocation.null_on_entry.iter().for_each(|vreg| slots[vreg.index()] = NULL);
        let (registers, delivered) = ([JUNK; PReg::COUNT], HashMap::new());
        Self { case, merged, allocation, expected, registers, slots, delivered, last_value: JUNK }
    }

    pub fn run(mut self, rng: &mut Rng) -> Result<(), String> {
        let mut number = 0;
        for _ in 0..40 {
            let block = &self.merged.blocks[number as usize];
            if block.is_eh_entry {
                self.registers.fill(JUNK);
            }
            self.deliver(block.insts.start);
            let handlers = block.handlers.map_or(&[][..], |set| &self.merged.handler_sets[set as usize]);
            let mut next = rng.choice(&block.successors);
            for inst in block.insts.clone() {
                let throws = self.merged.insts[inst as usize].throws.is_some() && rng.u8(..6) == 0;
                let handler = rng.choice(handlers).filter(|_| throws);
                self.step(inst, handler.is_some()).map_err(|problem| format!("instruction {inst}: {problem}"))?;
                if handler.is_some() {
                    next = handler;
                    break;
                }
            }
            let Some(&next) = next else { break };
            number = next;
        }
        Ok(())
    }

    fn fresh(&mut self) -> u64 {
        self.last_value += 1;
        self.last_value
    }

    fn place(&mut self, location: Location) -> &mut u64 {
        match location {
            Location::Register(register) => &mut self.registers[register.index()],
            Location::Slot(vreg) if self.allocation.usage[vreg.index()].has_slot => &mut self.slots[vreg.index()],
            _ => panic!("{location:?} does not exist"),
        }
    }

    /// Fills the registers of the run of pick-ups that starts at an instruction.
    fn deliver(&mut self, first: u32) {
        for inst in (first..).take_while(|inst| self.case.pickups.contains(inst)) {
            let value = self.fresh();
            *self.place(self.allocation.locations_of(self.merged, inst)[0]) = value;
            self.delivered.insert(inst, value);
        }
    }

    fn run_edits(&mut self, inst: u32, stages: &[Stage]) {
        use Location::{Register, Slot};
        for &(_, _, edit) in self.allocation.edits_in(inst..inst + 1).iter().filter(|edit| stages.contains(&edit.1)) {
            match edit {
                Edit::Move { from, to, .. } => *self.place(Register(to)) = *self.place(Register(from)),
                Edit::Swap(a, b) => self.registers.swap(a.index(), b.index()),
                Edit::Load { vreg, to } => *self.place(Register(to)) = *self.place(Slot(vreg)),
                Edit::Store { vreg, from } => *self.place(Slot(vreg)) = *self.place(Register(from)),
                Edit::StoreConstant { vreg, inst } => *self.place(Slot(vreg)) = constant(inst),
            }
        }
    }

    /// The operands as the original names them, with their locations. A removed copy has none.
    fn operands(&self, inst: u32, role: Role) -> impl Iterator<Item = (VReg, Location)> + use<'a> {
        let placed = self.case.program.operands_of(inst).iter().zip(self.allocation.locations_of(self.merged, inst));
        placed.filter(move |(operand, _)| operand.role == role).map(|(operand, &location)| (operand.vreg, location))
    }

    fn read(&mut self, inst: u32, role: Role) -> Result<(), String> {
        for (vreg, location) in self.operands(inst, role) {
            let found = *self.place(location);
            if self.expected[vreg.index()].is_some_and(|value| value != found) {
                return Err(format!("{vreg:?} is not in {location:?}"));
            }
        }
        Ok(())
    }

    fn write(&mut self, inst: u32, role: Role, results: &mut Vec<(VReg, Location, u64)>) {
        for (vreg, location) in self.operands(inst, role) {
            let is_constant = self.merged.insts[inst as usize].kind == InstKind::Constant;
            let value = if is_constant { constant(inst) } else { self.fresh() };
            if location != Location::Deferred {
                *self.place(location) = value;
            }
            results.push((vreg, location, value));
        }
    }

    fn step(&mut self, inst: u32, throws: bool) -> Result<(), String> {
        let (data, operands) = (&self.case.program.insts[inst as usize], self.case.program.operands_of(inst));
        self.run_edits(inst, &[Stage::Entry, Stage::Before]);
        if data.kind == InstKind::Copy {
            self.read(inst, Role::Use)?;
            if let &[to, from] = self.allocation.locations_of(self.merged, inst) {
                *self.place(to) = *self.place(from);
            }
            self.expected[operands[0].vreg.index()] = self.expected[operands[1].vreg.index()];
        } else if self.case.pickups.contains(&inst) {
            self.expected[operands[0].vreg.index()] = Some(self.delivered[&inst]);
        } else {
            let mut results = Vec::new();
            self.write(inst, Role::EarlyDef, &mut results);
            self.read(inst, Role::Use)?;
            if throws {
                self.run_edits(inst, &[Stage::Stub]);
                return Ok(());
            }
            data.clobbers.iter().for_each(|register| self.registers[register.index()] = JUNK);
            self.write(inst, Role::Def, &mut results);
            self.read(inst, Role::LateUse)?;
            for (vreg, location, value) in results {
                self.expected[vreg.index()] = Some(value);
                // An early definition outlasts the clobbers.
                if matches!(location, Location::Register(register) if data.clobbers.contains(register)) {
                    *self.place(location) = value;
                }
            }
            if data.clobbers == VOLATILE {
                self.deliver(inst + 1);
            }
        }
        self.run_edits(inst, &[Stage::After]);
        Ok(())
    }
}
