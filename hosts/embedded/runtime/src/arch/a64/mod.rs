//! AArch64 with the AAPCS64 convention.

mod arguments;
mod context;
mod encodings;
mod stubs;
mod unwind;

use target_lexicon::{Aarch64Architecture, Architecture};

pub(crate) use arguments::{Entered, call};
pub(crate) use context::Interruption;
pub(crate) use encodings::{Thunk, flush_instructions, relocate};
pub(crate) use stubs::*;
pub(crate) use unwind::{Exit, Registers, Unwinder};

pub(crate) const ARCHITECTURE: Architecture = Architecture::Aarch64(Aarch64Architecture::Aarch64);
