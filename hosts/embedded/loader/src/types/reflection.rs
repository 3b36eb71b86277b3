//! What the runtime and the core library ask about a type.

use std::sync::atomic::AtomicUsize;

use metadata::{FieldFlags, Value};

use super::{Class, Kind, flag};
use crate::definition::Declaration;
use crate::methods::Member;
use crate::site::{self, Site};
use crate::{Error, ErrorKind, Method, Result};

impl Class {
    /// The array type with these elements. Rank 0 gives the vector.
    pub fn array(self, rank: u32) -> Result<Class> {
        Class::of(self.loader(), if rank == 0 { Kind::Vector(self) } else { Kind::Array(self, rank) })?.load()
    }

    /// It does not check constraints.
    pub fn instantiate(self, arguments: &[Class]) -> Result<Class> {
        self.named()?.instantiate(arguments)?.load()
    }

    pub fn generic_definition(self) -> Result<Option<Class>> {
        let is_generic = self.has(flag::GENERIC_INSTANCE | flag::GENERIC_DEFINITION);
        is_generic.then(|| self.named()?.typical()?.load()).transpose()
    }

    pub fn type_arguments(self) -> Result<&'static [Class]> {
        self.load().map(Class::arguments)
    }

    /// The address of its `System.RuntimeType`, which is outside the heap.
    pub fn type_object(self) -> Result<usize> {
        crate::objects::type_object(self)
    }

    pub fn slot(self, slot: u32) -> &'static AtomicUsize {
        &self.0.vtable[slot as usize]
    }

    /// The first of that name that it declares, in a form that needs no context argument.
    pub fn method(self, name: &str) -> Result<Method> {
        self.find_method(name, |_| Ok(true))?.ok_or_else(|| self.lacks_method(name))
    }

    pub fn static_constructor(self) -> Result<Option<Method>> {
        let Some(definition) = self.definition() else { return Ok(None) };
        let callable = |id| Member { class: self, declaration: definition.method(id)? }.instantiate(&[])?.callable();
        definition.0.static_constructor.map(callable).transpose()
    }

    /// The public one with no parameters. That of a value type takes a byref.
    pub fn default_constructor(self) -> Result<Option<Method>> {
        self.find_method(".ctor", |method| Ok(method.flags.is_public() && method.signature()?.parameters.is_empty()))
    }

    fn find_method(self, name: &str, suits: impl Fn(Declaration) -> Result<bool>) -> Result<Option<Method>> {
        for declaration in self.definition().into_iter().flat_map(|definition| definition.methods_named(name)) {
            let declaration = declaration?;
            if suits(declaration)? {
                return Member { class: self, declaration }.instantiate(&[])?.callable().map(Some);
            }
        }
        Ok(None)
    }

    fn lacks_method(self, name: &str) -> Error {
        Error::new(ErrorKind::MissingMethod, format!("Method not found: '{self}.{name}'."))
            .in_core(self.assembly().is_core())
    }

    /// That of an instance field that it declares or inherits, as in [`Self::instance_fields`].
    pub fn field_offset(self, name: &str) -> Result<u32> {
        let field = site::find_field(self, name, |_, field| Ok(!field.flags.contains(FieldFlags::STATIC)))?;
        Ok(field.placed()?.offset)
    }

    /// The offset and type of each that it declares. Offsets are from the reference, or from the start of a struct.
    pub fn instance_fields(self) -> Result<Vec<(u32, Class)>> {
        let module = self.named()?.module();
        let describe = |field: &super::layout::Placed| {
            let ty = module.field_signature(module.get(field.id)?.signature)?;
            Ok((field.offset, Site::of_class(self).resolve(&ty)?.load()?))
        };
        self.layout()?.fields.iter().map(describe).collect()
    }

    /// In the order of declaration. A value of an unsigned type is zero-extended.
    pub fn enum_members(self) -> Result<Vec<(&'static str, i64)>> {
        let (definition, mut members) = (self.named()?, Vec::new());
        for field in definition.fields() {
            let field = field?;
            if let Some(Value::Integer(value)) = definition.module().constant(field.id)? {
                members.push((field.name, value as i64));
            }
        }
        Ok(members)
    }

    pub fn is_flags(self) -> bool {
        self.definition().is_some_and(|definition| definition.has_attribute("System", "FlagsAttribute"))
    }
}
