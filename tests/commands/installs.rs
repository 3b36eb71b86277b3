//! Finding .NET, and leaving it alone.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::SystemTime;

use crate::harness::{SDK, command, read_log, run, thru};
use crate::{fails_with, framework, program, succeeds, without_dotnet};

/// `thru run --host dotnet` on a machine that has only what `home` holds.
fn run_in(home: &Path) -> Command {
    let mut thru = thru();
    without_dotnet(&mut thru, home).args(["run", "--host", "dotnet"]).arg(program("enreg"));
    thru
}

/// Checks that the plug-in compiles a program, on the install or the private root at `dotnet_root`.
#[track_caller]
fn assert_plugin_runs(home: &Path, dotnet_root: &Path) {
    let log = tempfile::NamedTempFile::new().unwrap();
    succeeds(run_in(home).env("DOTNET_ROOT", dotnet_root).env("THRU_METHODS", "eh").env("THRU_LOG", log.path()));
    assert!(read_log(log.path()).iter().any(|line| line.assembly == "enreg" && line.outcome == "compiled"));
}

fn private_roots(home: &Path) -> Vec<PathBuf> {
    fs::read_dir(home.join("cache/thrujit/roots")).unwrap().map(|entry| entry.unwrap().path()).collect()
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
            scope.spawn(|| assert_plugin_runs(home.path(), SDK.install().root()));
        }
    });
    assert_eq!(private_roots(home.path()).len(), 1);
    assert!(before == snapshot(SDK.install().root()));
}

#[test]
fn the_private_folder_is_its_users_alone() {
    let home = tempfile::tempdir().unwrap();
    let (cache, roots) = (home.path().join("cache/thrujit"), home.path().join("cache/thrujit/roots"));
    let open_to_all = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o777)).unwrap();
    fs::create_dir_all(&cache).unwrap();
    open_to_all(&cache);
    assert_plugin_runs(home.path(), SDK.install().root());
    assert_eq!([&cache, &roots].map(|folder| folder.metadata().unwrap().mode() & 0o777), [0o755, 0o700]);

    open_to_all(&roots);
    fails_with(run_in(home.path()).env("DOTNET_ROOT", SDK.install().root()), &["roots", "other users can write to it"]);
}

#[test]
fn an_interrupted_set_up_costs_the_next_run_nothing() {
    const KILLED_FOR_FILE_SIZE: i32 = 128 + 25;
    let home = tempfile::tempdir().unwrap();
    // The kernel ends it in the middle of the first file that it copies.
    let mut shell = command("sh");
    shell.args(["-c", r#"ulimit -c 0 && ulimit -f 8 && exec "$0" env"#, env!("CARGO_BIN_EXE_thru")]);
    assert_eq!(run(shell.env("XDG_CACHE_HOME", home.path().join("cache"))).code, KILLED_FOR_FILE_SIZE);
    assert_eq!(private_roots(home.path()).len(), 1);
    assert_plugin_runs(home.path(), SDK.install().root());
}

#[test]
fn a_private_folder_that_has_lost_a_file_is_made_again() {
    let home = tempfile::tempdir().unwrap();
    assert_plugin_runs(home.path(), SDK.install().root());
    let roots = private_roots(home.path());

    fs::write(roots[0].join("thrujit-plugin.so"), "").unwrap();
    assert_plugin_runs(home.path(), SDK.install().root());
    fs::remove_file(roots[0].join("dotnet")).unwrap();
    assert_plugin_runs(home.path(), SDK.install().root());
    assert_eq!(private_roots(home.path()), roots);
}

#[test]
fn an_upgrade_of_dotnet_gets_a_new_private_folder() {
    let home = tempfile::tempdir().unwrap();
    let (install, runtimes) = (home.path().join("install"), home.path().join("install/shared/Microsoft.NETCore.App"));
    fs::create_dir_all(&runtimes).unwrap();
    fs::copy(SDK.install().root().join("dotnet"), install.join("dotnet")).unwrap();
    symlink(SDK.install().root().join("host"), install.join("host")).unwrap();
    symlink(framework(""), runtimes.join("10.0.1")).unwrap();
    assert_plugin_runs(home.path(), &install);

    fs::rename(runtimes.join("10.0.1"), runtimes.join("10.0.2")).unwrap();
    // A shell that ran `thru env` before the upgrade still names the old folder.
    assert_plugin_runs(home.path(), &private_roots(home.path())[0]);
    assert_eq!(private_roots(home.path()).len(), 2);
}

#[test]
fn a_runtime_that_is_replaced_under_its_old_version_gets_a_new_private_folder() {
    let (home, install) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fake_install(install.path(), "10.0.1");
    let library = File::create(install.path().join("shared/Microsoft.NETCore.App/10.0.1/libcoreclr.so")).unwrap();
    let exports = || succeeds(without_dotnet(&mut thru(), home.path()).env("DOTNET_ROOT", install.path()).arg("env"));
    let before = exports();
    assert_eq!(exports(), before);
    library.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_ne!(exports(), before);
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
