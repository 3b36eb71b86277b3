//! Arithmetic, branches and memory.

use std::sync::atomic::Ordering;

use ir::Fault;
use thrujit_interpreter::{FrameTooLarge, Method};

use crate::mock::{Failure, Mock, token};

/// The bits of `v0`, after these instructions.
fn evaluate(code: &str) -> Result<i64, Failure> {
    let ty = code.split_once("v0:").map_or("i32", |(_, rest)| &rest[..3]);
    let code = code.replace("; ", "\n");
    let header = "function ()\nlayout0 = size 32 align 8 () opaque\nslot0 = layout0\nslot1 = layout0";
    let result = if code.contains("v0:") { format!("int0 {ty} v0") } else { "int0 i32 0".to_owned() };
    Mock::new(&[&format!("{header}\nblock0:\n{code}\nreturn {result}\n")]).run(&[])
}

fn assert_all(cases: &[(&str, i64)]) {
    cases.iter().for_each(|&(code, expected)| assert_eq!(evaluate(code), Ok(expected), "{code}"));
}

fn single(number: f32) -> i64 {
    number.to_bits().into()
}

fn double(number: f64) -> i64 {
    number.to_bits() as i64
}

#[test]
fn integers_wrap_at_their_width() {
    assert_all(&[
        ("v0:i32 = add 2147483647, 1", i32::MIN.into()),
        ("v0:i64 = add 2147483647i64, 1i64", 1 << 31),
        ("v0:i32 = sub -2147483648, 1", i32::MAX.into()),
        ("v0:i32 = mul 65537, 65537", 131_073),
        ("v0:i32 = div -7, 2", -3),
        ("v0:i32 = rem -7, 2", -1),
        ("v0:i32 = udiv -2, 2", i32::MAX.into()),
        ("v0:i32 = urem -1, 10", 5),
        ("v0:i64 = udiv -2i64, 2i64", i64::MAX),
        ("v0:i32 = shl 3, 63", i32::MIN.into()),
        ("v0:i32 = sar -8, 33", -4),
        ("v0:i32 = shr -8, 1", 0x7fff_fffc),
        ("v0:i32 = shr -8, 32", -8),
        ("v0:i64 = shr -1i64, 60", 15),
        ("v0:i32 = rol -2147483647, 1", 3),
        ("v0:i64 = ror 1i64, 1", i64::MIN),
        ("v0:i64 = mulh -1i64, 2i64", -1),
        ("v0:i64 = umulh -1i64, 2i64", 1),
        ("v0:i32 = neg -2147483648", i32::MIN.into()),
        ("v0:i32 = bswap 128", i32::MIN.into()),
        ("v0:i32 = popcnt -1", 32),
        ("v0:i32 = clz 1", 31),
        ("v0:i32 = clz -1", 0),
        ("v0:i32 = ctz 0", 32),
        ("v0:i64 = ctz 0i64", 64),
        ("v0:i32 = sext8 384", -128),
        ("v0:i32 = zext16 -1", 65_535),
        ("v0:i64 = zext32 -1", u32::MAX.into()),
        ("v0:i32 = trunc 8589934591i64", -1),
        ("v0:i32 = select gtu -1, 1, 5, 6", 5),
        ("v0:i32 = select gt -1, 1, 5, 6", 6),
    ]);
}

#[test]
fn floats_round_once_and_saturate() {
    assert_all(&[
        ("v0:f32 = add 16777216.0f32, 1.0f32", single(16_777_216.0)),
        ("v0:f64 = div 1.0f64, 3.0f64", double(1.0 / 3.0)),
        ("v0:f32 = sqrt 2.0f32", single(std::f32::consts::SQRT_2)),
        ("v0:f32 = neg 0.0f32", single(-0.0)),
        ("v0:f64 = abs -2.5f64", double(2.5)),
        // By way of a double, this would lose the last bit and then round down.
        ("v0:f32 = stof 1152921573326323713i64", single(1_152_921_642_045_800_448.0)),
        ("v0:f64 = utof -1", double(4_294_967_295.0)),
        ("v0:i32 = ftos 1.0e10f64", i32::MAX.into()),
        ("v0:i32 = ftou 1.0e10f32", -1),
        ("v0:i64 = ftou -1.0f64", 0),
        ("v0:i32 = ftos 0x7fc00000f32", 0),
        ("v0:i32 = bitcast -0.0f32", i32::MIN.into()),
        ("v0:f32 = bitcast -2147483648", single(-0.0)),
        ("v0:i32 = compare eq 0.0f64, -0.0f64", 1),
        ("v0:i32 = compare lt 0x7fc00000f32, 1.0f32", 0),
        ("v0:i32 = compare ltu 0x7fc00000f32, 1.0f32", 1),
    ]);
}

