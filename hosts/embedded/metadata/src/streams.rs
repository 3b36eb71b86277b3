//! The metadata root and its heaps (II.24.2), which assemblies and portable PDBs share.

use std::fmt::Display;
use std::ops::Range;

use crate::image::Bytes;
use crate::reader::Reader;
use crate::tables::Layout;
use crate::{Error, Result};

pub(crate) const MAGIC: &[u8; 4] = b"BSJB";
const PDB_ID_BYTES: usize = 20;

/// Public only so that sealed traits can name it.
pub struct Metadata {
    pub(crate) file: Box<str>,
    pub(crate) bytes: Bytes,
    pub(crate) layout: Layout,
    streams: Streams,
}

/// Ranges of the file. A stream that is absent is empty.
#[derive(Default)]
struct Streams {
    tables: Range<usize>,
    strings: Range<usize>,
    user_strings: Range<usize>,
    blobs: Range<usize>,
    guids: Range<usize>,
    pdb: Range<usize>,
}

impl Streams {
    fn parse(bytes: &[u8], root: Range<usize>, file: &str) -> Result<Self> {
        let mut reader = Reader::new(&bytes[root.clone()], file, "the metadata root");
        if &reader.array()? != MAGIC {
            return Err(reader.error("lacks its signature"));
        }
        let _version_and_reserved = reader.u64()?;
        let version_length = reader.u32()?;
        reader.bytes(version_length as usize)?;
        let _flags = reader.u16()?;

        let mut streams = Self::default();
        for _ in 0..reader.u16()? {
            let (offset, size, name) = (reader.u32()? as usize, reader.u32()? as usize, reader.terminated_text()?);
            reader.bytes(3 - name.len() % 4)?;
            if offset.saturating_add(size) > root.len() {
                return Err(reader.error(format_args!("is too short for its stream {name:?}")));
            }
            let stream = match name {
                "#~" | "#-" => &mut streams.tables,
                "#Strings" => &mut streams.strings,
                "#US" => &mut streams.user_strings,
                "#Blob" => &mut streams.blobs,
                "#GUID" => &mut streams.guids,
                "#Pdb" => &mut streams.pdb,
                _ => continue,
            };
            *stream = root.start + offset..root.start + offset + size;
        }
        Ok(streams)
    }
}

impl Metadata {
    /// `root` lies within `bytes`.
    pub(crate) fn parse(file: Box<str>, bytes: Bytes, root: Range<usize>) -> Result<Self> {
        let streams = Streams::parse(&bytes, root, &file)?;
        let mut described_rows = None;
        if !streams.pdb.is_empty() {
            let reader = described_rows.insert(Reader::new(&bytes[streams.pdb.clone()], &file, "the #Pdb stream"));
            let _id_and_entry_point = reader.bytes(PDB_ID_BYTES + 4)?;
        }
        let layout = Layout::parse(&bytes, streams.tables.clone(), described_rows, &file)?;
        Ok(Self { file, bytes, layout, streams })
    }

    #[cold]
    pub(crate) fn damaged(&self, cause: impl Display) -> Error {
        Error::damaged(&self.file, cause)
    }

    pub(crate) fn reader<'a>(&'a self, bytes: &'a [u8], subject: &'static str) -> Reader<'a> {
        Reader::new(bytes, &self.file, subject)
    }

    fn heap(&self, heap: &Range<usize>, offset: usize, subject: &'static str) -> Result<Reader<'_>> {
        let rest = self.bytes[heap.clone()].get(offset..);
        rest.map(|rest| self.reader(rest, subject))
            .ok_or_else(|| self.damaged(format_args!("{subject} is outside its heap")))
    }

    pub(crate) fn string(&self, offset: u32) -> Result<&str> {
        if offset == 0 {
            Ok("")
        } else {
            self.heap(&self.streams.strings, offset as usize, "a name")?.terminated_text()
        }
    }

    pub(crate) fn blob(&self, offset: u32) -> Result<&[u8]> {
        if offset == 0 { Ok(&[]) } else { self.heap(&self.streams.blobs, offset as usize, "a blob")?.blob() }
    }

    pub(crate) fn user_string(&self, offset: u32) -> Result<&[u8]> {
        self.heap(&self.streams.user_strings, offset as usize, "a string literal")?.blob()
    }

    pub(crate) fn guid(&self, number: u32) -> Result<[u8; 16]> {
        let Some(index) = number.checked_sub(1) else { return Ok([0; 16]) };
        self.heap(&self.streams.guids, (index as usize).saturating_mul(16), "a GUID")?.array()
    }

    /// Ties a PDB to one build of its assembly.
    pub(crate) fn pdb_guid(&self) -> Result<[u8; 16]> {
        self.heap(&self.streams.pdb, 0, "the #Pdb stream")?.array()
    }
}
