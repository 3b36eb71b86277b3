//! The private root: a mirror of an install, made of symbolic links, in which the plug-in is the runtime's JIT.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

use crate::install::{MAJOR, RUNTIME, major, versions};
use crate::{Install, cache_folder};

const PLUGIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/plugin.so"));
const DRIVER: &[u8] = include_bytes!("../driver/Driver.dll");
const DRIVER_NAME: &str = "thrujit-driver.dll";
/// Where the driver finds the plug-in that the runtime has loaded.
const PLUGIN_FILE: &str = "thrujit-plugin.so";
/// The plug-in takes the first name in each runtime, and passes what it declines to the second.
const JIT_NAMES: [&str; 2] = ["libclrjit.so", "libryujit.so"];

/// Leads from a private root back to its install.
pub(crate) const INSTALL_LINK: &str = "thrujit-install";
/// Marks a root that shells and services may still name.
const EXPORTED_MARK: &str = "thrujit-exported";
const DEFAULT_CONFIG: &str = "thrujit.runtimeconfig.json";

const ROOTS_KEPT: usize = 8;
const IDLE_BEFORE_REMOVAL: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct PrivateRoot {
    path: PathBuf,
}

impl PrivateRoot {
    /// Finds or makes the root for this plug-in and this install.
    pub fn of(install: &Install) -> Result<Self> {
        let roots = cache_folder()?.join("roots");
        claim(&roots).with_context(|| format!("cannot use {} (XDG_CACHE_HOME moves it)", roots.display()))?;
        let path = roots.join(key(install));
        if path.exists() {
            // A read-only cache still works: it is never pruned either.
            let _ = File::open(&path).and_then(|folder| folder.set_modified(SystemTime::now()));
        } else {
            create(install, &roots, &path).with_context(|| {
                format!("cannot mirror {} in {} (XDG_CACHE_HOME moves it)", install.root().display(), roots.display())
            })?;
            prune(&roots);
        }
        Ok(Self { path })
    }

    /// Keeps the root for good, and returns the folder for `DOTNET_ROOT` and `PATH`.
    pub fn export(&self) -> Result<&Path> {
        fs::write(self.path.join(EXPORTED_MARK), "")
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(&self.path)
    }

    pub(crate) fn driver(&self) -> PathBuf {
        self.path.join(DRIVER_NAME)
    }

    /// The command that runs `app` under the plug-in, on .NET 10 even if it was built for an earlier version.
    pub fn run(&self, app: &Path) -> Command {
        let mut command = Command::new(self.path.join("dotnet"));
        command.args(["exec", "--roll-forward", "LatestMajor"]);
        if !app.with_extension("runtimeconfig.json").exists() {
            command.arg("--runtimeconfig").arg(self.path.join(DEFAULT_CONFIG));
        }
        command.arg(app);
        command
    }
}

/// Programs load code from the roots, so no other user may have a hand in that folder.
fn claim(roots: &Path) -> Result<()> {
    const OWNER_ONLY: u32 = 0o700;
    fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(roots)?;
    let folder = roots.metadata()?;
    ensure!(folder.uid() == fs::metadata("/proc/self")?.uid(), "it belongs to another user");
    ensure!(folder.mode() & 0o022 == 0, "other users can write to it: delete it");
    // A read-only cache stays as it is.
    _ = fs::set_permissions(roots, fs::Permissions::from_mode(folder.mode() & OWNER_ONLY));
    Ok(())
}

/// Changes with the plug-in, and whenever a version is added to the install, removed or replaced.
fn key(install: &Install) -> String {
    let mut hasher = DefaultHasher::new();
    (env!("PLUGIN_HASH"), DRIVER, include_str!("root.rs"), install.root()).hash(&mut hasher);
    let frameworks = entries(&install.root().join("shared")).unwrap_or_default();
    for folder in frameworks.into_iter().chain(["host/fxr", "sdk"].map(|name| install.root().join(name))) {
        for version in versions(&folder) {
            let stamp = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
            (&version, stamp(&version), stamp(&version.join("libcoreclr.so"))).hash(&mut hasher);
        }
    }
    format!("{:016x}", hasher.finish())
}

