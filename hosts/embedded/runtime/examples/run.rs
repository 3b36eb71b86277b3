//! `run APP.dll [ARGS...]` is `thru run --host embedded` without the plug-in, so it builds much sooner.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let (app, arguments) = arguments.split_first().context("name the program's assembly")?;
    std::process::exit(thrujit_embedded::run(Path::new(app), arguments, jit::Config::from_env()?)?)
}
