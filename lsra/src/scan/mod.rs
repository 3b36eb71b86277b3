//! The scan: one pass over the ref positions in block order.
//!
//! An interval is split wherever it loses its register, and gets a second chance at its next use. Each block starts
//! from the register map of its hottest predecessor, and [`crate::resolve`] repairs the other edges.

mod advisor;
mod entry;
mod file;
mod inst;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::explanation::{Decision, Journal};
use crate::intervals::{Intervals, use_position};
use crate::liveness::Liveness;
use crate::stores::Step;
use crate::{Location, Machine, PReg, Program, RegSet, VReg};
use advisor::Advisor;
use file::RegisterFile;
use inst::InstScan;

pub(crate) type RegisterMap = SmallVec<[(VReg, PReg); 8]>;

pub(crate) fn register_in(map: &RegisterMap, vreg: VReg) -> Option<PReg> {
    map.iter().find(|(held, _)| *held == vreg).map(|&(_, register)| register)
}

pub(crate) struct Scanned {
    pub locations: Vec<Location>,
    pub steps: Vec<Step>,
    /// The register maps at the start and at the end of each block.
    pub entries: Vec<RegisterMap>,
    pub exits: Vec<RegisterMap>,
    /// Loop headers, each with a value that the loop needs in its slot but never changes.
    pub stored_before_loop: FxHashSet<(u32, VReg)>,
    pub used: RegSet,
    pub journal: Option<Journal>,
}

pub(crate) fn run(
    program: &Program,
    machine: &Machine,
    liveness: &Liveness,
    intervals: &Intervals,
    journal: Option<Journal>,
) -> Scanned {
    let predecessors = program.predecessors();
    let mut scan =
        InstScan::new(RegisterFile::new(program, intervals), Advisor::new(program, machine, liveness, intervals));
    scan.journal = journal;
    let mut entries: Vec<RegisterMap> = Vec::with_capacity(program.blocks.len());
    let mut exits: Vec<RegisterMap> = Vec::with_capacity(program.blocks.len());
    let mut stored_before_loop = FxHashSet::default();
    for (index, block) in program.blocks.iter().enumerate() {
        let number = index as u32;
        let map = entry::choose(&mut scan.advisor, number, &predecessors[index], &exits);
        scan.file.reset(&map, use_position(block.insts.start));
        if let Some(journal) = &mut scan.journal {
            journal.decisions.extend(map.iter().map(|&(vreg, at)| (block.insts.start, vreg, Decision::OnEntry(at))));
        }
        entries.push(map);
        scan.advisor.enter_block(number, &entries[index]);
        // A comparison and its branch run as one only if nothing stands between them.
        let only_reads = |&inst: &u32| program.operands_of(inst).iter().all(|operand| !operand.is_def());
        let branch = block.insts.clone().nth_back(1).filter(only_reads).unwrap_or(block.insts.end - 1);
        (block.insts.start..branch).for_each(|inst| scan.allocate(block, inst));
        scan.return_to_loop(block, branch);
        (branch..block.insts.end).for_each(|inst| scan.allocate(block, inst));
        exits.push(scan.file.map());
        while let Some(finished) = scan.advisor.leave_loop_after(number) {
            let is_wanted =
                |vreg: VReg| scan.file.last_need(vreg) > finished.start && !finished.defines(intervals, vreg);
            let unchanged = finished.map.iter().filter(|&&(vreg, _)| is_wanted(vreg));
            stored_before_loop.extend(unchanged.map(|&(vreg, _)| (finished.header, vreg)));
        }
    }
    Scanned {
        locations: scan.locations,
        used: scan.file.used,
        steps: scan.file.steps,
        entries,
        exits,
        stored_before_loop,
        journal: scan.journal,
    }
}
