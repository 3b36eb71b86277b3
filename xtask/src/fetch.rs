//! Fetching the .NET SDK and other tools into the cache folder.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use anyhow::{Result, bail};
use coreclr::{Install, cache_folder};

use crate::run_tool;

pub const SDK_VERSION: &str = "10.0.100";
const RUNTIME_VERSION: &str = "10.0.0";
/// 10.0.0 skips handlers when a finally that was called directly throws, as each is in unoptimised code.
const REFERENCE_VERSION: &str = "10.0.12";
const MONO_VERSION: &str = "6.12.0.199";
const WRK_VERSION: &str = "4.2.0";

/// A way to fill a folder. It returns the path that the cache should link to.
pub(crate) type Channel = (&'static str, fn(&Path) -> Result<PathBuf>);

pub fn sdk() -> Result<()> {
    let advice = format!(
        "Install the .NET SDK {SDK_VERSION} or a later 10.0 from https://dot.net/download (`dotnet-sdk-10.0` in most \
         package managers), and put its `dotnet` on PATH or its folder in DOTNET_ROOT."
    );
    let channels: [Channel; 2] = [("conda-forge", sdk_from_conda), ("Microsoft", sdk_from_microsoft)];
    fetch("the .NET SDK", &Install::cached_root()?, &channels, &advice)
}

/// The folder of a .NET runtime whose unoptimised code the fuzzer can trust.
pub fn reference_runtime() -> Result<PathBuf> {
    let link = cache_folder()?.join("reference-dotnet");
    let advice = format!("Unpack the .NET runtime {REFERENCE_VERSION} or a later 10.0 as {}.", link.display());
    let channels: [Channel; 2] = [("conda-forge", reference_from_conda), ("Microsoft", reference_from_microsoft)];
    fetch("the reference runtime", &link, &channels, &advice)?;
    Ok(link.canonicalize()?)
}

pub fn ilasm() -> Result<PathBuf> {
    let advice = "Install Mono's `ilasm` (the package `mono-devel`) or .NET's, and put it on PATH.";
    tool("ilasm", &[("conda-forge", |_| from_mono("ilasm")), ("NuGet", ilasm_from_nuget)], advice)
}

/// Mono's C# compiler.
pub fn mcs() -> Result<PathBuf> {
    let advice = "Install Mono's `mcs` (the package `mono-mcs`), and put it on PATH.";
    tool("mcs", &[("conda-forge", |_| from_mono("mcs"))], advice)
}

pub fn chromium() -> Result<PathBuf> {
    let advice = "Install Chromium, and put it on PATH as `chromium`.";
    tool("chromium", &[("Debian (as root)", chromium_from_debian)], advice)
}

/// The HTTP load generator.
pub fn wrk() -> Result<PathBuf> {
    let advice = "Install the package `wrk` (`apt install wrk` on Debian and Ubuntu), and put `wrk` on PATH.";
    tool("wrk", &[("conda-forge", wrk_from_conda)], advice)
}

/// A program from the cache or from `PATH`. It is fetched if it is in neither.
pub(crate) fn tool(name: &str, channels: &[Channel], advice: &str) -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let cached = cache_folder()?.join(name);
    let places = env::split_paths(&path).map(|folder| folder.join(name)).chain(iter::once(cached.clone()));
    if !places.into_iter().any(|file| file.is_file()) {
        fetch(name, &cached, channels, advice)?;
    }
    Ok(cached.canonicalize().unwrap_or_else(|_| name.into()))
}

/// Tries each channel in turn. `link` appears last, so an interrupted fetch is started afresh.
pub(crate) fn fetch(what: &str, link: &Path, channels: &[Channel], advice: &str) -> Result<()> {
    fs::create_dir_all(cache_folder()?)?;
    let lock = File::create(link.with_extension("lock"))?;
    lock.lock()?;
    if link.exists() {
        return Ok(());
    }
    let folder = link.with_extension("files");
    let mut failures = String::new();
    for (name, channel) in channels {
        eprintln!("Fetching {what} from {name} for {}", link.display());
        let _ = (fs::remove_dir_all(&folder), fs::remove_file(link));
        match channel(&folder) {
            Ok(target) => return Ok(symlink(target, link)?),
            Err(error) => failures += &format!("  {name}: {}\n", format!("{error:#}").trim()),
        }
    }
    bail!("{what} is not installed, and could not be fetched.\n{failures}{advice}")
}

