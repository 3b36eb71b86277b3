//! Runs each program of `tests/programs` under `thru run`, in each mode and each setting. A test is named
//! `GROUP::PROGRAM::MODE::SETTING`.

mod harness;

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use jit::log::{Log, Outcome};
use jit::pattern::Patterns;
use jit::{Backend, Config};
use libtest_mimic::{Arguments, Trial};
use xtask::{EmulatedRuntime, Program};

use crate::harness::{LogLine, SDK, command, force_collections, read_log, run, thru};

/// What runs the program's methods.
#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Plugin,
    Jit,
    Interp,
    Tiered,
    /// The embedded runtime compiles those that [`compiled_in_mix`] names, and interprets the others.
    Mixed,
}

type Setting = (&'static str, Runner, fn(&mut Command) -> &mut Command);
const SETTINGS: &[Setting] = &[
    ("plain", Runner::Plugin, |thru| thru),
    ("verify", Runner::Plugin, |thru| thru.env("THRU_STRESS", "verify").env("DOTNET_TieredCompilation", "0")),
    ("regs", Runner::Plugin, |thru| thru.env("THRU_STRESS", "regs,verify")),
    ("spill", Runner::Plugin, |thru| thru.env("THRU_STRESS", "spill,verify")),
    ("collections", Runner::Plugin, force_collections),
    ("collections_regs_spill", Runner::Plugin, |thru| force_collections(thru).env("THRU_STRESS", "regs,spill")),
    ("embedded_jit", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify")),
    ("embedded_jit_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "gc")),
    ("embedded_regs_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "regs,verify,gc")),
    ("embedded_spill_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "spill,verify,gc")),
    ("embedded_interp", Runner::Interp, |thru| thru.env("THRU_STRESS", "verify")),
    ("embedded_interp_gc", Runner::Interp, |thru| thru.env("THRU_STRESS", "gc")),
    ("embedded_tiered", Runner::Tiered, |thru| thru),
    ("embedded_tiered_gc", Runner::Tiered, |thru| thru.env("THRU_STRESS", "gc")),
    ("embedded_mixed", Runner::Mixed, |thru| thru),
    ("embedded_mixed_gc", Runner::Mixed, |thru| thru.env("THRU_STRESS", "gc")),
];

/// Emulation is slow, so by default a program runs only the first of these and one other.
const AARCH64_SETTINGS: &[Setting] = &[
    ("aarch64_regs_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "regs,gc")),
    ("aarch64_jit", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify")),
    ("aarch64_jit_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "gc")),
    ("aarch64_spill_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "spill,gc")),
    ("aarch64_interp_gc", Runner::Interp, |thru| thru.env("THRU_STRESS", "gc")),
    ("aarch64_tiered", Runner::Tiered, |thru| thru),
    ("aarch64_mixed_gc", Runner::Mixed, |thru| thru.env("THRU_STRESS", "gc")),
];

/// By default a program runs only the first, but the second if it is written for the mix, and the third if it is a
/// heavy allocator.
const CRANELIFT_SETTINGS: &[Setting] = &[
    ("cranelift_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "gc")),
    ("cranelift_mixed_gc", Runner::Mixed, |thru| thru.env("THRU_STRESS", "gc")),
    ("cranelift", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify")),
    ("aarch64_cranelift", Runner::Jit, |thru| thru),
    ("aarch64_cranelift_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "gc")),
];

/// These allocate millions of times, so a collection at each allocation makes a slow test.
const HEAVY_ALLOCATORS: &[&str] = &["gc_old_to_young"];

fn main() -> Result<()> {
    let mut trials = Vec::new();
    let modes = Config::eh_modes();
    for program in Program::all()? {
        // By default each setting runs in one mode. The pairing turns with the program's name, so that all pairs occur.
        let turn: usize = program.name.bytes().map(usize::from).sum();
        let is_heavy = HEAVY_ALLOCATORS.contains(&program.name.as_str());
        let emulated = [0, 1 + if is_heavy { 0 } else { turn / modes.len() % (AARCH64_SETTINGS.len() - 1) }];
        for (setting_number, setting) in SETTINGS.iter().chain(AARCH64_SETTINGS).enumerate() {
            if program.group == if setting.1 == Runner::Plugin { "embedded-only" } else { "dotnet-only" } {
                continue;
            }
            let is_left_out = setting_number.checked_sub(SETTINGS.len()).is_some_and(|it| !emulated.contains(&it));
            let is_slow = is_left_out || is_heavy && setting.0.ends_with("_gc");
            for (mode_number, &mode) in modes.iter().enumerate() {
                let is_chosen = (turn + setting_number) % modes.len() == mode_number;
                trials.push(trial(&program, (mode_number, mode), setting).with_ignored_flag(is_slow || !is_chosen));
            }
        }
        if cfg!(feature = "cranelift") && program.group != "dotnet-only" {
            add_cranelift_trials(&mut trials, &program, turn);
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn trial(program: &Program, (mode_number, mode): (usize, &'static str), setting: &'static Setting) -> Trial {
    let name = format!("{}::{}::{mode}::{}", program.group, program.name, setting.0);
    let (program, mix) = (program.clone(), compiled_in_mix(program, mode_number));
    Trial::test(name, move || Ok(check(&program, mode, setting, mix).map_err(|error| format!("{error:#}"))?))
}

fn add_cranelift_trials(trials: &mut Vec<Trial>, program: &Program, turn: usize) {
    let modes = Backend::Cranelift.eh_modes();
    let is_heavy = HEAVY_ALLOCATORS.contains(&program.name.as_str());
    let chosen = if is_heavy { 2 } else { usize::from(program.name.starts_with("mixed_")) };
    for (setting_number, setting) in CRANELIFT_SETTINGS.iter().enumerate() {
        for (mode_number, &mode) in modes.iter().enumerate() {
            let is_chosen = setting_number == chosen && mode_number == turn % modes.len();
            trials.push(trial(program, (mode_number, mode), setting).with_ignored_flag(!is_chosen));
        }
    }
}

/// A program that is written for the mix has two sides. The others are divided by the first letter of each method.
fn compiled_in_mix(program: &Program, turn: usize) -> &'static str {
    match turn % 2 {
        _ if program.name.starts_with("mixed_") => "*[Left]:*",
        0 => "A* C* E* G* I* K* M* O* Q* S* U* W* Y* get_*",
        _ => "B* D* F* H* J* L* N* P* R* T* V* X* Z* .ctor",
    }
}

fn check(program: &Program, mode: &str, &(name, runner, configure): &Setting, mix: &str) -> Result<()> {
    let log = tempfile::NamedTempFile::new()?;
    let (host, switches): (_, &[_]) = match runner {
        Runner::Plugin => ("dotnet", &[("THRU_METHODS", "all")]),
        Runner::Jit => ("embedded", &[("THRU_TIER", "jit")]),
        Runner::Interp => ("embedded", &[("THRU_TIER", "interp")]),
        Runner::Tiered => ("embedded", &[("THRU_TIER", "tiered")]),
        Runner::Mixed => ("embedded", &[("THRU_TIER", "tiered"), ("THRU_METHODS", mix)]),
    };
    let mut thru = if name.starts_with("aarch64_") { under_qemu()? } else { on_host(host) };
    thru.arg(program.compile(&SDK)?).envs(switches.iter().copied());
    let backend = if name.contains("cranelift") { Backend::Cranelift } else { Backend::Native };
    configure(&mut thru).env("THRU_BACKEND", backend.name()).env("THRU_EH", mode).env("THRU_LOG", log.path());
    let outcome = run(&mut thru);

    let (stdout, code) = (program.expected_stdout()?, program.expected_exit_code()?);
    ensure!(
        outcome.stdout == stdout && outcome.code == code,
        "expected exit code {code} and:\n{stdout}\ngot exit code {} and:\n{}{}\nfrom {thru:?}",
        outcome.code,
        outcome.stdout,
        outcome.stderr
    );

    // RyuJIT or the other tier gives the right output too, so the output alone proves nothing.
    check_declines(program, &read_log(log.path()))?;
    if runner == Runner::Plugin {
        Ok(())
    } else {
        check_tiers(runner, backend, &Patterns::parse(mix), &Log::read(log.path())?)
    }
}

fn on_host(host: &str) -> Command {
    let mut thru = thru();
    thru.args(["run", "--host", host]);
    thru
}

/// The first test that needs the runtime for AArch64 builds it.
fn under_qemu() -> Result<Command> {
    static RUNTIME: LazyLock<Result<EmulatedRuntime>> = LazyLock::new(|| {
        // Cranelift takes minutes to build, and only slow tests need it there.
        let arguments = Arguments::from_args();
        let needs_cranelift = cfg!(feature = "cranelift") && (arguments.include_ignored || arguments.ignored);
        let features: &[&str] = if needs_cranelift { &["cranelift"] } else { &[] };
        EmulatedRuntime::build(&Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name(""), features)
    });
    let runtime = RUNTIME.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let mut qemu = command(&runtime.qemu);
    qemu.args(&runtime.arguments);
    Ok(qemu)
}

fn check_declines(program: &Program, log: &[LogLine]) -> Result<()> {
    // The runtime makes up its stubs, and books them to the assembly that needs them.
    let is_own = |line: &LogLine| line.assembly == program.name && !line.method.contains(":IL_STUB_");
    let is_fault =
        |line: &&LogLine| line.outcome != "compiled" && (is_own(line) || line.reason.starts_with("compiler bug"));
    let faults: Vec<_> = log.iter().filter(is_fault).map(|line| format!("{}: {}", line.method, line.reason)).collect();
    ensure!(faults.is_empty(), "ThruJIT declined:\n{}", faults.join("\n"));
    ensure!(log.iter().any(|line| is_own(line) && line.method.contains(":Main(")), "the log does not have Main");
    Ok(())
}

fn check_tiers(runner: Runner, backend: Backend, mix: &Patterns, log: &[jit::log::LogLine]) -> Result<()> {
    let mut with_localloc = Vec::new();
    for line in log {
        let backend =
            if with_localloc.contains(&&line.method) && line.backend == "native" { Backend::Native } else { backend };
        if matches!(&line.outcome, Outcome::Declined { reason } if reason.contains("localloc")) {
            with_localloc.push(&line.method);
        }
        let is_compiled = match runner {
            Runner::Plugin | Runner::Jit => true,
            Runner::Interp => false,
            Runner::Tiered => line.tier == "jit",
            Runner::Mixed => mix.matches(&line.assembly, &line.method),
        };
        let expected = if is_compiled { ("jit", backend.name()) } else { ("interp", "interpreter") };
        ensure!((line.tier.as_str(), line.backend.as_str()) == expected, "expected {expected:?} in {line:?}");
    }
    let has = |tier: &str| log.iter().any(|line| line.tier == tier);
    ensure!(runner != Runner::Tiered || has("interp"), "nothing was interpreted");
    ensure!(runner != Runner::Mixed || has("interp") && has("jit"), "only one tier ran");
    Ok(())
}
