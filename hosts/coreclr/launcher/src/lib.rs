//! Starts .NET 10 with the ThruJIT plug-in, and never writes into the install.
#![forbid(unsafe_code)]

mod compiler;
mod install;
mod mirror;
mod root;
mod worker;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub use compiler::Compiler;
pub use install::Install;
pub use root::PrivateRoot;

/// The per-user folder for private roots and fetched tools. Anything in it can be deleted.
pub fn cache_folder() -> Result<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = configured.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("there is no home folder: set XDG_CACHE_HOME to a folder that you can write")?.join("thrujit"))
}
