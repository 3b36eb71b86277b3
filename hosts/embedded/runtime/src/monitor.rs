//! `System.Threading.Monitor`. A lock is a word in its object's header, and waiters queue in one list.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use crate::faults::{self, Fault};
use crate::object::Object;
use crate::world::{MAX_THREADS, lock};
use crate::{chain, runtime, system, thread};

/// The word has the owner's number, then this flag, then how many more times the owner has entered.
const OWNER: u32 = MAX_THREADS;
const CONTENDED: u32 = OWNER + 1;
const ENTRY: u32 = CONTENDED << 1;
const SPINS: u32 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaited {
    Release,
    Pulse,
}

/// It lies on its thread's stack. Only running threads read it, so the object cannot be moving.
struct Waiter<'a> {
    gate: &'a Cell<Object>,
    awaited: Awaited,
    is_woken: AtomicU32,
}

/// Addresses of [`Waiter`]s, oldest first.
static WAITERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

#[inline]
fn word<'a>(gate: Object) -> &'a AtomicU32 {
    &gate.header()[0]
}

fn deadline(timeout: i32) -> Option<Instant> {
    u64::try_from(timeout).ok().map(|millis| Instant::now() + Duration::from_millis(millis))
}

pub(crate) extern "C" fn enter(gate: Object, timeout: i32) -> u32 {
    let me = thread::current().number;
    match word(gate).compare_exchange(0, me, Acquire, Relaxed) {
        Ok(_) => 1,
        Err(held) if held & OWNER == me => {
            if held.checked_add(ENTRY).is_none() {
                faults::raise(Fault::SynchronizationLock, "A thread has entered one lock too many times.");
            }
            word(gate).fetch_add(ENTRY, Relaxed);
            1
        }
        Err(_) => chain::protect(gate, |gate| contend(gate, me, deadline(timeout))).into(),
    }
}

/// Waits for the lock, and sets its word to `taken`. False if the time ran out.
fn contend(gate: &Cell<Object>, mut taken: u32, deadline: Option<Instant>) -> bool {
    loop {
        for _ in 0..SPINS {
            if word(gate.get()).load(Relaxed) == 0
                && word(gate.get()).compare_exchange(0, taken, Acquire, Relaxed).is_ok()
            {
                return true;
            }
            std::hint::spin_loop();
        }
        // A release wakes one waiter, who answers for the flag from then on.
        taken |= CONTENDED;
        let flag =
            || word(gate.get()).fetch_update(Relaxed, Relaxed, |held| (held != 0).then_some(held | CONTENDED)).is_ok();
        if !sleep(gate, Awaited::Release, deadline, flag, || ()) {
            return false;
        }
    }
}

/// Joins the queue if `must_wait`, and runs `queued`. False if the time ran out.
fn sleep(
    gate: &Cell<Object>,
    awaited: Awaited,
    deadline: Option<Instant>,
    must_wait: impl FnOnce() -> bool,
    queued: impl FnOnce(),
) -> bool {
    let waiter = Waiter { gate, awaited, is_woken: AtomicU32::new(0) };
    let address = std::ptr::from_ref(&waiter).expose_provenance();
    {
        let mut waiters = lock(&WAITERS);
        if !must_wait() {
            return true;
        }
        waiters.push(address);
    }
    queued();
    runtime().world.blocking(|| {
        while waiter.is_woken.load(Acquire) == 0 && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            system::wait(
                &waiter.is_woken,
                0,
                deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            );
        }
    });
    lock(&WAITERS).retain(|&other| other != address);
    waiter.is_woken.load(Acquire) != 0
}

fn wake(gate: Object, awaited: Awaited, mut count: usize) {
    lock(&WAITERS).retain(|&address| {
        // SAFETY: a waiter takes the list's lock before it goes.
        let waiter: &Waiter = unsafe { &*std::ptr::with_exposed_provenance(address) };
        let is_chosen = count != 0 && waiter.awaited == awaited && waiter.gate.get() == gate;
        if is_chosen {
            count -= 1;
            waiter.is_woken.store(1, Release);
            system::wake_all(&waiter.is_woken);
        }
        !is_chosen
    });
}

pub(crate) extern "C" fn is_entered(gate: Object) -> u32 {
    (word(gate).load(Relaxed) & OWNER == thread::current().number).into()
}

#[inline]
fn require_entered(gate: Object) {
    if is_entered(gate) == 0 {
        faults::raise(
            Fault::SynchronizationLock,
            "Object synchronization method was called from an unsynchronized block of code.",
        );
    }
}

/// Gives the word as it was.
#[inline]
fn release(gate: Object) -> u32 {
    let held = word(gate).swap(0, Release);
    if held & CONTENDED != 0 {
        wake(gate, Awaited::Release, 1);
    }
    held
}

pub(crate) extern "C" fn exit(gate: Object) {
    require_entered(gate);
    if word(gate).load(Relaxed) >= ENTRY {
        word(gate).fetch_sub(ENTRY, Relaxed);
    } else {
        release(gate);
    }
}

pub(crate) extern "C" fn wait(gate: Object, timeout: i32) -> u32 {
    require_entered(gate);
    chain::protect(gate, |gate| {
        let mut held = 0;
        let is_pulsed = sleep(gate, Awaited::Pulse, deadline(timeout), || true, || held = release(gate.get()));
        contend(gate, held & !CONTENDED, None);
        is_pulsed.into()
    })
}

pub(crate) extern "C" fn pulse(gate: Object, all: u32) {
    require_entered(gate);
    wake(gate, Awaited::Pulse, if all == 0 { 1 } else { usize::MAX });
}
