//! The kernels' results, as Markdown.

use std::fmt::{self, Formatter};

use anyhow::{Result, ensure};

use super::chart::Bar;
use super::measure::{Column, DEFAULT, NOISE, OUR_TWIN, STOCK_TWIN, Sample};
use super::source::Kernel;
use crate::markdown::Table;
use crate::runtimes::Compiler;
use crate::samples::Samples;

/// The first column is stock .NET, which the others are compared with.
pub struct Results<'a> {
    columns: &'a [Column],
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    kernel: &'a Kernel,
    checksum: Option<i64>,
    /// Picoseconds, by column.
    times: Vec<Samples>,
    /// In any process of the column `default`.
    is_left_to_ryujit: bool,
}

impl Row<'_> {
    fn ratio(&self, numerator: usize, denominator: usize) -> Option<f64> {
        let best = |column: usize| (self.times[column].count() > 0).then(|| self.times[column].best());
        Some(best(numerator)? / best(denominator)?)
    }
}

impl<'a> Results<'a> {
    pub fn new(kernels: &'a [Kernel], columns: &'a [Column]) -> Self {
        let times = vec![Samples::default(); columns.len()];
        let row = |kernel| Row { kernel, checksum: None, times: times.clone(), is_left_to_ryujit: false };
        Self { columns, rows: kernels.iter().map(row).collect() }
    }

    pub fn add(&mut self, row: usize, column: usize, sample: Sample) -> Result<()> {
        let row = &mut self.rows[row];
        let (name, expected) = (&row.kernel.name, *row.checksum.get_or_insert(sample.checksum));
        ensure!(
            sample.checksum == expected,
            "the checksum of {name} is {}, and RyuJIT's is {expected}",
            sample.checksum
        );
        row.times[column].add(sample.picoseconds);
        row.is_left_to_ryujit |= sample.is_left_to_ryujit;
        Ok(())
    }

    /// The speed-ups with default switches.
    pub fn bars(&self) -> Vec<Bar<'a>> {
        let bar = |row: &Row<'a>| {
            let speed_up = row.ratio(0, self.column(DEFAULT)?)?;
            Some(Bar { kernel: row.kernel, speed_up, is_left_to_ryujit: row.is_left_to_ryujit })
        };
        self.rows.iter().filter_map(bar).collect()
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    fn groups(&self) -> impl Iterator<Item = (&str, &[Row<'a>])> {
        self.rows
            .chunk_by(|one, next| one.kernel.group() == next.kernel.group())
            .map(|rows| (rows[0].kernel.group(), rows))
    }

    fn speed_ups(&self) -> Table {
        let others = 1..self.columns.len();
        let mut table =
            Table::new(["kernel", "ryujit, ns"].into_iter().chain(self.columns[1..].iter().map(|c| c.name)));
        for (group, rows) in self.groups() {
            for row in rows {
                let cell = |column: usize| {
                    let mark = if row.is_left_to_ryujit && self.columns[column].name == DEFAULT { " †" } else { "" };
                    row.ratio(0, column).map(|ratio| row.times[column].with_spread(ratio) + mark).unwrap_or_default()
                };
                let time = row.times[0].with_spread(row.times[0].best() / 1000.0);
                table.add([row.kernel.name.clone(), time].into_iter().chain(others.clone().map(cell)));
            }
            let means = others.clone().map(|column| geometric_mean(rows.iter().map(|row| row.ratio(0, column))));
            table.add([format!("{group}, geometric mean"), String::new()].into_iter().chain(means));
        }
        table
    }

    /// For each group and each pair of columns, the speed of the first against the second.
    pub fn compare(&self, pairs: &[(&str, &str)]) -> Table {
        let headings = pairs.iter().map(|(column, base)| format!("{column} against {base}"));
        let mut table = Table::new(["group".to_owned()].into_iter().chain(headings));
        for (group, rows) in self.groups() {
            let mean = |&(column, base): &(&str, &str)| {
                geometric_mean(rows.iter().map(|row| row.ratio(self.column(base)?, self.column(column)?)))
            };
            table.add([group.to_owned()].into_iter().chain(pairs.iter().map(mean)));
        }
        table
    }

    fn taxes(&self) -> Table {
        let mut table = Table::new(["group", "column", "against ryujit-twin", "against thru-twin"]);
        for (group, rows) in self.groups().filter(|(_, rows)| rows.iter().any(|row| row.kernel.has_twin)) {
            for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| !column.on_twin) {
                let twins = || rows.iter().filter(|row| row.kernel.has_twin);
                let tax = |twin| geometric_mean(twins().map(|row| row.ratio(index, self.column(twin)?)));
                let own = if column.compiler == Compiler::RyuJit { String::new() } else { tax(OUR_TWIN) };
                table.add([group, column.name, &tax(STOCK_TWIN), &own]);
            }
        }
        table
    }

    fn losses(&self) -> Option<String> {
        let (default, noise) = (self.column(DEFAULT)?, self.column(NOISE)?);
        let losers = self.rows.iter().filter(|row| row.times[default].loses_to(&row.times[0], &row.times[noise]));
        let describe = |row: &Row| Some(format!("`{}` ({:.2})", row.kernel.name, row.ratio(0, default)?));
        let names: Vec<_> = losers.filter_map(describe).collect();
        Some(if names.is_empty() { "none".to_owned() } else { names.join(", ") })
    }
}

