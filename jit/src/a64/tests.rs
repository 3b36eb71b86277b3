//! Each form, at the edges of its ranges, against what capstone decodes.

use std::collections::BTreeSet;

use capstone::prelude::{BuildsCapstone, Capstone, arch};
use ir::{Access, Cond};
use lsra::PReg;

use super::assembler::{Assembler, State};
use super::forms::{self, Alu, Branch, Flags, Shift, Transfer, Update, Word};
use super::registers::{FP, SP, ZR};
use crate::backend::assembler::Label;
use crate::backend::emit::Address;
use crate::output::{Relocation, RelocationTarget};

const X0: PReg = PReg::integer(0);
const X1: PReg = PReg::integer(1);
const X2: PReg = PReg::integer(2);
const X30: PReg = PReg::integer(30);

thread_local! {
    static DECODER: Capstone = Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build().unwrap();
}

fn decode(code: &[u8], at: u64) -> String {
    DECODER.with(|decoder| {
        let all = decoder.disasm_all(code, at).unwrap();
        assert_eq!(4 * all.len(), code.len(), "{code:x?} does not decode");
        let text = |one: &capstone::Insn| format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap());
        all.iter().map(|one| text(one).trim_end().to_owned()).collect::<Vec<_>>().join("; ")
    })
}

fn text(word: Word) -> String {
    decode(&word.0.to_le_bytes(), 0)
}

fn assembled(write: impl FnOnce(&mut Assembler)) -> String {
    let mut asm = Assembler::with_state(State::default());
    write(&mut asm);
    decode(&asm.finish().unwrap().code, 0)
}

/// As capstone prints it.
fn number(value: i64) -> String {
    let (sign, size) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    if size > 9 { format!("#{sign}{size:#x}") } else { format!("#{sign}{size}") }
}

fn parse(operand: &str) -> u64 {
    let (is_negative, digits) = (operand.contains('-'), operand.trim_start_matches(['#', '-']));
    let size = u64::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap();
    if is_negative { size.wrapping_neg() } else { size }
}

#[test]
fn operations_on_registers() {
    let registers = [X30, X0, PReg::integer(15), X1];
    let in_both_widths = [
        (forms::ORN, "orn R30, R0, R15"),
        (forms::MADD, "madd R30, R0, R15, R1"),
        (forms::MSUB, "msub R30, R0, R15, R1"),
        (forms::UDIV, "udiv R30, R0, R15"),
        (forms::SDIV, "sdiv R30, R0, R15"),
        (forms::RBIT, "rbit R30, R0"),
        (forms::CLZ, "clz R30, R0"),
        (forms::CSEL.when(Flags::HIGHER), "csel R30, R0, R15, hi"),
        (forms::CSINC.when(Flags::EQUAL), "csinc R30, R0, R15, eq"),
    ];
    let in_both_precisions = [
        (forms::FADD, "fadd F30, F0, F15"),
        (forms::FSUB, "fsub F30, F0, F15"),
        (forms::FMUL, "fmul F30, F0, F15"),
        (forms::FDIV, "fdiv F30, F0, F15"),
        (forms::FMOV, "fmov F30, F0"),
        (forms::FABS, "fabs F30, F0"),
        (forms::FNEG, "fneg F30, F0"),
        (forms::FSQRT, "fsqrt F30, F0"),
    ];
    let conversions = [
        (forms::SCVTF, "scvtf F30, R0"),
        (forms::UCVTF, "ucvtf F30, R0"),
        (forms::FCVTZS, "fcvtzs R30, F0"),
        (forms::FCVTZU, "fcvtzu R30, F0"),
    ];
    for (wide, is_double) in [(false, false), (false, true), (true, false), (true, true)] {
        let check = |word: Word, pattern: &str| {
            let expected =
                pattern.replace('R', if wide { "x" } else { "w" }).replace('F', if is_double { "d" } else { "s" });
            let count = pattern.matches(['R', 'F']).count();
            assert_eq!(text(word.of(&registers[..count])), expected);
        };
        in_both_widths.into_iter().for_each(|(word, pattern)| check(word.wide(wide), pattern));
        in_both_precisions.into_iter().for_each(|(word, pattern)| check(word.double(is_double), pattern));
        conversions.into_iter().for_each(|(word, pattern)| check(word.wide(wide).double(is_double), pattern));
        check(forms::reverse_bytes(wide), "rev R30, R0");
        if wide == is_double {
            check(forms::FMOV_TO_FLOAT.wide(wide).double(wide), "fmov F30, R0");
            check(forms::FMOV_FROM_FLOAT.wide(wide).double(wide), "fmov R30, F0");
        }
    }
}

