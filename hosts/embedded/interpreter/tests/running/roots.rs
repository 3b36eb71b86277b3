//! What the collector is told. The mock moves each object at each safepoint, and fills the old copy with -1.

use crate::mock::Mock;

#[test]
fn references_are_found_in_variables_temporaries_slots_and_parameters() {
    let caller = "function ()
        layout0 = size 24 align 8 (0 i64, 8 ref, 16 byref)
        slot0 = layout0
        block0:
            v0:ref = call NEW (int0 i64 1i64) allocates
            v1:ref = call NEW (int0 i64 20i64) allocates
            store ref [&slot0:8], v1 any
            v2:ref = call NEW (int0 i64 300i64) allocates
            v3:byref = address [v2 + 8]
            store byref [&slot0:16], v3 any
            jump block1
        block1:
            v4:ref = call NEW (int0 i64 4000i64) allocates
            v5:byref = address [v4 + 16]
            v6:ref = call NEW (int0 i64 50000i64) allocates
            v7:i64 = call 2i64 (int0 ref v6, stack0 layout0 &slot0) any
            v8:i64 = load i64 [v5 + -16] any
            v9:i64 = load i64 [v0] field
            v7:i64 = add v7, v8
            v7:i64 = add v7, v9
            return int0 i64 v7\n";
    let callee = "function ()
        layout0 = size 24 align 8 (0 i64, 8 ref, 16 byref)
        slot0 = layout0 incoming 0
        block0:
            v0:ref = incoming int0
            v1:i64 = load i64 [v0] field
            v2:ref = load ref [&slot0:8] any
            v3:byref = load byref [&slot0:16] any
            v4:i64 = load i64 [v2] field
            v5:i64 = load i64 [v3 + -8] any
            v1:i64 = add v1, v4
            v1:i64 = add v1, v5
            return int0 i64 v1\n";
    let mock = Mock::new(&[caller, callee]);
    assert_eq!(mock.run(&[]), Ok(54_321));
    assert_eq!(mock.barriers.get(), 0);
}

#[test]
fn a_dead_temporary_keeps_nothing_alive_and_a_pinned_slot_holds_its_object_still() {
    let mock = Mock::new(&["function ()
        layout0 = size 8 align 8 (0 byref)
        slot0 = layout0 pinned
        block0:
            v0:ref = call NEW (int0 i64 1i64) allocates
            v1:ref = call NEW (int0 i64 2i64) allocates
            v2:ref = call NEW (int0 i64 3i64) allocates
            keepalive v0
            store byref [&slot0], v2 any
            v3:i64 = retype v2
            call NOTE (int0 i32 0) any
            keepalive v1
            v4:i64 = load i64 [v3] any
            return int0 i64 v4
        "]);
    assert_eq!((mock.run(&[]), mock.survivors.take()), (Ok(3), vec![2, 3]));
}

#[test]
fn more_temporaries_than_a_bitmap_has_bits_are_all_found() {
    let made: String = (1..=150).map(|n| format!("v{n}:ref = call NEW (int0 i64 {n}i64) allocates\n")).collect();
    let added: String =
        (1..=150).map(|n| format!("v151:i64 = load i64 [v{n}] field\nv0:i64 = add v0, v151\n")).collect();
    let text = format!("function ()\nblock0:\nv0:i64 = copy 0i64\n{made}{added}return int0 i64 v0\n");
    assert_eq!(Mock::new(&[&text]).run(&[]), Ok(150 * 151 / 2));
}

/// The filter accepts, but the callee's fault handler replaces the exception, and the callee catches that and returns.
#[test]
fn a_pending_call_keeps_its_temporaries_through_a_filter() {
    let caller = "function ()
        region1 = try in region0 filter block2 block3
        region2 = filter in region0 of region1
        region3 = handler in region0 of region1
        block0:
            jump block1
        block1 in region1:
            v0:ref = call NEW (int0 i64 5i64) allocates
            call 2i64 () any
            v1:i64 = load i64 [v0] field
            return int0 i64 v1
        block2 in region2:
            v2:ref = call NEW (int0 i64 6i64) allocates
            call NOTE (int0 i32 1) any
            keepalive v2
            endfilter 1
        block3 in region3:
            unreachable\n";
    let callee = "function ()
        region1 = try in region0 catch 2 block3
        region2 = handler in region0 of region1
        region3 = try in region1 fault block2
        region4 = handler in region1 of region3
        block0:
            jump block1
        block1 in region3:
            call THROW (int0 i64 1i64) noreturn
            unreachable
        block2 in region4:
            call THROW (int0 i64 2i64) noreturn
            unreachable
        block3 in region2:
            endcatch block4
        block4:
            return\n";
    let mock = Mock::new(&[caller, callee]);
    assert_eq!((mock.run(&[]), mock.trace.take()), (Ok(5), vec![1]));
}

#[test]
fn only_a_reference_that_may_reach_the_heap_takes_the_barrier() {
    let mock = Mock::new(&["function ()
        layout0 = size 16 align 8 (0 i64, 8 ref)
        slot0 = layout0
        block0:
            v0:ref = call NEW (int0 i64 1i64) allocates
            store ref [v0 + 8], 0ref field
            store ref [v0 + 1 * 8 + 16], v0 element
            copyblock layout0 [&slot0], [v0 + 16]
            copyblock layout0 [v0], [&slot0]
            zeroblock layout0 [&slot0]
            v1:ref = load ref [v0 + 8] field
            v2:i32 = compare eq v0, v1
            return int0 i32 v2
        "]);
    assert_eq!((mock.run(&[]), mock.barriers.get()), (Ok(1), 2));
}
