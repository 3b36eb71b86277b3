//! ThruJIT's own runtime. See `docs/embedded.md`.
//!
//! Compiled code reaches the runtime through the stubs of [`arch`], which leave records on the thread's [`chain`]. A
//! [`walk`] of frames and records serves the collector, the [`dispatch`] of exceptions, and stack traces.

mod arch;
mod chain;
mod code_space;
mod compiled;
#[cfg(feature = "cranelift")]
mod cranelift;
mod dispatch;
mod faults;
mod helpers;
mod interpreting;
mod linking;
mod memory;
mod methods;
mod monitor;
mod natives;
mod object;
mod perf_map;
mod program;
mod signals;
mod stack;
mod statistics;
mod system;
mod thread;
mod trace;
mod walk;
mod world;

use std::sync::OnceLock;

use disasm::Reporter;
use jit::Config;
use loader::{Class, Loader};

pub use program::run;

/// Signal handlers and stubs have no other way to find it.
static RUNTIME: OnceLock<Runtime> = OnceLock::new();

struct Runtime {
    config: Config,
    /// The program's path comes first.
    arguments: Vec<String>,
    perf_map: Option<perf_map::PerfMap>,
    reporter: Reporter,
    code: code_space::CodeSpace,
    memory: memory::Memory,
    world: world::World,
    counts: statistics::Counts,
    /// It is set last, as the loader asks the runtime for thunks.
    core: OnceLock<Core>,
}

/// What the runtime knows of the core library.
struct Core {
    loader: &'static Loader,
    string: Class,
    exception: Class,
    /// The type of an exception's trace, and the offset of that field.
    trace: Class,
    trace_offset: u32,
}

impl Core {
    fn load(loader: &'static Loader) -> loader::Result<Self> {
        let exception = loader.core_class("System", "Exception")?;
        Ok(Self {
            loader,
            string: loader.core_class("System", "String")?,
            exception,
            trace: loader.core_class("System", "IntPtr")?.array(0)?,
            trace_offset: exception.field_offset("_trace")?,
        })
    }
}

#[inline]
fn runtime() -> &'static Runtime {
    RUNTIME.get().expect("the runtime has started")
}

impl Runtime {
    #[inline]
    fn core(&self) -> &Core {
        self.core.get().expect("the core library has been loaded")
    }

    fn loader(&self) -> &'static Loader {
        self.core().loader
    }

    /// Says what the switches ask for when the program ends.
    fn finish(&self) {
        self.reporter.finish();
        if self.config.stats {
            statistics::print(self);
        }
    }
}
