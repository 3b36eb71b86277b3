//! Running the commands as a user would, and reading their log.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::Deserialize;
use xtask::{Sdk, Source, clear_switches, project_path};

/// Wrong code can loop for ever.
const TIME_LIMIT: Duration = Duration::from_secs(300);

pub static SDK: LazyLock<Sdk> = LazyLock::new(|| Sdk::find_or_fetch().unwrap_or_else(|error| panic!("{error:#}")));

/// A command that sees the SDK's install, and none of the caller's switches.
pub fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    clear_switches(&mut command);
    command.env("DOTNET_ROOT", SDK.install().root()).env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    command.stdin(Stdio::null());
    command
}

pub fn thru() -> Command {
    command(env!("CARGO_BIN_EXE_thru"))
}

#[derive(Debug)]
pub struct Outcome {
    /// As a shell reports it: 128 plus the signal, if one ended the process.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Has a second thread force compacting collections for as long as the program runs.
pub fn force_collections(command: &mut Command) -> &mut Command {
    static COLLECTOR: LazyLock<PathBuf> = LazyLock::new(|| {
        let source = Source::read(&project_path("tests/fixtures/Collector.cs")).unwrap();
        SDK.compile_with("Collector", &[source], &["-target:library"]).unwrap()
    });
    command.env("DOTNET_STARTUP_HOOKS", &*COLLECTOR).env("DOTNET_GCgen0size", "10000").env("DOTNET_gcConcurrent", "0")
}

pub fn run(command: &mut Command) -> Outcome {
    run_within(command, TIME_LIMIT)
}

pub fn run_within(command: &mut Command, limit: Duration) -> Outcome {
    let streams = [(); 2].map(|()| tempfile::tempfile().unwrap());
    let mut child =
        command.stdout(streams[0].try_clone().unwrap()).stderr(streams[1].try_clone().unwrap()).spawn().unwrap();
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait().unwrap() {
            break status;
        }
        if start.elapsed() > limit {
            child.kill().unwrap();
        }
        thread::sleep(Duration::from_millis(5));
    };
    let [stdout, stderr] = streams.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Outcome { code: status.code().or(status.signal().map(|signal| 128 + signal)).unwrap(), stdout, stderr }
}

#[derive(Debug, Deserialize)]
pub struct LogLine {
    pub assembly: String,
    pub method: String,
    pub outcome: String,
    #[serde(default)]
    pub reason: String,
}

/// The last line for each method, since that is the one that counts.
pub fn read_log(path: &Path) -> Vec<LogLine> {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str::<LogLine>(line).unwrap());
    let last: BTreeMap<_, _> = lines.map(|line| ((line.assembly.clone(), line.method.clone()), line)).collect();
    last.into_values().collect()
}
