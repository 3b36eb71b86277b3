//! The embedded host's part in `jitdiff` and `thru disasm`: it compiles an assembly's methods on the loader. The linker
//! is inert, so nothing of the input can run.
#![forbid(unsafe_code)]

mod constraints;
mod inputs;
mod instantiations;
mod subtypes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disasm::{Body, Job, Listed, Record, Refusal, Source};
use jit::{Config, Options};
use loader::{Assembly, ErrorKind, Method};
use metadata::MethodDefId;
use rayon::prelude::*;
use target_lexicon::Architecture;

use crate::inputs::Inputs;
use crate::instantiations::Candidates;

/// The loader and the compiler bound their recursion. This leaves a wide margin in a debug build, and costs only addresses.
const STACK_BYTES: usize = 64 << 20;

pub struct Compiler {
    job: Job,
    architecture: Architecture,
    configs: Vec<Config>,
    inputs: Inputs,
    threads: rayon::ThreadPool,
}

impl Compiler {
    /// Dependencies are looked for beside each input, and then in `folders`. If none of those has a core library, the
    /// built-in one stands for the whole framework.
    pub fn new(job: &Job, architecture: Architecture, folders: Vec<PathBuf>) -> Result<Self> {
        let threads =
            rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().context("cannot start threads")?;
        Ok(Self { job: job.clone(), architecture, configs: job.configs()?, inputs: Inputs::new(folders), threads })
    }

    fn records(&self, assembly: Assembly, candidates: &Candidates, body: &Body) -> Vec<Record> {
        let refused = |refusal| Record { method: body.method.clone(), outcome: Err(refusal) };
        let method = MethodDefId::from_token(body.token).expect("a body is a method");
        let records = jit::catch_panic(|| match instantiations::of(assembly, method, candidates) {
            Ok(methods) if methods.is_empty() => {
                vec![refused(Refusal::new("not instantiated: no type fits the constraints"))]
            }
            Ok(methods) => methods.into_iter().map(|method| self.record(method, &body.source)).collect(),
            Err(error) => vec![refused(self.explain(assembly, &error))],
        });
        records.unwrap_or_else(|bug| vec![refused(bug.into())])
    }

    fn record(&self, method: Method, source: &Source) -> Record {
        let (assembly, mut cause) = (method.assembly(), None);
        let mut record =
            self.job.record(&self.configs, (assembly.name(), &method.to_string(), source), |mut options: Options| {
                // Not this machine's, so that a listing is the same everywhere.
                (options.architecture, options.cpu.x86_64_v3) = (self.architecture, true);
                let host = method.class().loader().host(true);
                let compiled = jit::catch_panic(|| jit::compile(&host, method.jit_handle(), &options)).flatten();
                compiled.inspect_err(|decline| cause = host.error_behind(decline))
            });
        if let Some(error) = cause {
            record.outcome = Err(self.explain(assembly, &error));
        }
        record
    }

    fn explain(&self, assembly: Assembly, error: &loader::Error) -> Refusal {
        let has_built_in_core = assembly.loader().core().path().is_none();
        Refusal::new(match error.kind {
            ErrorKind::MissingAssembly if let Some(name) = error.message.split('\'').nth(1) => {
                format!("missing dependency: {name} (give its folder with --reference)")
            }
            _ if error.is_missing_from_core && has_built_in_core => {
                format!(
                    "not in the built-in core library: {error} (install .NET 10, or give its folder with --reference)"
                )
            }
            _ => format!("not loaded: {error}"),
        })
    }
}

impl disasm::Compiler for Compiler {
    fn open(&mut self, path: &Path) -> Result<Result<Listed, String>> {
        let listed = self.inputs.open(path).and_then(|assembly| {
            Ok(Listed {
                name: assembly.name().to_owned(),
                bodies: source::bodies(assembly.metadata())?,
                path: path.to_owned(),
            })
        });
        // The caller names the file.
        let prefix = format!("{}: ", path.display());
        Ok(listed.map_err(|error| error.to_string().trim_start_matches(&prefix).to_owned()))
    }

    fn compile(&mut self, listed: &Listed, bodies: &[Body], done: &(dyn Fn() + Sync)) -> Result<Vec<Vec<Record>>> {
        let assembly = self.inputs.open(&listed.path)?;
        let candidates = Candidates::new(assembly.loader());
        let records = bodies.par_iter().map(|body| self.records(assembly, &candidates, body));
        Ok(self.threads.install(|| records.inspect(|_| done()).collect()))
    }
}