#[test]
fn words_of_one_size() {
    let (two, three) = (&[X30, X1][..], &[X30, X1, X2][..]);
    for (word, registers, expected) in [
        (forms::SMULL, three, "smull x30, w1, w2"),
        (forms::UMULL, three, "umull x30, w1, w2"),
        (forms::SMULH, three, "smulh x30, x1, x2"),
        (forms::UMULH, three, "umulh x30, x1, x2"),
        (forms::COMPARE_EXTENDED, &[X0, X1, X2], "cmp x1, w2, sxtw"),
        (forms::ADD_EXTENDED, &[SP, SP, X2], "add sp, sp, x2"),
        (forms::SUB_EXTENDED.with(4, 10), &[SP, SP, X2], "sub sp, sp, x2, lsl #4"),
        (forms::extend(true, false, 8), two, "sxtb w30, w1"),
        (forms::extend(false, false, 8), two, "uxtb w30, w1"),
        (forms::extend(true, false, 16), two, "sxth w30, w1"),
        (forms::extend(false, false, 16), two, "uxth w30, w1"),
        (forms::extend(true, true, 32), two, "sxtw x30, w1"),
        (forms::FCMP, &[X0, X1, X30], "fcmp s1, s30"),
        (forms::FCMP_ZERO.double(true), &[X0, X1], "fcmp d1, #0.0"),
        (forms::SINGLE_TO_DOUBLE, two, "fcvt d30, s1"),
        (forms::DOUBLE_TO_SINGLE, two, "fcvt s30, d1"),
        (forms::CLEAR_VECTOR, &[PReg::float(31)], "movi v31.2d, #0000000000000000"),
        (forms::COUNT_IN_BYTES, two, "cnt v30.8b, v1.8b"),
        (forms::SUM_BYTES, two, "addv b30, v1.8b"),
        (forms::sized(forms::LDAR, 1), two, "ldarb w30, [x1]"),
        (forms::sized(forms::LDAR, 8), two, "ldar x30, [x1]"),
        (forms::sized(forms::STLR, 2), two, "stlrh w30, [x1]"),
        (forms::sized(forms::STLR, 4), two, "stlr w30, [x1]"),
        (forms::sized(forms::LDAXR, 4), two, "ldaxr w30, [x1]"),
        (forms::sized(forms::STLXR, 8), three, "stlxr w2, x30, [x1]"),
        (forms::BR, &[X0, X1], "br x1"),
        (forms::BLR, &[X0, X30], "blr x30"),
        (forms::READ_THREAD_POINTER, &[X30], "mrs x30, tpidr_el0"),
        (forms::RET, &[], "ret"),
        (forms::NOP, &[], "nop"),
        (forms::BRK, &[], "brk #0"),
        (forms::FULL_FENCE, &[], "dmb ish"),
        (forms::LOAD_FENCE, &[], "dmb ishld"),
    ] {
        assert_eq!(text(word.of(registers)).to_lowercase(), expected);
    }
}

