//! Reads GC info back as the runtime does, one offset at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use jit::output::{CompiledMethod, GcLocation, GcRoot, TrackedRoot};
use proptest::collection::{btree_map, btree_set};
use proptest::prelude::*;

use super::gc_info::{base, encode};

#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Reader<'_> {
    fn bits(&mut self, count: u32) -> u32 {
        let start = self.position;
        self.position += count as usize;
        (start..self.position).map(|at| u32::from(self.bytes[at / 8] >> (at % 8) & 1) << (at - start)).sum()
    }

    fn flag(&mut self) -> bool {
        self.bits(1) == 1
    }

    fn groups(&mut self, base: u32) -> (i64, u32) {
        let (mut value, mut width) = (0, 0);
        loop {
            value |= i64::from(self.bits(base)) << width;
            width += base;
            if !self.flag() {
                return (value, width);
            }
        }
    }

    fn unsigned(&mut self, base: u32) -> u32 {
        self.groups(base).0 as u32
    }

    fn signed(&mut self, base: u32) -> i32 {
        let (value, width) = self.groups(base);
        (value << (64 - width) >> (64 - width)) as i32
    }

    fn slots(&mut self, count: u32, in_registers: bool) -> Vec<GcRoot> {
        let (mut number, mut flags) = (0, 1);
        let slot = |_| {
            assert!(in_registers || self.bits(2) == 2);
            match (flags, in_registers) {
                (0, true) => number += self.unsigned(base::REGISTER_DELTA) as i32 + 1,
                (0, false) => number += self.unsigned(base::FRAME_SLOT_DELTA) as i32,
                (_, true) => (number, flags) = (self.unsigned(base::REGISTER) as i32, self.bits(2)),
                (_, false) => (number, flags) = (self.signed(base::FRAME_SLOT), self.bits(2)),
            }
            let location =
                if in_registers { GcLocation::Register(number as u8) } else { GcLocation::Frame(number * 8) };
            GcRoot { location, interior: flags & 1 != 0, pinned: flags & 2 != 0 }
        };
        (0..count).map(slot).collect()
    }

    fn slot_set(&mut self, count: u32) -> Vec<u32> {
        if !self.flag() {
            return (0..count).filter(|_| self.flag()).collect();
        }
        assert!(!self.flag());
        let (mut members, mut next, mut in_run) = (Vec::new(), self.unsigned(base::SKIP), true);
        while next < count {
            let end = next + 1 + self.unsigned(if in_run { base::RUN } else { base::SKIP });
            members.extend((next..end).filter(|_| in_run));
            (next, in_run) = (end, !in_run);
        }
        assert_eq!(next, count);
        members
    }
}

struct Decoded<'a> {
    flags: u32,
    code_length: u32,
    prolog_and_context: Option<(u32, i32)>,
    frame_register: Option<u8>,
    outgoing_bytes: u32,
    interruptible: Vec<Range<u32>>,
    tracked: Vec<GcRoot>,
    untracked: Vec<GcRoot>,
    lifetimes: Reader<'a>,
}

fn decode(bytes: &[u8]) -> Decoded<'_> {
    let mut reader = Reader { bytes, position: 0 };
    assert!(reader.flag());
    let flags = reader.bits(10);
    let code_length = reader.unsigned(base::CODE_LENGTH);
    let prolog_and_context =
        (flags & 0x30 != 0).then(|| (reader.unsigned(base::PROLOG_SIZE) + 1, reader.signed(base::FRAME_SLOT) * 8));
    let frame_register = (flags & 0x40 != 0).then(|| reader.unsigned(base::FRAME_REGISTER) as u8 ^ 5);
    let outgoing_bytes = reader.unsigned(base::OUTGOING_AREA) * 8;
    assert_eq!(reader.unsigned(base::SAFE_POINT_COUNT), 0);
    let mut interruptible: Vec<Range<u32>> = Vec::new();
    for _ in 0..reader.unsigned(base::RANGE_COUNT) {
        let start = interruptible.last().map_or(0, |range| range.end) + reader.unsigned(base::RANGE);
        interruptible.push(start..start + reader.unsigned(base::RANGE) + 1);
    }
    let registers = if reader.flag() { reader.unsigned(base::REGISTER_COUNT) } else { 0 };
    let (frame_slots, untracked) = match reader.flag() {
        true => (reader.unsigned(base::FRAME_SLOT_COUNT), reader.unsigned(base::UNTRACKED_COUNT)),
        false => (0, 0),
    };
    let tracked = [reader.slots(registers, true), reader.slots(frame_slots, false)].concat();
    let untracked = reader.slots(untracked, false);
    Decoded {
        flags,
        code_length,
        prolog_and_context,
        frame_register,
        outgoing_bytes,
        interruptible,
        tracked,
        untracked,
        lifetimes: reader,
    }
}

