//! A lazy, zero-copy reader of .NET assemblies (ECMA-335, partition II) and their portable PDBs.
//!
//! Opening a [`Module`] reads only its headers. Each later read checks its bounds, so a damaged file gives an [`Error`]
//! and never a panic. An id that comes out of a row or a signature is in range. One made from a token may not be, until
//! [`Module::get`] or [`Module::check`] has accepted it.
//!
//! Whatever spans several rows is for the caller to bound: types can enclose or extend each other in a cycle, and a
//! `TypeSpec` can name itself.
//!
//! ```no_run
//! use thrujit_metadata::{Module, TypeName};
//!
//! let module = Module::open("App.dll".as_ref())?;
//! if let Some(program) = module.find_type(None, TypeName::new("App", "Program"))? {
//!     for id in module.get(program)?.methods {
//!         let method = module.get(id)?;
//!         println!("{} takes {}", method.name, module.method_signature(method.signature)?.parameters.len());
//!     }
//! }
//! # Ok::<(), thrujit_metadata::Error>(())
//! ```

#![deny(unsafe_code)]

mod attributes;
mod body;
mod error;
mod flags;
mod image;
mod module;
mod names;
mod owners;
mod pdb;
mod reader;
mod signature;
mod streams;
mod tables;

pub use attributes::{AttributeArguments, Value};
pub use body::{Body, Clause, ClauseKind};
pub use error::{Error, ErrorKind, Result};
pub use flags::{FieldFlags, GenericParamFlags, MethodFlags, MethodImplFlags, TypeFlags};
pub use module::Module;
pub use names::TypeName;
pub use pdb::{Document, LocalName, Pdb, SequencePoint, SourceLine};
pub use signature::{ArrayShape, CallingConvention, MAX_SIGNATURE_DEPTH, MethodSignature, Primitive, Signature, Type};
pub use tables::coded::*;
pub use tables::rows::*;
pub use tables::{Ids, RowId};
