//! What all the instantiations of a type have in common.

use std::fmt;

use metadata::{
    Field, FieldFlags, FieldId, GenericParamFlags, Ids, MethodDefId, MethodFlags, MethodImplFlags, MethodSignature,
    Module, Primitive, Type, TypeDefId, TypeFlags, TypeName,
};

use crate::assembly::COMPILER_SERVICES;
use crate::lazy::Lazy;
use crate::memory::handle;
use crate::types::{Kind, flag};
use crate::{Assembly, Class, Error, Result, names};

/// `<Module>`, which owns the global members.
pub(crate) const MODULE_CLASS: TypeDefId = TypeDefId(1);
const MAX_ANCESTORS: u32 = 1000;
const VARIANCE: GenericParamFlags = GenericParamFlags::COVARIANT.union(GenericParamFlags::CONTRAVARIANT);

handle!(pub(crate) Definition(Record));

pub(crate) struct Record {
    pub assembly: Assembly,
    pub id: TypeDefId,
    pub name: TypeName<'static>,
    pub attributes: TypeFlags,
    /// Some of [`flag`].
    pub flags: u16,
    /// Which one it is, or for an enum which one underlies it.
    pub primitive: Option<Primitive>,
    pub parent: Option<Definition>,
    pub parameters: Box<[GenericParamFlags]>,
    pub fields: Ids<FieldId>,
    pub static_constructor: Option<MethodDefId>,
    /// The number of vtable slots that it inherits.
    pub first_slot: u32,
    /// Each method that can be overridden has a slot, even an override. So numbering them needs no signatures.
    pub slots: Box<[MethodDefId]>,
    /// Those that it lists and those that they extend, in terms of its own parameters.
    pub interfaces: Lazy<Box<[Class]>>,
    methods: Ids<MethodDefId>,
    ancestors: u32,
    typical: Lazy<Class>,
}

/// A row of the method table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub owner: Definition,
    pub id: MethodDefId,
    pub name: &'static str,
    pub flags: MethodFlags,
    pub impl_flags: MethodImplFlags,
    signature: &'static [u8],
}

impl Definition {
    pub fn new(assembly: Assembly, id: TypeDefId) -> Result<Self> {
        let module = assembly.metadata();
        let row = module.get(id)?;
        let invalid = |why: fmt::Arguments| Err(Error::type_load(names::definition(module, id), why));
        let is_interface = row.flags.contains(TypeFlags::INTERFACE);
        let parent = row.extends.filter(|_| !is_interface).map(|parent| assembly.definition_of(parent)).transpose()?;
        if let Some(parent) = parent {
            if parent.has(flag::SEALED | flag::INTERFACE) {
                return invalid(format_args!("it extends '{parent}', which is sealed or an interface"));
            }
            if parent.0.ancestors == MAX_ANCESTORS {
                return invalid(format_args!("it has more than {MAX_ANCESTORS} ancestors"));
            }
        } else if !is_interface && id != MODULE_CLASS && (row.namespace, row.name) != ("System", "Object") {
            // It would lack the vtable slots that any object is taken to have.
            return invalid(format_args!("it extends no class"));
        }

        let parameters: Box<[_]> = module.generic_params(id)?.iter().map(|parameter| parameter.flags).collect();
        let system_name = if assembly.is_core() && row.namespace == "System" { row.name } else { "" };
        let extends = |name| parent.is_some_and(|parent| parent.is_system(name));
        let is_value_type = extends("Enum") || extends("ValueType") && system_name != "Enum";
        let byref_like = TypeName::new(COMPILER_SERVICES, "IsByRefLikeAttribute");
        let flags = [
            (flag::VALUE_TYPE | flag::SEALED, is_value_type),
            (flag::INTERFACE, is_interface),
            (flag::ENUM, extends("Enum")),
            (flag::NULLABLE, system_name == "Nullable`1"),
            (flag::VARIANT, parameters.iter().any(|parameter| parameter.intersects(VARIANCE))),
            (flag::DELEGATE, extends("MulticastDelegate")),
            (flag::ABSTRACT, is_interface || row.flags.contains(TypeFlags::ABSTRACT)),
            (flag::SEALED, row.flags.contains(TypeFlags::SEALED)),
            (flag::BYREF_LIKE, is_value_type && module.has_attribute(id, byref_like)?),
        ];
        let flags = flags.iter().filter(|entry| entry.1).fold(0, |all, entry| all | entry.0);

        let primitive = if flags & flag::ENUM == 0 {
            Primitive::ALL.iter().find(|entry| entry.1 == system_name).map(|entry| entry.0)
        } else if let underlying @ Some(_) = underlying_type(module, row.fields.clone())? {
            underlying
        } else {
            return invalid(format_args!("an enum needs an instance field of a primitive type"));
        };

        let (mut slots, mut static_constructor) = (Vec::new(), None);
        for id in row.methods.clone() {
            let method = module.get(id)?;
            let kind = method.flags & (MethodFlags::VIRTUAL | MethodFlags::FINAL | MethodFlags::STATIC);
            if kind == MethodFlags::VIRTUAL && flags & (flag::SEALED | flag::INTERFACE) == 0 {
                slots.push(id);
            } else if kind == MethodFlags::STATIC && method.name == ".cctor" {
                static_constructor = Some(id);
            }
        }
        Ok(Self(Box::leak(Box::new(Record {
            assembly,
            id,
            name: TypeName::new(row.namespace, row.name),
            attributes: row.flags,
            flags,
            primitive,
            parent,
            parameters,
            fields: row.fields,
            static_constructor,
            first_slot: parent.map_or(0, Definition::slot_count),
            slots: slots.into(),
            interfaces: Lazy::default(),
            methods: row.methods,
            ancestors: parent.map_or(0, |parent| parent.0.ancestors + 1),
            typical: Lazy::default(),
        }))))
    }

