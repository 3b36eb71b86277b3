//! `THRU_BACKEND=cranelift`: what refuses it, and what it leaves to the native back end.

use std::process::Command;

use jit::log::{Log, Outcome};
use xtask::Program;

use crate::harness::{SDK, command, thru};
use crate::{fails_with, succeeds};

fn with_cranelift(arguments: &[&str], program: &str) -> Command {
    let mut thru = thru();
    thru.args(arguments).arg(Program::named(program).unwrap().compile(&SDK).unwrap()).env("THRU_BACKEND", "cranelift");
    thru
}

fn on_embedded(program: &str) -> Command {
    with_cranelift(&["run", "--host", "embedded"], program)
}

#[test]
fn other_modes_and_hosts_are_refused() {
    fails_with(on_embedded("leave_chain").env("THRU_EH", "lazy"), &["cranelift", "off and proxy"]);
    let mut jitdiff = command(env!("CARGO_BIN_EXE_jitdiff"));
    for refuser in [
        &mut with_cranelift(&["run", "--host", "dotnet"], "leave_chain"),
        &mut with_cranelift(&["disasm"], "leave_chain"),
        thru().arg("env").env("THRU_BACKEND", "cranelift"),
        jitdiff.args(["--diff", "THRU_BACKEND=cranelift"]),
    ] {
        fails_with(refuser, &["THRU_BACKEND=cranelift", "thru run --host embedded"]);
    }
}

#[test]
fn a_method_with_localloc_goes_to_the_native_back_end_with_its_reason() {
    let log = tempfile::NamedTempFile::new().unwrap();
    succeeds(on_embedded("localloc_block_ops").env("THRU_LOG", log.path()));
    let mut lines = Log::read(log.path()).unwrap();
    lines.retain(|line| line.method.starts_with("Program:Run("));
    let [declined, compiled] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!((declined.backend.as_str(), compiled.backend.as_str()), ("cranelift", "native"));
    assert!(matches!(&declined.outcome, Outcome::Declined { reason } if reason.contains("localloc")), "{declined:?}");
    assert!(matches!(compiled.outcome, Outcome::Compiled { .. }), "{compiled:?}");
}

#[test]
fn proxies_save_loads_and_the_dump_shows_each_funclet() {
    let dump = |mode: &str| {
        let mut thru = on_embedded("loop_multidef");
        succeeds(thru.env("THRU_EH", mode).env("DOTNET_JitDump", "loop_multidef!*"))
    };
    let (off, proxy) = (dump("off"), dump(""));
    assert!(proxy.contains("*** Main at block0, from Cranelift") && proxy.contains("*** Catch at "), "{proxy}");
    let loads = |dump: &str| dump.matches(" notrap ").count();
    assert!(loads(&proxy) < loads(&off), "{} with proxies, and {} without", loads(&proxy), loads(&off));
}
