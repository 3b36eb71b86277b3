//! Builds the plug-in and hands it to the crate to embed, since `cargo install` installs no library.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    // Clippy has build scripts and outputs of its own, and links nothing. The plug-in is for x86-64 only.
    let is_needed = !cfg!(clippy) && variable("CARGO_CFG_TARGET_ARCH") == "x86_64";
    let plugin = if is_needed { fs::read(build_plugin(&out)).expect("cargo built the plug-in") } else { Vec::new() };
    let mut hasher = DefaultHasher::new();
    hasher.write(&plugin);
    println!("cargo::rustc-env=PLUGIN_HASH={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(out.join("plugin.so"), plugin).expect("OUT_DIR is writable");
}

fn build_plugin(out: &Path) -> PathBuf {
    // OUT_DIR is PROFILE/build/CRATE-HASH/out. The hash varies with the outer command, so build beside it.
    let profile_folder = out.ancestors().nth(3).expect("OUT_DIR lies in a profile's folder");
    let profile = profile_folder.file_name().and_then(|name| name.to_str()).expect("a profile has a name");
    let workspace = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../../..");
    let mut built = profile_folder.join("plugin");

    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--package", "thrujit-coreclr-plugin", "--profile"]);
    cargo.arg(if profile == "debug" { "dev" } else { profile });
    cargo.arg("--manifest-path").arg(workspace.join("Cargo.toml"));
    // Compile time is what users wait for, and most of the compiler's small functions lie in another crate.
    cargo.args(["--config", "profile.release.lto=true", "--config", "profile.release.codegen-units=1"]);
    // The outer cargo holds the lock on its own folders.
    cargo.arg("--target-dir").arg(&built).env("CARGO_BUILD_BUILD_DIR", &built);
    if variable("TARGET") != variable("HOST") {
        cargo.args(["--target", &variable("TARGET")]);
        built.push(variable("TARGET"));
    }
    assert!(cargo.status().expect("cargo starts").success(), "the plug-in did not build");

    let library = built.join(profile).join("libthrujit_coreclr.so");
    let rule = fs::read_to_string(library.with_extension("d")).expect("cargo lists the plug-in's sources");
    for source in rule.replace("\\ ", "\0").split_whitespace().skip(1) {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    for manifest in ["Cargo.toml", "Cargo.lock", "hosts/coreclr/plugin/Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", workspace.join(manifest).display());
    }
    library
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
