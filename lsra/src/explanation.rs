//! The allocator's account of itself, for dumps and pictures. Nothing in it affects the allocation.

use std::ops::Range;

use crate::intervals::{Intervals, def_position, use_position};
use crate::liveness::Liveness;
use crate::scan::{RegisterMap, register_in};
use crate::{PReg, Program, VReg};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// One for each virtual register.
    pub intervals: Vec<Interval>,
    /// In the order of the scan, each with its instruction.
    pub decisions: Vec<(u32, VReg, Decision)>,
    /// For each virtual register that may need its slot.
    pub stores: Vec<(VReg, StoreChoice)>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Interval {
    /// The instructions at which it is live, in order, with its register there. With none it is in its slot.
    pub pieces: Vec<(Range<u32>, Option<PReg>)>,
    /// The EH entries that it is live into.
    pub eh_entries: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// A block starts with it there.
    OnEntry(PReg),
    Takes(PReg, Preference),
    /// No register was free, and the next use of this other value was the least urgent.
    Evicts(PReg, VReg),
    /// The instruction leaves no choice.
    Fixed(PReg),
    /// The instruction overwrites the register of its input.
    Reuses(PReg),
    /// The instruction takes its register, so it moves to this one.
    Escapes(PReg),
    /// The instruction takes this register, and no other is worth having.
    Loses(PReg),
    ReadInSlot,
    WrittenToSlot,
    /// A constant that only stubs need.
    Deferred,
}

/// Why it was that one of the free registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    ExpectedByLoop,
    HadBefore,
    WantedByUse,
    OfSource,
    SurvivesCalls,
    Cheapest,
}

/// The weight of the stores in each of the two placements, and the winner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoreChoice {
    pub at_definitions: f32,
    pub at_needs: f32,
    pub stores_at_definitions: bool,
    /// The policy or the collector left no choice.
    pub is_forced: bool,
}

/// What the scan notes as it goes, if it is to explain itself.
#[derive(Default)]
pub(crate) struct Journal {
    pub decisions: Vec<(u32, VReg, Decision)>,
    pub stores: Vec<(VReg, StoreChoice)>,
    /// For each instruction, the registers before and after it.
    pub maps: Vec<[RegisterMap; 2]>,
}

impl Journal {
    pub fn finish(self, program: &Program, liveness: &Liveness, intervals: &Intervals) -> Explanation {
        let interval = |vreg: VReg| Interval { pieces: self.pieces(vreg, intervals), eh_entries: Vec::new() };
        let mut intervals: Vec<Interval> = (0..program.vregs.len() as u32).map(VReg).map(interval).collect();
        for (block, _) in (0..).zip(&program.blocks).filter(|(_, block)| block.is_eh_entry) {
            liveness.live_in(block).for_each(|vreg| intervals[vreg.index()].eh_entries.push(block));
        }
        Explanation { intervals, decisions: self.decisions, stores: self.stores }
    }

    fn pieces(&self, vreg: VReg, intervals: &Intervals) -> Vec<(Range<u32>, Option<PReg>)> {
        let mut pieces: Vec<(Range<u32>, Option<PReg>)> = Vec::new();
        for range in intervals.ranges(vreg) {
            for inst in range.start / 2..range.end.div_ceil(2) {
                let [before, after] = self.maps[inst as usize].each_ref().map(|map| register_in(map, vreg));
                let lives_on = range.end > use_position(inst + 1) || range.start == def_position(inst);
                let register = if lives_on { after } else { after.or(before) };
                match pieces.last_mut() {
                    Some((last, _)) if last.end > inst => {}
                    Some((last, place)) if last.end == inst && *place == register => last.end += 1,
                    _ => pieces.push((inst..inst + 1, register)),
                }
            }
        }
        pieces
    }
}
