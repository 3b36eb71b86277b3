//! Clauses, funclets and the flow stack.

use ir::Fault;

use crate::mock::{Failure, Mock, token};

/// Throws its argument, under a fault handler that notes 20.
const THROWER: &str = "function ()
    region1 = try in region0 fault block2
    region2 = handler in region0 of region1
    block0:
        v0:i64 = incoming int0
        jump block1
    block1 in region1:
        call THROW (int0 i64 v0) noreturn @7
        unreachable
    block2 in region2:
        call NOTE (int0 i32 20) any
        endfinally\n";

#[test]
fn a_filter_runs_before_inner_handlers_and_shares_the_frame() {
    let caller = "function ()
        region1 = try in region0 filter block2 block3 catch 2 block4
        region2 = filter in region0 of region1
        region3 = handler in region0 of region1
        region4 = handler in region0 of region1
        block0:
            v0:i64 = incoming int0
            v1:i32 = copy 1
            jump block1
        block1 in region1:
            v1:i32 = call 2i64 (int0 i64 v0) any @3
            unreachable
        block2 in region2:
            v2:ref = exception
            call NOTE (int0 i32 10) any
            v1:i32 = add v1, 100
            v3:i32 = load i32 [v2] field
            check ne v3, 2 else range
            endfilter v3
        block3 in region3:
            call NOTE (int0 i32 30) any
            endcatch block5
        block4 in region4:
            call NOTE (int0 i32 40) any
            endcatch block6
        block5:
            return int0 i32 v1
        block6:
            return int0 i32 v1\n";
    let mock = Mock::new(&[caller, THROWER]);
    assert_eq!((mock.run(&[1]), mock.trace.take(), mock.thrown_at.take()), (Ok(101), vec![10, 20, 30], vec![3, 7]));
    // The filter throws, which only means no.
    assert_eq!((mock.run(&[2]), mock.trace.take()), (Ok(101), vec![10, 20, 40]));
    assert_eq!((mock.run(&[0]), mock.trace.take()), (Err(Failure::Unhandled(0)), vec![10]));
}

/// `try { try { throw a } finally { try { try {} finally { throw b } } catch 1 { throw c }; note 5 } } catch 2 {}`,
/// where a throw of zero is skipped.
const NESTED: &str = "function ()
    region1 = try in region0 catch 2 block10
    region2 = handler in region0 of region1
    region3 = try in region1 finally block3
    region4 = handler in region1 of region3
    region5 = try in region4 catch 1 block7 catch 2 block13
    region6 = handler in region4 of region5
    region7 = try in region5 finally block5
    region8 = handler in region5 of region7
    region9 = handler in region4 of region5
    block0:
        v0:i64 = incoming int0
        v1:i64 = incoming int1
        v2:i64 = incoming int2
        jump block1
    block1 in region3:
        call 2i64 (int0 i64 v0) any
        jump block2
    block2 in region1:
        callfinally region3, block9
    block3 in region4:
        jump block4
    block4 in region5:
        callfinally region7, block6
    block5 in region8:
        call 2i64 (int0 i64 v1) any
        call NOTE (int0 i32 3) any
        endfinally
    block6 in region5:
        jump block12
    block7 in region6:
        call NOTE (int0 i32 4) any
        call 2i64 (int0 i64 v2) any
        endcatch block8
    block8 in region4:
        jump block12
    block9 in region1:
        return int0 i32 0
    block10 in region2:
        endcatch block11
    block11:
        return int0 i32 2
    block12 in region4:
        call NOTE (int0 i32 5) any
        endfinally
    block13 in region9:
        call NOTE (int0 i32 6) any
        endcatch block14
    block14 in region4:
        jump block12\n";

const THROW_UNLESS_ZERO: &str = "function ()
    block0:
        v0:i64 = incoming int0
        branch eq v0, 0i64, block1, block2
    block1:
        return
    block2:
        call THROW (int0 i64 v0) noreturn
        unreachable\n";

#[test]
fn a_finally_works_alike_whether_it_is_called_or_dispatched() {
    let mock = Mock::new(&[NESTED, THROW_UNLESS_ZERO]);
    for first in [0, 2] {
        let run = |second, third| (mock.run(&[first, second, third]), mock.trace.take());
        assert_eq!(run(0, 0), (Ok(first), vec![3, 5]));
        // The catch resumes inside the outer finally, with the inner one gone from the flow stack.
        assert_eq!(run(1, 0), (Ok(first), vec![4, 5]));
        assert_eq!(run(2, 0), (Ok(first), vec![6, 5]));
        // This skips the sibling catch, and leaves the outer finally, which does not run again.
        assert_eq!(run(1, 2), (Ok(2), vec![4]));
        assert_eq!(run(9, 0), (Err(Failure::Unhandled(9)), vec![]));
    }
}

#[test]
fn resuming_frees_the_side_stack_but_not_what_the_frame_allocated() {
    let retry = format!(
        "function ()
        region1 = try in region0 catch {} block3
        region2 = handler in region0 of region1
        block0:
            v0:i32 = copy 2147482647
            v1:i64 = stackalloc 8i64
            store i64 [v1], 77i64 any
            jump block1
        block1 in region1:
            v2:i64 = call 2i64 (int0 i32 v0) any
            jump block2
        block2:
            v3:i64 = load i64 [v1] any
            return int0 i64 v3
        block3 in region2:
            v0:i32 = sub v0, 1
            endcatch block4
        block4:
            jump block1\n",
        token(Fault::Overflow)
    );
    let callee = "function ()
        block0:
            v0:i32 = incoming int0
            v1:i64 = stackalloc 4000i64 zeroed
            v2:i32 = add.ovf v0, 1100
            return\n";
    let mock = Mock::new(&[&retry, callee]);
    assert_eq!(mock.run(&[]), Ok(77));
    // One for each entry, and one for each of the 100 resumptions.
    assert_eq!(mock.safepoints.get(), 1 + 101 + 100);
}
