//! Tells the user, at exit, about patterns that matched no method.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use jit::pattern::{Pattern, Patterns};

use crate::{Subject, printable, warn};

/// Bounds the memory of a process that runs for long with a mistyped pattern.
const MAX_NAMES: usize = 50_000;

pub struct Unmatched {
    watches: Vec<Watch>,
    /// The methods that were offered while some pattern had no match.
    names: Mutex<BTreeSet<String>>,
}

struct Watch {
    switch: &'static str,
    pattern: Pattern,
    has_matched: AtomicBool,
}

impl Unmatched {
    pub fn new(switches: &[(&'static str, &Patterns)]) -> Self {
        let watches = switches.iter().flat_map(|&(switch, patterns)| {
            patterns.iter().map(move |pattern| Watch { switch, pattern: pattern.clone(), has_matched: false.into() })
        });
        Self { watches: watches.collect(), names: Mutex::default() }
    }

    fn waiting(&self) -> impl Iterator<Item = &Watch> {
        self.watches.iter().filter(|watch| !watch.has_matched.load(Ordering::Relaxed))
    }

    pub fn observe(&self, method: &dyn Subject) {
        for watch in self.waiting().filter(|watch| watch.pattern.matches(method.assembly(), method.name())) {
            watch.has_matched.store(true, Ordering::Relaxed);
        }
        if self.waiting().next().is_some() {
            let name = method.name().to_owned();
            let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
            if names.len() < MAX_NAMES {
                names.insert(name);
            }
        }
    }

    pub fn warn(&self) {
        let names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        for Watch { switch, pattern, .. } in self.waiting() {
            let mut message = format!("{switch}: `{pattern}` matched no method that was compiled in this run");
            let nearest = pattern.nearest(names.iter().map(String::as_str));
            message.extend((!nearest.is_empty()).then_some(". The nearest are:"));
            message.extend(nearest.iter().map(|name| format!("\n  {}", printable(name))));
            warn(&message);
        }
    }
}
