//! Running one kernel in one process, and checking who compiled it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use coreclr::{Install, PrivateRoot};
use jit::Config;
use serde::Deserialize;
use xtask::{Sdk, run_tool};

use crate::kernels::{self, Kernel};

pub const STOCK: &str = "ryujit";
pub const STOCK_TWIN: &str = "ryujit-twin";
pub const OUR_TWIN: &str = "thru-twin";
const ASSEMBLY: &str = "Kernels";

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub on_twin: bool,
    pub compiler: Compiler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    RyuJit,
    /// With this `THRU_EH`, or with the default if it is empty.
    ThruJit(&'static str),
}

impl Column {
    pub fn all() -> Vec<Self> {
        let column = |name: &str, on_twin, compiler| Self { name: name.to_owned(), on_twin, compiler };
        // `noise` repeats the first column, and so shows how far equal code differs.
        let stock = [(STOCK, false), ("noise", false), (STOCK_TWIN, true)];
        let stock = stock.map(|(name, on_twin)| column(name, on_twin, Compiler::RyuJit));
        let modes = Config::eh_modes().into_iter().map(|mode| column(mode, false, Compiler::ThruJit(mode)));
        stock.into_iter().chain(modes).chain([column(OUR_TWIN, true, Compiler::ThruJit(""))]).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub picoseconds: f64,
    pub checksum: i64,
}

pub struct Bench {
    install: Install,
    root: PrivateRoot,
    program: PathBuf,
    twin: PathBuf,
}

impl Bench {
    pub fn new(sdk: &Sdk) -> Result<Self> {
        Ok(Self {
            install: sdk.install().clone(),
            root: PrivateRoot::of(sdk.install())?,
            program: sdk.compile(ASSEMBLY, &kernels::sources(false)?)?,
            twin: sdk.compile(ASSEMBLY, &kernels::sources(true)?)?,
        })
    }

    pub fn machine(&self) -> String {
        let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let runtime = self.install.newest("shared/Microsoft.NETCore.App").unwrap_or_default();
        format!(
            "{}, .NET {}",
            model.map_or("Unknown CPU", |(_, name)| name),
            runtime.file_name().unwrap_or_default().display()
        )
    }

    pub fn measure(&self, kernel: &Kernel, column: &Column) -> Result<Sample> {
        let program = if column.on_twin { &self.twin } else { &self.program };
        let log = tempfile::NamedTempFile::new()?;
        let mut command = match column.compiler {
            Compiler::RyuJit => {
                let mut command = self.install.command();
                command.arg(program);
                command
            }
            Compiler::ThruJit(_) => self.root.run(program),
        };
        // Every column starts from the defaults.
        let is_switch = |name: &str| {
            name != "DOTNET_ROOT" && ["DOTNET_", "COMPlus_", "THRU_"].iter().any(|prefix| name.starts_with(prefix))
        };
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_switch)) {
            command.env_remove(name);
        }
        if let Compiler::ThruJit(mode) = column.compiler {
            command.env("THRU_EH", mode).env("THRU_LOG", log.path());
            if column.on_twin {
                // The twin has no handler, so the default selection would pass it over.
                command.env("THRU_METHODS", format!("{ASSEMBLY}!Kernels:{}", kernel.method));
            }
        }

        let output = run_tool(command.arg(&kernel.name))?;
        if column.compiler != Compiler::RyuJit {
            check_log(&fs::read_to_string(log.path())?, kernel)?;
        }
        let [_, picoseconds, checksum] = output.split_whitespace().collect::<Vec<_>>()[..] else {
            bail!("the harness printed {output:?}");
        };
        Ok(Sample { picoseconds: picoseconds.parse()?, checksum: checksum.parse()? })
    }
}

#[derive(Deserialize)]
struct LogLine {
    assembly: String,
    method: String,
    outcome: String,
    reason: Option<String>,
}

/// A time is ours only if ThruJIT compiled the kernel, and declined nothing else of the program.
fn check_log(log: &str, kernel: &Kernel) -> Result<()> {
    let mut last = BTreeMap::new();
    for line in log.lines() {
        let line: LogLine = serde_json::from_str(line).context("THRU_LOG is garbled")?;
        if line.assembly == ASSEMBLY {
            last.insert(line.method.clone(), line);
        }
    }
    if let Some(line) = last.values().find(|line| line.outcome != "compiled") {
        bail!("ThruJIT declined {}: {}", line.method, line.reason.as_deref().unwrap_or_default());
    }
    ensure!(
        last.keys().any(|method| kernel.is_own_method(method)),
        "ThruJIT did not compile Kernels:{}",
        kernel.method
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_that_fell_back_is_refused() {
        let kernel = Kernel { name: "loop_sum".into(), method: "Sum".into(), has_twin: true };
        let line = |method, outcome| {
            format!(r#"{{"assembly":"Kernels","method":"Kernels:{method}():long","outcome":"{outcome}"}}"#)
        };
        let check = |lines: &[String]| check_log(&lines.join("\n"), &kernel).is_ok();
        assert!(check(&[line("Sum", "declined"), line("Sum", "compiled")]));
        assert!(!check(&[line("Sum", "compiled"), line("Sum", "declined")]));
        assert!(!check(&[line("Sum", "compiled"), line("Callee", "declined")]));
        assert!(!check(&[line("Summary", "compiled")]));
        assert!(!check(&[]));
    }
}
