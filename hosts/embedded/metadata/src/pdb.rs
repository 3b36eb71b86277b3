//! Portable PDBs: source lines and the names of locals.

use std::ops::Range;

use object::LittleEndian as LE;
use object::pe::{IMAGE_DEBUG_TYPE_CODEVIEW, ImageDebugDirectory};

use crate::image::Bytes;
use crate::reader::Reader;
use crate::streams::{MAGIC, Metadata};
use crate::tables::debug_rows::{DocumentId, LocalScopeId, MethodDebugId};
use crate::{Error, ErrorKind, MethodDefId, Module, Result};

const DEBUG_TYPE_EMBEDDED_PDB: u32 = 17;
const MAX_EMBEDDED_BYTES: usize = 256 << 20;
const MAX_PATH_BYTES: usize = 1 << 16;
const COMPILER_GENERATED: u16 = 1;

pub struct Pdb(Metadata);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub document: String,
    pub line: u32,
}

/// One that is not hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SequencePoint {
    pub il_offset: u32,
    pub document: Document,
    pub line: u32,
}

/// A source file of one PDB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Document(u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalName<'a> {
    /// The operand of `ldloc`. Locals whose scopes do not overlap may share one.
    pub slot: u16,
    pub name: &'a str,
    /// IL offsets.
    pub scope: Range<u32>,
}

impl Module {
    /// Reads the PDB that is embedded in the file, or else the one beside it. Each call does so anew.
    /// One that is from another build, or in the Windows format, counts as none.
    pub fn open_pdb(&self) -> Result<Option<Pdb>> {
        if let Some(entry) = self.debug_entry(DEBUG_TYPE_EMBEDDED_PDB)? {
            return self.inflate_pdb(entry).map(Some);
        }
        let beside = self.path().map(|path| path.with_extension("pdb")).filter(|path| path.is_file());
        let (Some(path), Some(mut entry)) = (beside, self.debug_entry(IMAGE_DEBUG_TYPE_CODEVIEW)?) else {
            return Ok(None);
        };
        let name = path.to_string_lossy();
        let bytes = Bytes::map(&path, &name)?;
        if !bytes.starts_with(MAGIC) || &entry.array()? != b"RSDS" {
            return Ok(None);
        }
        let pdb = Pdb::parse(&name, bytes)?;
        Ok((pdb.0.pdb_guid()? == entry.array()?).then_some(pdb))
    }

    fn debug_entry(&self, kind: u32) -> Result<Option<Reader<'_>>> {
        let directory = &self.metadata.bytes[self.image.debug_directory.clone().unwrap_or_default()];
        let entries = object::slice_from_all_bytes::<ImageDebugDirectory>(directory).unwrap_or_default();
        let Some(entry) = entries.iter().find(|entry| entry.typ.get(LE) == kind) else { return Ok(None) };
        let subject = "an entry of the debug directory";
        let mut file = self.metadata.reader(&self.metadata.bytes, subject);
        file.bytes(entry.pointer_to_raw_data.get(LE) as usize)?;
        Ok(Some(self.metadata.reader(file.bytes(entry.size_of_data.get(LE) as usize)?, subject)))
    }

    fn inflate_pdb(&self, mut entry: Reader) -> Result<Pdb> {
        let (magic, size) = (entry.array()?, entry.u32()? as usize);
        if &magic != b"MPDB" {
            return Err(self.damaged("its embedded PDB lacks its signature"));
        }
        if size > MAX_EMBEDDED_BYTES {
            let cause = format!("its embedded PDB is larger than {} MiB", MAX_EMBEDDED_BYTES >> 20);
            return Err(Error::new(ErrorKind::Unsupported, &self.metadata.file, cause));
        }
        let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(entry.bytes(entry.remaining())?, size)
            .map_err(|cause| self.damaged(format_args!("its embedded PDB does not inflate: {cause}")))?;
        Pdb::parse(&self.metadata.file, Bytes::Owned(bytes))
    }
}

