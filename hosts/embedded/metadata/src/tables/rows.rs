//! The tables of an assembly (II.22). A `signature` is parsed by a method of [`crate::Module`].

use super::coded::*;
use super::{Ids, tables};
use crate::{FieldFlags, GenericParamFlags, MethodFlags, MethodImplFlags, TypeFlags};

tables! {
    0x00 ModuleDefId => ModuleDef<'a> {
        generation: u16, name: &'a str, version_id: [u8; 16], edit_id: [u8; 16], edit_base_id: [u8; 16],
    }
    0x01 TypeRefId => TypeRef<'a> {
        /// `None` if the type is among this assembly's exported types.
        scope: Option<ResolutionScope>,
        name: &'a str,
        namespace: &'a str,
    }
    /// The first is `<Module>`, which owns the global members.
    0x02 TypeDefId => TypeDef<'a> {
        flags: TypeFlags,
        name: &'a str,
        namespace: &'a str,
        extends: Option<TypeDefOrRef>,
        fields: Ids<FieldId>,
        methods: Ids<MethodDefId>,
    }
    0x04 FieldId => Field<'a> { flags: FieldFlags, name: &'a str, signature: &'a [u8] }
    0x06 MethodDefId => MethodDef<'a> {
        /// 0 if there is no body.
        rva: u32,
        impl_flags: MethodImplFlags,
        flags: MethodFlags,
        name: &'a str,
        signature: &'a [u8],
        params: Ids<ParamId>,
    }
    0x08 ParamId => Param<'a> {
        flags: u16,
        /// 0 is the result, and 1 the first parameter.
        sequence: u16,
        name: &'a str,
    }
    0x09 InterfaceImplId => InterfaceImpl { class: TypeDefId, interface: TypeDefOrRef }
    0x0a MemberRefId => MemberRef<'a> { parent: MemberRefParent, name: &'a str, signature: &'a [u8] }
    0x0b ConstantId => Constant<'a> { element_type: u16, parent: HasConstant, value: &'a [u8] }
    0x0c CustomAttributeId => CustomAttribute<'a> {
        parent: HasCustomAttribute, constructor: CustomAttributeType, value: &'a [u8],
    }
    0x0d FieldMarshalId => FieldMarshal<'a> { parent: HasFieldMarshal, native_type: &'a [u8] }
    0x0e DeclSecurityId => DeclSecurity<'a> { action: u16, parent: HasDeclSecurity, permissions: &'a [u8] }
    /// 0 stands for the default, in both sizes.
    0x0f ClassLayoutId => ClassLayout { packing_size: u16, class_size: u32, parent: TypeDefId }
    0x10 FieldLayoutId => FieldLayout { offset: u32, field: FieldId }
    0x11 StandAloneSigId => StandAloneSig<'a> { signature: &'a [u8] }
    0x12 EventMapId => EventMap { parent: TypeDefId, events: Ids<EventId> }
    0x14 EventId => Event<'a> { flags: u16, name: &'a str, delegate: Option<TypeDefOrRef> }
    0x15 PropertyMapId => PropertyMap { parent: TypeDefId, properties: Ids<PropertyId> }
    0x17 PropertyId => Property<'a> { flags: u16, name: &'a str, signature: &'a [u8] }
    0x18 MethodSemanticsId => MethodSemantics { semantics: u16, method: MethodDefId, association: HasSemantics }
    /// In `class`, `body` overrides `declaration`.
    0x19 MethodImplId => MethodImpl { class: TypeDefId, body: MethodDefOrRef, declaration: MethodDefOrRef }
    0x1a ModuleRefId => ModuleRef<'a> { name: &'a str }
    0x1b TypeSpecId => TypeSpec<'a> { signature: &'a [u8] }
    /// The target of a P/Invoke.
    0x1c ImplMapId => ImplMap<'a> { flags: u16, member: MemberForwarded, name: &'a str, library: ModuleRefId }
    0x1d FieldRvaId => FieldRva { rva: u32, field: FieldId }
    0x1e EncLogId => EncLog { token: u32, operation: u32 }
    0x1f EncMapId => EncMap { token: u32 }
    0x20 AssemblyId => Assembly<'a> {
        hash_algorithm: u32,
        major: u16, minor: u16, build: u16, revision: u16,
        flags: u32, public_key: &'a [u8], name: &'a str, culture: &'a str,
    }
    0x21 AssemblyProcessorId => AssemblyProcessor { processor: u32 }
    0x22 AssemblyOsId => AssemblyOs { platform: u32, major: u32, minor: u32 }
    0x23 AssemblyRefId => AssemblyRef<'a> {
        major: u16, minor: u16, build: u16, revision: u16,
        flags: u32, public_key_or_token: &'a [u8], name: &'a str, culture: &'a str, hash: &'a [u8],
    }
    0x24 AssemblyRefProcessorId => AssemblyRefProcessor { processor: u32, assembly: AssemblyRefId }
    0x25 AssemblyRefOsId => AssemblyRefOs { platform: u32, major: u32, minor: u32, assembly: AssemblyRefId }
    0x26 FileId => File<'a> { flags: u32, name: &'a str, hash: &'a [u8] }
    /// A forwarder if `implementation` is an assembly, and a nested type if it is another exported type.
    0x27 ExportedTypeId => ExportedType<'a> {
        flags: TypeFlags, type_def_hint: u32, name: &'a str, namespace: &'a str, implementation: Implementation,
    }
    0x28 ManifestResourceId => ManifestResource<'a> {
        offset: u32, flags: u32, name: &'a str, implementation: Option<Implementation>,
    }
    0x29 NestedClassId => NestedClass { nested: TypeDefId, enclosing: TypeDefId }
    0x2a GenericParamId => GenericParam<'a> {
        number: u16, flags: GenericParamFlags, owner: TypeOrMethodDef, name: &'a str,
    }
    0x2b MethodSpecId => MethodSpec<'a> { method: MethodDefOrRef, instantiation: &'a [u8] }
    0x2c GenericParamConstraintId => GenericParamConstraint { owner: GenericParamId, constraint: TypeDefOrRef }
}
