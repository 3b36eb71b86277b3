//! The scan's heuristics: which register a value gets, and which value gives one up.

use super::file::RegisterFile;
use super::{RegisterMap, register_in};
use crate::explanation::Preference;
use crate::intervals::{COLD_WEIGHT, Intervals, RefPosition, use_position};
use crate::liveness::Liveness;
use crate::{Block, HomePolicy, Machine, PReg, Program, RegSet, VReg};

/// Calls of this weight justify saving and restoring one more callee-saved register.
const WORTH_SAVING: f32 = 0.2;

/// A value loses its register only to one whose next use is at most this much rarer.
const CLAIM_ADVANTAGE: f32 = 20.0;

/// A loop that the scan is inside.
pub(super) struct OpenLoop {
    pub header: u32,
    end_block: u32,
    /// Its first position, and the one after its last.
    pub start: u32,
    pub end: u32,
    weight: f32,
    has_calls: bool,
    /// The registers at its header, to which each back edge must return.
    pub map: RegisterMap,
}

impl OpenLoop {
    pub fn defines(&self, intervals: &Intervals, vreg: VReg) -> bool {
        let inside = intervals.refs_from(vreg, self.start).iter().take_while(|reference| reference.position < self.end);
        inside.copied().any(RefPosition::is_def)
    }
}

pub(super) struct Advisor<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
    pub liveness: &'a Liveness,
    pub intervals: &'a Intervals,
    pub allocatable: RegSet,
    loops: Vec<OpenLoop>,
    /// The earlier block that the current one jumps to, as cold code does, and the position of that jump.
    rejoins: Option<(u32, RefPosition)>,
    /// Up to this position a value lives in its slot, since its loop has no register for it.
    pub demoted_until: Vec<u32>,
}

impl<'a> Advisor<'a> {
    pub fn new(program: &'a Program, machine: &'a Machine, liveness: &'a Liveness, intervals: &'a Intervals) -> Self {
        let demoted_until = vec![0; program.vregs.len()];
        Self {
            program,
            machine,
            liveness,
            intervals,
            allocatable: RegSet::of(machine.order),
            loops: Vec::new(),
            rejoins: None,
            demoted_until,
        }
    }

    pub fn enter_block(&mut self, number: u32, map: &RegisterMap) {
        let block = &self.program.blocks[number as usize];
        let end = RefPosition { position: use_position(block.insts.end), weight: block.weight };
        self.rejoins = match block.successors[..] {
            [next] if next < number && !self.program.blocks[next as usize].is_eh_entry => Some((next, end)),
            _ => None,
        };
        if let Some(end_block) = block.loop_end {
            let start = use_position(block.insts.start);
            let end = use_position(self.program.blocks[end_block as usize - 1].insts.end);
            let has_calls = self.intervals.pressure[number as usize..end_block as usize]
                .iter()
                .any(|pressure| pressure.call_weight > 0.0);
            self.loops.push(OpenLoop {
                header: number,
                end_block,
                start,
                end,
                weight: block.weight,
                has_calls,
                map: map.clone(),
            });
        }
    }

    pub fn leave_loop_after(&mut self, block: u32) -> Option<OpenLoop> {
        self.loops.pop_if(|open| open.end_block <= block + 1)
    }

    pub fn is_in_loop_without_calls(&self) -> bool {
        self.loops.last().is_some_and(|open| !open.has_calls)
    }

    /// The register in which the innermost loop expects a value at its back edge.
    pub fn expected_by_loop(&self, vreg: VReg) -> Option<PReg> {
        register_in(&self.loops.last()?.map, vreg)
    }

    /// The registers of the innermost loop's header, if one way out of the block is that loop's back edge alone.
    pub fn closed_loop(&self, block: &Block) -> Option<&RegisterMap> {
        let open = self.loops.last()?;
        let is_back_edge = |&next: &u32| self.program.blocks[next as usize].successors[..] == [open.header];
        (block.successors.len() == 2 && block.successors.iter().any(is_back_edge)).then_some(&open.map)
    }

