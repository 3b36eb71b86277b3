//! What the tokens and signatures of one assembly mean under one instantiation.

use std::fmt;

use jit::host::{Convention, IlType, Signature, Token};
use metadata::{
    CallingConvention, FieldFlags, FieldId, MemberRef, MemberRefId, MemberRefParent, MethodDefId, MethodDefOrRef,
    MethodFlags, MethodSignature, Module, Operand, Primitive, Type, TypeDefOrRef,
};
use smallvec::SmallVec;

use crate::definition::{Declaration, Definition};
use crate::methods::Member;
use crate::types::Kind;
use crate::types::layout::{self, Placed};
use crate::{Assembly, Class, Error, ErrorKind, Method, Result, names, stubs};

#[derive(Clone, Copy)]
pub(crate) struct Site {
    assembly: Assembly,
    /// The class whose arguments `!n` means.
    pub owner: Class,
    /// What `!!n` means. Where there are none it stands for itself.
    method_arguments: &'static [Class],
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub class: Class,
    pub id: FieldId,
    pub name: &'static str,
    pub flags: FieldFlags,
    signature: &'static [u8],
}

/// What the operand of `ldtoken` names.
pub(crate) enum Named {
    Class(Class),
    Field(Field),
    Method(Method),
}

impl Site {
    pub fn of_class(owner: Class) -> Self {
        Self { assembly: owner.assembly(), owner, method_arguments: &[] }
    }

    pub fn of_method(method: Method) -> Self {
        Self { method_arguments: method.arguments(), ..Self::of_class(method.class()) }
    }

