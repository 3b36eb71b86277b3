//! Linear-scan register allocation with write-through. It knows no instruction set.
//!
//! The input is a [`Program`] over virtual registers that need not be in SSA form. Each virtual register has at most
//! one frame slot, which for a handler-live one is its home. The scan decides only where values are *read* from; which
//! definitions or evictions also *store* is decided afterwards, for spills and homes alike.
#![forbid(unsafe_code)]

mod allocation;
mod check;
mod coalesce;
mod explanation;
mod intervals;
mod liveness;
mod moves;
mod program;
mod registers;
mod resolve;
mod scan;
mod sparse;
mod stores;

pub use allocation::{Allocation, Edit, Location, Stage, Usage};
pub use check::{CheckError, check};
pub use explanation::{Decision, Explanation, Interval, Preference, StoreChoice};
pub use program::{
    Block, Constraint, HomePolicy, Inst, InstKind, Kind, Operand, Program, Role, ThrowPoint, VReg, VRegInfo,
};
pub use registers::{Class, Machine, PReg, RegSet};

use explanation::Journal;
use intervals::Intervals;
use liveness::{Liveness, References};

/// Allocates registers. The virtual registers that copies join are merged in `program` first.
pub fn allocate(program: &mut Program, machine: &Machine) -> Allocation {
    run(program, machine, None).0
}

/// The same allocation, with the intervals and each decision.
pub fn allocate_and_explain(program: &mut Program, machine: &Machine) -> (Allocation, Explanation) {
    run(program, machine, Some(Journal::default()))
}

fn run(program: &mut Program, machine: &Machine, journal: Option<Journal>) -> (Allocation, Explanation) {
    let liveness = Liveness::new(program, References::AtThrowPoints);
    let merged_into = coalesce::merge_copies(program, &Intervals::new(program, machine, &liveness), &liveness);
    let liveness = Liveness::new(program, References::Throughout);
    let intervals = Intervals::new(program, machine, &liveness);
    let mut scanned = scan::run(program, machine, &liveness, &intervals, journal);
    resolve::join_edges(program, &liveness, &mut scanned);
    let edits = stores::place(program, &liveness, scanned.steps, scanned.journal.as_mut());
    let explanation = scanned.journal.map(|journal| journal.finish(program, &liveness, &intervals));
    let allocation = Allocation::new(program, &liveness, scanned.locations, edits, scanned.used, merged_into);
    (allocation, explanation.unwrap_or_default())
}
