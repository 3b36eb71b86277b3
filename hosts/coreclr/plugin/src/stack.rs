//! How much of this thread's stack is left. The compiler cannot move to a larger one, as the runtime's callbacks
//! check that they run on the thread's own.

use std::mem::MaybeUninit;

/// Mostly for the runtime's type loader. The compiler recurses far only to inline, and asks again first.
const BYTES_NEEDED: usize = 96 << 10;

thread_local! {
    static LOWEST_ADDRESS: usize = lowest_address();
}

pub fn has_room() -> bool {
    let here = 0u8;
    (&raw const here).addr().saturating_sub(LOWEST_ADDRESS.with(|address| *address)) >= BYTES_NEEDED
}

/// Zero if the system does not say.
fn lowest_address() -> usize {
    let mut attributes = MaybeUninit::uninit();
    let (mut address, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has initialised them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut address, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    address.addr()
}
