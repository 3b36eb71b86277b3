//! How a program starts and ends on the embedded runtime.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use xtask::{Source, project_path};

use crate::harness::{Outcome, SDK, read_log, run, thru};
use crate::{fails_with, fixture, succeeds};

static SOURCE: LazyLock<Source> = LazyLock::new(|| Source::read(&project_path("tests/fixtures/Endings.cs")).unwrap());
static APP: LazyLock<PathBuf> =
    LazyLock::new(|| SDK.compile_with("Endings", std::slice::from_ref(&*SOURCE), &["-debug:embedded"]).unwrap());

fn embedded(program: &Path) -> Command {
    let mut thru = thru();
    thru.args(["run", "--host", "embedded"]).arg(program);
    thru
}

fn ending(name: &str) -> Command {
    let mut thru = embedded(&APP);
    thru.arg(name);
    thru
}

fn in_each_tier(name: &str) -> [Outcome; 2] {
    ["jit", "interp"].map(|tier| run(ending(name).env("THRU_TIER", tier).env("THRU_HEAP_LIMIT", "4M")))
}

#[track_caller]
fn aborts_with(name: &str, parts: &[&str]) {
    for outcome in in_each_tier(name) {
        assert!(outcome.code == 134 && parts.iter().all(|part| outcome.stderr.contains(part)), "{outcome:?}");
    }
}

#[test]
fn arguments_input_and_exit_code_belong_to_the_program() {
    let folder = tempfile::Builder::new().prefix("my app é ").tempdir().unwrap();
    let (app, input) = (folder.path().join("other name.exe"), folder.path().join("input"));
    fs::copy(&*APP, &app).unwrap();
    fs::write(&input, "typé\r\nmore").unwrap();
    let outcome = run(embedded(&app).args(["echo", "--help", "a 😀"]).stdin(File::open(input).unwrap()));
    assert_eq!((outcome.code, &*outcome.stdout, &*outcome.stderr), (3, "echo|--help|a 😀:typé\n", ""));
    assert_eq!(run(&mut ending("exit")).code, 7);
}

#[test]
fn the_process_waits_for_foreground_threads_only() {
    assert_eq!(succeeds(&mut ending("late")), "late\n");
    assert_eq!(succeeds(&mut ending("background")), "");
}

#[test]
fn an_unhandled_exception_prints_its_trace_with_lines() {
    let line = SOURCE.text.lines().position(|line| line.ends_with("// Fails")).unwrap() + 1;
    let head = "Unhandled exception. System.InvalidOperationException: at last\n   at Endings.Fail(String when) in ";
    aborts_with("unhandled", &[head, &format!("Endings.cs:line {line}\n   at Endings.Main(String[] args) in ")]);
    aborts_with("thread", &["InvalidOperationException: elsewhere"]);
}

#[test]
fn threads_can_throw_the_same_exception_at_once() {
    let mut thru = embedded(&fixture("SharedException.cs"));
    assert_eq!(succeeds(thru.env("THRU_TIER", "interp").env("THRU_STRESS", "gc")), "1200\n");
}

#[test]
fn a_stack_overflow_is_named() {
    aborts_with("overflow", &["Stack overflow."]);
}

#[test]
fn a_method_can_be_compiled_with_little_stack_left() {
    assert_eq!(succeeds(&mut embedded(&fixture("ShortStack.cs"))), "5\n5\n");
}

#[test]
fn the_deepest_types_load_on_the_smallest_stack() {
    // Each of the 1,016 levels adds its own name and brackets to `System.String`.
    let [classes, structs, arrays] = ["Holder`1[]", "Wrapper`1[]", "[]"].map(|level| 1016 * level.len() + 13);
    let expected = format!("True False {classes} 1023\nFalse False {structs} 1023\nFalse True {arrays} 1023\n");
    for tier in ["jit", "interp"] {
        assert_eq!(succeeds(embedded(&fixture("DeepTypes.cs")).env("THRU_TIER", tier)), expected);
    }
}

#[test]
fn a_full_heap_throws_and_the_program_can_go_on() {
    for outcome in in_each_tier("full") {
        let message = "The heap has reached its limit of 4 MiB. THRU_HEAP_LIMIT sets that.\n";
        assert_eq!((outcome.code, outcome.stdout), (0, message.repeat(2)), "{}", outcome.stderr);
    }
}

#[test]
fn what_the_runtime_lacks_is_named_with_the_way_out() {
    aborts_with("missing", &["MissingMethodException", "String.Normalize", "--host dotnet"]);
    aborts_with("native", &["Endings:Native", "--host dotnet"]);
}

#[test]
fn a_method_that_the_compiler_fails_on_is_interpreted() {
    let log = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(succeeds(ending("shared").env("THRU_PANIC", "Endings:Main").env("THRU_LOG", log.path())), "4\n");
    assert!(fs::read_to_string(log.path()).unwrap().contains("compiler bug: THRU_PANIC"));
    let last = jit::log::Log::read(log.path()).unwrap().into_iter().rfind(|line| line.method.contains(":Main("));
    assert_eq!(last.unwrap().backend, "interpreter");
}

#[test]
fn a_method_with_a_loop_skips_the_interpreter() {
    let log = tempfile::NamedTempFile::new().unwrap();
    succeeds(ending("full").env("THRU_TIER", "tiered").env("THRU_HEAP_LIMIT", "4M").env("THRU_LOG", log.path()));
    let log = jit::log::Log::read(log.path()).unwrap();
    let tiers: Vec<_> =
        log.iter().filter(|line| line.method.starts_with("Endings:Fill(")).map(|line| &line.tier).collect();
    assert_eq!(tiers, ["jit"]);
}

#[test]
fn references_share_a_body_and_the_statistics_say_so() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let outcome = run(ending("shared").env("THRU_STATS", "1").env("THRU_LOG", log.path()));
    assert_eq!(read_log(log.path()).iter().filter(|line| line.method.starts_with("Endings:Count")).count(), 2);
    let saved = outcome.stderr.split_once("generic sharing saved ").and_then(|(_, rest)| rest.split(' ').next());
    assert!(saved.unwrap().parse::<u32>().unwrap() >= 2, "{}", outcome.stderr);
}

#[test]
fn a_file_that_is_no_program_is_refused() {
    fails_with(&mut embedded(&project_path("README.md")), &["README.md"]);
    fails_with(&mut embedded(&project_path("hosts/embedded/corelib/System.Private.CoreLib.dll")), &["no entry point"]);
}

#[test]
fn an_entry_point_with_another_signature_is_refused() {
    for method in ["void Main(int64 count)", "valuetype Wide Main()"] {
        let text = format!(
            ".assembly extern mscorlib {{ .ver 4:0:0:0 }} .assembly Odd {{ }}
             .class sequential sealed Wide extends [mscorlib]System.ValueType {{ .size 64 .field int64 first }}
             .class Program extends [mscorlib]System.Object {{ .method static {method} {{ .entrypoint ldnull throw }} }}"
        );
        let program = SDK.compile("Odd", &[Source { name: "Odd.il".to_owned(), text }]).unwrap();
        fails_with(&mut embedded(&program), &["Program:Main", "cannot be an entry point"]);
    }
}

#[test]
fn threads_stop_for_a_collection_though_the_parent_process_blocks_signals() {
    let mut env = crate::harness::command("env");
    env.args(["--block-signal", env!("CARGO_BIN_EXE_thru"), "run", "--host", "embedded"]);
    assert!(crate::succeeds(env.arg(crate::program("stops_and_funclet_frames"))).starts_with("3 intact"));
}
