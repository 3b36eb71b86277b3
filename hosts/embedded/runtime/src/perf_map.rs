//! The file from which `perf` takes the names of compiled code.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;

use anyhow::{Context, Result};
use disasm::{Subject, printable};

pub(crate) struct PerfMap(File);

impl PerfMap {
    pub fn create() -> Result<Self> {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        // An earlier process may have had this number. Only a new file is sure not to be another user's link.
        _ = fs::remove_file(&path);
        let file = File::options().append(true).create_new(true).open(&path);
        Ok(Self(file.with_context(|| format!("DOTNET_PerfMapEnabled: cannot write {path}"))?))
    }

    /// A full disk only costs the name.
    pub fn add(&self, code: &Range<usize>, method: &dyn Subject) {
        let (assembly, name) = (printable(method.assembly()), printable(method.name()));
        _ = (&self.0).write_all(format!("{:x} {:x} {assembly}!{name}\n", code.start, code.len()).as_bytes());
    }
}