#[test]
fn shifts_by_every_count() {
    for (wide, r, width) in [(false, 'w', 32), (true, 'x', 64)] {
        for (shift, name) in [(Shift::Lsl, "lsl"), (Shift::Lsr, "lsr"), (Shift::Asr, "asr"), (Shift::Ror, "ror")] {
            assert_eq!(text(shift.by_register(wide).of(&[X0, X1, X2])), format!("{name} {r}0, {r}1, {r}2"));
            for count in 1..width {
                let registers = &[X0, X1, X1][..if shift == Shift::Ror { 3 } else { 2 }];
                let expected = format!("{name} {r}0, {r}1, {}", number(count.into()));
                assert_eq!(text(shift.by_constant(wide, count).of(registers)), expected);
            }
            for alu in [Alu::Add, Alu::Sub, Alu::And, Alu::Orr, Alu::Eor, Alu::Adds, Alu::Subs, Alu::Ands] {
                let expected = format!("{alu:?} {r}0, {r}1, {r}2, {name} #{}", width - 1).to_lowercase();
                assert!(
                    shift == Shift::Ror || text(alu.shifted(wide, shift, width - 1).of(&[X0, X1, X2])) == expected,
                    "{expected}"
                );
            }
        }
    }
}

#[test]
fn constants_of_sums() {
    let sum = |alu: Alu, wide, value| alu.immediate(wide, value).map(|word| text(word.of(&[X0, X1])));
    assert_eq!(sum(Alu::Add, true, 4095).unwrap(), "add x0, x1, #0xfff");
    assert_eq!(sum(Alu::Add, true, 4096).unwrap(), "add x0, x1, #1, lsl #12");
    assert_eq!(sum(Alu::Sub, false, 0xFF_F000).unwrap(), "sub w0, w1, #0xfff, lsl #12");
    assert_eq!(sum(Alu::Adds, true, -4095).unwrap(), "subs x0, x1, #0xfff");
    assert_eq!(sum(Alu::Subs, false, 0xFFFF_FFFF).unwrap(), "adds w0, w1, #1");
    assert_eq!(sum(Alu::Subs, true, 0).unwrap(), "subs x0, x1, #0");
    for value in [4097, -4097, 0x100_0000, -0x100_0000, 0xFFFF_FFFF, i64::MIN, i64::MAX] {
        assert_eq!(sum(Alu::Add, true, value), None);
    }
}

#[test]
fn exactly_the_bitmasks_fit() {
    for (wide, width, count) in [(false, 32, 1302), (true, 64, 5334)] {
        let mut masks = BTreeSet::new();
        for size in [2, 4, 8, 16, 32, 64].into_iter().filter(|&size| size <= width) {
            for (ones, rotation) in (1..size).flat_map(|ones| (0..size).map(move |rotation| (ones, rotation))) {
                masks.insert(
                    (0..width).filter(|bit| (bit + rotation) % size < ones).fold(0u64, |mask, bit| mask | 1 << bit),
                );
            }
        }
        assert_eq!(masks.len(), count);
        for &mask in &masks {
            let decoded = text(Alu::Eor.immediate(wide, mask as i64).unwrap().of(&[X0, X1]));
            assert!(decoded.starts_with("eor") && parse(decoded.rsplit(' ').next().unwrap()) == mask, "{decoded}");
            for neighbour in (0..width).map(|bit| mask ^ 1 << bit) {
                assert_eq!(Alu::And.immediate(wide, neighbour as i64).is_some(), masks.contains(&neighbour));
            }
        }
    }
    for (alu, name) in [(Alu::And, "and"), (Alu::Orr, "orr"), (Alu::Ands, "ands")] {
        assert_eq!(text(alu.immediate(true, 0xF0).unwrap().of(&[X0, X1])), format!("{name} x0, x1, #0xf0"));
    }
}

#[test]
fn any_constant_is_loaded() {
    const HALVES: [u64; 6] = [0, 1, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF];
    for choice in 0..HALVES.len().pow(4) {
        let value = (0..4).fold(0, |value, half| value << 16 | HALVES[choice / HALVES.len().pow(half) % HALVES.len()]);
        let (code, mut held) = (assembled(|asm| asm.load_constant(X0, value as i64)), 0);
        for line in code.split("; ") {
            let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
            let bits = parse(words.iter().find(|word| word.starts_with('#')).unwrap());
            let shift: u32 = words.get(4).map_or(0, |shift| shift[1..].parse().unwrap());
            held = match words[0] {
                "mov" | "orr" | "movz" => bits << shift,
                "movn" => !(bits << shift),
                "movk" => held & !(0xFFFF << shift) | bits << shift,
                _ => panic!("{code}"),
            } & if words[1] == "w0" { 0xFFFF_FFFF } else { u64::MAX };
        }
        assert_eq!(held, value, "{code}");
    }
    assert_eq!(assembled(|asm| asm.load_constant(X0, -2)), "mov x0, #-2");
    assert!(!assembled(|asm| asm.load_constant(X0, 0x5555_5555_5555_5555)).contains(';'));
}

