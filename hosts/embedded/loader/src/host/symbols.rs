//! Turns types, methods and queries into what code can hold.

use std::fmt::Display;

use jit::host::{
    Allocation, ContextSource, EntryPoint, HelperCall, Lookup, LookupFallback, RuntimeLookup, Scope, Symbol, Token,
};
use metadata::Primitive;
use smallvec::{SmallVec, smallvec};

use crate::dictionary::{self, ClassAspect, ClassSource, MethodAspect, Query};
use crate::methods::DICTIONARY_OFFSET;
use crate::site::Site;
use crate::stubs::{Operand, Stub, StubBody};
use crate::types::offset;
use crate::{Class, Error, HelperCode, Loader, Method, Result, RuntimeHelper, memory, names};

#[derive(Clone, Copy)]
pub(super) struct Symbols {
    pub loader: &'static Loader,
    pub with_names: bool,
}

/// The method whose IL is being read, as exactly as its caller knows it.
#[derive(Clone, Copy)]
pub(super) struct Reader {
    pub symbols: Symbols,
    pub method: Method,
    pub site: Site,
    pub stub: Option<&'static StubBody>,
}

impl Symbols {
    pub fn name(self, name: impl Display) -> String {
        if self.with_names { name.to_string() } else { String::new() }
    }

    pub fn symbol(self, address: usize, name: impl Display) -> Symbol {
        Symbol { address: address as u64, near: self.loader.linker.is_near(address), name: self.name(name) }
    }

    /// For a method that has a body of its own.
    pub fn entry(self, method: Method) -> EntryPoint {
        match self.loader.linker.final_code(method) {
            Some(code) => EntryPoint::Direct(self.symbol(code, method)),
            None => EntryPoint::Cell(self.symbol(memory::address_of(method.cell()), method)),
        }
    }

    pub fn helper(self, helper: RuntimeHelper) -> Result<EntryPoint> {
        let name = std::fmt::from_fn(|formatter| match helper {
            RuntimeHelper::Compiler(helper) => write!(formatter, "{helper:?}"),
            RuntimeHelper::IsInstance(target) => write!(formatter, "IsInstanceOf{target:?}"),
            RuntimeHelper::Cast(target) => write!(formatter, "CastTo{target:?}"),
            _ => write!(formatter, "{helper:?}"),
        });
        Ok(match self.loader.linker.helper(self.loader, helper)? {
            HelperCode::Address(address) => EntryPoint::Direct(self.symbol(address, name)),
            HelperCode::Method(method) => self.entry(method),
        })
    }

    /// For a stub that belongs to no class in particular.
    pub fn stub_helper(self, stub: Stub) -> Result<EntryPoint> {
        Ok(self.entry(Method::stub(self.loader.primitive(Primitive::Object)?, stub)))
    }

    pub fn helper_call(self, helper: RuntimeHelper, argument: Lookup) -> Result<HelperCall> {
        Ok(HelperCall { entry: self.helper(helper)?, arguments: vec![argument] })
    }

    pub fn allocation(self, class: Class, handle: Lookup) -> Result<Allocation> {
        if class.is_open() {
            return Err(Error::type_load(class, "it lacks type arguments, so no instance can be made"));
        }
        let helper = if class.is_array() { RuntimeHelper::NewArray } else { RuntimeHelper::NewObject };
        Ok(self.loader.linker.allocation(class.load()?, handle, self.helper(helper)?))
    }

    pub fn method_constant(self, method: Method, aspect: MethodAspect) -> Result<Lookup> {
        Ok(Lookup::Constant(match aspect {
            MethodAspect::Context if method.arguments().is_empty() => {
                self.symbol(aspect.of(method)?, listed(method.class()))
            }
            _ => self.symbol(aspect.of(method)?, method),
        }))
    }
}

pub(super) fn listed(class: Class) -> impl Display {
    std::fmt::from_fn(move |formatter| formatter.write_str(&names::listed_class(class)))
}

impl Reader {
    pub fn new(symbols: Symbols, method: Method) -> Result<Self> {
        Ok(Self { symbols, method, site: Site::of_method(method), stub: method.stub_body()? })
    }

    pub fn of_scope(symbols: Symbols, scope: Scope) -> Result<Self> {
        Self::new(symbols, Method::from_jit(scope.context.0))
    }

