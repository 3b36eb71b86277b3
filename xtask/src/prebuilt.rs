//! The assemblies that are checked in and embedded, because users may have a runtime and no SDK.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{Sdk, Source, project_path};

/// `NAME.dll`, built from the C# files beside it and in the folders there.
pub struct Prebuilt {
    folder: &'static str,
    name: &'static str,
    flags: &'static [&'static str],
}

pub const PREBUILT: &[Prebuilt] = &[
    Prebuilt { folder: "hosts/coreclr/launcher/driver", name: "Driver", flags: &[] },
    Prebuilt { folder: "jitdiff/sample", name: "Sample", flags: &[] },
    CORE_LIBRARY,
];

const CORE_LIBRARY: Prebuilt = Prebuilt {
    folder: "hosts/embedded/corelib",
    name: "System.Private.CoreLib",
    flags: &[
        "-target:library",
        "-nostdlib",
        "-runtimemetadataversion:v4.0.30319",
        "-nowarn:169,649,660,661,1718,8500,9113",
    ],
};

impl Prebuilt {
    pub fn rebuild(&self, sdk: &Sdk) -> Result<()> {
        Ok(fs::write(self.path(), self.build(sdk)?.1)?)
    }

    /// Checks the digest of the sources that the file carries. The pinned SDK must also reproduce every byte, which
    /// another version of the compiler need not.
    pub fn check(&self, sdk: &Sdk) -> Result<()> {
        let (digest, built) = self.build(sdk)?;
        let stored = fs::read(self.path())?;
        let has_digest = stored.windows(digest.len()).any(|bytes| bytes == digest.as_bytes());
        ensure!(
            has_digest && (stored == built || !sdk.is_pinned()),
            "{} is stale: run `cargo xtask prebuilt`",
            self.path().display()
        );
        Ok(())
    }

    fn path(&self) -> PathBuf {
        project_path(self.folder).join(format!("{}.dll", self.name))
    }

    fn build(&self, sdk: &Sdk) -> Result<(String, Vec<u8>)> {
        let mut sources = sources_under(&project_path(self.folder))?;
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        let bytes = sources.iter().flat_map(|source| source.text.bytes());
        let fnv1a =
            bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let digest = format!("{fnv1a:016x}");
        let text = format!(r#"[assembly: System.Reflection.AssemblyMetadata("Sources", "{digest}")]"#);
        sources.push(Source { name: "Digest.cs".to_owned(), text });
        Ok((digest, fs::read(sdk.compile_with(self.name, &sources, self.flags)?)?))
    }
}

/// The C# files in a folder and below it, named by their paths from there.
pub fn sources_under(folder: &Path) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if path.is_dir() {
            let qualify =
                |inner: Source| Source { name: format!("{}/{}", entry.file_name().display(), inner.name), ..inner };
            sources.extend(sources_under(&path)?.into_iter().map(qualify));
        } else if path.extension().is_some_and(|extension| extension == "cs") {
            sources.push(Source::read(&path)?);
        }
    }
    Ok(sources)
}

#[cfg(test)]
mod tests {
    #[test]
    fn checked_in_assemblies_match_their_sources() {
        let sdk = crate::Sdk::find_or_fetch().unwrap();
        for prebuilt in super::PREBUILT {
            prebuilt.check(&sdk).unwrap();
        }
    }
}
