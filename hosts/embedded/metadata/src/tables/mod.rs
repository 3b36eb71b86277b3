//! The tables (II.22). `rows` declares each one once, and that gives its id, its row and its layout in the file.

pub mod coded;
mod columns;
pub mod debug_rows;
mod layout;
pub mod rows;

use std::marker::PhantomData;
use std::ops::Range;

pub(crate) use layout::Layout;

use crate::Result;
use crate::streams::Metadata;
use columns::{Cells, Kind};

/// The number of a row in one table. The first is 1.
pub trait RowId: Copy + Table {
    type Row<'a>;

    #[doc(hidden)]
    fn decode<'a>(self, cells: Cells<'a>) -> Result<Self::Row<'a>>;
}

/// Out of reach of other crates, which seals [`RowId`].
pub trait Table {
    const NUMBER: usize;
    const NAME: &'static str;

    fn new(row: u32) -> Self;
    fn row(self) -> u32;
}

/// A run of consecutive rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ids<I>(Range<u32>, PhantomData<I>);

impl<I: RowId> Ids<I> {
    pub fn contains(&self, id: I) -> bool {
        self.0.contains(&id.row())
    }
}

impl<I: RowId> Iterator for Ids<I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        self.0.next().map(I::new)
    }

    fn nth(&mut self, skipped: usize) -> Option<I> {
        self.0.nth(skipped).map(I::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<I: RowId> DoubleEndedIterator for Ids<I> {
    fn next_back(&mut self) -> Option<I> {
        self.0.next_back().map(I::new)
    }
}

impl<I: RowId> ExactSizeIterator for Ids<I> {}

impl Metadata {
    pub(crate) fn ids<I: RowId>(&self) -> Ids<I> {
        Ids(1..self.layout.table(I::NUMBER).rows + 1, PhantomData)
    }

    pub(crate) fn check<I: RowId>(&self, id: I) -> Result<I> {
        if self.ids().contains(id) {
            Ok(id)
        } else {
            Err(self.damaged(format_args!("the {} table has no row {}", I::NAME, id.row())))
        }
    }

    pub(crate) fn get<I: RowId>(&self, id: I) -> Result<I::Row<'_>> {
        id.decode(Cells::new(self, I::NUMBER, self.check(id)?.row()))
    }

    /// The row and the column must exist.
    fn cell(&self, table: usize, row: u32, column: usize) -> u32 {
        self.layout.table(table).cell(&self.bytes, row, column)
    }

    /// The first row for which `is_before` is false, in a column that is in order. It may be one past the last.
    fn partition_point<I: RowId>(&self, column: usize, is_before: impl Fn(u32) -> bool) -> u32 {
        let mut rows = self.ids::<I>().0;
        while !rows.is_empty() {
            let middle = rows.start.midpoint(rows.end);
            if is_before(self.cell(I::NUMBER, middle, column)) { rows.start = middle + 1 } else { rows.end = middle }
        }
        rows.start
    }

    /// The rows that have `key` in the column: by bisection if the file says that the table is sorted.
    pub(crate) fn rows_with<I: RowId>(&self, column: usize, key: u32) -> impl Iterator<Item = Result<I::Row<'_>>> {
        let sorted = self.layout.is_sorted(I::NUMBER);
        let first = if sorted { self.partition_point::<I>(column, |cell| cell < key) } else { 1 };
        (first..self.ids::<I>().0.end)
            .map(move |row| (row, self.cell(I::NUMBER, row, column) == key))
            .take_while(move |&(_, matches)| matches || !sorted)
            .filter(|&(_, matches)| matches)
            .map(|(row, _)| self.get(I::new(row)))
    }

    pub(crate) fn row_with<I: RowId>(&self, column: usize, key: u32) -> Result<Option<I::Row<'_>>> {
        self.rows_with::<I>(column, key).next().transpose()
    }

    /// The row whose list, in this column, holds the member.
    pub(crate) fn list_owner<I: RowId, Member: RowId>(&self, column: usize, member: Member) -> Result<I> {
        let row = self.check(member)?.row();
        // A list that starts at 0 is an empty one at the end of the table.
        match self.partition_point::<I>(column, |first| (1..=row).contains(&first)) - 1 {
            0 => Err(self.damaged(format_args!("row {row} of the {} table has no owner", Member::NAME))),
            owner => Ok(I::new(owner)),
        }
    }
}

/// Declares the id and the row of each table, and `columns_of`. The type of a field decides the form of its column.
macro_rules! tables {
    ($($(#[$doc:meta])* $number:literal $id:ident => $row:ident $(<$lifetime:lifetime>)? {
        $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)?
    })*) => {
        $(
            #[doc = concat!("The number of a [`", stringify!($row), "`] row. The first is 1.")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(pub u32);

            impl $id {
                pub fn from_token(token: u32) -> Option<Self> {
                    (token >> 24 == $number).then_some(Self(token & 0xff_ffff))
                }

                pub fn token(self) -> u32 {
                    ($number << 24) | self.0
                }

                /// From 0, for a vector with an element for each row.
                pub fn index(self) -> usize {
                    (self.0 as usize).wrapping_sub(1)
                }
            }

            $(#[$doc])*
            #[derive(Clone, Debug)]
            pub struct $row $(<$lifetime>)? {
                pub id: $id,
                $($(#[$field_doc])* pub $field: $type,)*
            }

            impl<'a> $row $(<$lifetime>)? {
                const COLUMNS: &'static [super::Kind] = &[$(<$type as super::columns::Column<'a>>::KIND),*];
            }

            impl super::Table for $id {
                const NUMBER: usize = $number;
                const NAME: &'static str = stringify!($row);

                fn new(row: u32) -> Self {
                    Self(row)
                }

                fn row(self) -> u32 {
                    self.0
                }
            }

            impl super::RowId for $id {
                type Row<'a> = $row $(<$lifetime>)?;

                fn decode<'a>(self, mut cells: super::Cells<'a>) -> crate::Result<Self::Row<'a>> {
                    Ok($row { id: self, $($field: cells.read()?),* })
                }
            }
        )*

        pub(super) fn columns_of(table: usize) -> Option<&'static [super::Kind]> {
            match table {
                $($number => Some($row::COLUMNS),)*
                _ => None,
            }
        }
    };
}
use tables;
