//! Runs each program of `tests/programs` under `thru run`, in each mode and each setting. A test is named
//! `GROUP::PROGRAM::MODE::SETTING`.

mod harness;

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use jit::Backend;
use jit::log::{Log, Outcome};
use jit::pattern::Patterns;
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

#[derive(Clone, Copy)]
struct Setting {
    name: &'static str,
    runner: Runner,
    configure: fn(&mut Command) -> &mut Command,
    /// What runs by default, and what runs with the slow tests.
    quick: Share,
    slow: Share,
}

/// Which pairs of a program and a mode. The choice turns with the program's name, so that every mode occurs.
#[derive(Clone, Copy)]
enum Share {
    EachMode,
    /// One mode, for one program in so many.
    OneIn(usize),
    Nothing,
}

const ONE_MODE: Share = Share::OneIn(1);

const fn setting(name: &'static str, runner: Runner, configure: fn(&mut Command) -> &mut Command) -> Setting {
    Setting { name, runner, configure, quick: ONE_MODE, slow: Share::EachMode }
}

impl Setting {
    const fn runs(self, quick: Share, slow: Share) -> Self {
        Self { quick, slow, ..self }
    }

    /// For the lesser settings under emulation, which is slow.
    const fn rarely(self) -> Self {
        self.runs(Share::OneIn(6), ONE_MODE)
    }

    fn is_emulated(&self) -> bool {
        self.name.starts_with("aarch64_")
    }

    fn backend(&self) -> Backend {
        if self.name.contains("cranelift") { Backend::Cranelift } else { Backend::Native }
    }
}

