//! The heap as a runtime sees it.

use std::sync::Arc;

use crate::collection::Collector;
use crate::object::{self, SMALLEST};
use crate::policy::Policy;
use crate::space::Space;
use crate::stress::{self, Stress};
use crate::{Barrier, Buffer, Corruption, Generation, Options, Refusal, Root, SetupError, Shape, Statistics, verify};

/// Small enough to be still in the first-level cache, from being zeroed, when it is used.
const BUFFER_BYTES: usize = 16 << 10;
/// A larger object that does not fit its thread's buffer is placed on its own, and the buffer is kept.
const LARGE_BYTES: usize = BUFFER_BYTES / 8;

pub struct Heap {
    limit: usize,
    space: Space,
    barrier: Arc<Barrier>,
    collector: Collector,
    policy: Policy,
    stress: Option<Stress>,
    statistics: Statistics,
}

impl Heap {
    pub fn new(options: Options) -> Result<Heap, SetupError> {
        let limit = options.limit;
        if !Options::LIMITS.contains(&limit) {
            return Err(SetupError::Limit(limit));
        }
        let failure = |cause| SetupError::Reserve { limit, cause };
        let padding = if options.stress { stress::PADDING_BYTES } else { 0 };
        let space = Space::new(padding, limit).map_err(failure)?;
        Ok(Heap {
            limit,
            barrier: Arc::new(Barrier::new(space.bounds()).map_err(failure)?),
            collector: Collector::new(space.bounds()).map_err(failure)?,
            space,
            policy: Policy::default(),
            stress: options.stress.then(Stress::default),
            statistics: Statistics::default(),
        })
    }

    pub fn barrier(&self) -> Arc<Barrier> {
        self.barrier.clone()
    }

    /// The slow path of [`Buffer::allocate`]: refills the buffer, or places a large object. `count` is ignored for a
    /// type without elements. `collected` is `None` at first, and then the generation of the last
    /// [`Refusal::Collect`] for this object, so one object takes two collections at most, whatever other threads do.
    ///
    /// # Safety
    /// As for [`Buffer::allocate`]. The buffer has served no other heap.
    pub unsafe fn allocate(
        &mut self,
        buffer: &mut Buffer,
        shape: *const Shape,
        count: u32,
        collected: Option<Generation>,
    ) -> Result<usize, Refusal> {
        // SAFETY: the caller's promise.
        let (object, bytes) = unsafe { (buffer.allocate(shape, count), (*shape).bytes(count)) };
        if let Some(object) = object {
            return Ok(object);
        }
        if bytes > self.limit {
            return Err(Refusal::OutOfMemory);
        }
        if collected.is_none() && (self.stress.is_some() || self.is_over_budget(bytes)) {
            return Err(Refusal::Collect(self.generation_due()));
        }
        // SAFETY: the caller's promise.
        match (unsafe { self.place(buffer, bytes) }, collected) {
            // SAFETY: the bytes at `header` are zeroed, and no one else's.
            (Some(header), _) => Ok(unsafe { object::initialize(header, shape, count) }),
            (None, None) => Err(Refusal::Collect(self.generation_due())),
            (None, Some(Generation::Old)) => Err(Refusal::OutOfMemory),
            (None, Some(_)) => Err(Refusal::Collect(Generation::Old)),
        }
    }

    fn is_over_budget(&self, bytes: usize) -> bool {
        self.statistics.used_bytes - self.statistics.live_bytes + bytes > self.policy.budget()
    }

    fn generation_due(&self) -> Generation {
        let due = self.policy.generation_due(self.space.bottom(), self.barrier.ages());
        self.stress.as_ref().map_or(due, |stress| due.max(stress.generation_due(self.statistics.used_bytes)))
    }

