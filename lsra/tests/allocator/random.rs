//! Random programs are allocated, proved and run. `LSRA_SEEDS` sets how many.

use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;

use fastrand::Rng;
use thrujit_lsra::*;

use crate::builder::{MACHINE, POLICIES};
use crate::generator::generate;
use crate::simulator::Simulator;

fn listing(program: &Program, allocation: &Allocation) -> String {
    let mut lines = vec![format!("{:?}\nhandlers: {:?}", program.vregs, program.handler_sets)];
    for (number, block) in program.blocks.iter().enumerate() {
        lines.push(format!("{number}: {block:?}"));
        for inst in block.insts.clone() {
            let Inst { clobbers, kind, throws, .. } = program.insts[inst as usize];
            lines.push(format!("  {inst}: {kind:?} {throws:?} {clobbers:x?}"));
            let operands = program.operands_of(inst).iter().zip(allocation.locations_of(program, inst));
            lines.extend(operands.map(|(operand, location)| format!("      {operand:?} in {location:?}")));
            lines.extend(allocation.edits_in(inst..inst + 1).iter().map(|edit| format!("      {edit:?}")));
        }
    }
    lines.join("\n")
}

/// Returns every edit that was made.
fn sweep(machine: &Machine) -> Vec<(u32, Stage, Edit)> {
    let mut edits = Vec::new();
    for seed in 0..std::env::var("LSRA_SEEDS").map_or(150, |count| count.parse().unwrap()) {
        for policy in POLICIES {
            let case = generate(seed, policy);
            let mut merged = case.program.clone();
            let allocation = allocate(&mut merged, machine);
            let mut rng = Rng::with_seed(seed);
            let ran = (0..8).try_for_each(|_| Simulator::new(&case, &merged, &allocation).run(&mut rng));
            let proved = check(&merged, machine, &allocation);
            assert!(
                ran.is_ok() && proved.is_ok(),
                "{}\nseed {seed}, {policy:?}: {ran:?}, {proved:?}",
                listing(&merged, &allocation)
            );
            edits.extend(allocation.edits);
        }
    }
    edits
}

#[test]
fn random_programs_keep_their_meaning() {
    let edits = sweep(&MACHINE);
    let kinds: HashSet<_> = edits.iter().map(|(_, _, edit)| discriminant(edit)).collect();
    let stages: BTreeSet<Stage> = edits.iter().map(|&(_, stage, _)| stage).collect();
    assert_eq!((kinds.len(), stages.len()), (5, 4), "the programs should call for each kind of edit and each stage");
}

#[test]
fn random_programs_keep_their_meaning_with_everything_spilled() {
    sweep(&Machine { spill_everything: true, ..MACHINE });
}
