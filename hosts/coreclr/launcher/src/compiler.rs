//! Compiling an assembly's methods inside .NET, with none of its code running.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Result, anyhow};
use disasm::{Body, Job, Listed, Record, Refusal};

use crate::worker::{Attempt, Worker};
use crate::{Install, PrivateRoot};

/// A further process pays for its start-up only with this many methods to compile.
const BODIES_PER_WORKER: usize = 200;
/// Keeps a list of tokens within the kernel's limit on one environment variable.
const WATCHED_PER_WORKER: usize = 8000;
const CORE_LIBRARY: &str = "System.Private.CoreLib";

/// A pool of driver processes. One that dies is replaced, and costs only the method that it was compiling.
pub struct Compiler {
    driver: Driver,
    workers: Vec<Option<Worker>>,
}

struct Driver {
    root: PrivateRoot,
    job: Job,
    /// Where dependencies are, if not beside the assembly.
    folders: Vec<PathBuf>,
}

impl Compiler {
    /// Dependencies are looked for beside each input, and then in `folders`, whose paths are absolute.
    pub fn new(install: &Install, job: &Job, folders: Vec<PathBuf>) -> Result<Self> {
        job.configs()?;
        let driver = Driver { root: PrivateRoot::of(install)?, job: job.clone(), folders };
        Ok(Self { driver, workers: (0..thread::available_parallelism()?.get()).map(|_| None).collect() })
    }
}

impl disasm::Compiler for Compiler {
    fn open(&mut self, path: &Path) -> Result<Result<Listed, String>> {
        let path = std::path::absolute(path)?;
        let mut worker = self.workers[0].take().map_or_else(|| self.driver.start(&[]), Ok)?;
        let opened = worker.load(&path).and_then(|loaded| match loaded {
            Ok(name) => Ok(Ok(Listed { name, bodies: worker.list()?, path })),
            Err(reason) => Ok(Err(reason)),
        });
        match opened {
            Ok(opened) => {
                self.workers[0] = Some(worker);
                Ok(opened)
            }
            Err(crash) => {
                // The file is to blame only if a fresh driver can answer at all.
                let fresh = self.workers[0].insert(self.driver.start(&[])?);
                _ = fresh.load(Path::new(""))?;
                Ok(Err(format!("{crash:#}")))
            }
        }
    }

    fn compile(&mut self, assembly: &Listed, bodies: &[Body], done: &(dyn Fn() + Sync)) -> Result<Vec<Vec<Record>>> {
        let wanted = bodies.len().div_ceil(BODIES_PER_WORKER).min(self.workers.len());
        let all: Vec<&Body> = bodies.iter().collect();
        let mut attempts = self.driver.share(&mut self.workers[..wanted], &assembly.path, &all, &[], done)?;

        // The driver runs on the core library, and the runtime does not offer a method that it has compiled. So fresh
        // drivers record those methods as they start.
        if assembly.name == CORE_LIBRARY {
            let is_missing = |attempt: &Attempt| attempt.records.len() < attempt.prepared;
            let missing: Vec<usize> =
                (0..bodies.len()).filter(|&at| attempts[at].as_ref().is_ok_and(is_missing)).collect();
            for indices in missing.chunks(WATCHED_PER_WORKER) {
                let again: Vec<&Body> = indices.iter().map(|&at| &bodies[at]).collect();
                let watched: Vec<u32> = again.iter().map(|body| body.token).collect();
                let retries = self.driver.share(&mut [None], &assembly.path, &again, &watched, &|| ())?;
                for (&at, retry) in indices.iter().zip(retries) {
                    attempts[at] = retry;
                }
            }
        }
        Ok(bodies.iter().zip(attempts).map(|(body, attempt)| records(body, attempt)).collect())
    }
}

impl Driver {
    /// Deals the bodies out to the workers. An inner error is the death of a worker.
    ///
    /// Each gets the same ones in every run, as what a process has compiled decides the slots of generic dictionaries.
    fn share(
        &self,
        workers: &mut [Option<Worker>],
        path: &Path,
        bodies: &[&Body],
        watched: &[u32],
        progress: &(dyn Fn() + Sync),
    ) -> Result<Vec<Result<Attempt>>> {
        let count = workers.len();
        let work = |first: usize, slot: &mut Option<Worker>| -> Result<Vec<(usize, Result<Attempt>)>> {
            let mut done = Vec::new();
            for (at, body) in bodies.iter().enumerate().skip(first).step_by(count) {
                let mut worker = slot.take().map_or_else(|| self.start(watched), Ok)?;
                if !worker.has_loaded(path) {
                    worker.load(path)?.map_err(|reason| anyhow!("{} no longer loads: {reason}", path.display()))?;
                }
                let attempt = worker.compile(body);
                progress();
                *slot = attempt.is_ok().then_some(worker);
                done.push((at, attempt));
            }
            Ok(done)
        };
        let shares = thread::scope(|scope| {
            let threads: Vec<_> =
                workers.iter_mut().enumerate().map(|(first, slot)| scope.spawn(move || work(first, slot))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("a worker's thread does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut done: Vec<_> = shares.into_iter().flatten().collect();
        done.sort_by_key(|(at, _)| *at);
        Ok(done.into_iter().map(|(_, attempt)| attempt).collect())
    }

    /// The plug-in records the `watched` methods of the core library whenever the runtime offers them.
    fn start(&self, watched: &[u32]) -> Result<Worker> {
        let mut command = self.root.run(&self.root.driver());
        clear_switches(&mut command);
        // Precompiled code would run a module initialiser, and would keep methods from the plug-in.
        command.env("DOTNET_ReadyToRun", "0").env("DOTNET_TieredPGO", "0").env("DOTNET_EnableDiagnostics", "0");
        // A helper that reached Tier-1 in the background would be called in another way from then on.
        command.env("DOTNET_TC_CallCounting", "0");
        command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command.env("THRU_DRIVER_JOB", serde_json::to_string(&self.job)?);
        command.env("THRU_DRIVER_WATCHED", serde_json::to_string(watched)?);
        command.args(&self.folders);
        let listings = self.job.ryujit.then(tempfile::NamedTempFile::new).transpose()?;
        if let Some(file) = &listings {
            // Without tiers RyuJIT optimises at once, and on no thread but the driver's.
            command.env("DOTNET_TieredCompilation", "0").env("DOTNET_JitStdOutFile", file.path());
            command.env("DOTNET_JitDisasm", "*").env("DOTNET_JitDisasmWithCodeBytes", "1");
        }
        Worker::start(command, listings)
    }
}

/// The job has the switches. Inherited ones could start hooks, or have RyuJIT print into the driver's answers.
fn clear_switches(command: &mut Command) {
    let is_switch =
        |name: &str| ["DOTNET_", "COMPlus_", "CORECLR_", "THRU_"].iter().any(|prefix| name.starts_with(prefix));
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_switch)) {
        command.env_remove(name);
    }
}

fn records(body: &Body, attempt: Result<Attempt>) -> Vec<Record> {
    let refused = |refusal| Record { method: body.method.clone(), outcome: Err(refusal) };
    let Attempt { prepared, mut failures, mut records } = match attempt {
        Ok(attempt) => attempt,
        Err(crash) => return vec![refused(Refusal::bug(format!("crash: {crash:#}")))],
    };
    records.truncate(prepared);
    failures.dedup();
    records.extend(failures.into_iter().map(|reason| refused(Refusal::new(reason))));
    if records.is_empty() {
        records.push(refused(Refusal::new("not offered: the runtime supplies this method's code itself")));
    }
    records
}
