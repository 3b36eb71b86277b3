//! Running libFuzzer on the targets of `fuzz/parsers`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{Program, Sdk, Source, project_path, target_folder};

pub const PARSERS: [&str; 6] = ["assembly", "signature", "il", "pdb", "ir", "pattern"];

/// What `cargo fuzz` passes, less the sanitizers, which need a nightly compiler. The parsers have no `unsafe` but one `mmap`.
const FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions -Coverflow-checks -Copt-level=1";

/// `try { do { loc0 = checked(loc0 + arg0); } while (--arg0 > 0); } HANDLER; return loc0;`, for each kind of handler.
#[rustfmt::skip]
const IL_SEEDS: [&[u8]; 3] = [
    &[3, 1, 0, 0, 0, 15, 15, 18, 6, 2, 0xd6, 10, 2, 0x17, 0x59, 0x25, 0x10, 0, 0x16, 0x30, 0xf3, 0xde, 3, 0x26, 0xde, 0, 6, 0x2a],
    &[2, 1, 2, 0, 0, 15, 15, 18, 6, 2, 0xd6, 10, 2, 0x17, 0x59, 0x25, 0x10, 0, 0x16, 0x30, 0xf3, 0xde, 3, 2, 10, 0xdc, 6, 0x2a],
    &[1, 1, 1, 15, 0, 15, 19, 22, 6, 2, 0xd6, 10, 2, 0x17, 0x59, 0x25, 0x10, 0, 0x16, 0x30, 0xf3, 0xde, 7, 0x26, 6, 0xfe, 0x11, 0x26, 0xde, 0, 6, 0x2a],
];

/// The corpus of each target grows in `target/parsers`, and an input that fails is left there.
pub fn fuzz_parsers(sdk: &Sdk, targets: &[String], seconds: u32) -> Result<()> {
    let folder = target_folder()?.join("parsers");
    // With a target named, the flags stay out of the build scripts.
    let triple = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--release",
        "--package=parsers",
        "--features=libfuzzer",
        "--target",
        &triple,
        "--target-dir",
    ]);
    ensure!(
        cargo.arg(&folder).env("RUSTFLAGS", FLAGS).current_dir(project_path(".")).status()?.success(),
        "the targets did not build"
    );

    let owner = add_seeds(sdk, &folder)?;
    for target in targets {
        let mut fuzzer = Command::new(folder.join(&triple).join("release/parsers"));
        fuzzer.args([target, "-timeout=10", "-malloc_limit_mb=512", "-verbosity=0", "-print_final_stats=1"]);
        fuzzer.args([format!("-max_total_time={seconds}"), format!("-artifact_prefix={target}-")]);
        let status = fuzzer.env("PARSER", target).env("PDB_OWNER", &owner).current_dir(&folder).status()?;
        ensure!(status.success(), "{target} failed on an input that is now in {}", folder.display());
    }
    Ok(())
}

/// Gives the assembly that the PDB belongs to.
fn add_seeds(sdk: &Sdk, folder: &Path) -> Result<PathBuf> {
    PARSERS.iter().try_for_each(|target| fs::create_dir_all(folder.join(target)))?;
    let cart = |flag| sdk.compile_with("Cart", &[Source::read(&project_path("tests/fixtures/Cart.cs"))?], &[flag]);
    let (with_pdb, owner) = (cart("-debug:portable")?, folder.join("Cart.dll"));
    fs::copy(&with_pdb, &owner)?;
    fs::copy(with_pdb.with_extension("pdb"), folder.join("pdb/cart"))?;
    fs::copy(cart("-debug:embedded")?, folder.join("assembly/cart"))?;
    for program in Program::all()?.iter().filter(|program| ["il", "runtime"].contains(&program.group.as_str())) {
        fs::copy(program.compile(sdk)?, folder.join("assembly").join(&program.name))?;
    }
    for group in fs::read_dir(project_path("jit/tests/files/cases"))? {
        for case in fs::read_dir(group?.path())? {
            let case = case?;
            if case.path().extension().is_some_and(|extension| extension == "ir") {
                fs::copy(case.path(), folder.join("ir").join(case.file_name()))?;
            }
        }
    }
    IL_SEEDS
        .iter()
        .enumerate()
        .try_for_each(|(number, il)| fs::write(folder.join("il").join(number.to_string()), il))?;
    fs::write(folder.join("pattern/list"), "App!List`1[int]:Add(*) Cart.S?m,A+B::C\nN.List`1[int]:Add(int):this")?;
    Ok(owner)
}
