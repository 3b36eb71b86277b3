//! The report as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use disasm::{Metrics, printable};

use crate::report::{Compared, Report, Skipped};

const TOP_METHODS: usize = 10;
const TOP_REASONS: usize = 30;

/// A name, the number of decimals to print, and the value.
type Metric = (&'static str, usize, fn(&Metrics) -> f64);
const METRICS: &[Metric] = &[
    ("code bytes", 0, |metrics| metrics.code_bytes as f64),
    ("instructions", 0, |metrics| metrics.instructions as f64),
    ("stack loads", 0, |metrics| metrics.stack_loads as f64),
    ("stack stores", 0, |metrics| metrics.stack_stores as f64),
    ("pushes and pops", 0, |metrics| metrics.push_pops as f64),
    ("weighted stack ops", 2, |metrics| metrics.weighted_stack_ops),
    ("weighted home ops", 2, |metrics| metrics.weighted_home_ops),
];

pub struct Summary<'a> {
    pub titles: &'a [String; 2],
    pub report: &'a Report,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Report { methods, skipped, .. } = self.report;
        writeln!(out, "base: {}\ndiff: {}\n", self.titles[0], self.titles[1])?;
        writeln!(
            out,
            "Methods: {} compiled ({} with handlers), {} changed, {} skipped ({} with handlers)",
            methods.len(),
            methods.iter().filter(|method| method.eh_clauses > 0).count(),
            methods.iter().filter(|method| method.base != method.diff).count(),
            skipped.len(),
            skipped.iter().filter(|method| method.eh_clauses > 0).count(),
        )?;
        if !methods.is_empty() {
            write_totals(out, methods)?;
        }
        write_top(out, "gains", methods, -1.0)?;
        write_top(out, "losses", methods, 1.0)?;
        write_reasons(out, "Skipped", skipped.iter().filter(|method| !method.is_bug))?;
        write_reasons(out, "COMPILER BUGS", skipped.iter().filter(|method| method.is_bug))
    }
}

fn write_totals(out: &mut Formatter<'_>, methods: &[Compared]) -> fmt::Result {
    writeln!(out, "\n{:<20}{:>16}{:>16}{:>10}{:>9}{:>9}", "", "base", "diff", "change", "better", "worse")?;
    for &(name, decimals, value) in METRICS {
        let pairs = || methods.iter().map(|method| (value(&method.base), value(&method.diff)));
        let (base, diff) = pairs().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        let better = pairs().filter(|(base, diff)| diff < base).count();
        let worse = pairs().filter(|(base, diff)| diff > base).count();
        let change = percentage(base, diff);
        writeln!(out, "{name:<20}{base:>16.decimals$}{diff:>16.decimals$}{change:>10}{better:>9}{worse:>9}")?;
    }
    Ok(())
}

fn percentage(base: f64, diff: f64) -> String {
    if base == 0.0 { "-".to_owned() } else { format!("{:+.1}%", (diff - base) / base * 100.0) }
}

fn write_top(out: &mut Formatter<'_>, heading: &str, methods: &[Compared], sign: f64) -> fmt::Result {
    let size = |method: &Compared| sign * (method.diff.weighted_stack_ops - method.base.weighted_stack_ops);
    let mut top: Vec<_> = methods.iter().filter(|method| size(method) > 0.0).collect();
    top.sort_by(|a, b| size(b).total_cmp(&size(a)));
    if !top.is_empty() {
        writeln!(out, "\nLargest {heading} in weighted stack ops ({} in all):", top.len())?;
    }
    for method in top.into_iter().take(TOP_METHODS) {
        let (base, diff) = (method.base.weighted_stack_ops, method.diff.weighted_stack_ops);
        writeln!(out, "{base:>12.2} -> {diff:<12.2}{}!{}", printable(&method.assembly), printable(&method.method))?;
    }
    Ok(())
}

fn write_reasons<'a>(
    out: &mut Formatter<'_>,
    heading: &str,
    skipped: impl Iterator<Item = &'a Skipped>,
) -> fmt::Result {
    let mut by_reason: BTreeMap<&str, Vec<&Skipped>> = BTreeMap::new();
    for method in skipped {
        by_reason.entry(&method.reason).or_default().push(method);
    }
    let mut reasons: Vec<_> = by_reason.into_iter().collect();
    reasons.sort_by_key(|(_, methods)| Reverse(methods.len()));
    if !reasons.is_empty() {
        writeln!(out, "\n{heading}, by reason:")?;
    }
    for (reason, methods) in reasons.iter().take(TOP_REASONS) {
        writeln!(out, "{:>8}  {}", methods.len(), printable(reason))?;
        if methods[0].is_bug {
            writeln!(out, "{:>8}  first in {}!{}", "", printable(&methods[0].assembly), printable(&methods[0].method))?;
        }
    }
    if let Some(rest) = reasons.get(TOP_REASONS..).filter(|rest| !rest.is_empty()) {
        let count: usize = rest.iter().map(|(_, methods)| methods.len()).sum();
        writeln!(out, "{count:>8}  for {} other reasons, which --json lists", rest.len())?;
    }
    Ok(())
}
