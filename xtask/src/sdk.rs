//! Compiling C# and ILAsm, through a cache that is keyed by content.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use coreclr::{Install, cache_folder};

use crate::{fetch, run_tool};

const RUNTIME: &str = "Microsoft.NETCore.App";
const REFERENCES: &str = "packs/Microsoft.NETCore.App.Ref";
const ASPNET: &str = "shared/Microsoft.AspNetCore.App";
const CSC_FLAGS: &[&str] = &["-nologo", "-noconfig", "-optimize+", "-unsafe+", "-deterministic", "-debug-"];
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {
  "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
  "configProperties": {"System.Globalization.Invariant": true}
}}"#;

/// A source file. The extension of its name, `.cs` or `.il`, gives the language. The name may have folders.
#[derive(Clone, Debug, Hash)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { name: path.file_name().unwrap_or_default().display().to_string(), text })
    }
}

/// An install with the .NET 10 SDK and ASP.NET.
#[derive(Clone, Debug)]
pub struct Sdk {
    install: Install,
    sdk: PathBuf,
}

impl Sdk {
    pub fn find_or_fetch() -> Result<Self> {
        if Self::find().is_none() {
            fetch::sdk()?;
        }
        Self::find().context("the fetched .NET SDK is incomplete: delete ThruJIT's cache folder and try again")
    }

    fn find() -> Option<Self> {
        Install::all().into_iter().find_map(|install| {
            install.newest(ASPNET).and(install.newest(REFERENCES))?;
            Some(Self { sdk: install.newest("sdk")?, install })
        })
    }

    pub fn install(&self) -> &Install {
        &self.install
    }

    /// A file of the SDK, such as `FSharp/fsc.dll`.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.sdk.join(relative)
    }

    /// A `-r:` flag for each reference assembly of a framework, such as `Microsoft.AspNetCore.App`.
    pub fn references(&self, framework: &str) -> Result<Vec<String>> {
        let pack = self.install.newest(&format!("packs/{framework}.Ref"));
        let mut references = Vec::new();
        for entry in fs::read_dir(pack.with_context(|| format!("the SDK lacks {framework}.Ref"))?.join("ref/net10.0"))?
        {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "dll") {
                references.push(format!("-r:{}", path.display()));
            }
        }
        // The order reaches the output.
        references.sort();
        Ok(references)
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.sdk.ends_with(fetch::SDK_VERSION)
    }

    /// Compiles a program with optimisation, and returns `NAME.dll`, which has its `NAME.runtimeconfig.json` beside it.
    pub fn compile(&self, name: &str, sources: &[Source]) -> Result<PathBuf> {
        self.compile_with(name, sources, &[])
    }

    /// As [`Self::compile`], with more flags for the C# compiler, such as `-target:library`. With
    /// `-nostdlib` there are no references.
    pub fn compile_with(&self, name: &str, sources: &[Source], flags: &[&str]) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (name, sources, flags, CSC_FLAGS, RUNTIME_CONFIG, self.sdk.file_name()).hash(&mut hasher);
        let builds = cache_folder()?.join("builds");
        let folder = builds.join(format!("{name}-{:016x}", hasher.finish()));

        fs::create_dir_all(&builds)?;
        let lock = fs::File::create(folder.with_added_extension("lock"))?;
        lock.lock()?;
        if !folder.exists() {
            let draft = tempfile::tempdir_in(&builds)?;
            self.compile_in(draft.path(), name, sources, flags)?;
            fs::rename(draft.path(), &folder)?;
        }
        Ok(folder.join(format!("{name}.dll")))
    }

    /// As [`Self::compile_with`], past the cache. The sources are written into the folder too.
    pub fn compile_in(&self, folder: &Path, name: &str, sources: &[Source], flags: &[&str]) -> Result<()> {
        for source in sources {
            let path = folder.join(&source.name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &source.text)?;
        }
        let (assembly, is_il) = (format!("{name}.dll"), sources.iter().any(|source| source.name.ends_with(".il")));
        let mut compiler = if is_il { ilasm(&assembly)? } else { self.csc(&assembly, flags)? };
        compiler.args(sources.iter().map(|source| &source.name)).current_dir(folder);
        run_tool(&mut compiler).with_context(|| format!("cannot compile {name}"))?;
        Ok(fs::write(folder.join(format!("{name}.runtimeconfig.json")), RUNTIME_CONFIG)?)
    }

    fn csc(&self, assembly: &str, flags: &[&str]) -> Result<Command> {
        let mut csc = self.install.command();
        csc.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1").env("DOTNET_TieredPGO", "0");
        csc.arg(self.path("Roslyn/bincore/csc.dll")).args(CSC_FLAGS).args(flags);
        if !flags.contains(&"-nostdlib") {
            csc.args(self.references(RUNTIME)?);
        }
        csc.arg(format!("-out:{assembly}"));
        Ok(csc)
    }
}

fn ilasm(assembly: &str) -> Result<Command> {
    let mut ilasm = Command::new(fetch::ilasm()?);
    ilasm.args(["-quiet", "-exe", &format!("-output={assembly}")]);
    Ok(ilasm)
}
