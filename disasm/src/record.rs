//! What a host gives `jitdiff` and `thru disasm` for an assembly, in a form that can cross between processes.

use std::path::{Path, PathBuf};

use jit::output::CompiledMethod;
use jit::{Config, ConfigError, Decline, DeclineKind, Options};
use serde::{Deserialize, Serialize};

use crate::decoded::decode;
use crate::{Listing, Metrics};

/// A host that compiles assemblies, and runs none of their code.
pub trait Compiler {
    /// The inner error says why this file cannot be compiled. The outer one means that no file can.
    fn open(&mut self, path: &Path) -> anyhow::Result<Result<Listed, String>>;

    /// At least one record for each of `bodies`, in their order.
    fn compile(&mut self, assembly: &Listed, bodies: &[&Body]) -> anyhow::Result<Vec<Vec<Record>>>;
}

/// An assembly that a [`Compiler`] has opened.
pub struct Listed {
    pub name: String,
    pub bodies: Vec<Body>,
    pub path: PathBuf,
}

/// What to make of each method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The `KEY=VALUE` switches of each compilation.
    pub sides: Vec<Vec<String>>,
    pub listings: bool,
    pub diffable: bool,
}

/// A method body as the metadata has it, before any type is loaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    pub token: u32,
    /// As in a listing, with type parameters in place of their arguments.
    pub method: String,
    pub eh_clauses: u32,
}

/// The outcome for one method, or for one instantiation of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub method: String,
    /// One for each side of the job, or the first refusal.
    pub outcome: Result<Vec<Compilation>, Refusal>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compilation {
    pub metrics: Metrics,
    /// Empty unless the job asks for listings.
    pub listing: String,
    /// Empty unless the side's `DOTNET_JitDump` selects the method.
    pub dump: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub reason: String,
    pub is_bug: bool,
}

impl Refusal {
    /// One that is no bug.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), is_bug: false }
    }
}

impl From<Decline> for Refusal {
    fn from(decline: Decline) -> Self {
        Self { reason: decline.to_string(), is_bug: decline.kind == DeclineKind::Bug }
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
        assembly: &str,
        name: &str,
        mut compile: impl FnMut(Options) -> Result<CompiledMethod, Decline>,
    ) -> Record {
        let side = |config: &Config| {
            let mut options = config.options();
            options.annotate = true;
            options.dump = config.dump.matches(assembly, name);
            let verifies = options.stress.verify;
            let method = compile(options)?;
            let instructions = decode(&method).instructions;
            if let Some(invalid) = instructions.iter().find(|instruction| verifies && !instruction.is_valid) {
                return Err(Decline::new(
                    DeclineKind::Bug,
                    format!("the code at {:#x} does not decode", invalid.start),
                )
                .into());
            }
            let listing = self.listings.then(|| Listing { name, method: &method, diffable: self.diffable }.to_string());
            Ok(Compilation {
                metrics: Metrics::of_decoded(&method, &instructions),
                listing: listing.unwrap_or_default(),
                dump: method.annotations.dump,
            })
        };
        Record { method: name.to_owned(), outcome: configs.iter().map(side).collect() }
    }
}
