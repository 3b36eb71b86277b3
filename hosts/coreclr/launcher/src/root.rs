//! The private roots in the cache folder: one [mirror](crate::mirror) for each plug-in and each state of an install.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{Install, cache_folder, mirror};

/// Marks a root that shells and services may still name.
const EXPORTED_MARK: &str = "thrujit-exported";
/// Starts the name of a root that is being built or removed.
const DRAFT_PREFIX: &str = "draft-";

const ROOTS_KEPT: usize = 8;
const IDLE_BEFORE_REMOVAL: Duration = Duration::from_secs(24 * 60 * 60);

const OWNER_ONLY: u32 = 0o700;
const OTHERS_WRITE: u32 = 0o022;

/// A folder whose `dotnet` runs programs under the plug-in.
#[derive(Clone, Debug)]
pub struct PrivateRoot {
    path: PathBuf,
}

impl PrivateRoot {
    /// Finds or makes the root for this plug-in and this install.
    pub fn of(install: &Install) -> Result<Self> {
        let user = fs::metadata("/proc/self").context("cannot read /proc/self")?.uid();
        let roots = claim(&cache_folder()?, user)?;
        let path = roots.join(mirror::key(install));
        if mirror::is_whole(install, &path) {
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
        self.path.join(mirror::DRIVER_FILE)
    }

    /// The command that runs `app` under the plug-in, on .NET 10 even if it was built for an earlier version.
    pub fn run(&self, app: &Path) -> Command {
        let mut command = Command::new(self.path.join("dotnet"));
        command.args(["exec", "--roll-forward", "LatestMajor"]);
        if !app.with_extension("runtimeconfig.json").exists() {
            command.arg("--runtimeconfig").arg(self.path.join(mirror::CONFIG_FILE));
        }
        command.arg(app);
        command
    }
}

/// Gives the folder of the roots. Programs load code from it, so no other user may have a hand in it.
fn claim(cache: &Path, user: u32) -> Result<PathBuf> {
    let cannot_use = |folder: &Path| format!("cannot use {} (XDG_CACHE_HOME moves it)", folder.display());
    let roots = cache.join("roots");
    claim_cache(cache, user).with_context(|| cannot_use(cache))?;
    claim_roots(&roots, user).with_context(|| cannot_use(&roots))?;
    Ok(roots)
}

/// Whoever can write to this folder can put other roots in the place of ours, even after those were checked.
fn claim_cache(cache: &Path, user: u32) -> Result<()> {
    let mode = own_folder(cache, user)?;
    if mode & OTHERS_WRITE != 0 {
        let closed = Permissions::from_mode(mode & !OTHERS_WRITE);
        fs::set_permissions(cache, closed).context("other users can write to it")?;
    }
    Ok(())
}

/// Closing it would not do, as others may have changed what it holds.
fn claim_roots(roots: &Path, user: u32) -> Result<()> {
    let mode = own_folder(roots, user)?;
    ensure!(mode & OTHERS_WRITE == 0, "other users can write to it: delete it");
    // A read-only cache stays as it is.
    _ = fs::set_permissions(roots, Permissions::from_mode(mode & OWNER_ONLY));
    Ok(())
}

/// Makes the folder if it is missing, and gives its mode.
fn own_folder(path: &Path, user: u32) -> Result<u32> {
    fs::DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)?;
    let folder = path.metadata()?;
    ensure!(folder.uid() == user, "it belongs to another user");
    Ok(folder.mode())
}

fn new_draft(roots: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(roots)
}

/// Builds the root under another name and then renames it, so that no process sees half of one.
fn create(install: &Install, roots: &Path, path: &Path) -> io::Result<()> {
    let draft = new_draft(roots)?;
    mirror::build(install, draft.path())?;
    if path.exists() && !mirror::is_whole(install, path) {
        remove(roots, path);
    }
    match fs::rename(draft.path(), path) {
        // Another process was first.
        Err(_) if mirror::is_whole(install, path) => Ok(()),
        result => result,
    }
}

/// It becomes a draft first, so that an interrupted removal leaves nothing under the root's name.
fn remove(roots: &Path, root: &Path) {
    _ = new_draft(roots).and_then(|draft| fs::rename(root, draft.path()));
}

/// Removes abandoned drafts, and the roots of old plug-ins and installs. What cannot be removed only costs space.
fn prune(roots: &Path) {
    let with_idleness = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?.elapsed().ok()?, path));
    let is_draft = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(DRAFT_PREFIX));
    let entries = mirror::entries(roots).unwrap_or_default().into_iter().filter_map(with_idleness);
    let (drafts, mut finished): (Vec<_>, Vec<_>) = entries.partition(|(_, path)| is_draft(path));
    finished.sort();
    for (idle, path) in finished.into_iter().skip(ROOTS_KEPT).chain(drafts) {
        if idle > IDLE_BEFORE_REMOVAL && (is_draft(&path) || !path.join(EXPORTED_MARK).exists()) {
            remove(roots, &path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folders_of_another_user_are_refused() {
        let home = tempfile::tempdir().unwrap();
        let (cache, owner) = (home.path().join("thrujit"), home.path().metadata().unwrap().uid());
        let refusal = format!("{:#}", claim(&cache, owner + 1).unwrap_err());
        assert!(refusal.ends_with("thrujit (XDG_CACHE_HOME moves it): it belongs to another user"), "{refusal}");
        assert!(!cache.join("roots").exists());

        let roots = claim(&cache, owner).unwrap();
        assert_eq!(claim_roots(&roots, owner + 1).unwrap_err().to_string(), "it belongs to another user");
    }

    #[test]
    fn only_idle_drafts_and_idle_roots_past_the_most_recent_are_pruned() {
        let roots = tempfile::tempdir().unwrap();
        let add = |name: &str, days: u32, file: &str| {
            let folder = roots.path().join(name);
            fs::create_dir(&folder).and_then(|()| fs::write(folder.join(file), "")).unwrap();
            File::open(folder).unwrap().set_modified(SystemTime::now() - IDLE_BEFORE_REMOVAL * days).unwrap();
        };
        let recent: Vec<String> = (0..ROOTS_KEPT).map(|number| format!("recent{number}")).collect();
        recent.iter().for_each(|name| add(name, 3, "dotnet"));
        add("draft-abandoned", 2, "dotnet");
        add("draft-busy", 0, "dotnet");
        add("exported", 4, EXPORTED_MARK);
        add("old", 4, "dotnet");

        prune(roots.path());
        let kept = ["draft-busy", "exported"].into_iter().chain(recent.iter().map(String::as_str));
        assert_eq!(mirror::entries(roots.path()).unwrap(), Vec::from_iter(kept.map(|name| roots.path().join(name))));
    }
}
