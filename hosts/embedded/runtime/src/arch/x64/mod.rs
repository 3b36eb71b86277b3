//! x86-64 with the System V convention.

mod arguments;
mod context;
mod encodings;
mod stubs;
mod unwind;

pub(crate) use arguments::{Entered, call};
pub(crate) use context::Interruption;
pub(crate) use encodings::{Thunk, flush_instructions, relocate};
pub(crate) use stubs::*;
pub(crate) use unwind::{Exit, Registers, Unwinder};

pub(crate) const ARCHITECTURE: target_lexicon::Architecture = target_lexicon::Architecture::X86_64;
