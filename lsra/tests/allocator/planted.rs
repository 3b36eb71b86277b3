//! The checker refuses each kind of bad allocation.

use fastrand::Rng;
use thrujit_lsra::*;

use crate::builder::*;
use crate::generator::generate;
use crate::simulator::Simulator;

const NUMBER: VReg = VReg(0);
const REFERENCE: VReg = VReg(1);
const RESULT: VReg = VReg(2);
const UNDEFINED: VReg = VReg(3);

const EARLY: u32 = 2;
const CHECK: u32 = 3;
const CALL: u32 = 4;
const AFTER_CALL: u32 = 5;

/// A number and a reference are defined, a `try` checks and calls, and its handler reads both.
fn sample() -> Program {
    let mut program = Program::new(HomePolicy::Lazy);
    [Kind::Int32, Kind::Reference, Kind::Int32, Kind::Reference]
        .into_iter()
        .for_each(|kind| _ = program.add_vreg(kind));
    program.plain(&[operand(REFERENCE, Role::Def, Constraint::Fixed(r(1)))]);
    program.plain(&[operand(NUMBER, Role::Def, Constraint::Fixed(r(0)))]);
    program.plain(&[
        operand(RESULT, Role::EarlyDef, Constraint::Register),
        operand(NUMBER, Role::LateUse, Constraint::Any),
    ]);
    program.emit(&[read(RESULT)], RegSet::NONE, InstKind::Plain, Some(ThrowPoint::Stub));
    program.emit(&[], RegSet::ALL, InstKind::Plain, None);
    program.plain(&[read(RESULT)]);
    program.jump(&[], 1.0).handlers = Some(0);
    program.plain(&[read(NUMBER), read(REFERENCE), read(UNDEFINED)]);
    program.jump(&[], 0.0).is_eh_entry = true;
    program.handler_sets.push(vec![1]);
    program
}

#[track_caller]
fn refuses(problem: &str, plant: impl FnOnce(&mut Allocation)) {
    let mut program = sample();
    let mut allocation = allocate(&mut program, &MACHINE);
    check(&program, &MACHINE, &allocation).unwrap();
    plant(&mut allocation);
    let error = check(&program, &MACHINE, &allocation).unwrap_err();
    assert!(error.problem.contains(problem), "{error}");
}

fn relocate(allocation: &mut Allocation, inst: u32, index: usize, location: Location) {
    allocation.locations[sample().insts[inst as usize].operands.start as usize + index] = location;
}

fn insert(allocation: &mut Allocation, inst: u32, stage: Stage, edit: Edit) {
    allocation
        .edits
        .insert(allocation.edits.partition_point(|old| (old.0, old.1) < (inst, stage)), (inst, stage, edit));
}

fn drop_stores(allocation: &mut Allocation, of: VReg) {
    allocation.edits.retain(|edit| !matches!(edit.2, Edit::Store { vreg, .. } if vreg == of));
}

#[test]
fn a_value_in_the_wrong_place() {
    refuses("is not in", |bad| relocate(bad, CHECK, 0, Location::Register(r(1))));
    refuses("is not in", |bad| insert(bad, EARLY, Stage::Before, Edit::Swap(r(0), r(1))));
}

#[test]
fn a_load_from_a_slot_that_was_never_written() {
    refuses("does not find its value", |bad| drop_stores(bad, RESULT));
}

#[test]
fn a_move_from_a_clobbered_register() {
    let edit = Edit::Move { vreg: NUMBER, from: r(0), to: r(1) };
    refuses("does not find its value", |bad| insert(bad, AFTER_CALL, Stage::Before, edit));
}

#[test]
fn a_place_that_does_not_exist() {
    refuses("outside the machine", |bad| {
        bad.used.insert(r(9));
        relocate(bad, EARLY, 0, Location::Register(r(9)));
    });
    refuses("outside the machine", |bad| {
        bad.used.insert(r(9));
        insert(bad, EARLY, Stage::Before, Edit::Move { vreg: NUMBER, from: r(0), to: r(9) });
    });
    refuses("not saved", |bad| bad.used.remove(r(0)));
    refuses("a slot does not exist", |bad| bad.usage[RESULT.index()].has_slot = false);
}

#[test]
fn a_broken_constraint() {
    refuses("breaks its constraint", |bad| relocate(bad, 0, 0, Location::Register(r(0))));
    refuses("breaks its constraint", |bad| relocate(bad, CHECK, 0, Location::Slot(RESULT)));
    refuses("breaks its constraint", |bad| relocate(bad, 1, 0, Location::Deferred));
}

#[test]
fn an_early_definition_in_the_register_of_a_use() {
    refuses("overwritten", |bad| relocate(bad, EARLY, 0, Location::Register(r(0))));
}

#[test]
fn an_edit_that_would_not_be_run() {
    let edit = Edit::Store { vreg: NUMBER, from: r(0) };
    refuses("no stub", |bad| insert(bad, CALL, Stage::Stub, edit));
    refuses("follows the end", |bad| insert(bad, AFTER_CALL + 1, Stage::After, edit));
    refuses("out of order", |bad| bad.edits.reverse());
}

#[test]
fn a_home_that_is_stale_at_a_throw_point() {
    refuses("does not find its value", |bad| drop_stores(bad, NUMBER));
}

#[test]
fn a_reference_whose_home_is_current_only_at_the_throw_point() {
    refuses("the reported home", |bad| {
        drop_stores(bad, REFERENCE);
        insert(bad, CHECK, Stage::Before, Edit::Store { vreg: REFERENCE, from: r(1) });
    });
}

#[test]
fn a_reference_that_is_not_null_on_entry_or_not_reported() {
    refuses("the reported home", |bad| bad.null_on_entry.retain(|&vreg| vreg != UNDEFINED));
    refuses("does not find its value", |bad| bad.observed_references[0].retain(|&vreg| vreg != REFERENCE));
}

#[test]
fn whatever_goes_wrong_when_it_is_run() {
    let mut caught = 0;
    for seed in 0..300 {
        let (case, mut rng) = (generate(seed, POLICIES[seed as usize % 3]), Rng::with_seed(seed));
        let mut merged = case.program.clone();
        let mut allocation = allocate(&mut merged, &MACHINE);
        let Some(index) = rng.choice(0..allocation.edits.len()) else { continue };
        let lost = allocation.edits.remove(index);
        if (0..8).any(|_| Simulator::new(&case, &merged, &allocation).run(&mut rng).is_err()) {
            assert!(check(&merged, &MACHINE, &allocation).is_err(), "seed {seed} passes without {lost:?}");
            caught += 1;
        }
    }
    assert!(caught > 50, "the simulator noticed only {caught} lost edits");
}
