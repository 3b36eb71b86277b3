//! The `thru` command.
#![forbid(unsafe_code)]

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use clap::Parser;
use coreclr::{Install, PrivateRoot};
use disasm::{Job, printable};
use jit::Config;
use jit::pattern::Patterns;
use jitdiff::{Host, Request, Sample, Survey, Target, TaxRequest, environment_switches, refuse_launcher};
use thrujit_cli::finish;

const EXAMPLES: &str = "Examples:
  thru demo                           See write-through at work
  thru run App.dll --port 8080        Run a program
  THRU_EH=off thru run App.dll        The same without write-through
  thru tax App.dll                    Find the loops that pay for a handler
  thru disasm App.dll Cart:Sum        List one method
  eval \"$(thru env)\"; dotnet test     Put the `dotnet` command under the plug-in";

const RUN_EXAMPLES: &str = "Examples:
  thru run App.dll --port 8080                      The arguments after the assembly are the program's
  THRU_LOG=log.jsonl thru run App.dll               Record which methods ThruJIT compiled
  DOTNET_JitDisasm=Cart:Sum thru run App.dll        List a method as it is compiled";

const DISASM_EXAMPLES: &str = "Examples:
  thru disasm App.dll Cart:Sum                      One method
  thru disasm App.dll 'Cart:*' --show source,il     A class, with its source lines and IL
  DOTNET_JitDump=Sum thru disasm App.dll Cart:Sum   With each phase and each allocation decision";

const TAX_EXAMPLES: &str = "Examples:
  thru tax bin/Release/net10.0/App.dll              One assembly. Its PDB gives the names and lines
  thru tax bin/Release/net10.0 --top 50             With its dependencies";

/// Runs and lists .NET code that ThruJIT compiles
#[derive(Parser)]
#[command(name = "thru", version, after_help = EXAMPLES)]
enum Action {
    /// Run a program
    #[command(after_help = RUN_EXAMPLES)]
    Run {
        /// [default: dotnet on x86-64 with .NET 10, else embedded]
        #[arg(long)]
        host: Option<Host>,
        /// The program's assembly, and then its arguments
        #[arg(required = true, trailing_var_arg = true, value_names = ["APP.dll", "ARGS"], num_args = 1..)]
        command: Vec<OsString>,
    },
    /// Print the code for an assembly's methods, without running any
    #[command(after_help = DISASM_EXAMPLES)]
    Disasm(Disasm),
    /// Find the methods whose loops pay for a handler under RyuJIT, worst first
    #[command(long_about = None, after_help = TAX_EXAMPLES)]
    Tax(TaxRequest),
    /// Print the shell exports after which `dotnet` runs under the plug-in
    Env,
    /// Show what write-through does to the built-in sample, and run that with and without it. It needs no .NET
    Demo,
}

#[derive(clap::Args)]
struct Disasm {
    /// Whose type loader serves the compiler
    #[arg(long, default_value = "embedded")]
    host: Host,
    #[arg(long, default_value = "x86_64")]
    target: Target,
    /// A folder with dependencies that are not beside the assembly
    #[arg(long, value_name = "DIR")]
    reference: Vec<PathBuf>,
    /// Add to the listings: a comma list of il, source, bytes, eh, unwind and gc
    #[arg(long, value_name = "EXTRAS")]
    show: Option<String>,
    assembly: PathBuf,
    /// The methods to list [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
}

fn main() -> ExitCode {
    let result = match Action::parse() {
        Action::Run { host, command } => run(host, Path::new(&command[0]), &command[1..]),
        Action::Disasm(request) => disassemble(request),
        Action::Tax(request) => jitdiff::tax(&request, &mut anstream::stdout()),
        Action::Env => print_exports(),
        Action::Demo => demonstrate(),
    };
    finish("thru", result)
}

/// Becomes the program, so that its streams, signals and exit code are its own.
fn run(host: Option<Host>, app: &Path, arguments: &[OsString]) -> Result<()> {
    let config = Config::from_env()?;
    if let Some(log) = &config.log {
        append_to(log).context("THRU_LOG")?;
    }
    ensure!(
        app.metadata().with_context(|| format!("cannot read {}", app.display()))?.is_file(),
        "{} is not a file",
        app.display()
    );
    refuse_launcher(app)?;
    match host.unwrap_or_else(|| if Install::for_plugin().is_ok() { Host::Dotnet } else { Host::Embedded }) {
        Host::Dotnet => {
            config.native_only()?;
            let root = PrivateRoot::of(&Install::for_plugin()?)?;
            let mut dotnet = root.run(app);
            let error = dotnet.args(arguments).exec();
            Err(error).with_context(|| format!("cannot start {}", dotnet.get_program().display()))
        }
        Host::Embedded => std::process::exit(embedded::run(app, arguments, config)?),
    }
}

fn demonstrate() -> Result<()> {
    let mut out = anstream::stdout();
    out.write_all(&jitdiff::run(&Request::default())?.text)?;
    let sample = Sample::unpack()?;
    for (mode, title) in [("off", "without"), ("lazy", "with")] {
        writeln!(out, "\nThe sample on the embedded runtime, {title} write-through (THRU_EH={mode}):")?;
        let mut thru = Command::new(env::current_exe()?);
        thru.args(["run", "--host", "embedded"]).arg(sample.path()).env("THRU_EH", mode).env("THRU_TIER", "jit");
        let status = thru.status().context("cannot start the sample")?;
        ensure!(status.success(), "the sample ended with {status}");
    }
    Ok(())
}

fn disassemble(Disasm { host, target, reference, show, assembly, patterns }: Disasm) -> Result<()> {
    let (config, patterns) = (Config::from_env()?.native_only()?, Patterns::parse(&patterns.join(" ")));
    let switches = environment_switches().into_iter().chain(show.map(|extras| format!("THRU_SHOW={extras}")));
    let job =
        Job { sides: vec![switches.collect()], listings: true, diffable: config.disasm_diffable, ..Job::default() };
    let mut out: Box<dyn Write> = match &config.stdout_file {
        Some(path) => Box::new(append_to(path)?),
        None => Box::new(io::stdout()),
    };
    let (mut listed, mut skipped) = (0, 0);
    Survey::new(host.compiler(target, &job, &reference)?, &job, &[assembly], &patterns)?.run(|_, methods| {
        for record in methods.into_iter().map(|found| found.record) {
            match record.outcome {
                Ok(sides) => {
                    listed += 1;
                    write!(out, "{}{}", sides[0].dump, sides[0].listing)?;
                }
                Err(refusal) => {
                    skipped += 1;
                    eprintln!("note: skipped {}: {}", printable(&record.method), printable(&refusal.reason));
                }
            }
        }
        Ok(())
    })?;
    ensure!(listed > 0 || skipped == 0, "no selected method could be compiled");
    Ok(())
}

fn print_exports() -> Result<()> {
    Config::from_env()?.native_only()?;
    let root = PrivateRoot::of(&Install::for_plugin()?)?;
    let folder = root.export()?.to_str().context("the cache folder's path is not UTF-8: set XDG_CACHE_HOME")?;
    let quoted = format!("'{}'", folder.replace('\'', r"'\''"));
    Ok(writeln!(io::stdout(), "export DOTNET_ROOT={quoted}\nexport PATH={quoted}:\"$PATH\"")?)
}

fn append_to(path: &Path) -> Result<File> {
    File::options().append(true).create(true).open(path).with_context(|| format!("cannot write {}", path.display()))
}
