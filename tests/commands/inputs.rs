//! Assemblies as users have them, and patterns as users write them.

use std::fs;
use std::path::Path;
use std::process::Command;

use xtask::project_path;

use crate::harness::{SDK, command, read_log, run, thru};
use crate::jitdiff::{jitdiff, names, report};
use crate::{assert_has, cart, fails_with, framework, succeeds};

crate::on_both_hosts!(
    each_form_of_pattern_selects,
    what_has_no_code_is_skipped_with_a_note_and_a_launcher_names_its_dll,
);

fn sdk_compiler(path: &str, flags: &[&str]) -> Command {
    let mut compiler = command(SDK.install().root().join("dotnet"));
    compiler.arg(SDK.path(path)).args(flags).args(SDK.references("Microsoft.NETCore.App").unwrap());
    compiler
}

/// The fixture has a method `Sum` that pays the tax, and prints `output`. `local` is its name for a local that pays.
fn check_language(mut compiler: Command, fixture: &str, file: &str, local: &str, output: &str) {
    let folder = tempfile::Builder::new().prefix("mes données ").tempdir().unwrap();
    succeeds(compiler.arg(project_path("tests/fixtures").join(fixture)).current_dir(&folder));
    let assembly = folder.path().join(file);
    for host in ["embedded", "dotnet"] {
        let report = report(jitdiff(host).arg(&assembly).env("THRU_STRESS", "verify"));
        let sum = report.methods.iter().find(|method| method["method"].as_str().unwrap().contains(":Sum(")).unwrap();
        assert!(report.skipped.is_empty() && sum["diff"]["weighted_stalls"] == 0.0, "{}", report.text);
        assert_has(&succeeds(thru().args(["tax", "--host", host]).arg(&assembly)), &[&format!(" {local} is read")]);

        let log = folder.path().join(host);
        let mut thru = thru();
        thru.args(["run", "--host", host]).arg(&assembly).env("THRU_METHODS", "eh").env("THRU_LOG", &log);
        assert_eq!(succeeds(&mut thru), output);
        // .NET asks for debuggable code for a Debug build, and that is RyuJIT's.
        let expected = if host == "dotnet" && file.starts_with("Debug") { "declined" } else { "compiled" };
        assert!(read_log(&log).iter().any(|line| line.method.contains(":Sum(") && line.outcome == expected));
    }
}

#[test]
fn csharp_in_debug_and_release() {
    for (file, flags) in
        [("Debug é.exe", ["-optimize-", "-debug:portable"]), ("Release.dll", ["-optimize+", "-debug:embedded"])]
    {
        let csc = sdk_compiler(
            "Roslyn/bincore/csc.dll",
            &["-nologo", "-noconfig", flags[0], flags[1], &format!("-out:{file}")],
        );
        check_language(csc, "Cart.cs", file, "total", "3\n");
    }
}

#[test]
fn visual_basic() {
    let runtime = format!("-vbruntime:{}", framework("Microsoft.VisualBasic.Core.dll").display());
    let flags = [
        "-nologo",
        "-noconfig",
        "-nostdlib",
        "-nosdkpath",
        r#"-define:_MYTYPE="Empty""#,
        "-optimize+",
        "-debug:portable",
        "-out:Total.dll",
        &runtime,
    ];
    check_language(sdk_compiler("Roslyn/bincore/vbc.dll", &flags), "Total.vb", "Total.dll", "running", "-6\n");
}

#[test]
fn fsharp() {
    let core = format!("-r:{}", SDK.path("FSharp/FSharp.Core.dll").display());
    let flags = [
        "--nologo",
        "--optimize+",
        "--debug:portable",
        "--targetprofile:netcore",
        "--noframework",
        "--out:Total.exe",
        &core,
    ];
    check_language(sdk_compiler("FSharp/fsc.dll", &flags), "Total.fs", "Total.exe", "running", "-6\n");
}

#[test]
fn monos_csharp() {
    let mut mcs = command(xtask::mcs().unwrap());
    mcs.args(["-optimize+", "-out:Cart.exe"]);
    check_language(mcs, "Cart.cs", "Cart.exe", "loc0", "3\n");
}

/// A PE file with no CLI header.
fn write_native_library(path: &Path) {
    const CLI_DIRECTORY: usize = 24 + 96 + 14 * 8;
    let mut bytes = fs::read(cart()).unwrap();
    let header = usize::from(bytes[0x3c]);
    bytes[header + CLI_DIRECTORY..][..8].fill(0);
    fs::write(path, bytes).unwrap();
}

fn what_has_no_code_is_skipped_with_a_note_and_a_launcher_names_its_dll(host: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let pack = SDK.install().newest("packs/Microsoft.NETCore.App.Ref").unwrap();
    fs::copy(cart(), file("My.Cart.dll")).unwrap();
    fs::copy(pack.join("ref/net10.0/System.Linq.dll"), file("Reference.dll")).unwrap();
    fs::copy(SDK.install().root().join("dotnet"), file("My.Cart")).unwrap();
    ["Native.dll", "My.Cart.exe"].iter().for_each(|name| write_native_library(&file(name)));

    let outcome = run(jitdiff(host).arg(folder.path()));
    assert!(outcome.code == 0 && outcome.stdout.contains("(4 with handlers)"), "{outcome:?}");
    let notes: Vec<&str> = outcome.stderr.lines().collect();
    assert!(notes.len() == 3 && notes[1].contains("Native.dll") && notes[1].contains("native"), "{notes:#?}");
    assert!(notes[2].contains("Reference.dll") && notes[2].contains("reference assembl"), "{notes:#?}");

    let advice = format!("native launcher: use {}", file("My.Cart.dll").display());
    for launcher in ["My.Cart", "My.Cart.exe"].map(file) {
        ["run", "disasm", "tax"]
            .iter()
            .for_each(|action| fails_with(thru().args([action, "--host", host]).arg(&launcher), &[&advice]));
        fails_with(jitdiff(host).arg(&launcher), &[&advice]);
    }
}

fn each_form_of_pattern_selects(host: &str) {
    const SUM: &str = "Shop.Cart:Sum(int[],int):long";
    const GRID: &str = "Shop.Cart:Grid(int[][]):long";
    const ADD: &str = "Shop.Cart+Line`1[int]:Add[int](System.Collections.Generic.List`1[int],int,int):this";
    let selects = |patterns: &str, expected: &[&str]| {
        let report = report(jitdiff(host).arg(cart()).args(["--method", patterns]));
        assert_eq!(names(&report.methods), expected, "{patterns}");
    };
    // A pattern that matches nothing gets a note, so one run shows that each of these matches.
    let forms =
        "Sum Shop.Cart:Sum Cart:Sum Cart::Sum Cart.Sum Shop.Cart.Sum cart!Sum Cart!Shop.*:S?m Sum(int[],int) *:Su*";
    let outcome = run(jitdiff(host).arg(cart()).args([
        "--method",
        forms,
        "--method",
        SUM,
        "--method",
        &format!("{SUM} (FullOpts)"),
    ]));
    assert!(outcome.stderr.is_empty() && outcome.stdout.contains("Methods: 1 compiled"), "{outcome:?}");
    selects("Sum,Grid", &[SUM, GRID]);
    selects("Shop.Cart+Line`1[int]:Add[int]", &[ADD]);
    selects(ADD, &[ADD]);
    fails_with(jitdiff(host).arg(cart()).args(["--method", "Cart:Grit"]), &[&format!("nearest are:\n  {GRID}")]);
}
