//! Compares the code that ThruJIT emits under two sets of switches. It compiles its input and never runs it.
#![forbid(unsafe_code)]

mod hosts;
mod report;
mod side_by_side;
mod summary;
mod survey;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disasm::{Compilation, Job};
use jit::pattern::Patterns;

pub use crate::hosts::{Host, Target};
use crate::report::Report;
use crate::side_by_side::SideBySide;
use crate::summary::Summary;
pub use crate::survey::{Found, Survey, environment_switches};

/// A selection with more changed methods than this gets only the summary.
const MOST_SIDE_BY_SIDE: usize = 8;

#[derive(Debug, Default)]
pub struct Request {
    pub host: Host,
    pub target: Target,
    /// Assemblies and folders. With none, the built-in sample.
    pub inputs: Vec<PathBuf>,
    pub references: Vec<PathBuf>,
    pub patterns: Patterns,
    /// `KEY=VALUE` switches. With none, `THRU_EH=off`.
    pub base: Vec<String>,
    pub diff: Vec<String>,
    pub out: Option<PathBuf>,
    pub json: Option<PathBuf>,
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

/// Writes the files that the request names, and prints the report to `terminal`.
pub fn run(mut request: Request, terminal: &mut impl Write) -> Result<()> {
    let mut shown = request.patterns.clone();
    let sample = request.inputs.is_empty().then(Sample::unpack).transpose()?;
    if let Some(sample) = &sample {
        request.inputs.push(sample.path());
        if shown.is_empty() {
            shown = Patterns::parse("Sample:Sum");
        }
    }
    if request.base.is_empty() {
        request.base.push("THRU_EH=off".to_owned());
    }
    let sides = [&request.base, &request.diff].map(|switches| [&environment_switches(), &switches[..]].concat());
    let titles = sides.each_ref().map(|side| if side.is_empty() { "the defaults".to_owned() } else { side.join(" ") });
    let job = Job { sides: sides.into(), listings: request.out.is_some() || !shown.is_empty(), diffable: true };
    let compiler = match request.host {
        // With no folders it has the built-in core library, so the sample looks the same on every machine.
        Host::Embedded if sample.is_some() => {
            Box::new(::survey::Compiler::new(&job, request.target.into(), Vec::new())?)
        }
        host => host.compiler(request.target, &job, &request.references)?,
    };
    let survey = Survey::new(compiler, &request.inputs, &request.patterns)?;

    // A path that cannot be written should not cost a whole run.
    let mut folders = request.out.as_deref().map(DasmFolders::create).transpose()?;
    let json = request.json.as_deref().map(JsonFile::create).transpose()?;

    let mut report = Report::default();
    let mut listings = Listings::default();
    survey.run(|assembly, methods| {
        if let Some(folders) = &mut folders {
            folders.write(assembly, &methods)?;
        }
        for found in methods {
            report.add(assembly, &found);
            if shown.matches(assembly, &found.record.method) || !request.patterns.is_empty() {
                listings.offer(found);
            }
        }
        Ok(())
    })?;
    json.map(|json| json.write(&report)).transpose()?;

    for [base, diff] in listings.worth_showing() {
        writeln!(terminal, "{}", SideBySide { titles: &titles, base: &base.listing, diff: &diff.listing })?;
    }
    Ok(write!(terminal, "{}", Summary { titles: &titles, report: &report })?)
}

/// The selected methods to print side by side: a few changed ones, or else the only one.
#[derive(Default)]
struct Listings {
    offered: usize,
    changed: Vec<[Compilation; 2]>,
    unchanged: Option<[Compilation; 2]>,
}

impl Listings {
    fn offer(&mut self, found: Found) {
        let Some(pair) = found.record.outcome.ok().and_then(|sides| <[Compilation; 2]>::try_from(sides).ok()) else {
            return;
        };
        self.offered += 1;
        if pair[0].listing == pair[1].listing {
            self.unchanged = Some(pair);
        } else if self.changed.len() <= MOST_SIDE_BY_SIDE {
            self.changed.push(pair);
        }
    }

    fn worth_showing(&self) -> &[[Compilation; 2]] {
        match self.changed.len() {
            0 if self.offered == 1 => self.unchanged.as_slice(),
            1..=MOST_SIDE_BY_SIDE => &self.changed,
            _ => &[],
        }
    }
}

/// The `--json` file. An earlier one stays as it is until the run has succeeded.
struct JsonFile<'a>(&'a Path);

impl<'a> JsonFile<'a> {
    fn create(path: &'a Path) -> Result<Self> {
        File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
        Ok(Self(path))
    }

    fn write(self, report: &Report) -> Result<()> {
        let mut text = serde_json::to_vec(report)?;
        text.push(b'\n');
        fs::write(self.0, text).with_context(|| cannot_write(self.0))
    }
}

/// The `--out` folder, with a `.dasm` file for each assembly on each side.
struct DasmFolders {
    folders: [PathBuf; 2],
    /// Assemblies of one name share a file.
    written: HashSet<String>,
}

impl DasmFolders {
    fn create(out: &Path) -> Result<Self> {
        let folders = ["base", "diff"].map(|side| out.join(side));
        for folder in &folders {
            fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        }
        Ok(Self { folders, written: HashSet::new() })
    }

    fn write(&mut self, assembly: &str, methods: &[Found]) -> Result<()> {
        let name = format!("{}.dasm", assembly.replace(|letter: char| letter == '/' || letter.is_control(), "_"));
        let is_first = self.written.insert(name.clone());
        for (side, folder) in self.folders.iter().enumerate() {
            let path = folder.join(&name);
            let write = || {
                let file = File::options().create(true).write(true).truncate(is_first).append(!is_first).open(&path)?;
                let mut file = BufWriter::new(file);
                for sides in methods.iter().filter_map(|found| found.record.outcome.as_ref().ok()) {
                    file.write_all(sides[side].listing.as_bytes())?;
                }
                file.flush()
            };
            write().with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
