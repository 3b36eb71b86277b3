//! Allocation, collection and the write barrier.

use std::alloc::Layout;
use std::sync::atomic::Ordering::Release;
use std::sync::atomic::{AtomicUsize, fence};
use std::sync::{Arc, Mutex};

use heap::{Barrier, Buffer, Generation, Heap, Refusal, Root};
use loader::Class;
use rustc_hash::FxHashSet;

use crate::faults::{self, Failure, Fault};
use crate::object::Object;
use crate::world::lock;
use crate::{runtime, system, thread};

pub(crate) struct Memory {
    /// No thread stops for a collection while it holds this or the next.
    pub heap: Mutex<Heap>,
    /// The slots outside the heap and the stacks.
    roots: Mutex<FxHashSet<usize>>,
    pub barrier: Arc<Barrier>,
}

impl Memory {
    pub fn new(options: heap::Options) -> Result<Self, heap::SetupError> {
        let heap = Heap::new(options)?;
        Ok(Self { barrier: heap.barrier(), heap: Mutex::new(heap), roots: Mutex::default() })
    }

    pub fn add_roots(&self, block: usize, offsets: &[u32]) {
        lock(&self.roots).extend(offsets.iter().map(|&offset| block + offset as usize));
    }

    pub fn remove_root(&self, slot: usize) {
        lock(&self.roots).remove(&slot);
    }
}

/// `count` is that of the elements, if the class has any. It may collect.
#[inline]
pub(crate) fn try_allocate(class: Class, count: u32) -> Option<Object> {
    // SAFETY: the buffer is this thread's, and shapes are never freed.
    let bumped = unsafe { (*thread::local().buffer.get()).allocate(class.shape(), count) };
    bumped.or_else(|| refill(class, count)).map(Object)
}

#[cold]
fn refill(class: Class, count: u32) -> Option<usize> {
    let runtime = runtime();
    runtime.world.poll();
    let mut collected = None;
    loop {
        // SAFETY: as in `try_allocate`.
        let result = unsafe {
            lock(&runtime.memory.heap).allocate(&mut *thread::local().buffer.get(), class.shape(), count, collected)
        };
        match result {
            Ok(object) => return Some(object),
            Err(Refusal::OutOfMemory) => return None,
            Err(Refusal::Collect(generation)) => {
                collect(generation);
                collected = Some(generation);
            }
        }
    }
}

#[inline]
pub(crate) fn allocate(class: Class, count: u32) -> Object {
    try_allocate(class, count).unwrap_or_else(|| when_full(class, count))
}

#[cold]
fn when_full(class: Class, count: u32) -> Object {
    let (memory, shape) = (&runtime().memory, class.shape());
    if !thread::current().is_raising.get() {
        let limit = lock(&memory.heap).limit() >> 20;
        let message = format!("The heap has reached its limit of {limit} MiB. THRU_HEAP_LIMIT sets that.");
        faults::raise_failure(Failure(Fault::OutOfMemory, message));
    }
    // The exception must be made somewhere. It is never freed.
    let layout = Layout::from_size_align(shape.bytes(count), size_of::<usize>()).expect("an exception is small");
    // SAFETY: the buffer is zeroed memory of just the object's size.
    unsafe {
        let next = std::alloc::alloc_zeroed(layout).expose_provenance();
        let object = Buffer { next, end: next + layout.size() }.allocate(shape, count).expect("it fits");
        if shape.element_bytes == 0 && shape.reference_count != 0 {
            memory.add_roots(object, std::slice::from_raw_parts(shape.references, shape.reference_count));
        }
        Object(object)
    }
}

pub(crate) fn new_string(text: &str) -> Object {
    let string = allocate(runtime().core().string, text.encode_utf16().count() as u32);
    // SAFETY: it has just been made so.
    unsafe { string.characters() }.iter_mut().zip(text.encode_utf16()).for_each(|(to, unit)| *to = unit);
    string
}

pub(crate) fn collect(generation: Generation) {
    let runtime = runtime();
    runtime.world.stopped(|threads| {
        let slot = |&slot: &usize| thread::root(std::ptr::with_exposed_provenance_mut(slot));
        let mut roots: Vec<Root> = lock(&runtime.memory.roots).iter().map(slot).collect();
        // SAFETY: the world is stopped, and these are all of its buffers and roots.
        let result = unsafe {
            threads.iter().for_each(|thread| thread.add_roots(runtime, &mut roots));
            let buffers: Vec<*mut Buffer> = threads.iter().map(|thread| (*thread.local).buffer.get()).collect();
            lock(&runtime.memory.heap).collect(generation, &buffers, &roots)
        };
        if let Err(corruption) = result {
            system::die(&["Fatal error. The heap is corrupt: ", &corruption.to_string(), "\n"]);
        }
    });
}

pub(crate) fn retire_buffer() {
    // SAFETY: the buffer is this thread's, and each collection empties it.
    unsafe { lock(&runtime().memory.heap).retire(&mut *thread::local().buffer.get()) };
}

/// The second half of the write barrier.
#[inline]
pub(crate) extern "C" fn remember(slot: *mut Object, value: Object) {
    runtime().memory.barrier.record(slot.addr(), value.0);
}

/// # Safety
/// The slot holds a reference.
#[inline]
pub(crate) unsafe fn store(slot: *mut Object, value: Object) {
    // SAFETY: the caller's promise.
    unsafe { AtomicUsize::from_ptr(slot.cast()) }.store(value.0, Release);
    remember(slot, value);
}

/// Moves whole words, so that no other thread sees half of a reference.
///
/// # Safety
/// Both ranges are valid and aligned. They may overlap.
pub(crate) unsafe fn move_references(to: *mut u8, from: *const u8, bytes: usize) {
    let (to_words, from_words) = (to.cast::<usize>(), from.cast::<usize>());
    let (words, rest) = (bytes / size_of::<usize>(), bytes % size_of::<usize>());
    // SAFETY: the caller's promise.
    let word = |index: usize| unsafe { to_words.add(index).write_volatile(from_words.add(index).read_volatile()) };
    // SAFETY: the caller's promise.
    let tail = || unsafe { to.add(bytes - rest).copy_from(from.add(bytes - rest), rest) };
    // As with one reference, a thread that finds an object must also find what was written to it.
    fence(Release);
    if to.addr().wrapping_sub(from.addr()) >= bytes {
        (0..words).for_each(word);
        tail();
    } else {
        tail();
        (0..words).rev().for_each(word);
    }
    runtime().memory.barrier.record_range(to.addr(), bytes);
}
