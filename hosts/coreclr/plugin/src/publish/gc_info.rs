//! GC info, version 4, for x86-64, always fully interruptible.
//!
//! It is a header, the interruptible ranges, a table of slots, and the lifetimes of the tracked slots. Lifetimes count
//! only interruptible bytes, and come in chunks of 64. A chunk in which nothing changes is left out.

use std::ops::Range;

use jit::output::{CompiledMethod, GcLocation, GcRoot, TrackedRoot};

use super::bits::BitWriter;

/// The widths of the groups in which each kind of number is written.
pub(super) mod base {
    pub const CODE_LENGTH: u32 = 8;
    pub const PROLOG_SIZE: u32 = 5;
    pub const FRAME_REGISTER: u32 = 3;
    pub const OUTGOING_AREA: u32 = 3;
    pub const SAFE_POINT_COUNT: u32 = 2;
    pub const RANGE_COUNT: u32 = 1;
    pub const RANGE: u32 = 6;
    pub const REGISTER_COUNT: u32 = 2;
    pub const FRAME_SLOT_COUNT: u32 = 2;
    pub const UNTRACKED_COUNT: u32 = 1;
    pub const REGISTER: u32 = 3;
    pub const REGISTER_DELTA: u32 = 2;
    pub const FRAME_SLOT: u32 = 6;
    pub const FRAME_SLOT_DELTA: u32 = 4;
    pub const POINTER_WIDTH: u32 = 3;
    pub const SKIP: u32 = 4;
    pub const RUN: u32 = 2;
}

const CHUNK_BITS: u32 = 6;
const HAS_FRAME_REGISTER: u32 = 0x40;
const REPORT_ONLY_LEAF: u32 = 0x80;
const RELATIVE_TO_FRAME_REGISTER: u32 = 2;
const RBP: u32 = 5;

/// What the generic context is. The values are flags of the header.
#[derive(Clone, Copy)]
pub enum ContextKind {
    Class = 0x10,
    Method = 0x20,
    This = 0x30,
}

pub fn encode(method: &CompiledMethod, context: Option<ContextKind>) -> Vec<u8> {
    let mut tracked: Vec<&TrackedRoot> = method.gc.tracked.iter().collect();
    tracked.sort_unstable_by_key(|tracked| table_order(&tracked.root));
    let mut untracked = method.gc.untracked.clone();
    untracked.sort_unstable_by_key(table_order);
    let lifetimes = Lifetimes::new(&method.gc.interruptible, &tracked);

    let has_frame_slots = !untracked.is_empty() || lifetimes.roots.last().is_some_and(|root| !is_register(root));
    assert!(!has_frame_slots || method.frame.register.is_some(), "a frame with references has a register");

    let mut out = BitWriter::default();
    write_header(&mut out, method, context);
    write_ranges(&mut out, &method.gc.interruptible);
    write_slot_table(&mut out, &lifetimes.roots, &untracked);
    if lifetimes.roots.is_empty() {
        return out.finish();
    }
    let (pointers, chunks) = lifetimes.chunks();
    let width = pointers.iter().max().map_or(0, |largest| u32::BITS - largest.leading_zeros());
    out.unsigned(width, base::POINTER_WIDTH);
    pointers.iter().for_each(|&pointer| out.write(pointer, width));
    let mut bytes = out.finish();
    bytes.extend(chunks);
    bytes
}

fn write_header(out: &mut BitWriter, method: &CompiledMethod, context: Option<ContextKind>) {
    let frame = &method.frame;
    let context = frame.generic_context.map(|offset| (offset, context.expect("only shared code has a context")));
    let mut flags = context.map_or(0, |(_, kind)| kind as u32);
    if frame.register.is_some() {
        flags |= HAS_FRAME_REGISTER;
    }
    if method.funclets.len() > 1 {
        flags |= REPORT_ONLY_LEAF;
    }
    // The slim header has no place for interruptible ranges.
    out.flag(true);
    out.write(flags, 10);
    out.unsigned(method.code.len() as u32, base::CODE_LENGTH);
    if let Some((offset, _)) = context {
        out.unsigned(method.funclets[0].prolog_size - 1, base::PROLOG_SIZE);
        out.signed(words(offset), base::FRAME_SLOT);
    }
    if let Some(register) = frame.register {
        out.unsigned(u32::from(register) ^ RBP, base::FRAME_REGISTER);
    }
    out.unsigned(frame.outgoing_bytes / 8, base::OUTGOING_AREA);
    out.unsigned(0, base::SAFE_POINT_COUNT);
}

