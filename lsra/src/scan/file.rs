//! The state of the registers during the scan, and the steps that change it.

use super::RegisterMap;
use crate::intervals::{Intervals, use_position};
use crate::stores::{Action, Need, Step};
use crate::{PReg, Program, RegSet, Stage, VReg};

pub(super) struct RegisterFile<'a> {
    intervals: &'a Intervals,
    /// What each register holds or, if it is free, held last.
    holder: [Option<VReg>; PReg::COUNT],
    /// Where the holder's present range ends.
    until: [u32; PReg::COUNT],
    /// The register that each virtual register has, or had last.
    latest: Vec<Option<PReg>>,
    last_need: Vec<u32>,
    pub occupied: RegSet,
    pub used: RegSet,
    pub steps: Vec<Step>,
}

impl<'a> RegisterFile<'a> {
    pub fn new(program: &Program, intervals: &'a Intervals) -> Self {
        Self {
            intervals,
            holder: [None; PReg::COUNT],
            until: [0; PReg::COUNT],
            latest: vec![None; program.vregs.len()],
            last_need: vec![0; program.vregs.len()],
            occupied: RegSet::NONE,
            used: RegSet::NONE,
            steps: Vec::with_capacity(program.insts.len()),
        }
    }

    pub fn reset(&mut self, map: &RegisterMap, position: u32) {
        self.occupied = RegSet::NONE;
        map.iter().for_each(|&(vreg, register)| self.assign(vreg, register, position));
    }

    pub fn map(&self) -> RegisterMap {
        self.held(RegSet::ALL).collect()
    }

    /// The values in some of the registers.
    pub fn held(&self, among: RegSet) -> impl Iterator<Item = (VReg, PReg)> + '_ {
        (self.occupied & among).iter().filter_map(|register| Some((self.holder[register.index()]?, register)))
    }

    pub fn register_of(&self, vreg: VReg) -> Option<PReg> {
        let holds = |register: &PReg| self.occupied.contains(*register) && self.holder[register.index()] == Some(vreg);
        self.latest[vreg.index()].filter(holds)
    }

    pub fn latest_register(&self, vreg: VReg) -> Option<PReg> {
        self.latest[vreg.index()]
    }

    pub fn latest_holder(&self, register: PReg) -> Option<VReg> {
        self.holder[register.index()]
    }

    /// One more than the last position at which the slot had to be current.
    pub fn last_need(&self, vreg: VReg) -> u32 {
        self.last_need[vreg.index()]
    }

    /// Whether the value in an occupied register is still live at a position.
    pub fn lives_at(&self, register: PReg, position: u32) -> bool {
        self.until[register.index()] > position
    }

    pub fn assign(&mut self, vreg: VReg, register: PReg, position: u32) {
        self.holder[register.index()] = Some(vreg);
        self.until[register.index()] = self.intervals.range_from(vreg, position).map_or(position, |range| range.end);
        self.latest[vreg.index()] = Some(register);
        self.occupied.insert(register);
        self.used.insert(register);
    }

    pub fn release_dead(&mut self, position: u32) {
        for register in self.occupied.iter() {
            if !self.lives_at(register, position) {
                self.occupied.remove(register);
            }
        }
    }

    pub fn record(&mut self, inst: u32, stage: Stage, action: Action) {
        self.steps.push(Step { inst, stage, action });
    }

    /// Notes that the slot of the value in a register must be current.
    pub fn need(&mut self, inst: u32, stage: Stage, from: PReg, need: Need) {
        let vreg = self.holder[from.index()].expect("an occupied register has a holder");
        if need != Need::InStub {
            self.last_need[vreg.index()] = use_position(inst) + 1;
        }
        self.record(inst, stage, Action::Needed { vreg, from, need });
    }

    pub fn evict(&mut self, inst: u32, stage: Stage, register: PReg) {
        self.need(inst, stage, register, Need::Now);
        self.occupied.remove(register);
    }
}
