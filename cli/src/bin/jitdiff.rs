//! The `jitdiff` command.
#![forbid(unsafe_code)]

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use jit::pattern::Patterns;
use jitdiff::Request;
use thrujit_cli::{Host, Target, finish};

const EXAMPLES: &str = "Examples:
  jitdiff                                   The built-in sample
  jitdiff App.dll --method Cart:Sum         One method, side by side
  jitdiff bin/ --out asm --json diff.json   A folder, with listings and figures";

/// Compares the code that ThruJIT emits under two sets of switches. It never runs its input
#[derive(Parser)]
#[command(name = "jitdiff", version, after_help = EXAMPLES)]
struct Arguments {
    #[arg(long, default_value = "embedded")]
    host: Host,
    #[arg(long, default_value = "x86_64")]
    target: Target,
    /// A switch for the baseline [default: THRU_EH=off]
    #[arg(long, value_name = "KEY=VALUE")]
    base: Vec<String>,
    /// A switch for the other side
    #[arg(long, value_name = "KEY=VALUE")]
    diff: Vec<String>,
    /// Compile only these methods, and show them side by side if they are few
    #[arg(long, value_name = "PATTERN")]
    method: Vec<String>,
    /// A folder with dependencies that are not beside the input
    #[arg(long, value_name = "DIR")]
    reference: Vec<PathBuf>,
    /// Write DIR/base/ASSEMBLY.dasm and DIR/diff/ASSEMBLY.dasm
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write the figures of each method
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[arg(value_name = "ASSEMBLY|DIR")]
    inputs: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let Arguments { host, target, base, diff, method, reference, out, json, inputs } = Arguments::parse();
    let request = Request {
        host,
        target,
        inputs,
        references: reference,
        patterns: Patterns::parse(&method.join(" ")),
        base,
        diff,
        out,
        json,
    };
    finish("jitdiff", jitdiff::run(request, &mut io::stdout()))
}
