//! Compiling generated methods into a program, and running that.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use xtask::{EmulatedRuntime, Sdk, Source};

use crate::settings::{Host, Setting};
use crate::{Language, Method};

/// For one method, on a loaded machine. Wrong code can loop for ever.
const PATIENCE: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(10);

/// A checksum, or what went wrong in its place.
pub type Outcome = Result<String, String>;

/// The tools that run programs.
pub struct Bench {
    sdk: Sdk,
    support: PathBuf,
    /// The folder of a runtime that is fit to be the reference.
    dotnet: PathBuf,
    thru: PathBuf,
    emulated: Option<EmulatedRuntime>,
}

pub(crate) struct Program {
    folder: TempDir,
    methods: usize,
}

impl Bench {
    /// Without `emulated` it cannot run the settings for AArch64.
    pub fn new(thru: &Path, emulated: Option<EmulatedRuntime>) -> Result<Self> {
        let sdk = Sdk::find_or_fetch()?;
        let source = Source { name: "Support.cs".to_owned(), text: include_str!("../Support.cs").to_owned() };
        let support = sdk.compile_with("Support", &[source], &["-target:library"])?;
        Ok(Self { sdk, support, dotnet: xtask::reference_runtime()?, thru: thru.to_owned(), emulated })
    }

    pub(crate) fn compile(&self, language: Language, methods: &[Method]) -> Result<Program> {
        let folder = tempfile::tempdir()?;
        let reference = format!("-r:{}", self.support.display());
        self.sdk.compile_in(folder.path(), "Fuzz", &[language.source(methods)], &["-warn:0", &reference])?;
        fs::copy(&self.support, folder.path().join("Support.dll"))?;
        Ok(Program { folder, methods: methods.len() })
    }

    /// One outcome for each method. A process that dies costs only the method that it was in.
    pub(crate) fn run(&self, program: &Program, setting: &Setting) -> Result<Vec<Outcome>> {
        let log = tempfile::NamedTempFile::new()?;
        let mut outcomes: Vec<Outcome> = Vec::new();
        while outcomes.len() < program.methods {
            let mut command = self.command(setting)?;
            command
                .arg(program.folder.path().join("Fuzz.dll"))
                .arg(outcomes.len().to_string())
                .env("THRU_LOG", log.path());
            let (lines, ending) = run_while_it_prints(&mut command)?;
            outcomes.extend(lines.lines().map(|line| Ok(line.to_owned())));
            if outcomes.len() < program.methods {
                outcomes.push(Err(ending));
            }
        }
        ensure!(outcomes.len() == program.methods, "{} printed more than its checksums", setting.name);
        if setting.host != Host::Reference {
            check_log(&fs::read_to_string(log.path())?, &mut outcomes)?;
        }
        Ok(outcomes)
    }

    fn command(&self, setting: &Setting) -> Result<Command> {
        let (program, arguments) = match setting.host {
            Host::Reference => (self.dotnet.join("dotnet"), Vec::new()),
            Host::Plugin => (self.thru.clone(), vec!["run".into(), "--host=dotnet".into()]),
            Host::Embedded => (self.thru.clone(), vec!["run".into(), "--host=embedded".into()]),
            Host::Emulated => {
                let EmulatedRuntime { qemu, arguments } =
                    self.emulated.clone().context("there is no runtime for AArch64")?;
                (qemu, arguments)
            }
        };
        let mut command = Command::new(program);
        xtask::clear_switches(&mut command);
        command.envs((setting.host == Host::Plugin).then_some(("THRU_METHODS", "Fuzz!* Support!*")));
        command.args(arguments).env("DOTNET_ROOT", &self.dotnet);
        command.envs(setting.switches.split(' ').filter_map(|switch| switch.split_once('=')));
        Ok(command)
    }
}

/// Gives the whole lines that it printed, and how it ended.
fn run_while_it_prints(command: &mut Command) -> Result<(String, String)> {
    let folder = tempfile::tempdir()?;
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.path().join(name));
    command.stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let mut process = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let (mut printed, mut since) = (0, Instant::now());
    let ending = loop {
        if let Some(status) = process.try_wait()? {
            break format!(
                "{status}: {}",
                String::from_utf8_lossy(&fs::read(&stderr)?).lines().next().unwrap_or_default()
            );
        }
        let length = stdout.metadata()?.len();
        if std::mem::replace(&mut printed, length) != length {
            since = Instant::now();
        } else if since.elapsed() > PATIENCE {
            process.kill().and_then(|()| process.wait())?;
            break format!("no result in {} s", PATIENCE.as_secs());
        }
        thread::sleep(POLL);
    };
    let mut lines = String::from_utf8_lossy(&fs::read(stdout)?).into_owned();
    lines.truncate(lines.rfind('\n').map_or(0, |last| last + 1));
    Ok((lines, ending))
}

/// RyuJIT or the interpreter would give the right checksum for a method that was declined.
fn check_log(log: &str, outcomes: &mut [Outcome]) -> Result<()> {
    let mut is_logged = vec![false; outcomes.len()];
    for line in log.lines() {
        let line: Value = serde_json::from_str(line)?;
        let name = line["method"].as_str().unwrap_or_default();
        let number = name.strip_prefix("Generated:M").and_then(|rest| rest.split('(').next()?.parse::<usize>().ok());
        match (number, line["reason"].as_str()) {
            (Some(number), Some(reason)) => outcomes[number] = Err(format!("declined: {reason}")),
            (Some(number), None) => is_logged[number] = true,
            (None, reason) => ensure!(reason.is_none(), "ThruJIT declined {name}: {}", reason.unwrap_or_default()),
        }
    }
    let missing = outcomes.iter_mut().zip(is_logged).filter(|(outcome, is_logged)| outcome.is_ok() && !is_logged);
    missing.for_each(|(outcome, _)| *outcome = Err("ThruJIT was not asked for it".to_owned()));
    Ok(())
}
