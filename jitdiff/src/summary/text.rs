//! The summary for a terminal. It always has colours, which the stream strips where they are not wanted.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use disasm::printable;

use super::Summary;
use super::table::{Kind, Table, Tone};

pub const BETTER: Style = AnsiColor::Green.on_default();
pub const WORSE: Style = AnsiColor::Red.on_default();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

const NARROWEST_NUMBER: usize = 6;

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Better => BETTER,
        Tone::Worse => WORSE,
    }
}

/// Alarms come last, where a terminal leaves them in view.
pub fn write(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let [base, diff] = summary.titles.each_ref().map(|title| printable(title));
    writeln!(out, "base: {base}\ndiff: {diff}\n\n{}", summary.counts)?;
    for verdict in &summary.verdicts {
        let style = style(verdict.tone).bold();
        writeln!(out, "{style}{}{style:#}", verdict.text)?;
    }
    for table in [&summary.totals, &summary.rankings, &summary.skipped].into_iter().flatten() {
        write_table(out, table, HEADING)?;
    }
    summary.alarms.iter().try_for_each(|table| write_table(out, table, WORSE.bold().invert()))
}

fn write_table(out: &mut impl Write, table: &Table, heading: Style) -> io::Result<()> {
    writeln!(out, "\n{heading}{}:{heading:#}", table.title)?;
    let columns = &table.rows[0].cells;
    let width = |column: usize| {
        let texts = table.rows.iter().map(|row| &row.cells[column].text).chain(table.header.get(column));
        let is_last_text = column + 1 == columns.len() && columns[column].kind != Kind::Number;
        texts.map(|text| text.chars().count()).max().filter(|_| !is_last_text).unwrap_or(0)
    };
    let least = |column: usize| if columns[column].kind == Kind::Number { NARROWEST_NUMBER } else { 0 };
    let widths: Vec<usize> = (0..columns.len()).map(|column| width(column).max(least(column))).collect();
    let cell = |column: usize, text: &str, style: Style| match (columns[column].kind, widths[column]) {
        (Kind::Number, width) => format!("  {style}{text:>width$}{style:#}"),
        (_, width) => format!("  {style}{text:<width$}{style:#}"),
    };
    if !table.header.is_empty() {
        writeln!(
            out,
            "{}",
            table.header.iter().enumerate().map(|(column, name)| cell(column, name, FAINT)).collect::<String>()
        )?;
    }
    let indent: usize = widths.iter().map(|width| width + 2).sum();
    for row in &table.rows {
        writeln!(
            out,
            "{}",
            row.cells.iter().enumerate().map(|(column, it)| cell(column, &it.text, style(it.tone))).collect::<String>()
        )?;
        for part in row.detail.split("; ").filter(|part| !part.is_empty()) {
            writeln!(out, "{:indent$}  {FAINT}{part}{FAINT:#}", "")?;
        }
    }
    Ok(())
}