    pub fn module(self) -> &'static Module {
        self.assembly.metadata()
    }

    fn misplaced(self, token: Token, wanted: &str) -> Error {
        self.assembly.damaged(format_args!("the token {token:#010x} stands where {wanted} is due"))
    }

    pub fn class(self, token: Token) -> Result<Class> {
        self.class_of(TypeDefOrRef::from_token(token).ok_or_else(|| self.misplaced(token, "a type"))?)
    }

    pub fn class_of(self, ty: TypeDefOrRef) -> Result<Class> {
        match ty {
            TypeDefOrRef::TypeSpec(id) => self.resolve(&self.module().type_spec(id)?),
            _ => self.assembly.definition_of(ty)?.typical(),
        }
    }

    /// Modifiers make no difference.
    pub fn resolve(self, ty: &Type) -> Result<Class> {
        let loader = self.owner.loader();
        let argument = |arguments: &[Class], number: u32| {
            let missing = || {
                self.assembly.damaged(format_args!("a signature names the type parameter {number}, which is not there"))
            };
            arguments.get(number as usize).copied().ok_or_else(missing)
        };
        match ty {
            Type::Primitive(primitive) => loader.primitive(*primitive),
            Type::Named { definition, arguments, .. } => match self.assembly.definition_of(*definition)? {
                definition if arguments.is_empty() => definition.typical(),
                definition => definition.instantiate(&self.resolve_all(arguments)?),
            },
            Type::TypeParameter(number) => argument(self.owner.arguments(), *number),
            Type::MethodParameter(number) => match self.method_arguments {
                [] => Class::of(loader, Kind::MethodParameter(*number)),
                arguments => argument(arguments, *number),
            },
            Type::Vector(element) => Class::of(loader, Kind::Vector(self.resolve(element)?)),
            Type::Array(element, shape) => Class::of(loader, Kind::Array(self.resolve(element)?, shape.rank)),
            Type::Pointer(target) => Class::of(loader, Kind::Pointer(self.resolve(target)?)),
            Type::ByRef(target) => Class::of(loader, Kind::ByRef(self.resolve(target)?)),
            Type::FunctionPointer(signature) => {
                let parts = self.resolve_all([&signature.result].into_iter().chain(&signature.parameters))?;
                Class::of(loader, Kind::FunctionPointer(signature.convention, &parts))
            }
            Type::Modified { inner, .. } | Type::Pinned(inner) => self.resolve(inner),
        }
    }

    fn resolve_all<'a>(self, types: impl IntoIterator<Item = &'a Type>) -> Result<SmallVec<[Class; 4]>> {
        types.into_iter().map(|ty| self.resolve(ty)).collect()
    }

    /// A type behind a reference or a pointer need not even exist.
    pub fn il_type(self, ty: &Type) -> Result<IlType> {
        match ty.unmodified() {
            Type::Primitive(primitive) if let Some(scalar) = layout::scalar(*primitive) => Ok(scalar),
            Type::Named { is_value_type: false, .. } | Type::Vector(_) | Type::Array(..) => Ok(IlType::Ref),
            Type::Pointer(_) | Type::FunctionPointer(_) => Ok(IlType::U64),
            Type::ByRef(_) => Ok(IlType::ByRef),
            ty => self.resolve(ty)?.il_type(),
        }
    }

    pub fn field_type(self, signature: &[u8]) -> Result<IlType> {
        self.il_type(&self.module().field_signature(signature)?)
    }

    pub fn signature(self, signature: &MethodSignature) -> Result<Signature> {
        let is_void = *signature.result.unmodified() == Type::Primitive(Primitive::Void);
        Ok(Signature {
            convention: match signature.convention {
                CallingConvention::Managed => Convention::Managed,
                CallingConvention::VarArgs => Convention::VarArgs,
                _ => Convention::Unmanaged,
            },
            has_this: signature.has_this && !signature.explicit_this,
            has_context_argument: false,
            parameters: signature.parameters.iter().map(|ty| self.il_type(ty)).collect::<Result<_>>()?,
            result: (!is_void).then(|| self.il_type(&signature.result)).transpose()?,
        })
    }

    pub fn standalone_signature(self, token: Token) -> Result<Signature> {
        let id = metadata::StandAloneSigId::from_token(token).ok_or_else(|| self.misplaced(token, "a signature"))?;
        self.signature(&self.module().method_signature(self.module().get(id)?.signature)?)
    }

    pub fn named(self, token: Token) -> Result<Named> {
        const FIELD_SIGNATURE: u8 = 0x06;
        let is_field = match Operand::from_token(token) {
            Some(Operand::MemberRef(id)) => self.module().get(id)?.signature.first() == Some(&FIELD_SIGNATURE),
            Some(Operand::Field(_)) => true,
            Some(Operand::MethodDef(_) | Operand::MethodSpec(_)) => false,
            _ => return self.class(token).map(Named::Class),
        };
        if is_field { self.field(token).map(Named::Field) } else { self.method(token).map(Named::Method) }
    }

    pub fn field(self, token: Token) -> Result<Field> {
        let module = self.module();
        match Operand::from_token(token) {
            Some(Operand::Field(id)) => {
                let class = self.instance_of(self.assembly.definition(module.field_owner(id)?)?)?;
                Ok(Field::new(class, &module.get(id)?))
            }
            Some(Operand::MemberRef(id)) => {
                let reference = module.get(id)?;
                let (class, wanted) = (self.parent_of(&reference)?, module.field_signature(reference.signature)?);
                let typical = class.named()?.typical()?;
                find_field(class, reference.name, |owner, field| {
                    let other = Site::of_class(typical.ancestor(owner)?.unwrap_or(typical));
                    let ty = other.module().field_signature(field.signature)?;
                    self.within(typical).types_match(&wanted, other, &ty)
                })
            }
            _ => Err(self.misplaced(token, "a field")),
        }
    }

    pub fn method(self, token: Token) -> Result<Method> {
        match Operand::from_token(token) {
            Some(Operand::MethodSpec(id)) => {
                let member = self.member(self.module().get(id)?.method)?;
                let arguments = self.resolve_all(&self.module().method_spec_arguments(id)?)?;
                let (wanted, given) = (member.declaration.signature()?.generic_count as usize, arguments.len());
                if wanted != given {
                    let name = member.declaration.name;
                    let cause = format_args!("the method '{name}' takes {wanted} type arguments and is given {given}");
                    return Err(self.assembly.damaged(cause));
                }
                member.instantiate(&arguments)
            }
            Some(Operand::MemberRef(id)) => {
                let reference = self.module().get(id)?;
                match self.parent_of(&reference)? {
                    array
                        if array.is_array()
                            && let Some(method) = self.array_method(array, &reference)? =>
                    {
                        Ok(method)
                    }
                    class => self.referenced_member(id, &reference, class)?.instantiate(&[]),
                }
            }
            Some(Operand::MethodDef(id)) => self.defined_member(id)?.instantiate(&[]),
            _ => Err(self.misplaced(token, "a method")),
        }
    }

    fn array_method(self, array: Class, reference: &MemberRef) -> Result<Option<Method>> {
        let parameters = self.module().method_signature(reference.signature)?.parameters.len();
        Ok(stubs::array_method(array, reference.name, parameters))
    }

    pub fn member(self, method: MethodDefOrRef) -> Result<Member> {
        match method {
            MethodDefOrRef::MethodDef(id) => self.defined_member(id),
            MethodDefOrRef::MemberRef(id) => {
                let reference = self.module().get(id)?;
                self.referenced_member(id, &reference, self.parent_of(&reference)?)
            }
        }
    }

    fn defined_member(self, id: MethodDefId) -> Result<Member> {
        let declaration = self.assembly.declaration(id)?;
        Ok(Member { class: self.instance_of(declaration.owner)?, declaration })
    }

    /// The owner of a member that is named with no instantiation.
    fn instance_of(self, definition: Definition) -> Result<Class> {
        if self.owner.definition() == Some(definition) { Ok(self.owner) } else { definition.typical() }
    }

    fn parent_of(self, reference: &MemberRef) -> Result<Class> {
        match reference.parent {
            MemberRefParent::MethodDef(id) => Ok(self.defined_member(id)?.class),
            MemberRefParent::ModuleRef(_) => Err(Error::type_load("<Module>", "an assembly can have only one module")),
            parent => self.class(parent.token()),
        }
    }

    fn referenced_member(self, id: MemberRefId, reference: &MemberRef, class: Class) -> Result<Member> {
        let find = || {
            if let MemberRefParent::MethodDef(id) = reference.parent {
                return self.assembly.declaration(id);
            }
            let wanted = self.module().method_signature(reference.signature)?;
            let typical = class.definition().map_or(Ok(class), Definition::typical)?;
            let site = self.within(typical);
            // Constructors are not inherited.
            let owners = typical.lineage().take(if reference.name == ".ctor" { 1 } else { usize::MAX });
            for owner in owners {
                if let Some(found) = site.find_method(owner?, reference.name, &wanted, MethodFlags::empty())? {
                    return Ok(found);
                }
            }
            let name = names::wanted_method(site, class, reference.name, &wanted);
            let error = Error::new(ErrorKind::MissingMethod, format!("Method not found: '{name}'."));
            Err(error.in_core(class.assembly().is_core()))
        };
        let declaration = self.assembly.0.matches.get(id, find)?;
        let class = class.ancestor(declaration.owner)?;
        Ok(Member { class: class.ok_or_else(|| self.misplaced(id.token(), "a method of a class"))?, declaration })
    }

    /// For a signature that this assembly gives for a member of that class.
    fn within(self, owner: Class) -> Self {
        Self { assembly: self.assembly, owner, method_arguments: &[] }
    }

    /// The method of `owner` that has all these flags, this name, and a signature that means what `wanted` means here.
    pub fn find_method(
        self,
        owner: Class,
        name: &str,
        wanted: &MethodSignature,
        flags: MethodFlags,
    ) -> Result<Option<Declaration>> {
        for candidate in owner.definition().into_iter().flat_map(|definition| definition.methods_named(name)) {
            let candidate = candidate?;
            if candidate.flags.contains(flags)
                && self.signatures_match(wanted, Site::of_class(owner), &candidate.signature()?)?
            {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    pub fn signatures_match(self, own: &MethodSignature, site: Site, other: &MethodSignature) -> Result<bool> {
        let outline =
            |of: &MethodSignature| (of.has_this, of.generic_count, of.sentinel.unwrap_or(of.parameters.len()));
        if outline(own) != outline(other) {
            return Ok(false);
        }
        for (own, other) in own.parameters.iter().zip(&other.parameters).chain([(&own.result, &other.result)]) {
            if !self.types_match(own, site, other)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// An overload with a type that does not load is only no match.
    fn types_match(self, own: &Type, site: Site, other: &Type) -> Result<bool> {
        match (own.unmodified(), other.unmodified()) {
            (Type::Primitive(own), Type::Primitive(other)) => Ok(own == other),
            (own, other) => Ok(Some(self.resolve(own)?) == site.resolve(other).ok()),
        }
    }
}

/// The nearest field of that name that `suits`, which is also given the definition that declares it.
pub(crate) fn find_field(
    class: Class,
    name: &str,
    suits: impl Fn(Definition, &metadata::Field) -> Result<bool>,
) -> Result<Field> {
    for owner in class.lineage() {
        let owner = owner?;
        let definition = owner.named()?;
        for field in definition.fields() {
            let field = field?;
            if field.name == name && suits(definition, &field)? {
                return Ok(Field::new(owner, &field));
            }
        }
    }
    let error = Error::new(ErrorKind::MissingField, format!("Field not found: '{class}.{name}'."));
    Err(error.in_core(class.assembly().is_core()))
}

impl Field {
    fn new(class: Class, row: &metadata::Field<'static>) -> Self {
        Self { class, id: row.id, name: row.name, flags: row.flags, signature: row.signature }
    }

    pub fn il_type(self) -> Result<IlType> {
        Site::of_class(self.class).field_type(self.signature)
    }

    pub fn declared_class(self) -> Result<Class> {
        let site = Site::of_class(self.class);
        site.resolve(&site.module().field_signature(self.signature)?)
    }

    /// For an instance field.
    pub fn placed(self) -> Result<Placed> {
        let placed = self.class.layout()?.field(self.id);
        placed.ok_or_else(|| self.class.assembly().damaged(format_args!("the field '{self}' has two owners")))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", names::listed_class(self.class), self.name)
    }
}
