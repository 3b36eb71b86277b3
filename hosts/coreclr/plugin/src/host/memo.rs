//! Answers that are kept for the rest of a compilation.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::ee::Result;

pub struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, ask: impl FnOnce() -> Result<V>) -> Result<V> {
        self.get_keeping_if(key, ask, |_| true)
    }

    pub fn get_keeping_if(&self, key: K, ask: impl FnOnce() -> Result<V>, keep: impl FnOnce(&V) -> bool) -> Result<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return Ok(known.clone());
        }
        let answer = ask()?;
        if keep(&answer) {
            self.0.borrow_mut().insert(key, answer.clone());
        }
        Ok(answer)
    }
}
