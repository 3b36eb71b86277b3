//! One process of the C# driver. `driver/Driver.cs` describes the commands.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use disasm::{Body, Record};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

/// Far above what the largest real method takes, on a loaded machine and in a debug build.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Worker {
    process: Child,
    answers: Receiver<Vec<String>>,
    stderr: File,
    loaded: Option<PathBuf>,
    /// Where RyuJIT prints for the plug-in to read. It must outlast the process.
    _listings: Option<NamedTempFile>,
}

#[derive(Deserialize)]
pub(crate) struct Attempt {
    /// The instantiations that the runtime accepted. One that it had compiled before has no record.
    pub prepared: usize,
    pub failures: Vec<String>,
    #[serde(skip)]
    pub records: Vec<Record>,
}

impl Worker {
    pub fn start(mut driver: Command, listings: Option<NamedTempFile>) -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        driver.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut process = driver.spawn().with_context(|| format!("cannot start {}", driver.get_program().display()))?;
        let stdout = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            let mut answer = Vec::new();
            for line in stdout.lines().map_while(Result::ok) {
                if !line.is_empty() {
                    answer.push(line);
                } else if sender.send(std::mem::take(&mut answer)).is_err() {
                    break;
                }
            }
        });
        Ok(Self { process, answers, stderr, loaded: None, _listings: listings })
    }

    /// The assembly's simple name, or why the file cannot be compiled.
    pub fn load(&mut self, path: &Path) -> Result<Result<String, String>> {
        let hex: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("{byte:02x}")).collect();
        let answer = self.ask(&format!("load {hex}")).map_err(|error| anyhow!("{error}\n{}", self.messages()))?;
        let name: Result<String, String> = parse(&answer.concat())?;
        self.loaded = name.is_ok().then(|| path.to_owned());
        Ok(name)
    }

    pub fn has_loaded(&self, path: &Path) -> bool {
        self.loaded.as_deref() == Some(path)
    }

    pub fn list(&mut self) -> Result<Vec<Body>> {
        self.ask("list")?.iter().map(|line| parse(line)).collect()
    }

    pub fn compile(&mut self, body: &Body) -> Result<Attempt> {
        let answer = self.ask(&format!("compile {} {}", body.token, serde_json::to_string(&body.source)?))?;
        let (attempt, records) = answer.split_first().context("the driver gave an empty answer")?;
        Ok(Attempt { records: records.iter().map(|line| parse(line)).collect::<Result<_>>()?, ..parse(attempt)? })
    }

    fn ask(&mut self, command: &str) -> Result<Vec<String>> {
        // If the process is gone, the wait below says how it ended.
        let _ = self.process.stdin.as_ref().expect("stdin is piped").write_all(format!("{command}\n").as_bytes());
        match self.answers.recv_timeout(PATIENCE) {
            Ok(answer) => Ok(answer),
            Err(RecvTimeoutError::Timeout) => bail!("the driver gave no answer in {} s", PATIENCE.as_secs()),
            Err(RecvTimeoutError::Disconnected) => bail!("the driver ended with {}", self.process.wait()?),
        }
    }

    fn messages(&mut self) -> String {
        let mut bytes = Vec::new();
        let _ = self.stderr.rewind().and_then(|()| self.stderr.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).lines().take(8).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    serde_json::from_str(line).with_context(|| format!("the driver's answer is garbled: {line:.200}"))
}
