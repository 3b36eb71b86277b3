//! What good allocations look like.

use thrujit_lsra::*;

use crate::builder::*;

fn allocated(program: &mut Program) -> Allocation {
    let allocation = allocate(program, &MACHINE);
    check(program, &MACHINE, &allocation).unwrap();
    allocation
}

fn edits_of_block(program: &Program, allocation: &Allocation, block: usize) -> Vec<(Stage, Edit)> {
    allocation.edits_in(program.blocks[block].insts.clone()).iter().map(|&(_, stage, edit)| (stage, edit)).collect()
}

fn define<const N: usize>(program: &mut Program) -> [VReg; N] {
    let vregs = [Kind::Int64; N].map(|kind| program.add_vreg(kind));
    vregs.iter().for_each(|&vreg| _ = program.plain(&[write(vreg)]));
    vregs
}

fn read_all(program: &mut Program, vregs: &[VReg]) {
    vregs.iter().for_each(|&vreg| _ = program.plain(&[read(vreg)]));
}

fn increment(program: &mut Program, vreg: VReg) {
    program.plain(&[operand(vreg, Role::Def, Constraint::Reuse), read(vreg)]);
}

/// Ends block 0, and adds a loop of blocks 1 and 2 that leaves for block 3.
fn add_loop(program: &mut Program, body: impl FnOnce(&mut Program)) {
    program.jump(&[1], 1.0);
    body(program);
    program.jump(&[2, 3], 100.0).loop_end = Some(3);
    program.jump(&[1], 99.0);
}

fn loop_edits(program: &Program, allocation: &Allocation) -> Vec<(Stage, Edit)> {
    [1, 2].into_iter().flat_map(|block| edits_of_block(program, allocation, block)).collect()
}

#[test]
fn a_loop_whose_values_fit_has_no_edits() {
    let mut program = Program::new(HomePolicy::Lazy);
    let values = define::<5>(&mut program);
    add_loop(&mut program, |program| values.iter().for_each(|&value| increment(program, value)));
    read_all(&mut program, &values);
    program.jump(&[], 1.0);
    assert_eq!(allocated(&mut program).edits, []);
}

#[test]
fn the_values_that_a_loop_does_not_use_are_spilled_outside_it() {
    let mut program = Program::new(HomePolicy::Lazy);
    let (hot, cold) = (define::<5>(&mut program), define::<3>(&mut program));
    add_loop(&mut program, |program| hot.iter().for_each(|&value| increment(program, value)));
    read_all(&mut program, &cold);
    program.jump(&[], 1.0);
    let allocation = allocated(&mut program);
    assert_eq!(loop_edits(&program, &allocation), []);
    assert!(cold.iter().all(|vreg| allocation.usage[vreg.index()].has_slot));
}

#[test]
fn the_value_that_only_a_cold_block_reads_is_the_one_spilled() {
    let mut program = Program::new(HomePolicy::Lazy);
    let [a, b, cold, c, d, e] = define(&mut program);
    program.jump(&[1, 2], 1.0);
    read_all(&mut program, &[cold]);
    program.jump(&[], 0.01);
    read_all(&mut program, &[a, b, c, d, e]);
    program.jump(&[], 0.99);
    let spilled: Vec<bool> = allocated(&mut program).usage.iter().map(|usage| usage.has_slot).collect();
    assert_eq!(spilled, [false, false, true, false, false, false]);
}

#[test]
fn only_values_that_live_across_a_call_take_callee_saved_registers() {
    let mut program = Program::new(HomePolicy::Lazy);
    let [argument, kept] = define(&mut program);
    program.call(&[operand(argument, Role::Use, Constraint::Fixed(r(1)))]);
    read_all(&mut program, &[kept]);
    program.jump(&[], 1.0);
    let allocation = allocated(&mut program);
    assert_eq!(allocation.edits, []);
    assert_eq!(allocation.used, RegSet::of(&[r(1), r(3)]));
}

/// `try { loop { count += 1; check } } catch { read count }`
fn counting_loop(policy: HomePolicy, throws: ThrowPoint) -> Vec<(Stage, Edit)> {
    let mut program = Program::new(policy);
    let [count] = define(&mut program);
    add_loop(&mut program, |program| {
        increment(program, count);
        program.emit(&[], RegSet::NONE, InstKind::Plain, Some(throws));
    });
    program.jump(&[], 1.0);
    read_all(&mut program, &[count]);
    program.jump(&[], 0.0).is_eh_entry = true;
    program.handler_sets.push(vec![4]);
    program.blocks[1].handlers = Some(0);
    let allocation = allocated(&mut program);
    loop_edits(&program, &allocation)
}

#[test]
fn memory_loads_and_stores_a_home_at_each_change() {
    let edits = counting_loop(HomePolicy::Memory, ThrowPoint::Stub);
    assert!(matches!(edits[..], [(Stage::Before, Edit::Load { .. }), (Stage::After, Edit::Store { .. })]), "{edits:?}");
}

#[test]
fn write_through_stores_each_definition_and_never_loads() {
    let edits = counting_loop(HomePolicy::WriteThrough, ThrowPoint::Stub);
    assert!(matches!(edits[..], [(Stage::After, Edit::Store { .. })]), "{edits:?}");
}

#[test]
fn lazy_stores_only_in_the_stub_if_there_is_one() {
    for throws in [ThrowPoint::Stub, ThrowPoint::Guarded] {
        let edits = counting_loop(HomePolicy::Lazy, throws);
        assert!(matches!(edits[..], [(Stage::Stub, Edit::Store { .. })]), "{edits:?}");
    }
    let edits = counting_loop(HomePolicy::Lazy, ThrowPoint::InPlace);
    assert!(matches!(edits[..], [(Stage::After, Edit::Store { .. })]), "{edits:?}");
}
