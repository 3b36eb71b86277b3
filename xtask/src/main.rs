//! `cargo xtask`: set-up and CI tasks. Each fetches the tools that it lacks.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Result, ensure};
use clap::Parser;
use xtask::{PARSERS, PREBUILT, Program, Sdk};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the release archive, and print its path
    Dist {
        #[arg(default_value = "target/dist")]
        folder: PathBuf,
    },
    /// Fuzz the parsers with libFuzzer, one after the other
    Parsers {
        /// For each target
        #[arg(long, default_value = "600")]
        seconds: u32,
        #[arg(default_values = PARSERS, value_parser = PARSERS)]
        targets: Vec<String>,
    },
    /// Rebuild the assemblies that are checked in
    Prebuilt,
    /// Run all tests
    Test {
        /// Arguments for `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Compile the test programs into a folder, with their expected output
    Programs {
        #[arg(default_value = "target/programs")]
        folder: PathBuf,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Dist { folder } => xtask::archive(&folder).map(|archive| println!("{}", archive.display())),
        Task::Parsers { seconds, targets } => xtask::fuzz_parsers(&Sdk::find_or_fetch()?, &targets, seconds),
        Task::Prebuilt => {
            let sdk = Sdk::find_or_fetch()?;
            PREBUILT.iter().try_for_each(|prebuilt| prebuilt.rebuild(&sdk))
        }
        Task::Test { arguments } => test(&Sdk::find_or_fetch()?, &arguments),
        Task::Programs { folder } => copy_programs(&Sdk::find_or_fetch()?, &folder),
    }
}

fn test(sdk: &Sdk, arguments: &[String]) -> Result<()> {
    compile_programs(sdk)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--workspace", "--no-fail-fast"]).args(arguments).env("DOTNET_ROOT", sdk.install().root());
    ensure!(cargo.status()?.success(), "the tests failed");
    Ok(())
}

fn compile_programs(sdk: &Sdk) -> Result<Vec<(Program, PathBuf)>> {
    let programs = Program::all()?;
    let share = programs.len().div_ceil(thread::available_parallelism()?.get());
    let compile = |program: &Program| Ok((program.clone(), program.compile(sdk)?));
    thread::scope(|scope| {
        let workers: Vec<_> =
            programs.chunks(share).map(|chunk| scope.spawn(|| chunk.iter().map(compile).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("compiling does not panic")).collect()
    })
}

fn copy_programs(sdk: &Sdk, folder: &Path) -> Result<()> {
    for (program, assembly) in compile_programs(sdk)? {
        let copy = folder.join(&program.group).join(&program.name);
        fs::create_dir_all(folder.join(&program.group))?;
        for extension in ["dll", "runtimeconfig.json"] {
            fs::copy(assembly.with_extension(extension), copy.with_extension(extension))?;
        }
        fs::write(copy.with_extension("expected"), program.expected_stdout()?)?;
    }
    println!("The programs are in {}. DOTNET_ROOT={}", folder.display(), sdk.install().root().display());
    Ok(())
}