    /// Whether a value may hold a register only during an instruction that needs it there.
    pub fn is_confined(&self, vreg: VReg) -> bool {
        self.machine.spill_everything
            || self.program.policy == HomePolicy::Memory && self.liveness.is_handler_live(vreg)
    }

    pub fn prefers_slot(&self, vreg: VReg, position: u32) -> bool {
        self.is_confined(vreg) || self.demoted_until[vreg.index()] > position
    }

    /// The next read that a register would serve. In a loop that may be at the back edge.
    pub fn next_use(&self, vreg: VReg, position: u32) -> Option<RefPosition> {
        let next = self.intervals.refs_from(vreg, position).iter().find(|reference| !reference.is_def()).copied();
        for open in self.loops.iter().rev() {
            if next.is_some_and(|next| next.position < open.end) {
                break;
            }
            let first = self.intervals.refs_from(vreg, open.start).first();
            if first.is_some_and(|first| first.position < open.end) && self.liveness.is_live_in(open.header, vreg) {
                return Some(RefPosition { position: open.end, weight: open.weight });
            }
        }
        let rejoined = self.rejoins.filter(|&(block, _)| self.liveness.is_live_in(block, vreg));
        next.or(rejoined.map(|(_, end)| end))
    }

    /// Whether the reads that follow a definition are all rare, as those in handlers and after them are.
    pub fn has_only_cold_uses(&self, vreg: VReg, written: u32) -> bool {
        let later = self.intervals.refs_from(vreg, written);
        let limit = later.first().map_or(0.0, |def| COLD_WEIGHT * def.weight);
        self.next_use(vreg, written).is_none_or(|next| {
            next.weight < limit && later.iter().all(|reference| reference.is_def() || reference.weight < limit)
        })
    }

    /// What it costs to take a value's register away: its next use, discounted by distance.
    pub fn spill_cost(&self, vreg: VReg, position: u32) -> f32 {
        let cost = self
            .next_use(vreg, position)
            .map_or(0.0, |next| next.weight / (16 + next.position.saturating_sub(position)) as f32);
        if self.prefers_slot(vreg, position) { cost / 1000.0 } else { cost }
    }

    /// The registers that will be taken from a value, or from the one that it turns into.
    fn conflicts(&self, vreg: VReg, position: u32) -> (RegSet, f32) {
        let horizon = self.loops.first().map_or(position, |outermost| outermost.start);
        let own = &self.intervals.preferences[vreg.index()];
        let both = [Some(own), own.successor.map(|next| &self.intervals.preferences[next.index()])];
        let ahead = both.into_iter().flatten().filter(|preferences| preferences.last_conflict >= horizon);
        ahead.fold((RegSet::NONE, 0.0), |(set, weight), next| (set | next.conflicts, weight + next.call_weight))
    }

    /// The best of the `free` registers, none of which need be of the right class.
    pub fn choose(
        &self,
        file: &RegisterFile,
        vreg: VReg,
        position: u32,
        free: RegSet,
        hint: Option<PReg>,
    ) -> Option<PReg> {
        let free = free & self.allocatable & RegSet::of_class(self.program.kind(vreg).class());
        let (conflicts, call_weight) =
            if self.is_confined(vreg) { (RegSet::NONE, 0.0) } else { self.conflicts(vreg, position) };
        let unsaved = self.machine.callee_saved - file.used;
        let cheap = if call_weight >= WORTH_SAVING { free } else { free - unsaved };
        let good = [cheap - conflicts, free - unsaved, free].into_iter().find(|set| !set.is_empty())?;
        let preferences = &self.intervals.preferences[vreg.index()];
        let expected =
            self.expected_by_loop(vreg).or(preferences.successor.and_then(|next| self.expected_by_loop(next)));
        if let Some(register) = expected.filter(|&register| free.contains(register)) {
            return Some(register);
        }
        let inherited = preferences
            .successor
            .and_then(|next| file.latest_register(next).or(self.intervals.preferences[next.index()].fixed));
        let end = self.intervals.range_from(vreg, position).map_or(position, |range| range.end);
        // A register whose last value is only in a lifetime hole will be wanted back.
        let is_reserved = |register: PReg| {
            let resumes =
                |other: VReg| self.intervals.range_from(other, position + 1).filter(|next| next.start > position);
            let owner =
                file.latest_holder(register).filter(|&other| other != vreg && Some(other) != preferences.successor);
            owner.and_then(resumes).is_some_and(|next| next.start < end)
        };
        let wished = [file.latest_register(vreg), preferences.fixed, hint, inherited].into_iter().flatten();
        let mut candidates =
            wished.chain(self.machine.order.iter().copied()).filter(|&register| good.contains(register));
        candidates.clone().find(|&register| !is_reserved(register)).or_else(|| candidates.next())
    }

