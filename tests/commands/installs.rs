//! Finding .NET, and leaving it alone.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use crate::harness::{SDK, thru};
use crate::{fails_with, program, succeeds, without_dotnet};

/// `thru run --host dotnet` on a machine that has only what `home` holds.
fn run_in(home: &Path) -> Command {
    let mut thru = thru();
    without_dotnet(&mut thru, home).args(["run", "--host", "dotnet"]).arg(program("enreg"));
    thru
}

fn fake_install(root: &Path, version: &str) {
    fs::create_dir_all(root.join("shared/Microsoft.NETCore.App").join(version)).unwrap();
    fs::write(root.join("dotnet"), "").unwrap();
}

#[test]
fn no_dotnet_is_explained() {
    let home = tempfile::tempdir().unwrap();
    fails_with(&mut run_in(home.path()), &["needs the .NET 10 runtime", "found no .NET", "DOTNET_ROOT"]);
}

#[test]
fn another_major_version_is_named() {
    let home = tempfile::tempdir().unwrap();
    fake_install(home.path(), "8.0.11");
    fake_install(home.path(), "11.0.0-preview.1");
    fails_with(&mut run_in(home.path()), &["needs the .NET 10 runtime", ".NET 8.0.11, 11.0.0-preview.1 in", "(PATH)"]);
}

#[test]
fn a_link_on_path_is_followed_past_a_wrong_dotnet_root() {
    let home = tempfile::tempdir().unwrap();
    let old = home.path().join("old");
    fake_install(&old, "8.0.11");
    std::os::unix::fs::symlink(SDK.install().root().join("dotnet"), home.path().join("dotnet")).unwrap();
    assert!(succeeds(run_in(home.path()).env("DOTNET_ROOT", old)).starts_with("rejected 97"));
}

#[test]
fn first_runs_can_race_and_leave_the_install_untouched() {
    let before = snapshot(SDK.install().root());
    let home = tempfile::Builder::new().prefix("caché d'été ").tempdir().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| succeeds(run_in(home.path()).env("DOTNET_ROOT", SDK.install().root())));
        }
    });
    assert_eq!(fs::read_dir(home.path().join("cache/thrujit/roots")).unwrap().count(), 1);
    assert!(before == snapshot(SDK.install().root()));
}

/// The size and the time of the last write, for everything under `root`.
fn snapshot(root: &Path) -> BTreeMap<PathBuf, (u64, i64, i64)> {
    let mut files = BTreeMap::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        }
        files.insert(path, (metadata.len(), metadata.mtime(), metadata.mtime_nsec()));
    }
    files
}
