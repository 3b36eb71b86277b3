//! Runs each program of `tests/programs` under `thru run`, in each mode and each setting. A test is named
//! `GROUP::PROGRAM::MODE::SETTING`.

mod harness;

use std::process::Command;

use anyhow::{Result, ensure};
use jit::Config;
use libtest_mimic::{Arguments, Trial};
use xtask::Program;

use crate::harness::{LogLine, SDK, force_collections, read_log, run, thru};

type Setting = (&'static str, fn(&mut Command) -> &mut Command);
const SETTINGS: &[Setting] = &[
    ("plain", |thru| thru),
    ("verify", |thru| thru.env("THRU_STRESS", "verify").env("DOTNET_TieredCompilation", "0")),
    ("regs", |thru| thru.env("THRU_STRESS", "regs,verify")),
    ("spill", |thru| thru.env("THRU_STRESS", "spill,verify")),
    ("collections", force_collections),
    ("collections_regs_spill", |thru| force_collections(thru).env("THRU_STRESS", "regs,spill")),
];

fn main() -> Result<()> {
    let mut trials = Vec::new();
    // .NET itself crashes on the programs of that group.
    for program in Program::all()?.into_iter().filter(|program| program.group != "embedded-only") {
        let modes = Config::eh_modes();
        // By default each setting runs in one mode. The pairing turns with the program's name, so that all pairs occur.
        let turn: usize = program.name.bytes().map(usize::from).sum();
        for (mode_number, &mode) in modes.iter().enumerate() {
            for (setting_number, setting) in SETTINGS.iter().enumerate() {
                let is_chosen = (turn + setting_number) % modes.len() == mode_number;
                let name = format!("{}::{}::{mode}::{}", program.group, program.name, setting.0);
                let program = program.clone();
                let test = move || Ok(check(&program, mode, setting).map_err(|error| format!("{error:#}"))?);
                trials.push(Trial::test(name, test).with_ignored_flag(!is_chosen));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn check(program: &Program, mode: &str, (_, configure): &Setting) -> Result<()> {
    let log = tempfile::NamedTempFile::new()?;
    let mut thru = thru();
    thru.args(["run", "--host", "dotnet"]).arg(program.compile(&SDK)?);
    configure(&mut thru).env("THRU_EH", mode).env("THRU_METHODS", "all").env("THRU_LOG", log.path());
    let outcome = run(&mut thru);

    let (stdout, code) = (program.expected_stdout()?, program.expected_exit_code()?);
    ensure!(
        outcome.stdout == stdout && outcome.code == code,
        "expected exit code {code} and:\n{stdout}\ngot exit code {} and:\n{}{}\nfrom {thru:?}",
        outcome.code,
        outcome.stdout,
        outcome.stderr
    );

    // RyuJIT gives the right output too, so the output alone proves nothing.
    let log = read_log(log.path());
    // The runtime makes up its stubs, and books them to the assembly that needs them.
    let is_own = |line: &LogLine| line.assembly == program.name && !line.method.contains(":IL_STUB_");
    let is_fault =
        |line: &&LogLine| line.outcome != "compiled" && (is_own(line) || line.reason.starts_with("compiler bug"));
    let faults: Vec<_> = log.iter().filter(is_fault).map(|line| format!("{}: {}", line.method, line.reason)).collect();
    ensure!(faults.is_empty(), "ThruJIT declined:\n{}", faults.join("\n"));
    ensure!(log.iter().any(|line| is_own(line) && line.method.contains(":Main(")), "the log does not have Main");
    Ok(())
}
