//! The embedded runtime's loader: assemblies, types, methods and generics, and the [`jit::host::Host`] that compiles
//! them. It executes nothing and allocates nothing in the collected heap. A runtime gives it addresses as a [`Linker`].
//!
//! Everything is loaded when first needed and lives for ever, so a handle is one word that any thread may use.

#![expect(clippy::mutable_key_type, reason = "a handle is hashed by its address")]

mod assembly;
mod definition;
mod dictionary;
mod error;
mod host;
mod lazy;
mod linker;
mod loader;
mod memory;
mod methods;
mod names;
mod objects;
mod site;
mod stubs;
mod types;

pub use assembly::Assembly;
pub use error::{Error, ErrorKind, Result};
pub use host::Compilation;
pub use linker::{CastTarget, DispatchCell, HelperCode, InertLinker, Linker, RuntimeHelper};
pub use loader::{CORE_LIBRARY, CoreLibrary, Loader};
pub use methods::{Implementation, Method, SharedBody};
pub use types::{Class, ThreadStatics};