fn write_ranges(out: &mut BitWriter, ranges: &[Range<u32>]) {
    out.unsigned(ranges.len() as u32, base::RANGE_COUNT);
    let mut previous_end = 0;
    for range in ranges {
        assert!(previous_end <= range.start && !range.is_empty(), "interruptible ranges are sorted and not empty");
        out.unsigned(range.start - previous_end, base::RANGE);
        out.unsigned(range.end - range.start - 1, base::RANGE);
        previous_end = range.end;
    }
}

fn words(offset: i32) -> i32 {
    assert!(offset % 8 == 0, "a reference in the frame is aligned");
    offset / 8
}

fn is_register(root: &GcRoot) -> bool {
    matches!(root.location, GcLocation::Register(_))
}

fn slot_flags(root: &GcRoot) -> u32 {
    u32::from(root.interior) | u32::from(root.pinned) << 1
}

/// Registers come first. Within each kind, all that follow a slot with no flags have none and are written as rising
/// differences, so those with flags go before them.
fn table_order(root: &GcRoot) -> (bool, bool, GcLocation) {
    (!is_register(root), slot_flags(root) == 0, root.location)
}

fn write_slot_table(out: &mut BitWriter, tracked: &[GcRoot], untracked: &[GcRoot]) {
    assert!(!untracked.iter().any(is_register), "registers are tracked");
    let (registers, frame_slots) = tracked.split_at(tracked.partition_point(is_register));
    out.flag(!registers.is_empty());
    if !registers.is_empty() {
        out.unsigned(registers.len() as u32, base::REGISTER_COUNT);
    }
    let has_frame_slots = !frame_slots.is_empty() || !untracked.is_empty();
    out.flag(has_frame_slots);
    if has_frame_slots {
        out.unsigned(frame_slots.len() as u32, base::FRAME_SLOT_COUNT);
        out.unsigned(untracked.len() as u32, base::UNTRACKED_COUNT);
    }
    for slots in [registers, frame_slots, untracked] {
        write_slots(out, slots);
    }
}

fn write_slots(out: &mut BitWriter, slots: &[GcRoot]) {
    let mut previous_without_flags = None;
    for root in slots {
        let number = match root.location {
            GcLocation::Register(register) => register.into(),
            GcLocation::Frame(offset) => {
                out.write(RELATIVE_TO_FRAME_REGISTER, 2);
                words(offset)
            }
        };
        // The collector would move an object twice for a slot that is listed twice.
        assert!(previous_without_flags != Some(number), "each root appears once");
        match (previous_without_flags, is_register(root)) {
            (Some(previous), true) => out.unsigned((number - previous - 1) as u32, base::REGISTER_DELTA),
            (Some(previous), false) => out.unsigned((number - previous) as u32, base::FRAME_SLOT_DELTA),
            (None, true) => out.unsigned(number as u32, base::REGISTER),
            (None, false) => out.signed(number, base::FRAME_SLOT),
        }
        if previous_without_flags.is_none() {
            out.write(slot_flags(root), 2);
        }
        previous_without_flags = (slot_flags(root) == 0).then_some(number);
    }
}

/// A slot turns live or dead.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Transition(u64);

impl Transition {
    /// Packed so that they sort by chunk, then slot, then offset.
    fn new(offset: u32, slot: u32) -> Self {
        Self(u64::from(offset >> CHUNK_BITS) << 38 | u64::from(slot) << CHUNK_BITS | u64::from(offset % 64))
    }

    fn chunk(self) -> usize {
        (self.0 >> 38) as usize
    }

    fn slot(self) -> u32 {
        (self.0 >> CHUNK_BITS) as u32
    }