    pub fn module(self) -> &'static Module {
        self.0.assembly.metadata()
    }

    /// Whether it has any of these flags.
    pub fn has(self, flags: u16) -> bool {
        self.0.flags & flags != 0
    }

    pub fn is_system(self, name: &str) -> bool {
        self.0.assembly.is_core() && self.0.name == TypeName::new("System", name)
    }

    pub fn has_attribute(self, namespace: &str, name: &str) -> bool {
        self.module().has_attribute(self.0.id, TypeName::new(namespace, name)).unwrap_or(false)
    }

    pub fn slot_count(self) -> u32 {
        self.0.first_slot + self.0.slots.len() as u32
    }

    /// It comes first itself.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |definition| definition.0.parent)
    }

    /// The type over its own parameters. For a generic type, that is what reflection calls its definition.
    pub fn typical(self) -> Result<Class> {
        let compute = || {
            let parameter = |number| Class::of(self.0.assembly.0.loader, Kind::Parameter(self, number as u32));
            self.instantiate(&(0..self.0.parameters.len()).map(parameter).collect::<Result<Vec<_>>>()?)
        };
        self.0.typical.get(self, compute).copied()
    }

    pub fn instantiate(self, arguments: &[Class]) -> Result<Class> {
        let (wanted, given) = (self.0.parameters.len(), arguments.len());
        if wanted != given {
            return Err(Error::type_load(self, format_args!("it takes {wanted} type arguments and is given {given}")));
        }
        if let Some(argument) = arguments.iter().find(|argument| !argument.can_be_argument()) {
            return Err(Error::type_load(self, format_args!("'{argument}' cannot be a type argument")));
        }
        Class::of(self.0.assembly.0.loader, Kind::Named(self, arguments))
    }

    pub fn method(self, id: MethodDefId) -> Result<Declaration> {
        let row = self.module().get(id)?;
        let (name, flags, impl_flags, signature) = (row.name, row.flags, row.impl_flags, row.signature);
        Ok(Declaration { owner: self, id, name, flags, impl_flags, signature })
    }

    pub fn methods(self) -> impl Iterator<Item = Result<Declaration>> {
        self.0.methods.clone().map(move |id| self.method(id))
    }

    pub fn methods_named(self, name: &str) -> impl Iterator<Item = Result<Declaration>> {
        self.methods().filter(move |method| method.as_ref().ok().is_none_or(|method| method.name == name))
    }

    pub fn fields(self) -> impl Iterator<Item = Result<Field<'static>>> {
        self.0.fields.clone().map(move |id| Ok(self.module().get(id)?))
    }
}

fn underlying_type(module: &Module, fields: Ids<FieldId>) -> Result<Option<Primitive>> {
    use Primitive::{Object, String, TypedReference, Void};
    for id in fields {
        let field = module.get(id)?;
        if !field.flags.contains(FieldFlags::STATIC) {
            let &Type::Primitive(primitive) = module.field_signature(field.signature)?.unmodified() else { break };
            let is_number = !matches!(primitive, Void | String | Object | TypedReference);
            return Ok(is_number.then_some(primitive));
        }
    }
    Ok(None)
}

impl fmt::Display for Definition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        names::definition(self.module(), self.0.id).fmt(formatter)
    }
}

impl Declaration {
    pub fn signature(self) -> Result<MethodSignature> {
        Ok(self.owner.module().method_signature(self.signature)?)
    }

    pub fn is_static(self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    pub fn is_virtual(self) -> bool {
        self.flags.contains(MethodFlags::VIRTUAL)
    }

    pub fn is_abstract(self) -> bool {
        self.flags.contains(MethodFlags::ABSTRACT)
    }

    pub fn can_be_overridden(self) -> bool {
        self.is_virtual() && !self.flags.contains(MethodFlags::FINAL) && !self.owner.has(flag::SEALED)
    }

    pub fn has_attribute(self, namespace: &str, name: &str) -> bool {
        self.owner.module().has_attribute(self.id, TypeName::new(namespace, name)).unwrap_or(false)
    }
}

impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        (self.owner, self.id) == (other.owner, other.id)
    }
}

impl Eq for Declaration {}

impl std::hash::Hash for Declaration {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.owner, self.id).hash(state);
    }
}
