//! Facts that are worked out when first needed.
//!
//! No lock is held while one is worked out. Threads that race each compute it, get equal answers, and keep the first.
//! So loading cannot deadlock, and a cycle shows as one thread coming back to a fact that it has begun.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::hash::Hash;
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// How many facts may wait for each other. It bounds the loader's use of the stack.
const MAX_NESTING: usize = 200;
/// How many facts one may need in all. A generic struct with two fields can double their number at each level.
const MAX_STEPS: usize = 250_000;

thread_local! {
    static BEGUN: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    /// How many facts have been begun since the outermost of those.
    static STEPS: Cell<usize> = const { Cell::new(0) };
}

pub(crate) struct Lazy<T>(OnceLock<T>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Lazy<T> {
    /// `subject` is the type that a cycle is blamed on. A failure is not kept.
    #[inline]
    pub fn get(&self, subject: impl Display, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        if let Some(value) = self.0.get() {
            return Ok(value);
        }
        let _begun = Begun::new(std::ptr::from_ref(self).addr(), &subject)?;
        let value = compute()?;
        Ok(self.0.get_or_init(|| value))
    }

    pub fn peek(&self) -> Option<&T> {
        self.0.get()
    }
}

struct Begun;

impl Begun {
    fn new(fact: usize, subject: &dyn Display) -> Result<Self> {
        let (is_cycle, depth) = BEGUN.with_borrow(|begun| (begun.contains(&fact), begun.len()));
        if is_cycle {
            return Err(Error::type_load(subject, "it extends or contains itself"));
        }
        if depth == MAX_NESTING {
            return Err(Error::type_load(subject, format_args!("more than {MAX_NESTING} types wait for each other")));
        }
        STEPS.set(if depth == 0 { 0 } else { STEPS.get() + 1 });
        if STEPS.get() > MAX_STEPS {
            return Err(Error::type_load(subject, format_args!("loading has taken more than {MAX_STEPS} steps")));
        }
        BEGUN.with_borrow_mut(|begun| begun.push(fact));
        Ok(Self)
    }
}

impl Drop for Begun {
    fn drop(&mut self) {
        BEGUN.with_borrow_mut(Vec::pop);
    }
}

/// A value behind a lock, which no holder leaves half changed.
#[derive(Default)]
pub(crate) struct Locked<T>(RwLock<T>);

impl<T> Locked<T> {
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) type Cache<K, V> = Locked<FxHashMap<K, V>>;

impl<K: Eq + Hash, V: Copy> Cache<K, V> {
    pub fn find<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.read().get(key).copied()
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.find(&key) {
            return Ok(value);
        }
        let value = compute()?;
        Ok(*self.write().entry(key).or_insert(value))
    }
}
