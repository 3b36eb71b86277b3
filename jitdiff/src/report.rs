//! The figures of a run. Serialised, this is the `--json` file.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use disasm::{Compilation, Local, Metric, Metrics};
use serde::{Deserialize, Serialize};

use crate::{Found, cannot_read};

const FORMAT: u32 = 1;
/// RyuJIT does not say which slots are homes.
const OURS_ONLY: &str = "weighted_home_ops";
const MOST_CAUSES: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Report {
    format: u32,
    #[serde(default)]
    pub titles: [String; 2],
    /// Which sides are RyuJIT's code.
    #[serde(default)]
    pub ryujit: [bool; 2],
    pub methods: Vec<Compared>,
    pub skipped: Vec<Skipped>,
}

/// What the files of every format have.
#[derive(Deserialize)]
struct Header {
    format: u32,
}

#[derive(Serialize, Deserialize)]
pub struct MethodId {
    pub assembly: String,
    pub method: String,
    #[serde(default)]
    pub token: u32,
    pub eh_clauses: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Compared {
    #[serde(flatten)]
    pub id: MethodId,
    pub base: Metrics,
    pub diff: Metrics,
    /// The locals whose frame accesses changed most.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
}

#[derive(Serialize, Deserialize)]
pub struct Skipped {
    #[serde(flatten)]
    pub id: MethodId,
    pub reason: String,
    #[serde(default)]
    pub is_bug: bool,
    /// The base compiled it.
    #[serde(default)]
    pub is_new: bool,
}

impl Compared {
    pub fn has_changed(&self) -> bool {
        self.base != self.diff
    }

    pub fn values(&self, metric: &Metric) -> [f64; 2] {
        [(metric.of)(&self.base), (metric.of)(&self.diff)]
    }
}

impl Report {
    pub fn new(titles: [String; 2], ryujit: [bool; 2]) -> Self {
        Self { format: FORMAT, titles, ryujit, methods: Vec::new(), skipped: Vec::new() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).with_context(|| cannot_read(path))?;
        let damaged = || format!("{} does not hold the figures of a jitdiff run", path.display());
        let Header { format } = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(format == FORMAT, "{} has the format {format}, and this jitdiff reads {FORMAT}", path.display());
        let report: Self = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(!report.methods.is_empty() || !report.skipped.is_empty(), "{} holds no method", path.display());
        Ok(report)
    }

    /// Those that both sides have.
    pub fn metrics(&self) -> impl Iterator<Item = &'static Metric> {
        let has_ryujit = self.ryujit.contains(&true);
        Metrics::ALL.iter().filter(move |metric| !has_ryujit || metric.key != OURS_ONLY)
    }

    pub fn add(&mut self, assembly: &str, found: &Found) {
        let Found { token, eh_clauses, .. } = *found;
        let id = MethodId { assembly: assembly.to_owned(), method: found.record.method.clone(), token, eh_clauses };
        match &found.record.outcome {
            Ok(sides) => {
                let why = why(&sides[0], &sides[1]);
                self.methods.push(Compared { id, base: sides[0].metrics, diff: sides[1].metrics, why });
            }
            Err(refusal) => {
                let (reason, is_bug, is_new) = (refusal.reason.clone(), refusal.is_bug, refusal.is_new);
                self.skipped.push(Skipped { id, reason, is_bug, is_new });
            }
        }
    }
}

/// Such as `sum 16 -> 0.08 (memory: handler-live -> lazy: stored in stubs only)`.
fn why(base: &Compilation, diff: &Compilation) -> String {
    // RyuJIT and an earlier run tell nothing of their locals.
    let is_known = |side: &Compilation| !side.locals.is_empty() || side.metrics.weighted_stack_ops == 0.0;
    if base.metrics == diff.metrics || !is_known(base) || !is_known(diff) {
        return String::new();
    }
    let mut costs: BTreeMap<&str, [(f64, Option<&Local>); 2]> = BTreeMap::new();
    for (side, compilation) in [base, diff].into_iter().enumerate() {
        for local in compilation.locals.iter().filter(|local| local.weighted_stack_ops > 0.0) {
            let (cost, first) =
                &mut costs.entry(if local.is_temporary() { "temporaries" } else { &local.name }).or_default()[side];
            (*cost, *first) = (*cost + local.weighted_stack_ops, first.or(Some(local)));
        }
    }
    let mut causes: Vec<_> =
        costs.into_iter().map(|(name, sides)| ((sides[1].0 - sides[0].0).abs(), name, sides)).collect();
    causes.retain(|cause| cause.0 >= 0.005);
    causes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let describe = |&(_, name, sides): &(f64, &str, [(f64, Option<&Local>); 2])| {
        let [before, after] = sides.map(|(cost, _)| (cost * 100.0).round() / 100.0);
        let [from, to] = sides.map(|(_, local)| local.map_or("enregistered", |local| &local.placement));
        let placement = if from == to { from.to_owned() } else { format!("{from} -> {to}") };
        format!("{name} {before} -> {after} ({placement})")
    };
    causes.iter().take(MOST_CAUSES).map(describe).collect::<Vec<_>>().join("; ")
}
