//! The verifier refuses a breach of each invariant. Each case changes one place in a valid function.

use thrujit_ir::{parse, verify};

const VALID: &str = include_str!("every_form.ir");

#[track_caller]
fn refuses(problem: &str, changes: &[(&str, &str)]) {
    for (old, new) in changes {
        assert!(VALID.contains(old), "`{old}` is not in the function");
        let verdict = verify(&parse(&VALID.replacen(old, new, 1)).unwrap()).map_err(|error| error.to_string());
        assert!(verdict.as_ref().is_err_and(|error| error.contains(problem)), "`{new}` gives {verdict:?}");
    }
}

#[test]
fn entities_exist() {
    refuses("a region names something", &[("of region7", "of region70"), ("try in region5", "try in region50")]);
    refuses("a slot has no layout", &[("slot1 = layout1", "slot1 = layout2")]);
    refuses("a block has no region", &[("block7 in region7", "block7 in region9")]);
    refuses("a called finally does not exist", &[("callfinally region5", "callfinally region9")]);
    refuses("a value names something", &[("&slot1", "&slot4"), ("dispatch symbol0", "dispatch symbol1")]);
    refuses("wrong types", &[("zeroblock layout1", "zeroblock layout2"), ("reload home0", "reload home1")]);
    refuses("a parameter or result has no layout", &[("-> layout0 this", "-> layout2 this")]);
    refuses("a phi names a home", &[("v4) home0", "v4) home1")]);
}

#[test]
fn regions_form_a_tree() {
    refuses("cycle", &[("region5 = try in region0", "region5 = try in region7")]);
}

#[test]
fn edges_stay_in_their_funclet_and_avoid_entries() {
    let changes = [
        ("endcatch block12", "jump block12"),
        ("jump block8", "jump block0"),
        ("endcatch block12", "jump block4"),
        ("jump block8", "jump block11"),
    ];
    refuses("an edge leads to an entry, or into another funclet", &changes);
}

#[test]
fn what_follows_a_catch_or_a_finally_is_reached_in_no_other_way() {
    refuses("EndCatch", &[("block13:\n    unreachable", "block13:\n    jump block12")]);
    refuses("CallFinally", &[("block13:\n    unreachable", "block13:\n    jump block9")]);
}

#[test]
fn terminators_stand_in_their_regions() {
    let changes = [
        ("endcatch block12", "return"),
        ("endcatch block12", "endfinally"),
        ("endcatch block12", "endfilter 1"),
        ("endfinally", "endcatch block12"),
        ("block2 cold", "block2 in region1"),
        ("callfinally region5", "callfinally region7"),
    ];
    refuses("wrong region", &changes);
}

#[test]
fn types_fit() {
    let changes = [
        ("v0:ref \"this\" nonnull = param 0", "v0:ref = param 2"),
        ("load u8", "load i64"),
        ("sext32 v2", "sext32 v1"),
        ("add.ovf v2", "add.ovf v3"),
        ("mul v1", "and v1"),
        ("v6:f32", "v6:f64"),
        ("v2 * 4", "v2 * 3"),
        ("ltu v3", "ltu v2"),
        ("v0, 0ref", "v8, 0ref"),
        ("nullcheck v10", "nullcheck v9"),
        ("store i16", "store f32"),
        ("float1 f64", "float1 i32"),
        ("define home0, v2", "define home0, v3"),
        ("switch v2", "switch v3"),
        ("branch lt v2", "branch lt v1"),
        ("endfilter v18", "endfilter v0"),
        ("fence", "v19:i32 = fence"),
        ("v7:f64 = copy", "copy"),
        ("v40:ref = bump", "v40:byref = bump"),
        ("v13, v3, v2", "v13, v2, v2"),
        ("v13, v3, v2", "v13, v3, v3"),
    ];
    refuses("wrong types", &changes);
}

#[test]
fn values_are_picked_up_while_the_registers_hold_them() {
    refuses("it must stand first", &[("fence", "v19:ref = param 0"), ("nullcheck v15", "v19:i32 = incoming int0")]);
    let changes = [("v17:ref", "fence\nv17:ref"), ("nullcheck v15", "v19:ref = exception")];
    refuses("it must stand first in a handler", &changes);
    refuses("it must follow its call", &[("v14:i64", "fence\nv14:i64")]);
    refuses("it stands in a handler", &[("endfinally", "v19:i64 = stackalloc 8i64\nendfinally")]);
}

#[test]
fn one_definition_dominates_each_use() {
    refuses("v11 is defined twice", &[("fence", "v11:i32 = copy 0")]);
    let changes = [
        ("sext32 v2", "sext32 v4"),
        ("add.ovf v2", "add.ovf v4"),
        ("endfilter v18", "endfilter v16"),
        ("block0 0", "block0 v16"),
        ("keepalive v15", "keepalive v19"),
    ];
    refuses("does not dominate", &changes);
}

#[test]
fn phis_match_their_predecessors() {
    refuses("no fitting argument for block1", &[(", block1 v4", ""), ("block1 v4", "block1 v3")]);
    refuses("for no predecessor", &[("block1 v4", "block1 v4, block2 v4")]);
    refuses("a phi cannot stand here", &[(" ssa", ""), ("v18:i32", "v19:i32 = phi (block0 0)\nv18:i32")]);
}
