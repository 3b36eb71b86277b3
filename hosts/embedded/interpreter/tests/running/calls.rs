//! The registers and stack arguments of calls, in both directions.

use std::sync::atomic::Ordering;

use thrujit_interpreter::Arguments;

use crate::mock::{Failure, Mock};

#[test]
fn each_place_is_passed_and_received() {
    let mock = Mock::new(&["function () this
        layout0 = size 12 align 4 () opaque
        layout1 = size 8 align 8 (0 i64)
        slot0 = layout0 incoming 8
        slot1 = layout1
        block0:
            v0:i64 = incoming buffer
            v1:i64 = incoming int5
            v2:f32 = incoming float7
            v3:i32 = incoming stack0
            v4:i64 = sext32 v3
            store i64 [&slot1], RECEIVE any
            v5:f64 = call [&slot1 + 0] (int0 i64 v1, int1 i64 v4, float2 f32 v2, buffer i64 v0, hidden0 i64 9i64, stack0 layout0 &slot0, stack16 i16 -2) any this
            v6:i32 = result int1
            call dispatch &slot1 (int0 i64 v0) any this
            call RECEIVE () any
            return int1 i32 v6, float1 f64 v5
        "]);
    assert!(mock.methods[0].has_this() && mock.methods[0].has_return_buffer());
    let mut stack: Vec<u8> = [0xff; 4].into_iter().chain(4..24).collect();
    let mut arguments =
        Arguments { return_buffer: 4096, stack: stack.as_mut_ptr(), stack_bytes: 24, ..Arguments::EMPTY };
    (arguments.integers[5], arguments.floats[7]) = (55, 0x7777_0000_0077);
    let results = mock.run_with(arguments).unwrap();
    assert_eq!((results.integers[1], results.floats[1]), (2, 3));

    let [(first, passed), (dispatched, _), (last, none)] = &mock.received.borrow()[..] else { panic!("three calls") };
    assert_eq!((&first.integers[..2], first.floats[2], first.hidden[0]), (&[55, u64::MAX][..], 0x77, 9));
    assert_eq!((first.return_buffer, first.dispatch_cell, first.has_this), (4096, 0, true));
    assert_eq!((&passed[..12], &passed[16..18], passed.len()), (&stack[8..20], &[0xfe, 0xff][..], 24));
    assert!(dispatched.return_buffer == 0 && dispatched.dispatch_cell != 0);
    assert_eq!((last.dispatch_cell, last.has_this, none.len()), (0, false, 0));
}

/// The sum of the numbers up to its argument, which `ending` gets from the next smaller one.
fn sum(ending: &str) -> Mock {
    let start = "function ()
        block0:
            v0:i64 = incoming int0
            v1:i64 = call 2i64 (int0 i64 v0, stack0 i64 0i64) any
            return int0 i64 v1\n";
    let mock = Mock::new(&[
        start,
        &format!(
            "function ()
            block0:
                v0:i64 = incoming int0
                v1:i64 = incoming stack0
                branch eq v0, 0i64, block1, block2
            block1:
                return int0 i64 v1
            block2:
                v2:i64 = sub v0, 1i64
                v3:i64 = add v1, v0
                {ending}\n"
        ),
    ]);
    mock.stop.store(false, Ordering::Relaxed);
    mock
}

#[test]
fn recursion_ends_at_the_end_of_the_side_stack() {
    let mock = sum("v4:i64 = call 2i64 (int0 i64 v2, stack0 i64 v3) any\nreturn int0 i64 v4");
    assert_eq!(mock.run(&[100]), Ok(5050));
    assert_eq!(mock.run(&[100_000]), Err(Failure::StackOverflow));
    assert_eq!(mock.run(&[100]), Ok(5050));
}

#[test]
fn tail_calls_take_no_stack() {
    assert_eq!(sum("tailcall 2i64 (int0 i64 v2, stack0 i64 v3) any").run(&[100_000]), Ok(5_000_050_000));
}