    fn offset_in_chunk(self) -> u32 {
        (self.0 % 64) as u32
    }
}

struct Lifetimes {
    /// The tracked roots that are live at some interruptible byte. A slot is an index into this.
    roots: Vec<GcRoot>,
    transitions: Vec<Transition>,
    interruptible_bytes: u32,
}

impl Lifetimes {
    fn new(interruptible: &[Range<u32>], tracked: &[&TrackedRoot]) -> Self {
        let mut bytes_before = vec![0];
        for range in interruptible {
            bytes_before.push(bytes_before[bytes_before.len() - 1] + range.len() as u32);
        }
        let interruptible_bytes = bytes_before[interruptible.len()];
        let squeeze = |offset: u32| {
            let index = interruptible.partition_point(|range| range.end <= offset);
            bytes_before[index] + interruptible.get(index).map_or(0, |range| offset.saturating_sub(range.start))
        };

        let mut roots = Vec::with_capacity(tracked.len());
        let mut transitions = Vec::with_capacity(tracked.iter().map(|tracked| 2 * tracked.live.len()).sum());
        for TrackedRoot { root, live } in tracked {
            let (slot, first) = (roots.len() as u32, transitions.len());
            let offsets = live.iter().flat_map(|range| [range.start, range.end]).map(squeeze);
            for offset in offsets.take_while(|&offset| offset < interruptible_bytes) {
                // Two that only uninterruptible code separates cancel out.
                let transition = Transition::new(offset, slot);
                if transitions.pop_if(|last| *last == transition).is_none() {
                    transitions.push(transition);
                }
            }
            if transitions.len() > first {
                roots.push(*root);
            }
        }
        transitions.sort_unstable();
        Self { roots, transitions, interruptible_bytes }
    }

    /// For each chunk, one more than its position in the bits that are returned too, or zero if it is left out.
    fn chunks(&self) -> (Vec<u32>, Vec<u8>) {
        let mut pointers = vec![0; self.interruptible_bytes.div_ceil(1 << CHUNK_BITS) as usize];
        let mut out = BitWriter::default();
        let mut is_live = vec![false; self.roots.len()];
        // The slots that are live at the start of the chunk or change in it, in order.
        let mut involved: Vec<u32> = Vec::new();
        for transitions in self.transitions.chunk_by(|a, b| a.chunk() == b.chunk()) {
            involved.retain(|&slot| is_live[slot as usize]);
            for transition in transitions {
                involved.push(transition.slot());
                is_live[transition.slot() as usize] ^= true;
            }
            involved.sort();
            involved.dedup();

            pointers[transitions[0].chunk()] = out.position() + 1;
            write_slot_set(&mut out, &involved, self.roots.len() as u32);
            // The runtime starts from the state at the chunk's end, and undoes the transitions past its offset.
            involved.iter().for_each(|&slot| out.flag(is_live[slot as usize]));
            let mut rest = transitions.iter().filter(|transition| transition.offset_in_chunk() != 0).peekable();
            for &slot in &involved {
                while let Some(transition) = rest.next_if(|transition| transition.slot() == slot) {
                    out.write(1 | transition.offset_in_chunk() << 1, 1 + CHUNK_BITS);
                }
                out.flag(false);
            }
        }
        (pointers, out.finish())
    }
}

/// One bit for each slot where they are few, or else runs, so that the size does not grow with slots times chunks.
fn write_slot_set(out: &mut BitWriter, members: &[u32], slot_count: u32) {
    if slot_count <= 32 {
        out.flag(false);
        out.write(members.iter().map(|slot| 1 << slot).sum(), slot_count);
        return;
    }
    // Runs, of which the first is one of slots to skip. Only that one can be empty, so the others are stored less one.
    out.write(0b01, 2);
    let mut next = 0;
    for run in members.chunk_by(|a, b| a + 1 == *b) {
        out.unsigned(run[0] - next - u32::from(next > 0), base::SKIP);
        out.unsigned(run.len() as u32 - 1, base::RUN);
        next = run[0] + run.len() as u32;
    }
    if next < slot_count {
        out.unsigned(slot_count - next - 1, base::SKIP);
    }
}