impl Decoded<'_> {
    fn tracked_at(&self, offset: u32) -> BTreeSet<GcRoot> {
        let mut live = BTreeSet::new();
        if self.tracked.is_empty() {
            return live;
        }
        let bytes_below = |limit: u32| {
            self.interruptible.iter().map(|range| (range.start..range.end.min(limit)).len()).sum::<usize>()
        };
        let (offset, chunk_count) = (bytes_below(offset), bytes_below(u32::MAX).div_ceil(64));
        let mut reader = self.lifetimes;
        let width = reader.unsigned(base::POINTER_WIDTH);
        let pointers: Vec<u32> = (0..chunk_count).map(|_| reader.bits(width)).collect();
        let Some(chunk) = pointers[..=offset / 64].iter().rposition(|&pointer| pointer != 0) else { return live };
        reader.position = reader.position.next_multiple_of(8) + pointers[chunk] as usize - 1;
        let slots = reader.slot_set(self.tracked.len() as u32);
        let final_states: Vec<bool> = slots.iter().map(|_| reader.flag()).collect();
        for (slot, mut is_live) in slots.into_iter().zip(final_states) {
            while reader.flag() {
                is_live ^= chunk * 64 + reader.bits(6) as usize > offset;
            }
            live.extend(is_live.then_some(self.tracked[slot as usize]));
        }
        live
    }
}

fn root(location: GcLocation) -> GcRoot {
    GcRoot { location, interior: false, pinned: false }
}

/// Ties the reader to the real format: the runtime's own JIT wrote these bytes, for a shared generic method with a
/// 23-byte prolog that keeps its context at `[rbp-32]` and `this` at `[rbp-40]`.
#[test]
fn the_reader_understands_the_runtimes_own_jit() {
    let hex = "e1e11cc0e201e02e5f02021910403e177401121c77aac3208f8c0020fa7093371442ec510d57c28b6cdc39ae92f48ddbe06ae0\
               c5e1225bd6b8b8089701e451b06fc9051d05098a0505e11d7c6d4bfa25354c7d4d01";
    let bytes: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    let decoded = decode(&bytes);
    assert_eq!((decoded.flags, decoded.code_length), (0xf0, 412));
    assert_eq!((decoded.prolog_and_context, decoded.frame_register), (Some((23, -32)), Some(5)));
    // Each range runs from the end of a prolog to the end of the `add rsp` of its epilog.
    assert_eq!(decoded.interruptible, [0x17..0x137, 0x13f..0x188, 0x18a..0x19b]);
    // The first byte after a funclet's prolog has the exception in rdi, and the next instruction copies it to rbx.
    assert!(decoded.tracked_at(0x13f).contains(&root(GcLocation::Register(7))));
    assert!(!decoded.tracked_at(0x13f).contains(&root(GcLocation::Register(3))));
    assert!(decoded.tracked_at(0x142).contains(&root(GcLocation::Register(3))));
}

#[test]
fn a_leaf_with_no_frame() {
    let mut method = CompiledMethod::default();
    method.code = vec![0xc3];
    let bytes = encode(&method, None);
    let decoded = decode(&bytes);
    assert_eq!((decoded.flags, decoded.code_length, decoded.frame_register), (0, 1, None));
    assert!(decoded.interruptible.is_empty() && decoded.tracked.is_empty() && decoded.untracked.is_empty());
}

const CODE_LENGTH: u32 = 400;

fn ranges(most: usize) -> impl Strategy<Value = Vec<Range<u32>>> {
    btree_set(0..=CODE_LENGTH, 0..2 * most)
        .prop_map(|bounds| Vec::from_iter(bounds).chunks_exact(2).map(|pair| pair[0]..pair[1]).collect())
}

fn roots(location: impl Strategy<Value = GcLocation>) -> impl Strategy<Value = GcRoot> {
    (location, prop::bool::weighted(0.3), prop::bool::weighted(0.2)).prop_map(|(location, interior, pinned)| GcRoot {
        location,
        interior,
        pinned,
    })
}

fn frame_slots() -> impl Strategy<Value = GcLocation> {
    prop_oneof![-70..70, -100_000..100_000].prop_map(|word| GcLocation::Frame(word * 8))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_interruptible_byte_has_exactly_its_roots(
        interruptible in ranges(6),
        tracked in btree_map(roots(prop_oneof![(0..16u8).prop_map(GcLocation::Register), frame_slots()]), ranges(4), 0..70),
        untracked in btree_set(roots(frame_slots()), 0..6),
        outgoing_words in 0..40u32,
    ) {
        let mut method = CompiledMethod::default();
        method.code = vec![0; CODE_LENGTH as usize];
        method.frame.register = Some(5);
        method.frame.outgoing_bytes = outgoing_words * 8;
        method.gc.interruptible = interruptible.clone();
        method.gc.untracked = untracked.iter().copied().collect();
        method.gc.tracked = tracked.iter().map(|(&root, live)| TrackedRoot { root, live: live.clone() }).collect();

        let bytes = encode(&method, None);
        let decoded = decode(&bytes);
        prop_assert_eq!((decoded.code_length, decoded.outgoing_bytes), (CODE_LENGTH, outgoing_words * 8));
        prop_assert_eq!(&decoded.interruptible, &interruptible);
        prop_assert_eq!(BTreeSet::from_iter(decoded.untracked.iter().copied()), untracked);
        for offset in interruptible.into_iter().flatten() {
            let expected = tracked.iter().filter(|(_, live)| live.iter().any(|range| range.contains(&offset)));
            prop_assert_eq!(decoded.tracked_at(offset), expected.map(|(&root, _)| root).collect(), "at {}", offset);
        }
    }
}
