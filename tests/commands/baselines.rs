//! `jitdiff` against RyuJIT, an earlier run, and another build.

use std::fs;

use xtask::{Source, project_path};

use crate::harness::{SDK, command, run};
use crate::jitdiff::{jitdiff, names, report};
use crate::{assert_has, cart, fails_with, fixture, framework, succeeds};

crate::on_both_hosts!(two_builds_are_paired_by_name);

#[test]
fn ryujits_code_is_measured_as_ours_is() {
    let out = tempfile::tempdir().unwrap();
    let mut jitdiff = command(env!("CARGO_BIN_EXE_jitdiff"));
    let report = report(jitdiff.args(["--base", "RyuJIT", "--out"]).arg(out.path()).arg(cart()));
    assert!(report.skipped.is_empty() && !report.text.contains("weighted_home_ops"), "{}", report.text);
    let method = |name: &str| report.methods.iter().find(|it| it["method"].as_str().unwrap().contains(name)).unwrap();
    let figure = |name: &str, side: &str, key: &str| method(name)[side][key].as_f64().unwrap();

    assert!(figure(":Sum", "base", "weighted_stalls") >= 16.0 && figure(":Sum", "diff", "weighted_stalls") == 0.0);
    assert!(figure(":Sum", "base", "funclet_bytes") > 0.0 && figure(":Sum", "base", "stub_bytes") == 6.0);
    // A jump table leads to no funclet, and stays within its loop.
    assert_eq!(figure(":Choose", "base", "funclet_bytes"), 0.0);
    assert!(figure(":Choose", "base", "weighted_instructions") > 4.0 * figure(":Choose", "base", "instructions"));
    let listings = fs::read_to_string(out.path().join("base/Cart.dasm")).unwrap();
    assert_has(
        &listings,
        &["X64 by RyuJIT", "call CORINFO_HELP_RNGCHKFAIL", ";; loop depth 2", "; ---- funclets", "0xD1FFAB1E"],
    );
}

#[test]
fn ryujit_runs_nothing_of_the_input_and_lists_the_core_library() {
    let folder = tempfile::tempdir().unwrap();
    let against_ryujit = || {
        let mut jitdiff = jitdiff("dotnet");
        jitdiff.args(["--base", "ryujit"]).current_dir(&folder);
        jitdiff
    };
    let initialiser = report(against_ryujit().arg(fixture("Initialiser.cs")));
    assert_eq!((initialiser.methods.len(), names(&initialiser.skipped)), (4, vec!["<Module>:.cctor()"]));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    let core = report(against_ryujit().arg(framework("System.Private.CoreLib.dll")).args(["--method", "List`1:Add"]));
    assert_eq!((core.methods.len(), core.skipped.len()), (2, 0), "{}", core.text);
}

#[test]
fn an_earlier_run_gives_the_same_report_as_its_switches() {
    let folder = tempfile::Builder::new().prefix("a=b é ").tempdir().unwrap();
    let (earlier, later) = (folder.path().join("earlier"), folder.path().join("later"));
    let direct = report(jitdiff("embedded").arg(cart()).arg("--out").arg(&earlier));
    let figures = |report: &crate::jitdiff::Report| {
        report.methods.iter().map(|it| [&it["method"], &it["base"], &it["diff"]].map(Clone::clone)).collect::<Vec<_>>()
    };

    let again =
        report(jitdiff("embedded").arg(cart()).arg("--base").arg(earlier.join("base")).arg("--out").arg(&later));
    assert_eq!(figures(&again), figures(&direct));
    for file in ["base/Cart.dasm", "diff/Cart.dasm"] {
        assert_eq!(fs::read_to_string(later.join(file)).unwrap(), fs::read_to_string(earlier.join(file)).unwrap());
    }
    let both = report(jitdiff("embedded").arg("--base").arg(earlier.join("base")).arg("--diff").arg(&later));
    assert_eq!(figures(&both), figures(&direct));
    for saved in [&earlier, &earlier.join("jitdiff.json")] {
        assert_has(&succeeds(jitdiff("embedded").arg(cart()).arg("--base").arg(saved)), &[", 0 changed, 0 skipped"]);
    }

    fails_with(
        jitdiff("embedded").arg(cart()).arg("--base").arg(&earlier).arg("--out").arg(&earlier),
        &["would overwrite"],
    );
    fails_with(jitdiff("embedded").args(["--base", "nowhere"]), &["--base takes KEY=VALUE", "nowhere"]);
}

