//! Giving a method its code, at its first call and again when it gets hot.

use std::cell::OnceCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use disasm::{Source, Subject};
use jit::host::{Host, MethodHandle};
use jit::output::CompiledMethod;
use jit::{Backend, Decline, DeclineKind, Extras, MethodSelection, Options, Tier};
use loader::{Compilation, Implementation, Method};

use crate::arch::{self, Entered};
use crate::compiled::Compiled;
use crate::faults::{Failure, Fault, OrRaise, USE_DOTNET};
use crate::world::lock;
use crate::{interpreting, linking, natives, runtime, stack};

/// The call at which `tiered` compiles a method.
const HOT_CALLS: u32 = 30;

/// The words of [`Method::state`].
const FINAL_CODE: usize = 0;
const ENTRY: usize = 1;

/// What a method's thunk jumps through.
#[repr(C)]
pub(crate) struct Entry {
    /// [`enter`], until the method has machine code.
    target: AtomicUsize,
    method: Method,
    interpreted: OnceLock<interpreter::Method>,
    calls: AtomicU32,
    /// Its holder reaches no safepoint, so other threads can wait for it without stopping.
    preparing: Mutex<()>,
}

impl Entry {
    pub fn create(method: Method, enter: usize) -> &'static Self {
        let entry = Self {
            target: enter.into(),
            method,
            interpreted: OnceLock::new(),
            calls: AtomicU32::new(0),
            preparing: Mutex::new(()),
        };
        let entry = Box::leak(Box::new(entry));
        method.state()[ENTRY].store(std::ptr::from_ref(entry).expose_provenance(), Release);
        entry
    }

    /// # Safety
    /// [`Self::create`] gave the address.
    unsafe fn at(address: usize) -> &'static Self {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::with_exposed_provenance(address) }
    }

    /// Afterwards the method has final code, or else can be interpreted.
    fn prepare(&self, is_hot: bool) -> Result<(), Failure> {
        let _preparing = lock(&self.preparing);
        let method = self.method;
        if final_code(method).is_none() && (is_hot || self.interpreted.get().is_none()) {
            match method.implementation() {
                Implementation::Il | Implementation::Stub => stack::with_ample(|| self.translate(is_hot))?,
                Implementation::PlatformInvoke => {
                    let message =
                        format!("{method} calls native code, which the embedded runtime cannot. {USE_DOTNET}");
                    return Err(Failure(Fault::NotSupported, message));
                }
                _ => return Err(Failure(Fault::BadImage, format!("{method} has no body."))),
            }
        }
        if let Some(code) = final_code(method) {
            self.target.store(code, Release);
            method.cell().store(code, Release);
        }
        Ok(())
    }

    fn translate(&self, is_hot: bool) -> Result<(), Failure> {
        let config = &runtime().config;
        let request = |tier| Request { method: self.method, tier, name: OnceCell::new() };
        let compiling = request("jit");
        runtime().reporter.observe(&compiling);
        let compiles = match (config.tier, &config.methods) {
            (Tier::Jit, _) => true,
            (Tier::Interp, _) => false,
            (Tier::Tiered, MethodSelection::Patterns(patterns)) => compiling.matches(patterns),
            // A running frame cannot move to compiled code, so a loop does not wait to be found hot.
            (Tier::Tiered, _) => is_hot || has_loop(self.method),
        };
        let is_compiled = compiles && compiling.compile().is_ok();
        // What the compiler declines, the interpreter may still run. If it cannot, it has the error to tell.
        if !is_compiled && self.interpreted.get().is_none() {
            _ = self.interpreted.set(request("interp").interpret()?);
        }
        Ok(())
    }
}

/// False for a body that cannot be read, as the import then says what is wrong.
fn has_loop(method: Method) -> bool {
    let host = runtime().loader().host(false);
    jit::catch_panic(|| host.method_body(method.jit_handle(), None).is_ok_and(|body| jit::has_loop(body.il)))
        .unwrap_or(false)
}

pub(crate) fn final_code(method: Method) -> Option<usize> {
    let word = &method.state()[FINAL_CODE];
    if word.load(Acquire) == 0 && method.implementation() == Implementation::InternalCall && method.assembly().is_core()
    {
        word.store(linking::address_of(natives::find(method.name())?), Release);
    }
    Some(word.load(Acquire)).filter(|&code| code != 0)
}

/// The best address to call the method at, for good.
pub(crate) fn prepared_code(method: Method) -> Result<usize, Failure> {
    let thunk = method.function_pointer();
    // SAFETY: the loader has asked for the method's thunk by now.
    unsafe { Entry::at(method.state()[ENTRY].load(Acquire)) }.prepare(false)?;
    Ok(final_code(method).unwrap_or(thunk))
}