    /// Finds zeroed memory for an object.
    ///
    /// # Safety
    /// As for [`Heap::retire`].
    unsafe fn place(&mut self, buffer: &mut Buffer, bytes: usize) -> Option<usize> {
        let skip = self.stress.as_ref().map_or(0, Stress::bytes_to_skip);
        let range = if self.stress.is_some() || bytes > LARGE_BYTES {
            self.space.take(skip, bytes, bytes)?
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.retire(buffer) };
            // The buffer ends early, so that what is left of it is always large enough to be made a gap.
            let range = self.space.take(0, bytes + SMALLEST, BUFFER_BYTES)?;
            *buffer = Buffer { next: range.start + bytes, end: range.end - SMALLEST };
            range
        };
        self.statistics.allocated_bytes += range.len() as u64;
        self.statistics.used_bytes += range.len();
        Some(range.start)
    }

    /// Takes back what is left of a buffer, and empties it. A thread must do this before it ends.
    ///
    /// # Safety
    /// The buffer is empty, or this heap filled it after the last collection.
    pub unsafe fn retire(&mut self, buffer: &mut Buffer) {
        let Buffer { next, end } = std::mem::take(buffer);
        if end != 0 {
            let rest = next..end + SMALLEST;
            self.statistics.allocated_bytes -= rest.len() as u64;
            self.statistics.used_bytes -= rest.len();
            // SAFETY: the buffer owned these bytes.
            unsafe { self.space.make_gap(rest) };
        }
    }

    /// Collects `generation` and the younger ones, updates the roots, and empties the buffers. It fails only under
    /// stress, and the heap is then of no further use.
    ///
    /// # Safety
    /// No other thread uses the heap, a buffer or a root meanwhile. `buffers` has every buffer that is not empty, and
    /// `roots` every slot outside the heap whose object will be used again. Each reference in a root or an object is
    /// an object's, or points outside the heap. Each store of one into an object went through the barrier.
    pub unsafe fn collect(
        &mut self,
        generation: Generation,
        buffers: &[*mut Buffer],
        roots: &[Root],
    ) -> Result<(), Corruption> {
        // SAFETY: the caller's promise covers each step, and `seal` makes the heap walkable for the others.
        let outcome = unsafe {
            self.seal(buffers);
            if let Some(stress) = &mut self.stress {
                if stress.begin_collection(self.statistics.used_bytes) {
                    verify::objects(&self.space, &self.barrier)?;
                }
                verify::roots(&self.space, roots)?;
            }
            self.collector.collect(&mut self.space, &self.barrier, generation, roots, self.stress.is_some())
        };
        self.policy.learn(generation, &outcome, roots.len(), self.space.bottom(), self.barrier.ages());
        if generation == Generation::Old {
            self.collector.release(self.space.release(self.policy.budget()));
        }
        self.statistics.collections[..=generation as usize].iter_mut().for_each(|count| *count += 1);
        self.statistics.live_bytes = outcome.live_bytes;
        self.statistics.used_bytes = outcome.live_bytes;
        Ok(())
    }

    /// Checks that each reference in a root or an object is valid, and that each one to a younger object has its card.
    /// It empties the buffers.
    ///
    /// # Safety
    /// As for [`Heap::collect`], but for the promises that it checks.
    pub unsafe fn verify(&mut self, buffers: &[*mut Buffer], roots: &[Root]) -> Result<(), Corruption> {
        // SAFETY: as in `collect`.
        unsafe {
            self.seal(buffers);
            verify::objects(&self.space, &self.barrier)?;
            verify::roots(&self.space, roots)
        }
    }

    /// Makes every byte below the top part of an object or a gap.
    ///
    /// # Safety
    /// As for [`Heap::collect`].
    unsafe fn seal(&mut self, buffers: &[*mut Buffer]) {
        // SAFETY: the caller's promise.
        buffers.iter().for_each(|&buffer| unsafe { self.retire(&mut *buffer) });
        self.space.seal();
    }

    /// `None` for a reference that points outside the heap.
    pub fn generation_of(&self, reference: usize) -> Option<Generation> {
        self.space.bounds().contains(&reference).then(|| self.barrier.ages().of(reference))
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    pub fn limit(&self) -> usize {
        self.limit
    }
}
