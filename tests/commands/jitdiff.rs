//! `jitdiff`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use xtask::{Source, project_path};

use crate::harness::{SDK, command, run, run_within, thru};
use crate::{fails_with, fixture, framework, program, succeeds, without_dotnet};

crate::on_both_hosts!(
    write_through_keeps_this_in_a_register_in_the_reference_example,
    the_sample_needs_no_input_and_shows_a_gain,
    a_framework_assembly_is_reported_with_its_declines_counted,
    methods_of_the_core_library_are_compiled_too,
    nothing_of_the_input_runs,
    virtual_and_generic_methods_are_compiled,
    a_pattern_can_name_one_instantiation,
    a_missing_dependency_is_named_with_the_flag_that_supplies_it,
    a_file_that_is_no_assembly_is_an_error_when_named_and_a_note_in_a_folder,
);

pub fn jitdiff(host: &str) -> Command {
    let mut jitdiff = command(env!("CARGO_BIN_EXE_jitdiff"));
    jitdiff.args(["--host", host]);
    jitdiff
}

pub struct Report {
    pub text: String,
    pub methods: Vec<Value>,
    pub skipped: Vec<Value>,
}

pub fn report(jitdiff: &mut Command) -> Report {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Whole frameworks take minutes.
    let outcome = run_within(jitdiff.arg("--json").arg(file.path()), Duration::from_secs(3600));
    let text = outcome.stdout;
    assert_eq!(outcome.code, 0, "{jitdiff:?}\n{text}{}", outcome.stderr);
    let json: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    assert_eq!(json["format"], 1);
    let [methods, skipped] = ["methods", "skipped"].map(|list| json[list].as_array().unwrap().clone());
    Report { text, methods, skipped }
}

pub fn names(list: &[Value]) -> Vec<&str> {
    list.iter().map(|entry| entry["method"].as_str().unwrap()).collect()
}

/// The instructions from the line that has `from` up to the next that has `to`.
fn between<'a>(listing: &'a str, from: &str, to: &str) -> Vec<&'a str> {
    let lines = listing.lines().skip_while(|line| !line.contains(from)).take_while(|line| !line.contains(to));
    lines.filter(|line| line.starts_with(' ')).collect()
}

#[test]
fn aarch64_gets_the_same_report_and_listings() {
    let [x86_64, aarch64] = ["x86_64", "aarch64"]
        .map(|target| report(jitdiff("embedded").args(["--target", target]).env("THRU_STRESS", "verify")));
    assert_eq!(names(&aarch64.methods), names(&x86_64.methods));
    let home_ops = |side: &str| {
        aarch64.methods.iter().map(|method| method[side]["weighted_home_ops"].as_f64().unwrap()).sum::<f64>()
    };
    assert!(home_ops("diff") < home_ops("base") / 2.0 && aarch64.text.contains("[x29"), "{}", aarch64.text);

    let listing = run(thru().args(["disasm", "--target", "aarch64"]).arg(program("enreg")).arg("Run")).stdout;
    assert!(listing.contains("Emitting code for ARM64") && listing.contains("stp      x29, x30, [sp"), "{listing}");
}

#[test]
fn the_plug_in_has_no_aarch64() {
    fails_with(jitdiff("dotnet").args(["--target", "aarch64"]), &["--target aarch64 needs --host embedded"]);
}

fn write_through_keeps_this_in_a_register_in_the_reference_example(host: &str) {
    let out = tempfile::tempdir().unwrap();
    let mut jitdiff = jitdiff(host);
    jitdiff.args(["--diff", "THRU_EH=interval", "--method", "Run", "--out"]).arg(out.path());
    let report = report(jitdiff.arg(program("enreg")));
    let [base, diff] =
        ["base", "diff"].map(|side| fs::read_to_string(out.path().join(side).join("enreg.dasm")).unwrap());

    assert_eq!(names(&report.methods), ["Enreg:Run():int:this"]);
    let loads = |side: &str| report.methods[0][side]["stack_loads"].as_u64().unwrap();
    assert!(loads("diff") + 4 <= loads("base"), "{}", report.text);
    assert_eq!(report.methods[0]["eh_clauses"], 1);

    let reads_frame_in_try =
        |listing| between(listing, "-- try #1", "end of try").iter().any(|line| line.contains("[rbp"));
    assert!(reads_frame_in_try(&base) && !reads_frame_in_try(&diff), "{}", report.text);
    assert!(between(&diff, "-- try #1", "end of try").iter().any(|line| line.contains("Enreg:Check")));
    assert!(
        between(&diff, "catch funclet", "Total bytes").iter().any(|line| line.contains("home reload this")),
        "{diff}"
    );
    assert!(
        report.text.lines().any(|line| line.contains("handler-live") && line.contains("write-through")),
        "{}",
        report.text
    );
}

