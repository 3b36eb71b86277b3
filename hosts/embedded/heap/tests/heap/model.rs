//! Seeded programs that do the same to the heap and to a shadow graph, which must then agree.

use std::collections::HashMap;

use fastrand::Rng;
use thrujit_heap::{Generation, HEADER_BYTES, Shape};

use crate::mutator::*;

/// An index into the shadow graph. Each object carries its own in its header.
type Id = usize;

/// Stands for a string literal.
static FOREIGN: [usize; 2] = [0; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Null,
    Foreign,
    Object(Id),
}

struct Shadow {
    shape: &'static Shape,
    count: u32,
    /// The offset of each reference, and what it holds.
    slots: Vec<(usize, Target)>,
}

impl Shadow {
    fn new(shape: &'static Shape, count: u32) -> Shadow {
        // SAFETY: the shapes are made of static slices.
        let offsets = unsafe { std::slice::from_raw_parts(shape.references, shape.reference_count) };
        let bases = match shape.element_bytes {
            _ if offsets.is_empty() => vec![],
            0 => vec![0],
            stride => (0..count).map(|index| shape.base_bytes + index * stride).collect(),
        };
        let slots = bases.iter().flat_map(|base| offsets.iter().map(move |at| ((base + at) as usize, Target::Null)));
        Shadow { shape, count, slots: slots.collect() }
    }

    /// From the reference.
    fn end(&self) -> usize {
        self.shape.bytes(self.count) - HEADER_BYTES
    }

    /// The offsets of the words that hold plain data.
    fn data(&self) -> impl Iterator<Item = usize> {
        let is_data = |offset: &usize| self.slots.binary_search_by_key(offset, |slot| slot.0).is_err();
        (16..self.end()).step_by(8).filter(is_data)
    }
}

struct Model {
    real: Mutator,
    random: Rng,
    objects: Vec<Shadow>,
    /// Each with its distance from the reference.
    roots: [(Target, usize); ROOTS],
    pinned_at: [Option<usize>; ROOTS],
    limit: usize,
    refusals: usize,
}

fn data_word(id: Id, offset: usize) -> usize {
    id << 32 | offset
}

impl Model {
    fn new(seed: u64, limit: usize, stress: bool) -> Model {
        Model {
            real: Mutator::new(limit, stress),
            random: Rng::with_seed(seed),
            objects: Vec::new(),
            roots: [(Target::Null, 0); ROOTS],
            pinned_at: [None; ROOTS],
            limit,
            refusals: 0,
        }
    }

    fn pick(&mut self) -> (Target, usize) {
        let root = self.random.usize(..ROOTS);
        (self.roots[root].0, self.real.roots[root].value - self.roots[root].1)
    }

    fn pick_with_slots(&mut self) -> Option<(Id, usize)> {
        let (Target::Object(id), reference) = self.pick() else { return None };
        (!self.objects[id].slots.is_empty()).then_some((id, reference))
    }

    /// Overwrites some root, at times with a pinned or an interior pointer.
    fn hold(&mut self, target: Target, reference: usize) {
        // The first roots change rarely, so what hangs from them grows old.
        let root = (0..3).fold(0, |root, _| self.random.usize(..ROOTS).max(root));
        let (interior, pinned) = (self.random.u8(..3) == 0, self.random.u8(..12) == 0);
        let offset = match target {
            Target::Object(id) if interior && self.random.bool() => self.objects[id].end(),
            Target::Object(id) if interior => self.random.usize(..self.objects[id].end()),
            _ => 0,
        };
        self.roots[root] = (target, offset);
        self.pinned_at[root] = pinned.then_some(reference + offset);
        self.real.roots[root] = Slot { value: reference + offset, interior, pinned };
    }

    fn allocate(&mut self) {
        let shape = self.random.choice([&EMPTY, &NODE, &NODE, &NODE, &REFERENCES, &STRUCTS, &BYTES, &STRING]).unwrap();
        let most_bytes = match self.random.u8(..) {
            0 => 600_000,
            1..=12 => 6000,
            _ => 100,
        };
        let count = self.random.u32(..most_bytes).checked_div(shape.element_bytes).unwrap_or(0);
        let (id, shadow) = (self.objects.len(), Shadow::new(shape, count));
        self.real.thread = self.random.usize(..2);
        let Some(object) = self.real.try_new_object(shape, count) else { return self.refused(shape.bytes(count)) };
        assert_eq!(read(object - HEADER_BYTES), 0);
        assert!((16..shadow.end()).step_by(8).all(|offset| read(object + offset) == 0), "a new object is zero");
        write_raw(object - HEADER_BYTES, id);
        shadow.data().for_each(|offset| write_raw(object + offset, data_word(id, offset)));
        self.objects.push(shadow);
        self.hold(Target::Object(id), object);
    }

