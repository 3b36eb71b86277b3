//! A precise, compacting, generational collector. It knows nothing of threads, stacks or the loader.
//!
//! The heap is one range of addresses, in order of age: the old generation, the middle one, and the young one. A
//! collection marks from the start of one of them upwards, and slides what lives down. See `docs/collector.md`.
//!
//! A runtime keeps the [`Heap`] behind a lock, gives each thread a [`Buffer`], and allocates thus:
//!
//! ```
//! use thrujit_heap::{Buffer, Heap, Options, Refusal, Shape};
//!
//! static BYTES: Shape = Shape::new(16, 1, &[]);
//! let mut heap = Heap::new(Options::default())?;
//! let mut buffer = Buffer::default();
//! let mut collected = None;
//! let array = loop {
//!     // SAFETY: the shape is static, and the buffer has served no other heap.
//!     match unsafe { heap.allocate(&mut buffer, &BYTES, 100, collected) } {
//!         Ok(array) => break array,
//!         Err(Refusal::Collect(generation)) => {
//!             // SAFETY: no other thread runs, this is the only buffer, and no reference is in use.
//!             unsafe { heap.collect(generation, &[&raw mut buffer], &[]) }?;
//!             collected = Some(generation);
//!         }
//!         Err(refusal @ Refusal::OutOfMemory) => return Err(refusal.into()),
//!     }
//! };
//! assert_eq!(heap.generation_of(array), Some(thrujit_heap::Generation::Young));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod barrier;
mod buffer;
mod collection;
mod heap;
mod marks;
mod object;
mod policy;
mod space;
mod stress;
mod table;
mod verify;

pub use barrier::Barrier;
pub use buffer::Buffer;
pub use heap::Heap;
pub use object::{HEADER_BYTES, Shape};
pub use verify::Corruption;

/// How to make a [`Heap`].
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most bytes that objects can take, within [`Options::LIMITS`]. This much address space is reserved, and 3.4%
    /// more for tables.
    pub limit: usize,
    /// Asks for a collection at each allocation, leaves buffers empty, poisons freed memory and verifies the heap.
    pub stress: bool,
}

impl Options {
    pub const LIMITS: std::ops::RangeInclusive<usize> = 1 << 20..=15 << 30;
}

impl Default for Options {
    fn default() -> Self {
        Options { limit: 2 << 30, stress: false }
    }
}

/// Why there is no heap.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("a heap limit of {0} bytes is not between 1 MiB and 15 GiB")]
    Limit(usize),
    #[error("cannot reserve address space for a heap of {limit} bytes: {cause}")]
    Reserve { limit: usize, cause: std::io::Error },
}

/// The age of an object, numbered as in .NET. To collect a generation is to collect the younger ones too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Generation {
    Young = 0,
    Middle = 1,
    Old = 2,
}

/// Why [`Heap::allocate`] gave no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Collect this generation, and ask again.
    #[error("the heap needs a collection")]
    Collect(Generation),
    #[error("the heap has reached its limit")]
    OutOfMemory,
}

/// A slot outside the heap that keeps an object alive. It may be listed twice, and may point outside the heap.
#[derive(Clone, Copy, Debug)]
pub struct Root {
    pub slot: *mut usize,
    /// It may point anywhere from an object's reference to just past its end.
    pub interior: bool,
    /// The object must not move in this collection.
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// How often each generation was collected. A full collection counts for all three, as in .NET.
    pub collections: [u64; 3],
    /// Since the start. The unused part of a buffer counts until the buffer is given back.
    pub allocated_bytes: u64,
    /// What the last collection kept, which includes all of the generations that it left alone.
    pub live_bytes: usize,
    /// `live_bytes`, and what has been allocated since.
    pub used_bytes: usize,
}
