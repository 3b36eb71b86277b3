//! Library code on many threads, under each way in which the runtime can compile it.

use std::sync::LazyLock;

use jit::log::{Log, Outcome};

use crate::harness::{SDK, command, thru};
use crate::{fixture, succeeds};

static STOCK_OUTPUT: LazyLock<String> =
    LazyLock::new(|| succeeds(command(SDK.install().root().join("dotnet")).arg(fixture("Workload.cs"))));

/// Each bit of `off` turns one of the runtime's features off.
fn check(selection: &str, off: u8) {
    let features = ["TieredCompilation", "ReadyToRun", "TieredPGO", "TC_OnStackReplacement"];
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.envs(features.iter().zip(0..).map(|(name, bit)| (format!("DOTNET_{name}"), (!off >> bit & 1).to_string())));
    // A short program would otherwise end before the runtime starts to count calls.
    thru.env("DOTNET_TC_BackgroundWorkerTimeoutMs", "0").env("DOTNET_TC_CallCountingDelayMs", "0");
    thru.env("THRU_METHODS", selection).env("THRU_LOG", log.path()).arg("run").arg(fixture("Workload.cs"));
    assert_eq!(succeeds(&mut thru), *STOCK_OUTPUT, "{thru:?}");

    let mut tiers = Vec::new();
    for line in Log::read(log.path()).unwrap() {
        match &line.outcome {
            Outcome::Compiled { .. } => tiers.push((line.assembly == "Workload", line.tier)),
            Outcome::Declined { reason } => assert!(!reason.starts_with("compiler bug"), "{line:?}"),
        }
    }
    let has = |is_own: bool, tier: &str| tiers.iter().any(|entry| entry.0 == is_own && entry.1.contains(tier));
    let (is_tiered, is_precompiled) = (off & 1 == 0, off & 2 == 0);
    assert!(has(true, if is_tiered { "Tier0" } else { "FullOpts" }), "{thru:?}");
    match (is_tiered, is_precompiled) {
        (true, true) => assert!(has(false, "Tier1"), "no precompiled method was replaced: {thru:?}"),
        (true, false) => assert!(has(false, "Tier0"), "{thru:?}"),
        (false, false) => assert!(has(false, "FullOpts"), "{thru:?}"),
        (false, true) => {}
    }
}

#[test]
fn with_the_defaults() {
    check("all", 0);
    check("eh", 0);
}

#[test]
fn with_each_feature_off() {
    // Under `eh`, RyuJIT's instrumented code and on-stack replacement run between our frames.
    [1, 2, 4, 8].into_iter().for_each(|off| check("eh", off));
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn with_every_combination() {
    for off in 1..16 {
        check("all", off);
        check("eh", off);
    }
}
