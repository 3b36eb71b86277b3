//! What `THRU_STATS` prints.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use loader::Method;
use rustc_hash::FxHashMap;

use crate::Runtime;
use crate::world::lock;

#[derive(Default)]
pub(crate) struct Counts {
    code_bytes: Mutex<FxHashMap<Method, usize>>,
    interpreted: AtomicUsize,
}

impl Counts {
    pub fn compiled(&self, method: Method, bytes: usize) {
        lock(&self.code_bytes).insert(method, bytes);
    }

    pub fn interpreted(&self) {
        self.interpreted.fetch_add(1, Ordering::Relaxed);
    }
}

pub(crate) extern "C" fn compiled_method_count() -> usize {
    lock(&crate::runtime().counts.code_bytes).len()
}

pub(crate) fn print(runtime: &Runtime) {
    let shared = runtime.loader().shared_bodies();
    let code = lock(&runtime.counts.code_bytes);
    // Without sharing, each instantiation but one would have needed a copy.
    let copies = shared.iter().filter_map(|it| Some((it.instantiations.saturating_sub(1), *code.get(&it.body)?)));
    let (bodies, bytes) =
        copies.fold((0, 0), |(bodies, bytes), (copies, size)| (bodies + copies, bytes + copies * size));
    let heap = lock(&runtime.memory.heap).statistics();
    let [young, middle, full] = heap.collections;
    [
        format!("compiled {} methods to {} bytes", code.len(), code.values().sum::<usize>()),
        format!("interpreted {} methods", runtime.counts.interpreted.load(Ordering::Relaxed)),
        format!("generic sharing saved {bodies} bodies and {bytes} bytes"),
        format!("allocated {} bytes, of which the last collection kept {}", heap.allocated_bytes, heap.live_bytes),
        format!("collected {young} times: {middle} with the middle generation, and {full} in full"),
    ]
    .iter()
    .for_each(|line| disasm::warn(line));
}
