//! Allocates the operands of one instruction.

use smallvec::SmallVec;

use super::advisor::Advisor;
use super::file::RegisterFile;
use crate::explanation::{Decision, Journal, Preference};
use crate::intervals::{def_position, use_position};
use crate::moves::ParallelMoves;
use crate::stores::{Action, Need};
use crate::{
    Block, Constraint, Edit, HomePolicy, InstKind, Location, Operand, PReg, RegSet, Role, Stage, ThrowPoint, VReg,
};

pub(super) struct InstScan<'a> {
    pub file: RegisterFile<'a>,
    pub advisor: Advisor<'a>,
    pub locations: Vec<Location>,
    pub journal: Option<Journal>,
    /// The constants that stubs must store, each with its instruction and the end of its range.
    deferred: Vec<(VReg, u32, u32)>,
    inst: u32,
    /// The index of the instruction's first operand.
    first: usize,
    /// The registers that hold its operands.
    locked: RegSet,
    /// Its clobbers and fixed definitions.
    overwritten: RegSet,
}

fn is_read_late(operands: &[Operand], vreg: VReg) -> bool {
    operands.iter().any(|operand| operand.vreg == vreg && operand.role == Role::LateUse)
}

impl<'a> InstScan<'a> {
    pub fn new(file: RegisterFile<'a>, advisor: Advisor<'a>) -> Self {
        let locations = vec![Location::Deferred; advisor.program.operands.len()];
        let (locked, overwritten) = (RegSet::NONE, RegSet::NONE);
        Self { file, advisor, locations, journal: None, deferred: Vec::new(), inst: 0, first: 0, locked, overwritten }
    }

    pub fn allocate(&mut self, block: &Block, inst: u32) {
        let before = self.journal.is_some().then(|| self.file.map());
        self.place_operands(block, inst);
        if let Some((journal, before)) = self.journal.as_mut().zip(before) {
            journal.maps.push([before, self.file.map()]);
        }
    }

    fn decide(&mut self, vreg: VReg, decision: Decision) {
        if let Some(journal) = &mut self.journal {
            journal.decisions.push((self.inst, vreg, decision));
        }
    }

    fn place_operands(&mut self, block: &Block, inst: u32) {
        let program = self.advisor.program;
        let (data, operands) = (&program.insts[inst as usize], program.operands_of(inst));
        (self.inst, self.first, self.locked) = (inst, data.operands.start as usize, RegSet::NONE);
        let mut fixed_uses = RegSet::NONE;
        self.overwritten = data.clobbers;
        for operand in operands {
            if let Constraint::Fixed(register) = operand.constraint {
                self.decide(operand.vreg, Decision::Fixed(register));
                if operand.is_def() {
                    self.overwritten.insert(register);
                }
                if operand.role != Role::Def {
                    fixed_uses.insert(register);
                }
            }
        }
        if data.throws == Some(ThrowPoint::InPlace) {
            self.note_throw_point(block, Stage::Before, Need::Now);
        }
        if !(self.overwritten | fixed_uses).is_empty() {
            self.place_fixed_uses(block, operands, fixed_uses);
        }
        let reused = self.place_uses(operands, data.kind);
        let early = self.place_early_defs(operands);
        match data.throws {
            Some(ThrowPoint::Stub) => self.note_throw_point(block, Stage::Stub, Need::InStub),
            Some(ThrowPoint::Guarded) => self.note_throw_point(block, Stage::Stub, Need::InGuardedStub),
            Some(ThrowPoint::InPlace) | None => {}
        }
        // What was reloaded for this instruction only is still current in its slot.
        self.file.occupied = self.file.occupied - self.overwritten;
        self.file.release_dead(def_position(inst));
        if !(data.kind == InstKind::Constant && self.defer_constant(block, operands[0].vreg)) {
            self.place_defs(operands, data.kind, reused, early);
        }
        if inst + 1 != block.insts.end {
            self.file.release_dead(use_position(inst + 1));
        }
        for operand in operands.iter().filter(|operand| self.advisor.is_confined(operand.vreg)) {
            if let Some(register) = self.file.register_of(operand.vreg) {
                // A value that was only read is current in its slot.
                if operands.iter().any(|def| def.is_def() && def.vreg == operand.vreg) {
                    self.file.need(inst, Stage::After, register, Need::Now);
                }
                self.file.occupied.remove(register);
            }
        }
    }

