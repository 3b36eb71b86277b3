//! Every method body of .NET and ASP.NET, with every checker on.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::SDK;
use crate::jitdiff::{jitdiff, report};

const VECTORS: &str = "unsupported: SIMD vectors";

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn both_frameworks_compile_on_dotnet() {
    sweep("dotnet", "x86_64", &["NETCore", "AspNetCore"], 150_000);
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn each_framework_compiles_on_the_embedded_host() {
    for (framework, least_bodies) in [("NETCore", 100_000), ("AspNetCore", 40_000)] {
        let [x86_64, aarch64] =
            ["x86_64", "aarch64"].map(|target| sweep("embedded", target, &[framework], least_bodies));
        assert!(aarch64 >= x86_64 - 0.001, "{aarch64} against {x86_64}");
    }
}

/// Gives the share of all bodies that compile.
fn sweep(host: &str, target: &str, frameworks: &[&str], least_bodies: usize) -> f64 {
    let folders = frameworks.iter().map(|name| SDK.install().newest(&format!("shared/Microsoft.{name}.App")).unwrap());
    let report = report(jitdiff(host).args(["--target", target]).args(folders).env("THRU_STRESS", "verify"));
    assert!(report.skipped.iter().all(|method| method["is_bug"] == false), "{}", report.text);

    // A generic body is missed if any instantiation is, so the skipped entries come last.
    let key = |method: &Value| (method["assembly"].to_string(), method["token"].as_u64().unwrap());
    let bodies: BTreeMap<_, _> = report.methods.iter().chain(&report.skipped).map(|body| (key(body), body)).collect();
    let with_handlers =
        compiled_share("With handlers", bodies.values().copied().filter(|body| body["eh_clauses"] != 0));
    // Other bodies that touch vectors, and are missed for another reason first, count against us.
    let without_vectors =
        compiled_share("Without vectors", bodies.values().copied().filter(|body| body["reason"] != VECTORS));
    assert!(bodies.len() > least_bodies && with_handlers >= 0.98 && without_vectors >= 0.95);
    let home_ops = |side: &str| {
        report.methods.iter().map(|method| method[side]["weighted_home_ops"].as_f64().unwrap()).sum::<f64>()
    };
    assert!(home_ops("diff") <= home_ops("base") / 2.0, "{}", report.text);
    compiled_share("All", bodies.values().copied())
}

fn compiled_share<'a>(title: &str, bodies: impl Iterator<Item = &'a Value>) -> f64 {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    bodies.for_each(|body| *counts.entry(body["reason"].as_str().unwrap_or("compiled")).or_default() += 1);
    let total: u32 = counts.values().sum();
    println!("{title}: {total} bodies {counts:#?}");
    f64::from(counts["compiled"]) / f64::from(total)
}
