//! Times the kernels under RyuJIT and ThruJIT, in interleaved processes.
#![forbid(unsafe_code)]

mod kernels;
mod measure;
mod table;

use std::num::NonZero;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use xtask::Sdk;

use crate::kernels::Kernel;
use crate::measure::{Bench, Column};
use crate::table::Results;

/// Times the kernels under RyuJIT and ThruJIT, and prints ratios with their spread
#[derive(Parser)]
#[command(bin_name = "cargo benchmarks")]
struct Arguments {
    /// The processes for each kernel and column. The best counts
    #[arg(long, short = 'n', default_value = "9")]
    runs: NonZero<usize>,
    /// The columns beside `ryujit` [default: all]
    #[arg(long, short, value_delimiter = ',')]
    columns: Vec<String>,
    /// Names or beginnings of names, such as `loop` [default: all]
    kernels: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let columns = select_columns(&arguments.columns)?;
    let kernels = select_kernels(&arguments.kernels)?;
    let bench = Bench::new(&Sdk::find_or_fetch()?)?;

    let mut results = Results::new(&kernels, &columns);
    for run in 0..arguments.runs.get() {
        eprintln!("Run {} of {}", run + 1, arguments.runs);
        for (row, kernel) in kernels.iter().enumerate() {
            // A different column goes first each time, so that drift favours none.
            for index in (0..columns.len()).map(|step| (step + run) % columns.len()) {
                let column = &columns[index];
                if kernel.has_twin || !column.on_twin {
                    let sample = bench.measure(kernel, column);
                    let recorded = sample.and_then(|sample| results.add(row, index, sample));
                    recorded.with_context(|| format!("{} under {}", kernel.name, column.name))?;
                }
            }
        }
    }
    println!("{}, best of {} processes\n\n{results}", bench.machine(), arguments.runs);
    Ok(())
}

fn select_columns(names: &[String]) -> Result<Vec<Column>> {
    let mut columns = Column::all();
    let known: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
    for name in names {
        ensure!(known.contains(&name.as_str()), "there is no column {name}; the columns are {}", known.join(", "));
    }
    columns.retain(|column| names.is_empty() || names.contains(&column.name) || column.name == measure::STOCK);
    Ok(columns)
}

fn select_kernels(prefixes: &[String]) -> Result<Vec<Kernel>> {
    let mut kernels = kernels::all()?;
    let known: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    for prefix in prefixes {
        ensure!(
            known.iter().any(|name| name.starts_with(prefix)),
            "no kernel starts with {prefix}; the kernels are {}",
            known.join(", ")
        );
    }
    kernels.retain(|kernel| prefixes.is_empty() || prefixes.iter().any(|prefix| kernel.name.starts_with(prefix)));
    Ok(kernels)
}
