//! The dump's account of instruction selection and of register allocation.

use std::fmt::{self, Debug, Display, Formatter};

use lsra::{Allocation, Decision, Edit, Explanation, Location, PReg, Preference, Stage, StoreChoice, VReg};

use super::builder::{Lowered, type_of};
use super::schedule::Schedule;
use crate::output::InstructionSet;

pub(super) struct Account<'a, I> {
    pub instruction_set: InstructionSet,
    pub schedule: &'a Schedule,
    pub lowered: &'a Lowered<I>,
    /// `None` before allocation.
    pub outcome: Option<(&'a Allocation, &'a Explanation)>,
}

impl<I: Debug> Display for Account<'_, I> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if let Some((allocation, explanation)) = self.outcome {
            self.write_intervals(out, allocation, explanation)?;
            writeln!(out, "Decisions:")?;
        }
        for (number, block) in self.lowered.program.blocks.iter().enumerate() {
            let entry = if block.is_eh_entry { ", EH entry" } else { "" };
            writeln!(out, "B{number} ({}, weight {}{entry}):", self.schedule.blocks[number].block, block.weight)?;
            block.insts.clone().try_for_each(|inst| self.write_inst(out, inst))?;
        }
        if let Some((_, explanation)) = self.outcome.filter(|(_, explanation)| !explanation.stores.is_empty()) {
            writeln!(out, "Stores:")?;
            for &(vreg, choice) in &explanation.stores {
                writeln!(out, "  {}: {}", name(vreg), describe_stores(choice))?;
            }
        }
        Ok(())
    }
}

impl<I: Debug> Account<'_, I> {
    fn register(&self, register: PReg) -> String {
        self.instruction_set.register_name(register.index() as u8)
    }

    fn write_intervals(
        &self,
        out: &mut Formatter<'_>,
        allocation: &Allocation,
        explanation: &Explanation,
    ) -> fmt::Result {
        let mut origins = vec![None; explanation.intervals.len()];
        for &(vreg, origin) in self.lowered.origins.iter().rev() {
            origins[allocation.merged_into[vreg.index()].index()] = Some(origin);
        }
        writeln!(out, "Intervals, by instruction:")?;
        for (vreg, interval) in (0..).map(VReg).zip(&explanation.intervals).filter(|(_, it)| !it.pieces.is_empty()) {
            write!(out, "  {} {}", name(vreg), type_of(self.lowered.program.kind(vreg)).keyword())?;
            origins[vreg.index()].iter().try_for_each(|origin| write!(out, " {origin}"))?;
            write!(out, ":")?;
            for (insts, register) in &interval.pieces {
                let place = register.map_or_else(|| "slot".to_owned(), |register| self.register(register));
                write!(out, " [{}, {}) {place}", insts.start, insts.end)?;
            }
            interval.eh_entries.iter().try_for_each(|block| write!(out, ", live into B{block}"))?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_inst(&self, out: &mut Formatter<'_>, inst: u32) -> fmt::Result {
        let program = &self.lowered.program;
        let data = &program.insts[inst as usize];
        let places = self.outcome.map(|(allocation, _)| allocation.locations_of(program, inst));
        let operands = |is_def: bool| {
            let operands = program.operands_of(inst).iter().enumerate().filter(|(_, it)| it.is_def() == is_def);
            let operand = |(index, operand): (usize, &lsra::Operand)| match places.map(|places| places[index]) {
                Some(Location::Register(register)) => format!("{}:{}", name(operand.vreg), self.register(register)),
                Some(Location::Slot(_)) => format!("{}:slot", name(operand.vreg)),
                Some(Location::Deferred) | None => name(operand.vreg),
            };
            operands.map(operand).collect::<Vec<_>>().join(", ")
        };
        if data.kind != lsra::InstKind::Removed {
            let throws = data.throws.map(|point| format!("  throws {point:?}")).unwrap_or_default();
            let operation = &self.lowered.insts[inst as usize].0;
            writeln!(out, "{inst:>6}  {:>12} <- {:<24} {operation:?}{throws}", operands(true), operands(false))?;
        }
        let Some((allocation, explanation)) = self.outcome else { return Ok(()) };
        let later = &explanation.decisions[explanation.decisions.partition_point(|decision| decision.0 < inst)..];
        for &(_, vreg, decision) in later.iter().take_while(|decision| decision.0 == inst) {
            writeln!(out, "{:10}; {} {}", "", name(vreg), self.describe(decision))?;
        }
        for &(_, stage, edit) in allocation.edits_in(inst..inst + 1) {
            let when = match stage {
                Stage::Entry => "on the way in",
                Stage::Before => "before",
                Stage::Stub => "in the stub",
                Stage::After => "after",
            };
            writeln!(out, "{:10}; {when}: {}", "", self.describe_edit(edit))?;
        }
        Ok(())
    }

    fn describe(&self, decision: Decision) -> String {
        match decision {
            Decision::OnEntry(at) => format!("enters the block in {}", self.register(at)),
            Decision::Takes(at, why) => format!("takes {}: {}", self.register(at), describe_preference(why)),
            Decision::Evicts(at, other) => {
                format!("takes {} from {}, whose next use is the least urgent", self.register(at), name(other))
            }
            Decision::Fixed(at) => format!("must be in {}", self.register(at)),
            Decision::Reuses(at) => format!("takes {} from its input, which dies here", self.register(at)),
            Decision::Escapes(to) => format!("moves to {}, as the instruction takes its register", self.register(to)),
            Decision::Loses(at) => format!("loses {} to the instruction, and waits in its slot", self.register(at)),
            Decision::ReadInSlot => "is read in its slot: a register would not pay".to_owned(),
            Decision::WrittenToSlot => "goes straight to its slot".to_owned(),
            Decision::Deferred => "is a constant that only stubs store".to_owned(),
        }
    }

    fn describe_edit(&self, edit: Edit) -> String {
        match edit {
            Edit::Move { vreg, from, to } => {
                format!("move {} from {} to {}", name(vreg), self.register(from), self.register(to))
            }
            Edit::Swap(a, b) => format!("swap {} and {}", self.register(a), self.register(b)),
            Edit::Load { vreg, to } => format!("load {} into {}", name(vreg), self.register(to)),
            Edit::Store { vreg, from } => format!("store {} from {}", name(vreg), self.register(from)),
            Edit::StoreConstant { vreg, inst } => format!("store the constant of {inst} as {}", name(vreg)),
        }
    }
}

fn name(vreg: VReg) -> String {
    format!("%{}", vreg.0)
}

fn describe_preference(preference: Preference) -> &'static str {
    match preference {
        Preference::ExpectedByLoop => "the loop's header expects it there",
        Preference::HadBefore => "it was there before",
        Preference::WantedByUse => "a later use needs it there",
        Preference::OfSource => "its source was there",
        Preference::SurvivesCalls => "it lives across a call",
        Preference::Cheapest => "the best that is free",
    }
}

fn describe_stores(StoreChoice { at_definitions, at_needs, stores_at_definitions, is_forced }: StoreChoice) -> String {
    match (is_forced, stores_at_definitions) {
        (true, _) => "at its definitions, as the mode or the collector requires".to_owned(),
        (false, true) => format!("at its definitions, for {at_definitions:.2} against {at_needs:.2} where needed"),
        (false, false) => format!("where needed, for {at_needs:.2} against {at_definitions:.2} at its definitions"),
    }
}
