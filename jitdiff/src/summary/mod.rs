//! What the figures of a run come to, as tables that the terminal, Markdown and the page each lay out.

pub mod markdown;
mod table;
pub mod text;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use disasm::Metric;
use serde::Serialize;

use self::table::{Cell, Row, Table, Tone, percentage};
use crate::report::{Compared, MethodId, Report, Skipped};

const TOP_REASONS: usize = 30;
/// The metrics that the table of parts shows, and the tables of totals therefore leave out.
const PARTS: [(&str, [&str; 2]); 3] = [
    ("hot body", ["hot_bytes", "hot_stack_ops"]),
    ("cold stubs", ["stub_bytes", "stub_stack_ops"]),
    ("funclets", ["funclet_bytes", "funclet_stack_ops"]),
];

#[derive(Serialize)]
pub struct Summary {
    titles: [String; 2],
    counts: String,
    /// One for each metric that was asked for.
    verdicts: Vec<Cell>,
    totals: Vec<Table>,
    rankings: Vec<Table>,
    skipped: Vec<Table>,
    /// Compiler bugs, and what only the base compiled.
    alarms: Vec<Table>,
}

/// One metric over some methods.
#[derive(Clone, Copy, Default)]
pub struct Total {
    pub base: f64,
    pub diff: f64,
    /// The number of methods, and the sum of their changes.
    gains: (usize, f64),
    losses: (usize, f64),
}

impl Total {
    pub fn of<'a>(methods: impl IntoIterator<Item = &'a Compared>, metric: &Metric) -> Self {
        let mut total = Self::default();
        for [base, diff] in methods.into_iter().map(|method| method.values(metric)) {
            (total.base, total.diff) = (total.base + base, total.diff + diff);
            let (count, sum) = if diff < base { &mut total.gains } else { &mut total.losses };
            (*count, *sum) = (*count + usize::from(diff != base), *sum + (diff - base));
        }
        total
    }

    /// Free of the rounding in the two large sums.
    pub fn change(self) -> f64 {
        ((self.gains.1 + self.losses.1) * 100.0).round() / 100.0
    }

    fn cells(self, metric: &Metric) -> [Cell; 3] {
        let change = Cell::number(percentage(self.base, self.change())).toned(Tone::of(self.change()));
        [Cell::value(self.base, metric), Cell::value(self.diff, metric), change]
    }
}

impl Summary {
    pub fn new(report: &Report, ranked: &[&Metric], top: usize) -> Self {
        let Report { methods, skipped, .. } = report;
        let all: Vec<&Compared> = methods.iter().collect();
        let changed: Vec<&Compared> = methods.iter().filter(|method| method.has_changed()).collect();
        let counts = format!(
            "Methods: {} compiled ({} with handlers), {} changed, {} skipped ({} with handlers)",
            methods.len(),
            methods.iter().filter(|method| method.id.eh_clauses > 0).count(),
            changed.len(),
            skipped.len(),
            skipped.iter().filter(|method| method.id.eh_clauses > 0).count(),
        );
        let mut summary = Self {
            titles: report.titles.clone(),
            counts,
            verdicts: ranked
                .iter()
                .filter(|_| !methods.is_empty())
                .map(|metric| verdict(Total::of(methods, metric), metric))
                .collect(),
            totals: vec![totals("All methods", &all, report), parts(&all, report)],
            rankings: ranked.iter().flat_map(|metric| rankings(&changed, methods, metric, top)).collect(),
            skipped: vec![reasons("Skipped", skipped.iter().filter(|it| !it.is_bug && !it.is_new), false)],
            alarms: vec![
                reasons("COMPILED ONLY BY THE BASE", skipped.iter().filter(|it| !it.is_bug && it.is_new), true),
                reasons("COMPILER BUGS", skipped.iter().filter(|it| it.is_bug), true),
            ],
        };
        if changed.len() < all.len() {
            summary.totals.insert(1, totals("Changed methods", &changed, report));
        }
        for tables in [&mut summary.totals, &mut summary.rankings, &mut summary.skipped, &mut summary.alarms] {
            tables.retain(|table| !table.rows.is_empty());
        }
        summary
    }
}

fn verdict(total: Total, metric: &Metric) -> Cell {
    let movement = match Tone::of(total.change()) {
        Tone::Plain => "the same in total".to_owned(),
        _ => format!("{} in total", percentage(total.base, total.change())),
    };
    let text = format!("{}: {movement}. Methods: {} better, {} worse.", metric.key, total.gains.0, total.losses.0);
    Cell::label(text).toned(Tone::of(total.change()))
}