    /// Which of the wishes that [`Self::choose`] weighs a register meets.
    pub fn preference(&self, file: &RegisterFile, vreg: VReg, register: PReg, hint: Option<PReg>) -> Preference {
        let own = &self.intervals.preferences[vreg.index()];
        let wishes = [
            (self.expected_by_loop(vreg), Preference::ExpectedByLoop),
            (own.successor.and_then(|next| self.expected_by_loop(next)), Preference::ExpectedByLoop),
            (file.latest_register(vreg), Preference::HadBefore),
            (own.fixed, Preference::WantedByUse),
            (hint, Preference::OfSource),
            (own.successor.and_then(|next| self.intervals.preferences[next.index()].fixed), Preference::WantedByUse),
        ];
        match wishes.into_iter().find(|&(wished, _)| wished == Some(register)) {
            Some((_, preference)) => preference,
            None if own.call_weight > 0.0 && self.machine.callee_saved.contains(register) => Preference::SurvivesCalls,
            None => Preference::Cheapest,
        }
    }

    /// A register to which a value can escape from an instruction of this weight, if that beats a spill.
    pub fn refuge(&self, file: &RegisterFile, vreg: VReg, position: u32, free: RegSet, weight: f32) -> Option<PReg> {
        let next = self.next_use(vreg, position).filter(|_| !self.prefers_slot(vreg, position))?;
        let unsaved = self.machine.callee_saved - file.used;
        let free = if weight.min(next.weight) >= WORTH_SAVING { free } else { free - unsaved };
        self.choose(file, vreg, position, free, None)
    }

    /// A register that a value with no home should take from one that has a home to fall back on.
    pub fn claim(&self, file: &RegisterFile, vreg: VReg, position: u32, candidates: RegSet) -> Option<PReg> {
        let own = self
            .next_use(vreg, position)
            .filter(|_| !self.liveness.is_handler_live(vreg) && !self.prefers_slot(vreg, position))?;
        let candidates = candidates & self.allocatable & RegSet::of_class(self.program.kind(vreg).class());
        let is_weaker =
            |held: VReg| self.next_use(held, position).is_none_or(|next| next.weight <= CLAIM_ADVANTAGE * own.weight);
        let homed = file.held(candidates).filter(|&(held, _)| self.liveness.is_handler_live(held) && is_weaker(held));
        homed
            .min_by(|a, b| self.spill_cost(a.0, position).total_cmp(&self.spill_cost(b.0, position)))
            .map(|(_, register)| register)
    }

    /// The occupied register among `candidates` that is cheapest to empty.
    pub fn victim(&self, file: &RegisterFile, vreg: VReg, position: u32, candidates: RegSet) -> PReg {
        let candidates = candidates & self.allocatable & RegSet::of_class(self.program.kind(vreg).class());
        let costs = file.held(candidates).map(|(held, register)| (self.spill_cost(held, position), register));
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an instruction needs no more registers than there are").1
    }
}
