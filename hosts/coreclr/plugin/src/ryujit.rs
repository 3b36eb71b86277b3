//! The runtime's own JIT, which compiles what we do not.
//!
//! In a private root this library takes the place of `libclrjit.so`, and the original lies beside it under another
//! name. So the plug-in needs no environment variable, which would abort any stock runtime that inherited it.

use std::ffi::{CStr, CString, OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;

use crate::Compiler;
use crate::ee::MethodInfo;

const FILE_NAME: &str = "libryujit.so";

pub struct RyuJit(&'static Compiler);

impl RyuJit {
    /// # Safety
    /// `host` is the `ICorJitHost` that the runtime gave to `jitStartup`.
    pub unsafe fn start(host: *mut c_void) -> Result<Self, String> {
        let path = own_path().ok_or("the plug-in cannot find its own file")?.with_file_name(FILE_NAME);
        let name = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: the library is the install's own JIT, which has these exports with these signatures and is never
        // unloaded. Each result is checked before it is used.
        unsafe {
            let library = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY);
            let export =
                |name: &CStr| NonNull::new(library).and_then(|_| NonNull::new(libc::dlsym(library, name.as_ptr())));
            let (Some(startup), Some(get_jit)) = (export(c"jitStartup"), export(c"getJit")) else {
                return Err(format!("cannot load {}: delete ThruJIT's cache folder", path.display()));
            };
            std::mem::transmute::<NonNull<c_void>, extern "C" fn(*mut c_void)>(startup)(host);
            let compiler =
                std::mem::transmute::<NonNull<c_void>, extern "C" fn() -> Option<&'static Compiler>>(get_jit)();
            compiler.map(Self).ok_or_else(|| "RyuJIT did not start".to_owned())
        }
    }

    /// # Safety
    /// The arguments are those of a request for which no memory has been reserved. A C++ exception can come out, so
    /// no `catch_unwind` may be on the stack since the runtime called us.
    pub unsafe fn compile(
        &self,
        jit_info: NonNull<c_void>,
        method: *const MethodInfo,
        flags: u32,
        entry: *mut u64,
        size: *mut u32,
    ) -> u32 {
        // SAFETY: as above.
        unsafe { (self.0.0.compile_method)(self.0, jit_info, method, flags, entry, size) }
    }

    pub fn shut_down(&self, info: *mut c_void) {
        (self.0.0.process_shutdown_work)(self.0, info);
    }

    pub fn set_target_os(&self, os: u32) {
        (self.0.0.set_target_os)(self.0, os);
    }
}

/// The path by which the runtime loaded this library, with its symbolic link not followed.
fn own_path() -> Option<&'static Path> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: on success `dladdr` fills in `info`, whose file name lasts as long as the library.
    unsafe {
        let found = libc::dladdr(own_path as *const c_void, info.as_mut_ptr()) != 0;
        found.then(|| Path::new(OsStr::from_bytes(CStr::from_ptr(info.assume_init().dli_fname).to_bytes())))
    }
}
