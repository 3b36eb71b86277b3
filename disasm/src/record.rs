//! What a host gives `jitdiff` and `thru disasm` for an assembly, in a form that can cross between processes.

use std::path::{Path, PathBuf};

use jit::output::CompiledMethod;
use jit::{Config, ConfigError, Decline, DeclineKind, Extras, Options};
use serde::{Deserialize, Serialize};

use crate::decoded::decode;
use crate::{Listing, Local, Metrics, Region, Source};

/// A host that compiles assemblies, and runs none of their code.
pub trait Compiler {
    /// The inner error says why this file cannot be compiled. The outer one means that no file can.
    fn open(&mut self, path: &Path) -> anyhow::Result<Result<Listed, String>>;

    /// At least one record for each of `bodies`, in their order. Any thread may call `done`, after each body.
    fn compile(
        &mut self,
        assembly: &Listed,
        bodies: &[Body],
        done: &(dyn Fn() + Sync),
    ) -> anyhow::Result<Vec<Vec<Record>>>;
}

/// An assembly that a [`Compiler`] has opened.
pub struct Listed {
    pub name: String,
    pub bodies: Vec<Body>,
    pub path: PathBuf,
}

/// What to make of each method.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// The `KEY=VALUE` switches of each compilation.
    pub sides: Vec<Vec<String>>,
    pub listings: bool,
    pub diffable: bool,
    /// Give every local with its interval, and the regions.
    pub intervals: bool,
    /// Only on .NET: in place of the sides, give what RyuJIT prints for the method as its listing.
    pub ryujit: bool,
}

/// A method body as the metadata has it, before any type is loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    pub token: u32,
    /// As in a listing, with type parameters in place of their arguments.
    pub method: String,
    pub eh_clauses: u32,
    /// Empty as a [`Compiler`] lists it. It is for the caller to fill in.
    #[serde(default)]
    pub source: Source,
}

/// The outcome for one method, or for one instantiation of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub method: String,
    /// One for each side of the job, or the first refusal.
    pub outcome: Result<Vec<Compilation>, Refusal>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compilation {
    pub metrics: Metrics,
    /// Those that touch the frame, or all if the job asks for intervals.
    pub locals: Vec<Local>,
    /// Empty unless the job asks for intervals.
    pub regions: Vec<Region>,
    /// Empty unless the job asks for listings.
    pub listing: String,
    /// Empty unless the side's `DOTNET_JitDump` selects the method.
    pub dump: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    pub reason: String,
    pub is_bug: bool,
    /// An earlier side compiled the method.
    pub is_new: bool,
}

impl Refusal {
    /// One that is no bug.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), is_bug: false, is_new: false }
    }

    pub fn bug(reason: impl Into<String>) -> Self {
        Self { is_bug: true, ..Self::new(reason) }
    }
}

impl From<Decline> for Refusal {
    fn from(decline: Decline) -> Self {
        Self { is_bug: decline.kind == DeclineKind::Bug, ..Self::new(decline.to_string()) }
    }
}

impl Job {
    pub fn configs(&self) -> Result<Vec<Config>, ConfigError> {
        self.sides.iter().map(|pairs| Config::from_pairs(pairs)?.native_only()).collect()
    }

    /// Calls `compile` for each of `configs`, which are [`Self::configs`].
    pub fn record(
        &self,
        configs: &[Config],
        (assembly, name, source): (&str, &str, &Source),
        mut compile: impl FnMut(Options) -> Result<CompiledMethod, Decline>,
    ) -> Record {
        // The first side, if the mode makes no difference to the method.
        let mut reusable: Option<(Options, Extras, Compilation)> = None;
        let side = |(index, config): (usize, &Config)| {
            let mut options = config.options();
            (options.annotate, options.intervals) = (true, self.intervals);
            options.dump = config.dump.matches(assembly, name);
            if let Some((first, extras, compilation)) = reusable.as_mut().filter(|_| config.panic.is_empty()) {
                first.eh = options.eh;
                if (&*first, *extras) == (&options, config.extras) {
                    return Ok(compilation.clone());
                }
            }
            let refusal = |decline: Decline| Refusal { is_new: index > 0, ..decline.into() };
            let asked_panic = || assert!(!config.panic.matches(assembly, name), "THRU_PANIC asked for this");
            let method = jit::catch_panic(asked_panic).and_then(|()| compile(options.clone())).map_err(refusal)?;
            let is_reusable = method.annotations.ignores_mode && index + 1 < configs.len();
            let compilation = self.describe(config, name, source, method).map_err(refusal)?;
            reusable = is_reusable.then(|| (options, config.extras, compilation.clone()));
            Ok(compilation)
        };
        Record { method: name.to_owned(), outcome: configs.iter().enumerate().map(side).collect() }
    }

    fn describe(
        &self,
        config: &Config,
        name: &str,
        source: &Source,
        method: CompiledMethod,
    ) -> Result<Compilation, Decline> {
        let instructions = decode(&method).instructions;
        if let Some(invalid) = instructions.iter().find(|instruction| config.stress.verify && !instruction.is_valid) {
            return Err(Decline::new(DeclineKind::Bug, format!("the code at {:#x} does not decode", invalid.start)));
        }
        let listing = || Listing::new(name, &method, self.diffable).showing(config.extras, source.clone());
        Ok(Compilation {
            metrics: Metrics::of_decoded(&method, &instructions),
            locals: Local::all(&method, &instructions, source, self.intervals),
            regions: if self.intervals { Region::all(&method) } else { Vec::new() },
            listing: if self.listings { listing().to_string() } else { String::new() },
            dump: method.annotations.dump,
        })
    }
}
