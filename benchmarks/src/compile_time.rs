//! The time and memory that each compiler takes for the framework's methods with handlers.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use xtask::{Source, project_path, run_tool};

use crate::markdown::Table;
use crate::runtimes::{AspNetProgram, Compiler, ProcessLog, Runtimes, decline, framework_folders};
use crate::samples::{Samples, interleaved};

/// The argument of `Framework.cs`, and what it means.
const STATES: [(&str, &str); 2] = [("cold", "with type loading"), ("loaded", "types loaded before")];

#[derive(Default)]
struct Column {
    /// Seconds, by the key of a method.
    times: HashMap<String, Samples>,
    /// The same by ThruJIT's own clock.
    logged: HashMap<String, Samples>,
    peak_bytes: Samples,
}

pub fn measure(runtimes: &Runtimes, runs: usize) -> Result<String> {
    let files = ["benchmarks/compilation/Framework.cs", "hosts/coreclr/launcher/driver/Instantiations.cs"];
    let sources = files.into_iter().map(|file| Source::read(&project_path(file))).collect::<Result<Vec<_>>>()?;
    let program = AspNetProgram::copy(&runtimes.sdk.compile("Framework", &sources)?)?;
    let assemblies = assemblies(runtimes)?;

    let compilers = [Compiler::RyuJit, Compiler::taking("eh")];
    let mut states: [[Column; 2]; 2] = Default::default();
    for index in interleaved(runs, STATES.len() * compilers.len()) {
        let (state, side) = (index / compilers.len(), index % compilers.len());
        let (mut command, log) = runtimes.command(&compilers[side], &program.path)?;
        command.env("DOTNET_ReadyToRun", "0").env("DOTNET_TieredCompilation", "0");
        let output = run_tool(command.arg(STATES[state].0).args(&assemblies))?;
        states[state][side].add(&output, (compilers[side] != Compiler::RyuJit).then_some(&log))?;
    }

    let is_in_all = |key: &&String| {
        states.iter().flatten().all(|column| column.times.get(*key).is_some_and(|times| times.count() == runs))
    };
    let methods: Vec<&String> = states[0][0].times.keys().filter(is_in_all).collect();
    ensure!(!methods.is_empty(), "ThruJIT compiled no method of the framework");
    let total = |times: &HashMap<String, Samples>| methods.iter().map(|&key| times[key].best()).sum::<f64>();

    let mut table = Table::new(["", "RyuJIT", "ThruJIT", "ThruJIT over RyuJIT"]);
    let mut add = |name: String, stock: f64, ours: f64| {
        table.add([name].into_iter().chain([stock, ours, ours / stock].map(|value| format!("{value:.2}"))));
    };
    for ((_, state), [stock, ours]) in STATES.iter().zip(&states) {
        add(format!("{state}, s"), total(&stock.times), total(&ours.times));
    }
    let [stock, ours] = states[0].each_ref().map(|column| column.peak_bytes.best() / f64::from(1 << 20));
    add("peak resident size of the process, MiB".to_owned(), stock, ours);
    Ok(format!(
        "{} methods with handlers that both compilers compiled, of {} that RyuJIT did. \
         Each method counts with its best time in {runs} processes.\n\n{table}\n\
         ThruJIT's own `micros` add up to {:.2} s with type loading, and {:.2} s with types loaded before.\n",
        methods.len(),
        states[0][0].times.len(),
        total(&states[0][1].logged),
        total(&states[1][1].logged)
    ))
}

fn assemblies(runtimes: &Runtimes) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in framework_folders(runtimes.sdk.install())? {
        for entry in fs::read_dir(folder)? {
            files.push(entry?.path());
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "dll"));
    files.sort();
    Ok(files)
}

impl Column {
    /// With a log, a method counts only if the one line that it added says that ThruJIT compiled it.
    fn add(&mut self, output: &str, log: Option<&ProcessLog>) -> Result<()> {
        let mut compiled = HashMap::new();
        if let Some(log) = log {
            let mut start = 0;
            for (text, line) in fs::read_to_string(log.path())?.split_inclusive('\n').zip(log.lines()?) {
                if decline(&line).is_none() {
                    compiled.insert((start, start + text.len()), line.micros);
                }
                start += text.len();
            }
        }

        let mut lines = output.lines();
        self.peak_bytes.add(lines.next_back().context("the program printed nothing")?.parse()?);
        for line in lines {
            let [key, nanoseconds, start, end] = line.split(' ').collect::<Vec<_>>()[..] else {
                bail!("the program printed {line:?}");
            };
            if log.is_some() {
                let Some(&micros) = compiled.get(&(start.parse()?, end.parse()?)) else { continue };
                self.logged.entry(key.to_owned()).or_default().add(micros as f64 / 1e6);
            }
            self.times.entry(key.to_owned()).or_default().add(nanoseconds.parse::<f64>()? / 1e9);
        }
        Ok(())
    }
}
