//! Large programs. To see how the cost grows, run
//! `LSRA_UNITS=10000 cargo test --release -p thrujit-lsra scale -- --nocapture --test-threads 1`.

use std::time::Instant;

use thrujit_lsra::*;

use crate::builder::*;

/// A chain of loops, each in a `try` of its own, that pass on SSA versions of one local.
fn chain(units: u32) -> Program {
    let mut program = Program::new(HomePolicy::Lazy);
    let [home, object] = [Kind::Int64, Kind::Reference].map(|kind| program.add_vreg(kind));
    program.vregs[home.index()].is_home = true;
    program.plain(&[write(home), write(object)]);
    for unit in 0..units {
        let [body, latch, handler, after] = [1, 2, 3, 4].map(|offset| 4 * unit + offset);
        let [limit, version] = [Kind::Int64; 2].map(|kind| program.add_vreg(kind));
        program.plain(&[write(limit)]);
        program.jump(&[body], 1.0);
        program.plain(&[operand(version, Role::Def, Constraint::Reuse), read(home), read(limit)]);
        program.emit(&[write(home), read(version)], RegSet::NONE, InstKind::Copy, None);
        program.call(&[operand(version, Role::Use, Constraint::Fixed(r(0)))]);
        let block = program.jump(&[latch, after], 8.0);
        (block.loop_end, block.handlers) = (Some(handler), Some(unit));
        program.jump(&[body], 7.0);
        program.plain(&[read(home), read(object), read(limit)]);
        program.jump(&[], 0.0).is_eh_entry = true;
        program.handler_sets.push(vec![handler]);
    }
    program.jump(&[], 1.0);
    program
}

#[test]
fn edits_grow_in_step_with_the_program() {
    let units: u32 = std::env::var("LSRA_UNITS").map_or(100, |count| count.parse().unwrap());
    let [small, large] = [units / 10, units].map(|units| {
        let (mut program, start) = (chain(units), Instant::now());
        let allocation = allocate(&mut program, &MACHINE);
        println!("{} blocks, {} instructions: {:?}", program.blocks.len(), program.insts.len(), start.elapsed());
        if units <= 100 {
            check(&program, &MACHINE, &allocation).unwrap();
        }
        allocation.edits.len()
    });
    assert!(large <= 11 * small, "{small} edits became {large}");
}
