//! `thru disasm`, and the listings of a running program.

use std::fs;

use crate::harness::thru;
use crate::jitdiff::{jitdiff, report};
use crate::{fails_with, program, succeeds};

crate::on_both_hosts!(
    a_listing_has_the_lines_that_tools_read_and_names_what_it_shows,
    diffable_listings_repeat,
    a_pattern_that_matches_nothing_offers_the_nearest_names,
    the_metrics_agree_with_the_listing,
);

fn disassemble(host: &str, mode: &str) -> String {
    let mut thru = thru();
    thru.env("THRU_EH", mode).env("DOTNET_JitDisasmDiffable", "1");
    succeeds(thru.args(["disasm", "--host", host]).arg(program("enreg")).arg("Enreg.Run"))
}

fn a_listing_has_the_lines_that_tools_read_and_names_what_it_shows(host: &str) {
    let listing = disassemble(host, "off");
    assert!(listing.starts_with("; Assembly listing for method Enreg:Run():int:this (FullOpts)\n"), "{listing}");
    let total = listing.lines().find(|line| line.starts_with("; Total bytes of code ")).unwrap();
    assert!(total.ends_with(") for method Enreg:Run():int:this (FullOpts)"), "{total}");
    let instructions = listing.lines().filter(|line| line.starts_with("       ")).count();
    assert!(total.contains(&format!(", instruction count {instructions}, ")), "{listing}");
    for part in ["memory: handler-live", "try #1\n", "end of try #1", "catch funclet of try #1", "Enreg:Check(int)"] {
        assert!(listing.contains(part), "{part:?} is not in:\n{listing}");
    }
}

fn diffable_listings_repeat(host: &str) {
    assert_eq!(disassemble(host, "interval"), disassemble(host, "interval"));
}

fn a_pattern_that_matches_nothing_offers_the_nearest_names(host: &str) {
    let parts = ["no method matches `Enreg:Chek`", "nearest are:\n  Enreg:Check(int):int:this"];
    fails_with(thru().args(["disasm", "--host", host]).arg(program("enreg")).arg("Enreg:Chek"), &parts);
}

#[test]
fn a_running_program_obeys_the_dotnet_switches() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("DOTNET_JitDisasm", "Enreg::Run").env("DOTNET_JitStdOutFile", file.path());
    assert!(!succeeds(thru.arg("run").arg(program("enreg"))).contains("listing"));
    let listing = fs::read_to_string(file.path()).unwrap();
    assert!(
        listing.contains("method Enreg:Run():int:this (FullOpts)\n; Emitting code for X64 by ThruJIT"),
        "{listing}"
    );
}

/// Works the weights out again from the text of a listing, which has loops, cold stubs and a funclet.
fn the_metrics_agree_with_the_listing(host: &str) {
    let out = tempfile::tempdir().unwrap();
    let report = report(jitdiff(host).args(["--method", "Sum", "--out"]).arg(out.path()));
    let listing = fs::read_to_string(out.path().join("base/Sample.dasm")).unwrap();
    assert!(["loop depth 1", "cold stub", "catch funclet"].iter().all(|part| listing.contains(part)), "{listing}");

    let (mut weight, mut in_funclet, mut total) = (1.0, false, 0.0);
    for line in listing.lines() {
        in_funclet |= line.starts_with("; ---- catch funclet");
        if line.starts_with("G_M") {
            let heat = if line.contains("loop depth 1") { 8.0 } else { 1.0 };
            weight = if in_funclet || line.contains("cold stub") { heat * 0.01 } else { heat };
        } else if line.starts_with(' ') {
            total += weight;
        }
    }
    let reported = report.methods[0]["base"]["weighted_instructions"].as_f64().unwrap();
    assert!((reported - total).abs() < 0.005, "{reported} against {total} in:\n{listing}");
}
