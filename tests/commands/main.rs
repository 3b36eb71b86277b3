//! The `thru` and `jitdiff` commands, from outside.

mod declining;
#[path = "../harness.rs"]
mod harness;
mod inlining;
mod installs;
mod jitdiff;
mod listings;
mod policy;
mod running;

use std::path::PathBuf;
use std::process::Command;

use xtask::{Program, Source, project_path};

use crate::harness::{SDK, run};

/// Compiles a file of `tests/fixtures`.
fn fixture(file: &str) -> PathBuf {
    let source = Source::read(&project_path("tests/fixtures").join(file)).unwrap();
    SDK.compile(file.split('.').next().unwrap(), &[source]).unwrap()
}

fn program(name: &str) -> PathBuf {
    Program::named(name).unwrap().compile(&SDK).unwrap()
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
