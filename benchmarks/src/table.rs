//! The results, as Markdown tables.

use std::fmt::{self, Formatter};

use anyhow::{Result, ensure};

use crate::kernels::Kernel;
use crate::measure::{Column, Compiler, OUR_TWIN, STOCK_TWIN, Sample};

/// The first column is stock .NET, which the others are compared with.
pub struct Results<'a> {
    kernels: &'a [Kernel],
    columns: &'a [Column],
    /// By kernel, and then by column.
    samples: Vec<Vec<Vec<Sample>>>,
}

impl<'a> Results<'a> {
    pub fn new(kernels: &'a [Kernel], columns: &'a [Column]) -> Self {
        Self { kernels, columns, samples: vec![vec![Vec::new(); columns.len()]; kernels.len()] }
    }

    pub fn add(&mut self, row: usize, column: usize, sample: Sample) -> Result<()> {
        if let Some(first) = self.samples[row].iter().flatten().next() {
            ensure!(
                first.checksum == sample.checksum,
                "the checksum is {}, and RyuJIT's is {}",
                sample.checksum,
                first.checksum
            );
        }
        self.samples[row][column].push(sample);
        Ok(())
    }

    fn sorted_times(&self, row: usize, column: usize) -> Vec<f64> {
        let mut times: Vec<f64> = self.samples[row][column].iter().map(|sample| sample.picoseconds).collect();
        times.sort_by(f64::total_cmp);
        times
    }

    fn ratio(&self, row: usize, numerator: usize, denominator: usize) -> Option<f64> {
        Some(self.sorted_times(row, numerator).first()? / self.sorted_times(row, denominator).first()?)
    }

    /// How far the median process lies above the best, as a percentage.
    fn spread(&self, row: usize, column: usize) -> f64 {
        let times = self.sorted_times(row, column);
        (times[times.len() / 2] / times[0] - 1.0) * 100.0
    }

    fn geometric_mean(&self, group: &str, numerator: usize, denominator: usize) -> Option<f64> {
        let rows = (0..self.kernels.len()).filter(|&row| self.kernels[row].group() == group);
        let logs = rows.map(|row| self.ratio(row, numerator, denominator).map(f64::ln)).collect::<Option<Vec<_>>>()?;
        Some((logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }

    fn groups(&self) -> Vec<&str> {
        let mut groups: Vec<_> = self.kernels.iter().map(Kernel::group).collect();
        groups.dedup();
        groups
    }

    fn speed_ups(&self) -> Vec<Vec<String>> {
        let others = 1..self.columns.len();
        let names = others.clone().map(|column| self.columns[column].name.clone());
        let mut table =
            vec![["kernel".to_owned(), "ryujit, ns".to_owned()].into_iter().chain(names).collect::<Vec<_>>()];
        for group in self.groups() {
            for (row, kernel) in self.kernels.iter().enumerate().filter(|(_, kernel)| kernel.group() == group) {
                let cell = |column, value: f64| format!("{value:.2} ±{:.0}%", self.spread(row, column));
                let time = cell(0, self.sorted_times(row, 0)[0] / 1000.0);
                let ratios = others.clone().map(|column| self.ratio(row, 0, column).map(|ratio| cell(column, ratio)));
                table.push(
                    [kernel.name.clone(), time].into_iter().chain(ratios.map(Option::unwrap_or_default)).collect(),
                );
            }
            let means = others.clone().map(|column| number(self.geometric_mean(group, 0, column)));
            table.push([format!("{group}, geometric mean"), String::new()].into_iter().chain(means).collect());
        }
        table
    }

    fn taxes(&self) -> Vec<Vec<String>> {
        let find = |name| self.columns.iter().position(|column| column.name == name);
        let mut table = vec![["column", "against ryujit-twin", "against thru-twin"].map(str::to_owned).to_vec()];
        for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| !column.on_twin) {
            let tax = |twin| number(find(twin).and_then(|twin| self.geometric_mean("loop", index, twin)));
            let own = if column.compiler == Compiler::RyuJit { String::new() } else { tax(OUR_TWIN) };
            table.push(vec![column.name.clone(), tax(STOCK_TWIN), own]);
        }
        table
    }
}

impl fmt::Display for Results<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "Speed against RyuJIT: above 1 is faster. ± is how far the median process was from the best.\n")?;
        write_table(out, &self.speed_ups())?;
        if self.groups().contains(&"loop") && self.columns.iter().any(|column| column.on_twin) {
            writeln!(out, "\nThe EH tax on the loops: time with handlers over time without, as a geometric mean.\n")?;
            write_table(out, &self.taxes())?;
        }
        Ok(())
    }
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.2}")).unwrap_or_default()
}

fn write_table(out: &mut Formatter<'_>, table: &[Vec<String>]) -> fmt::Result {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).max(3);
    let widths: Vec<usize> = (0..table[0].len()).map(width).collect();
    let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
    for row in [&table[0], &rule].into_iter().chain(&table[1..]) {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:<width$}")).collect();
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernels() -> [Kernel; 2] {
        ["loop_a", "loop_b"].map(|name| Kernel { name: name.into(), method: String::new(), has_twin: true })
    }

    #[test]
    fn ratios_take_the_best_process_of_each_column() {
        let (kernels, columns) = (kernels(), Column::all());
        let mut results = Results::new(&kernels, &columns[..2]);
        for (row, column, picoseconds) in [(0, 0, 800.0), (0, 1, 150.0), (0, 1, 100.0), (1, 0, 100.0), (1, 1, 200.0)] {
            results.add(row, column, Sample { picoseconds, checksum: 1 }).unwrap();
        }
        let table = results.speed_ups();
        assert_eq!(table[1], ["loop_a", "0.80 ±0%", "8.00 ±50%"]);
        assert_eq!(table[3], ["loop, geometric mean", "", "2.00"]);
    }

    #[test]
    fn a_different_checksum_is_an_error() {
        let (kernels, columns) = (kernels(), Column::all());
        let mut results = Results::new(&kernels, &columns);
        results.add(0, 0, Sample { picoseconds: 1.0, checksum: 1 }).unwrap();
        assert!(results.add(0, 3, Sample { picoseconds: 1.0, checksum: 2 }).is_err());
    }
}
