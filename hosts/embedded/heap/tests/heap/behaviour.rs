//! What a random program would show only by chance, or not at all.

use thrujit_heap::Generation::{Middle, Old, Young};
use thrujit_heap::{Corruption, Heap, Options, SetupError};

use crate::mutator::*;

const MIB: usize = 1 << 20;

#[test]
fn a_limit_out_of_range_is_refused() {
    for limit in [0, MIB - 1, usize::MAX] {
        assert!(matches!(Heap::new(Options { limit, stress: false }), Err(SetupError::Limit(_))));
    }
}

#[test]
fn a_survivor_ages_by_one_generation_when_its_own_is_collected() {
    let mut mutator = Mutator::new(MIB, false);
    mutator.push_node(0, 7);
    let ages = [Old, Young, Middle, Old].map(|generation| {
        mutator.collect(generation);
        mutator.heap.generation_of(mutator.roots[0].value).unwrap()
    });
    assert_eq!(ages, [Middle, Middle, Old, Old]);
    assert_eq!(mutator.heap.generation_of(0), None);
    let statistics = mutator.heap.statistics();
    assert_eq!((statistics.collections, statistics.allocated_bytes, statistics.live_bytes), ([4, 3, 2], 40, 40));
}

#[test]
fn a_list_fills_the_heap_to_its_limit_and_the_heap_recovers() {
    let mut mutator = Mutator::new(40 * MIB, false);
    let count = (0..).take_while(|&number| mutator.push_node(0, number)).count();
    assert!((MIB - 1..=MIB).contains(&count), "{count} nodes of 40 bytes");
    assert!(mutator.numbers(0).eq((0..count).rev()));
    mutator.roots[0].value = 0;
    assert!(mutator.try_new_object(&BYTES, 39 * MIB as u32).is_some());
    assert_eq!(mutator.try_new_object(&STRUCTS, u32::MAX), None);
}

#[test]
fn a_pointer_just_past_an_object_keeps_it_and_not_the_next() {
    let mut mutator = Mutator::new(MIB, false);
    let [first, array, _] = [8, 24, 400].map(|count| mutator.new_object(&BYTES, count));
    mutator.roots[0] = Slot { value: array + 16 + 24, interior: true, pinned: false };
    mutator.collect(Young);
    assert_eq!((mutator.roots[0].value, read(first + 8)), (first + 16 + 24, 24));
    assert_eq!(mutator.heap.statistics().live_bytes, BYTES.bytes(24));
}

#[test]
fn pinning_each_new_object_does_not_use_up_the_heap() {
    let mut mutator = Mutator::new(64 * MIB, false);
    let start = mutator.new_object(&EMPTY, 0);
    for _ in 0..500_000 {
        let value = mutator.new_object(&BYTES, 1000);
        mutator.roots[0] = Slot { value, interior: false, pinned: true };
        assert!(value < start + 4 * MIB);
    }
}

#[test]
fn the_memory_below_a_lasting_pin_is_used_again() {
    let mut mutator = Mutator::new(8 * MIB, false);
    mutator.roots[1].value = mutator.new_object(&BYTES, 7 * MIB as u32);
    mutator.roots[2] = Slot { value: mutator.new_object(&EMPTY, 0), interior: false, pinned: true };
    mutator.roots[1].value = 0;
    let count = (0..).take_while(|&number| mutator.push_node(0, number)).count();
    assert!(count * 40 > 8 * MIB - (16 << 10), "{count} nodes");
}

#[test]
fn a_full_collection_gives_memory_back() {
    use std::os::unix::fs::FileExt;
    let is_resident = |address: usize| {
        let mut entry = [0; 8];
        let page_bytes = std::process::Command::new("getconf").arg("PAGESIZE").output().unwrap().stdout;
        let page = address / String::from_utf8(page_bytes).unwrap().trim().parse::<usize>().unwrap();
        std::fs::File::open("/proc/self/pagemap").unwrap().read_exact_at(&mut entry, page as u64 * 8).unwrap();
        u64::from_ne_bytes(entry) >> 63 == 1
    };
    let mut mutator = Mutator::new(64 * MIB, false);
    let far = mutator.new_object(&BYTES, 60 * MIB as u32) + 50 * MIB;
    write_raw(far, 1);
    assert!(is_resident(far));
    mutator.collect(Old);
    assert!(!is_resident(far));
    assert_eq!(read(mutator.new_object(&BYTES, 60 * MIB as u32) + 50 * MIB), 0);
}

#[test]
fn the_verifier_finds_a_missing_barrier_and_a_bad_reference() {
    let mut mutator = Mutator::new(MIB, false);
    mutator.push_node(0, 0);
    mutator.collect(Young);
    let (old, young, handle) = (mutator.roots[0].value, mutator.new_object(&NODE, 0), &raw const NODE as usize);
    write_raw(old + 24, young);
    assert_eq!(mutator.verify(), Err(Corruption::MissingCard { handle, offset: 24 }));
    mutator.write(old + 24, young + 8);
    assert_eq!(mutator.verify(), Err(Corruption::BadReference { handle, offset: 24, value: young + 8 }));
    mutator.write(old + 24, young);
    assert_eq!(mutator.verify(), Ok(()));
    write_raw(young, 3);
    assert_eq!(mutator.verify(), Err(Corruption::Unwalkable { address: young - 8 }));
}

#[test]
fn under_stress_every_object_moves_and_a_stale_root_is_found() {
    let mut mutator = Mutator::new(MIB, true);
    mutator.push_node(0, 5);
    for generation in [Young, Old, Old] {
        let before = mutator.roots[0].value;
        mutator.collect(generation);
        assert_ne!(mutator.roots[0].value, before);
    }
    let unreported = mutator.new_object(&NODE, 0);
    mutator.new_object(&NODE, 0);
    mutator.collect(Young);
    assert_ne!(read(unreported), &raw const NODE as usize);
    mutator.roots[1].value = unreported;
    assert!(matches!(mutator.try_collect(Young), Err(Corruption::BadRoot { value, .. }) if value == unreported));
}

#[test]
fn stress_collects_at_each_allocation_and_rations_full_collections() {
    let mut mutator = Mutator::new(64 * MIB, true);
    const COUNT: usize = 100_000;
    assert!((0..COUNT).all(|number| mutator.push_node(0, number)));
    assert!(mutator.numbers(0).eq((0..COUNT).rev()));
    let [young, _, old] = mutator.heap.statistics().collections;
    assert_eq!(young, COUNT as u64);
    assert!((100..1000).contains(&old), "{old} full collections");
}
