//! What is left of a thread's stack, and finding enough of it for the compiler.

use std::mem::MaybeUninit;
use std::thread::{self, Builder};

/// With this much left, the compiler runs on the thread that needs the method.
const AMPLE_BYTES: usize = 4 << 20;
const HELPER_STACK_BYTES: usize = 16 << 20;

/// Runs `work` here, or else waits for a thread that is started for it. So it must touch no reference, and not throw.
pub(crate) fn with_ample<R: Send>(work: impl Fn() -> R + Sync) -> R {
    if room() >= AMPLE_BYTES {
        return work();
    }
    thread::scope(|scope| match Builder::new().stack_size(HELPER_STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(helper) => helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        // What is left may yet do.
        Err(_) => work(),
    })
}

/// In bytes.
pub(crate) extern "C" fn room() -> usize {
    thread_local!(static END: usize = end());
    let here = 0_u8;
    (&raw const here).addr().saturating_sub(END.with(|end| *end))
}

/// The lowest address of this thread's stack, or zero if the system cannot tell.
fn end() -> usize {
    let mut attributes = MaybeUninit::uninit();
    let (mut end, mut bytes) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once the first call has filled them in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut end, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    end.addr()
}
