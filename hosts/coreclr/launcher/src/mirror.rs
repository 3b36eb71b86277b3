//! What a private root holds: a mirror of an install, made of symbolic links, in which the plug-in is the runtime's JIT.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::Install;
use crate::install::{MAJOR, RUNTIME, major, versions};

const PLUGIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/plugin.so"));
const DRIVER: &[u8] = include_bytes!("../driver/Driver.dll");

pub(crate) const DRIVER_FILE: &str = "thrujit-driver.dll";
/// For a program that has no `runtimeconfig.json`.
pub(crate) const CONFIG_FILE: &str = "thrujit.runtimeconfig.json";
/// Leads from a mirror back to its install.
pub(crate) const INSTALL_LINK: &str = "thrujit-install";
/// Where the driver finds the plug-in that the runtime has loaded.
const PLUGIN_FILE: &str = "thrujit-plugin.so";
const RUNTIME_FILE: &str = "libcoreclr.so";
/// What a runtime loads as its JIT.
const JIT_FILE: &str = "libclrjit.so";
/// Where the plug-in finds the JIT whose place it has taken.
const RYUJIT_FILE: &str = "libryujit.so";

/// Changes with the plug-in, and whenever a version is added to the install, removed or replaced.
pub(crate) fn key(install: &Install) -> String {
    let mut hasher = DefaultHasher::new();
    (env!("PLUGIN_HASH"), DRIVER, include_str!("mirror.rs"), install.root()).hash(&mut hasher);
    let frameworks = entries(&install.root().join("shared")).unwrap_or_default();
    for folder in frameworks.into_iter().chain(["host/fxr", "sdk"].map(|name| install.root().join(name))) {
        for version in versions(&folder) {
            let stamp = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
            (&version, stamp(&version), stamp(&version.join(RUNTIME_FILE))).hash(&mut hasher);
        }
    }
    format!("{:016x}", hasher.finish())
}

/// Whether the files that start a program are there at their full size. A power cut or a cache cleaner can take some.
pub(crate) fn is_whole(install: &Install, root: &Path) -> bool {
    let size = |file: PathBuf| file.metadata().ok().map(|file| file.len());
    let Some(runtime) = install.newest(RUNTIME) else { return false };
    let mirrored = root.join(RUNTIME).join(runtime.file_name().unwrap_or_default());
    let expected = [
        (root.join("dotnet"), size(install.dotnet())),
        (root.join(DRIVER_FILE), Some(DRIVER.len() as u64)),
        (root.join(CONFIG_FILE), Some(default_config().len() as u64)),
        (mirrored.join(RUNTIME_FILE), size(runtime.join(RUNTIME_FILE))),
        (mirrored.join(JIT_FILE), Some(PLUGIN.len() as u64)),
        (mirrored.join(RYUJIT_FILE), size(runtime.join(JIT_FILE))),
    ];
    expected.into_iter().all(|(file, bytes)| size(file) == bytes)
}

fn default_config() -> String {
    let framework = format!(r#"{{"name": "Microsoft.NETCore.App", "version": "{MAJOR}.0.0"}}"#);
    format!(r#"{{"runtimeOptions": {{"framework": {framework}}}}}"#)
}

pub(crate) fn build(install: &Install, root: &Path) -> io::Result<()> {
    let source = install.root();
    // `dotnet` and `libcoreclr.so` look for the rest beside their real paths, so these two are copies.
    link_entries(source, root, |entry| !["dotnet", "host", "shared", "sdk"].iter().any(|name| entry.ends_with(name)))?;
    fs::copy(install.dotnet(), root.join("dotnet"))?;
    symlink(source, root.join(INSTALL_LINK))?;
    fs::write(root.join(PLUGIN_FILE), PLUGIN)?;
    fs::write(root.join(DRIVER_FILE), DRIVER)?;
    fs::write(root.join(CONFIG_FILE), default_config())?;

    let frameworks = entries(&source.join("shared"))?.into_iter().filter_map(|path| Some(path.file_name()?.to_owned()));
    for folder in frameworks.map(|name| Path::new("shared").join(name)).chain(["host/fxr".into(), "sdk".into()]) {
        fs::create_dir_all(root.join(&folder))?;
        // Later versions stay out, or programs would roll forward past the plug-in. Any `hostfxr` starts .NET 10.
        let is_resolver = folder.ends_with("fxr");
        for version in versions(&source.join(&folder)).iter().filter(|it| is_resolver || major(it) <= Some(MAJOR)) {
            let mirrored = root.join(&folder).join(version.file_name().unwrap_or_default());
            if folder == Path::new(RUNTIME) && major(version) == Some(MAJOR) {
                mirror_runtime(version, &mirrored)?;
            } else if is_resolver {
                link_entries(version, &mirrored, |_| true)?;
            } else {
                symlink(version, mirrored)?;
            }
        }
    }
    Ok(())
}

fn mirror_runtime(runtime: &Path, mirrored: &Path) -> io::Result<()> {
    link_entries(runtime, mirrored, |entry| !entry.ends_with(RUNTIME_FILE) && !entry.ends_with(JIT_FILE))?;
    fs::copy(runtime.join(RUNTIME_FILE), mirrored.join(RUNTIME_FILE))?;
    symlink(runtime.join(JIT_FILE), mirrored.join(RYUJIT_FILE))?;
    symlink(Path::new("../../..").join(PLUGIN_FILE), mirrored.join(JIT_FILE))
}

fn link_entries(source: &Path, destination: &Path, wanted: impl Fn(&Path) -> bool) -> io::Result<()> {
    fs::create_dir_all(destination)?;
    for entry in entries(source)?.iter().filter(|entry| wanted(entry)) {
        symlink(entry, destination.join(entry.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
