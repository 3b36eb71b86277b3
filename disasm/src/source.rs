//! What the metadata and the PDB say about a method. A listing does without whatever is missing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::printable;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// By `arg1` or `loc0`.
    pub names: BTreeMap<String, String>,
    /// Each IL instruction, by offset.
    pub il: BTreeMap<u32, String>,
    /// By the IL offset from which each holds.
    pub lines: BTreeMap<u32, Line>,
    /// Such as `catch (FormatException)`, by the IL offset of the handler.
    pub handlers: BTreeMap<u32, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// The file's name, without its folder.
    pub file: String,
    pub number: u32,
    /// Empty unless the file is there, and is the one that was compiled.
    pub text: String,
}

impl Source {
    /// For a local of a listing. A field keeps its offset: `loc2+8` may give `point+8`.
    pub(crate) fn name_of(&self, local: &str) -> Option<String> {
        let (variable, field) = local.split_at(local.find('+').unwrap_or(local.len()));
        Some(format!("{}{field}", printable(self.names.get(variable)?)))
    }

    pub(crate) fn line_at(&self, il_offset: u32) -> Option<&Line> {
        self.lines.range(..=il_offset).next_back().map(|(_, line)| line)
    }

    /// `Cart.cs:12`, or without a PDB `IL_002a`.
    pub(crate) fn place(&self, il_offset: u32) -> String {
        match self.line_at(il_offset) {
            Some(line) => format!("{}:{}", printable(&line.file), line.number),
            None => format!("IL_{il_offset:04x}"),
        }
    }

    /// The line of its first sequence point, as the one before belongs to the try.
    pub(crate) fn describe_handler(&self, il_offset: u32) -> String {
        let kind = self.handlers.get(&il_offset).map_or("a handler", String::as_str);
        let first = self.lines.range(il_offset..).next().map_or(il_offset, |(&offset, _)| offset);
        format!("{} at {}", printable(kind), self.place(first))
    }
}
