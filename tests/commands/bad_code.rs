//! IL that is invalid, huge, or past a limit.

use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::Source;

use crate::harness::{SDK, command, read_log, thru};
use crate::jitdiff::{jitdiff, names, report};
use crate::{assert_has, fixture, succeeds};

const INVALID_METHODS: usize = 18;
/// 4 GiB of addresses, half of which the heap reserves.
const LIMITED: &str = r#"ulimit -v 4194304 && exec timeout 200 "$@""#;

crate::on_both_hosts!(invalid_methods_are_declined_with_their_cause);

#[test]
fn invalid_il_throws_invalid_program_exception_in_each_tier() {
    for switch in [("THRU_TIER", "jit"), ("THRU_TIER", "interp"), ("THRU_EH", "proxy")] {
        let messages = succeeds(thru().args(["run", "--host", "embedded"]).arg(fixture("Invalid.il")).envs([switch]));
        assert_eq!(
            messages.lines().filter(|line| line.contains("(int) has invalid IL: ")).count(),
            INVALID_METHODS,
            "{messages}"
        );
        assert_has(&messages, &["the evaluation stack underflows", "enters a handler", "exception regions overlap"]);
        assert_has(&messages, &["deeper than .maxstack", "prefix does not suit", "not the last", "listed after"]);
    }
}

fn invalid_methods_are_declined_with_their_cause(host: &str) {
    let report = report(jitdiff(host).arg(fixture("Invalid.il")));
    assert_eq!(names(&report.methods), ["Program:Try(nint)", "Program:Main()"]);
    let is_invalid = |method: &&serde_json::Value| method["reason"].as_str().unwrap().starts_with("invalid IL: ");
    assert_eq!(report.skipped.iter().filter(is_invalid).count(), INVALID_METHODS, "{}", report.text);
}

/// A program that prints what `Big` gives for the array `{ 1, 1 }`.
fn program_with(locals: usize, body: &str) -> PathBuf {
    let declared = (0..locals).map(|local| format!("int32 v{local}")).collect::<Vec<_>>().join(", ");
    let text = format!(
        ".assembly extern mscorlib {{ .ver 4:0:0:0 }} .assembly Large {{ }} .class Program extends [mscorlib]System.Object {{
        .method static int32 Big(int32[] ones) {{ .maxstack 8 .locals init ({declared})\n {body} ret }}
        .method static void Main() {{ .entrypoint .maxstack 8
        ldc.i4.2 newarr [mscorlib]System.Int32 dup ldc.i4.0 ldc.i4.1 stelem.i4 dup ldc.i4.1 ldc.i4.1 stelem.i4
        call int32 Program::Big(int32[]) call void [mscorlib]System.Console::WriteLine(int32) ret }} }}"
    );
    SDK.compile("Large", &[Source { name: "Large.il".to_owned(), text }]).unwrap()
}

/// Adds 1 to the local, in a way that can throw.
fn increment(local: usize) -> String {
    format!("ldloc {local} ldarg.0 ldloc {local} ldc.i4.1 and ldelem.i4 add stloc {local}\n")
}

/// `Big` has so many trys, each of which adds 1 to so many of its locals in turn. It gives the sum of them all.
fn large_program(locals: usize, trys: usize, additions: usize) -> PathBuf {
    let mut text = String::new();
    for number in 0..trys {
        let body: String = (number * additions..).take(additions).map(|turn| increment(turn % locals)).collect();
        text += &format!(
            "nop .try {{ {body} leave E{number} }} catch [mscorlib]System.Exception {{ pop leave E{number} }} E{number}: nop\n"
        );
    }
    text += "ldc.i4.0\n";
    text.extend((0..locals).map(|local| format!("ldloc {local} add\n")));
    program_with(locals, &text)
}

/// Each loop runs once and adds 1.
fn nested_loops(depth: usize) -> PathBuf {
    let heads = (0..depth).map(|level| format!("L{level}: {}", increment(0)));
    let latches = (0..depth).rev().map(|level| format!("ldloc.0 ldc.i4 {level} blt L{level}\n"));
    program_with(1, &(heads.chain(latches).collect::<String>() + "ldloc.0"))
}

/// Runs it on the embedded runtime, and gives its output and the log's last word on `Big`.
fn run_big(program: &Path) -> (String, jit::log::LogLine) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let output = succeeds(within_limits().args(["run", "--host", "embedded"]).arg(program).env("THRU_LOG", log.path()));
    (output, jit::log::Log::read(log.path()).unwrap().into_iter().rfind(|line| line.method.contains(":Big(")).unwrap())
}

fn is_compiled(line: &jit::log::LogLine) -> bool {
    line.tier == "jit" && matches!(line.outcome, jit::log::Outcome::Compiled { .. })
}

fn within_limits() -> Command {
    let mut shell = command("sh");
    shell.args(["-c", LIMITED, "sh", env!("CARGO_BIN_EXE_thru")]);
    shell
}

#[test]
#[ignore = "takes a minute in a debug build: .ci/full runs it"]
fn a_megabyte_of_il_compiles_within_bounds_of_time_and_memory() {
    let (output, big) = run_big(&large_program(5000, 300, 200));
    assert_eq!(output, "60000\n");
    assert!(big.il_bytes > 1_000_000 && is_compiled(&big), "{big:?}");
}

#[test]
fn loops_compile_up_to_their_limit_of_depth() {
    let (output, big) = run_big(&nested_loops(256));
    assert!(output == "256\n" && is_compiled(&big), "{output} {big:?}");
    let too_deep = nested_loops(3000);
    assert_has(&succeeds(jitdiff("embedded").arg(&too_deep)), &["1 over a limit: loops nest more than 256 deep"]);
    assert_eq!(run_big(&too_deep).0, "3000\n");
}

#[test]
fn a_thousand_filters_that_write_a_local_compile() {
    let one_try = |number| {
        format!(
            "nop .try {{ ldnull throw }} filter {{ pop {} ldc.i4.1 endfilter }} {{ pop leave E{number} }} E{number}: nop\n",
            increment(0)
        )
    };
    let (output, big) = run_big(&program_with(1, &((0..1000).map(one_try).collect::<String>() + "ldloc.0")));
    assert!(output == "1000\n" && is_compiled(&big), "{output} {big:?}");
}

#[test]
fn past_a_limit_the_compiler_says_so_and_the_interpreter_runs_the_method() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let program = large_program(9000, 2600, 1);
    assert_has(
        &succeeds(jitdiff("embedded").arg(&program)),
        &["1 over a limit: its locals times its blocks come to more than 2^26"],
    );
    assert_eq!(
        succeeds(within_limits().args(["run", "--host", "embedded"]).arg(program).env("THRU_LOG", log.path())),
        "2600\n"
    );
    assert!(read_log(log.path()).iter().all(|line| line.outcome == "compiled"));
    assert_has(
        &succeeds(jitdiff("embedded").arg(large_program(1, 20_001, 0))),
        &["1 over a limit: more than 20,000 exception clauses"],
    );
}
