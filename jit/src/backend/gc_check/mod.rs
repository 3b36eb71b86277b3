//! Proves a GC map, with no logic from the code that builds it.
//!
//! It runs the allocated program forwards, with a moving collection at every interruptible offset. A collection must
//! find a reference of the reported kind in each reported place, and spoils every other place. No instruction may then
//! read a reference from a spoilt place. Handlers start with the slots that survive at every offset that they cover.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use ir::BitSet;
use lsra::{Allocation, Class, Edit, Kind, Location, PReg, Program, Role, Stage, ThrowPoint, VReg};

use super::CodeLayout;
use super::frame::Locals;
use crate::output::{CompiledMethod, FuncletKind, GcLocation, GcMap};

type Proof = Result<(), String>;

const REGISTERS: u8 = 32;

pub(crate) fn check(
    method: &CompiledMethod,
    program: &Program,
    allocation: &Allocation,
    locals: &Locals,
    layout: &CodeLayout,
) -> Proof {
    #[cfg(test)]
    let method = &tests::with_planted_fault(method);
    check_frame_roots(method, locals)?;
    let slots = (0..program.vregs.len() as u32).map(VReg);
    let slots = slots.filter(|&vreg| program.kind(vreg).is_gc() && allocation.usage[vreg.index()].has_slot);
    let mut places: Vec<GcLocation> = (0..REGISTERS).map(GcLocation::Register).collect();
    places.extend(slots.map(|vreg| GcLocation::Frame(locals.of_vreg(vreg))));
    places.extend(method.gc.tracked.iter().map(|tracked| tracked.root.location));
    places.sort_unstable();
    places.dedup();
    let mut machine = Machine { program, allocation, locals, layout, places, reports: Vec::new() };
    machine.reports = machine.read_map(&method.gc);
    machine.run()
}

fn check_frame_roots(method: &CompiledMethod, locals: &Locals) -> Proof {
    for root in &method.gc.untracked {
        let is_set = |offset: i32| {
            offset >= locals.arguments || locals.cleared.contains(&offset) || locals.kept_context == Some(offset)
        };
        if !matches!(root.location, GcLocation::Frame(offset) if is_set(offset)) {
            return Err(format!("the prolog does not set {:?}, which is always reported", root.location));
        }
    }
    // The frame that threw reports its slots too, and the collector would move an object twice.
    for filter in method.funclets.iter().filter(|funclet| funclet.kind == FuncletKind::Filter) {
        let overlaps = |range: &Range<u32>| range.start < filter.code.end && filter.code.start < range.end;
        let mut slots = method.gc.tracked.iter().filter(|slot| matches!(slot.root.location, GcLocation::Frame(_)));
        if let Some(slot) = slots.find(|slot| !slot.root.pinned && slot.live.iter().any(overlaps)) {
            return Err(format!("a filter does not pin {:?}", slot.root.location));
        }
    }
    Ok(())
}

/// A set has two members for each of `places`: it holds an object, and it holds an interior pointer.
struct Machine<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    locals: &'a Locals,
    layout: &'a CodeLayout,
    /// Sorted, so the registers come first.
    places: Vec<GcLocation>,
    /// What is reported from each offset on, or `None` where no collection can start.
    reports: Vec<(u32, Option<BitSet>)>,
}

/// The progress through one block.
struct Walk {
    valid: BitSet,
    /// What has been valid wherever an exception could start.
    always_valid: BitSet,
    /// `None` in a block that has no code.
    offset: Option<u32>,
}

