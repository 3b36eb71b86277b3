//! The IL and the source lines that stand between the instructions of a listing.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};
use std::ops::Range;

use jit::Extras;
use jit::output::{CompiledMethod, IlSource};

use crate::locals::il_offset_at;
use crate::source::Line;
use crate::{Source, printable};

pub struct Origins<'a> {
    method: &'a CompiledMethod,
    source: &'a Source,
    extras: Extras,
    /// The IL offsets that have code.
    mapped: BTreeSet<u32>,
    last_offset: Option<u32>,
    last_line: Option<&'a Line>,
}

impl<'a> Origins<'a> {
    pub fn new(method: &'a CompiledMethod, source: &'a Source, extras: Extras) -> Self {
        let offsets = method.il_map.iter().filter(|_| extras.il).filter_map(|mapping| match mapping.source {
            IlSource::Offset(offset) => Some(offset),
            IlSource::Prolog | IlSource::Epilog => None,
        });
        Self { method, source, extras, mapped: offsets.collect(), last_offset: None, last_line: None }
    }

    /// Writes what has changed since the instruction before this one.
    pub fn write(&mut self, out: &mut Formatter<'_>, native: u32) -> fmt::Result {
        let offset = il_offset_at(self.method, native).filter(|_| self.extras.il || self.extras.source);
        let Some(offset) = offset.filter(|&offset| self.last_offset.replace(offset) != Some(offset)) else {
            return Ok(());
        };
        if let Some(line) = self.source.line_at(offset).filter(|_| self.extras.source)
            && self.last_line.replace(line) != Some(line)
        {
            writeln!(out, "{}", format!(";; {}  {}", self.source.place(offset), printable(&line.text)).trim_end())?;
        }
        if self.extras.il {
            let mut instructions = self.source.il.range(self.il_around(offset)).peekable();
            if instructions.peek().is_none() {
                writeln!(out, ";; IL_{offset:04x}")?;
            }
            instructions.try_for_each(|(offset, text)| writeln!(out, ";; IL_{offset:04x}  {}", printable(text)))?;
        }
        Ok(())
    }

    /// An instruction with the loads before it, which have no code. The last of a statement also gets what ends that.
    fn il_around(&self, offset: u32) -> Range<u32> {
        let Source { lines, handlers, .. } = self.source;
        let starts = [
            self.mapped.range(..offset).next_back().map(|previous| previous + 1),
            lines.range(..=offset).next_back().map(|(&start, _)| start),
            handlers.range(..=offset).next_back().map(|(&start, _)| start),
        ];
        let next_mapped = self.mapped.range(offset + 1..).next().copied().unwrap_or(u32::MAX);
        let next_statement =
            lines.range(offset + 1..).next().map(|(&start, _)| start).filter(|&start| start <= next_mapped);
        starts.into_iter().flatten().max().unwrap_or(0)..next_statement.unwrap_or(offset + 1)
    }
}