impl fmt::Display for Results<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "Speed against RyuJIT: above 1 is faster. † marks a kernel left to RyuJIT.\n\n{}",
            self.speed_ups()
        )?;
        if let Some(losses) = self.losses() {
            writeln!(out, "\nSlower with default switches, by more than 5% and beyond the noise: {losses}.")?;
        }
        if self.columns.iter().any(|column| column.on_twin) {
            writeln!(out, "\nThe EH tax: time with handlers over time without, as a geometric mean.\n")?;
            write!(out, "{}", self.taxes())?;
        }
        Ok(())
    }
}

/// Empty if a ratio is missing.
fn geometric_mean(ratios: impl Iterator<Item = Option<f64>>) -> String {
    let logs: Option<Vec<f64>> = ratios.map(|ratio| ratio.map(f64::ln)).collect();
    logs.map(|logs| format!("{:.2}", (logs.iter().sum::<f64>() / logs.len() as f64).exp())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernels() -> [Kernel; 2] {
        ["real_a", "real_b"].map(|name| Kernel { name: name.into(), class: "", method: String::new(), has_twin: true })
    }

    fn sample(picoseconds: f64, checksum: i64) -> Sample {
        Sample { picoseconds, checksum, is_left_to_ryujit: false }
    }

    #[test]
    fn ratios_take_the_best_process_of_each_column() {
        let kernels = kernels();
        let mut columns = Column::all(&kernels);
        columns.retain(|column| !jit::Config::eh_modes().contains(&column.name));
        let mut results = Results::new(&kernels, &columns);
        for (row, times) in [[800.0, 800.0, 100.0, 50.0, 100.0], [100.0, 100.0, 200.0, 25.0, 50.0]].iter().enumerate() {
            for (column, &time) in times.iter().enumerate() {
                results.add(row, column, sample(time, 1)).unwrap();
            }
        }
        results.add(0, 2, Sample { is_left_to_ryujit: true, ..sample(150.0, 1) }).unwrap();

        let table = results.speed_ups().rows;
        assert_eq!(table[1][..4], ["real_a", "0.80 ±0%", "1.00 ±0%", "8.00 ±50% †"]);
        assert_eq!(table[3][..4], ["real, geometric mean", "", "1.00", "2.00"]);
        assert_eq!(results.taxes().rows[3], ["real", "default", "4.00", "2.00"]);
        assert_eq!(results.compare(&[(DEFAULT, OUR_TWIN), (OUR_TWIN, NOISE)]).rows[1], ["real", "0.50", "4.00"]);
        assert_eq!(results.losses().unwrap(), "`real_b` (0.50)");
    }

    #[test]
    fn a_different_checksum_is_an_error() {
        let (kernels, columns) = (kernels(), Column::all(&[]));
        let mut results = Results::new(&kernels, &columns);
        results.add(0, 0, sample(1.0, 1)).unwrap();
        assert!(results.add(0, 3, sample(1.0, 2)).is_err());
    }
}
