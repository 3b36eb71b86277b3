//! Canonical forms: instantiations that have the same one have the same layout, and run the same code.

use metadata::Primitive;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Class, Kind};
use crate::Result;

impl Class {
    /// The same type over the canonical forms of its arguments, or of its element.
    pub(crate) fn canonical(self) -> Result<Class> {
        if self.arguments().is_empty() && !self.is_array() {
            return Ok(self);
        }
        if let Some(&known) = self.0.canonical.peek() {
            return Ok(known);
        }
        // The limit on depth bounds this recursion.
        let canonical = self.map_parts(Self::canonical_argument)?;
        self.0.canonical.get(self, || Ok(canonical)).copied()
    }

    /// What stands for it as a type argument.
    pub(crate) fn canonical_argument(self) -> Result<Class> {
        let loader = self.loader();
        match self.primitive() {
            _ if self.is_reference() => Class::of(loader, Kind::AnyReference),
            Some(integer) if is_integer(integer) => Class::of(loader, Kind::AnyInteger(loader.primitive(integer)?)),
            _ => self.canonical(),
        }
    }

    /// Puts arguments in the place of the parameters of the one definition that it is written in terms of.
    pub(crate) fn substitute(self, arguments: &[Class]) -> Result<Class> {
        self.substitute_once(arguments, &mut FxHashMap::default())
    }

    /// `done` has the parts met so far. In a nest of `Pair<T, T>` there are exponentially many ways to each.
    fn substitute_once(self, arguments: &[Class], done: &mut FxHashMap<Class, Class>) -> Result<Class> {
        match self.kind() {
            _ if !self.is_open() => Ok(self),
            Kind::Parameter(_, number) => Ok(arguments.get(number as usize).copied().unwrap_or(self)),
            _ if let Some(&known) = done.get(&self) => Ok(known),
            _ => {
                let substituted = self.map_parts(|part| part.substitute_once(arguments, done))?;
                done.insert(self, substituted);
                Ok(substituted)
            }
        }
    }

    fn map_parts(self, mut map: impl FnMut(Class) -> Result<Class>) -> Result<Class> {
        let kind = self.kind();
        let mut parts = SmallVec::<[Class; 4]>::from_slice(kind.parts());
        for part in &mut parts {
            *part = map(*part)?;
        }
        Class::of(self.loader(), kind.with_parts(&parts))
    }
}

/// Those that C# allows under an enum.
fn is_integer(primitive: Primitive) -> bool {
    (Primitive::SByte as u8..=Primitive::UInt64 as u8).contains(&(primitive as u8))
}

/// Whether some instantiation of shared code could make the two one type.
pub(crate) fn may_be_equal(first: Class, second: Class) -> bool {
    let (mut pending, mut seen) = (vec![(first, second)], FxHashSet::default());
    while let Some((first, second)) = pending.pop() {
        if first == second || !seen.insert((first, second)) {
            continue;
        }
        let agree = match (first.kind(), second.kind()) {
            (Kind::AnyReference, _) | (_, Kind::AnyReference) => first.is_reference() && second.is_reference(),
            (Kind::AnyInteger(_), _) | (_, Kind::AnyInteger(_)) => first.primitive() == second.primitive(),
            (one, other) => {
                pending.extend(one.parts().iter().copied().zip(other.parts().iter().copied()));
                (first.is_shared() || second.is_shared())
                    && one.parts().len() == other.parts().len()
                    && one.with_parts(other.parts()) == other
            }
        };
        if !agree {
            return false;
        }
    }
    true
}
