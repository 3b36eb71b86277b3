//! Starting a program on stock .NET or on ThruJIT, and reading what ThruJIT did.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use coreclr::{Install, PrivateRoot};
use jit::log::{Log, LogLine, Outcome};
use tempfile::{NamedTempFile, TempDir};
use xtask::Sdk;

pub const RUNTIME: &str = "Microsoft.NETCore.App";
pub const ASPNET: &str = "Microsoft.AspNetCore.App";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Compiler {
    RyuJit,
    /// With these switches.
    ThruJit(Vec<(&'static str, String)>),
}

impl Compiler {
    pub const DEFAULT: Self = Self::ThruJit(Vec::new());

    pub fn taking(methods: &str) -> Self {
        Self::ThruJit(vec![("THRU_METHODS", methods.to_owned())])
    }
}

pub struct Runtimes {
    pub sdk: Sdk,
    root: PrivateRoot,
}

impl Runtimes {
    pub fn new() -> Result<Self> {
        let sdk = Sdk::find_or_fetch()?;
        Ok(Self { root: PrivateRoot::of(sdk.install())?, sdk })
    }

    pub fn machine(&self) -> String {
        let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let runtime = self.sdk.install().newest(&format!("shared/{RUNTIME}")).unwrap_or_default();
        format!(
            "{}, {} cores, .NET {}.",
            model.map_or("Unknown CPU", |(_, name)| name),
            thread::available_parallelism().map_or(1, usize::from),
            runtime.file_name().unwrap_or_default().display()
        )
    }

    /// The command inherits no switch, so that every column starts from the defaults.
    pub fn command(&self, compiler: &Compiler, program: &Path) -> Result<(Command, ProcessLog)> {
        let log = NamedTempFile::new()?;
        let mut command = match compiler {
            Compiler::RyuJit => {
                let mut command = self.sdk.install().command();
                command.arg(program);
                command
            }
            Compiler::ThruJit(_) => self.root.run(program),
        };
        let is_switch = |name: &str| {
            let prefixes = ["DOTNET_", "COMPlus_", "ASPNETCORE_", "THRU_"];
            name != "DOTNET_ROOT" && prefixes.iter().any(|prefix| name.starts_with(prefix))
        };
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_switch)) {
            command.env_remove(name);
        }
        command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        if let Compiler::ThruJit(switches) = compiler {
            command.envs(switches.iter().cloned()).env("THRU_LOG", log.path());
        }
        Ok((command, ProcessLog(log)))
    }
}

/// The `THRU_LOG` of one process. It stays empty on stock .NET.
pub struct ProcessLog(NamedTempFile);

impl ProcessLog {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Fails if the log shows a compiler bug.
    pub fn lines(&self) -> Result<Vec<LogLine>> {
        let lines = Log::read(self.path()).context("THRU_LOG is garbled")?;
        for line in &lines {
            if let Some(reason) = decline(line).filter(|reason| reason.starts_with("compiler bug")) {
                bail!("{}: {reason}", line.method);
            }
        }
        Ok(lines)
    }

    pub fn count_compiled(&self) -> Result<usize> {
        Ok(self.lines()?.iter().filter(|line| decline(line).is_none()).count())
    }
}

/// The reason, if the method was not compiled.
pub fn decline(line: &LogLine) -> Option<&str> {
    match &line.outcome {
        Outcome::Compiled { .. } => None,
        Outcome::Declined { reason } => Some(reason),
    }
}

/// The folders of .NET's and ASP.NET's assemblies.
pub fn framework_folders(install: &Install) -> Result<Vec<PathBuf>> {
    let folder = |name| install.newest(&format!("shared/{name}")).with_context(|| format!("{name} is not installed"));
    [RUNTIME, ASPNET].into_iter().map(folder).collect()
}

/// A copy of a program that runs with ASP.NET's assemblies.
pub struct AspNetProgram {
    pub path: PathBuf,
    pub folder: TempDir,
}

impl AspNetProgram {
    pub fn copy(program: &Path) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(program.file_name().unwrap_or_default());
        fs::copy(program, &path)?;
        let config = format!(r#"{{"runtimeOptions": {{"framework": {{"name": "{ASPNET}", "version": "10.0.0"}}}}}}"#);
        fs::write(path.with_extension("runtimeconfig.json"), config)?;
        Ok(Self { path, folder })
    }
}