fn the_sample_needs_no_input_and_shows_a_gain(host: &str) {
    let report = report(&mut jitdiff(host));
    let with_handlers: Vec<_> = report.methods.iter().filter(|method| method["eh_clauses"] != 0).collect();
    assert_eq!((with_handlers.len(), report.skipped.len()), (3, 0), "{}", report.text);
    for method in with_handlers {
        let cost = |side: &str| method[side]["weighted_home_ops"].as_f64().unwrap();
        assert!(cost("diff") < cost("base"), "{method}");
    }
    assert!(report.text.starts_with("; Assembly listing for method Sample:Sum(int[],int):long"), "{}", report.text);
}

#[test]
fn equal_switches_show_no_change() {
    let report = report(jitdiff("embedded").args(["--diff", "DOTNET_EnableEHWriteThru=0"]));
    assert!(report.text.contains(" compiled (3 with handlers), 0 changed"), "{}", report.text);
}

fn a_framework_assembly_is_reported_with_its_declines_counted(host: &str) {
    let report = report(jitdiff(host).arg(framework("System.Net.Http.dll")));
    assert!(report.methods.len() > 3000, "{}", report.text);
    assert!(report.methods.iter().filter(|method| method["eh_clauses"] != 0).count() > 200, "{}", report.text);
    assert!(report.skipped.iter().all(|method| method["is_bug"] == false), "{}", report.text);
    let counts = report.text.lines().skip_while(|line| *line != "Skipped, by reason:").skip(1);
    let counted: usize = counts.map(|line| line.split_whitespace().next().unwrap().parse::<usize>().unwrap()).sum();
    assert_eq!(counted, report.skipped.len(), "{}", report.text);
}

/// The driver of the dotnet host runs these itself.
fn methods_of_the_core_library_are_compiled_too(host: &str) {
    let patterns = "System.String:Concat(System.String,System.String) List`1:Add";
    let report = report(jitdiff(host).arg(framework("System.Private.CoreLib.dll")).args(["--method", patterns]));
    assert_eq!((report.methods.len(), report.skipped.len()), (3, 0), "{}", report.text);
}

fn nothing_of_the_input_runs(host: &str) {
    let folder = tempfile::tempdir().unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let assembly = fixture("Initialiser.cs");
    let report = report(jitdiff(host).arg(&assembly).current_dir(&folder));
    let expected = [
        "<Module>:.cctor()",
        "Initialiser:Touch(System.String):int",
        "Initialiser:Initialise()",
        "Initialiser:Main():int",
        "Initialiser:.cctor()",
    ];
    assert_eq!(names(&report.methods), expected, "{}", report.text);
    succeeds(thru().args(["disasm", "--host", host]).arg(&assembly).current_dir(&folder));
    assert_eq!(files(), 0);

    succeeds(thru().arg("run").arg(&assembly).current_dir(&folder));
    assert_eq!(files(), 3);
}

fn virtual_and_generic_methods_are_compiled(host: &str) {
    let report = report(jitdiff(host).arg(fixture("Shapes.cs")));
    let compiled = names(&report.methods);
    for expected in [
        "IGreeter:Greet(",
        "Animal:Tails(",
        "Animal:Pick[System.__Canon](",
        "Animal:Pick[int](",
        "Point:CompareTo(",
        "Point:GetHashCode(",
        "Box`1[System.__Canon]:Get(",
        "Box`1[int]:Get(",
        "Shapes:Add[int](",
        "Shapes:Apply[Twice,long](",
        "Shapes:Count[System.__Canon](",
    ] {
        assert_eq!(compiled.iter().filter(|name| name.starts_with(expected)).count(), 1, "{expected} in {compiled:#?}");
    }
    // Code that is shared among reference types needs no type that really meets the constraints, but .NET asks for one.
    assert_eq!(names(&report.skipped), if host == "dotnet" { &["Shapes:Never[T]()"][..] } else { &[] });
}

fn a_pattern_can_name_one_instantiation(host: &str) {
    let report = report(jitdiff(host).arg(fixture("Shapes.cs")).args(["--method", "Box[int]:Get"]));
    assert_eq!(names(&report.methods), ["Box`1[int]:Get():int:this"]);
}

