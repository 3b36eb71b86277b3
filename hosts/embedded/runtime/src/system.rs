//! Calls to Linux.

use std::io;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use libc::c_int;

pub(crate) fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

pub(crate) fn map(hint: usize, bytes: usize, protection: c_int, flags: c_int, file: c_int) -> io::Result<*mut u8> {
    // SAFETY: without `MAP_FIXED` it replaces nothing.
    let memory = unsafe { libc::mmap(std::ptr::without_provenance_mut(hint), bytes, protection, flags, file, 0) };
    if memory == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(memory.cast()) }
}

/// Zeroed memory, which costs nothing until it is touched.
pub(crate) fn reserve(bytes: usize) -> io::Result<*mut u8> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    map(0, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1)
}

/// Reserved memory that is given back.
pub(crate) struct Mapping {
    pub start: *mut u8,
    pub bytes: usize,
}

impl Mapping {
    pub fn new(bytes: usize) -> io::Result<Self> {
        Ok(Self { start: reserve(bytes)?, bytes })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it owns the range.
        unsafe { libc::munmap(self.start.cast(), self.bytes) };
    }
}

/// Sleeps while the word has this value. It may wake for no reason. Unlike a `Condvar`, a signal handler may use it.
pub(crate) fn wait(word: &AtomicU32, value: u32, timeout: Option<Duration>) {
    let time = timeout.map(|time| libc::timespec { tv_sec: time.as_secs() as _, tv_nsec: time.subsec_nanos().into() });
    let time = time.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: both pointers outlast the call.
    unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG, value, time) };
}

pub(crate) fn wake_all(word: &AtomicU32) {
    // SAFETY: the kernel takes the address only as a key.
    unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, c_int::MAX) };
}

/// Ends the process as .NET does after a fatal error. A signal handler may call it.
pub(crate) fn die(message: &[&str]) -> ! {
    const ABORTED: c_int = 134;
    // SAFETY: each range is a string.
    unsafe {
        message.iter().for_each(|part| _ = libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()));
        libc::_exit(ABORTED)
    }
}