fn sdk_from_microsoft(folder: &Path) -> Result<PathBuf> {
    from_microsoft(&format!("Sdk/{SDK_VERSION}/dotnet-sdk-{SDK_VERSION}"), folder)
}

fn reference_from_microsoft(folder: &Path) -> Result<PathBuf> {
    from_microsoft(&format!("Runtime/{REFERENCE_VERSION}/dotnet-runtime-{REFERENCE_VERSION}"), folder)
}

fn reference_from_conda(folder: &Path) -> Result<PathBuf> {
    conda(folder, &[format!("dotnet-runtime={REFERENCE_VERSION}")])?;
    Ok(folder.join("lib/dotnet"))
}

fn from_microsoft(package: &str, folder: &Path) -> Result<PathBuf> {
    let archive = download(
        &format!("https://builds.dotnet.microsoft.com/dotnet/{package}-{}.tar.gz", runtime_identifier()),
        folder,
    )?;
    run_tool(Command::new("tar").arg("-xzf").arg(&archive).arg("-C").arg(folder))?;
    fs::remove_file(archive)?;
    Ok(folder.to_owned())
}

fn sdk_from_conda(folder: &Path) -> Result<PathBuf> {
    conda(folder, &[format!("dotnet-sdk={SDK_VERSION}"), format!("dotnet-aspnetcore={RUNTIME_VERSION}")])?;
    Ok(folder.join("lib/dotnet"))
}

fn ilasm_from_nuget(folder: &Path) -> Result<PathBuf> {
    let package = format!("runtime.{}.microsoft.netcore.ilasm", runtime_identifier());
    let archive = download(&format!("https://www.nuget.org/api/v2/package/{package}/{RUNTIME_VERSION}"), folder)?;
    let member = format!("runtimes/{}/native/ilasm", runtime_identifier());
    run_tool(Command::new("unzip").arg(archive).arg(&member).arg("-d").arg(folder))?;
    fs::set_permissions(folder.join(&member), fs::Permissions::from_mode(0o755))?;
    Ok(folder.join(member))
}

/// Mono's tools share one install.
fn from_mono(tool: &str) -> Result<PathBuf> {
    let install = |folder: &Path| conda(folder, &[format!("mono={MONO_VERSION}")]).map(|()| folder.join("bin"));
    let tools = cache_folder()?.join("mono");
    fetch("Mono", &tools, &[("conda-forge", install)], "")?;
    Ok(tools.canonicalize()?.join(tool))
}

fn chromium_from_debian(_: &Path) -> Result<PathBuf> {
    for task in [&["update"][..], &["install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]] {
        run_tool(Command::new("apt-get").args(task).env("DEBIAN_FRONTEND", "noninteractive"))?;
    }
    Ok("/usr/bin/chromium".into())
}

fn wrk_from_conda(folder: &Path) -> Result<PathBuf> {
    conda(folder, &[format!("wrk={WRK_VERSION}")])?;
    Ok(folder.join("bin/wrk"))
}

fn runtime_identifier() -> &'static str {
    if cfg!(target_arch = "aarch64") { "linux-arm64" } else { "linux-x64" }
}

fn download(url: &str, folder: &Path) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let file = folder.join("download");
    run_tool(Command::new("curl").args(["-fsSL", "--connect-timeout", "10", url, "-o"]).arg(&file))?;
    Ok(file)
}

pub(crate) fn conda(prefix: &Path, packages: &[String]) -> Result<()> {
    let mut micromamba = Command::new("micromamba");
    micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(prefix).args(packages);
    run_tool(&mut micromamba).map(drop)
}