const SETTINGS: &[Setting] = &[
    setting("plain", Runner::Plugin, |thru| thru),
    setting("verify", Runner::Plugin, |thru| thru.env("THRU_STRESS", "verify").env("DOTNET_TieredCompilation", "0")),
    setting("regs", Runner::Plugin, |thru| thru.env("THRU_STRESS", "regs,verify")),
    setting("spill", Runner::Plugin, |thru| thru.env("THRU_STRESS", "spill,verify")),
    setting("collections", Runner::Plugin, force_collections),
    setting("collections_regs_spill", Runner::Plugin, |thru| force_collections(thru).env("THRU_STRESS", "regs,spill")),
    setting("embedded_jit", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify")),
    setting("embedded_jit_gc", Runner::Jit, collecting),
    setting("embedded_regs_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "regs,verify,gc")),
    setting("embedded_spill_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "spill,verify,gc")),
    setting("embedded_interp", Runner::Interp, |thru| thru.env("THRU_STRESS", "verify")).runs(ONE_MODE, ONE_MODE),
    setting("embedded_interp_gc", Runner::Interp, collecting).runs(ONE_MODE, ONE_MODE),
    setting("embedded_tiered", Runner::Tiered, |thru| thru),
    setting("embedded_tiered_gc", Runner::Tiered, collecting),
    setting("embedded_mixed", Runner::Mixed, |thru| thru),
    setting("embedded_mixed_gc", Runner::Mixed, collecting),
    setting("cranelift", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify")).runs(Share::OneIn(6), Share::EachMode),
    setting("cranelift_gc", Runner::Jit, collecting),
    setting("cranelift_mixed_gc", Runner::Mixed, collecting).runs(Share::OneIn(6), Share::EachMode),
    setting(AARCH64_MAIN, Runner::Jit, |thru| thru.env("THRU_STRESS", "regs,gc"))
        .runs(Share::EachMode, Share::EachMode),
    setting("aarch64_jit", Runner::Jit, |thru| thru.env("THRU_STRESS", "verify"))
        .runs(Share::OneIn(6), Share::EachMode),
    setting("aarch64_spill_gc", Runner::Jit, |thru| thru.env("THRU_STRESS", "spill,gc")).rarely(),
    setting("aarch64_interp_gc", Runner::Interp, collecting).rarely(),
    setting("aarch64_tiered", Runner::Tiered, |thru| thru).rarely(),
    setting("aarch64_mixed_gc", Runner::Mixed, collecting).rarely(),
    setting("aarch64_cranelift", Runner::Jit, |thru| thru).runs(Share::Nothing, ONE_MODE),
    setting("aarch64_cranelift_gc", Runner::Jit, collecting).runs(Share::Nothing, ONE_MODE),
];

const AARCH64_MAIN: &str = "aarch64_regs_gc";

/// A collection at each allocation makes a slow test of these. One allocates millions of times, and one on a deep stack.
const HEAVY_ALLOCATORS: &[&str] = &["gc_old_to_young", "tasks"];
/// It keeps so many objects alive that a collection at each allocation takes minutes.
const TOO_HEAVY_FOR_GC_STRESS: &str = "task_chains";

fn collecting(thru: &mut Command) -> &mut Command {
    thru.env("THRU_STRESS", "gc")
}

fn main() -> Result<()> {
    let mut trials = Vec::new();
    for program in Program::all()? {
        let name_sum: usize = program.name.bytes().map(usize::from).sum();
        for (turn, setting) in (name_sum..).zip(SETTINGS) {
            let (quick, slow) = shares(&program, setting);
            let modes = setting.backend().eh_modes();
            for (number, &mode) in modes.iter().enumerate() {
                let has = |share: Share| match share {
                    Share::EachMode => true,
                    Share::OneIn(programs) => {
                        turn % modes.len() == number && (turn / modes.len()).is_multiple_of(programs)
                    }
                    Share::Nothing => false,
                };
                if has(slow) {
                    trials.push(trial(&program, (number, mode), setting).with_ignored_flag(!has(quick)));
                }
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn shares(program: &Program, setting: &Setting) -> (Share, Share) {
    let other_host = if setting.runner == Runner::Plugin { "embedded-only" } else { "dotnet-only" };
    let is_heavy = HEAVY_ALLOCATORS.contains(&program.name.as_str());
    match setting.name {
        _ if program.group == other_host => (Share::Nothing, Share::Nothing),
        _ if setting.backend() == Backend::Cranelift && !cfg!(feature = "cranelift") => {
            (Share::Nothing, Share::Nothing)
        }
        name if program.name == TOO_HEAVY_FOR_GC_STRESS && name.ends_with("_gc") => (Share::Nothing, Share::Nothing),
        AARCH64_MAIN if program.group == "library" => (Share::Nothing, ONE_MODE),
        "aarch64_jit" if program.group == "library" => (ONE_MODE, setting.slow),
        AARCH64_MAIN => (setting.quick, setting.slow),
        "cranelift" if is_heavy => (ONE_MODE, setting.slow),
        name if is_heavy && name.ends_with("_gc") && setting.is_emulated() => (Share::Nothing, Share::Nothing),
        name if is_heavy && name.ends_with("_gc") => (Share::Nothing, ONE_MODE),
        _ => (setting.quick, setting.slow),
    }
}

fn trial(program: &Program, (mode_number, mode): (usize, &'static str), setting: &'static Setting) -> Trial {
    let name = format!("{}::{}::{mode}::{}", program.group, program.name, setting.name);
    let (program, mix) = (program.clone(), compiled_in_mix(program, mode_number));
    Trial::test(name, move || Ok(check(&program, mode, setting, mix).map_err(|error| format!("{error:#}"))?))
}

/// A program that is written for the mix has two sides. The others are divided by the first letter of each method.
fn compiled_in_mix(program: &Program, turn: usize) -> &'static str {
    match turn % 2 {
        _ if program.name.starts_with("mixed_") => "*[Left]:*",
        0 => "A* C* E* G* I* K* M* O* Q* S* U* W* Y* get_*",
        _ => "B* D* F* H* J* L* N* P* R* T* V* X* Z* .ctor",
    }
}

fn check(program: &Program, mode: &str, setting: &Setting, mix: &str) -> Result<()> {
    let (&Setting { runner, configure, .. }, backend) = (setting, setting.backend());
    let log = tempfile::NamedTempFile::new()?;
    let (host, switches): (_, &[_]) = match runner {
        Runner::Plugin => ("dotnet", &[("THRU_METHODS", "all")]),
        Runner::Jit => ("embedded", &[("THRU_TIER", "jit")]),
        Runner::Interp => ("embedded", &[("THRU_TIER", "interp")]),
        Runner::Tiered => ("embedded", &[("THRU_TIER", "tiered")]),
        Runner::Mixed => ("embedded", &[("THRU_TIER", "tiered"), ("THRU_METHODS", mix)]),
    };
    let mut thru = if setting.is_emulated() { under_qemu()? } else { on_host(host) };
    thru.arg(program.compile(&SDK)?).envs(switches.iter().copied());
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
