//! IL that is invalid, huge, or past a limit.

use std::path::PathBuf;
use std::process::Command;

use xtask::Source;

use crate::harness::{SDK, command, read_log, thru};
use crate::jitdiff::{jitdiff, names, report};
use crate::{assert_has, fixture, succeeds};

const INVALID_METHODS: usize = 13;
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
    }
}

fn invalid_methods_are_declined_with_their_cause(host: &str) {
    let report = report(jitdiff(host).arg(fixture("Invalid.il")));
    assert_eq!(names(&report.methods), ["Program:Try(nint)", "Program:Main()"]);
    let is_invalid = |method: &&serde_json::Value| method["reason"].as_str().unwrap().starts_with("invalid IL: ");
    assert_eq!(report.skipped.iter().filter(is_invalid).count(), INVALID_METHODS, "{}", report.text);
}

/// `Big` has so many trys, each of which adds 1 to so many of its locals in turn. It gives the sum of them all.
fn large_program(locals: usize, trys: usize, additions: usize) -> PathBuf {
    let declared: Vec<String> = (0..locals).map(|local| format!("int32 v{local}")).collect();
    let mut text = format!(
        ".assembly extern mscorlib {{ .ver 4:0:0:0 }} .assembly Large {{ }} .class Program extends [mscorlib]System.Object {{
         .method static int32 Big(int32[] ones) {{ .maxstack 8 .locals init ({})\n",
        declared.join(", ")
    );
    for number in 0..trys {
        let add =
            |turn: usize| format!("ldloc {0} ldarg.0 ldloc {0} ldc.i4.1 and ldelem.i4 add stloc {0}\n", turn % locals);
        let body: String = (number * additions..).take(additions).map(add).collect();
        text += &format!(
            "nop .try {{ {body} leave E{number} }} catch [mscorlib]System.Exception {{ pop leave E{number} }} E{number}: nop\n"
        );
    }
    text += "ldc.i4.0\n";
    text.extend((0..locals).map(|local| format!("ldloc {local} add\n")));
    text += "ret }
        .method static void Main() { .entrypoint .maxstack 8
        ldc.i4.2 newarr [mscorlib]System.Int32 dup ldc.i4.0 ldc.i4.1 stelem.i4 dup ldc.i4.1 ldc.i4.1 stelem.i4
        call int32 Program::Big(int32[]) call void [mscorlib]System.Console::WriteLine(int32) ret } }";
    SDK.compile("Large", &[Source { name: "Large.il".to_owned(), text }]).unwrap()
}

fn within_limits() -> Command {
    let mut shell = command("sh");
    shell.args(["-c", LIMITED, "sh", env!("CARGO_BIN_EXE_thru")]);
    shell
}

#[test]
#[ignore = "takes a minute in a debug build: .ci/full runs it"]
fn a_megabyte_of_il_compiles_within_bounds_of_time_and_memory() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = within_limits();
    thru.args(["run", "--host", "embedded"]).arg(large_program(5000, 300, 200)).env("THRU_LOG", log.path());
    assert_eq!(succeeds(&mut thru), "60000\n");
    let big = jit::log::Log::read(log.path()).unwrap().into_iter().find(|line| line.method.contains(":Big(")).unwrap();
    assert!(
        big.il_bytes > 1_000_000 && big.tier == "jit" && matches!(big.outcome, jit::log::Outcome::Compiled { .. }),
        "{big:?}"
    );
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
