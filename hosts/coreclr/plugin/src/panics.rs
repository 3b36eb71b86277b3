//! A panic is a decline, and prints nothing into the program's output.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use jit::{Decline, DeclineKind};

use crate::ee::Result;

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// The library has its own copy of `std`, so the hook touches no other Rust code in the process.
pub fn silence() {
    panic::set_hook(Box::new(|info| {
        let message = info.payload_as_str().unwrap_or("a panic");
        let place = info.location().map(|place| format!(" ({}:{})", place.file(), place.line()));
        let _ = LAST_PANIC.try_with(|last| last.set(format!("{message}{}", place.unwrap_or_default())));
    }));
}

/// Whatever `work` was building is dropped, so no broken state outlives a panic.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Decline::new(DeclineKind::Bug, LAST_PANIC.try_with(Cell::take).unwrap_or_default()))
}