    /// `None` unless the method is a stub.
    pub fn stub_operand(self, token: Token) -> Result<Option<&'static Operand>> {
        self.stub.map(|stub| stub.operand(token)).transpose()
    }

    pub fn class(self, token: Token) -> Result<Class> {
        match self.stub_operand(token)? {
            Some(&Operand::Class(class)) => Ok(class),
            _ => self.site.class(token),
        }
    }

    pub fn callee(self, token: Token) -> Result<Method> {
        match self.stub_operand(token)? {
            Some(&Operand::Method(method)) => Ok(method),
            _ => self.site.method(token),
        }
    }

    /// `None` if the method is exact.
    pub fn context_source(self) -> Result<Option<ContextSource>> {
        if !self.method.is_shared() || self.stub.is_some() {
            return Ok(None);
        }
        Ok(Some(if self.method.needs_context()? { ContextSource::Argument } else { ContextSource::This }))
    }

    /// `class` is what `source` comes to here.
    pub fn class_lookup(self, class: Class, source: ClassSource, aspect: ClassAspect) -> Result<Lookup> {
        let name = std::fmt::from_fn(|formatter| match aspect {
            ClassAspect::Handle => listed(class).fmt(formatter),
            ClassAspect::BoxedHandle => listed(class.boxed()).fmt(formatter),
            ClassAspect::VectorHandle => match Class::of(class.loader(), crate::types::Kind::Vector(class)) {
                Ok(vector) => listed(vector).fmt(formatter),
                Err(_) => Ok(()),
            },
            ClassAspect::Statics | ClassAspect::InitializedStatics | ClassAspect::ThreadStatics => {
                write!(formatter, "statics of {}", listed(class))
            }
        });
        if !class.is_shared() {
            return Ok(Lookup::Constant(self.symbols.symbol(aspect.of(class)?, name)));
        }
        if aspect == ClassAspect::Handle && self.is_context(class, source)? {
            let context = RuntimeLookup { source: ContextSource::Argument, offsets: SmallVec::new(), fallback: None };
            return Ok(Lookup::Runtime(Box::new(context)));
        }
        self.in_dictionary(Query::Class(source, aspect), name)
    }

    /// Whether the class is the hidden argument itself, under every instantiation.
    pub fn is_context(self, class: Class, source: ClassSource) -> Result<bool> {
        if class != self.method.class() || !self.method.arguments().is_empty() || !self.method.needs_context()? {
            return Ok(false);
        }
        let typical = class.named()?.typical()?;
        Ok(source.resolve(Site::of_class(typical))? == typical)
    }

    /// `method` is what the tokens come to here.
    pub fn method_lookup(
        self,
        method: Method,
        token: Token,
        constrained: Option<Token>,
        aspect: MethodAspect,
    ) -> Result<Lookup> {
        match aspect {
            _ if !method.is_shared() => self.symbols.method_constant(method, aspect),
            MethodAspect::FunctionPointer if !method.needs_context()? => self.symbols.method_constant(method, aspect),
            MethodAspect::Context
                if constrained.is_none() && method.arguments().is_empty() && !method.class().is_array() =>
            {
                self.class_lookup(method.class(), ClassSource::OwnerOfMethod(token), ClassAspect::Handle)
            }
            _ => self.in_dictionary(Query::Method { token, constrained, aspect }, method),
        }
    }

    pub fn in_dictionary(self, query: Query, name: impl Display) -> Result<Lookup> {
        let outside = || Error::bad_image(format!("'{}' needs a generic context, and has none", self.method));
        let source = self.context_source()?.ok_or_else(outside)?;
        let slot = dictionary::slot_for(self.method, query)?;
        let table = if self.method.arguments().is_empty() { offset::DICTIONARY } else { DICTIONARY_OFFSET };
        let fallback = LookupFallback {
            entry: match query {
                Query::Class(_, ClassAspect::InitializedStatics) => self.symbols.stub_helper(Stub::FindStatics)?,
                _ => self.symbols.helper(RuntimeHelper::FillDictionary)?,
            },
            signature: self.symbols.symbol(memory::address_of(slot), name),
            size_offset: Some(0),
        };
        let offsets = smallvec![table, slot.offset];
        Ok(Lookup::Runtime(Box::new(RuntimeLookup { source, offsets, fallback: Some(fallback) })))
    }
}
