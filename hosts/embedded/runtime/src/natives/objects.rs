//! Making objects, and asking the heap about them.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use heap::Generation;
use jit::host::object::ARRAY_ELEMENTS;
use loader::Class;

use crate::faults::{self, Fault, OrRaise};
use crate::object::Object;
use crate::world::lock;
use crate::{memory, runtime};

/// `Array.MaxLength`.
const MAX_LENGTH: u64 = 0x7fff_ffc7;

pub(crate) extern "C" fn new_object(class: Class) -> Object {
    memory::allocate(class, 0)
}

fn checked_length(length: i64) -> u32 {
    match u64::try_from(length) {
        Ok(length @ ..=MAX_LENGTH) => length as u32,
        Ok(_) => faults::raise(Fault::OutOfMemory, "Array dimensions exceeded supported range."),
        Err(_) => faults::raise(Fault::Overflow, ""),
    }
}

pub(crate) extern "C" fn new_array(class: Class, length: i64) -> Object {
    memory::allocate(class, checked_length(length))
}

/// The values lie in the caller's frame: each dimension's length, or its lower bound and then its length.
pub(crate) unsafe extern "C" fn new_multi_dimensional_array(class: Class, count: u32, values: *const i32) -> Object {
    let rank = (class.shape().base_bytes - ARRAY_ELEMENTS) as usize / size_of::<[i32; 2]>();
    // SAFETY: compiled code passes that many.
    let dimensions = unsafe { std::slice::from_raw_parts(values, count as usize) }.chunks(count as usize / rank);
    let dimensions = dimensions.map(|it| if let &[lower, length] = it { (lower, length) } else { (0, it[0]) });
    let lengths = dimensions.clone().map(|(_, length)| i64::from(checked_length(length.into())));
    let array = new_array(class, lengths.fold(1, i64::saturating_mul));
    for (index, (lower, length)) in dimensions.enumerate() {
        let lengths: *mut i32 = array.at(ARRAY_ELEMENTS);
        // SAFETY: the lengths and then the lower bounds fill the array's fixed part.
        unsafe { (*lengths.add(index), *lengths.add(rank + index)) = (length, lower) };
    }
    array
}

pub(crate) extern "C" fn exchange(slot: &AtomicUsize, value: Object) -> usize {
    let old = slot.swap(value.0, SeqCst);
    finish_interlocked(slot, value);
    old
}

pub(crate) extern "C" fn compare_exchange(slot: &AtomicUsize, value: Object, expected: Object) -> usize {
    let (Ok(old) | Err(old)) = slot.compare_exchange(expected.0, value.0, SeqCst, SeqCst);
    finish_interlocked(slot, value);
    old
}

/// `Interlocked` also orders the plain accesses after it, which Rust's atomics do only on x86-64.
fn finish_interlocked(slot: &AtomicUsize, value: Object) {
    if !cfg!(target_arch = "x86_64") {
        std::sync::atomic::fence(SeqCst);
    }
    memory::remember(slot.as_ptr().cast(), value);
}

pub(crate) extern "C" fn identity_hash(object: Object) -> u32 {
    static ISSUED: AtomicU32 = AtomicU32::new(1);
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let hash = &object.header()[1];
    if hash.load(Relaxed) == 0 {
        _ = hash.compare_exchange(
            0,
            (ISSUED.fetch_add(1, Relaxed).wrapping_mul(GOLDEN_RATIO) >> 1).max(1),
            Relaxed,
            Relaxed,
        );
    }
    hash.load(Relaxed)
}

pub(crate) extern "C" fn collect(generation: i32) {
    memory::collect(match generation {
        0 => Generation::Young,
        1 => Generation::Middle,
        _ => Generation::Old,
    });
}

/// By the numbers of `HeapStatistic`. A collection counts for its oldest generation only.
pub(crate) extern "C" fn heap_statistic(which: u32) -> u64 {
    let statistics = lock(&runtime().memory.heap).statistics();
    let [young, middle, old] = statistics.collections;
    [young - middle, middle - old, old, statistics.allocated_bytes, statistics.used_bytes as u64][which as usize]
}

pub(crate) extern "C" fn generation(object: Object) -> u32 {
    lock(&runtime().memory.heap).generation_of(object.0).unwrap_or(Generation::Old) as u32
}

pub(crate) unsafe extern "C" fn intern(text: Object) -> usize {
    // SAFETY: it is a string, and the loader reaches no safepoint.
    runtime().loader().literal(unsafe { text.characters() }).or_raise()
}
