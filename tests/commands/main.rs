//! The `thru` and `jitdiff` commands, from outside.

mod bad_code;
mod baselines;
mod browser;
mod code_memory;
mod compilers;
#[cfg(feature = "cranelift")]
mod cranelift;
mod declining;
mod demo;
mod embedded;
mod frameworks;
#[path = "../harness.rs"]
mod harness;
mod inlining;
mod inputs;
mod installs;
mod jitdiff;
mod kestrel;
mod listings;
mod page;
mod perf;
mod policy;
mod reports;
mod running;
mod stack_traces;
mod tax;
mod tiering;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::{Program, Source, project_path};

use crate::harness::{SDK, read_log, run, thru};

/// Makes `NAME::embedded` and `NAME::dotnet` tests of functions that take the host's name.
macro_rules! on_both_hosts {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn embedded() {
                super::$test("embedded");
            }

            #[test]
            fn dotnet() {
                super::$test("dotnet");
            }
        }
    )*};
}
use on_both_hosts;

/// Hides every install of .NET from a command. `home` is an empty folder.
fn without_dotnet<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    command.env_remove("DOTNET_ROOT").env("PATH", home).env("XDG_CACHE_HOME", home.join("cache"))
}

/// Compiles a file of `tests/fixtures`.
fn fixture(file: &str) -> PathBuf {
    let source = Source::read(&project_path("tests/fixtures").join(file)).unwrap();
    SDK.compile(file.split('.').next().unwrap(), &[source]).unwrap()
}

/// `Cart.dll`, with a PDB that names the fixture where it lies.
fn cart() -> PathBuf {
    let source = project_path("tests/fixtures/Cart.cs");
    // The text is there only so that the cache sees a change.
    let witness =
        Source { name: "Witness.cs".to_owned(), text: format!("/*{}*/", Source::read(&source).unwrap().text) };
    SDK.compile_with("Cart", &[witness], &["-debug:portable", source.to_str().unwrap()]).unwrap()
}

fn framework(assembly: &str) -> PathBuf {
    SDK.install().newest("shared/Microsoft.NETCore.App").unwrap().join(assembly)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    let single_spaced = text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(single_spaced.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn program(name: &str) -> PathBuf {
    Program::named(name).unwrap().compile(&SDK).unwrap()
}

/// `thru run`, with each method that runs offered to ThruJIT and every checker on.
fn run_everything_on_thrujit(log: &Path) -> Command {
    let mut thru = thru();
    thru.env("THRU_METHODS", "all").env("DOTNET_ReadyToRun", "0").env("DOTNET_TieredCompilation", "0");
    thru.env("THRU_STRESS", "verify").env("THRU_LOG", log).arg("run");
    thru
}

/// Checks that ThruJIT compiled 95% of the methods in a log, some of them from `assembly`, and met no bug.
#[track_caller]
fn assert_mostly_compiled(log: &Path, assembly: &str) {
    let (compiled, declined): (Vec<_>, Vec<_>) = read_log(log).into_iter().partition(|line| line.outcome == "compiled");
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    declined.iter().for_each(|line| *reasons.entry(&line.reason).or_default() += 1);
    println!("{assembly}: compiled {} of {}, declined {reasons:#?}", compiled.len(), compiled.len() + declined.len());
    let bugs: Vec<_> = declined.iter().filter(|line| line.reason.starts_with("compiler bug")).collect();
    assert!(bugs.is_empty(), "{bugs:#?}");
    assert!(compiled.iter().any(|line| line.assembly == assembly));
    assert!(compiled.len() >= 19 * declined.len());
}

/// The stdout of a command that must succeed.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let outcome = run(command);
    assert_eq!(outcome.code, 0, "{command:?}\n{}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

/// Checks that a command fails with a message that has each of `parts`.
#[track_caller]
fn fails_with(command: &mut Command, parts: &[&str]) {
    let outcome = run(command);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, ""), "{}", outcome.stderr);
    for part in parts {
        assert!(outcome.stderr.contains(part), "{part:?} is not in: {}", outcome.stderr);
    }
}
