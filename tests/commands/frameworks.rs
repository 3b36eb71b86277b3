//! Every method body of .NET and ASP.NET, with every checker on.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::SDK;
use crate::jitdiff::{jitdiff, report};

const VECTORS: &str = "unsupported: SIMD vectors";

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn both_frameworks_compile_on_dotnet() {
    sweep("dotnet", &["NETCore", "AspNetCore"], 150_000);
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn each_framework_compiles_on_the_embedded_host() {
    sweep("embedded", &["NETCore"], 100_000);
    sweep("embedded", &["AspNetCore"], 40_000);
}

fn sweep(host: &str, frameworks: &[&str], least_bodies: usize) {
    let folders = frameworks.iter().map(|name| SDK.install().newest(&format!("shared/Microsoft.{name}.App")).unwrap());
    let report = report(jitdiff(host).args(folders).env("THRU_STRESS", "verify"));
    assert!(report.skipped.iter().all(|method| method["is_bug"] == false), "{}", report.text);

    // A generic body is missed if any instantiation is, so the skipped entries come last.
    let key = |method: &Value| (method["assembly"].to_string(), method["token"].as_u64().unwrap());
    let bodies: BTreeMap<_, _> = report.methods.iter().chain(&report.skipped).map(|body| (key(body), body)).collect();
    let with_handlers =
        compiled_share("With handlers", bodies.values().copied().filter(|body| body["eh_clauses"] != 0));
    // Other bodies that touch vectors, and are missed for another reason first, count against us.
    let without_vectors =
        compiled_share("Without vectors", bodies.values().copied().filter(|body| body["reason"] != VECTORS));
    compiled_share("All", bodies.values().copied());
    assert!(bodies.len() > least_bodies && with_handlers >= 0.98 && without_vectors >= 0.95);
}

fn compiled_share<'a>(title: &str, bodies: impl Iterator<Item = &'a Value>) -> f64 {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    bodies.for_each(|body| *counts.entry(body["reason"].as_str().unwrap_or("compiled")).or_default() += 1);
    let total: u32 = counts.values().sum();
    println!("{title}: {total} bodies {counts:#?}");
    f64::from(counts["compiled"]) / f64::from(total)
}