#[test]
fn a_damaged_earlier_run_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let sample_with = |flags: &[&str]| {
        let mut jitdiff = jitdiff("embedded");
        jitdiff.args(flags).current_dir(&folder);
        jitdiff
    };
    let compare = || sample_with(&["--base", "run"]);
    succeeds(&mut sample_with(&["--out", "run"]));
    let [figures, listings] = ["run/jitdiff.json", "run/diff/Sample.dasm"].map(|file| folder.path().join(file));
    let [json, text] = [&figures, &listings].map(|file| fs::read_to_string(file).unwrap());

    for cut in [text.find("; Total bytes").unwrap(), text.rfind("; Assembly listing").unwrap()] {
        fs::write(&listings, &text[..cut]).unwrap();
        fails_with(&mut compare(), &["run/diff/Sample.dasm is damaged: the listing of Sample"]);
    }
    fs::write(&listings, "").unwrap();
    let outcome = run(&mut compare());
    assert!(outcome.code == 0 && outcome.stderr.contains("run/diff/Sample.dasm is empty"), "{outcome:?}");
    fs::remove_file(&listings).unwrap();
    fails_with(&mut compare(), &["cannot read run/diff/Sample.dasm"]);

    for (damaged, cause) in [
        ("", "EOF while parsing"),
        (&json[..json.find("\"diff\"").unwrap()], "EOF while parsing"),
        (&json.replacen("\"code_bytes\"", "\"code_bites\"", 1), "missing field `code_bytes`"),
        (r#"{"format": 1}"#, "missing field `methods`"),
        (r#"{"format": 1, "methods": [], "skipped": []}"#, "holds no method"),
        (r#"{"format": 2, "methods": {}}"#, "has the format 2"),
    ] {
        fs::write(&figures, damaged).unwrap();
        fails_with(&mut compare(), &["run/jitdiff.json", cause]);
    }

    // A run that stops half way leaves no figures, not even those of the one before.
    fs::write(&figures, json).and_then(|()| fs::create_dir(&listings)).unwrap();
    fails_with(&mut sample_with(&["--out", "run"]), &["cannot write run/diff/Sample.dasm"]);
    fails_with(&mut compare(), &["cannot read run/jitdiff.json"]);
}

#[test]
fn a_reused_folder_keeps_earlier_listings_and_says_so() {
    let out = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let outcome = run(jitdiff("embedded").arg("--out").arg(out.path()));
        assert!(outcome.code == 0 && !outcome.stderr.contains("also holds"), "{outcome:?}");
    }
    let outcome = run(jitdiff("embedded").arg(cart()).arg("--out").arg(out.path()));
    assert!(outcome.code == 0 && outcome.stderr.contains("did not write: 1, such as Sample.dasm"), "{outcome:?}");
    assert!(out.path().join("diff/Sample.dasm").is_file());
}

fn two_builds_are_paired_by_name(host: &str) {
    let old = fixture("Cart.cs");
    let mut source = Source::read(&project_path("tests/fixtures/Cart.cs")).unwrap();
    source.text = source.text.replace("NoLoop", "Renamed").replace("sum *= 5", "sum = sum / code * 5");
    let new = SDK.compile("Cart", &[source.clone()]).unwrap();

    let report = report(jitdiff(host).arg("--base").arg(&old).arg(&new));
    assert_has(&report.text, &[", 1 changed, 2 skipped", "1 only in the base", "1 only in the diff"]);
    let named = succeeds(jitdiff(host).arg("--base").arg(&old).arg("--diff").arg(&new).args(["--method", "Choose"]));
    assert!(named.lines().any(|line| line.contains("idiv")), "{named}");
    fails_with(jitdiff(host).arg("--base").arg(&old), &["only one build is named"]);

    source.text = source
        .text
        .replace("return step;", "return System.Numerics.Vector.Sum(new System.Numerics.Vector<int>(step));");
    let with_vectors = SDK.compile("Cart", &[source]).unwrap();
    let outcome = run(jitdiff(host).arg("--base").arg(&new).arg(with_vectors).arg("--fail-on-regression"));
    assert!(outcome.code == 3 && outcome.stdout.contains("COMPILED ONLY BY THE BASE"), "{outcome:?}");
}