    /// Makes the moves of a back edge before the branch, where the registers are free, so that the edge needs no jump.
    pub fn return_to_loop(&mut self, block: &Block, branch: u32) {
        let Some(expected) = self.advisor.closed_loop(block).cloned() else { return };
        self.inst = branch;
        for (vreg, to) in expected {
            if let Some(from) = self.file.register_of(vreg).filter(|_| !self.file.occupied.contains(to)) {
                self.edit(Edit::Move { vreg, from, to });
                self.file.occupied.remove(from);
                self.file.assign(vreg, to, use_position(branch));
            }
        }
    }

    fn edit(&mut self, edit: Edit) {
        self.file.record(self.inst, Stage::Before, Action::Edit(edit));
    }

    fn note_throw_point(&mut self, block: &Block, stage: Stage, need: Need) {
        if block.handlers.is_none() {
            return;
        }
        for (vreg, register) in self.file.map() {
            if self.advisor.liveness.is_observed(block.handlers, vreg) {
                self.file.need(self.inst, stage, register, need);
            }
        }
        self.deferred.retain(|&(_, _, end)| end > use_position(self.inst));
        for &(vreg, inst, _) in &self.deferred {
            self.file.record(self.inst, stage, Action::Edit(Edit::StoreConstant { vreg, inst }));
        }
    }

    /// Leaves a constant to the stubs, if nothing else can see it before it is overwritten.
    fn defer_constant(&mut self, block: &Block, vreg: VReg) -> bool {
        let (program, intervals, position) = (self.advisor.program, self.advisor.intervals, def_position(self.inst));
        let end = intervals.range_from(vreg, position).map_or(u32::MAX, |range| range.end);
        let is_deferred = program.policy == HomePolicy::Lazy
            && self.advisor.liveness.is_observed(block.handlers, vreg)
            && !program.kind(vreg).is_gc()
            && end < use_position(block.insts.end)
            && intervals.refs_from(vreg, position + 1).first().is_none_or(|next| next.position >= end)
            && (self.inst..end.div_ceil(2))
                .all(|inst| program.insts[inst as usize].throws != Some(ThrowPoint::InPlace));
        if is_deferred {
            self.deferred.push((vreg, self.inst, end));
            self.decide(vreg, Decision::Deferred);
        }
        is_deferred
    }

