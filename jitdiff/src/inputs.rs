//! The files that the command line names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::{cannot_read, cannot_write};

pub(crate) struct Input {
    pub path: PathBuf,
    /// A file that the user named must be an assembly. One that was only in a folder need not be.
    pub is_named: bool,
}

pub(crate) fn files(inputs: &[PathBuf]) -> Result<Vec<Input>> {
    let mut files: Vec<Input> = Vec::new();
    for input in inputs {
        let cannot_read = || cannot_read(input);
        if !input.metadata().with_context(cannot_read)?.is_dir() {
            refuse_launcher(input)?;
            files.push(Input { path: input.clone(), is_named: true });
            continue;
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(input).with_context(cannot_read)? {
            let path = entry.with_context(cannot_read)?.path();
            if is_named_as_assembly(&path) && path.is_file() {
                paths.push(path);
            }
        }
        ensure!(!paths.is_empty(), "{} holds no .dll or .exe file", input.display());
        paths.sort();
        files.extend(paths.into_iter().map(|path| Input { path, is_named: false }));
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    Ok(files)
}

pub(crate) fn is_named_as_assembly(path: &Path) -> bool {
    has_extension(path, "dll") || has_extension(path, "exe")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The SDK puts a native `App`, or for Windows `App.exe`, beside the `App.dll` that has the code.
pub fn refuse_launcher(path: &Path) -> Result<()> {
    let assembly =
        if has_extension(path, "exe") { path.with_extension("dll") } else { path.with_added_extension("dll") };
    if assembly.is_file() && metadata::Module::open(path).is_err() {
        bail!("{} is a native launcher: use {}", path.display(), assembly.display());
    }
    Ok(())
}

/// The built-in sample, as a file that lasts as long as this does.
pub struct Sample(tempfile::TempDir);

impl Sample {
    pub fn unpack() -> Result<Self> {
        let sample = Self(tempfile::tempdir().context("cannot make a temporary folder")?);
        fs::write(sample.path(), include_bytes!("../sample/Sample.dll"))
            .with_context(|| cannot_write(&sample.path()))?;
        Ok(sample)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("Sample.dll")
    }
}
