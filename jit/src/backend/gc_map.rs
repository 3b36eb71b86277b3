//! Works out where references are at each instruction.
//!
//! This is liveness over registers and slots, after allocation: a place is reported exactly where its reference will
//! still be read, or where a handler could read it. So a copy that is not kept current is never reported.

use std::ops::Range;

use ir::{BitSet, Function, RegionKind};
use lsra::{Allocation, Edit, Kind, Location, PReg, Program, Stage, VReg};

use super::CodeLayout;
use super::frame::Locals;
use super::schedule::Schedule;
use crate::output::{GcLocation, GcMap, GcRoot, TrackedRoot};

/// Roots are numbered: each integer register as an object and as an interior pointer, then the slots.
const FIRST_SLOT: usize = 64;

struct Roots<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    slots: Vec<VReg>,
    number_of_slot: Vec<u32>,
}

/// What the code does to a root, read backwards.
#[derive(Clone, Copy)]
enum Effect {
    Read(usize),
    Written(usize),
    Exchanged(usize, usize),
}

fn in_register(register: PReg, interior: bool) -> usize {
    2 * register.number() as usize + usize::from(interior)
}

impl Roots<'_> {
    fn number(&self, vreg: VReg, location: Location) -> Option<usize> {
        let kind = self.program.kind(vreg);
        match location {
            Location::Register(register) if kind.is_gc() => Some(in_register(register, kind == Kind::Interior)),
            Location::Slot(_) if kind.is_gc() => Some(self.number_of_slot[vreg.index()] as usize),
            _ => None,
        }
    }

    /// The homes that a block's handlers read.
    fn held(&self, block: u32) -> BitSet {
        let mut held = BitSet::new(FIRST_SLOT + self.slots.len());
        let set = self.program.blocks[block as usize].handlers;
        for vreg in set.iter().flat_map(|&set| &self.allocation.observed_references[set as usize]) {
            held.insert(self.number_of_slot[vreg.index()] as usize);
        }
        held
    }

    fn edit_effects(&self, edit: Edit, end: u32, effects: &mut Vec<(u32, Effect)>) {
        let (vreg, from, to) = match edit {
            Edit::Move { vreg, from, to } => (vreg, Location::Register(from), Location::Register(to)),
            Edit::Load { vreg, to } => (vreg, Location::Slot(vreg), Location::Register(to)),
            Edit::Store { vreg, from } => (vreg, Location::Register(from), Location::Slot(vreg)),
            Edit::Swap(a, b) if a.class() == lsra::Class::Integer => {
                let both =
                    [false, true].map(|interior| Effect::Exchanged(in_register(a, interior), in_register(b, interior)));
                return effects.extend(both.map(|effect| (end, effect)));
            }
            Edit::Swap(..) | Edit::StoreConstant { .. } => return,
        };
        effects.extend(self.number(vreg, from).map(|root| (end, Effect::Read(root))));
        effects.extend(self.number(vreg, to).map(|root| (end, Effect::Written(root))));
    }

    /// The effects of each block in code order, each with the offset at which its instruction ends.
    fn effects(&self, layout: &CodeLayout) -> (Vec<(u32, Effect)>, Vec<Range<usize>>) {
        let (mut effects, mut ranges) = (Vec::new(), Vec::with_capacity(self.program.blocks.len()));
        let mut edits = self.allocation.edits.iter().zip(&layout.edit_ends).peekable();
        for block in &self.program.blocks {
            let start = effects.len();
            for inst in block.insts.clone() {
                for last in [Stage::Stub, Stage::After] {
                    while let Some((&(_, stage, edit), &end)) =
                        edits.next_if(|((at, stage, _), _)| *at == inst && *stage <= last)
                    {
                        if stage != Stage::Stub {
                            self.edit_effects(edit, end, &mut effects);
                        }
                    }
                    let operands =
                        self.program.operands_of(inst).iter().zip(self.allocation.locations_of(self.program, inst));
                    let roots = operands
                        .filter(|_| last == Stage::Stub)
                        .filter_map(|(operand, &at)| Some((operand.is_def(), self.number(operand.vreg, at)?)));
                    let end = layout.inst_ends[inst as usize];
                    effects
                        .extend(roots.clone().filter(|(is_def, _)| !is_def).map(|(_, root)| (end, Effect::Read(root))));
                    effects.extend(roots.filter(|(is_def, _)| *is_def).map(|(_, root)| (end, Effect::Written(root))));
                }
            }
            ranges.push(start..effects.len());
        }
        (effects, ranges)
    }
}

/// Steps back over an effect, and tells `changed` of each root whose liveness that flips.
fn undo(effect: Effect, live: &mut BitSet, held: &BitSet, mut changed: impl FnMut(usize)) {
    let mut flip = |root: usize, live: &mut BitSet| {
        if !live.insert(root) {
            live.remove(root);
        }
        changed(root);
    };
    match effect {
        Effect::Read(root) if !live.contains(root) => flip(root, live),
        Effect::Written(root) if live.contains(root) && !held.contains(root) => flip(root, live),
        Effect::Exchanged(a, b) if live.contains(a) != live.contains(b) => {
            [a, b].into_iter().for_each(|root| flip(root, live))
        }
        _ => {}
    }
}

