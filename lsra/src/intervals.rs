//! The interval of each virtual register: its live ranges, with holes between them, and its ref positions.
//!
//! Instruction `i` reads at position `2i` and writes at `2i + 1`. Each definition starts a range of its own.

use crate::liveness::{Liveness, References};
use crate::{Class, Constraint, InstKind, Machine, PReg, Program, RegSet, VReg};

/// A block that runs less often than this has no say in which register a value gets.
pub(crate) const COLD_WEIGHT: f32 = 0.05;

pub(crate) fn use_position(inst: u32) -> u32 {
    2 * inst
}

pub(crate) fn def_position(inst: u32) -> u32 {
    2 * inst + 1
}

/// From `start`, up to but without `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LiveRange {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RefPosition {
    pub position: u32,
    pub weight: f32,
}

impl RefPosition {
    pub fn is_def(self) -> bool {
        self.position % 2 == 1
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Preferences {
    /// The register that its next fixed use wants.
    pub fixed: Option<PReg>,
    /// The virtual register that takes its value over where it dies.
    pub successor: Option<VReg>,
    /// The registers that are taken from it while it lives, and the last position where that happens.
    pub conflicts: RegSet,
    pub last_conflict: u32,
    /// The weight of the calls that it lives across.
    pub call_weight: f32,
}

/// The demand for registers in one block, by class.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pressure {
    pub peak: [u32; 2],
    pub across_calls: [u32; 2],
    pub call_weight: f32,
}

/// Items in ascending order for each virtual register, in one allocation.
struct Buckets<T> {
    items: Vec<T>,
    starts: Vec<u32>,
}

impl<T: Copy + Default> Buckets<T> {
    fn from_descending(vregs: usize, entries: &[(VReg, T)]) -> Self {
        let mut starts = vec![0u32; vregs + 1];
        entries.iter().for_each(|(vreg, _)| starts[vreg.index()] += 1);
        (1..=vregs).for_each(|index| starts[index] += starts[index - 1]);
        let mut items = vec![T::default(); entries.len()];
        for &(vreg, item) in entries {
            starts[vreg.index()] -= 1;
            items[starts[vreg.index()] as usize] = item;
        }
        Self { items, starts }
    }

    fn of(&self, vreg: VReg) -> &[T] {
        &self.items[self.starts[vreg.index()] as usize..self.starts[vreg.index() + 1] as usize]
    }
}

pub(crate) struct Intervals {
    ranges: Buckets<LiveRange>,
    refs: Buckets<RefPosition>,
    pub preferences: Vec<Preferences>,
    pub pressure: Vec<Pressure>,
}

impl Intervals {
    pub fn new(program: &Program, machine: &Machine, liveness: &Liveness) -> Self {
        let count = program.vregs.len();
        let mut builder = Builder {
            program,
            liveness,
            volatile: RegSet::of(machine.order) - machine.callee_saved,
            live: Vec::new(),
            index_in_live: vec![NOT_LIVE; count],
            live_count: [0; 2],
            ranges: Vec::with_capacity(2 * count),
            refs: Vec::with_capacity(program.operands.len()),
            preferences: vec![Preferences::default(); count],
        };
        let mut pressure: Vec<Pressure> =
            (0..program.blocks.len() as u32).rev().map(|block| builder.block(block)).collect();
        pressure.reverse();
        builder.close_all_but(0, |_| false);
        Self {
            ranges: Buckets::from_descending(count, &builder.ranges),
            refs: Buckets::from_descending(count, &builder.refs),
            preferences: builder.preferences,
            pressure,
        }
    }

    pub fn ranges(&self, vreg: VReg) -> &[LiveRange] {
        self.ranges.of(vreg)
    }

    /// The range that holds `position`, or else the next one.
    pub fn range_from(&self, vreg: VReg, position: u32) -> Option<LiveRange> {
        let ranges = self.ranges(vreg);
        ranges.get(ranges.partition_point(|range| range.end <= position)).copied()
    }

    pub fn refs_from(&self, vreg: VReg, position: u32) -> &[RefPosition] {
        let refs = self.refs.of(vreg);
        &refs[refs.partition_point(|reference| reference.position < position)..]
    }
}

const NOT_LIVE: u32 = u32::MAX;

/// Walks the program backwards with the set of open ranges.
struct Builder<'a> {
    program: &'a Program,
    liveness: &'a Liveness,
    volatile: RegSet,
    /// With the end of each open range.
    live: Vec<(VReg, u32)>,
    index_in_live: Vec<u32>,
    live_count: [u32; 2],
    ranges: Vec<(VReg, LiveRange)>,
    refs: Vec<(VReg, RefPosition)>,
    preferences: Vec<Preferences>,
}

