//! Which loader each input goes into. The files of a folder share one, and so share the types that they have in common.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use loader::{Assembly, CoreLibrary, InertLinker, Loader};
use metadata::{Module, ModuleDefId};
use rustc_hash::FxHashMap;

const CORE_FILE: &str = "System.Private.CoreLib.dll";

pub struct Inputs {
    folders: Vec<PathBuf>,
    /// Both by path, the first by that of a folder.
    loaders: FxHashMap<PathBuf, &'static Loader>,
    assemblies: FxHashMap<PathBuf, Assembly>,
}

impl Inputs {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, loaders: FxHashMap::default(), assemblies: FxHashMap::default() }
    }

    pub fn open(&mut self, path: &Path) -> Result<Assembly> {
        if let Some(&assembly) = self.assemblies.get(path) {
            return Ok(assembly);
        }
        let module = Module::open(path)?;
        let version = |module: &Module| module.get(ModuleDefId(1)).map(|row| row.version_id);
        let wanted = version(&module)?;

        let folder = std::path::absolute(path)?.with_file_name("");
        if !self.loaders.contains_key(&folder) {
            self.loaders.insert(folder.clone(), self.new_loader(&folder)?);
        }
        let mut assembly = self.loaders[&folder].open(path)?;
        // A loader holds one assembly of each name, and a folder can hold several.
        if version(assembly.metadata())? != wanted {
            assembly = self.new_loader(&folder)?.open(path)?;
        }
        ensure!(version(assembly.metadata())? == wanted, "it is a core library, whose file must be named {CORE_FILE}");
        self.assemblies.insert(path.to_owned(), assembly);
        Ok(assembly)
    }

    fn new_loader(&self, beside: &Path) -> loader::Result<&'static Loader> {
        let folders = [&[beside.to_owned()], &self.folders[..]].concat();
        let has_core = folders.iter().any(|folder| folder.join(CORE_FILE).is_file());
        let core = if has_core { CoreLibrary::InFolders } else { CoreLibrary::Embedded(loader::CORE_LIBRARY) };
        Loader::new(core, folders, InertLinker)
    }
}
