//! Compiling an assembly's methods inside .NET, with none of its code running.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use anyhow::{Result, anyhow};
use disasm::{Body, Job, Listed, Record, Refusal};

use crate::worker::{Attempt, Worker};
use crate::{Install, PrivateRoot};

/// A further process pays for its start-up only with this many methods to compile.
const BODIES_PER_WORKER: usize = 200;
/// Keeps a list of tokens within the kernel's limit on one environment variable.
const CAPTURES_PER_WORKER: usize = 8000;
const CORE_LIBRARY: &str = "System.Private.CoreLib";

/// A pool of driver processes. One that dies is replaced, and costs only the method that it was compiling.
pub struct Compiler {
    driver: Driver,
    workers: Vec<Option<Worker>>,
}

struct Driver {
    root: PrivateRoot,
    job: String,
    /// Where dependencies are, if not beside the assembly.
    folders: Vec<PathBuf>,
}

impl Compiler {
    /// Dependencies are looked for beside each input, and then in `folders`, whose paths are absolute.
    pub fn new(install: &Install, job: &Job, folders: Vec<PathBuf>) -> Result<Self> {
        job.configs()?;
        let driver = Driver { root: PrivateRoot::of(install)?, job: serde_json::to_string(job)?, folders };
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
                let _ = self.workers[0].insert(self.driver.start(&[])?).load(Path::new(""))?;
                Ok(Err(format!("{crash:#}")))
            }
        }
    }

    fn compile(&mut self, assembly: &Listed, bodies: &[&Body]) -> Result<Vec<Vec<Record>>> {
        let tokens: Vec<u32> = bodies.iter().map(|body| body.token).collect();
        let wanted = tokens.len().div_ceil(BODIES_PER_WORKER).min(self.workers.len());
        let mut attempts = self.driver.share(&mut self.workers[..wanted], &assembly.path, &tokens, &[])?;

        // The driver runs on the core library, and the runtime does not offer a method that it has compiled. So fresh
        // drivers record those methods as they start.
        if assembly.name == CORE_LIBRARY {
            let is_missing = |attempt: &Attempt| attempt.records.len() < attempt.prepared;
            let missing: Vec<usize> =
                (0..tokens.len()).filter(|&at| attempts[at].as_ref().is_ok_and(is_missing)).collect();
            for indices in missing.chunks(CAPTURES_PER_WORKER) {
                let captured: Vec<u32> = indices.iter().map(|&at| tokens[at]).collect();
                let retries = self.driver.share(&mut [None], &assembly.path, &captured, &captured)?;
                for (&at, retry) in indices.iter().zip(retries) {
                    attempts[at] = retry;
                }
            }
        }
        Ok(bodies.iter().zip(attempts).map(|(body, attempt)| records(body, attempt)).collect())
    }
}

impl Driver {
    /// Deals the tokens out to the workers. An inner error is the death of a worker.
    fn share(
        &self,
        workers: &mut [Option<Worker>],
        path: &Path,
        tokens: &[u32],
        captured: &[u32],
    ) -> Result<Vec<Result<Attempt>>> {
        let next = AtomicUsize::new(0);
        let work = |slot: &mut Option<Worker>| -> Result<Vec<(usize, Result<Attempt>)>> {
            let mut done = Vec::new();
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(&token) = tokens.get(at) else { return Ok(done) };
                let mut worker = slot.take().map_or_else(|| self.start(captured), Ok)?;
                if !worker.has_loaded(path) {
                    worker.load(path)?.map_err(|reason| anyhow!("{} no longer loads: {reason}", path.display()))?;
                }
                let attempt = worker.compile(token);
                *slot = attempt.is_ok().then_some(worker);
                done.push((at, attempt));
            }
        };
        let shares = thread::scope(|scope| {
            let threads: Vec<_> = workers.iter_mut().map(|slot| scope.spawn(|| work(slot))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("a worker's thread does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut done: Vec<_> = shares.into_iter().flatten().collect();
        done.sort_by_key(|(at, _)| *at);
        Ok(done.into_iter().map(|(_, attempt)| attempt).collect())
    }

    fn start(&self, captured: &[u32]) -> Result<Worker> {
        let mut command = self.root.run(&self.root.driver());
        clear_switches(&mut command);
        // Precompiled code would run a module initialiser, and would keep methods from the plug-in.
        command.env("DOTNET_ReadyToRun", "0").env("DOTNET_TieredPGO", "0").env("DOTNET_EnableDiagnostics", "0");
        command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command.env("THRU_DRIVER_JOB", &self.job).env("THRU_DRIVER_CAPTURE", serde_json::to_string(captured)?);
        command.args(&self.folders);
        Worker::start(command)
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
    let refused = |reason, is_bug| Record { method: body.method.clone(), outcome: Err(Refusal { reason, is_bug }) };
    let Attempt { prepared, mut failures, mut records } = match attempt {
        Ok(attempt) => attempt,
        Err(crash) => return vec![refused(format!("crash: {crash:#}"), true)],
    };
    records.truncate(prepared);
    failures.dedup();
    records.extend(failures.into_iter().map(|reason| refused(reason, false)));
    if records.is_empty() {
        records.push(refused("not offered: the runtime supplies this method's code itself".to_owned(), false));
    }
    records
}
