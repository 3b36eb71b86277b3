//! An optimising JIT back end for .NET IL.

mod decline;
mod options;
pub mod output;

pub use decline::{Decline, DeclineKind};
pub use eh::EhMode;
pub use options::{CpuFeatures, Options, Stress};
