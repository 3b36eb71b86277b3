//! What ThruJIT declines goes to RyuJIT, and the log has the reason.

use std::path::Path;

use xtask::Program;

use crate::harness::{LogLine, read_log, run, thru};
use crate::jitdiff::{jitdiff, names, report};
use crate::{fixture, program};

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

#[test]
fn jitdiff_counts_declines_by_reason() {
    let report = report(jitdiff().arg(fixture("BadToken.il")));
    assert_eq!((names(&report.methods), names(&report.skipped)), (vec!["Program:Main()"], vec!["Program:Broken()"]));
    assert!(report.text.contains("Skipped, by reason:\n       1  host error: "), "{}", report.text);
}