pub(crate) fn build(
    function: &Function,
    schedule: &Schedule,
    program: &Program,
    allocation: &Allocation,
    locals: &Locals,
    layout: &CodeLayout,
) -> GcMap {
    let has_root = |vreg: &VReg| program.kind(*vreg).is_gc() && allocation.usage[vreg.index()].has_slot;
    let slots: Vec<VReg> = (0..program.vregs.len() as u32).map(VReg).filter(has_root).collect();
    let mut number_of_slot = vec![0; program.vregs.len()];
    slots.iter().enumerate().for_each(|(index, vreg)| number_of_slot[vreg.index()] = (FIRST_SLOT + index) as u32);
    let roots = Roots { program, allocation, slots, number_of_slot };
    let (effects, ranges) = roots.effects(layout);
    let held: Vec<BitSet> = (0..program.blocks.len() as u32).map(|block| roots.held(block)).collect();
    let mut live_in = held.clone();
    let live_out = |block: usize, live_in: &[BitSet]| {
        let mut live = held[block].clone();
        program.blocks[block].successors.iter().for_each(|&next| _ = live.union_with(&live_in[next as usize]));
        live
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in (0..program.blocks.len()).rev() {
            let mut live = live_out(block, &live_in);
            effects[ranges[block].clone()]
                .iter()
                .rev()
                .for_each(|&(_, effect)| undo(effect, &mut live, &held[block], |_| {}));
            changed |= live_in[block].union_with(&live);
        }
    }

    // For each root, the descending offsets at which it dies and comes to life in turn.
    let mut flips: Vec<Vec<u32>> = vec![Vec::new(); FIRST_SLOT + roots.slots.len()];
    let mut flip = |root: usize, offset: u32| {
        if flips[root].pop_if(|last| *last == offset).is_none() {
            flips[root].push(offset);
        }
    };
    let mut live = BitSet::new(FIRST_SLOT + roots.slots.len());
    for span in layout.spans.iter().rev() {
        let block = span.block as usize;
        let at_end = if span.is_stub { held[block].clone() } else { live_out(block, &live_in) };
        let differing = at_end
            .iter()
            .filter(|&root| !live.contains(root))
            .chain(live.iter().filter(|&root| !at_end.contains(root)));
        differing.for_each(|root| flip(root, span.code.end));
        live = at_end;
        let own = if span.is_stub { &[] } else { &effects[ranges[block].clone()] };
        for &(end, effect) in own.iter().rev() {
            undo(effect, &mut live, &held[block], |root| flip(root, end));
        }
    }
    live.iter().for_each(|root| flip(root, 0));

    let is_filter = |block: u32| {
        let mut around = function.enclosing(schedule.blocks[block as usize].funclet);
        around.any(|region| matches!(function.regions[region].kind, RegionKind::Filter { .. }))
    };
    let filters = joined(layout.spans.iter().filter(|span| is_filter(span.block)).map(|span| span.code.clone()));
    let size = layout.spans.last().map_or(0, |span| span.code.end);
    let elsewhere = gaps(&filters, size);
    let mut tracked: Vec<TrackedRoot> = Vec::new();
    for (number, flips) in flips.iter().enumerate().filter(|(_, flips)| !flips.is_empty()) {
        let live: Vec<Range<u32>> = flips.rchunks(2).map(|pair| pair[1]..pair[0]).collect();
        let mut report = |location, interior, pinned, live| {
            tracked.push(TrackedRoot { root: GcRoot { location, interior, pinned }, live })
        };
        match number.checked_sub(FIRST_SLOT).map(|index| roots.slots[index]) {
            None => report(GcLocation::Register(number as u8 / 2), number % 2 == 1, false, live),
            Some(vreg) => {
                let (location, interior) =
                    (GcLocation::Frame(locals.of_vreg(vreg)), program.kind(vreg) == Kind::Interior);
                report(location, interior, true, common(&live, &filters));
                report(location, interior, false, common(&live, &elsewhere));
            }
        }
    }
    tracked.retain(|root| !root.live.is_empty());
    let interruptible = gaps(&joined(layout.uninterruptible.iter().cloned()), size);
    GcMap { interruptible, untracked: locals.untracked_roots(function), tracked }
}

/// Sorted ranges, with those that touch made one and the empty ones left out.
pub(super) fn joined(ranges: impl Iterator<Item = Range<u32>>) -> Vec<Range<u32>> {
    let mut joined: Vec<Range<u32>> = Vec::new();
    for range in ranges.filter(|range| !range.is_empty()) {
        match joined.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

fn gaps(ranges: &[Range<u32>], size: u32) -> Vec<Range<u32>> {
    let starts = std::iter::once(0).chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([size]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
}

fn common(ranges: &[Range<u32>], within: &[Range<u32>]) -> Vec<Range<u32>> {
    let parts = ranges
        .iter()
        .flat_map(|range| within.iter().map(|other| range.start.max(other.start)..range.end.min(other.end)));
    parts.filter(|part| !part.is_empty()).collect()
}