/// Where a call arrives while its method has no machine code.
pub(crate) unsafe extern "C" fn enter(call: *mut Entered) -> usize {
    // SAFETY: the method's thunk has set the datum.
    let entry = unsafe { Entry::at((*call).datum()) };
    let is_hot = runtime().config.tier == Tier::Tiered && entry.calls.fetch_add(1, Relaxed) == HOT_CALLS - 1;
    if is_hot || entry.interpreted.get().is_none() {
        entry.prepare(is_hot).or_raise();
    }
    match (entry.method.state()[FINAL_CODE].load(Acquire), entry.interpreted.get()) {
        // SAFETY: the call is one of this method.
        (0, Some(interpreted)) => unsafe { interpreting::run(interpreted, call) },
        (code, _) => code,
    }
}

type Compiler = fn(&dyn Host, MethodHandle, &Options) -> Result<CompiledMethod, Decline>;

struct Request {
    method: Method,
    tier: &'static str,
    name: OnceCell<String>,
}

impl Request {
    fn compile(&self) -> Result<(), Decline> {
        #[cfg(feature = "cranelift")]
        if runtime().config.backend == Backend::Cranelift {
            match self.compile_with(Backend::Cranelift, crate::cranelift::compile) {
                Err(decline) if clif::is_for_native(&decline) => {}
                result => return result,
            }
        }
        self.compile_with(Backend::Native, jit::compile)
    }

    fn compile_with(&self, backend: Backend, compile: Compiler) -> Result<(), Decline> {
        let (runtime, start) = (runtime(), Instant::now());
        let mut options = self.options(&runtime.config);
        (options.architecture, options.cpu) = (arch::ARCHITECTURE, jit::CpuFeatures::of_this_machine());
        let host = runtime.loader().host(options.annotate);
        let result = jit::catch_panic(|| {
            assert!(!self.matches(&runtime.config.panic), "THRU_PANIC asked for this");
            let output = compile(&host, self.method.jit_handle(), &options)?;
            runtime.reporter.print(&runtime.config, self, &output);
            Compiled::place(&runtime.code, self.method, output)
                .map_err(|full| Decline::new(DeclineKind::Limit, full.to_string()))
        });
        let result = result.flatten().map(|compiled| &compiled.code);
        runtime.reporter.log(self, backend.name(), result.as_ref().map(|code| code.len()), start.elapsed());
        let code = result?;
        runtime.perf_map.iter().for_each(|map| map.add(code, self));
        runtime.counts.compiled(self.method, code.len());
        self.method.state()[FINAL_CODE].store(code.start, Release);
        Ok(())
    }

    fn interpret(&self) -> Result<interpreter::Method, Failure> {
        let (runtime, start) = (runtime(), Instant::now());
        let mut options = runtime.config.options();
        options.architecture = arch::ARCHITECTURE;
        let host = runtime.loader().host(false);
        let result = jit::catch_panic(|| {
            let function = jit::import_placed(&host, self.method.jit_handle(), &options)?;
            interpreter::Method::new(&function, self.method.handle())
                .map_err(|error| Decline::new(DeclineKind::Limit, error.to_string()))
        });
        let result = result.flatten();
        runtime.reporter.log(
            self,
            "interpreter",
            result.as_ref().map(interpreter::Method::code_bytes),
            start.elapsed(),
        );
        result.inspect(|_| runtime.counts.interpreted()).map_err(|decline| self.failure(&host, &decline))
    }

    fn failure(&self, host: &Compilation, decline: &Decline) -> Failure {
        let method = self.method;
        match (host.error_behind(decline), decline.kind) {
            (Some(error), _) => error.into(),
            (None, DeclineKind::InvalidProgram) => Failure(Fault::InvalidProgram, format!("{method} has {decline}.")),
            (None, _) => Failure(
                Fault::NotSupported,
                format!("The embedded runtime cannot run {method} ({decline}). {USE_DOTNET}"),
            ),
        }
    }
}

impl Subject for Request {
    fn name(&self) -> &str {
        self.name.get_or_init(|| self.method.to_string())
    }

    fn assembly(&self) -> &str {
        self.method.assembly().name()
    }

    fn tier(&self) -> &'static str {
        self.tier
    }

    fn il_bytes(&self) -> u32 {
        self.method.il_bytes() as u32
    }

    fn eh_clauses(&self) -> u32 {
        self.method.clause_count() as u32
    }

    fn source(&self, extras: Extras) -> Source {
        let module = self.method.assembly().metadata();
        let mut describer = source::Describer::new(module, module.open_pdb().ok().flatten(), extras);
        self.method.token().map(|token| describer.describe(token)).unwrap_or_default()
    }
}
