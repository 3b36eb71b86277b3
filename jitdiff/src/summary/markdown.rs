//! The summary for a pull request. Whatever comes from an assembly stands in a code span, where it is only text.

use std::io::{self, Write};

use disasm::printable;

use super::Summary;
use super::table::{Kind, Table};

pub fn write(out: &mut impl Write, summary: &Summary, listings: &[String]) -> io::Result<()> {
    let [base, diff] = summary.titles.each_ref().map(|title| code(&printable(title)));
    writeln!(out, "## jitdiff\n\n- base: {base}\n- diff: {diff}\n\n{}", summary.counts)?;
    summary.verdicts.iter().try_for_each(|verdict| writeln!(out, "\n**{}**", verdict.text))?;
    for table in [&summary.alarms, &summary.totals, &summary.rankings, &summary.skipped].into_iter().flatten() {
        write_table(out, table)?;
    }
    for listing in listings {
        let fence = "`".repeat(longest_run_of_backticks(listing).max(2) + 1);
        writeln!(
            out,
            "\n<details><summary>A listing, side by side</summary>\n\n{fence}\n{listing}{fence}\n\n</details>"
        )?;
    }
    Ok(())
}

fn write_table(out: &mut impl Write, table: &Table) -> io::Result<()> {
    writeln!(out, "\n### {}\n", table.title)?;
    let has_details = table.rows.iter().any(|row| !row.detail.is_empty());
    let mut line = |cells: Vec<String>, detail: String| {
        let cells: Vec<String> = cells.into_iter().chain(has_details.then_some(detail)).collect();
        // A table is split into cells before code spans are found.
        writeln!(out, "| {} |", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    };
    let columns = &table.rows[0].cells;
    line(
        (0..columns.len()).map(|column| table.header.get(column).cloned().unwrap_or_default()).collect(),
        "why".to_owned(),
    )?;
    line(
        columns.iter().map(|cell| if cell.kind == Kind::Number { "--:" } else { "---" }.to_owned()).collect(),
        "---".to_owned(),
    )?;
    for row in &table.rows {
        let cells =
            row.cells.iter().map(|cell| if cell.kind == Kind::Name { code(&cell.text) } else { cell.text.clone() });
        line(cells.collect(), code(&row.detail))?;
    }
    Ok(())
}

fn code(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text) + 1);
    if text.is_empty() { String::new() } else { format!("{fence} {text} {fence}") }
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}
