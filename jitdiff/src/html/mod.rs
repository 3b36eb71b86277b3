//! The `--html` report: one page that needs no server and no network.
//!
//! Its script builds the page from JSON, and puts each name in as text. The listings are compressed in chunks that are
//! unpacked on demand. Those of a large report lie in files beside the page, so that it opens quickly.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use disasm::{Compilation, Local, Metric, Region, printable};
use rayon::prelude::*;
use serde::Serialize;

use crate::outputs::write_file;
use crate::report::{Compared, Report};
use crate::summary::Summary;
use crate::{Found, cannot_write, side_by_side};

const METHODS_IN_CHUNK: usize = 100;
const MOST_INLINE_BYTES: usize = 8 << 20;
const COMPRESSION_LEVEL: u8 = 3;
const SCRIPTS: [&str; 4] =
    [include_str!("elements.js"), include_str!("picture.js"), include_str!("method.js"), include_str!("overview.js")];

pub struct Page {
    folder: PathBuf,
    /// Each is JSON, deflated and in Base64.
    chunks: Vec<String>,
    /// The index among the report's methods of the first in each chunk.
    starts: Vec<usize>,
    count: usize,
}

#[derive(Serialize)]
struct Data<'a> {
    summary: &'a Summary,
    metrics: Vec<&'static str>,
    metric: &'static str,
    assemblies: Vec<String>,
    methods: Vec<Entry<'a>>,
    starts: &'a [usize],
}

/// The index of its assembly, its name, its clauses, the base's metrics, the diff's unless they are the same, and why.
#[derive(Serialize)]
struct Entry<'a>(usize, String, u32, Vec<Number>, Option<Vec<Number>>, &'a str);

/// Written with no `.0`, which would be a fifth of the page.
#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Whole(u32),
    Other(f64),
}

#[derive(Serialize)]
struct Detail<'a> {
    /// A line of the base, a mark and a line of the diff. An equal line is given once.
    rows: Vec<(&'a str, char, &'a str)>,
    sides: Vec<SideDetail<'a>>,
}

#[derive(Serialize)]
struct SideDetail<'a> {
    bytes: u64,
    locals: &'a [Local],
    regions: &'a [Region],
}

impl Page {
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| cannot_write(folder))?;
        Ok(Self { folder: folder.to_owned(), chunks: Vec::new(), starts: Vec::new(), count: 0 })
    }

    /// In the order in which the report gets them.
    pub fn add(&mut self, methods: &[Found]) {
        let compiled: Vec<&[Compilation]> =
            methods.iter().filter_map(|found| found.record.outcome.as_deref().ok()).collect();
        self.chunks.par_extend(compiled.par_chunks(METHODS_IN_CHUNK).map(|chunk| {
            let json = serde_json::to_vec(&chunk.iter().map(|sides| Detail::of(sides)).collect::<Vec<_>>());
            BASE64_STANDARD
                .encode(miniz_oxide::deflate::compress_to_vec(&json.expect("it is plain data"), COMPRESSION_LEVEL))
        }));
        self.starts.extend((self.count..self.count + compiled.len()).step_by(METHODS_IN_CHUNK));
        self.count += compiled.len();
    }

    pub fn write(&self, report: &Report, summary: &Summary, metric: &Metric) -> Result<()> {
        let script = |(index, chunk): (usize, &String)| format!("receiveChunk({index}, \"{chunk}\");\n");
        let is_inline = self.chunks.iter().map(String::len).sum::<usize>() <= MOST_INLINE_BYTES;
        if !is_inline {
            let folder = self.folder.join("methods");
            fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
            for chunk in self.chunks.iter().enumerate() {
                write_file(&folder.join(format!("{}.js", chunk.0)), |file| file.write_all(script(chunk).as_bytes()))?;
            }
        }
        // Only a `<` could end the element that holds the JSON.
        let data = serde_json::to_string(&Data::new(report, summary, metric, &self.starts))?.replace('<', "\\u003c");
        let chunks: String = self.chunks.iter().enumerate().filter(|_| is_inline).map(script).collect();
        let (style, scripts) = (include_str!("page.css"), SCRIPTS.concat());
        write_file(&self.folder.join("index.html"), |file| {
            write!(file, include_str!("page.html"), style = style, data = data, scripts = scripts, chunks = chunks)
        })
    }
}

impl<'a> Data<'a> {
    fn new(report: &'a Report, summary: &'a Summary, metric: &Metric, starts: &'a [usize]) -> Self {
        let mut assemblies: Vec<&str> = Vec::new();
        let entry = |method: &'a Compared| {
            if assemblies.last() != Some(&method.id.assembly.as_str()) {
                assemblies.push(&method.id.assembly);
            }
            let number = |value: f64| {
                if f64::from(value as u32) == value { Number::Whole(value as u32) } else { Number::Other(value) }
            };
            let side = |side: usize| report.metrics().map(|metric| number(method.values(metric)[side])).collect();
            let name = printable(&method.id.method).into_owned();
            Entry(
                assemblies.len() - 1,
                name,
                method.id.eh_clauses,
                side(0),
                method.has_changed().then(|| side(1)),
                &method.why,
            )
        };
        let methods = report.methods.iter().map(entry).collect();
        let assemblies = assemblies.into_iter().map(|name| printable(name).into_owned()).collect();
        Self {
            summary,
            metrics: report.metrics().map(|metric| metric.key).collect(),
            metric: metric.key,
            assemblies,
            methods,
            starts,
        }
    }
}

impl<'a> Detail<'a> {
    fn of(sides: &'a [Compilation]) -> Self {
        let mut rows = side_by_side::rows(&sides[0].listing, &sides[1].listing);
        rows.iter_mut().filter(|row| row.1 == ' ').for_each(|row| row.2 = "");
        let side = |side: &'a Compilation| SideDetail {
            bytes: side.metrics.code_bytes,
            locals: &side.locals,
            regions: &side.regions,
        };
        Self { rows, sides: sides.iter().map(side).collect() }
    }
}
