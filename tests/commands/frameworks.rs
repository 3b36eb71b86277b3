//! Every method body of .NET and ASP.NET, with every checker on.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::SDK;
use crate::jitdiff::{jitdiff, report};

const VECTORS: &str = "unsupported: SIMD vectors";

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn both_frameworks_compile_on_dotnet() {
    assert_halved(&[sweep("dotnet", "x86_64", &["NETCore", "AspNetCore"], 150_000)]);
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn each_framework_compiles_on_the_embedded_host() {
    let [x86_64, aarch64] = ["x86_64", "aarch64"].map(|target| {
        let both =
            [sweep("embedded", target, &["NETCore"], 100_000), sweep("embedded", target, &["AspNetCore"], 40_000)];
        assert_halved(&both[..1]);
        assert_halved(&both);
        both.map(|swept| swept.share)
    });
    assert!((0..2).all(|framework| aarch64[framework] >= x86_64[framework] - 0.001), "{aarch64:?} against {x86_64:?}");
}

#[derive(Debug)]
struct Swept {
    /// Of all bodies, those that compile.
    share: f64,
    /// In `off` and in `lazy`.
    home_ops: [f64; 2],
}

#[track_caller]
fn assert_halved(sweeps: &[Swept]) {
    println!("{sweeps:?}");
    let [off, lazy] = [0, 1].map(|side| sweeps.iter().map(|swept| swept.home_ops[side]).sum::<f64>());
    assert!(lazy <= off / 2.0, "{lazy} against {off}");
}

fn sweep(host: &str, target: &str, frameworks: &[&str], least_bodies: usize) -> Swept {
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
    Swept { share: compiled_share("All", bodies.values().copied()), home_ops: ["base", "diff"].map(home_ops) }
}

fn compiled_share<'a>(title: &str, bodies: impl Iterator<Item = &'a Value>) -> f64 {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    bodies.for_each(|body| *counts.entry(body["reason"].as_str().unwrap_or("compiled")).or_default() += 1);
    let total: u32 = counts.values().sum();
    println!("{title}: {total} bodies {counts:#?}");
    f64::from(counts["compiled"]) / f64::from(total)
}
