//! The two hosts, their targets, and where each finds the dependencies of an input.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use coreclr::Install;
use disasm::{Compiler, Job};
use target_lexicon::{Aarch64Architecture, Architecture};

use crate::cannot_read;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Host {
    /// ThruJIT's own runtime, which needs no .NET
    Embedded,
    /// The plug-in for .NET 10
    Dotnet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    #[value(name = "x86_64")]
    X86_64,
    /// Only on the embedded host
    Aarch64,
}

impl From<Target> for Architecture {
    fn from(target: Target) -> Self {
        match target {
            Target::X86_64 => Self::X86_64,
            Target::Aarch64 => Self::Aarch64(Aarch64Architecture::Aarch64),
        }
    }
}

impl Host {
    /// It looks for dependencies beside the input, then in `references`, and then in the frameworks of .NET 10.
    pub fn compiler(self, target: Target, job: &Job, references: &[PathBuf]) -> Result<Box<dyn Compiler>> {
        ensure!(
            matches!(self, Self::Embedded) || target == Target::X86_64,
            "the plug-in for .NET compiles only for x86_64: --target aarch64 needs --host embedded"
        );
        job.configs()?;
        let absolute = |folder: &PathBuf| {
            ensure!(!folder.is_file(), "--reference takes a folder, and {} is a file", folder.display());
            folder.canonicalize().with_context(|| cannot_read(folder))
        };
        let mut folders = references.iter().map(absolute).collect::<Result<Vec<_>>>()?;
        folders.extend(Install::find().iter().flat_map(Install::frameworks));
        Ok(match self {
            Self::Embedded => Box::new(survey::Compiler::new(job, target.into(), folders)?),
            Self::Dotnet => Box::new(coreclr::Compiler::new(&Install::for_plugin()?, job, folders)?),
        })
    }
}
