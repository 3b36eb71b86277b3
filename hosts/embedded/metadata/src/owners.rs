//! From a row to the rows of other tables that belong to it, and back. Each search is a bisection.
//!
//! A number that is passed to a search is that of the column to look in.

use crate::tables::coded::Coded;
use crate::tables::rows::*;
use crate::{Module, Result, TypeDefOrRef, TypeOrMethodDef};

impl Module {
    pub fn field_owner(&self, field: FieldId) -> Result<TypeDefId> {
        self.metadata.list_owner(4, field)
    }

    pub fn method_owner(&self, method: MethodDefId) -> Result<TypeDefId> {
        self.metadata.list_owner(5, method)
    }

    pub fn enclosing_type(&self, nested: TypeDefId) -> Result<Option<TypeDefId>> {
        Ok(self.metadata.row_with::<NestedClassId>(0, nested.0)?.map(|row| row.enclosing))
    }

    /// In order. Those of a nested type start with copies of the enclosing type's.
    pub fn generic_params(&self, owner: impl Into<TypeOrMethodDef>) -> Result<Vec<GenericParam<'_>>> {
        let mut params =
            self.metadata.rows_with::<GenericParamId>(2, owner.into().encode()).collect::<Result<Vec<_>>>()?;
        params.sort_by_key(|param| param.number);
        if params.iter().enumerate().any(|(position, param)| usize::from(param.number) != position) {
            return Err(self.damaged("generic parameters are not numbered from 0 without gaps"));
        }
        Ok(params)
    }

    pub fn constraints(&self, param: GenericParamId) -> impl Iterator<Item = Result<TypeDefOrRef>> {
        self.metadata.rows_with::<GenericParamConstraintId>(0, param.0).map(|row| Ok(row?.constraint))
    }

    /// Those that the type itself lists.
    pub fn interfaces(&self, class: TypeDefId) -> impl Iterator<Item = Result<TypeDefOrRef>> {
        self.metadata.rows_with::<InterfaceImplId>(0, class.0).map(|row| Ok(row?.interface))
    }

    /// The type's explicit overrides.
    pub fn method_impls(&self, class: TypeDefId) -> impl Iterator<Item = Result<MethodImpl>> {
        self.metadata.rows_with::<MethodImplId>(0, class.0)
    }

    pub fn class_layout(&self, class: TypeDefId) -> Result<Option<ClassLayout>> {
        self.metadata.row_with::<ClassLayoutId>(2, class.0)
    }

    /// In a type with explicit layout.
    pub fn field_offset(&self, field: FieldId) -> Result<Option<u32>> {
        Ok(self.metadata.row_with::<FieldLayoutId>(1, field.0)?.map(|row| row.offset))
    }

    /// The bytes in the image that a static field is mapped to. The size follows from its type, which the caller knows.
    /// They are read-only, and in an image that is not a mapped file they may be unaligned.
    pub fn field_data(&self, field: FieldId, size: usize) -> Result<Option<&[u8]>> {
        let row = self.metadata.row_with::<FieldRvaId>(1, field.0)?;
        row.map(|row| self.reader_at(row.rva, "a field's data")?.bytes(size)).transpose()
    }
}