/// Builds the root under another name and then renames it, so that no process sees half of one.
fn create(install: &Install, roots: &Path, path: &Path) -> io::Result<()> {
    let draft = tempfile::tempdir_in(roots)?;
    mirror(install, draft.path())?;
    match fs::rename(draft.path(), path) {
        // Another process was first.
        Err(_) if path.exists() => Ok(()),
        result => result,
    }
}

fn mirror(install: &Install, root: &Path) -> io::Result<()> {
    let source = install.root();
    // `dotnet` and `libcoreclr.so` look for the rest beside their real paths, so these two are copies.
    link_entries(source, root, |entry| !["dotnet", "host", "shared", "sdk"].iter().any(|name| entry.ends_with(name)))?;
    fs::copy(install.dotnet(), root.join("dotnet"))?;
    symlink(source, root.join(INSTALL_LINK))?;
    fs::write(root.join(PLUGIN_FILE), PLUGIN)?;
    fs::write(root.join(DRIVER_NAME), DRIVER)?;
    let framework = format!(r#"{{"name": "Microsoft.NETCore.App", "version": "{MAJOR}.0.0"}}"#);
    fs::write(root.join(DEFAULT_CONFIG), format!(r#"{{"runtimeOptions": {{"framework": {framework}}}}}"#))?;

    let frameworks = entries(&source.join("shared"))?.into_iter().filter_map(|path| Some(path.file_name()?.to_owned()));
    for folder in frameworks.map(|name| Path::new("shared").join(name)).chain(["host/fxr".into(), "sdk".into()]) {
        fs::create_dir_all(root.join(&folder))?;
        // Later versions stay out, or programs would roll forward past the plug-in.
        for version in versions(&source.join(&folder))
            .iter()
            .filter(|version| major(version) <= Some(MAJOR) || folder.ends_with("fxr"))
        {
            let mirrored = root.join(&folder).join(version.file_name().unwrap_or_default());
            if folder == Path::new(RUNTIME) && major(version) == Some(MAJOR) {
                mirror_runtime(version, &mirrored)?;
            } else if folder.ends_with("fxr") {
                link_entries(version, &mirrored, |_| true)?;
            } else {
                symlink(version, mirrored)?;
            }
        }
    }
    Ok(())
}

fn mirror_runtime(runtime: &Path, mirrored: &Path) -> io::Result<()> {
    link_entries(runtime, mirrored, |entry| !entry.ends_with("libcoreclr.so") && !entry.ends_with(JIT_NAMES[0]))?;
    fs::copy(runtime.join("libcoreclr.so"), mirrored.join("libcoreclr.so"))?;
    symlink(runtime.join(JIT_NAMES[0]), mirrored.join(JIT_NAMES[1]))?;
    symlink(Path::new("../../..").join(PLUGIN_FILE), mirrored.join(JIT_NAMES[0]))
}

fn link_entries(source: &Path, destination: &Path, wanted: impl Fn(&Path) -> bool) -> io::Result<()> {
    fs::create_dir_all(destination)?;
    for entry in entries(source)?.iter().filter(|entry| wanted(entry)) {
        symlink(entry, destination.join(entry.file_name().unwrap_or_default()))?;
    }
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Removes the roots of old plug-ins and installs. A root that cannot be removed only costs space.
fn prune(roots: &Path) {
    let idle = |root: PathBuf| Some((root.metadata().ok()?.modified().ok()?.elapsed().ok()?, root));
    let mut by_idleness: Vec<_> = entries(roots).unwrap_or_default().into_iter().filter_map(idle).collect();
    by_idleness.sort();
    for (idle, root) in by_idleness.into_iter().skip(ROOTS_KEPT) {
        if idle > IDLE_BEFORE_REMOVAL && !root.join(EXPORTED_MARK).exists() {
            let _ = fs::remove_dir_all(root);
        }
    }
}