#[test]
fn exactly_256_floats_fit() {
    for (is_double, shift) in [(false, 16), (true, 48)] {
        let fitting =
            (0..=0xFFFF).filter_map(|top: i64| Some((top << shift, forms::float_immediate(is_double, top << shift)?)));
        assert_eq!(fitting.clone().count(), 256);
        for (bits, word) in fitting {
            let value = if is_double { f64::from_bits(bits as u64) } else { f32::from_bits(bits as u32).into() };
            assert_eq!(text(word), format!("fmov {}0, #{value:.8}", if is_double { 'd' } else { 's' }));
            assert_eq!(forms::float_immediate(is_double, bits + 1), None);
        }
    }
}

#[test]
fn conditions() {
    use Cond::*;
    let names = |of: fn(Cond) -> Flags| {
        [Eq, Ne, Lt, Le, Gt, Ge, LtU, LeU, GtU, GeU]
            .map(|cond| text(Branch::on(of(cond)).by(0).unwrap())[2..4].to_owned())
    };
    assert_eq!(names(Flags::of_integers), ["eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"]);
    assert_eq!(names(Flags::of_floats), ["eq", "ne", "lo", "ls", "gt", "ge", "lt", "le", "hi", "hs"]);
    assert_eq!(text(Branch::on(Flags::OVERFLOW).by(0).unwrap()), "b.vs #0");
}

#[test]
fn loads_and_stores_at_the_edges_of_their_reach() {
    for (transfer, name, register) in [
        (Transfer::load(Access::I8), "ldrsb", 'w'),
        (Transfer::load(Access::U8), "ldrb", 'w'),
        (Transfer::load(Access::I16), "ldrsh", 'w'),
        (Transfer::load(Access::U16), "ldrh", 'w'),
        (Transfer::load(Access::I32), "ldr", 'w'),
        (Transfer::load(Access::Ref), "ldr", 'x'),
        (Transfer::load(Access::F32), "ldr", 's'),
        (Transfer::load(Access::F64), "ldr", 'd'),
        (Transfer::LOAD_VECTOR, "ldr", 'q'),
        (Transfer::store(Access::I8), "strb", 'w'),
        (Transfer::store(Access::I16), "strh", 'w'),
        (Transfer::store(Access::I32), "str", 'w'),
        (Transfer::store(Access::I64), "str", 'x'),
        (Transfer::store(Access::F32), "str", 's'),
        (Transfer::store(Access::F64), "str", 'd'),
        (Transfer::STORE_VECTOR, "str", 'q'),
    ] {
        let bytes = transfer.bytes as i32;
        let at = |offset| assembled(|asm| asm.transfer_at(transfer, X0, SP, offset));
        let (unscaled, last) = (name.replacen('r', "ur", 1), 4095 * bytes);
        assert_eq!(at(last), format!("{name} {register}0, [sp, {}]", number(last.into())));
        assert_eq!(at(-256), format!("{unscaled} {register}0, [sp, #-0x100]"));
        assert_eq!(at(255), format!("{} {register}0, [sp, #0xff]", if bytes == 1 { name } else { &unscaled }));
        assert_eq!(at(-257), format!("mov x16, #-0x101; {name} {register}0, [sp, x16]"));
        assert_eq!(
            at(last + bytes),
            format!("mov w16, {}; {name} {register}0, [sp, x16]", number((last + bytes).into()))
        );

        let updating = |offset, update| transfer.at(offset, update).map(|word| text(word.of(&[X0, X1])));
        assert_eq!(updating(-256, Update::Before).unwrap(), format!("{name} {register}0, [x1, #-0x100]!"));
        assert_eq!(updating(255, Update::After).unwrap(), format!("{name} {register}0, [x1], #0xff"));
        assert_eq!((updating(256, Update::After), updating(-257, Update::Before)), (None, None));
        let scaled = format!("{name} {register}0, [x1, x2, lsl #{}]", bytes.ilog2());
        assert_eq!(text(transfer.indexed(true).of(&[X0, X1, X2])), scaled);

        let pair = |units: i32, update| transfer.pair([X0, X30], SP, units * bytes, update).map(text);
        let head = format!("{}p {register}0, {register}30, [sp", &name[..2]);
        let [low, high] = [-64, 63].map(|units| number((units * bytes).into()));
        assert_eq!(pair(63, Update::Never), (bytes >= 4).then(|| format!("{head}, {high}]")));
        assert_eq!(pair(-64, Update::Before), (bytes >= 4).then(|| format!("{head}, {low}]!")));
        assert_eq!(pair(63, Update::After), (bytes >= 4).then(|| format!("{head}], {high}")));
        assert_eq!((pair(64, Update::Never), pair(-65, Update::Never)), (None, None));
    }
}

