//! How a cell becomes a field of a row.

use std::marker::PhantomData;

use super::{Ids, RowId};
use crate::Result;
use crate::streams::Metadata;

/// What decides the width of a column.
#[derive(Clone, Copy)]
pub enum Kind {
    Fixed(u8),
    String,
    Guid,
    Blob,
    Index(usize),
    Coded { tag_bits: u32, tables: &'static [usize] },
}

/// The cells of one row, from left to right.
pub struct Cells<'a> {
    pub(super) metadata: &'a Metadata,
    table: usize,
    row: u32,
    column: usize,
}

impl<'a> Cells<'a> {
    pub(super) fn new(metadata: &'a Metadata, table: usize, row: u32) -> Self {
        Self { metadata, table, row, column: 0 }
    }

    pub(super) fn read<C: Column<'a>>(&mut self) -> Result<C> {
        let value = C::decode(self.metadata.cell(self.table, self.row, self.column), self);
        self.column += 1;
        value
    }

    fn cell_below(&self) -> Option<u32> {
        let rows = self.metadata.layout.table(self.table).rows;
        (self.row < rows).then(|| self.metadata.cell(self.table, self.row + 1, self.column))
    }
}

pub trait Column<'a>: Sized {
    const KIND: Kind;

    fn decode(cell: u32, cells: &Cells<'a>) -> Result<Self>;
}

macro_rules! fixed_columns {
    ($($type:ty: $bytes:literal, $convert:expr;)*) => {$(
        impl Column<'_> for $type {
            const KIND: Kind = Kind::Fixed($bytes);

            fn decode(cell: u32, _: &Cells) -> Result<Self> {
                Ok($convert(cell as _))
            }
        }
    )*};
}

fixed_columns! {
    u16: 2, std::convert::identity::<u16>;
    u32: 4, std::convert::identity::<u32>;
    crate::TypeFlags: 4, Self::from_bits_retain;
    crate::FieldFlags: 2, Self::from_bits_retain;
    crate::MethodFlags: 2, Self::from_bits_retain;
    crate::MethodImplFlags: 2, Self::from_bits_retain;
    crate::GenericParamFlags: 2, Self::from_bits_retain;
}

impl<'a> Column<'a> for &'a str {
    const KIND: Kind = Kind::String;

    fn decode(cell: u32, cells: &Cells<'a>) -> Result<Self> {
        cells.metadata.string(cell)
    }
}

impl<'a> Column<'a> for &'a [u8] {
    const KIND: Kind = Kind::Blob;

    fn decode(cell: u32, cells: &Cells<'a>) -> Result<Self> {
        cells.metadata.blob(cell)
    }
}

impl Column<'_> for [u8; 16] {
    const KIND: Kind = Kind::Guid;

    fn decode(cell: u32, cells: &Cells) -> Result<Self> {
        cells.metadata.guid(cell)
    }
}

impl<I: RowId> Column<'_> for I {
    const KIND: Kind = Kind::Index(I::NUMBER);

    fn decode(cell: u32, cells: &Cells) -> Result<Self> {
        let id = I::new(cell);
        // A PDB refers to rows that are in its assembly.
        if cells.metadata.layout.is_described(I::NUMBER, cell) { Ok(id) } else { cells.metadata.check(id) }
    }
}

/// An index whose row is 0 refers to nothing.
impl<'a, C: Column<'a>> Column<'a> for Option<C> {
    const KIND: Kind = C::KIND;

    fn decode(cell: u32, cells: &Cells<'a>) -> Result<Self> {
        let row = if let Kind::Coded { tag_bits, .. } = C::KIND { cell >> tag_bits } else { cell };
        (row != 0).then(|| C::decode(cell, cells)).transpose()
    }
}

/// A list runs up to where that of the next row starts.
impl<I: RowId> Column<'_> for Ids<I> {
    const KIND: Kind = Kind::Index(I::NUMBER);

    fn decode(first: u32, cells: &Cells) -> Result<Self> {
        let limit = cells.metadata.ids::<I>().0.end;
        let end = cells.cell_below().unwrap_or(limit);
        // Writers give an empty list at the end of a table as 0 when the row after the last does not fit in the cell.
        let [first, end] = [first, end].map(|row| if row == 0 { limit } else { row });
        if first > end || end > limit {
            return Err(cells.metadata.damaged(format_args!("a list of {} rows runs from {first} to {end}", I::NAME)));
        }
        Ok(Ids(first..end, PhantomData))
    }
}
