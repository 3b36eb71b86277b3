//! A panic is a decline, and prints nothing into the program's output.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Decline, DeclineKind};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Whatever `work` was building is dropped, so no broken state outlives a panic. The first call wraps the panic hook,
/// which goes on to get every other panic.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Decline> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CATCHING.get() {
                return earlier(info);
            }
            let message = info.payload_as_str().unwrap_or("a panic");
            let place = info.location().map(|place| format!(" ({}:{})", place.file(), place.line()));
            let _ = LAST_PANIC.try_with(|last| last.set(format!("{message}{}", place.unwrap_or_default())));
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|_| Decline::new(DeclineKind::Bug, LAST_PANIC.try_with(Cell::take).unwrap_or_default()))
}
