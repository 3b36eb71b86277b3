//! What every native target shares: block order, leaving SSA, the frame, and the tables that describe the code.

pub(crate) mod builder;
pub(crate) mod eh_table;
pub(crate) mod frame;
pub(crate) mod gc_check;
pub(crate) mod gc_map;
pub(crate) mod notes;
pub(crate) mod schedule;

use std::ops::Range;

/// Where things ended up in the code, in bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct CodeLayout {
    /// In code order, covering the code.
    pub spans: Vec<Span>,
    /// The end of the code of each instruction, and of each edit.
    pub inst_ends: Vec<u32>,
    pub edit_ends: Vec<u32>,
    /// In code order.
    pub uninterruptible: Vec<Range<u32>>,
}

/// The code of a block, or of one of its stubs.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// By its position in the schedule.
    pub block: u32,
    pub is_stub: bool,
    pub code: Range<u32>,
}
