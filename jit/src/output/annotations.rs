//! What the compiler says about its code, for listings and metrics.

use std::ops::Range;

/// Empty unless [`crate::Options::annotate`] is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Annotations {
    /// In code order, covering the code.
    pub blocks: Vec<BlockNote>,
    /// The name of the handle or call target in the instruction that starts at each offset.
    pub symbols: Vec<(u32, String)>,
    /// Why the instruction that starts at each offset was added by the register allocator.
    pub transfers: Vec<(u32, Transfer)>,
    pub locals: Vec<LocalNote>,
    pub dump: String,
    /// Every [`crate::EhMode`] gives this same code.
    pub ignores_mode: bool,
}

#[derive(Clone, Debug)]
pub struct BlockNote {
    pub code: Range<u32>,
    pub loop_depth: u32,
    /// The cold code that a failed check branches to.
    pub is_stub: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// A store to the home of a handler-live local.
    WriteThrough,
    /// A load from the home of a handler-live local.
    HomeReload,
    Spill,
    Reload,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocalNote {
    /// `this`, `arg1`, `loc0` or `tmp7`, with `+offset` for a field of a struct.
    pub name: String,
    pub type_name: &'static str,
    pub placement: Placement,
    /// Its bytes in the frame, relative to [`super::Frame::register`].
    pub frame: Option<Range<i32>>,
    /// `frame` is the home of a handler-live local whose address is not taken.
    pub is_home: bool,
    /// Empty unless [`crate::Options::intervals`] is set, and for a local whose address is taken.
    pub life: Life,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Life {
    /// Sorted. Two versions of a local can be live at once.
    pub stays: Vec<Stay>,
    /// The IL offsets of the handlers that read it, or after which it is read.
    pub handlers: Vec<u32>,
    /// How many places assign its home.
    pub definitions: u32,
}

/// Code all through which a local is live in one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stay {
    pub code: Range<u32>,
    /// With none, it is only in the frame.
    pub register: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    Register,
    /// Uses read a register and definitions reach the home.
    WriteThrough,
    /// Uses read a register, and the home is written only where a handler could see the difference.
    Lazy(Stored),
    Memory(Why),
}

/// Where the `lazy` mode's cost model has put the stores to a home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stored {
    /// Only checks lead to its handlers, so the hot path has no store.
    InStubs,
    /// It is assigned more often than calls or evictions need it.
    WhereNeeded,
    /// It is needed at least as often as it is assigned.
    AtDefinitions,
    /// At its definitions, as the collector reads the home all through the try.
    AsReference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Why {
    AddressTaken,
    Pinned,
    /// It is handler-live, and write-through is off.
    HandlerLive,
    /// It gave its register up for part of its life.
    Pressure,
    ReadOnlyByHandler,
}

impl Placement {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Register => "enregistered",
            Self::WriteThrough => "write-through",
            Self::Lazy(Stored::InStubs) => "lazy: stored in stubs only",
            Self::Lazy(Stored::WhereNeeded) => "lazy: stored where needed, as it changes more often",
            Self::Lazy(Stored::AtDefinitions) => "write-through: needed more often than it changes",
            Self::Lazy(Stored::AsReference) => "write-through: a reference",
            Self::Memory(Why::AddressTaken) => "memory: address taken",
            Self::Memory(Why::Pinned) => "memory: pinned",
            Self::Memory(Why::HandlerLive) => "memory: handler-live",
            Self::Memory(Why::Pressure) => "spilled: pressure",
            Self::Memory(Why::ReadOnlyByHandler) => "memory: read only by a handler",
        }
    }
}
