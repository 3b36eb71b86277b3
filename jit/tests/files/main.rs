//! File tests. Each `cases/GROUP/NAME.ir` is compiled for each target in every mode with all checkers on. Its `;!` lines must hold of
//! the listings, which must also equal `NAME.asm`. `UPDATE_EXPECT=1` rewrites the `.asm` files, and never the checks.

mod check;
mod listing;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use ir::Symbol;
use libtest_mimic::{Arguments, Trial};
use thrujit::Config;
use thrujit::host::EntryPoint;
use thrujit::output::CompiledMethod;

use crate::check::Check;

const AARCH64: &str = "aarch64";

fn main() -> Result<()> {
    let mut trials = Vec::new();
    for group in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/cases"))? {
        let group = group?;
        for file in fs::read_dir(group.path())? {
            let path = file?.path();
            if path.extension().is_some_and(|extension| extension == "ir") {
                let name = format!("{}::{}", group.file_name().display(), path.file_stem().unwrap().display());
                trials.push(Trial::test(name, move || Ok(run(&path).map_err(|error| format!("{error:#}"))?)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(path: &Path) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let checks = Check::all_in(&text)?;
    ensure!(!checks.is_empty(), "a case needs a `;!` line: a listing alone can be refreshed away");
    for mode in Config::eh_modes() {
        compile(&text, mode)?;
        compile(&text, &format!("{mode}+{AARCH64}"))?;
    }
    let mut settings: Vec<&str> = checks.iter().map(|check| check.setting).collect();
    settings.sort_unstable();
    settings.dedup();
    let mut snapshot = String::new();
    for setting in settings {
        let method = compile(&text, setting)?;
        let listing = listing::of(&method);
        let lines = listing::scoped(&listing, &method.annotations.dump);
        for check in checks.iter().filter(|check| check.setting == setting) {
            check.apply(&lines).map_err(|error| anyhow!("{}:{}: {error}\n{listing}", path.display(), check.line))?;
        }
        snapshot += &format!("; ==== {setting}\n{listing}");
    }
    expect_test::expect_file![path.with_extension("asm")].assert_eq(&snapshot);
    Ok(())
}

/// A setting is a mode, and then any stresses or the other target: `interval+regs+aarch64`.
fn compile(text: &str, setting: &str) -> Result<CompiledMethod> {
    let mut words = setting.split('+').filter(|&word| word != AARCH64);
    let mode = format!("THRU_EH={}", words.next().unwrap_or_default());
    let stress = format!("THRU_STRESS={}", words.chain(["verify"]).collect::<Vec<_>>().join(","));
    let mut options = Config::from_pairs(&[mode, stress])?.options();
    (options.annotate, options.dump) = (true, true);
    if setting.contains(AARCH64) {
        options.architecture = AARCH64.parse().expect("it is an architecture");
    }
    let helpers = |helper| {
        let address = 0x7000_0000 + 16 * helper as u64;
        Ok(EntryPoint::Direct(Symbol { address, near: true, name: format!("{helper:?}") }))
    };
    thrujit::compile_ir(ir::parse(text)?, &helpers, &options).with_context(|| format!("in {setting}"))
}
