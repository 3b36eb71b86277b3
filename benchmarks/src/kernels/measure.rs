//! Running the kernels in one process, and checking who compiled them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use jit::log::LogLine;
use jit::{Backend, Config};
use xtask::run_tool;

use super::backends::CompileTimes;
use super::source::{Kernel, sources};
use crate::runtimes::{CRANELIFT, Compiler, Runtimes, Tier, decline};

pub const STOCK: &str = "ryujit";
pub const NOISE: &str = "noise";
pub const DEFAULT: &str = "default";
pub const STOCK_TWIN: &str = "ryujit-twin";
pub const OUR_TWIN: &str = "thru-twin";
const ASSEMBLY: &str = "Kernels";
/// As the log names it.
const INTERPRETER: &str = "interpreter";

#[derive(Clone, Debug)]
pub struct Column {
    pub name: &'static str,
    pub on_twin: bool,
    pub compiler: Compiler,
}

impl Column {
    pub fn all(kernels: &[Kernel]) -> Vec<Self> {
        let column = |name, compiler| Self { name, on_twin: [STOCK_TWIN, OUR_TWIN].contains(&name), compiler };
        let mut columns =
            vec![column(STOCK, Compiler::RyuJit), column(NOISE, Compiler::RyuJit), column(DEFAULT, Compiler::DEFAULT)];
        for mode in Config::eh_modes() {
            let switches = vec![("THRU_METHODS", "eh".to_owned()), ("THRU_EH", mode.to_owned())];
            columns.push(column(mode, Compiler::ThruJit(switches)));
        }
        // A twin has no handler, so only its name selects it.
        let twins = kernels.iter().filter(|kernel| kernel.has_twin);
        let patterns: Vec<_> = twins.map(|kernel| format!("{ASSEMBLY}!{}:{}", kernel.class, kernel.method)).collect();
        columns.extend([column(STOCK_TWIN, Compiler::RyuJit), column(OUR_TWIN, Compiler::taking(&patterns.join(" ")))]);
        columns
    }

    /// Stock .NET, the plug-in with its default switches, each tier of the embedded runtime, and that with Cranelift.
    pub fn embedded() -> Vec<Self> {
        let tiers = Tier::ALL.map(|tier| (tier.name(), Compiler::Embedded(tier)));
        let columns = [(STOCK, Compiler::RyuJit), (DEFAULT, Compiler::DEFAULT)].into_iter().chain(tiers);
        let columns = columns.chain([(CRANELIFT, Compiler::Cranelift)]);
        columns.map(|(name, compiler)| Self { name, on_twin: false, compiler }).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub picoseconds: f64,
    pub checksum: i64,
    /// The default switches passed over the kernel's method.
    pub is_left_to_ryujit: bool,
}

pub struct Programs<'a> {
    runtimes: &'a Runtimes,
    with_handlers: PathBuf,
    twin: PathBuf,
}

impl<'a> Programs<'a> {
    pub fn compile(runtimes: &'a Runtimes) -> Result<Self> {
        let compile = |twin| runtimes.sdk.compile(ASSEMBLY, &sources(twin)?);
        Ok(Self { runtimes, with_handlers: compile(false)?, twin: compile(true)? })
    }

    /// The index and the sample of each of `kernels` that the column has.
    pub fn measure(
        &self,
        kernels: &[Kernel],
        column: &Column,
        times: &mut CompileTimes,
    ) -> Result<Vec<(usize, Sample)>> {
        let rows = kernels.iter().enumerate().filter(|(_, kernel)| kernel.has_twin || !column.on_twin);
        let program = if column.on_twin { &self.twin } else { &self.with_handlers };
        let (mut command, log) = self.runtimes.command(&column.compiler, program)?;
        let output = run_tool(command.args(rows.clone().map(|(_, kernel)| &kernel.name)))?;
        let mut log = log.lines()?;
        times.add(&column.compiler, &log);
        let (native, rows): (Vec<_>, Vec<_>) = rows.partition(|(_, kernel)| is_beyond_cranelift(&log, kernel));
        log.retain(|line| !native.iter().any(|(_, kernel)| kernel.is_own_method(&line.method)));

        let mut samples = Vec::new();
        for (row, kernel) in rows {
            let line = output.lines().find_map(|line| line.strip_prefix(&kernel.name)?.strip_prefix(' '));
            let (time, checksum) = line
                .and_then(|line| line.split_once(' '))
                .with_context(|| format!("the harness printed {output:?}"))?;
            let is_left_to_ryujit = match column.compiler {
                Compiler::RyuJit => false,
                Compiler::Embedded(Tier::Interpreter) => {
                    ensure!(is_only_interpreted(&log, kernel), "{} was not left to the interpreter", kernel.name);
                    false
                }
                _ => !is_taken(&log, kernel, column)?,
            };
            samples.push((row, Sample { picoseconds: time.parse()?, checksum: checksum.parse()?, is_left_to_ryujit }));
        }
        Ok(samples)
    }
}

