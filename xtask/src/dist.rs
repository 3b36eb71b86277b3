//! The release archive.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::{project_path, run_tool, target_folder};

const COMMANDS: [&str; 2] = ["thru", "jitdiff"];
const DOCUMENTS: [&str; 4] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "docs"];

/// Builds the commands for this machine, and packs them with the manual into a file in `folder`. They hold the plug-in
/// and the core library, and so need nothing beside them.
pub fn archive(folder: &Path) -> Result<PathBuf> {
    let target = target_folder()?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--package", "thrujit-cli", "--target-dir"]).arg(&target);
    ensure!(cargo.current_dir(project_path(".")).status()?.success(), "the commands did not build");

    let name = format!("thrujit-{}-{}-linux", env!("CARGO_PKG_VERSION"), env::consts::ARCH);
    let draft = tempfile::tempdir()?;
    let root = draft.path().join(&name);
    fs::create_dir_all(root.join("bin"))?;
    for command in COMMANDS {
        fs::copy(target.join("release").join(command), root.join("bin").join(command))?;
    }
    run_tool(Command::new("cp").arg("-R").args(DOCUMENTS.map(project_path)).arg(&root))?;

    fs::create_dir_all(folder).with_context(|| format!("cannot write {}", folder.display()))?;
    let archive = std::path::absolute(folder.join(format!("{name}.tar.gz")))?;
    let mut tar = Command::new("tar");
    run_tool(
        tar.args(["--owner=0", "--group=0", "--numeric-owner", "-czf"])
            .arg(&archive)
            .arg("-C")
            .arg(draft.path())
            .arg(name),
    )?;
    Ok(archive)
}
