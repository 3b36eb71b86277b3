//! Finding an install of .NET 10.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail, ensure};

use crate::cache_folder;
use crate::mirror::INSTALL_LINK;

/// The JIT interface changes with each major version.
pub(crate) const MAJOR: u32 = 10;
pub(crate) const RUNTIME: &str = "shared/Microsoft.NETCore.App";

/// A folder that holds `dotnet` and a .NET 10 runtime.
#[derive(Clone, Debug)]
pub struct Install {
    root: PathBuf,
}

impl Install {
    /// The first fitting install of `DOTNET_ROOT`, `PATH` and the cache folder.
    pub fn find() -> Result<Self> {
        if let Some(install) = Self::all().into_iter().next() {
            return Ok(install);
        }
        let found: String = candidates().iter().map(|(source, root)| describe(source, root)).collect();
        bail!(
            "ThruJIT needs the .NET {MAJOR} runtime, and found {}\n\
             Install .NET {MAJOR} from https://dot.net/download, and put its `dotnet` on PATH or its folder in DOTNET_ROOT.",
            if found.is_empty() { "no .NET: DOTNET_ROOT is not set, and PATH has no `dotnet`." } else { &found }
        )
    }

    /// As [`Self::find`], on a machine that the plug-in runs on.
    pub fn for_plugin() -> Result<Self> {
        ensure!(
            cfg!(target_arch = "x86_64"),
            "the plug-in for .NET runs only on x86-64, and this is {}. Use `--host embedded`.",
            env::consts::ARCH
        );
        Self::find()
    }

    /// Every fitting install, in order of preference.
    pub fn all() -> Vec<Self> {
        let installs = candidates().into_iter().map(|(_, root)| Self { root });
        installs.filter(|install| install.dotnet().is_file() && install.newest(RUNTIME).is_some()).collect()
    }

    /// Where a fetched install belongs, for [`Self::find`] to see it.
    pub fn cached_root() -> Result<PathBuf> {
        Ok(cache_folder()?.join("dotnet"))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The newest version 10 under a folder of the install, such as `sdk` or `shared/Microsoft.AspNetCore.App`.
    pub fn newest(&self, folder: &str) -> Option<PathBuf> {
        versions(&self.root.join(folder)).into_iter().rfind(|path| major(path) == Some(MAJOR))
    }

    /// The folders of .NET and, if it is there, of ASP.NET.
    pub fn frameworks(&self) -> Vec<PathBuf> {
        [RUNTIME, "shared/Microsoft.AspNetCore.App"].into_iter().filter_map(|name| self.newest(name)).collect()
    }

    /// The stock `dotnet` command, with no plug-in.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.dotnet());
        command.env("DOTNET_ROOT", &self.root);
        command
    }

    pub(crate) fn dotnet(&self) -> PathBuf {
        self.root.join("dotnet")
    }
}

fn candidates() -> Vec<(&'static str, PathBuf)> {
    let configured = env::var_os("DOTNET_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path)
        .filter_map(|folder| folder.join("dotnet").canonicalize().ok().filter(|file| file.is_file()))
        .filter_map(|file| file.parent().map(Path::to_owned));
    let cached = Install::cached_root().ok().filter(|root| root.exists());

    let mut found: Vec<(&str, PathBuf)> = Vec::new();
    let sources = configured.into_iter().map(|root| ("DOTNET_ROOT", root));
    for (source, root) in sources.chain(on_path.map(|root| ("PATH", root))).chain(cached.map(|root| ("cache", root))) {
        // After `thru env`, the variables name a private root.
        let root = root.join(INSTALL_LINK).canonicalize().or_else(|_| root.canonicalize()).unwrap_or(root);
        if found.iter().all(|(_, known)| *known != root) {
            found.push((source, root));
        }
    }
    found
}

fn describe(source: &str, root: &Path) -> String {
    let runtimes = versions(&root.join(RUNTIME));
    let names: Vec<_> = runtimes.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    let content = match names.as_slice() {
        [] => "no runtime".to_owned(),
        _ if !root.join("dotnet").is_file() => "no `dotnet` command".to_owned(),
        _ => format!(".NET {}", names.join(", ")),
    };
    format!("\n  {content} in {} ({source})", root.display())
}

/// The entries of `folder` that are named as versions, oldest first.
pub(crate) fn versions(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(|path| version(path).is_some()).collect();
    paths.sort_by_cached_key(|path| (version(path), path.clone()));
    paths
}

pub(crate) fn major(path: &Path) -> Option<u32> {
    version(path)?.0.first().copied()
}

/// The numbers of `10.0.0-rc.2`, and whether it is a release, which ranks above its previews.
fn version(path: &Path) -> Option<(Vec<u32>, bool)> {
    let name = path.file_name()?.to_str()?;
    let numbers = name.split('-').next()?.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some((numbers, !name.contains('-')))
}