fn totals(title: &str, methods: &[&Compared], report: &Report) -> Table {
    let is_part = |metric: &Metric| PARTS.iter().any(|(_, keys)| keys.contains(&metric.key));
    let row = |metric: &Metric| {
        let total = Total::of(methods.iter().copied(), metric);
        let apart = [total.gains, total.losses]
            .map(|(count, sum)| [Cell::number(count.to_string()), Cell::change(sum, metric)]);
        Row::of([Cell::label(metric.key)].into_iter().chain(total.cells(metric)).chain(apart.into_iter().flatten()))
    };
    let rows = report.metrics().filter(|metric| !methods.is_empty() && !is_part(metric)).map(row);
    Table::new(title, &["", "base", "diff", "change", "better", "gains", "worse", "losses"], rows)
}

fn parts(methods: &[&Compared], report: &Report) -> Table {
    let row = |(name, keys): (&str, [&str; 2])| {
        let metrics = report.metrics().filter(|metric| keys.contains(&metric.key));
        let cells = metrics.flat_map(|metric| Total::of(methods.iter().copied(), metric).cells(metric));
        Row::of([Cell::label(name)].into_iter().chain(cells))
    };
    let header = ["", "base bytes", "diff bytes", "change", "base stack ops", "diff stack ops", "change"];
    Table::new("By part of the code", &header, PARTS.into_iter().filter(|_| !methods.is_empty()).map(row))
}

fn rankings(changed: &[&Compared], all: &[Compared], metric: &Metric, top: usize) -> Vec<Table> {
    let mut by_assembly: BTreeMap<&str, Vec<&Compared>> = BTreeMap::new();
    all.iter().for_each(|method| by_assembly.entry(&method.id.assembly).or_default().push(method));
    let assemblies = by_assembly.iter().filter(|_| by_assembly.len() > 1);
    let assemblies =
        assemblies.map(|(&name, methods)| (Total::of(methods.iter().copied(), metric), name.to_owned(), ""));
    let methods =
        changed.iter().map(|&method| (Total::of([method], metric), full_name(&method.id), method.why.as_str()));

    let mut tables = Vec::new();
    for (kind, mut entries) in [("assembly", assemblies.collect::<Vec<_>>()), ("method", methods.collect())] {
        entries.sort_by(|a, b| b.0.change().abs().total_cmp(&a.0.change().abs()));
        for (heading, tone) in [("gains", Tone::Better), ("losses", Tone::Worse)] {
            let matching = entries.iter().filter(|entry| Tone::of(entry.0.change()) == tone);
            let title = format!("Largest {heading} in {}, by {kind} ({} in all)", metric.key, matching.clone().count());
            let rows = matching.take(top).map(|(total, name, why)| {
                Row::of(total.cells(metric).into_iter().chain([Cell::name(name)])).because(why)
            });
            tables.push(Table::new(&title, &["base", "diff", "change", kind], rows));
        }
    }
    tables
}

fn full_name(id: &MethodId) -> String {
    format!("{}!{}", id.assembly, id.method)
}

fn reasons<'a>(heading: &str, skipped: impl Iterator<Item = &'a Skipped>, with_example: bool) -> Table {
    let mut by_reason: BTreeMap<&str, Vec<&Skipped>> = BTreeMap::new();
    skipped.for_each(|method| by_reason.entry(&method.reason).or_default().push(method));
    let mut reasons: Vec<_> = by_reason.into_iter().collect();
    reasons.sort_by_key(|(_, methods)| Reverse(methods.len()));
    let (shown, rest) = reasons.split_at(reasons.len().min(TOP_REASONS));
    let rows = shown.iter().map(|(reason, methods)| {
        let example = if with_example { format!("first in {}", full_name(&methods[0].id)) } else { String::new() };
        Row::of([Cell::number(methods.len().to_string()), Cell::name(reason)]).because(&example)
    });
    let others = (!rest.is_empty()).then(|| {
        let count: usize = rest.iter().map(|(_, methods)| methods.len()).sum();
        Row::of([
            Cell::number(count.to_string()),
            Cell::label(format!("for {} other reasons, which --json lists", rest.len())),
        ])
    });
    Table::new(&format!("{heading}, by reason"), &[], rows.chain(others))
}
