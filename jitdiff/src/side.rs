//! What `--base` and `--diff` name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::folder::SavedSide;

const RYUJIT: &str = "ryujit";

#[derive(Debug, Default)]
pub struct Side {
    /// `KEY=VALUE`.
    pub switches: Vec<String>,
    pub origin: Origin,
}

#[derive(Debug, Default, PartialEq)]
pub enum Origin {
    /// ThruJIT compiles the input.
    #[default]
    Input,
    /// ThruJIT compiles these assemblies and folders.
    Build(Vec<PathBuf>),
    /// RyuJIT compiles the input.
    RyuJit,
    Saved(SavedSide),
}

impl Side {
    pub fn parse(flag: &str, values: &[OsString]) -> Result<Self> {
        let mut side = Self::default();
        for value in values {
            let (path, text) = (Path::new(value), value.to_string_lossy());
            let origin = if text.trim().eq_ignore_ascii_case(RYUJIT) {
                Origin::RyuJit
            } else if path.exists() {
                SavedSide::at(path).map_or_else(|| Origin::Build(vec![path.to_owned()]), Origin::Saved)
            } else if text.contains('=') {
                side.switches.push(text.into_owned());
                continue;
            } else {
                bail!(
                    "{flag} takes KEY=VALUE, `{RYUJIT}`, an earlier --out folder or an assembly, and {text:?} is none of those"
                );
            };
            match (&mut side.origin, origin) {
                (Origin::Build(paths), Origin::Build(more)) => paths.extend(more),
                (unset @ Origin::Input, origin) => *unset = origin,
                _ => bail!("{flag} names two sources of code: leave out one of them, such as {text:?}"),
            }
        }
        ensure!(
            side.is_compiled_by_us() || side.switches.is_empty(),
            "{flag}: switches apply only to what ThruJIT compiles in this run"
        );
        Ok(side)
    }

    fn is_compiled_by_us(&self) -> bool {
        matches!(self.origin, Origin::Input | Origin::Build(_))
    }

    pub fn needs_input(&self) -> bool {
        matches!(self.origin, Origin::Input | Origin::RyuJit)
    }

    pub fn title(&self) -> String {
        let switches = if self.switches.is_empty() { "the defaults".to_owned() } else { self.switches.join(" ") };
        match &self.origin {
            Origin::Input => switches,
            Origin::Build(paths) => {
                let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
                format!("{} with {switches}", paths.join(" "))
            }
            Origin::RyuJit => "RyuJIT".to_owned(),
            Origin::Saved(saved) => saved.to_string(),
        }
    }
}
