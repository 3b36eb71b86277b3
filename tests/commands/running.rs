//! `thru run` and `thru env`.

use std::fs::{self, File};

use crate::harness::{SDK, command, read_log, run, thru};
use crate::{fails_with, fixture, succeeds};

/// The outcome for each of Echo's methods when `THRU_METHODS` is `selection`.
fn outcomes(selection: &str) -> Vec<String> {
    let log = tempfile::NamedTempFile::new().unwrap();
    succeeds(thru().arg("run").arg(fixture("Echo.cs")).env("THRU_METHODS", selection).env("THRU_LOG", log.path()));
    let own = read_log(log.path()).into_iter().filter(|line| line.assembly == "Echo");
    own.map(|line| format!("{} {}", line.method.split('(').next().unwrap(), line.outcome)).collect()
}

#[test]
fn arguments_input_and_exit_code_belong_to_the_program() {
    let folder = tempfile::Builder::new().prefix("my app é ").tempdir().unwrap();
    // With no runtimeconfig.json beside it.
    let app = folder.path().join("Echo.dll");
    fs::copy(fixture("Echo.cs"), &app).unwrap();
    fs::write(folder.path().join("input"), "typed").unwrap();
    let input = File::open(folder.path().join("input")).unwrap();
    let outcome = run(thru().arg("run").arg(app).args(["--help", "--host", "a b", "--", "-V"]).stdin(input));
    assert_eq!(
        (outcome.code, outcome.stdout.as_str(), outcome.stderr.as_str()),
        (5, "--help|--host|a b|--|-V:typed", "")
    );
}

#[test]
fn thru_methods_selects() {
    assert_eq!(outcomes("eh"), ["Echo:Main compiled"]);
    assert_eq!(outcomes("Echo::Describe"), ["Echo:Describe compiled"]);
    assert_eq!(outcomes("all"), ["Echo:Describe compiled", "Echo:Main compiled"]);
}

#[test]
fn a_child_on_the_stock_runtime_starts() {
    let stock = SDK.install().root().join("dotnet");
    let outcome = run(thru().arg("run").arg(fixture("Echo.cs")).arg("--child").arg(stock));
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, "child:"), "{}", outcome.stderr);
}

#[test]
fn after_thru_env_dotnet_runs_under_the_plugin() {
    let home = tempfile::Builder::new().prefix("it's $HOME ").tempdir().unwrap();
    let log = home.path().join("log");
    // Twice, because a second shell inherits the first one's exports.
    let script = r#"eval "$("$0" env)" && eval "$("$0" env)" && dotnet --list-sdks && dotnet "$1""#;
    let mut shell = command("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_thru")]).arg(fixture("Echo.cs")).env("THRU_METHODS", "eh");
    assert!(succeeds(shell.env("XDG_CACHE_HOME", home.path()).env("THRU_LOG", &log)).contains("10.0."));
    assert!(read_log(&log).iter().any(|line| line.method.starts_with("Echo:Main") && line.outcome == "compiled"));
    assert_eq!(fs::read_dir(home.path().join("thrujit/roots")).unwrap().count(), 1);
}

#[test]
fn mistakes_are_named_before_the_program_starts() {
    let echo = fixture("Echo.cs");
    fails_with(thru().args(["run", "missing.dll"]), &["cannot read missing.dll"]);
    fails_with(thru().arg("run").arg(&echo).env("THRU_EH", "on"), &["THRU_EH", "\"on\"", "off, "]);
    fails_with(thru().arg("run").arg(&echo).env("THRU_LOG", echo.join("log")), &["THRU_LOG", "cannot write"]);
}
