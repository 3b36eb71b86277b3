//! Starting a program on stock .NET, under the plug-in or on the embedded runtime, and reading what ThruJIT did.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use coreclr::{Install, PrivateRoot};
use jit::log::{Log, LogLine, Outcome};
use tempfile::{NamedTempFile, TempDir};
use xtask::{Sdk, clear_switches, project_path, run_tool};

pub const RUNTIME: &str = "Microsoft.NETCore.App";
pub const ASPNET: &str = "Microsoft.AspNetCore.App";
/// The name of the column, and of the back end in the switch and the log.
pub const CRANELIFT: &str = "cranelift";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Compiler {
    RyuJit,
    /// With these switches.
    ThruJit(Vec<(&'static str, String)>),
    Embedded(Tier),
    /// The embedded runtime with `THRU_BACKEND=cranelift`.
    Cranelift,
}

/// A value of `THRU_TIER`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Jit,
    Tiered,
    Interpreter,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Jit, Self::Tiered, Self::Interpreter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Jit => "jit",
            Self::Tiered => "tiered",
            Self::Interpreter => "interp",
        }
    }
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
    /// Set once the commands have been built.
    built: OnceCell<()>,
}

impl Runtimes {
    pub fn new() -> Result<Self> {
        let sdk = Sdk::find_or_fetch()?;
        Ok(Self { root: PrivateRoot::of(sdk.install())?, sdk, built: OnceCell::new() })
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

    /// `thru` or `jitdiff`, built beside this program and in the same profile.
    pub fn built(&self, command: &str) -> Result<PathBuf> {
        if self.built.get().is_none() {
            let profile = if cfg!(debug_assertions) { "--profile=dev" } else { "--profile=release" };
            run_tool(
                Command::new(env!("CARGO"))
                    .args(["build", profile, "--package=thrujit-cli"])
                    .current_dir(project_path(".")),
            )?;
            _ = self.built.set(());
        }
        Ok(env::current_exe()?.with_file_name(command))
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
            Compiler::Embedded(_) | Compiler::Cranelift => {
                let mut command = Command::new(self.built("thru")?);
                command.args(["run", "--host=embedded"]).arg(program);
                command
            }
        };
        clear_switches(&mut command).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        match compiler {
            Compiler::RyuJit => &mut command,
            Compiler::ThruJit(switches) => command.envs(switches.iter().cloned()).env("THRU_LOG", log.path()),
            Compiler::Embedded(tier) => command.env("THRU_TIER", tier.name()).env("THRU_LOG", log.path()),
            Compiler::Cranelift => command.env("THRU_BACKEND", CRANELIFT).env("THRU_LOG", log.path()),
        };
        Ok((command, ProcessLog(log)))
    }
}

/// Of a process that still runs. The figure that `wait4` gives would count our own memory, which a child shares until it
/// starts its program.
pub fn peak_mebibytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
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
