//! Finding types by name.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::{ExportedType, ExportedTypeId, Implementation, Module, Result, TypeDefId, TypeDefOrRef};

/// A generic type's name ends in its arity, as in ``List`1``. A nested type usually has no namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeName<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> TypeName<'a> {
    pub const fn new(namespace: &'a str, name: &'a str) -> Self {
        Self { namespace, name }
    }
}

impl fmt::Display for TypeName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let dot = if self.namespace.is_empty() { "" } else { "." };
        write!(formatter, "{}{dot}{}", self.namespace, self.name)
    }
}

/// The row of the enclosing type, if there is one, and the name.
type Key<'a> = (Option<u32>, TypeName<'a>);

/// The hash of each row's key, and the row, in order. Unlike a map of names, it borrows nothing from its module.
pub(crate) struct NameIndex(Vec<(u32, u32)>);

impl NameIndex {
    fn hash(key: Key) -> u32 {
        FxBuildHasher.hash_one(key) as u32
    }

    fn new<'a>(rows: usize, key_of: impl Fn(u32) -> Result<Key<'a>>) -> Result<Self> {
        let mut entries =
            (1..=rows as u32).map(|row| Ok((Self::hash(key_of(row)?), row))).collect::<Result<Vec<_>>>()?;
        entries.sort_unstable();
        Ok(Self(entries))
    }

    fn find<'a>(&self, key: Key, key_of: impl Fn(u32) -> Result<Key<'a>>) -> Result<Option<u32>> {
        let hash = Self::hash(key);
        let from = self.0.partition_point(|entry| entry.0 < hash);
        for &(_, row) in self.0[from..].iter().take_while(|entry| entry.0 == hash) {
            if key_of(row)? == key {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}

impl Module {
    /// `None` for a `TypeSpec`.
    pub fn type_name(&self, ty: impl Into<TypeDefOrRef>) -> Result<Option<TypeName<'_>>> {
        Ok(match ty.into() {
            TypeDefOrRef::TypeDef(id) => self.get(id).map(|row| Some(TypeName::new(row.namespace, row.name)))?,
            TypeDefOrRef::TypeRef(id) => self.get(id).map(|row| Some(TypeName::new(row.namespace, row.name)))?,
            TypeDefOrRef::TypeSpec(_) => None,
        })
    }

    /// A type that this module defines. The first call indexes them all.
    pub fn find_type(&self, enclosing: Option<TypeDefId>, name: TypeName) -> Result<Option<TypeDefId>> {
        let key_of = |row| {
            let ty = self.get(TypeDefId(row))?;
            let enclosing = if ty.flags.is_nested() { self.enclosing_type(ty.id)? } else { None };
            Ok((enclosing.map(|id| id.0), TypeName::new(ty.namespace, ty.name)))
        };
        let index = self.defined_names.get_or_init(|| NameIndex::new(self.ids::<TypeDefId>().len(), key_of));
        Ok(index.as_ref().map_err(Clone::clone)?.find((enclosing.map(|id| id.0), name), key_of)?.map(TypeDefId))
    }

    /// A type, not nested, that this assembly forwards to another. Its nested types go with it.
    pub fn find_exported_type(&self, name: TypeName) -> Result<Option<ExportedType<'_>>> {
        let key_of = |row| {
            let ty = self.get(ExportedTypeId(row))?;
            let enclosing = if let Implementation::ExportedType(id) = ty.implementation { Some(id.0) } else { None };
            Ok((enclosing, TypeName::new(ty.namespace, ty.name)))
        };
        let index = self.exported_names.get_or_init(|| NameIndex::new(self.ids::<ExportedTypeId>().len(), key_of));
        let row = index.as_ref().map_err(Clone::clone)?.find((None, name), key_of)?;
        row.map(|row| self.get(ExportedTypeId(row))).transpose()
    }
}
