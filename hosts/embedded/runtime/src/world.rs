//! Stopping all threads for a collection.
//!
//! A signal stops a thread in compiled code, where nearly every instruction has a GC map. The interpreter polls, and so
//! do natives that take long. A thread that is blocked counts as stopped.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::thread::{self, Thread};
use crate::{signals, system};

/// A lock's word has room for no higher number.
pub(crate) const MAX_THREADS: u32 = 4095;
/// A signal that finds its thread in a prolog or in the runtime does nothing, and is sent again after this long.
const RETRY: Duration = Duration::from_micros(20);

#[derive(Default)]
pub(crate) struct World {
    /// Whoever stops the world holds this.
    threads: Mutex<Vec<Member>>,
    numbers: Mutex<Numbers>,
    pub is_stopping: AtomicBool,
    /// Stopped threads sleep until it changes.
    restarts: AtomicU32,
    /// The stopper sleeps until it changes.
    arrivals: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
struct Member(*const Thread);

// SAFETY: another thread reads only its id and its flag, until it has stopped.
unsafe impl Send for Member {}

#[derive(Default)]
struct Numbers {
    highest: u32,
    free: Vec<u32>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl World {
    pub fn take_number(&self) -> Option<u32> {
        let mut numbers = lock(&self.numbers);
        numbers.free.pop().or_else(|| {
            let next = Some(numbers.highest + 1).filter(|&next| next <= MAX_THREADS)?;
            numbers.highest = next;
            Some(next)
        })
    }

    pub fn free_number(&self, number: u32) {
        lock(&self.numbers).free.push(number);
    }

    pub fn join(&self, thread: &Thread) {
        lock(&self.threads).push(Member(thread));
        self.resume(thread);
    }

    pub fn leave(&self, thread: &Thread) {
        self.pause(thread);
        lock(&self.threads).retain(|&member| member != Member(thread));
        self.free_number(thread.number);
    }

    /// Lets collections go on while `wait` runs. It must touch no reference.
    pub fn blocking<R>(&self, wait: impl FnOnce() -> R) -> R {
        let thread = thread::current();
        self.pause(thread);
        let result = wait();
        self.resume(thread);
        result
    }

    /// A safepoint.
    #[inline]
    pub fn poll(&self) {
        if self.is_stopping.load(SeqCst) {
            self.blocking(|| ());
        }
    }

    fn pause(&self, thread: &Thread) {
        thread.is_stopped.store(true, SeqCst);
        if self.is_stopping.load(SeqCst) {
            self.arrivals.fetch_add(1, SeqCst);
            system::wake_all(&self.arrivals);
        }
    }

    /// This thread writes its flag and then reads the stopper's, and the stopper does the reverse. So one sees the other.
    fn resume(&self, thread: &Thread) {
        loop {
            let restarts = self.restarts.load(SeqCst);
            thread.is_stopped.store(false, SeqCst);
            if !self.is_stopping.load(SeqCst) {
                return;
            }
            self.pause(thread);
            system::wait(&self.restarts, restarts, None);
        }
    }

    /// Gives `work` every thread, while all but this one are stopped.
    pub fn stopped<R>(&self, work: impl FnOnce(&[&Thread]) -> R) -> R {
        let members = self.blocking(|| lock(&self.threads));
        // SAFETY: a thread takes the lock to leave.
        let threads: Vec<&Thread> = members.iter().map(|member| unsafe { &*member.0 }).collect();
        self.is_stopping.store(true, SeqCst);
        let mut running: Vec<&Thread> =
            threads.iter().copied().filter(|&it| !std::ptr::eq(it, thread::current())).collect();
        loop {
            let arrivals = self.arrivals.load(SeqCst);
            running.retain(|thread| !thread.is_stopped.load(SeqCst));
            if running.is_empty() {
                break;
            }
            running.iter().for_each(|thread| signals::ask_to_stop(thread));
            system::wait(&self.arrivals, arrivals, Some(RETRY));
        }
        let result = work(&threads);
        self.is_stopping.store(false, SeqCst);
        self.restarts.fetch_add(1, SeqCst);
        if threads.len() > 1 {
            system::wake_all(&self.restarts);
        }
        result
    }
}
