//! A fixed slice of what `cargo differential` runs.

use std::path::Path;

use fuzz::{Bench, Host, Language, Setting};
use xtask::EmulatedRuntime;

fn agree(language: Language, seeds: std::ops::Range<u64>, is_emulated: bool) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let emulated = is_emulated.then(|| EmulatedRuntime::build(&target, &[]).unwrap());
    let bench = Bench::new(env!("CARGO_BIN_EXE_thru").as_ref(), emulated).unwrap();
    let mut settings = Setting::all();
    settings.retain(|it| {
        (it.host == Host::Emulated) == is_emulated && (cfg!(feature = "cranelift") || !it.name.contains("cranelift"))
    });
    let failures = fuzz::compare(&bench, language, seeds, &settings).unwrap();
    assert!(failures.is_empty(), "{}", failures.iter().map(|failure| format!("\n{failure}")).collect::<String>());
}

#[test]
fn csharp() {
    agree(Language::Csharp, 0..100, false);
}

#[test]
fn il() {
    agree(Language::Il, 0..100, false);
}

#[test]
fn both_on_aarch64() {
    agree(Language::Csharp, 100..130, true);
    agree(Language::Il, 100..130, true);
}
