//! An open file: its rows and its identity.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::image::{Bytes, Image};
use crate::names::NameIndex;
use crate::reader::{Reader, utf16_units};
use crate::streams::Metadata;
use crate::{Assembly, AssemblyId, Error, ErrorKind, Ids, MethodDefId, Result, RowId, TypeName};

const USER_STRING_TOKEN: u32 = 0x70;

/// What it returns borrows from it, so leak it to have `&'static` names and IL. It is `Send` and `Sync`.
pub struct Module {
    pub(crate) metadata: Metadata,
    pub(crate) image: Image,
    pub(crate) defined_names: OnceLock<Result<NameIndex>>,
    pub(crate) exported_names: OnceLock<Result<NameIndex>>,
    path: Option<PathBuf>,
}

impl Module {
    /// Maps the file.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        Self::parse(&name, Bytes::map(path, &name)?, Some(path.to_owned()))
    }

    /// `name` stands for the file in errors. The bytes need no alignment.
    pub fn from_static(name: &str, bytes: &'static [u8]) -> Result<Self> {
        Self::parse(name, Bytes::Static(bytes), None)
    }

    pub fn from_vec(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::parse(name, Bytes::Owned(bytes), None)
    }

    fn parse(name: &str, bytes: Bytes, path: Option<PathBuf>) -> Result<Self> {
        let image = Image::parse(&bytes, name)?;
        let metadata = Metadata::parse(name.into(), bytes, image.metadata.clone())?;
        if metadata.pdb_guid().is_ok() {
            return Err(metadata.damaged("its metadata is that of a PDB"));
        }
        Ok(Self { metadata, image, defined_names: OnceLock::new(), exported_names: OnceLock::new(), path })
    }

    /// `None` unless it came from [`Self::open`].
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// An error about this file, for a fault that the caller has found in it.
    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        self.metadata.damaged(cause)
    }

    /// The row: a [`crate::TypeDef`] for a [`crate::TypeDefId`], and so on.
    pub fn get<I: RowId>(&self, id: I) -> Result<I::Row<'_>> {
        self.metadata.get(id)
    }

    /// Gives the id back if there is such a row.
    pub fn check<I: RowId>(&self, id: I) -> Result<I> {
        self.metadata.check(id)
    }

    /// All the ids of a table. Their `len()` is the number of rows.
    pub fn ids<I: RowId>(&self) -> Ids<I> {
        self.metadata.ids()
    }

    pub fn rows<I: RowId>(&self) -> impl Iterator<Item = Result<I::Row<'_>>> {
        self.ids::<I>().map(|id| self.get(id))
    }

    pub fn assembly(&self) -> Result<Assembly<'_>> {
        let not_one = || Error::new(ErrorKind::NotManaged, &self.metadata.file, "a module with no assembly manifest");
        self.get(self.ids::<AssemblyId>().next().ok_or_else(not_one)?)
    }

    pub fn entry_point(&self) -> Result<Option<MethodDefId>> {
        let Some(token) = self.image.entry_point_token else { return Ok(None) };
        let method = MethodDefId::from_token(token).ok_or_else(|| self.damaged("its entry point is not a method"))?;
        self.check(method).map(Some)
    }

    /// It is meant only for compiling against, and its bodies are placeholders.
    pub fn is_reference_assembly(&self) -> Result<bool> {
        let marker = TypeName::new("System.Runtime.CompilerServices", "ReferenceAssemblyAttribute");
        self.has_attribute(AssemblyId(1), marker)
    }

    /// The UTF-16 units of the operand of an `ldstr`.
    pub fn user_string(&self, token: u32) -> Result<impl ExactSizeIterator<Item = u16> + Clone> {
        if token >> 24 != USER_STRING_TOKEN {
            return Err(self.damaged(format_args!("the token {token:#010x} is not that of a string")));
        }
        // The odd byte at the end is a hint for sorting.
        self.metadata.user_string(token & 0xff_ffff).map(utf16_units)
    }

    /// From the address to the end of its section.
    pub(crate) fn reader_at(&self, rva: u32, subject: &'static str) -> Result<Reader<'_>> {
        let rest = self.image.rest_from(rva);
        let rest = rest.ok_or_else(|| self.damaged(format_args!("{subject} lies outside its sections")))?;
        Ok(self.metadata.reader(&self.metadata.bytes[rest], subject))
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Module").field(&self.metadata.file).finish()
    }
}
