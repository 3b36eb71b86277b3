//! The library that .NET 10 loads as its JIT. What it declines, it passes on to the runtime's own.

mod ee;
mod host;
mod names;
mod plugin;
mod policy;
mod publish;
mod recorder;
mod request;
mod ryujit;
mod stack;

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::OnceLock;

use ee::{CodeMemory, Ee, Guid, MethodInfo, jit_result};
use plugin::Plugin;
use recorder::{Awaited, RECORDER, Recorder};
use request::Request;
use ryujit::RyuJit;

/// A compilation is mostly short-lived vectors, on which the C library's allocator takes a seventh of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static PLUGIN: OnceLock<Plugin> = OnceLock::new();
static RYUJIT: OnceLock<RyuJit> = OnceLock::new();

/// What becomes of a request.
enum Answer<'request> {
    Code(CodeMemory<'request>),
    /// RyuJIT compiles the method.
    PassOn,
    /// RyuJIT compiles the method, and its listing is recorded.
    PassOnAndRecord(Awaited),
    /// RyuJIT compiles a body that only returns.
    BareReturn,
    /// The runtime raises an `InvalidProgramException`.
    Fail,
}

/// `ICorJitCompiler`, a C++ object with no fields.
#[repr(C)]
struct Compiler(&'static Vtable);

#[repr(C)]
struct Vtable {
    compile_method:
        unsafe extern "C-unwind" fn(&Compiler, NonNull<c_void>, *const MethodInfo, u32, *mut u64, *mut u32) -> u32,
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
unsafe extern "C" fn startup(host: *mut c_void) {
    let start = || {
        // SAFETY: the runtime passes its `ICorJitHost`.
        let _ = RYUJIT.set(unsafe { RyuJit::start(host) }?);
        match Recorder::from_env()? {
            Some(recorder) => drop(RECORDER.set(recorder)),
            None => drop(PLUGIN.set(Plugin::from_env()?)),
        }
        Ok::<_, String>(())
    };
    if let Err(message) = start() {
        disasm::warn(&message);
        // SAFETY: it takes no pointers. Unlike `exit`, it runs no handlers of the half-started runtime.
        unsafe { libc::_exit(1) }
    }
    // SAFETY: the runtime never unloads its JITs, so the function is still there at exit. `ProcessShutdownWork` would
    // not do, as most exits skip it.
    unsafe { libc::atexit(at_exit) };
}

extern "C" fn at_exit() {
    let _ = jit::catch_panic(|| PLUGIN.get().map(Plugin::finish));
}

/// Many threads call this at once, and a callback that runs managed code can lead back here.
unsafe extern "C-unwind" fn compile_method(
    _: &Compiler,
    jit_info: NonNull<c_void>,
    method: *const MethodInfo,
    flags: u32,
    entry: *mut u64,
    size: *mut u32,
) -> u32 {
    // SAFETY: the runtime gives us its `ICorJitInfo` and the method for the length of this call.
    let (ee, info) = unsafe { (Ee::new(jit_info), &*method) };
    // SAFETY: these are the arguments of this request, which has reserved no memory if it is passed on.
    let pass_on = |method| unsafe { ryujit().compile(jit_info, method, flags, entry, size) };
    match jit::catch_panic(|| answer(&Request::new(ee, info)?)).flatten() {
        Ok(Answer::Code(code)) => {
            // SAFETY: these are the runtime's places for the result.
            unsafe {
                entry.write(code.address());
                size.write(code.size());
            }
            jit_result::OK
        }
        Ok(Answer::PassOn) | Err(_) => pass_on(method),
        Ok(Answer::PassOnAndRecord(awaited)) => {
            let (result, may_run) = (pass_on(method), awaited.may_run());
            let _ = jit::catch_panic(|| RECORDER.get().map(|it| it.record_ryujit(awaited, result == jit_result::OK)));
            if may_run { result } else { jit_result::BAD_CODE }
        }
        Ok(Answer::BareReturn) => {
            let mut emptied = info.with_bare_return();
            pass_on(&raw mut emptied)
        }
        Ok(Answer::Fail) => jit_result::BAD_CODE,
    }
}

fn answer<'request>(request: &Request<'request>) -> ee::Result<Answer<'request>> {
    match (RECORDER.get(), PLUGIN.get()) {
        (Some(recorder), _) => recorder.serve(request),
        (None, Some(plugin)) => Ok(plugin.serve(request)),
        (None, None) => Ok(Answer::PassOn),
    }
}

fn ryujit() -> &'static RyuJit {
    RYUJIT.get().expect("the runtime calls jitStartup first")
}

extern "C" fn process_shutdown_work(_: &Compiler, info: *mut c_void) {
    ryujit().shut_down(info);
}

unsafe extern "C" fn get_version_identifier(_: &Compiler, result: *mut Guid) {
    // SAFETY: this is the runtime's place for the result.
    unsafe { result.write(ee::INTERFACE_VERSION) }
}

extern "C" fn set_target_os(_: &Compiler, os: u32) {
    ryujit().set_target_os(os);
}
