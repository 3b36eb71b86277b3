//! The `jitdiff` command.
#![forbid(unsafe_code)]

use std::io::Write;
use std::process::ExitCode;

use anstream::eprintln;
use clap::Parser;
use thrujit_cli::finish;

/// 1 is an error, and 2 a bad command line.
const REGRESSION: u8 = 3;

const EXAMPLES: &str = "Examples:
  jitdiff                                   The built-in sample
  jitdiff App.dll --method Cart:Sum         One method, side by side
  jitdiff bin/ --html report                A folder, with a page to explore
  jitdiff App.dll --base ryujit             Against RyuJIT's own code
  jitdiff --base old/App.dll new/App.dll    Two builds
  jitdiff bin/ --out before                 Keep a run,
  jitdiff bin/ --base before --fail-on-regression --md report.md
                                            and judge a later one by it";

/// Compares the code that ThruJIT emits with a baseline. It never runs its input
#[derive(Parser)]
#[command(name = "jitdiff", version, long_about = None, after_help = EXAMPLES)]
struct Arguments {
    #[command(flatten)]
    request: jitdiff::Request,
}

fn main() -> ExitCode {
    let outcome = match jitdiff::run(&Arguments::parse().request) {
        Ok(outcome) => outcome,
        Err(error) => return finish("jitdiff", Err(error)),
    };
    let code = finish("jitdiff", anstream::stdout().write_all(&outcome.text).map_err(Into::into));
    outcome.regressions.iter().for_each(|regression| eprintln!("jitdiff: regression: {regression}"));
    if outcome.regressions.is_empty() { code } else { REGRESSION.into() }
}