    /// Moves the fixed uses into place, and every other live value out of the registers that the instruction takes.
    /// `fixed_uses` includes the registers of fixed early definitions, which are lost just as soon.
    fn place_fixed_uses(&mut self, block: &Block, operands: &[Operand], fixed_uses: RegSet) {
        let has_stub = matches!(
            self.advisor.program.insts[self.inst as usize].throws,
            Some(ThrowPoint::Stub | ThrowPoint::Guarded)
        );
        let (read, written) = (use_position(self.inst), def_position(self.inst));
        let mut moves = ParallelMoves::default();
        let mut in_place = RegSet::NONE;
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.is_def()) {
            if let Constraint::Fixed(register) = operand.constraint {
                let from = self.file.register_of(operand.vreg);
                moves.add(operand.vreg, from, register);
                self.locations[self.first + index] = Location::Register(register);
                if from == Some(register) {
                    in_place.insert(register);
                }
            }
        }
        let taken = self.overwritten | fixed_uses;
        let mut displaced: SmallVec<[(f32, VReg, PReg); 8]> = SmallVec::new();
        let mut finished = RegSet::NONE;
        for (vreg, register) in self.file.held(taken) {
            let mut other_uses = operands.iter().filter(|operand| {
                operand.vreg == vreg && !operand.is_def() && !matches!(operand.constraint, Constraint::Fixed(_))
            });
            let is_lost_early = (fixed_uses - in_place).contains(register);
            let is_lost_late = self.overwritten.contains(register);
            let must_leave = if self.file.lives_at(register, written) {
                is_lost_early || is_lost_late
            } else {
                is_lost_early && has_stub && self.advisor.liveness.is_observed(block.handlers, vreg)
                    || other_uses.any(|operand| is_lost_early || is_lost_late && operand.role == Role::LateUse)
            };
            if must_leave {
                displaced.push((self.advisor.spill_cost(vreg, read), vreg, register));
            } else if is_lost_early {
                finished.insert(register);
            }
        }
        // A value with a home costs only a reload, where another costs a store too.
        let has_home = |vreg: VReg| self.advisor.liveness.is_handler_live(vreg);
        displaced.sort_by(|a, b| has_home(a.1).cmp(&has_home(b.1)).then(b.0.total_cmp(&a.0)));
        let mut claimable = taken.complement();
        for operand in operands.iter().filter(|operand| !matches!(operand.constraint, Constraint::Fixed(_))) {
            if let Some(register) = self.file.register_of(operand.vreg) {
                claimable.remove(register);
            }
        }
        for (_, vreg, register) in displaced {
            let survives = self.file.lives_at(register, written);
            let free = self.file.occupied.complement() - taken;
            let refuge = match survives {
                true => self.advisor.refuge(&self.file, vreg, written, free, block.weight).or_else(|| {
                    let claimed = self.advisor.claim(&self.file, vreg, written, claimable)?;
                    self.evict_for(vreg, claimed);
                    Some(claimed)
                }),
                false => self.advisor.choose(
                    &self.file,
                    vreg,
                    read,
                    free | self.spare_clobbers(operands, vreg, fixed_uses),
                    None,
                ),
            };
            self.decide(vreg, refuge.map_or(Decision::Loses(register), Decision::Escapes));
            if let Some(to) = refuge {
                moves.add(vreg, Some(register), to);
                self.file.assign(vreg, to, read);
                claimable.remove(to);
            } else {
                self.file.need(self.inst, Stage::Before, register, Need::Now);
            }
            // Until the call it can still be read where it is.
            if refuge.is_some() || fixed_uses.contains(register) || !survives {
                finished.insert(register);
            }
        }
        self.file.occupied = self.file.occupied - finished;
        self.file.used |= fixed_uses;
        self.locked = fixed_uses;
        moves.sequence(|edit| self.edit(edit));
    }

    /// The free registers that the instruction overwrites too late to matter to its uses of a value.
    fn spare_clobbers(&self, operands: &[Operand], vreg: VReg, fixed_uses: RegSet) -> RegSet {
        if is_read_late(operands, vreg) { RegSet::NONE } else { self.overwritten - fixed_uses - self.file.occupied }
    }

    /// A register for a value, outside `excluded`. It evicts another if it must.
    fn acquire(&mut self, vreg: VReg, position: u32, excluded: RegSet, hint: Option<PReg>) -> PReg {
        let allowed = excluded.complement();
        let Some(register) = self.advisor.choose(&self.file, vreg, position, allowed - self.file.occupied, hint) else {
            let victim = self.advisor.victim(&self.file, vreg, position, allowed);
            self.evict_for(vreg, victim);
            return victim;
        };
        if self.journal.is_some() {
            self.decide(vreg, Decision::Takes(register, self.advisor.preference(&self.file, vreg, register, hint)));
        }
        register
    }

    fn evict_for(&mut self, vreg: VReg, register: PReg) {
        let holder = self.file.latest_holder(register).expect("an occupied register has a holder");
        self.decide(vreg, Decision::Evicts(register, holder));
        self.file.evict(self.inst, Stage::Before, register);
    }

    /// Whether a use that could read the slot should load a register for the uses that follow.
    fn is_worth_loading(&self, vreg: VReg) -> bool {
        let written = def_position(self.inst);
        let free = self.advisor.allocatable - self.file.occupied - self.locked - self.overwritten;
        !self.advisor.prefers_slot(vreg, written)
            && !(free & RegSet::of_class(self.advisor.program.kind(vreg).class())).is_empty()
            && self.advisor.intervals.range_from(vreg, written - 1).is_some_and(|range| {
                let next = self.advisor.next_use(vreg, written);
                range.end > written
                    && next.is_some_and(|next| next.position <= range.end && next.position < written + 64)
            })
    }

    /// Returns the place that the first definition must reuse, if it must.
    fn place_uses(&mut self, operands: &[Operand], kind: InstKind) -> Option<Location> {
        let is_open = |operand: &Operand| !operand.is_def() && !matches!(operand.constraint, Constraint::Fixed(_));
        for register in
            operands.iter().filter(|operand| is_open(operand)).filter_map(|used| self.file.register_of(used.vreg))
        {
            self.locked.insert(register);
        }
        let tied =
            operands.first().filter(|def| def.constraint == Constraint::Reuse).map(|_| self.tied_use(operands, kind));
        let in_slot = tied.is_some_and(|index| {
            let vreg = operands[index].vreg;
            let stays =
                self.file.register_of(vreg).is_none() && self.advisor.prefers_slot(vreg, def_position(self.inst));
            let is_read_twice = operands[1..].iter().filter(|used| used.vreg == vreg).count() > 1;
            let is_allowed = [1, index].iter().all(|&used| operands[used].constraint == Constraint::Any);
            stays && is_allowed && !is_read_twice && vreg == operands[0].vreg
        });
        for (index, operand) in
            operands.iter().enumerate().filter(|&(index, used)| is_open(used) && Some(index) != tied)
        {
            let (vreg, read) = (operand.vreg, use_position(self.inst));
            let forbidden = if operand.role == Role::LateUse { self.overwritten } else { RegSet::NONE };
            let may_stay = operand.constraint == Constraint::Any && !in_slot;
            self.locations[self.first + index] = match self.file.register_of(vreg) {
                Some(register) if !forbidden.contains(register) => Location::Register(register),
                None if may_stay && !self.is_worth_loading(vreg) => {
                    self.decide(vreg, Decision::ReadInSlot);
                    Location::Slot(vreg)
                }
                from => {
                    let to = self.acquire(vreg, read, self.locked | forbidden, None);
                    self.edit(from.map_or(Edit::Load { vreg, to }, |from| Edit::Move { vreg, from, to }));
                    if let Some(from) = from {
                        self.file.occupied.remove(from);
                    }
                    self.file.assign(vreg, to, read);
                    self.locked.insert(to);
                    Location::Register(to)
                }
            };
        }
        let tied = tied?;
        let location = if in_slot { Location::Slot(operands[tied].vreg) } else { self.place_tied_use(operands, tied) };
        self.locations[self.first + tied] = location;
        Some(location)
    }

    /// Which use the definition overwrites: for preference the same value, or else one that dies in a register.
    fn tied_use(&self, operands: &[Operand], kind: InstKind) -> usize {
        let merit = |index: usize| {
            let register = self.file.register_of(operands[index].vreg);
            let dies = register.is_some_and(|register| !self.file.lives_at(register, def_position(self.inst)));
            (operands[index].vreg == operands[0].vreg, dies)
        };
        if kind == InstKind::Commutative && merit(2) > merit(1) { 2 } else { 1 }
    }

    fn place_tied_use(&mut self, operands: &[Operand], tied: usize) -> Location {
        let (def, vreg, written) = (operands[0].vreg, operands[tied].vreg, def_position(self.inst));
        let from = self.file.register_of(vreg);
        let is_taken =
            |register| operands.iter().any(|def| def.is_def() && def.constraint == Constraint::Fixed(register));
        let dying = from.filter(|&register| {
            !self.file.lives_at(register, written) && !is_read_late(operands, vreg) && !is_taken(register)
        });
        let free = self.file.occupied.complement() - self.locked - self.overwritten;
        let expected = self.advisor.expected_by_loop(def).filter(|&register| free.contains(register));
        match (expected, dying) {
            (Some(register), _) => self.decide(def, Decision::Takes(register, Preference::ExpectedByLoop)),
            (None, Some(register)) => self.decide(def, Decision::Reuses(register)),
            (None, None) => {}
        }
        let to = expected.or(dying).unwrap_or_else(|| self.acquire(def, written, self.locked | self.overwritten, None));
        if from != Some(to) {
            self.edit(from.map_or(Edit::Load { vreg, to }, |from| Edit::Move { vreg, from, to }));
        }
        self.locked.insert(to);
        Location::Register(to)
    }

    fn place_early_defs(&mut self, operands: &[Operand]) -> RegSet {
        let mut early = RegSet::NONE;
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.role == Role::EarlyDef) {
            let register = match operand.constraint {
                Constraint::Fixed(register) => register,
                _ => self.acquire(operand.vreg, def_position(self.inst), self.locked | self.overwritten, None),
            };
            self.locations[self.first + index] = Location::Register(register);
            self.locked.insert(register);
            early.insert(register);
        }
        early
    }

    fn place_defs(&mut self, operands: &[Operand], kind: InstKind, reused: Option<Location>, early: RegSet) {
        let written = def_position(self.inst);
        let register_at = |locations: &[Location], index: usize| match locations[index] {
            Location::Register(register) => Some(register),
            Location::Slot(_) | Location::Deferred => None,
        };
        let mut excluded = early;
        for (index, operand) in operands.iter().enumerate() {
            match (operand.role, operand.constraint) {
                (Role::Def, Constraint::Fixed(register)) => excluded.insert(register),
                (Role::LateUse, _) if let Some(late) = register_at(&self.locations, self.first + index) => {
                    excluded.insert(late)
                }
                _ => {}
            }
        }
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.is_def()) {
            let vreg = operand.vreg;
            let source = operands
                .get(1)
                .filter(|used| !used.is_def())
                .and_then(|_| register_at(&self.locations, self.first + 1));
            let may_go_to_slot = operand.constraint == Constraint::Any
                && (kind != InstKind::Copy || source.is_some())
                && !is_read_late(operands, vreg);
            let location = match (operand.constraint, reused) {
                _ if operand.role == Role::EarlyDef => self.locations[self.first + index],
                (Constraint::Fixed(register), _) => Location::Register(register),
                (Constraint::Reuse, Some(location)) => location,
                _ if may_go_to_slot && self.goes_to_slot(vreg, kind) => Location::Slot(vreg),
                _ => Location::Register(self.acquire(vreg, written, excluded, source)),
            };
            self.locations[self.first + index] = location;
            let into = register_at(&self.locations, self.first + index);
            if let Some(register) = into {
                self.file.assign(vreg, register, written);
                excluded.insert(register);
            } else {
                self.decide(vreg, Decision::WrittenToSlot);
            }
            self.file.record(self.inst, Stage::After, Action::Defined { vreg, into });
        }
    }

    fn goes_to_slot(&self, vreg: VReg, kind: InstKind) -> bool {
        let written = def_position(self.inst);
        let is_for_handlers =
            self.advisor.liveness.is_handler_live(vreg) && self.advisor.has_only_cold_uses(vreg, written);
        // In a register, a lazy copy may still get away with a store in a stub.
        let may_wait = self.advisor.program.policy == HomePolicy::Lazy && kind == InstKind::Copy;
        self.advisor.prefers_slot(vreg, written) || is_for_handlers && !may_wait
    }
}
