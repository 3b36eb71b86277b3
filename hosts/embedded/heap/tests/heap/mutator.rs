//! A runtime in small: a heap, two buffers, and numbered roots.

use std::sync::Arc;

use thrujit_heap::{Barrier, Buffer, Corruption, Generation, Heap, Options, Refusal, Root, Shape};

pub static EMPTY: Shape = Shape::new(8, 0, &[]);
/// Two references around a number.
pub static NODE: Shape = Shape::new(32, 0, &[8, 24]);
pub static REFERENCES: Shape = Shape::new(16, 8, &[0]);
/// Elements that do not divide a card.
pub static STRUCTS: Shape = Shape::new(16, 24, &[0, 16]);
pub static BYTES: Shape = Shape::new(16, 1, &[]);
pub static STRING: Shape = Shape::new(14, 2, &[]);

pub const ROOTS: usize = 48;

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub value: usize,
    pub interior: bool,
    pub pinned: bool,
}

pub struct Mutator {
    pub heap: Heap,
    pub barrier: Arc<Barrier>,
    pub roots: [Slot; ROOTS],
    buffers: [Buffer; 2],
    /// Which buffer is in use.
    pub thread: usize,
}

pub fn read(address: usize) -> usize {
    // SAFETY: the tests pass only words of live objects.
    unsafe { *(address as *const usize) }
}

pub fn write_raw(address: usize, value: usize) {
    // SAFETY: as in `read`.
    unsafe { *(address as *mut usize) = value }
}

impl Mutator {
    pub fn new(limit: usize, stress: bool) -> Mutator {
        let heap = Heap::new(Options { limit, stress }).unwrap();
        let (barrier, buffers) = (heap.barrier(), Default::default());
        Mutator { heap, barrier, roots: [Slot::default(); ROOTS], buffers, thread: 0 }
    }

    /// `None` if the heap is full.
    pub fn try_new_object(&mut self, shape: &'static Shape, count: u32) -> Option<usize> {
        let mut collected = None;
        loop {
            // SAFETY: the shape is static, and the buffer is this heap's.
            match unsafe { self.heap.allocate(&mut self.buffers[self.thread], shape, count, collected) } {
                Ok(object) => return Some(object),
                Err(Refusal::OutOfMemory) => return None,
                Err(Refusal::Collect(generation)) => {
                    assert!(collected < Some(generation), "each collection for one object goes further");
                    self.collect(generation);
                    collected = Some(generation);
                }
            }
        }
    }

    pub fn new_object(&mut self, shape: &'static Shape, count: u32) -> usize {
        self.try_new_object(shape, count).expect("the heap has room")
    }

    pub fn write(&self, slot: usize, value: usize) {
        write_raw(slot, value);
        self.barrier.record(slot, value);
    }

    /// Puts a node in front of the list that a root holds. Returns whether there was room.
    pub fn push_node(&mut self, root: usize, number: usize) -> bool {
        let Some(node) = self.try_new_object(&NODE, 0) else { return false };
        self.write(node + 8, self.roots[root].value);
        write_raw(node + 16, number);
        self.roots[root].value = node;
        true
    }

    pub fn numbers(&self, root: usize) -> impl Iterator<Item = usize> {
        let present = |node: usize| (node != 0).then_some(node);
        std::iter::successors(present(self.roots[root].value), move |node| present(read(node + 8)))
            .map(|node| read(node + 16))
    }

    /// Every third root is listed twice.
    fn stopped(&mut self) -> ([*mut Buffer; 2], Vec<Root>) {
        let root = |slot: &mut Slot| Root { slot: &raw mut slot.value, interior: slot.interior, pinned: slot.pinned };
        let once: Vec<Root> = self.roots.iter_mut().map(root).collect();
        let roots = once.iter().chain(once.iter().step_by(3)).copied().collect();
        (self.buffers.each_mut().map(std::ptr::from_mut), roots)
    }

    pub fn try_collect(&mut self, generation: Generation) -> Result<(), Corruption> {
        let (buffers, roots) = self.stopped();
        // SAFETY: these are all the buffers and roots, and there is one thread.
        unsafe { self.heap.collect(generation, &buffers, &roots) }
    }

    pub fn collect(&mut self, generation: Generation) {
        self.try_collect(generation).unwrap();
    }

    pub fn verify(&mut self) -> Result<(), Corruption> {
        let (buffers, roots) = self.stopped();
        // SAFETY: as in `try_collect`.
        unsafe { self.heap.verify(&buffers, &roots) }
    }
}