impl Machine<'_> {
    fn empty(&self) -> BitSet {
        BitSet::new(2 * self.places.len())
    }

    fn member(&self, place: GcLocation, interior: bool) -> Option<usize> {
        self.places.binary_search(&place).ok().map(|index| 2 * index + usize::from(interior))
    }

    fn place(&self, location: Location) -> Option<GcLocation> {
        match location {
            Location::Register(register) if register.class() == Class::Integer => {
                Some(GcLocation::Register(register.number()))
            }
            Location::Slot(vreg) => Some(GcLocation::Frame(self.locals.of_vreg(vreg))),
            _ => None,
        }
    }

    fn read_map(&self, map: &GcMap) -> Vec<(u32, Option<BitSet>)> {
        // Ends sort before starts. No member stands for being interruptible.
        let mut events: Vec<(u32, bool, Option<usize>)> = vec![(0, false, None)];
        let tracked = map.tracked.iter().map(|root| (self.member(root.root.location, root.root.interior), &root.live));
        for (member, ranges) in tracked.chain([(None, &map.interruptible)]) {
            events.extend(ranges.iter().flat_map(|range| [(range.start, true, member), (range.end, false, member)]));
        }
        events.sort_unstable();
        let (mut reported, mut is_interruptible) = (self.empty(), false);
        let report = |events: &[(u32, bool, Option<usize>)]| {
            for &(_, starts, member) in events {
                match member {
                    Some(member) if starts => _ = reported.insert(member),
                    Some(member) => reported.remove(member),
                    None => is_interruptible = starts,
                }
            }
            (events[0].0, is_interruptible.then(|| reported.clone()))
        };
        events.chunk_by(|a, b| a.0 == b.0).map(report).collect()
    }

    fn reports_in(&self, code: Range<u32>) -> impl Iterator<Item = (u32, &BitSet)> {
        let first = self.reports.partition_point(|report| report.0 <= code.start) - 1;
        let inside = self.reports[first..].iter().take_while(move |report| report.0.max(code.start) < code.end);
        inside.filter_map(move |(from, reported)| Some((code.start.max(*from), reported.as_ref()?)))
    }

    fn collect(&self, valid: &mut BitSet, offset: u32, reported: &BitSet) -> Proof {
        if let Some(member) = reported.iter().find(|&member| !valid.contains(member)) {
            let kind = if member % 2 == 1 { "interior pointer" } else { "object" };
            return Err(format!("{:?} is reported at {offset:#x}, but holds no {kind}", self.places[member / 2]));
        }
        valid.clone_from(reported);
        Ok(())
    }

    /// Runs the code up to `end`, whose effects come only once it is reached.
    fn advance(&self, walk: &mut Walk, end: u32) -> Proof {
        let Some(start) = walk.offset else { return Ok(()) };
        for (offset, reported) in self.reports_in(start..end) {
            self.collect(&mut walk.valid, offset, reported)?;
            walk.always_valid.intersect_with(reported);
        }
        walk.offset = Some(end.max(start));
        Ok(())
    }

    fn read(&self, walk: &Walk, vreg: VReg, from: Location) -> Proof {
        let kind = self.program.kind(vreg);
        let Some(place) = self.place(from).filter(|_| kind.is_gc()) else { return Ok(()) };
        match self.member(place, kind == Kind::Interior) {
            Some(member) if walk.valid.contains(member) => Ok(()),
            _ => Err(format!(
                "{place:?} is read before {:#x}, but was not reported all the way",
                walk.offset.unwrap_or(0)
            )),
        }
    }

    /// `None` is anything that the collector must not see.
    fn write(&self, valid: &mut BitSet, to: Location, vreg: Option<VReg>) {
        let Some(object) = self.place(to).and_then(|place| self.member(place, false)) else { return };
        valid.remove(object);
        valid.remove(object + 1);
        if let Some(kind) = vreg.map(|vreg| self.program.kind(vreg)).filter(|kind| kind.is_gc()) {
            valid.insert(object + usize::from(kind == Kind::Interior));
        }
    }

    fn swap(&self, valid: &mut BitSet, a: PReg, b: PReg) {
        let before = valid.clone();
        for (to, from) in [(a, b), (b, a)].into_iter().filter(|_| a.class() == Class::Integer) {
            self.write(valid, Location::Register(to), None);
            let member = |register: PReg, interior| 2 * usize::from(register.number()) + interior;
            (0..2)
                .filter(|&kind| before.contains(member(from, kind)))
                .for_each(|kind| _ = valid.insert(member(to, kind)));
        }
    }

    fn run_edits(&self, walk: &mut Walk, inst: u32, stages: RangeInclusive<Stage>) -> Proof {
        let edits = &self.allocation.edits;
        let first = edits.partition_point(|edit| (edit.0, edit.1) < (inst, *stages.start()));
        for (&(_, stage, edit), &end) in
            edits[first..].iter().zip(&self.layout.edit_ends[first..]).take_while(|(edit, _)| edit.0 == inst)
        {
            if stage > *stages.end() {
                break;
            }
            self.advance(walk, end)?;
            let (vreg, from, to) = match edit {
                Edit::Move { vreg, from, to } => (vreg, Location::Register(from), Location::Register(to)),
                Edit::Load { vreg, to } => (vreg, Location::Slot(vreg), Location::Register(to)),
                Edit::Store { vreg, from } => (vreg, Location::Register(from), Location::Slot(vreg)),
                Edit::StoreConstant { vreg, .. } => (vreg, Location::Deferred, Location::Slot(vreg)),
                Edit::Swap(a, b) => {
                    self.swap(&mut walk.valid, a, b);
                    continue;
                }
            };
            self.read(walk, vreg, from)?;
            self.write(&mut walk.valid, to, Some(vreg));
        }
        Ok(())
    }

    /// `stubs` has the reports in the stubs of its block, any of which may be its own.
    fn run_inst(&self, walk: &mut Walk, inst: u32, stubs: &[(u32, &BitSet)]) -> Proof {
        let (data, end) = (&self.program.insts[inst as usize], self.layout.inst_ends[inst as usize]);
        let operands = self.program.operands_of(inst).iter().zip(self.allocation.locations_of(self.program, inst));
        self.run_edits(walk, inst, Stage::Entry..=Stage::Before)?;
        for (_, &early) in operands.clone().filter(|(operand, _)| operand.role == Role::EarlyDef) {
            self.write(&mut walk.valid, early, None);
        }
        self.advance(walk, end)?;
        operands
            .clone()
            .filter(|(operand, _)| !operand.is_def())
            .try_for_each(|(used, &from)| self.read(walk, used.vreg, from))?;
        data.clobbers.iter().for_each(|register| self.write(&mut walk.valid, Location::Register(register), None));
        if data.throws.is_some() {
            walk.always_valid.intersect_with(&walk.valid);
        }
        for &(offset, reported) in stubs.iter().filter(|_| data.throws == Some(ThrowPoint::Stub)) {
            self.collect(&mut walk.valid.clone(), offset, reported)?;
            walk.always_valid.intersect_with(reported);
        }
        // While a call throws, its frame stands at the return address, which may belong to the next block.
        if data.throws == Some(ThrowPoint::InPlace)
            && data.clobbers.iter().any(|register| register.class() == Class::Float)
        {
            self.reports_in(end..end + 1).for_each(|(_, reported)| walk.always_valid.intersect_with(reported));
        }
        operands
            .filter(|(operand, _)| operand.is_def())
            .for_each(|(def, &to)| self.write(&mut walk.valid, to, Some(def.vreg)));
        self.run_edits(walk, inst, Stage::After..=Stage::After)
    }

    fn run(&self) -> Proof {
        let blocks = &self.program.blocks;
        let mut code: Vec<Option<&Range<u32>>> = vec![None; blocks.len()];
        let mut stubs: Vec<Vec<(u32, &BitSet)>> = vec![Vec::new(); blocks.len()];
        for span in &self.layout.spans {
            match span.is_stub {
                true => stubs[span.block as usize].extend(self.reports_in(span.code.clone())),
                false => code[span.block as usize] = Some(&span.code),
            }
        }
        stubs.iter_mut().for_each(|reports| reports.dedup_by_key(|report| report.1));

        let (mut start, mut everything) = (self.empty(), self.empty());
        (0..2 * self.places.len()).for_each(|member| _ = everything.insert(member));
        for &vreg in self
            .allocation
            .null_on_entry
            .iter()
            .filter(|&&vreg| self.locals.cleared.contains(&self.locals.of_vreg(vreg)))
        {
            self.write(&mut start, Location::Slot(vreg), Some(vreg));
        }
        let mut entries: Vec<Option<BitSet>> = vec![None; blocks.len()];
        entries[0] = Some(start);
        // The sets only shrink, so a fault on the way to the fixed point is a fault at it.
        let mut pending = BTreeSet::from([0]);
        while let Some(index) = pending.pop_first() {
            let (block, valid) = (&blocks[index], entries[index].clone().expect("a pending block has been reached"));
            let mut walk = Walk { valid, always_valid: everything.clone(), offset: code[index].map(|code| code.start) };
            block.insts.clone().try_for_each(|inst| self.run_inst(&mut walk, inst, &stubs[index]))?;
            self.advance(&mut walk, code[index].map_or(0, |code| code.end))?;

            let handlers = block.handlers.iter().flat_map(|&set| &self.program.handler_sets[set as usize]);
            let edges = block.successors.iter().map(|next| (next, &walk.valid));
            for (&next, valid) in edges.chain(handlers.map(|entry| (entry, &walk.always_valid))) {
                let entry = &mut entries[next as usize];
                let mut met = valid.clone();
                entry.iter().for_each(|earlier| met.intersect_with(earlier));
                if blocks[next as usize].is_eh_entry {
                    (0..2 * usize::from(REGISTERS)).for_each(|member| met.remove(member));
                }
                if entry.as_ref() != Some(&met) {
                    *entry = Some(met);
                    pending.insert(next as usize);
                }
            }
        }
        Ok(())
    }
}