#[test]
fn checks_throw() {
    assert_all(&[("v0:i32 = uadd.ovf 2147483647, 1", i32::MIN.into()), ("v0:i32 = add.ovf -1, 1", 0)]);
    for (code, fault) in [
        ("v0:i32 = add.ovf 2147483647, 1", Fault::Overflow),
        ("v0:i32 = uadd.ovf -1, 1", Fault::Overflow),
        ("v0:i64 = usub.ovf 0i64, 1i64", Fault::Overflow),
        ("v0:i32 = mul.ovf 65536, 32768", Fault::Overflow),
        ("v0:i64 = umul.ovf -1i64, 2i64", Fault::Overflow),
        ("check ne 0, 0 else divide", Fault::DivideByZero),
        ("check ltu -1, 5 else range", Fault::Range),
        ("nullcheck 2047i64", Fault::Null),
        ("v0:i32 = load i32 [0ref + 16] field fault", Fault::Null),
        ("store u8 [0ref + 5000 * 1 + 16], 1 any fault", Fault::Null),
        ("v1:i32 = load i32 [0ref + 8] length fault; check ltu 0, v1 else range", Fault::Null),
        ("store i32 [&slot0], 3 any; v1:i32 = load i32 [&slot0] length; check ltu 3, v1 else range", Fault::Range),
    ] {
        assert_eq!(evaluate(code), Err(Failure::Unhandled(token(fault))), "{code}");
    }
}

#[test]
fn memory_is_accessed_at_each_width() {
    let filled = |rest: &str| format!("zeroblock layout0 [&slot0]; store i16 [&slot0 + 5 * 2 + 2], -2 any; {rest}");
    for (rest, expected) in [
        ("v0:i32 = load i8 [&slot0:12] any", -2),
        ("v0:i32 = load u8 [&slot0 + 12 * 1] any volatile", 254),
        ("v0:i32 = load u16 [&slot0:16 + -2i64 * 2] any", 65_534),
        ("v0:i64 = load i64 [&slot0 + 1 * 8] any", 65_534 << 32),
        ("v1:i64 = address [&slot0 + 3 * 4 + 1]; v0:i32 = load i32 [v1] any", 255),
        ("copyblock layout0 [&slot1], [&slot0]; v0:i32 = load i16 [&slot1:12] any", -2),
        ("v1:i32 = xadd &slot0:12, 2; v0:i32 = xchg &slot0:12, 0", 65_536),
        ("v1:i32 = cmpxchg &slot0:12, 1, 7; v0:i32 = load i32 [&slot0:12] any", 65_534),
        ("v1:i64 = cmpxchg &slot0, 0i64, 7i64; v0:i64 = load i64 [&slot0] any", 7),
        ("v1:i64 = stackalloc 20i64 zeroed; v0:i32 = load i32 [v1 + 16] any", 0),
        ("v0:i64 = stackalloc 0i64", 0),
    ] {
        assert_all(&[(&filled(rest), expected)]);
    }
    assert_eq!(evaluate("v0:i64 = stackalloc -1i64"), Err(Failure::StackOverflow));
}

#[test]
fn each_condition_branches_both_ways() {
    // The outcomes for -1 and 1, for 1 and 1, and for 1 and -1.
    let conditions = "eq 010, ne 101, lt 100, le 110, gt 001, ge 011, ltu 001, leu 011, gtu 100, geu 110";
    for (cond, outcomes) in conditions.split(", ").filter_map(|case| case.split_once(' ')) {
        let mock = Mock::new(&[&format!(
            "function ()
            block0:
                v0:i32 = incoming int0
                v1:i32 = incoming int1
                branch {cond} v0, v1, block1, block2
            block1:
                return int0 i32 1
            block2:
                return int0 i32 0\n"
        )]);
        // The upper half of a register means nothing.
        let taken = [[0xffff_ffff, 1], [1, 1 | 7 << 32], [1, -1]].map(|pair| mock.run(&pair).unwrap().to_string());
        assert_eq!(taken.concat(), outcomes, "{cond}");
    }
}

#[test]
fn back_edges_poll() {
    let mock = Mock::new(&["function ()
        block0:
            v0:i32 = copy 0
            v1:f64 = copy 0.0f64
            jump block1
        block1:
            v0:i32 = add v0, 1
            jump block2
        block2:
            v1:f64 = add v1, 1.0f64
            switch v0 (block4, block1, block1) block3
        block3:
            branch lt v1, 6.0f64, block2, block5
        block4:
            unreachable
        block5:
            branch lt v0, 5, block1, block6
        block6:
            return int0 i32 v0
        "]);
    assert_eq!(mock.run(&[]), Ok(5));
    assert_eq!(mock.safepoints.get(), 8);
    mock.stop.store(false, Ordering::Relaxed);
    assert_eq!(mock.run(&[]), Ok(5));
    assert_eq!(mock.safepoints.get(), 8);
}

#[test]
fn a_frame_past_the_limit_is_refused() {
    let text = "function ()\nlayout0 = size 2000000000 align 8 ()\nslot0 = layout0\nblock0:\nreturn int0 i64 &slot0\n";
    assert!(matches!(Method::new(&ir::parse(text).unwrap(), 0), Err(FrameTooLarge)));
}
