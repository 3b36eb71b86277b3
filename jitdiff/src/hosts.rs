//! The two hosts, and where each finds the dependencies of an input.

use std::path::PathBuf;

use anyhow::{Context, Result};
use coreclr::Install;
use disasm::{Compiler, Job};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Host {
    /// ThruJIT's own runtime, which needs no .NET
    #[default]
    Embedded,
    /// The plug-in for .NET 10
    Dotnet,
}

impl Host {
    /// It looks for dependencies beside the input, then in `references`, and then in the frameworks of .NET 10.
    pub fn compiler(self, job: &Job, references: &[PathBuf]) -> Result<Box<dyn Compiler>> {
        job.configs()?;
        let absolute =
            |folder: &PathBuf| folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()));
        let mut folders = references.iter().map(absolute).collect::<Result<Vec<_>>>()?;
        folders.extend(Install::find().iter().flat_map(Install::frameworks));
        Ok(match self {
            Self::Embedded => Box::new(survey::Compiler::new(job, folders)?),
            Self::Dotnet => Box::new(coreclr::Compiler::new(&Install::for_plugin()?, job, folders)?),
        })
    }
}
