//! `cargo differential`: a fuzzing campaign, or the replay of one seed.
#![forbid(unsafe_code)]

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use fuzz::{Bench, Failure, Host, Language, Setting};
use rayon::prelude::*;
use xtask::{EmulatedRuntime, project_path, run_tool, target_folder};

const METHODS_IN_PROGRAM: u64 = 500;

/// Compares ThruJIT with unoptimised .NET on generated methods, and reduces those that differ
#[derive(Parser)]
#[command(bin_name = "cargo differential")]
struct Arguments {
    /// The first seed. Each gives one method in each language
    #[arg(long, default_value = "0")]
    seed: u64,
    /// How many seeds
    #[arg(long, default_value = "1000")]
    count: u64,
    /// [default: both]
    #[arg(long)]
    language: Option<Language>,
    /// Names or beginnings of names, such as `aarch64` [default: all for x86-64]
    #[arg(long, value_delimiter = ',')]
    setting: Vec<String>,
    /// How many of the failures to reduce, into target/fuzz
    #[arg(long, default_value = "3")]
    reduce: usize,
    /// The command to test [default: a release build of this checkout]
    #[arg(long, value_name = "FILE")]
    thru: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let settings = select_settings(&arguments.setting)?;
    let target = target_folder()?;
    if arguments.thru.is_none() {
        let mut cargo = Command::new(env!("CARGO"));
        run_tool(
            cargo
                .args(["build", "--release", "--package=thrujit-cli", "--target-dir"])
                .arg(&target)
                .current_dir(project_path(".")),
        )?;
    }
    let emulated = settings.iter().any(|it| it.host == Host::Emulated).then(|| EmulatedRuntime::build(&target, &[]));
    let bench = Bench::new(&arguments.thru.unwrap_or_else(|| target.join("release/thru")), emulated.transpose()?)?;

    let languages = arguments.language.as_ref().map_or(Language::value_variants(), std::slice::from_ref);
    let end = arguments.seed.saturating_add(arguments.count);
    let starts = (arguments.seed..end).step_by(METHODS_IN_PROGRAM as usize);
    let batches = starts.flat_map(|start| {
        languages.iter().map(move |&language| (language, start..end.min(start.saturating_add(METHODS_IN_PROGRAM))))
    });
    let compared = batches.par_bridge().map(|(language, seeds)| {
        let failures = fuzz::compare(&bench, language, seeds.clone(), &settings)?;
        eprintln!("{language:?} {seeds:?}: {} failures", failures.len());
        failures.iter().for_each(|failure| println!("{failure}"));
        Ok(failures)
    });
    let mut failures: Vec<Failure> = compared.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    failures.sort_by_key(|failure| (failure.seed, failure.language as u8));
    failures.dedup_by_key(|failure| (failure.seed, failure.language));

    for failure in failures.iter().take(arguments.reduce) {
        let source = fuzz::reduce(&bench, failure)?;
        let path = target.join("fuzz").join(format!("{}-{}", failure.seed, source.name));
        fs::create_dir_all(target.join("fuzz")).and_then(|()| fs::write(&path, source.text))?;
        println!("Reduced seed {} to {}", failure.seed, path.display());
    }
    let methods = arguments.count * languages.len() as u64;
    ensure!(failures.is_empty(), "{} of {methods} methods differ", failures.len());
    println!("{methods} methods agree in {} settings.", settings.len());
    Ok(())
}

fn select_settings(prefixes: &[String]) -> Result<Vec<Setting>> {
    let mut settings = Setting::all();
    let names: Vec<&str> = settings.iter().map(|setting| setting.name.as_str()).collect();
    for prefix in prefixes {
        ensure!(
            names.iter().any(|name| name.starts_with(prefix)),
            "no setting starts with {prefix}; the settings are {}",
            names.join(", ")
        );
    }
    settings.retain(|it| {
        if prefixes.is_empty() {
            it.host != Host::Emulated
        } else {
            prefixes.iter().any(|prefix| it.name.starts_with(prefix))
        }
    });
    Ok(settings)
}
