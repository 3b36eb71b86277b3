//! Compares the code that ThruJIT emits with a baseline. It compiles its input and never runs it.
#![forbid(unsafe_code)]

mod compare;
mod folder;
mod hosts;
mod html;
mod inputs;
mod outputs;
mod pairing;
mod report;
mod ryujit;
mod side;
mod side_by_side;
mod summary;
mod survey;
mod tax;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use disasm::Metrics;

pub use crate::compare::{Outcome, run};
pub use crate::hosts::{Host, Target};
pub use crate::inputs::{Sample, refuse_launcher};
pub use crate::survey::{Found, Survey, environment_switches};
pub use crate::tax::{TaxRequest, tax};

const DEFAULT_METRIC: &str = "weighted_stack_ops";
const DEFAULT_TOP: usize = 10;

/// The command line of `jitdiff`.
#[derive(Debug, clap::Args)]
pub struct Request {
    /// Whose type loader serves the compiler [default: embedded, or dotnet beside `ryujit`]
    #[arg(long)]
    host: Option<Host>,
    #[arg(long, default_value = "x86_64")]
    target: Target,
    /// The baseline: a KEY=VALUE switch, `ryujit`, an earlier --out folder or --json file, or another build [default: THRU_EH=off]
    #[arg(long, value_name = "SIDE")]
    base: Vec<OsString>,
    /// The other side, in the same forms
    #[arg(long, value_name = "SIDE")]
    diff: Vec<OsString>,
    /// Compile only these methods, and show them side by side if they are few
    #[arg(long = "method", value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A folder with dependencies that are not beside the input
    #[arg(long = "reference", value_name = "DIR")]
    references: Vec<PathBuf>,
    /// Add to the listings: a comma list of il, source, bytes, eh, unwind and gc
    #[arg(long, value_name = "EXTRAS")]
    show: Option<String>,
    /// What to rank and judge by [default: weighted_stack_ops]
    #[arg(long = "metric", value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(Metrics::ALL.iter().map(|metric| metric.key)))]
    metrics: Vec<String>,
    /// How many methods and assemblies to name in each ranking
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP)]
    top: usize,
    /// Exit with 3 if a metric's total rises by more than PERCENT, on a compiler bug, or if only the base compiles a method
    #[arg(long, value_name = "PERCENT", num_args = 0..=1, require_equals = true, default_missing_value = "0", value_parser = percent)]
    fail_on_regression: Option<f64>,
    /// Write DIR/base/ASSEMBLY.dasm, DIR/diff/ASSEMBLY.dasm and DIR/jitdiff.json
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the figures of each method
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the report as Markdown
    #[arg(long = "md", value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the report as DIR/index.html, with each method's listings, locals and intervals
    #[arg(long, value_name = "DIR")]
    html: Option<PathBuf>,
    /// [default: the built-in sample]
    #[arg(value_name = "ASSEMBLY|DIR")]
    inputs: Vec<PathBuf>,
}

impl Default for Request {
    /// As with no arguments.
    fn default() -> Self {
        let matches = <Self as clap::Args>::augment_args(clap::Command::new("jitdiff")).get_matches_from(["jitdiff"]);
        clap::FromArgMatches::from_arg_matches(&matches).expect("no argument is required")
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number: &f64| number.is_finite() && *number >= 0.0).ok_or("it takes a percentage, such as 0.5")
}

/// Tells the user of something that does not stop the run. A closed stderr does not stop it either.
fn note(message: &str) {
    _ = writeln!(io::stderr(), "note: {message}");
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
