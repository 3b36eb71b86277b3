//! The tools that tests and benchmarks use: found where they are installed, and fetched where they are not.
#![forbid(unsafe_code)]

mod aarch64;
mod dist;
mod fetch;
mod parsers;
mod prebuilt;
mod programs;
mod sdk;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use aarch64::EmulatedRuntime;
pub use dist::archive;
pub use fetch::{chromium, mcs, reference_runtime, wrk};
pub use parsers::{PARSERS, fuzz_parsers};
pub use prebuilt::{PREBUILT, Prebuilt, sources_under};
pub use programs::Program;
pub use sdk::{Sdk, Source};

/// A path in the checkout.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// Where cargo builds.
pub fn target_folder() -> Result<PathBuf> {
    Ok(env::var_os("CARGO_TARGET_DIR").map_or_else(|| Ok(project_path("target")), std::path::absolute)?)
}

/// Keeps the caller's switches from a command, so that it starts from the defaults.
pub fn clear_switches(command: &mut Command) -> &mut Command {
    let is_switch = |name: &str| {
        let prefixes = ["DOTNET_", "COMPlus_", "ASPNETCORE_", "THRU_"];
        name != "DOTNET_ROOT" && prefixes.iter().any(|prefix| name.starts_with(prefix))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_switch)) {
        command.env_remove(name);
    }
    command
}

/// Runs a tool and returns its stdout. A failure carries all that the tool printed.
pub fn run_tool(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {name}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(
        output.status.success(),
        "{name} failed ({}):\n{stdout}{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(stdout)
}
