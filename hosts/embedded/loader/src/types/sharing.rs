//! Canonical forms: instantiations that have the same one have the same layout, and run the same code.

use metadata::Primitive;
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
        match self.kind() {
            _ if !self.is_open() => Ok(self),
            Kind::Parameter(_, number) => Ok(arguments.get(number as usize).copied().unwrap_or(self)),
            _ => self.map_parts(|part| part.substitute(arguments)),
        }
    }

    fn map_parts(self, map: impl Fn(Class) -> Result<Class>) -> Result<Class> {
        let kind = self.kind();
        let parts: SmallVec<[Class; 4]> = kind.parts().iter().copied().map(map).collect::<Result<_>>()?;
        Class::of(self.loader(), kind.with_parts(&parts))
    }
}

/// Those that C# allows under an enum.
fn is_integer(primitive: Primitive) -> bool {
    (Primitive::SByte as u8..=Primitive::UInt64 as u8).contains(&(primitive as u8))
}

/// Whether some instantiation of shared code could make the two one type.
pub(crate) fn may_be_equal(first: Class, second: Class) -> bool {
    match (first.kind(), second.kind()) {
        _ if first == second => true,
        (Kind::AnyReference, _) | (_, Kind::AnyReference) => first.is_reference() && second.is_reference(),
        (Kind::AnyInteger(_), _) | (_, Kind::AnyInteger(_)) => first.primitive() == second.primitive(),
        (one, other) => {
            (first.is_shared() || second.is_shared())
                && one.parts().len() == other.parts().len()
                && one.with_parts(other.parts()) == other
                && one.parts().iter().zip(other.parts()).all(|(&one, &other)| may_be_equal(one, other))
        }
    }
}
