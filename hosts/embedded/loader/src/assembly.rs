//! An assembly, and the way from a type's name to its definition.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use metadata::{
    AssemblyId, AssemblyRefId, GenericParam, GenericParamFlags, Implementation, MemberRefId, MethodDefId, Module,
    Primitive, ResolutionScope, Type, TypeDefId, TypeDefOrRef, TypeName, TypeRefId, Value,
};

use crate::definition::{Declaration, Definition, MODULE_CLASS};
use crate::lazy::{Cache, Lazy};
use crate::memory::handle;
use crate::methods::Member;
use crate::types::Kind;
use crate::{Class, Error, Loader, Method, Result, names};

const MAX_FORWARDS: usize = 16;
pub(crate) const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

handle!(pub Assembly(Record));

/// Where a type is defined.
type Location = (Assembly, TypeDefId);

pub(crate) struct Record {
    pub loader: &'static Loader,
    /// What a `MemberRef` to a method has matched, which is the same under every instantiation.
    pub matches: Cache<MemberRefId, Declaration>,
    module: &'static Module,
    name: &'static str,
    is_core: bool,
    /// Both by row.
    definitions: Box<[Lazy<Definition>]>,
    references: Box<[Lazy<Location>]>,
    wraps_thrown_objects: OnceLock<bool>,
}

impl Assembly {
    pub(crate) fn new(loader: &'static Loader, module: Module, is_core: bool) -> Result<Self> {
        let module: &'static Module = Box::leak(Box::new(module));
        Ok(Self(Box::leak(Box::new(Record {
            loader,
            matches: Cache::default(),
            module,
            name: module.assembly()?.name,
            is_core,
            definitions: module.ids::<TypeDefId>().map(|_| Lazy::default()).collect(),
            references: module.ids::<TypeRefId>().map(|_| Lazy::default()).collect(),
            wraps_thrown_objects: OnceLock::new(),
        }))))
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn path(self) -> Option<&'static Path> {
        self.0.module.path()
    }

