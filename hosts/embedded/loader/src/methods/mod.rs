//! Methods, and which one a virtual call reaches.

mod dispatch;
mod interfaces;
mod method;
mod overrides;

pub(crate) use dispatch::{Constrained, constrain, settle};
pub(crate) use method::{DICTIONARY_OFFSET, Member, MethodTable, Source};
pub use method::{Implementation, Method, SharedBody};
pub(crate) use overrides::slot_of;
