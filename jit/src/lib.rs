//! An optimising JIT back end for .NET IL.

pub mod config;
mod decline;
pub mod host;
mod il;
mod import;
pub mod log;
mod options;
pub mod output;
pub mod pattern;

pub use config::{Config, ConfigError, MethodSelection};
pub use decline::{Decline, DeclineKind};
pub use eh::EhMode;
pub use import::import;
pub use options::{CpuFeatures, Options, Stress};
