//! A table that has no layout yet.

use disasm::{Metric, printable};
use serde::Serialize;

#[derive(Serialize)]
pub struct Table {
    pub title: String,
    /// Empty if the columns need none.
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// It may hold names from an assembly.
    pub detail: String,
}

#[derive(Serialize)]
pub struct Cell {
    pub text: String,
    pub kind: Kind,
    pub tone: Tone,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Number,
    /// Our own words.
    Label,
    /// Text from an assembly, which must never be taken for markup.
    Name,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Better,
    Worse,
}

impl Tone {
    /// Less is better in every metric.
    pub fn of(change: f64) -> Self {
        match change {
            0.0 => Self::Plain,
            ..0.0 => Self::Better,
            _ => Self::Worse,
        }
    }
}

impl Table {
    pub fn new(title: &str, header: &[&str], rows: impl Iterator<Item = Row>) -> Self {
        Self {
            title: title.to_owned(),
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: rows.collect(),
        }
    }
}

impl Row {
    pub fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        Self { cells: cells.into_iter().collect(), detail: String::new() }
    }

    pub fn because(self, detail: &str) -> Self {
        Self { detail: printable(detail).into_owned(), ..self }
    }
}

impl Cell {
    pub fn label(text: impl Into<String>) -> Self {
        Self { text: text.into(), kind: Kind::Label, tone: Tone::Plain }
    }

    pub fn name(text: &str) -> Self {
        Self { kind: Kind::Name, ..Self::label(printable(text)) }
    }

    pub fn number(text: String) -> Self {
        Self { kind: Kind::Number, ..Self::label(text) }
    }

    pub fn value(value: f64, metric: &Metric) -> Self {
        Self::number(format!("{value:.*}", decimals(metric)))
    }

    pub fn change(change: f64, metric: &Metric) -> Self {
        let text = if change == 0.0 { "0".to_owned() } else { format!("{change:+.*}", decimals(metric)) };
        Self::number(text).toned(Tone::of(change))
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

fn decimals(metric: &Metric) -> usize {
    if metric.is_weighted { 2 } else { 0 }
}

pub fn percentage(base: f64, change: f64) -> String {
    match (base, change) {
        (_, 0.0) => "0.0%".to_owned(),
        (0.0, _) => "new".to_owned(),
        _ => format!("{:+.1}%", change / base * 100.0),
    }
}
