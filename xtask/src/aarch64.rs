//! Building the embedded runtime for AArch64, and running it under qemu.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use coreclr::cache_folder;

use crate::fetch::{conda, fetch, tool};
use crate::{project_path, run_tool};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const QEMU_VERSION: &str = "10.2.2";
const GCC_VERSION: &str = "14.3.0";
const GLIBC_VERSION: &str = "2.28";
const ADVICE: &str = "On Debian and Ubuntu: `apt install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross`. \
                      Elsewhere put `qemu-aarch64` and `aarch64-linux-gnu-gcc`, with its C library, on PATH.";

/// The runtime's `run` example for AArch64, and what it needs to run here.
#[derive(Clone, Debug)]
pub struct EmulatedRuntime {
    pub qemu: PathBuf,
    /// The program's assembly goes after these.
    pub arguments: Vec<OsString>,
}

impl EmulatedRuntime {
    /// Fetches the tools that are missing, and builds in cargo's folder `target`. It is always a release
    /// build, as emulation makes the time to run it count for more than the time to build it.
    pub fn build(target: &Path, features: &[&str]) -> Result<Self> {
        let qemu = tool("qemu-aarch64", &[("conda-forge", qemu_from_conda)], ADVICE)?;
        let loader = library_folder("ld-linux-aarch64.so.1")?;
        let mut search_path = OsString::from("LD_LIBRARY_PATH=");
        search_path.push(env::join_paths([library_folder("libgcc_s.so.1")?, loader.clone()])?);

        let flags = match standard_library()? {
            Some(sysroot) => format!("--sysroot={}", sysroot.display()),
            None => String::new(),
        };
        let mut cargo = cross_build(&project_path("hosts/embedded/runtime"), "release", target, &[&flags])?;
        cargo.args(["--example", "run", "--no-default-features", "--features", &features.join(",")]);
        run_tool(&mut cargo).context("cannot build the embedded runtime for AArch64")?;

        let root = loader.parent().context("the C library lies in no folder")?;
        let runtime = target.join(TARGET).join("release/examples/run");
        Ok(Self { qemu, arguments: vec!["-L".into(), root.into(), "-E".into(), search_path, runtime.into()] })
    }
}

fn compiler() -> Result<PathBuf> {
    tool("aarch64-linux-gnu-gcc", &[("conda-forge", compiler_from_conda)], ADVICE)
}

/// Where the cross compiler has a library.
fn library_folder(name: &str) -> Result<PathBuf> {
    let compiler = compiler()?;
    let path = PathBuf::from(run_tool(Command::new(&compiler).arg(format!("-print-file-name={name}")))?.trim());
    ensure!(path.is_absolute(), "{} has no {name}. {ADVICE}", compiler.display());
    Ok(path.with_file_name("").canonicalize()?)
}

/// `flags` take the place of the caller's own, which are for another machine.
fn cross_build(package: &Path, profile: &str, target: &Path, flags: &[&str]) -> Result<Command> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--target", TARGET, "--profile", profile]);
    cargo.arg("--manifest-path").arg(package.join("Cargo.toml")).arg("--target-dir").arg(target);
    let (compiler, target) = (compiler()?, TARGET.replace('-', "_"));
    cargo.env(format!("CARGO_TARGET_{}_LINKER", target.to_uppercase()), &compiler);
    cargo.env(format!("CC_{target}"), &compiler).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(cargo)
}

fn rustc(arguments: &[&str]) -> Result<String> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    Ok(run_tool(Command::new(rustc).args(arguments))?.trim().to_owned())
}

/// A sysroot with Rust's standard library for the target, or `None` if the toolchain has that.
fn standard_library() -> Result<Option<PathBuf>> {
    let installed = PathBuf::from(rustc(&["--print", "target-libdir", "--target", TARGET])?);
    let mut toolchain = DefaultHasher::new();
    rustc(&["--version", "--verbose"])?.hash(&mut toolchain);
    let built = cache_folder()?.join(format!("rust-aarch64-{:016x}", toolchain.finish()));
    if !installed.exists() && !built.exists() {
        eprintln!("Adding the target {TARGET} with rustup");
        if let Err(error) = run_tool(Command::new("rustup").args(["target", "add", TARGET])) {
            eprintln!("{error:#}");
        }
    }
    if installed.exists() {
        return Ok(None);
    }
    let advice = format!("Run `rustup target add {TARGET}`, or install your distribution's package of it.");
    fetch("Rust's standard library for AArch64", &built, &[("conda-forge", sysroot_from_source)], &advice)?;
    Ok(Some(built))
}

/// Builds the library as Rust's own release does, which takes the unstable switches.
fn sysroot_from_source(folder: &Path) -> Result<PathBuf> {
    let version = rustc(&["--version"])?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let (source, build, sysroot) = (folder.join("source"), folder.join("build"), folder.join("sysroot"));
    conda(&source, &[format!("rust-src={version}")])?;

    let package = source.join("lib/rustlib/src/rust/library/sysroot");
    let mut cargo = cross_build(&package, "stdlib", &build, &["-Zforce-unstable-if-unmarked", "-Cembed-bitcode=yes"])?;
    cargo.args(["--config", "profile.stdlib.inherits='release'", "--features", "backtrace,panic-unwind"]);
    run_tool(cargo.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_DEFAULT_LIB_METADATA", "sysroot").current_dir(&package))?;

    let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
    fs::create_dir_all(&libraries)?;
    for entry in fs::read_dir(build.join(TARGET).join("stdlib/deps"))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "rlib" || extension == "rmeta") {
            fs::rename(entry.path(), libraries.join(entry.file_name()))?;
        }
    }
    [source, build].iter().try_for_each(fs::remove_dir_all)?;
    Ok(sysroot)
}

fn qemu_from_conda(folder: &Path) -> Result<PathBuf> {
    conda(folder, &[format!("qemu-execve-aarch64={QEMU_VERSION}"), format!("sysroot_linux-aarch64={GLIBC_VERSION}")])?;
    Ok(folder.join("bin/qemu-execve-aarch64"))
}

fn compiler_from_conda(folder: &Path) -> Result<PathBuf> {
    conda(
        folder,
        &[format!("gcc_impl_linux-aarch64={GCC_VERSION}"), format!("sysroot_linux-aarch64={GLIBC_VERSION}")],
    )?;
    Ok(folder.join("bin/aarch64-conda-linux-gnu-gcc"))
}
