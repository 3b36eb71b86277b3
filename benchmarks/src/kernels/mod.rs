//! The speed of small methods under each compiler, and the EH tax.

mod backends;
mod chart;
mod measure;
mod source;
mod table;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::backends::CompileTimes;
use self::measure::{Column, DEFAULT, Programs, STOCK};
use self::source::Kernel;
use self::table::Results;
use crate::runtimes::{CRANELIFT, Runtimes, Tier};
use crate::samples::interleaved;

pub struct Selection<'a> {
    kernels: Vec<Kernel>,
    columns: Vec<Column>,
    chart: Option<&'a Path>,
}

impl<'a> Selection<'a> {
    pub fn new(prefixes: &[String], columns: &[String], chart: Option<&'a Path>) -> Result<Self> {
        let kernels = select_kernels(prefixes)?;
        let columns = select_columns(columns, &kernels)?;
        let has_default = columns.iter().any(|column| column.name == DEFAULT);
        ensure!(chart.is_none() || has_default, "--chart needs the column `{DEFAULT}`");
        Ok(Self { kernels, columns, chart })
    }

    pub fn measure(&self, runtimes: &Runtimes, runs: usize) -> Result<String> {
        let (results, _) = self.results(runtimes, &self.columns, runs)?;
        if let Some(path) = self.chart {
            let svg = chart::draw(&results.bars(), &runtimes.machine());
            fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(format!("The best of {runs} processes. {results}"))
    }

    pub fn measure_embedded(&self, runtimes: &Runtimes, runs: usize) -> Result<String> {
        let columns = Column::embedded();
        let (results, compile_times) = self.results(runtimes, &columns, runs)?;
        let [jit, tiered, interpreter] = Tier::ALL.map(Tier::name);
        let means =
            results.compare(&[(jit, STOCK), (jit, DEFAULT), (tiered, jit), (jit, interpreter), (jit, CRANELIFT)]);
        let compile_times = compile_times.report()?;
        Ok(format!(
            "The best of {runs} processes. {results}\nThe same speeds, as geometric means.\n\n{means}\n{compile_times}"
        ))
    }

    fn results<'r>(
        &'r self,
        runtimes: &Runtimes,
        columns: &'r [Column],
        runs: usize,
    ) -> Result<(Results<'r>, CompileTimes)> {
        let programs = Programs::compile(runtimes)?;
        let mut results = Results::new(&self.kernels, columns);
        let mut compile_times = CompileTimes::default();
        for index in interleaved(runs, columns.len()) {
            let column = &columns[index];
            let context = || format!("in the column {}", column.name);
            for (row, sample) in programs.measure(&self.kernels, column, &mut compile_times).with_context(context)? {
                results.add(row, index, sample).with_context(context)?;
            }
        }
        Ok((results, compile_times))
    }
}

fn select_columns(names: &[String], kernels: &[Kernel]) -> Result<Vec<Column>> {
    let mut columns = Column::all(kernels);
    let known: Vec<_> = columns.iter().map(|column| column.name).collect();
    for name in names {
        ensure!(known.contains(&name.as_str()), "there is no column {name}; the columns are {}", known.join(", "));
    }
    columns.retain(|column| names.is_empty() || names.iter().any(|name| name == column.name) || column.name == STOCK);
    columns.retain(|column| !column.on_twin || kernels.iter().any(|kernel| kernel.has_twin));
    Ok(columns)
}

fn select_kernels(prefixes: &[String]) -> Result<Vec<Kernel>> {
    let mut kernels = source::kernels()?;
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