    fn refused(&mut self, bytes: usize) {
        let live = self.compare(true);
        // Pins cut the free memory into pieces, and the largest is at least their mean.
        let pieces = 1 + self.pinned_at.iter().flatten().count();
        assert!((self.limit - live) / pieces < bytes + (16 << 10), "{bytes} bytes refused with {live} live");
        self.refusals += 1;
        (self.roots, self.pinned_at, self.real.roots) =
            ([(Target::Null, 0); ROOTS], [None; ROOTS], [Slot::default(); ROOTS]);
    }

    fn store(&mut self) {
        let (Some((id, object)), (target, value)) = (self.pick_with_slots(), self.pick()) else { return };
        let slots = &mut self.objects[id].slots;
        let index = self.random.usize(..slots.len());
        slots[index].1 = target;
        self.real.write(object + slots[index].0, value);
    }

    fn load(&mut self) {
        let Some((id, object)) = self.pick_with_slots() else { return };
        let slots = &self.objects[id].slots;
        let mut from_any = slots[self.random.usize(..slots.len())..].iter();
        if let Some(&(offset, target)) = from_any.find(|slot| slot.1 != Target::Null) {
            self.hold(target, read(object + offset));
        }
    }

    /// Fills a stretch of slots with no barrier, and then records it as one range.
    fn fill(&mut self) {
        let (Some((id, object)), (target, value)) = (self.pick_with_slots(), self.pick()) else { return };
        let slots = &mut self.objects[id].slots;
        let first = self.random.usize(..slots.len());
        let last = self.random.usize(first..slots.len().min(first + 200));
        for slot in &mut slots[first..=last] {
            slot.1 = target;
            write_raw(object + slot.0, value);
        }
        self.real.barrier.record_range(object + slots[first].0, slots[last].0 - slots[first].0 + 8);
    }

    fn step(&mut self) {
        match self.random.u16(..974) {
            0..400 => self.allocate(),
            400..800 => self.store(),
            800..900 => self.load(),
            900..940 => self.fill(),
            940..960 => self.hold(Target::Null, 0),
            960..970 => self.hold(Target::Foreign, &raw const FOREIGN[1] as usize),
            _ => {
                let generations = [Generation::Young, Generation::Young, Generation::Middle, Generation::Old];
                let generation = self.random.choice(generations).unwrap();
                self.real.collect(generation);
                self.compare(generation == Generation::Old);
            }
        }
    }

    /// Returns the bytes that are reachable. Straight after a full collection, the heap must hold no more.
    fn compare(&mut self, is_exact: bool) -> usize {
        self.real.verify().unwrap();
        let mut pending = Vec::new();
        for ((slot, &(target, offset)), pinned_at) in self.real.roots.iter().zip(&self.roots).zip(self.pinned_at) {
            assert!(pinned_at.is_none_or(|address| address == slot.value), "a pinned object has moved");
            pending.push((target, slot.value - offset));
        }
        let (mut places, mut live) = (HashMap::new(), 0);
        while let Some((target, object)) = pending.pop() {
            let Target::Object(id) = target else {
                assert_eq!(object, if target == Target::Null { 0 } else { &raw const FOREIGN[1] as usize });
                continue;
            };
            if let Some(known) = places.insert(id, object) {
                assert_eq!(known, object, "object {id} is in two places");
                continue;
            }
            let shadow = &self.objects[id];
            assert_eq!([read(object - HEADER_BYTES), read(object)], [id, std::ptr::from_ref(shadow.shape) as usize]);
            assert!(shadow.shape.element_bytes == 0 || read(object + 8) == shadow.count as usize);
            assert!(shadow.data().all(|offset| read(object + offset) == data_word(id, offset)));
            pending.extend(shadow.slots.iter().map(|&(offset, target)| (target, read(object + offset))));
            live += shadow.shape.bytes(shadow.count);
        }
        let kept = self.real.heap.statistics().used_bytes;
        assert!(if is_exact { kept == live } else { kept >= live }, "{kept} bytes are kept, and {live} live");
        live
    }
}

/// Returns how often the heap was full.
fn run(seeds: std::ops::Range<u64>, steps: usize, limit: usize, stress: bool) -> usize {
    let refusals = seeds.map(|seed| {
        println!("seed {seed}");
        let mut model = Model::new(seed, limit, stress);
        (0..steps).for_each(|_| model.step());
        model.compare(false);
        model.refusals
    });
    refusals.sum()
}

#[test]
fn with_room_to_spare() {
    assert_eq!(run(0..12, 20_000, 256 << 20, false), 0);
}

#[test]
fn at_the_limit() {
    assert!(run(100..112, 20_000, 1 << 20, false) > 0);
}

#[test]
fn under_stress() {
    assert_eq!(run(200..206, 10_000, 64 << 20, true), 0);
}
