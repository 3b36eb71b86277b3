//! What ThruJIT declines goes to RyuJIT, and the log has the reason.

use std::path::Path;

use xtask::{Program, Source};

use crate::harness::{LogLine, SDK, read_log, run, thru};
use crate::jitdiff::{jitdiff, names, report};
use crate::{fixture, program};

crate::on_both_hosts!(jitdiff_counts_declines_by_reason, a_method_whose_types_nest_too_deep_costs_no_other,);

/// Returns the stdout and the log line of `method`, which must be declined while `Main` is compiled.
fn run_declining(app: &Path, panic: &str, method: &str) -> (String, LogLine) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("THRU_METHODS", "all").env("THRU_PANIC", panic).env("THRU_LOG", log.path());
    let outcome = run(thru.arg("run").arg(app));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
    let line = |name: &str| read_log(log.path()).into_iter().find(|line| line.method.contains(name)).unwrap();
    assert_eq!(line(":Main(").outcome, "compiled");
    assert_eq!(line(method).outcome, "declined");
    (outcome.stdout, line(method))
}

#[test]
fn a_bad_token_is_raised_by_the_runtime() {
    let (stdout, line) = run_declining(&fixture("BadToken.il"), "", "Program:Broken");
    assert_eq!(stdout, "missing\n");
    assert!(line.reason.starts_with("host error: "), "{line:?}");
}

#[test]
fn a_panic_is_logged_as_a_bug_and_the_program_goes_on() {
    let (stdout, line) = run_declining(&program("enreg"), "Enreg:Run", "Enreg:Run");
    assert_eq!(stdout, Program::named("enreg").unwrap().expected_stdout().unwrap());
    assert!(line.reason.starts_with("compiler bug: "), "{line:?}");
}

fn jitdiff_counts_declines_by_reason(host: &str) {
    let report = report(jitdiff(host).arg(fixture("BadToken.il")));
    assert_eq!((names(&report.methods), names(&report.skipped)), (vec!["Program:Main()"], vec!["Program:Broken()"]));
    let reason = if host == "dotnet" { "host error" } else { "not loaded: Method not found" };
    assert!(report.text.contains(&format!("Skipped, by reason:\n       1  {reason}: ")), "{}", report.text);
}

fn a_method_whose_types_nest_too_deep_costs_no_other(host: &str) {
    // Loading the first of these structs overflows the stack of .NET, and so ends the driver.
    const DEPTH: usize = 20_000;
    let class = |name: &str, base: &str, body: &str| {
        format!(".class sealed {name} extends [mscorlib]System.{base} {{ {body} }}\n")
    };
    let mut text = ".assembly extern mscorlib { .ver 4:0:0:0 }\n.assembly Deep { }\n".to_owned();
    text += &class("Before", "Object", ".method static void Main() { .entrypoint ret }");
    text += &class("S0", "ValueType", ".field valuetype S1 next .method static void Crash() { ret }");
    text.extend(
        (1..DEPTH).map(|at| class(&format!("S{at}"), "ValueType", &format!(".field valuetype S{} next", at + 1))),
    );
    text += &class(&format!("S{DEPTH}"), "ValueType", "");
    text += &class("After", "Object", ".method static void Last() { ret }");

    let report =
        report(jitdiff(host).arg(SDK.compile("Deep", &[Source { name: "Deep.il".to_owned(), text }]).unwrap()));
    assert_eq!(names(&report.skipped), ["S0:Crash()"], "{}", report.text);
    assert_eq!(names(&report.methods), ["Before:Main()", "After:Last()"]);
    let reason =
        if host == "dotnet" { "COMPILER BUGS, by reason:\n       1  crash: " } else { "types wait for each other" };
    assert!(report.text.contains(reason), "{}", report.text);
}
