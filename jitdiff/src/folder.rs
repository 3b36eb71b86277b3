//! The `--out` folder: writing it, and reading one of its sides back.
//!
//! It holds `base/ASSEMBLY.dasm`, `diff/ASSEMBLY.dasm`, and the figures in `jitdiff.json`.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use disasm::{Compilation, Listing, Record, Refusal, printable};
use jit::pattern::Patterns;

use crate::report::Report;
use crate::{Found, cannot_read, cannot_write, note};

const SIDES: [&str; 2] = ["base", "diff"];
const FIGURES: &str = "jitdiff.json";
/// File systems allow 255.
const LONGEST_NAME_BYTES: usize = 240;

/// Assemblies for which this is the same share a file.
fn file_name(assembly: &str) -> String {
    let safe = printable(assembly).replace(['/', '\\'], "_");
    format!("{}.dasm", &safe[..safe.floor_char_boundary(LONGEST_NAME_BYTES)])
}

pub struct OutFolder {
    path: PathBuf,
    written: HashSet<String>,
}

impl OutFolder {
    pub fn create(path: &Path) -> Result<Self> {
        for folder in SIDES.map(|side| path.join(side)) {
            fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
        }
        Ok(Self { path: path.to_owned(), written: HashSet::new() })
    }

    pub fn figures(&self) -> PathBuf {
        self.path.join(FIGURES)
    }

    pub fn write(&mut self, assembly: &str, methods: &[Found]) -> Result<()> {
        // If this run is cut short, an earlier one's figures must not stand beside its listings.
        if self.written.is_empty() && self.figures().exists() {
            fs::remove_file(self.figures()).with_context(|| cannot_write(&self.figures()))?;
        }
        let name = file_name(assembly);
        let is_first = self.written.insert(name.clone());
        for (index, side) in SIDES.iter().enumerate() {
            let path = self.path.join(side).join(&name);
            let write = || {
                let file = File::options().create(true).write(true).truncate(is_first).append(!is_first).open(&path)?;
                let mut file = BufWriter::new(file);
                for sides in methods.iter().filter_map(|found| found.record.outcome.as_ref().ok()) {
                    file.write_all(sides[index].listing.as_bytes())?;
                }
                file.flush()
            };
            write().with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }

    /// They are kept, as they may be the only copy. But jit-analyze takes them for this run's.
    pub fn note_earlier_listings(&self) -> Result<()> {
        let folder = self.path.join(SIDES[1]);
        let mut earlier: Vec<String> = Vec::new();
        for entry in fs::read_dir(&folder).with_context(|| cannot_read(&folder))? {
            let name = entry.with_context(|| cannot_read(&folder))?.file_name().to_string_lossy().into_owned();
            earlier.extend(Some(name).filter(|name| name.ends_with(".dasm") && !self.written.contains(name)));
        }
        if let Some(first) = earlier.iter().min() {
            let (folder, count, first) = (self.path.display(), earlier.len(), printable(first));
            note(&format!("{folder} also holds listings that this run did not write: {count}, such as {first}"));
        }
        Ok(())
    }
}

/// One side of an earlier run.
#[derive(Debug, PartialEq)]
pub struct SavedSide {
    figures: PathBuf,
    side: usize,
    /// The `--out` folder. A `--json` file has none, and so no listings.
    pub folder: Option<PathBuf>,
}

impl SavedSide {
    /// `path` is an `--out` folder or a `--json` file, which stand for their `diff` side, or one side's folder.
    pub fn at(path: &Path) -> Option<Self> {
        let within = |folder: &Path, side| {
            let figures = folder.join(FIGURES);
            // With both sides and no figures it is a damaged one, and no build.
            let is_out_folder = figures.is_file() || SIDES.iter().all(|side| folder.join(side).is_dir());
            is_out_folder.then(|| Self { figures, side, folder: Some(folder.to_owned()) })
        };
        if path.extension().is_some_and(|extension| extension == "json") && path.is_file() {
            return Some(Self { figures: path.to_owned(), side: 1, folder: None });
        }
        within(path, 1).or_else(|| within(path.parent()?, SIDES.iter().position(|side| path.ends_with(side))?))
    }

