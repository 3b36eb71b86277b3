//! Names, in the three spellings of .NET: those of listings, of reflection, and of stack traces.

mod listing;
mod reflection;
mod trace;

use std::fmt;

pub(crate) use listing::listed_class;
use metadata::{Module, TypeDefId, TypeName};
pub(crate) use trace::wanted_method;

/// A damaged file can have types that enclose each other.
const MAX_ENCLOSING: usize = 64;

/// Its name, then that of the type around it, and so on.
fn nesting(module: &Module, id: TypeDefId) -> Vec<TypeName<'_>> {
    let ids = std::iter::successors(Some(id), |&id| module.enclosing_type(id).ok().flatten());
    ids.take(MAX_ENCLOSING).map(|id| module.type_name(id).ok().flatten().unwrap_or(TypeName::new("", "?"))).collect()
}

/// `N.Outer+Inner`. It costs nothing until it is displayed.
pub(crate) fn definition(module: &'static Module, id: TypeDefId) -> impl fmt::Display {
    fmt::from_fn(move |formatter| {
        for (position, name) in nesting(module, id).iter().rev().enumerate() {
            write!(formatter, "{}{name}", if position > 0 { "+" } else { "" })?;
        }
        Ok(())
    })
}

/// A nested type has that of its outermost type.
pub(crate) fn namespace(module: &'static Module, id: TypeDefId) -> &'static str {
    nesting(module, id).last().map_or("", |outermost| outermost.namespace)
}
