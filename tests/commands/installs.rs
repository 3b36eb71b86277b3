//! Finding .NET, and leaving it alone.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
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
    symlink(SDK.install().root().join("dotnet"), home.path().join("dotnet")).unwrap();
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

#[test]
fn the_private_folder_is_its_users_alone_and_outlasts_an_interrupted_set_up() {
    let home = tempfile::tempdir().unwrap();
    let (roots, run) = (home.path().join("cache/thrujit/roots"), || run_in(home.path()));
    succeeds(run().env("DOTNET_ROOT", SDK.install().root()));
    assert_eq!(roots.metadata().unwrap().mode() & 0o777, 0o700);

    // What a set-up leaves that is killed before its last step.
    let (root, draft) = (roots.read_dir().unwrap().next().unwrap().unwrap().path(), roots.join(".tmpKilled"));
    fs::rename(&root, &draft).and_then(|()| fs::remove_file(draft.join("dotnet"))).unwrap();
    succeeds(run().env("DOTNET_ROOT", SDK.install().root()));
    assert!(root.join("dotnet").exists());

    fs::set_permissions(&roots, fs::Permissions::from_mode(0o777)).unwrap();
    fails_with(run().env("DOTNET_ROOT", SDK.install().root()), &["roots", "other users can write to it"]);
}

#[test]
fn an_upgrade_of_dotnet_gets_a_new_private_folder() {
    let home = tempfile::tempdir().unwrap();
    let (install, runtimes) = (home.path().join("install"), home.path().join("install/shared/Microsoft.NETCore.App"));
    fs::create_dir_all(&runtimes)
        .and_then(|()| fs::copy(SDK.install().root().join("dotnet"), install.join("dotnet")))
        .unwrap();
    symlink(SDK.install().root().join("host"), install.join("host")).unwrap();
    let log = home.path().join("log");
    for version in ["10.0.1", "10.0.2"] {
        symlink(crate::framework(""), runtimes.join(version)).unwrap();
        succeeds(run_in(home.path()).env("DOTNET_ROOT", &install).env("THRU_METHODS", "eh").env("THRU_LOG", &log));
        assert!(
            crate::harness::read_log(&log).iter().any(|line| line.assembly == "enreg" && line.outcome == "compiled")
        );
        [runtimes.join(version), log.clone()].iter().try_for_each(fs::remove_file).unwrap();
    }
    assert_eq!(home.path().join("cache/thrujit/roots").read_dir().unwrap().count(), 2);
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