    pub fn read(&self, patterns: &Patterns) -> Result<Saved> {
        let report = Report::read(&self.figures)?;
        let mut saved = Saved {
            assemblies: Vec::new(),
            listings: self.folder.as_ref().map(|folder| folder.join(SIDES[self.side])),
            is_ryujit: report.ryujit[self.side],
        };
        let compiled = report.methods.into_iter().map(|method| {
            let mut compilation = Compilation::default();
            compilation.metrics = [method.base, method.diff][self.side];
            (method.id, Ok(vec![compilation]))
        });
        let skipped = report
            .skipped
            .into_iter()
            .map(|it| (it.id, Err(Refusal::new(format!("in the earlier run: {}", it.reason)))));
        let mut positions: HashMap<String, usize> = HashMap::new();
        for (id, outcome) in compiled.chain(skipped) {
            let position = *positions.entry(id.assembly.clone()).or_insert_with(|| {
                saved.assemblies.push((id.assembly.clone(), Vec::new()));
                saved.assemblies.len() - 1
            });
            if patterns.is_empty() || patterns.matches(&id.assembly, &id.method) {
                let record = Record { method: id.method, outcome };
                saved.assemblies[position].1.push(Found { token: id.token, eh_clauses: id.eh_clauses, record });
            }
        }
        Ok(saved)
    }
}

impl fmt::Display for SavedSide {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the {} side of {}", SIDES[self.side], self.folder.as_ref().unwrap_or(&self.figures).display())
    }
}

pub struct Saved {
    pub assemblies: Vec<(String, Vec<Found>)>,
    listings: Option<PathBuf>,
    pub is_ryujit: bool,
}

impl Saved {
    pub fn take(&mut self, assembly: &str, with_listings: bool) -> Result<Vec<Found>> {
        let found = self.assemblies.iter_mut().find(|(name, _)| name == assembly);
        let mut methods = found.map(|(_, methods)| std::mem::take(methods)).unwrap_or_default();
        let Some(folder) = self.listings.as_ref().filter(|_| with_listings && !methods.is_empty()) else {
            return Ok(methods);
        };
        let path = folder.join(file_name(assembly));
        let text = fs::read_to_string(&path).with_context(|| cannot_read(&path))?;
        // So it is for a side that was itself read from a `--json` file.
        if text.is_empty() {
            if methods.iter().any(|found| found.record.outcome.is_ok()) {
                note(&format!("{} is empty, so that side has figures and no listings", path.display()));
            }
            return Ok(methods);
        }
        let mut listings = split(&text);
        for Record { method, outcome } in methods.iter_mut().map(|found| &mut found.record) {
            if let Ok([only]) = outcome.as_deref_mut() {
                let method = printable(method);
                only.listing = listings.get_mut(&*method).and_then(VecDeque::pop_front).unwrap_or_default();
                ensure!(
                    only.listing.contains(Listing::LAST_LINE),
                    "{} is damaged: the listing of {method} is missing or cut short",
                    path.display()
                );
            }
        }
        Ok(methods)
    }
}

fn split(text: &str) -> HashMap<&str, VecDeque<String>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut listings: HashMap<&str, VecDeque<String>> = HashMap::new();
    for listing in lines.chunk_by(|_, next| Listing::name_in(next).is_none()) {
        listings
            .entry(Listing::name_in(listing[0]).unwrap_or_default())
            .or_default()
            .push_back(listing.join("\n") + "\n");
    }
    listings
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_name_gives_one_file_in_the_folder() {
        assert_eq!(super::file_name("../a\\b\n"), ".._a_b_n.dasm");
        assert_eq!(super::file_name(&"é".repeat(500)).len(), 245);
    }
}
