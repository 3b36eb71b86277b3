//! What the `thru` and `jitdiff` commands share.
#![forbid(unsafe_code)]

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use anstream::eprintln;

/// Reports a failure on stderr. A reader that has seen enough, such as `head`, is no failure.
pub fn finish(command: &str, result: anyhow::Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            // A cause can quote a name from a damaged file.
            let lines: Vec<String> =
                format!("{error:#}").lines().map(|line| disasm::printable(line).into_owned()).collect();
            eprintln!("{command}: {}", lines.join("\n"));
            ExitCode::FAILURE
        }
    }
}