impl Builder<'_> {
    /// Returns whether it was dead until now.
    fn open(&mut self, vreg: VReg, end: u32) -> bool {
        let was_dead = self.index_in_live[vreg.index()] == NOT_LIVE;
        if was_dead {
            self.index_in_live[vreg.index()] = self.live.len() as u32;
            self.live.push((vreg, end));
            self.live_count[self.program.kind(vreg).class() as usize] += 1;
        }
        was_dead
    }

    fn close(&mut self, vreg: VReg, start: u32) {
        let index = std::mem::replace(&mut self.index_in_live[vreg.index()], NOT_LIVE);
        let (_, end) = self.live.swap_remove(index as usize);
        if let Some((moved, _)) = self.live.get(index as usize) {
            self.index_in_live[moved.index()] = index;
        }
        self.live_count[self.program.kind(vreg).class() as usize] -= 1;
        self.ranges.push((vreg, LiveRange { start, end }));
    }

    fn close_all_but(&mut self, start: u32, stays: impl Fn(VReg) -> bool) {
        for index in (0..self.live.len()).rev() {
            if !stays(self.live[index].0) {
                self.close(self.live[index].0, start);
            }
        }
    }

    fn block(&mut self, index: u32) -> Pressure {
        let (program, liveness) = (self.program, self.liveness);
        let block = &program.blocks[index as usize];
        let end = use_position(block.insts.end);
        let is_held = |vreg: VReg| {
            liveness.references == References::Throughout
                && program.kind(vreg).is_gc()
                && liveness.is_observed(block.handlers, vreg)
        };
        self.close_all_but(end, |vreg| block.successors.iter().any(|&next| liveness.is_live_in(next, vreg)));
        for vreg in block.successors.iter().flat_map(|&next| liveness.live_in(next)) {
            self.open(vreg, end);
        }
        // What the handlers read but is dead here. The next throw point that the walk meets revives it.
        let mut dormant: Vec<VReg> = Vec::new();
        for vreg in block.handlers.into_iter().flat_map(|set| liveness.observed(set)) {
            if is_held(vreg) {
                self.open(vreg, end);
            } else if self.index_in_live[vreg.index()] == NOT_LIVE {
                dormant.push(vreg);
            }
        }
        let mut pressure = Pressure::default();
        for inst in block.insts.clone().rev() {
            let (operands, written) = (program.operands_of(inst), def_position(inst));
            let defs = operands.iter().filter(|operand| operand.is_def()).map(|def| def.vreg);
            for vreg in defs.clone() {
                self.open(vreg, written + 1);
            }
            pressure.peak = [0, 1].map(|class| pressure.peak[class].max(self.live_count[class]));
            for vreg in defs.clone() {
                self.close(vreg, written);
                self.refs.push((vreg, RefPosition { position: written, weight: block.weight }));
            }
            if liveness.references == References::Throughout && block.weight >= COLD_WEIGHT {
                self.note_conflicts(inst, block.weight, &mut pressure);
            }
            for vreg in defs.filter(|&vreg| liveness.is_observed(block.handlers, vreg)) {
                if is_held(vreg) {
                    self.open(vreg, written);
                } else {
                    dormant.push(vreg);
                }
            }
            self.note_uses(inst, block.weight);
            if program.insts[inst as usize].throws.is_some() {
                dormant.drain(..).for_each(|vreg| _ = self.open(vreg, written));
            }
        }
        pressure.peak = [0, 1].map(|class| pressure.peak[class].max(self.live_count[class]));
        pressure
    }

    fn note_uses(&mut self, inst: u32, weight: f32) {
        let operands = self.program.operands_of(inst);
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.is_def()) {
            let dies = self.open(operand.vreg, def_position(inst));
            self.refs.push((operand.vreg, RefPosition { position: use_position(inst), weight }));
            let preferences = &mut self.preferences[operand.vreg.index()];
            let hands_over = || {
                operands[0].constraint == Constraint::Reuse || self.program.insts[inst as usize].kind == InstKind::Copy
            };
            match operand.constraint {
                Constraint::Fixed(register) if weight >= COLD_WEIGHT => preferences.fixed = Some(register),
                _ if dies && index == 1 && hands_over() => preferences.successor = Some(operands[0].vreg),
                _ => {}
            }
        }
    }

    /// Marks what is live across an instruction with the registers that the instruction takes.
    fn note_conflicts(&mut self, inst: u32, weight: f32, pressure: &mut Pressure) {
        let mut taken = self.program.insts[inst as usize].clobbers;
        let is_call = (self.volatile - taken).is_empty();
        for operand in self.program.operands_of(inst) {
            if let Constraint::Fixed(register) = operand.constraint {
                taken.insert(register);
            }
        }
        // No register survives a way out of the funclet, so there is nothing to choose.
        if taken.is_empty() || taken == RegSet::ALL {
            return;
        }
        for &(vreg, _) in &self.live {
            let preferences = &mut self.preferences[vreg.index()];
            preferences.conflicts |= taken;
            preferences.last_conflict = preferences.last_conflict.max(use_position(inst));
            preferences.call_weight += if is_call { weight } else { 0.0 };
        }
        if is_call {
            pressure.call_weight += weight;
            for class in [Class::Integer as usize, Class::Float as usize] {
                pressure.across_calls[class] = pressure.across_calls[class].max(self.live_count[class]);
            }
        }
    }
}