fn a_missing_dependency_is_named_with_the_flag_that_supplies_it(host: &str) {
    let source = |text: &str| [Source { name: "Code.cs".to_owned(), text: text.to_owned() }];
    let library = SDK.compile_with("Library", &source("public class Base { }"), &["-target:library"]).unwrap();
    let flags = ["-target:library", &format!("-r:{}", library.display())];
    let user = SDK.compile_with("User", &source("class Derived : Base { }"), &flags).unwrap();

    let text = report(jitdiff(host).arg(&user)).text;
    assert!(text.contains("1  missing dependency: Library (give its folder with --reference)"), "{text}");
    let supplied = report(jitdiff(host).arg(&user).arg("--reference").arg(library.parent().unwrap()));
    assert_eq!(names(&supplied.methods), ["Derived:.ctor():this"]);
}

fn a_file_that_is_no_assembly_is_an_error_when_named_and_a_note_in_a_folder(host: &str) {
    let folder = tempfile::Builder::new().prefix("bin é ").tempdir().unwrap();
    let assembly = fs::read(program("enreg")).unwrap();
    fs::write(folder.path().join("cut.dll"), &assembly[..700]).unwrap();
    fs::write(folder.path().join("whole.dll"), &assembly).unwrap();

    let outcome = run(jitdiff(host).arg(folder.path()));
    assert!(outcome.code == 0 && outcome.stdout.contains("6 compiled"), "{outcome:?}");
    assert!(outcome.stderr.starts_with("note: ") && outcome.stderr.contains("cut.dll"), "{outcome:?}");
    fails_with(jitdiff(host).arg(folder.path().join("cut.dll")), &["cut.dll is not a .NET assembly"]);
    fails_with(jitdiff(host).arg(project_path("README.md")), &["README.md is not a .NET assembly"]);
    fails_with(jitdiff(host).arg("missing.dll"), &["cannot read missing.dll"]);
    fails_with(jitdiff(host).args(["--diff", "THRU_EH=fast"]), &["\"fast\"", "its values are off"]);
}

#[test]
fn both_hosts_give_a_method_the_same_name() {
    let listed = |host| {
        let report = report(jitdiff(host).arg(framework("System.Collections.Concurrent.dll")));
        assert!(report.methods.len() > 500 && report.skipped.is_empty(), "{}", report.text);
        names(&report.methods).into_iter().map(str::to_owned).collect::<BTreeSet<_>>()
    };
    let [embedded, dotnet] = ["embedded", "dotnet"].map(listed);
    assert_eq!(embedded.symmetric_difference(&dotnet).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn without_dotnet_the_built_in_core_library_serves_and_names_what_it_lacks() {
    let home = tempfile::tempdir().unwrap();
    let jitdiff = || {
        let mut jitdiff = command(env!("CARGO_BIN_EXE_jitdiff"));
        without_dotnet(&mut jitdiff, home.path());
        jitdiff
    };
    let whole = report(jitdiff().arg(program("enreg")));
    assert_eq!((whole.methods.len(), whole.skipped.len()), (6, 0), "{}", whole.text);

    let text = "class Client { static object Make() => new System.Net.Http.HttpClient(); static void Main() { } }";
    let client = SDK.compile("Client", &[Source { name: "Client.cs".to_owned(), text: text.to_owned() }]).unwrap();
    let lacking = report(jitdiff().arg(&client));
    assert_eq!(names(&lacking.skipped), ["Client:Make():System.Object"]);
    let parts = ["not in the built-in core library", "System.Net.Http.HttpClient", "--reference"];
    assert!(parts.iter().all(|part| lacking.text.contains(part)), "{}", lacking.text);
    assert!(report(jitdiff().arg(&client).arg("--reference").arg(framework(""))).skipped.is_empty());
}

#[test]
fn a_reference_assembly_is_refused() {
    let pack = SDK.install().newest("packs/Microsoft.NETCore.App.Ref").unwrap();
    fails_with(jitdiff("embedded").arg(pack.join("ref/net10.0/System.Linq.dll")), &["it is a reference assembly"]);
}

#[test]
fn damaged_assemblies_end_in_reasons_and_not_in_bugs() {
    let folder = tempfile::tempdir().unwrap();
    let original = fs::read(fixture("Shapes.cs")).unwrap();
    for seed in 0..200 {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), original.clone());
        for _ in 0..4 {
            bytes[random.usize(..original.len())] = random.u8(..);
        }
        // Files that claim to be the same build are taken to be that, unless they are in different folders.
        let own = folder.path().join(seed.to_string());
        fs::create_dir(&own).and_then(|()| fs::write(own.join("Shapes.dll"), bytes)).unwrap();
    }
    let report = report(jitdiff("embedded").args((0..200).map(|seed| folder.path().join(seed.to_string()))));
    assert!(
        report.skipped.len() > 100 && report.skipped.iter().all(|method| method["is_bug"] == false),
        "{}",
        report.text
    );
}
