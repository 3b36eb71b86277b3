//! Measures ThruJIT beside RyuJIT, in interleaved processes, and prints Markdown.
#![forbid(unsafe_code)]

mod applications;
mod compile_time;
mod embedded;
mod frames;
mod kernels;
mod markdown;
mod runtimes;
mod samples;
mod scaling;
mod sweep;

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use crate::runtimes::Runtimes;

/// Measures ThruJIT beside RyuJIT, and prints Markdown
#[derive(Parser)]
#[command(bin_name = "cargo benchmarks")]
struct Arguments {
    /// What to measure [default: all, or `kernels` if kernels or columns are named]
    #[arg(long, short, value_delimiter = ',')]
    sections: Vec<Section>,
    /// The processes for each column. The best counts [default: 9, and 2 for `compile`]
    #[arg(long, short = 'n')]
    runs: Option<NonZero<usize>>,
    /// The kernels' columns beside `ryujit` [default: all]
    #[arg(long, short, value_delimiter = ',')]
    columns: Vec<String>,
    /// Draw the kernels' speed-ups with default switches, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// How long each Kestrel process is loaded before it is timed
    #[arg(long, value_name = "SECONDS", default_value = "4")]
    warm_up: NonZero<u8>,
    /// Names or beginnings of names, such as `loop` [default: all]
    kernels: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Section {
    /// The speed of small methods, and the EH tax
    Kernels,
    /// Requests a second on a web server
    Kestrel,
    /// The time of a C# compilation
    Roslyn,
    /// Frame accesses in the framework's methods with handlers
    Frames,
    /// The time and memory to compile those methods
    Compile,
    /// The time and memory to compile a method ten times as large
    Scaling,
    /// The embedded runtime beside .NET: the kernels in each tier, start-up, memory and the collector
    Embedded,
    /// The time and memory that `jitdiff` takes for the whole framework
    Jitdiff,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let sections = match &arguments.sections[..] {
        [] if arguments.kernels.is_empty() && arguments.columns.is_empty() => Section::value_variants(),
        [] => &[Section::Kernels],
        named => named,
    };
    ensure!(arguments.chart.is_none() || sections.contains(&Section::Kernels), "--chart needs the section `kernels`");
    let kernels = kernels::Selection::new(&arguments.kernels, &arguments.columns, arguments.chart.as_deref())?;
    let runtimes = Runtimes::new()?;
    let runs = |default| arguments.runs.map_or(default, NonZero::get);

    println!("{}", runtimes.machine());
    let mut failed = Vec::new();
    for section in sections {
        eprintln!("Measuring: {section:?}");
        let report = match section {
            Section::Kernels => kernels.measure(&runtimes, runs(9)),
            Section::Kestrel => applications::kestrel(&runtimes, runs(9), arguments.warm_up.get()),
            Section::Roslyn => applications::roslyn(&runtimes, runs(9)),
            Section::Frames => frames::measure(),
            // Its processes are long, and it takes the best time of each method on its own.
            Section::Compile => compile_time::measure(&runtimes, runs(2)),
            Section::Scaling => scaling::measure(&runtimes, runs(9)),
            Section::Jitdiff => sweep::measure(&runtimes),
            Section::Embedded => embedded::measure(&runtimes, &kernels, runs(9)),
        };
        // One failure should not cost the other sections' figures.
        match report {
            Ok(report) => print!("\n### {section:?}\n\n{report}"),
            Err(error) => {
                eprintln!("Error: {error:#}");
                failed.push(section);
            }
        }
    }
    ensure!(failed.is_empty(), "these sections failed: {failed:?}");
    Ok(())
}
