//! Memory for code. It is mapped twice, so that no address is both writable and executable.

use std::collections::hash_map::Entry;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::arch::{self, Thunk};
use crate::compiled::Compiled;
use crate::system::{self, checked};
use crate::world::lock;

/// Within the reach of a direct call on every target.
const BYTES: usize = 128 << 20;
/// Each method starts at a multiple of this, so that a table with an entry for each granule finds it.
const GRANULE: usize = 64;
const THUNK_ALIGNMENT: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error("compiled code has reached its limit of {} MiB", BYTES >> 20)]
pub(crate) struct Full;

pub(crate) struct CodeSpace {
    executable: usize,
    writable: usize,
    used: AtomicUsize,
    owners: &'static [AtomicPtr<Compiled>],
    /// By destination.
    jumps: Mutex<FxHashMap<usize, usize>>,
}

impl CodeSpace {
    /// `perf` looks for names in its map only if the code lies in memory that belongs to no file.
    pub fn new(is_for_perf: bool) -> io::Result<Self> {
        // Just below the runtime's own code, calls to its helpers need no jump in between. It is only a hint.
        let hint = (Self::new as *const () as usize & !0xf_ffff).saturating_sub(2 * BYTES);
        let [executable, writable] = if is_for_perf { anonymous_views(hint) } else { views_of_file(hint) }?;
        let owners = system::reserve(BYTES / GRANULE * size_of::<usize>())?;
        Ok(Self {
            executable: executable.expose_provenance(),
            writable: writable.expose_provenance(),
            used: AtomicUsize::new(0),
            // SAFETY: the memory is zeroed, and is never freed.
            owners: unsafe { std::slice::from_raw_parts(owners.cast(), BYTES / GRANULE) },
            jumps: Mutex::default(),
        })
    }

    /// Whether all code can reach the address with 32 bits.
    pub fn is_near(&self, address: usize) -> bool {
        address.abs_diff(self.executable) < i32::MAX as usize - 2 * BYTES
    }

    /// The address at which a method of this size will run.
    pub fn reserve(&self, bytes: usize) -> Result<usize, Full> {
        self.take(bytes.next_multiple_of(GRANULE), GRANULE)
    }

    fn take(&self, bytes: usize, alignment: usize) -> Result<usize, Full> {
        let end = |used: usize| Some(used.next_multiple_of(alignment) + bytes).filter(|&end| end <= BYTES);
        let used = self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, end).map_err(|_| Full)?;
        Ok(self.executable + used.next_multiple_of(alignment))
    }

    /// The address is from [`Self::reserve`], and nothing runs there yet.
    pub fn write(&self, address: usize, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let offset = address - self.executable;
        assert!(offset + bytes.len() <= self.used.load(Ordering::Relaxed));
        let to = std::ptr::with_exposed_provenance_mut(self.writable + offset);
        // SAFETY: the range is mapped, and only the thread that reserved it uses it.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), to, bytes.len()) };
        arch::flush_instructions(address..address + bytes.len());
    }

    pub fn add_thunk(&self, thunk: Thunk) -> Result<usize, Full> {
        let bytes = thunk.encode();
        let address = self.take(bytes.len(), THUNK_ALIGNMENT)?;
        self.write(address, &bytes);
        Ok(address)
    }

    /// A jump that all code can reach, to code that it cannot.
    pub fn jump_to(&self, code: usize) -> Result<usize, Full> {
        match lock(&self.jumps).entry(code) {
            Entry::Occupied(jump) => Ok(*jump.get()),
            Entry::Vacant(jump) => Ok(*jump.insert(self.add_thunk(Thunk::Jump(code))?)),
        }
    }

    pub fn register(&self, method: &'static Compiled) {
        let (start, end) = (method.code.start - self.executable, method.code.end - self.executable);
        for owner in &self.owners[start / GRANULE..end.div_ceil(GRANULE)] {
            owner.store(std::ptr::from_ref(method).cast_mut(), Ordering::Release);
        }
    }

    /// The method that has an instruction there. A signal handler may ask.
    #[inline]
    pub fn method_at(&self, address: usize) -> Option<&'static Compiled> {
        let owner = self.owners.get(address.wrapping_sub(self.executable) / GRANULE)?;
        // SAFETY: only `register` stores there.
        unsafe { owner.load(Ordering::Acquire).as_ref() }
    }
}

fn views_of_file(hint: usize) -> io::Result<[*mut u8; 2]> {
    // SAFETY: the file is new, and the name ends in a NUL.
    let file = unsafe { OwnedFd::from_raw_fd(checked(libc::memfd_create(c"thru-code".as_ptr(), libc::MFD_CLOEXEC))?) };
    let file = std::fs::File::from(file);
    file.set_len(BYTES as u64)?;
    let view = |hint: usize, protection| system::map(hint, BYTES, protection, libc::MAP_SHARED, file.as_raw_fd());
    Ok([view(hint, libc::PROT_READ | libc::PROT_EXEC)?, view(0, libc::PROT_READ | libc::PROT_WRITE)?])
}

/// Not the default, as it needs a form of `mremap` that an emulator may lack.
fn anonymous_views(hint: usize) -> io::Result<[*mut u8; 2]> {
    let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let executable = system::map(hint, BYTES, libc::PROT_READ | libc::PROT_EXEC, flags, -1)?;
    // SAFETY: an old size of zero asks for a second mapping of the same pages, and leaves the first as it is.
    unsafe {
        let writable = libc::mremap(executable.cast(), 0, BYTES, libc::MREMAP_MAYMOVE);
        checked(if writable == libc::MAP_FAILED {
            -1
        } else {
            libc::mprotect(writable, BYTES, libc::PROT_READ | libc::PROT_WRITE)
        })?;
        Ok([executable, writable.cast()])
    }
}