impl Pdb {
    fn parse(name: &str, bytes: Bytes) -> Result<Self> {
        let whole = 0..bytes.len();
        Metadata::parse(name.into(), bytes, whole).map(Self)
    }

    /// The line of the last sequence point, other than a hidden one, at or before the offset.
    pub fn source_line(&self, method: MethodDefId, il_offset: u32) -> Result<Option<SourceLine>> {
        let found = self.sequence_points(method)?.into_iter().rfind(|point| point.il_offset <= il_offset);
        found
            .map(|point| Ok(SourceLine { document: self.document_name(point.document)?, line: point.line }))
            .transpose()
    }

    /// In the order of the IL.
    pub fn sequence_points(&self, method: MethodDefId) -> Result<Vec<SequencePoint>> {
        let (id, mut points) = (MethodDebugId(method.0), Vec::new());
        let row = self.0.ids().contains(id).then(|| self.0.get(id)).transpose()?;
        let Some(row) = row.filter(|row| !row.sequence_points.is_empty()) else { return Ok(points) };
        let mut reader = self.0.reader(row.sequence_points, "a list of sequence points");
        let _local_signature = reader.compressed()?;
        let mut document = Document(row.document.map_or_else(|| reader.compressed(), |id| Ok(id.0))?);

        let mut offset: Option<u32> = None;
        while reader.remaining() > 0 {
            let step = reader.compressed()?;
            if step == 0 && offset.is_some() {
                document = Document(reader.compressed()?);
                continue;
            }
            let il_offset = *offset.insert(offset.unwrap_or(0).saturating_add(step));
            // A signed number takes the same room as an unsigned one, so columns are skipped without regard to sign.
            let (lines, columns) = (reader.compressed()?, reader.compressed()?);
            if (lines, columns) == (0, 0) {
                continue;
            }
            let line = match points.last() {
                None => reader.compressed()?,
                Some(&SequencePoint { line, .. }) => line.saturating_add_signed(reader.compressed_signed()?),
            };
            let _column = reader.compressed()?;
            points.push(SequencePoint { il_offset, document, line });
        }
        Ok(points)
    }

    /// The digest of the file's bytes as they were compiled. Compilers use SHA-256, or older ones SHA-1.
    pub fn document_hash(&self, document: Document) -> Result<&[u8]> {
        Ok(self.0.get(DocumentId(document.0))?.hash)
    }

    /// The path on the machine that compiled it.
    pub fn document_name(&self, document: Document) -> Result<String> {
        // It is stored as a separator, then the blobs that it joins.
        let mut reader = self.0.reader(self.0.get(DocumentId(document.0))?.name, "the name of a document");
        let separator = Some(reader.u8()?).filter(|&byte| byte != 0);
        let mut name = Vec::new();
        while reader.remaining() > 0 {
            name.extend_from_slice(self.0.blob(reader.compressed()?)?);
            name.extend(separator.filter(|_| reader.remaining() > 0));
            if name.len() > MAX_PATH_BYTES {
                return Err(reader.error(format_args!("is longer than {MAX_PATH_BYTES} bytes")));
            }
        }
        Ok(String::from_utf8_lossy(&name).into_owned())
    }

    /// The locals that the source names, outer scopes first.
    pub fn local_names(&self, method: MethodDefId) -> Result<Vec<LocalName<'_>>> {
        let mut names = Vec::new();
        for scope in self.0.rows_with::<LocalScopeId>(0, method.0) {
            let scope = scope?;
            for variable in scope.variables {
                let variable = self.0.get(variable)?;
                if variable.attributes & COMPILER_GENERATED == 0 {
                    let scope = scope.start..scope.start.saturating_add(scope.length);
                    names.push(LocalName { slot: variable.slot, name: variable.name, scope });
                }
            }
        }
        Ok(names)
    }
}
