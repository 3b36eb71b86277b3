//! Where each table and column lies (II.24.2.6).

use std::ops::Range;

use super::columns::Kind;
use super::{debug_rows, rows};
use crate::reader::Reader;
use crate::{Error, ErrorKind, Result};

const TABLES: usize = 64;
const MAX_COLUMNS: usize = 9;
/// A token has 24 bits for the row.
const MAX_ROWS: u32 = 0xff_ffff;
/// The tables that put members in another order, which only an image saved during edit-and-continue has.
const INDIRECTIONS: [usize; 5] = [0x03, 0x05, 0x07, 0x13, 0x16];

const WIDE_STRINGS: u8 = 0x01;
const WIDE_GUIDS: u8 = 0x02;
const WIDE_BLOBS: u8 = 0x04;
const EXTRA_WORD: u8 = 0x40;

pub(crate) struct Layout {
    tables: Box<[TableLayout; TABLES]>,
    sorted: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct TableLayout {
    start: usize,
    pub rows: u32,
    /// In a PDB, the rows of this table in the assembly.
    described_rows: u32,
    row_bytes: u8,
    /// The offset of each column, and of the end of the last.
    offsets: [u8; MAX_COLUMNS + 1],
}

impl TableLayout {
    /// [`Layout::parse`] has checked that all the rows lie in the file.
    pub fn cell(&self, file: &[u8], row: u32, column: usize) -> u32 {
        let row = &file[self.start + (row as usize - 1) * usize::from(self.row_bytes)..];
        match row[self.offsets[column].into()..self.offsets[column + 1].into()] {
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            _ => unreachable!("a column has 2 or 4 bytes"),
        }
    }
}

fn read_row_counts(reader: &mut Reader, present: u64) -> Result<[u32; TABLES]> {
    let mut counts = [0; TABLES];
    for table in (0..TABLES).filter(|table| (present >> table) & 1 != 0) {
        counts[table] = reader.u32()?;
        if counts[table] > MAX_ROWS {
            return Err(reader.error(format_args!("gives table {table:#x} {} rows", counts[table])));
        }
    }
    Ok(counts)
}

impl Layout {
    /// `described` is at the row counts that a PDB keeps of its assembly.
    pub fn parse(bytes: &[u8], stream: Range<usize>, described: Option<Reader>, file: &str) -> Result<Self> {
        let mut reader = Reader::new(&bytes[stream.clone()], file, "the table stream");
        let [.., heap_flags, _reserved] = reader.array::<8>()?;
        let (present, sorted) = (reader.u64()?, reader.u64()?);
        let counts = read_row_counts(&mut reader, present)?;
        if heap_flags & EXTRA_WORD != 0 {
            reader.u32()?;
        }
        if INDIRECTIONS.iter().any(|&table| counts[table] != 0) {
            return Err(Error::new(ErrorKind::Unsupported, file, "edit-and-continue metadata is not supported"));
        }
        let described = match described {
            Some(mut reader) => reader.u64().and_then(|present| read_row_counts(&mut reader, present))?,
            None => [0; TABLES],
        };

        let overflows = |table: usize, bits: u32| counts[table].max(described[table]) >> bits != 0;
        let width = |wide| if wide { 4 } else { 2 };
        let mut tables = Box::new([TableLayout::default(); TABLES]);
        for (number, table) in tables[..=debug_rows::LAST_TABLE].iter_mut().enumerate() {
            table.described_rows = described[number];
            if counts[number] == 0 {
                continue;
            }
            let columns = rows::columns_of(number).or_else(|| debug_rows::columns_of(number));
            let columns = columns.ok_or_else(|| reader.error(format_args!("has the unknown table {number:#x}")))?;
            for (column, &kind) in columns.iter().enumerate() {
                table.row_bytes += match kind {
                    Kind::Fixed(bytes) => bytes,
                    Kind::String => width(heap_flags & WIDE_STRINGS != 0),
                    Kind::Guid => width(heap_flags & WIDE_GUIDS != 0),
                    Kind::Blob => width(heap_flags & WIDE_BLOBS != 0),
                    Kind::Index(target) => width(overflows(target, 16)),
                    Kind::Coded { tag_bits, tables } => width(tables.iter().any(|&to| overflows(to, 16 - tag_bits))),
                };
                table.offsets[column + 1] = table.row_bytes;
            }
            table.rows = counts[number];
            table.start = stream.end - reader.remaining();
            reader.bytes(table.rows as usize * usize::from(table.row_bytes))?;
        }
        Ok(Self { tables, sorted })
    }

    pub(super) fn table(&self, number: usize) -> &TableLayout {
        &self.tables[number]
    }

    pub(super) fn is_sorted(&self, table: usize) -> bool {
        (self.sorted >> table) & 1 != 0
    }

    pub(super) fn is_described(&self, table: usize, row: u32) -> bool {
        (1..=self.tables[table].described_rows).contains(&row)
    }
}
