//! The embedded runtime beside .NET: the kernels in each tier, and whole programs.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use xtask::{Source, project_path, run_tool};

use crate::kernels::Selection;
use crate::markdown::Table;
use crate::runtimes::{CRANELIFT, Compiler, Runtimes, Tier, decline, peak_mebibytes};
use crate::samples::{Samples, interleaved};

/// What `Trace.cs` must print.
const FRAMES: (&str, usize) = ("Trace.Descend(", 10);
/// A process this short varies more, and costs little.
const HELLOS_IN_A_RUN: usize = 5;

pub fn measure(runtimes: &Runtimes, kernels: &Selection, runs: usize) -> Result<String> {
    check_traces(runtimes)?;
    let kernels = kernels.measure_embedded(runtimes, runs)?;
    let columns =
        [Compiler::RyuJit, Compiler::Embedded(Tier::Jit), Compiler::Embedded(Tier::Tiered), Compiler::Cranelift];
    let mut table = Table::new(["", "dotnet", Tier::Jit.name(), Tier::Tiered.name(), CRANELIFT]);
    for (name, runs) in [("Hello", runs * HELLOS_IN_A_RUN), ("Trees", runs)] {
        let measured = whole_program(runtimes, &compile(runtimes, name)?, &columns, runs);
        let (times, peaks) = measured.with_context(|| format!("in the program {name}"))?;
        let share = |column: &Samples| format!("{:.2}", column.best() / times[0].best());
        let mut add = |what: &str, cells: Vec<String>| table.add([format!("{name}, {what}")].into_iter().chain(cells));
        add("ms", times.iter().map(|column| column.with_spread(column.best())).collect());
        add("time over dotnet's", times.iter().map(share).collect());
        add("peak MiB", peaks.iter().map(|peak| format!("{peak:.1}")).collect());
    }
    Ok(format!("{kernels}\nWhole programs, from start to exit.\n\n{table}"))
}

fn compile(runtimes: &Runtimes, name: &str) -> Result<PathBuf> {
    runtimes.sdk.compile(name, &[Source::read(&project_path(&format!("benchmarks/programs/{name}.cs")))?])
}

/// A throw would be cheaper still if it kept no trace.
fn check_traces(runtimes: &Runtimes) -> Result<()> {
    let program = compile(runtimes, "Trace")?;
    for compiler in Tier::ALL.map(Compiler::Embedded).into_iter().chain([Compiler::Cranelift]) {
        let trace = run_tool(&mut runtimes.command(&compiler, &program)?.0)?;
        let (frame, count) = FRAMES;
        ensure!(trace.matches(frame).count() == count, "with {compiler:?}, a trace lacks frames:\n{trace}");
    }
    Ok(())
}

/// The milliseconds and the peak MiB of each column. The first column is stock .NET.
fn whole_program(
    runtimes: &Runtimes,
    program: &Path,
    columns: &[Compiler],
    runs: usize,
) -> Result<(Vec<Samples>, Vec<f64>)> {
    let (mut times, mut expected) = (vec![Samples::default(); columns.len()], None);
    for column in interleaved(runs, columns.len()) {
        let (mut command, log) = runtimes.command(&columns[column], program)?;
        let start = Instant::now();
        let output = run_tool(&mut command)?;
        times[column].add(start.elapsed().as_secs_f64() * 1000.0);
        let expected = expected.get_or_insert_with(|| output.clone());
        ensure!(output == *expected, "{:?} printed {output:?}, and .NET {expected:?}", columns[column]);
        for line in log.lines()? {
            if let Some(reason) = decline(&line).filter(|reason| !reason.contains("localloc")) {
                bail!("ThruJIT declined {}: {reason}", line.method);
            }
        }
    }
    let peak = |column| {
        let (mut command, _log) = runtimes.command(column, program)?;
        final_peak(command.arg("stay"))
    };
    Ok((times, columns.iter().map(peak).collect::<Result<_>>()?))
}

/// For a program that prints one line when its work is done, and stays.
fn final_peak(command: &mut Command) -> Result<f64> {
    let mut process = command.stdout(Stdio::piped()).spawn()?;
    let printed = BufReader::new(process.stdout.as_mut().expect("it is piped")).read_line(&mut String::new());
    let peak = peak_mebibytes(process.id());
    process.kill().and_then(|()| process.wait())?;
    ensure!(printed? > 0, "the program printed nothing");
    peak.context("the program did not stay")
}
