//! Merges the two sides of a copy, unless one is defined where the other is live.
//!
//! This is also how SSA versions return to their local. A throw point keeps the home live, so a version that is
//! computed too early, or outlives the next one, stays apart and gets a slot of its own.

use crate::intervals::{Intervals, LiveRange, def_position};
use crate::liveness::Liveness;
use crate::{HomePolicy, InstKind, Program, VReg};

/// A set of merged virtual registers.
#[derive(Default)]
struct Web {
    /// Sorted and disjoint.
    ranges: Vec<LiveRange>,
    /// The instructions that define it, in order.
    defs: Vec<u32>,
    refs: usize,
    is_in_memory: bool,
}

/// A local's web can take in thousands of versions, so work on two webs goes by the size of the smaller.
impl Web {
    fn covers(&self, position: u32) -> bool {
        let next = self.ranges.partition_point(|range| range.end <= position);
        self.ranges.get(next).is_some_and(|range| range.start <= position)
    }

    /// Whether it has a definition that `is_harmful` where the other is live.
    fn overwrites(&self, other: &Self, mut is_harmful: impl FnMut(u32) -> bool) -> bool {
        if self.defs.len() <= other.ranges.len() {
            return self.defs.iter().any(|&def| other.covers(def_position(def)) && is_harmful(def));
        }
        let bound = |position| self.defs.partition_point(|&def| def_position(def) < position);
        other
            .ranges
            .iter()
            .flat_map(|range| &self.defs[bound(range.start)..bound(range.end)])
            .any(|&def| is_harmful(def))
    }

    fn absorb(&mut self, mut other: Self) {
        if other.refs > self.refs {
            std::mem::swap(self, &mut other);
        }
        for range in other.ranges {
            let first = self.ranges.partition_point(|kept| kept.end < range.start);
            let touched = first..self.ranges.partition_point(|kept| kept.start <= range.end);
            let join = |a: LiveRange, b: &LiveRange| LiveRange { start: a.start.min(b.start), end: a.end.max(b.end) };
            let joined = self.ranges[touched.clone()].iter().fold(range, join);
            self.ranges.splice(touched, [joined]);
        }
        for def in other.defs {
            self.defs.insert(self.defs.partition_point(|&kept| kept < def), def);
        }
        self.refs += other.refs;
        self.is_in_memory |= other.is_in_memory;
    }
}

fn find(leaders: &mut [VReg], mut vreg: VReg) -> VReg {
    while leaders[vreg.index()] != vreg {
        leaders[vreg.index()] = leaders[leaders[vreg.index()].index()];
        vreg = leaders[vreg.index()];
    }
    vreg
}

/// The copies, with those that touch a home first and then the hottest.
fn copies_by_priority(program: &Program) -> Vec<u32> {
    let mut copies: Vec<(bool, f32, u32)> = Vec::new();
    for block in &program.blocks {
        for inst in block.insts.clone().filter(|&inst| program.insts[inst as usize].kind == InstKind::Copy) {
            let touches_home =
                program.operands_of(inst).iter().any(|operand| program.vregs[operand.vreg.index()].is_home);
            copies.push((touches_home, block.weight, inst));
        }
    }
    copies.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    copies.into_iter().map(|(_, _, inst)| inst).collect()
}

/// Returns, for each virtual register, the one that now stands for it.
pub(crate) fn merge_copies(program: &mut Program, intervals: &Intervals, liveness: &Liveness) -> Vec<VReg> {
    let mut leaders: Vec<VReg> = (0..program.vregs.len() as u32).map(VReg).collect();
    let mut webs: rustc_hash::FxHashMap<VReg, Web> = rustc_hash::FxHashMap::default();
    let copies = copies_by_priority(program);
    for &inst in &copies {
        let [to, from] = [0, 1].map(|index| find(&mut leaders, program.operands_of(inst)[index].vreg));
        let [to_info, from_info] = [to, from].map(|vreg| program.vregs[vreg.index()]);
        if to == from || to_info.kind != from_info.kind || to_info.is_home && from_info.is_home {
            continue;
        }
        for vreg in [to, from] {
            webs.entry(vreg).or_insert_with(|| {
                let refs = intervals.refs_from(vreg, 0);
                Web {
                    ranges: intervals.ranges(vreg).to_vec(),
                    defs: refs.iter().filter(|reference| reference.is_def()).map(|def| def.position / 2).collect(),
                    refs: refs.len(),
                    is_in_memory: program.policy == HomePolicy::Memory && liveness.is_handler_live(vreg),
                }
            });
        }
        let mut can_join = |web: VReg, other: VReg| {
            // A value that is read again and again would lose its register to a local that may have none.
            let is_dragged_down = webs[&other].is_in_memory && !webs[&web].is_in_memory && webs[&web].refs > 2;
            let changes_value = |def: u32| {
                program.insts[def as usize].kind != InstKind::Copy
                    || ![web, other].contains(&find(&mut leaders, program.operands_of(def)[1].vreg))
            };
            !is_dragged_down && !webs[&web].overwrites(&webs[&other], changes_value)
        };
        if can_join(to, from) && can_join(from, to) {
            let (kept, dropped) = if to_info.is_home { (to, from) } else { (from, to) };
            let web = webs.remove(&dropped).unwrap_or_default();
            webs.entry(kept).or_default().absorb(web);
            leaders[dropped.index()] = kept;
        }
    }
    for index in 0..leaders.len() {
        leaders[index] = find(&mut leaders, VReg(index as u32));
    }
    program.operands.iter_mut().for_each(|operand| operand.vreg = leaders[operand.vreg.index()]);
    for inst in copies {
        if program.operands_of(inst)[0].vreg == program.operands_of(inst)[1].vreg {
            let data = &mut program.insts[inst as usize];
            (data.kind, data.operands.end) = (InstKind::Removed, data.operands.start);
        }
    }
    leaders
}
