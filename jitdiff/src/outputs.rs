//! Where the results of a run go.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use disasm::Metric;
use jit::pattern::Patterns;

use crate::folder::OutFolder;
use crate::html::Page;
use crate::inputs::is_named_as_assembly;
use crate::report::Report;
use crate::side_by_side::SideBySide;
use crate::summary::{Summary, markdown, text};
use crate::{Found, Request, cannot_write};

/// A selection with more changed methods than this gets only the summary.
const MOST_SIDE_BY_SIDE: usize = 8;

pub struct Outputs<'a> {
    request: &'a Request,
    pub report: Report,
    folder: Option<OutFolder>,
    page: Option<Page>,
    /// The methods to print side by side. With no patterns, every one that has been selected.
    shown: Option<Patterns>,
    listings: Listings,
}

impl<'a> Outputs<'a> {
    /// A path that cannot be written should not cost a whole run. An earlier file stays as it is until the end.
    pub fn open(request: &'a Request, report: Report, shown: Option<Patterns>) -> Result<Self> {
        let folder = request.out.as_deref().map(OutFolder::create).transpose()?;
        let page = request.html.as_deref().map(Page::create).transpose()?;
        for path in [&request.json, &request.markdown].into_iter().flatten() {
            // As in `jitdiff --json App.dll`, where the input was taken for the option's value.
            ensure!(
                !is_named_as_assembly(path),
                "{} is named as an assembly, and would be overwritten: --json and --md each take a file to write",
                path.display()
            );
            File::options().append(true).create(true).open(path).with_context(|| cannot_write(path))?;
        }
        Ok(Self { request, report, folder, page, shown, listings: Listings::default() })
    }

    pub fn add(&mut self, assembly: &str, methods: Vec<Found>) -> Result<()> {
        self.folder.iter_mut().try_for_each(|folder| folder.write(assembly, &methods))?;
        self.page.iter_mut().for_each(|page| page.add(&methods));
        for found in methods {
            self.report.add(assembly, &found);
            let selects = |shown: &Patterns| shown.is_empty() || shown.matches(assembly, &found.record.method);
            if self.shown.as_ref().is_some_and(selects) {
                self.listings.offer(found);
            }
        }
        Ok(())
    }

    /// Writes the files, and then gives the text for the terminal.
    pub fn finish(&self, ranked: &[&Metric]) -> Result<Vec<u8>> {
        let (request, report) = (self.request, &self.report);
        let summary = Summary::new(report, ranked, request.top);
        let side_by_side = |has_colour: bool| {
            let show =
                |[base, diff]: &[String; 2]| SideBySide { titles: &report.titles, base, diff, has_colour }.to_string();
            self.listings.worth_showing().iter().map(show).collect::<Vec<String>>()
        };
        for path in request.json.iter().cloned().chain(self.folder.as_ref().map(OutFolder::figures)) {
            write_file(&path, |file| {
                serde_json::to_writer(&mut *file, report).map_err(io::Error::from).and_then(|()| writeln!(file))
            })?;
        }
        self.folder.iter().try_for_each(OutFolder::note_earlier_listings)?;
        if let Some(path) = &request.markdown {
            write_file(path, |file| markdown::write(file, &summary, &side_by_side(false)))?;
        }
        self.page.iter().try_for_each(|page| page.write(report, &summary, ranked[0]))?;

        let mut terminal: Vec<u8> =
            side_by_side(true).into_iter().flat_map(|text| (text + "\n").into_bytes()).collect();
        text::write(&mut terminal, &summary)?;
        Ok(terminal)
    }
}

pub fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
    let written =
        File::create(path).map(BufWriter::new).and_then(|mut file| write(&mut file).and_then(|()| file.flush()));
    written.with_context(|| cannot_write(path))
}

/// The selected methods to print side by side: a few changed ones, or else the only one.
#[derive(Default)]
struct Listings {
    offered: usize,
    changed: Vec<[String; 2]>,
    unchanged: Option<[String; 2]>,
}

impl Listings {
    fn offer(&mut self, found: Found) {
        let Ok([base, diff]) = found.record.outcome.as_deref() else { return };
        self.offered += 1;
        let pair = [base.listing.clone(), diff.listing.clone()];
        if base.listing == diff.listing {
            self.unchanged = Some(pair);
        } else if self.changed.len() <= MOST_SIDE_BY_SIDE {
            self.changed.push(pair);
        }
    }

    fn worth_showing(&self) -> &[[String; 2]] {
        match self.changed.len() {
            0 if self.offered == 1 => self.unchanged.as_slice(),
            1..=MOST_SIDE_BY_SIDE => &self.changed,
            _ => &[],
        }
    }
}
