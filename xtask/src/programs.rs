//! The acceptance programs under `tests/programs`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{Sdk, Source, project_path};

#[derive(Clone, Debug)]
pub struct Program {
    /// The folder that holds it, such as `core`.
    pub group: String,
    /// Also the name of its assembly.
    pub name: String,
    source: PathBuf,
}

impl Program {
    pub fn all() -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for group in fs::read_dir(project_path("tests/programs"))? {
            let group = group?;
            for file in fs::read_dir(group.path())? {
                let source = file?.path();
                if source.extension().is_some_and(|extension| extension == "cs" || extension == "il") {
                    let name = source.file_stem().unwrap_or_default().display().to_string();
                    programs.push(Self { group: group.file_name().display().to_string(), name, source });
                }
            }
        }
        programs.sort_by(|a, b| a.source.cmp(&b.source));
        Ok(programs)
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()?
            .into_iter()
            .find(|program| program.name == name)
            .with_context(|| format!("no program is named {name}"))
    }

    pub fn compile(&self, sdk: &Sdk) -> Result<PathBuf> {
        sdk.compile(&self.name, &[Source::read(&self.source)?])
    }

    pub fn expected_stdout(&self) -> Result<String> {
        Ok(Source::read(&self.source.with_extension("expected"))?.text)
    }

    pub fn expected_exit_code(&self) -> Result<i32> {
        let file = self.source.with_extension("exit");
        Ok(if file.exists() { Source::read(&file)?.text.trim().parse()? } else { 0 })
    }
}