#[test]
fn an_indexed_address_never_leaves_a_pointer_in_a_scratch_register() {
    let address = |scale, offset| Address::Based { base: X1, index: Some((X2, scale)), offset };
    let load = |scale, offset| assembled(|asm| asm.transfer(Transfer::load(Access::I32), X0, address(scale, offset)));
    assert_eq!(load(4, 0), "ldr w0, [x1, x2, lsl #2]");
    assert_eq!(load(4, 16), "add x16, x2, #4; ldr w0, [x1, x16, lsl #2]");
    assert_eq!(load(1, -3), "sub x16, x2, #3; ldr w0, [x1, x16]");
    assert_eq!(load(8, 0), "lsl x16, x2, #3; ldr w0, [x1, x16]");
    assert_eq!(load(4, 6), "mov w16, #6; add x16, x16, x2, lsl #2; ldr w0, [x1, x16]");
    assert_eq!(assembled(|asm| asm.load_address(X0, address(8, 16))), "add x16, x2, #2; add x0, x1, x16, lsl #3");
    assert_eq!(assembled(|asm| asm.load_address(X0, Address::at(SP, 4097))), "mov w16, #0x1001; add x0, sp, x16");
}

#[test]
fn neighbours_pair_unless_one_depends_on_the_other() {
    let two = |transfer, [first, second]: [(PReg, i32); 2], between: fn(&mut Assembler)| {
        assembled(|asm| {
            asm.transfer_at(transfer, first.0, X1, first.1);
            between(asm);
            asm.transfer_at(transfer, second.0, X1, second.1);
        })
    };
    let (load, store) = (Transfer::LOAD_WORD, Transfer::STORE_WORD);
    assert_eq!(two(load, [(X0, 8), (X1, 16)], |_| {}), "ldp x0, x1, [x1, #8]");
    assert_eq!(two(load, [(X0, 16), (FP, 8)], |_| {}), "ldp x29, x0, [x1, #8]");
    assert_eq!(two(store, [(ZR, 504), (ZR, 512)], |_| {}), "stp xzr, xzr, [x1, #0x1f8]");
    for apart in [
        two(load, [(X1, 8), (X0, 16)], |_| {}),
        two(load, [(X0, 8), (X0, 16)], |_| {}),
        two(store, [(X0, 512), (X2, 520)], |_| {}),
        two(store, [(X0, 4), (X2, 12)], |_| {}),
        two(store, [(X0, 8), (X2, 24)], |_| {}),
        two(store, [(X0, 8), (X2, 16)], |asm| _ = asm.here()),
        two(store, [(X0, 8), (X2, 16)], |asm| asm.keep_apart()),
        two(store, [(X0, 8), (X2, 16)], |asm| asm.word(forms::FULL_FENCE)),
    ] {
        assert!(!apart.contains("p x"), "{apart}");
    }
}

