//! Indices that can point into one of several tables (II.24.2.6).

use super::Table;
use super::columns::{Cells, Column, Kind};
use super::rows::*;
use crate::Result;
use crate::streams::Metadata;

/// A union of ids, with conversions from each, and from and to tokens.
macro_rules! id_union {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($id:ident)),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant($id)),*
        }

        impl $name {
            /// `None` if the token is of another table.
            pub fn from_token(token: u32) -> Option<Self> {
                None$(.or($id::from_token(token).map(Self::$variant)))*
            }

            pub fn token(self) -> u32 {
                match self {
                    $(Self::$variant(id) => id.token()),*
                }
            }
        }

        $(impl From<$id> for $name {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        })*
    };
}

pub(crate) trait Coded: Sized {
    fn encode(self) -> u32;
    fn decode(cell: u32, metadata: &Metadata) -> Result<Self>;
}

macro_rules! coded_indices {
    ($($name:ident: $bits:literal { $($tag:literal $variant:ident($id:ident)),* $(,)? })*) => {$(
        id_union!($name { $($variant($id)),* });

        impl Coded for $name {
            fn encode(self) -> u32 {
                let (row, tag): (u32, u32) = match self {
                    $(Self::$variant(id) => (id.0, $tag)),*
                };
                (row << $bits) | tag
            }

            fn decode(cell: u32, metadata: &Metadata) -> Result<Self> {
                match cell % (1 << $bits) {
                    $($tag => metadata.check($id(cell >> $bits)).map(Self::$variant),)*
                    tag => Err(metadata.damaged(format_args!("a {} index has the tag {tag}", stringify!($name)))),
                }
            }
        }

        impl Column<'_> for $name {
            const KIND: Kind = Kind::Coded { tag_bits: $bits, tables: &[$($id::NUMBER),*] };

            fn decode(cell: u32, cells: &Cells) -> Result<Self> {
                Coded::decode(cell, cells.metadata)
            }
        }
    )*};
}

id_union! {
    /// What the operand of an IL instruction can name, other than a string.
    Operand {
        TypeDef(TypeDefId), TypeRef(TypeRefId), TypeSpec(TypeSpecId), Field(FieldId), MethodDef(MethodDefId),
        MemberRef(MemberRefId), MethodSpec(MethodSpecId), StandAloneSig(StandAloneSigId)
    }
}

coded_indices! {
    TypeDefOrRef: 2 { 0 TypeDef(TypeDefId), 1 TypeRef(TypeRefId), 2 TypeSpec(TypeSpecId) }
    HasConstant: 2 { 0 Field(FieldId), 1 Param(ParamId), 2 Property(PropertyId) }
    HasCustomAttribute: 5 {
        0 MethodDef(MethodDefId), 1 Field(FieldId), 2 TypeRef(TypeRefId), 3 TypeDef(TypeDefId), 4 Param(ParamId),
        5 InterfaceImpl(InterfaceImplId), 6 MemberRef(MemberRefId), 7 Module(ModuleDefId),
        8 DeclSecurity(DeclSecurityId), 9 Property(PropertyId), 10 Event(EventId), 11 StandAloneSig(StandAloneSigId),
        12 ModuleRef(ModuleRefId), 13 TypeSpec(TypeSpecId), 14 Assembly(AssemblyId), 15 AssemblyRef(AssemblyRefId),
        16 File(FileId), 17 ExportedType(ExportedTypeId), 18 ManifestResource(ManifestResourceId),
        19 GenericParam(GenericParamId), 20 GenericParamConstraint(GenericParamConstraintId),
        21 MethodSpec(MethodSpecId),
    }
    HasFieldMarshal: 1 { 0 Field(FieldId), 1 Param(ParamId) }
    HasDeclSecurity: 2 { 0 TypeDef(TypeDefId), 1 MethodDef(MethodDefId), 2 Assembly(AssemblyId) }
    MemberRefParent: 3 {
        0 TypeDef(TypeDefId), 1 TypeRef(TypeRefId), 2 ModuleRef(ModuleRefId), 3 MethodDef(MethodDefId),
        4 TypeSpec(TypeSpecId),
    }
    HasSemantics: 1 { 0 Event(EventId), 1 Property(PropertyId) }
    MethodDefOrRef: 1 { 0 MethodDef(MethodDefId), 1 MemberRef(MemberRefId) }
    MemberForwarded: 1 { 0 Field(FieldId), 1 MethodDef(MethodDefId) }
    Implementation: 2 { 0 File(FileId), 1 AssemblyRef(AssemblyRefId), 2 ExportedType(ExportedTypeId) }
    CustomAttributeType: 3 { 2 MethodDef(MethodDefId), 3 MemberRef(MemberRefId) }
    ResolutionScope: 2 {
        0 Module(ModuleDefId), 1 ModuleRef(ModuleRefId), 2 AssemblyRef(AssemblyRefId), 3 TypeRef(TypeRefId),
    }
    TypeOrMethodDef: 1 { 0 TypeDef(TypeDefId), 1 MethodDef(MethodDefId) }
}
