//! An optimising JIT back end for .NET IL.

mod a64;
mod abi;
mod backend;
pub mod config;
mod decline;
mod dump;
mod fold;
pub mod host;
mod il;
mod import;
pub mod log;
mod opt;
mod options;
pub mod output;
mod panics;
pub mod pattern;
mod payoff;
mod pipeline;
mod ssa;
mod target;
mod weights;
mod writer;
mod x64;

pub use config::{Backend, Config, ConfigError, Extras, MethodSelection, Tier};
pub use decline::{Decline, DeclineKind};
pub use eh::EhMode;
pub use import::import;
pub use options::{CpuFeatures, Options, Stress};
pub use panics::catch_panic;
pub use payoff::has_loop;
pub use pipeline::{compile, compile_ir, import_placed, import_with_proxies};