#[test]
fn a_near_address_is_scaled_only_where_it_is_aligned() {
    for (address, expected, shift) in [(0x1008, "ldr x0, [x16]", 3), (0x1004, "add x16, x16, #0; ldr x0, [x16]", 0)] {
        let (mut asm, target) = (Assembler::with_state(State::default()), RelocationTarget::Near(address));
        asm.transfer(Transfer::LOAD_WORD, X0, Address::Relative(target));
        let done = asm.finish().unwrap();
        assert_eq!(decode(&done.code, 0), format!("adrp x16, #0; {expected}"));
        assert_eq!(
            done.relocations,
            [Relocation::Page21 { at: 0, target }, Relocation::PageOffset12 { at: 4, shift, target }]
        );
    }
}

/// The code of one reference to a label, with its offset and the label's. There are `gap` bytes between the two.
fn reference(gap: usize, is_forward: bool, refer: impl Fn(&mut Assembler, Label)) -> (String, i64, i64) {
    let mut asm = Assembler::with_state(State::default());
    let label = asm.here();
    asm.raw(&vec![0; if is_forward { 0 } else { gap }]);
    let start = asm.mark();
    refer(&mut asm, label);
    let end = asm.mark();
    if is_forward {
        asm.raw(&vec![0; gap]);
        asm.bind(label);
    }
    let done = asm.finish().unwrap();
    let (start, end) = (done.offset(start) as usize, done.offset(end) as usize);
    (decode(&done.code[start..end], start as u64), start as i64, done.label(label).into())
}

#[test]
fn a_branch_grows_just_past_its_reach() {
    for (branch, short, negated, reach) in [
        (Branch::on(Flags::EQUAL), "b.eq ", "b.ne ", 1 << 20),
        (Branch::if_zero(X30, true), "cbz x30, ", "cbnz x30, ", 1 << 20),
        (Branch::if_zero(X0, false).negated(), "cbnz w0, ", "cbz w0, ", 1 << 20),
        (Branch::if_clear(X0, 0), "tbz w0, #0, ", "tbnz w0, #0, ", 1 << 15),
        (Branch::if_clear(X30, 63).negated(), "tbnz x30, #0x3f, ", "tbz x30, #0x3f, ", 1 << 15),
    ] {
        for (gap, is_forward, fits) in
            [(reach - 8, true, true), (reach - 4, true, false), (reach, false, true), (reach + 4, false, false)]
        {
            let (code, at, label) = reference(gap, is_forward, |asm, label| asm.branch(branch, label));
            let long = format!("{negated}{}; b {}", number(at + 8), number(label));
            assert_eq!(code, if fits { format!("{short}{}", number(label)) } else { long });
        }
    }
    for (branch, name) in [(Branch::ALWAYS, "b"), (Branch::CALL, "bl")] {
        let reach = 1 << 27;
        let target = |bytes| branch.by(bytes).map(|word| decode(&word.0.to_le_bytes(), reach as u64));
        assert_eq!(target(-reach).unwrap(), format!("{name} #0"));
        assert_eq!(target(reach - 4).unwrap(), format!("{name} #0xffffffc"));
        assert_eq!((target(reach), target(-reach - 4)), (None, None));
    }
}

#[test]
fn the_address_of_a_label_is_made_at_any_distance() {
    let reach = 1 << 20;
    for (gap, is_forward, words) in [
        (reach - 8, true, 1),
        (reach - 4, true, 2),
        (reach, false, 1),
        (reach + 4, false, 2),
        (17 * reach + 12, false, 3),
    ] {
        let (code, _, label) = reference(gap, is_forward, |asm, label| asm.address_of_label(X0, label));
        let step = |line: &str| {
            let size = parse(line.split([' ', ',']).find(|word| word.starts_with('#')).unwrap()) as i64;
            (size << if line.ends_with("lsl #12") { 12 } else { 0 }) * if line.starts_with("sub") { -1 } else { 1 }
        };
        assert!(code.starts_with("adr x0"));
        assert_eq!((code.split("; ").count(), code.split("; ").map(step).sum::<i64>()), (words, label), "{code}");
    }
}
