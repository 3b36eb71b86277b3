//! Whole programs: a web server under load, and the C# compiler.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use xtask::{Source, project_path, run_tool};

use crate::markdown::Table;
use crate::runtimes::{ASPNET, AspNetProgram, Compiler, ProcessLog, RUNTIME, Runtimes};
use crate::samples::{Samples, interleaved};

const POST_JSON: &str = r#"wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = '{"name":"order","values":[1,2,3,4]}'
"#;
const ROSLYN_FLAGS: &str = "-nologo -noconfig -deterministic -optimize+ -unsafe+ -t:library -out:Out.dll";
const ROSLYN_FOLDERS: [&str; 3] = ["benchmarks/kernels", "hosts/coreclr/launcher/driver", "jitdiff/sample"];

pub fn kestrel(runtimes: &Runtimes, runs: usize, warm_up: u8) -> Result<String> {
    let references = runtimes.sdk.references(ASPNET)?;
    let flags: Vec<&str> = references.iter().map(String::as_str).collect();
    let source = Source::read(&project_path("tests/fixtures/Server.cs"))?;
    let program = AspNetProgram::copy(&runtimes.sdk.compile_with("Server", &[source], &flags)?)?;
    let (wrk, script) = (xtask::wrk()?, program.folder.path().join("post.lua"));
    fs::write(&script, POST_JSON)?;

    let table = compare(["plaintext, µs a request", "JSON, µs a request"], runs, |compiler| {
        let (mut command, log) = runtimes.command(compiler, &program.path)?;
        let server = Server::start(command.current_dir(&program.folder))?;
        let plaintext = |seconds| load(&wrk, server.port, "plaintext/1", None, seconds);
        let json = |seconds| load(&wrk, server.port, "json", Some(&script), seconds);
        // Together, since a method that runs for the first time delays the tiering of all others.
        thread::scope(|scope| {
            let other = scope.spawn(|| plaintext(warm_up));
            json(warm_up).and(other.join().expect("loading does not panic"))
        })?;
        Ok(([plaintext(1)?, json(1)?], log))
    })?;
    Ok(format!("The best of {runs} processes, each after {warm_up} s of load. {table}"))
}

pub fn roslyn(runtimes: &Runtimes, runs: usize) -> Result<String> {
    let mut sources: Vec<PathBuf> = Vec::new();
    for folder in ROSLYN_FOLDERS {
        for entry in fs::read_dir(project_path(folder))? {
            sources.push(entry?.path());
        }
    }
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cs"));
    sources.sort();
    let (references, folder) = (runtimes.sdk.references(RUNTIME)?, tempfile::tempdir()?);

    let mut expected = None;
    let table = compare(["a compilation, s"], runs, |compiler| {
        let (mut command, log) = runtimes.command(compiler, &runtimes.sdk.path("Roslyn/bincore/csc.dll"))?;
        command.args(ROSLYN_FLAGS.split(' ')).args(&references).args(&sources).current_dir(&folder);
        let start = Instant::now();
        run_tool(&mut command)?;
        let seconds = start.elapsed().as_secs_f64();

        let output = folder.path().join("Out.dll");
        let bytes = fs::read(&output)?;
        fs::remove_file(output)?;
        ensure!(*expected.get_or_insert_with(|| bytes.clone()) == bytes, "Roslyn wrote other bytes than on stock .NET");
        Ok(([seconds], log))
    })?;
    Ok(format!("The best of {runs} processes, from start to exit. {table}"))
}

/// `measure` runs one process, and returns a time for each of `rows`.
fn compare<const ROWS: usize>(
    rows: [&str; ROWS],
    runs: usize,
    mut measure: impl FnMut(&Compiler) -> Result<([f64; ROWS], ProcessLog)>,
) -> Result<String> {
    let names = ["ryujit", "noise", "default", "eh"];
    let compilers = [Compiler::RyuJit, Compiler::RyuJit, Compiler::DEFAULT, Compiler::taking("eh")];
    let mut times = rows.map(|_| names.map(|_| Samples::default()));
    let mut compiled = names.map(|_| Samples::default());
    for column in interleaved(runs, names.len()) {
        let context = || format!("in the column {}", names[column]);
        let (measured, log) = measure(&compilers[column]).with_context(context)?;
        let count = log.count_compiled().with_context(context)?;
        ensure!(count > 0 || names[column] != "eh", "ThruJIT compiled no method with THRU_METHODS=eh");
        compiled[column].add(count as f64);
        times.iter_mut().zip(measured).for_each(|(row, time)| row[column].add(time));
    }

    let mut table = Table::new([""].into_iter().chain(names));
    for (name, [stock, others @ ..]) in rows.into_iter().zip(&times) {
        let cell = |column: &Samples| {
            let mark = if column.loses_to(stock, &others[0]) { ", a loss" } else { "" };
            column.with_spread(stock.best() / column.best()) + mark
        };
        table.add([name.to_owned(), stock.with_spread(stock.best())].into_iter().chain(others.iter().map(cell)));
    }
    let counts = compiled.iter().map(|counts| counts.median().to_string());
    table.add(["methods that ThruJIT compiled, median".to_owned()].into_iter().chain(counts));
    Ok(format!("RyuJIT's time, and then speed against it: above 1 is faster.\n\n{table}"))
}

/// `tests/fixtures/Server.cs`, listening on loopback until it is dropped.
struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
        let mut server = Self { process: command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, port: 0 };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().expect("it is piped")).read_line(&mut line)?;
        server.port = line.trim().parse().with_context(|| format!("the server printed {line:?} and no port"))?;
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It stops at the end of its input. Killing it could cut a line of the log short, so that is the last resort.
        drop(self.process.stdin.take());
        let start = Instant::now();
        while matches!(self.process.try_wait(), Ok(None)) && start.elapsed().as_secs() < 10 {
            thread::sleep(Duration::from_millis(10));
        }
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Loads the server, and returns the microseconds a request.
fn load(wrk: &Path, port: u16, route: &str, script: Option<&Path>, seconds: u8) -> Result<f64> {
    let mut command = Command::new(wrk);
    command.args(["--threads=1", "--connections=32", "--timeout=30s", &format!("--duration={seconds}s")]);
    if let Some(script) = script {
        command.arg("--script").arg(script);
    }
    let report = run_tool(command.arg(format!("http://127.0.0.1:{port}/{route}")))?;
    Ok(1e6 / requests_a_second(&report).with_context(|| format!("requests failed, or none was answered:\n{report}"))?)
}

fn requests_a_second(report: &str) -> Option<f64> {
    let has_failures = report.contains("Non-2xx") || report.contains("Socket errors");
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:")?.trim().parse().ok())?;
    (rate > 0.0 && !has_failures).then_some(rate)
}

#[cfg(test)]
mod tests {
    use super::requests_a_second;

    #[test]
    fn a_rate_with_failed_requests_does_not_count() {
        let rate = "Requests/sec:  51234.50\nTransfer/sec:      7.00MB\n";
        assert_eq!(requests_a_second(rate), Some(51234.5));
        assert_eq!(requests_a_second("Requests/sec:      0.00\n"), None);
        assert_eq!(requests_a_second(&format!("  Non-2xx or 3xx responses: 3\n{rate}")), None);
        assert_eq!(requests_a_second(&format!("  Socket errors: connect 0, read 1, write 0, timeout 0\n{rate}")), None);
    }
}
