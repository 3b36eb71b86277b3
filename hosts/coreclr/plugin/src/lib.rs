//! The library that .NET 10 loads as an alternative JIT. What it declines goes to the runtime's own JIT.

mod ee;
mod host;
mod names;
mod panics;
mod plugin;
mod policy;
mod publish;
mod report;
mod request;
mod stack;
mod unmatched;

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::OnceLock;

use ee::{Ee, Guid, MethodInfo, jit_result};
use plugin::Plugin;
use request::Request;

static PLUGIN: OnceLock<Plugin> = OnceLock::new();

/// `ICorJitCompiler`, a C++ object with no fields.
#[repr(C)]
struct Compiler(&'static Vtable);

#[repr(C)]
struct Vtable {
    compile_method: unsafe extern "C" fn(&Compiler, NonNull<c_void>, &MethodInfo, u32, *mut u64, *mut u32) -> u32,
    process_shutdown_work: extern "C" fn(&Compiler, *mut c_void),
    get_version_identifier: unsafe extern "C" fn(&Compiler, *mut Guid),
    set_target_os: extern "C" fn(&Compiler, u32),
}

#[unsafe(export_name = "getJit")]
extern "C" fn get_jit() -> &'static Compiler {
    &Compiler(&Vtable { compile_method, process_shutdown_work, get_version_identifier, set_target_os })
}

/// The runtime calls this once, before any managed code runs.
#[unsafe(export_name = "jitStartup")]
extern "C" fn startup(_host: *mut c_void) {
    // A stock runtime that inherits these aborts, as it cannot find this library. Ours has read them by now.
    for name in ["DOTNET_AltJit", "DOTNET_AltJitName"] {
        // SAFETY: the program has not started, so nothing else changes the environment. Removal frees no memory, so
        // a thread of the runtime that reads it meanwhile sees only valid strings.
        unsafe { std::env::remove_var(name) };
    }
    panics::silence();
    match Plugin::from_env() {
        Ok(plugin) => drop(PLUGIN.set(plugin)),
        Err(message) => {
            report::warn(&message);
            // SAFETY: it takes no pointers. Unlike `exit`, it runs no handlers of the half-started runtime.
            unsafe { libc::_exit(1) }
        }
    }
    // SAFETY: the runtime never unloads its JITs, so the function is still there at exit. `ProcessShutdownWork` would
    // not do, as most exits skip it.
    unsafe { libc::atexit(at_exit) };
}

extern "C" fn at_exit() {
    let _ = panics::catch(|| PLUGIN.get().map(Plugin::finish));
}

/// Many threads call this at once, and a callback that runs managed code can lead back here.
unsafe extern "C" fn compile_method(
    _: &Compiler,
    jit_info: NonNull<c_void>,
    method: &MethodInfo,
    _flags: u32,
    entry: *mut u64,
    size: *mut u32,
) -> u32 {
    // SAFETY: the runtime gives us its `ICorJitInfo` for the length of this call.
    let ee = unsafe { Ee::new(jit_info) };
    let Some(plugin) = PLUGIN.get() else { return jit_result::SKIPPED };
    let Ok(Some(code)) = panics::catch(|| plugin.serve(&Request::new(ee, method)?)).flatten() else {
        return jit_result::SKIPPED;
    };
    // SAFETY: these are the runtime's places for the result.
    unsafe {
        entry.write(code.address());
        size.write(code.size());
    }
    jit_result::OK
}

extern "C" fn process_shutdown_work(_: &Compiler, _info: *mut c_void) {}

unsafe extern "C" fn get_version_identifier(_: &Compiler, result: *mut Guid) {
    // SAFETY: this is the runtime's place for the result.
    unsafe { result.write(ee::INTERFACE_VERSION) }
}

extern "C" fn set_target_os(_: &Compiler, _os: u32) {}
