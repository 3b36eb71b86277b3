//! Which of the runtime's requests the plug-in takes.

use std::path::Path;

use jit::log::{Log, LogLine, Outcome};
use xtask::{Source, project_path};

use crate::harness::{SDK, run, thru};
use crate::{fixture, succeeds};

/// Every line of the log, from a run of Requests.cs with these switches.
fn requests(app: &Path, switches: &[(&str, &str)]) -> Vec<LogLine> {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("THRU_METHODS", "Requests!*").env("THRU_LOG", log.path()).envs(switches.iter().copied());
    assert_eq!(succeeds(thru.arg("run").arg(app)), "800 123 2 3 500000\n");
    Log::read(log.path()).unwrap()
}

/// The tier and the outcome of each request for the methods whose names start so.
fn history(log: &[LogLine], method: &str) -> Vec<String> {
    let describe = |line: &LogLine| match &line.outcome {
        Outcome::Compiled { .. } => format!("{} compiled", line.tier),
        Outcome::Declined { reason } => format!("{} {reason}", line.tier),
    };
    log.iter().filter(|line| line.method.starts_with(method)).map(describe).collect()
}

#[test]
fn a_method_is_compiled_once_under_each_tiering_setting() {
    let settings = [
        ("DOTNET_TieredCompilation", "1", "Tier0"),
        ("DOTNET_TieredCompilation", "0", "FullOpts"),
        ("DOTNET_TieredPGO", "0", "Tier0"),
        ("DOTNET_TC_OnStackReplacement", "0", "Tier0"),
        ("DOTNET_ReadyToRun", "0", "Tier0"),
    ];
    for (switch, value, tier) in settings {
        let log = requests(&fixture("Requests.cs"), &[(switch, value)]);
        let once = format!("{tier} compiled");
        assert_eq!(history(&log, "Requests:Hot("), [once.as_str()], "{switch}={value}");
        assert_eq!(history(&log, "Requests:LongLoop("), [once.as_str()], "{switch}={value}");
        // Six threads race through four chains of twenty methods.
        assert_eq!(history(&log, "Requests:Nest["), [once.as_str(); 80], "{switch}={value}");
    }
}

#[test]
fn special_forms_are_declined_with_their_reasons() {
    let log = requests(&fixture("Requests.cs"), &[("THRU_PANIC", "LongLoop")]);
    assert_eq!(history(&log, "Requests:FromNative("), ["FullOpts unsupported: called from native code"]);
    assert_eq!(history(&log, "Requests:Unoptimised("), ["MinOpts unsupported: optimisation is forbidden"]);
    assert_eq!(history(&log, "Requests:LongLoop(").last().unwrap(), "Tier1-OSR unsupported: on-stack replacement");
    assert_eq!(history(&log, "Requests:OnShortStack("), ["Tier0 compiled"]);
    assert_eq!(history(&log, "Requests:OnShorterStack("), ["Tier0 over a limit: the thread has too little stack left"]);
}

/// `Run` inlines deeply, nests trys and loops, and has a long chain of blocks. It gives 361.
fn deep_method() -> Source {
    let repeat = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let text = [
        "using System.Runtime.CompilerServices; static class Generated<T> {\n".to_owned(),
        repeat(20, &|at| {
            let next = at + 1;
            format!(
                "[MethodImpl(MethodImplOptions.AggressiveInlining)] static int Inline{at}(int[] a) => Inline{next}(a) + a[0];\n"
            )
        }),
        "static int Inline20(int[] a) => 0;\n".to_owned(),
        "[MethodImpl(MethodImplOptions.NoInlining)] public static int Run(int[] a) { int sum = Inline0(a);\n"
            .to_owned(),
        "try { sum += a[sum & 1];\n".repeat(40),
        "} catch (System.IndexOutOfRangeException) { sum--; }\n".repeat(40),
        repeat(20, &|at| format!("for (int i{at} = 0; i{at} < a[0]; i{at}++)\n")),
        "sum++;\n".to_owned(),
        "if (a[sum & 1] > 0) sum++;\n".repeat(300),
        "return sum; } }".to_owned(),
    ];
    Source { name: "Generated.cs".to_owned(), text: text.concat() }
}

#[test]
fn a_deep_method_compiles_with_the_least_stack_that_is_accepted() {
    let driver = Source::read(&project_path("tests/fixtures/SmallStack.cs")).unwrap();
    let [log, listings] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    let mut thru = thru();
    thru.envs(["THRU_METHODS", "DOTNET_JitDisasm"].map(|switch| (switch, "Generated*:Run")));
    thru.env("THRU_STRESS", "verify").env("THRU_LOG", log.path()).env("DOTNET_JitStdOutFile", listings.path());
    assert_eq!(succeeds(thru.arg("run").arg(SDK.compile("SmallStack", &[driver, deep_method()]).unwrap())), "3610\n");

    let mut outcomes = history(&Log::read(log.path()).unwrap(), "Generated");
    outcomes.dedup();
    assert_eq!(outcomes, ["Tier0 compiled", "Tier0 over a limit: the thread has too little stack left"]);
}

#[test]
fn a_name_that_doubles_at_each_level_is_cut_short() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("THRU_METHODS", "Doubling!*").env("THRU_LOG", log.path());
    assert_eq!(succeeds(thru.arg("run").arg(fixture("Doubling.cs"))), "16\n");
    let longest = Log::read(log.path()).unwrap().into_iter().map(|line| line.method).max_by_key(String::len).unwrap();
    assert!(longest.len() < 70_000 && longest.contains(",...]"), "{} bytes", longest.len());
}

#[test]
fn a_debug_build_is_left_to_the_runtime() {
    let source = Source::read(&project_path("tests/fixtures/Requests.cs")).unwrap();
    let log = requests(&SDK.compile_with("Requests", &[source], &["-optimize-"]).unwrap(), &[]);
    assert_eq!(history(&log, "Requests:Hot("), ["MinOpts unsupported: debuggable code, as from a Debug build"]);
}

#[test]
fn a_pattern_that_matches_nothing_is_named_at_exit() {
    let outcome = run(thru().arg("run").arg(fixture("Echo.cs")).env("THRU_METHODS", "Echo:Main Echo:Describ"));
    assert_eq!((outcome.code, outcome.stdout.as_str()), (0, ":"));
    let lines: Vec<_> = outcome.stderr.lines().collect();
    assert!(lines[0].starts_with("thru: THRU_METHODS: `Echo:Describ` matched no method"), "{lines:?}");
    assert_eq!(lines[1], "  Echo:Describe(System.String[]):System.String");
    assert!(!outcome.stderr.contains("`Echo:Main`"), "{lines:?}");
}

#[test]
fn by_default_a_method_is_taken_only_for_a_gain() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let output = succeeds(thru().env("THRU_LOG", log.path()).arg("run").arg(fixture("Gains.cs")));
    assert_eq!(output, "1500000 6 -1 1 3\nInlinable\n");
    let log = Log::read(log.path()).unwrap();
    assert_eq!(history(&log, "Gains:CalledOnce("), ["Tier0 compiled"]);
    assert_eq!(history(&log, "Gains:Inlinable("), ["Tier0 compiled"]);
    assert!(history(&log, "Gains:NoLoop(").is_empty());
    assert_eq!(history(&log, "Gains:NothingForTheHandler("), ["Tier0 no gain: no loop changes a handler-live local"]);
    assert_eq!(
        history(&log, "Gains:VirtualCalls("),
        ["Tier0 no gain: calls and branches outweigh the handler-live locals in its loops"]
    );
}