/// A method with `localloc` goes to the native back end, so its time would not be Cranelift's.
fn is_beyond_cranelift(log: &[LogLine], kernel: &Kernel) -> bool {
    let requests = log.iter().filter(|line| line.backend == CRANELIFT && kernel.is_own_method(&line.method));
    requests.filter_map(decline).any(|reason| reason.contains("localloc"))
}

fn is_only_interpreted(log: &[LogLine], kernel: &Kernel) -> bool {
    log.iter().all(|line| line.backend == INTERPRETER) && log.iter().any(|line| kernel.is_own_method(&line.method))
}

/// Whether ThruJIT compiled the kernel. Only the default switches may pass over a method of the program, and never a loop.
fn is_taken(log: &[LogLine], kernel: &Kernel, column: &Column) -> Result<bool> {
    let may_pass_over = column.compiler == Compiler::DEFAULT;
    // On-stack replacement only continues RyuJIT's code, and says nothing of the method's next call.
    let requests = log.iter().filter(|line| line.assembly == ASSEMBLY && !line.tier.ends_with("OSR"));
    let backend = if column.compiler == Compiler::Cranelift { CRANELIFT } else { Backend::Native.name() };
    let requests = requests.filter(|line| line.backend == backend);
    let last: BTreeMap<_, _> = requests.map(|line| (&line.method, decline(line))).collect();
    for (method, reason) in &last {
        if let Some(reason) = reason.filter(|reason| !(may_pass_over && reason.starts_with("no gain"))) {
            bail!("ThruJIT declined {method}: {reason}");
        }
    }
    let is_taken = last.iter().any(|(method, reason)| reason.is_none() && kernel.is_own_method(method));
    ensure!(is_taken || may_pass_over && kernel.group() != "loop", "ThruJIT did not compile {}", kernel.name);
    Ok(is_taken)
}

#[cfg(test)]
mod tests {
    use jit::log::Outcome;

    use super::*;

    fn kernel(name: &str) -> Kernel {
        Kernel { name: name.into(), class: "Kernels", method: "Sum".into(), has_twin: true }
    }

    /// The reason for a decline is empty if the method was compiled.
    fn line(method: &str, reason: &str, backend: &str) -> LogLine {
        LogLine {
            method: format!("Kernels:{method}():long"),
            assembly: ASSEMBLY.into(),
            outcome: match reason {
                "" => Outcome::Compiled { code_bytes: 1 },
                _ => Outcome::Declined { reason: reason.into() },
            },
            tier: "Tier1".into(),
            backend: backend.into(),
            eh_clauses: 1,
            il_bytes: 1,
            micros: 1,
        }
    }

    fn check(name: &str, column: &str, lines: &[(&str, &str)]) -> Option<bool> {
        let column = Column::all(&[]).into_iter().find(|other| other.name == column).unwrap();
        let log: Vec<_> = lines.iter().map(|(method, reason)| line(method, reason, "native")).collect();
        is_taken(&log, &kernel(name), &column).ok()
    }

    #[test]
    fn a_kernel_in_the_wrong_tier_is_refused() {
        let (kernel, tiered) = (kernel("loop_sum"), &Column::embedded()[3]);
        let verdicts = |log: &[LogLine]| (is_taken(log, &kernel, tiered).is_ok(), is_only_interpreted(log, &kernel));
        let interpreted = || line("Sum", "", INTERPRETER);
        assert_eq!(verdicts(&[interpreted()]), (false, true));
        assert_eq!(verdicts(&[interpreted(), line("Sum", "", "native")]), (true, false));
        assert_eq!(verdicts(&[line("Sum", "unsupported", "native"), interpreted()]), (false, false));
        assert_eq!(verdicts(&[]), (false, false));
    }

    #[test]
    fn a_kernel_that_fell_back_is_refused() {
        for column in ["lazy", DEFAULT] {
            let check = |lines| check("loop_sum", column, lines);
            assert_eq!(check(&[("Sum", "no gain"), ("Sum", "")]), Some(true));
            assert_eq!(check(&[("Sum", ""), ("Sum", "no gain")]), None);
            assert_eq!(check(&[("Sum", ""), ("Callee", "unsupported")]), None);
            assert_eq!(check(&[("Summary", "")]), None);
            assert_eq!(check(&[]), None);
        }
    }

    #[test]
    fn only_the_default_may_leave_a_kernel_to_ryujit() {
        assert_eq!(check("real_sum", DEFAULT, &[]), Some(false));
        assert_eq!(check("real_sum", DEFAULT, &[("Sum", "no gain: it has no loop")]), Some(false));
        assert_eq!(check("real_sum", DEFAULT, &[("Sum", "unsupported")]), None);
        assert_eq!(check("real_sum", "lazy", &[]), None);
    }

    #[test]
    fn only_localloc_in_its_own_method_takes_a_kernel_from_cranelift() {
        let is_beyond = |method, reason| is_beyond_cranelift(&[line(method, reason, CRANELIFT)], &kernel("real_sum"));
        assert!(is_beyond("Sum", "unsupported: localloc"));
        assert!(!is_beyond("Sum", "") && !is_beyond("Sum", "internal error"));
        assert!(!is_beyond("Other", "unsupported: localloc"));
    }
}
