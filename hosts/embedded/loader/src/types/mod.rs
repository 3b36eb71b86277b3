//! Types. Each has one record, which is raised through the levels in [`levels`] as far as it is needed.

mod casting;
mod class;
mod hierarchy;
pub(crate) mod layout;
mod levels;
mod reflection;
mod sharing;
mod statics;

pub(crate) use casting::{CastCache, is_assignable, is_variant_of};
pub use class::Class;
pub(crate) use class::{ClassTable, Kind, flag, offset};
pub(crate) use sharing::may_be_equal;
pub use statics::ThreadStatics;