    pub fn loader(self) -> &'static Loader {
        self.0.loader
    }

    pub fn is_core(self) -> bool {
        self.0.is_core
    }

    pub fn metadata(self) -> &'static Module {
        self.0.module
    }

    pub fn entry_point(self) -> Result<Option<Method>> {
        let Some(id) = self.0.module.entry_point()? else { return Ok(None) };
        let method = self.method(id.token())?;
        if method.is_shared() || method.signature()?.has_this {
            return Err(self.damaged("its entry point is generic or is not static"));
        }
        Ok(Some(method))
    }

    /// `<Module>`, whose static constructor is the module initialiser.
    pub fn module_class(self) -> Result<Class> {
        self.definition(MODULE_CLASS)?.typical()?.load()
    }

    /// A type that is not nested. A generic one comes as its definition.
    pub fn class(self, namespace: &str, name: &str) -> Result<Class> {
        self.definition_named(namespace, name)?.typical()?.load()
    }

    /// Whether its handlers see a thrown object that is no exception inside a `RuntimeWrappedException`.
    pub fn wraps_thrown_objects(self) -> bool {
        *self.0.wraps_thrown_objects.get_or_init(|| {
            let (module, name) = (self.0.module, TypeName::new(COMPILER_SERVICES, "RuntimeCompatibilityAttribute"));
            let attribute = module.find_attribute(AssemblyId(1), name).ok().flatten();
            let arguments = attribute.and_then(|attribute| module.attribute_arguments(&attribute).ok());
            let wrapping = ("WrapNonExceptionThrows".to_owned(), Value::Integer(1));
            arguments.is_some_and(|arguments| arguments.named.contains(&wrapping))
        })
    }

    /// The method of a `MethodDef` token. A generic one comes as the body that reference types share, or that `int`
    /// shares for a parameter that must be a value type.
    pub fn method(self, token: u32) -> Result<Method> {
        let id = MethodDefId::from_token(token).ok_or_else(|| self.damaged("a token names no method"))?;
        let (loader, module) = (self.0.loader, self.0.module);
        let declaration = self.declaration(id)?;
        let stand_in = |parameter: &GenericParam| match parameter.flags.contains(GenericParamFlags::VALUE_TYPE) {
            true => loader.primitive(Primitive::Int32)?.canonical_argument(),
            false => Class::of(loader, Kind::AnyReference),
        };
        let stand_ins = |parameters: Vec<GenericParam>| parameters.iter().map(stand_in).collect::<Result<Vec<_>>>();
        let class = declaration.owner.instantiate(&stand_ins(module.generic_params(declaration.owner.0.id)?)?)?;
        Member { class, declaration }.instantiate(&stand_ins(module.generic_params(id)?)?)
    }

    /// The code that a method has under these type arguments: those of its class, and then its own.
    pub fn method_body(self, id: MethodDefId, arguments: &[Class]) -> Result<Method> {
        let declaration = self.declaration(id)?;
        let of_class = self.0.module.generic_params(declaration.owner.0.id)?.len();
        let (of_class, of_method) = arguments.split_at(of_class.min(arguments.len()));
        Member { class: declaration.owner.instantiate(of_class)?.load()?, declaration }.instantiate(of_method)?.body()
    }

    /// For a generic type or an instantiation, its definition.
    pub fn named_class(self, ty: TypeDefOrRef) -> Result<Class> {
        self.definition_of(ty)?.typical()?.load()
    }

    pub(crate) fn damaged(self, cause: impl fmt::Display) -> Error {
        self.0.module.damaged(cause).into()
    }

    pub(crate) fn declaration(self, id: MethodDefId) -> Result<Declaration> {
        self.definition(self.0.module.method_owner(id)?)?.method(id)
    }

    pub(crate) fn definition(self, id: TypeDefId) -> Result<Definition> {
        let cell = &self.0.definitions[self.0.module.check(id)?.index()];
        cell.get(names::definition(self.0.module, id), || Definition::new(self, id)).copied()
    }

    pub(crate) fn definition_named(self, namespace: &str, name: &str) -> Result<Definition> {
        let (assembly, id) = self.locate(TypeName::new(namespace, name), MAX_FORWARDS)?;
        assembly.definition(id)
    }

    /// For an instantiation, that of its generic type.
    pub(crate) fn definition_of(self, ty: TypeDefOrRef) -> Result<Definition> {
        match ty {
            TypeDefOrRef::TypeDef(id) => self.definition(id),
            TypeDefOrRef::TypeRef(id) => self.follow(id).and_then(|(assembly, id)| assembly.definition(id)),
            TypeDefOrRef::TypeSpec(id) => match *self.0.module.type_spec(id)?.unmodified() {
                Type::Named { definition, .. } if !matches!(definition, TypeDefOrRef::TypeSpec(_)) => {
                    self.definition_of(definition)
                }
                Type::Primitive(primitive) => self.0.loader.primitive(primitive)?.named(),
                _ => Err(self.damaged("a signature stands where a class is due")),
            },
        }
    }

    fn follow(self, id: TypeRefId) -> Result<Location> {
        let module = self.0.module;
        let cell = &self.0.references[module.check(id)?.index()];
        if let Some(&location) = cell.peek() {
            return Ok(location);
        }
        let row = module.get(id)?;
        let name = TypeName::new(row.namespace, row.name);
        let find = || match row.scope {
            Some(ResolutionScope::AssemblyRef(scope)) => self.locate_in(scope, name, MAX_FORWARDS),
            Some(ResolutionScope::TypeRef(outer)) => {
                let (assembly, outer) = self.follow(outer)?;
                let found = assembly.0.module.find_type(Some(outer), name)?;
                let outer = names::definition(assembly.0.module, outer);
                found.map(|id| (assembly, id)).ok_or_else(|| assembly.lacks(format_args!("{outer}+{name}")))
            }
            Some(ResolutionScope::ModuleRef(_)) => Err(Error::type_load(name, "an assembly can have only one module")),
            Some(ResolutionScope::Module(_)) | None => self.locate(name, MAX_FORWARDS),
        };
        cell.get(name, find).copied()
    }

    fn locate_in(self, scope: AssemblyRefId, name: TypeName, forwards: usize) -> Result<Location> {
        let (loader, scope) = (self.0.loader, self.0.module.get(scope)?.name);
        let assembly = loader.referenced(scope)?;
        assembly.locate(name, forwards).or_else(|error| {
            // A package such as `System.CommandLine` is named like a part of the framework, but comes with the program.
            let package = if loader.stands_for(scope) { loader.search(scope)? } else { None };
            package.filter(|&package| package != assembly).ok_or(error)?.locate(name, forwards)
        })
    }

    fn locate(self, name: TypeName, forwards: usize) -> Result<Location> {
        if let Some(id) = self.0.module.find_type(None, name)? {
            return Ok((self, id));
        }
        match self.0.module.find_exported_type(name)?.map(|exported| exported.implementation) {
            Some(Implementation::AssemblyRef(_)) if forwards == 0 => {
                Err(Error::type_load(name, format_args!("it is forwarded more than {MAX_FORWARDS} times")))
            }
            Some(Implementation::AssemblyRef(scope)) => self.locate_in(scope, name, forwards - 1),
            _ => Err(self.lacks(name)),
        }
    }

    fn lacks(self, name: impl fmt::Display) -> Error {
        Error::type_load(name, format_args!("the assembly '{self}' has no such type")).in_core(self.is_core())
    }
}

impl fmt::Display for Assembly {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.name)
    }
}
