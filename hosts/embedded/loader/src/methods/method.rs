//! The record of a method. One is made only for a method that code names or calls.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use jit::host::{MethodHandle, Signature};
use metadata::{Body, MethodFlags, MethodImplFlags};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::assembly::COMPILER_SERVICES;
use crate::definition::Declaration;
use crate::dictionary::Dictionary;
use crate::lazy::{Cache, Lazy};
use crate::memory::{self, handle};
use crate::site::Site;
use crate::stubs::{self, Stub, StubBody};
use crate::{Assembly, Class, Error, Loader, Result};

pub(crate) const DICTIONARY_OFFSET: u32 = std::mem::offset_of!(Record, dictionary) as u32;

handle! {
    /// A method under one instantiation, or the body that many share. It displays as its name in listings and logs.
    pub Method(Record)
}

/// A method of an instantiated class, without any arguments of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Member {
    pub class: Class,
    pub declaration: Declaration,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Declared(Declaration),
    Stub(Stub),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Implementation {
    Il,
    /// IL that the loader makes up. It compiles like any other.
    Stub,
    InternalCall,
    PlatformInvoke,
    Abstract,
}

#[derive(Clone, Copy, Debug)]
pub struct SharedBody {
    pub body: Method,
    /// How many exact instantiations have asked for it. Those that reach it only from other shared code do not ask.
    pub instantiations: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'a> {
    class: Class,
    source: Source,
    arguments: &'a [Class],
}

#[repr(C)]
pub(crate) struct Record {
    entry: AtomicUsize,
    pub dictionary: Dictionary,
    state: [AtomicUsize; 2],
    key: Key<'static>,
    thunk: OnceLock<usize>,
    body: OnceLock<Method>,
    signature: Lazy<Box<Signature>>,
    stub_body: Lazy<Box<StubBody>>,
    is_intrinsic: OnceLock<bool>,
    is_hidden: OnceLock<bool>,
}

#[derive(Default)]
pub(crate) struct MethodTable {
    known: Cache<Key<'static>, Method>,
    pub by_pointer: Cache<usize, Method>,
    pub resolved: Cache<(Class, Method), Method>,
    pub first_declarations: Cache<Declaration, Declaration>,
}

impl MethodTable {
    pub fn shared_bodies(&self) -> Vec<SharedBody> {
        let mut counts = FxHashMap::<Method, usize>::default();
        for method in self.known.read().values().filter(|method| !method.is_shared()) {
            if let Some(&body) = method.0.body.get().filter(|body| body.is_shared()) {
                *counts.entry(body).or_default() += 1;
            }
        }
        counts.into_iter().map(|(body, instantiations)| SharedBody { body, instantiations }).collect()
    }
}

impl Member {
    /// With no arguments, a generic method stays open.
    pub fn instantiate(self, arguments: &[Class]) -> Result<Method> {
        if let Some(argument) = arguments.iter().find(|argument| !argument.can_be_argument()) {
            return Err(Error::type_load(argument, "it cannot be a type argument"));
        }
        Ok(Method::of(self.class, Source::Declared(self.declaration), arguments))
    }
}

impl Method {
    fn of<'a>(class: Class, source: Source, arguments: &'a [Class]) -> Self {
        let loader = class.loader();
        let find = |known: &FxHashMap<Key<'a>, Method>| known.get(&Key { class, source, arguments }).copied();
        if let Some(method) = find(&loader.methods.known.read()) {
            return method;
        }
        let key = Key { class, source, arguments: arguments.to_vec().leak() };
        *loader.methods.known.write().entry(key).or_insert_with(|| {
            let record = Record {
                entry: AtomicUsize::new(0),
                dictionary: Dictionary::default(),
                state: Default::default(),
                key,
                thunk: OnceLock::new(),
                body: OnceLock::new(),
                signature: Lazy::default(),
                stub_body: Lazy::default(),
                is_intrinsic: OnceLock::new(),
                is_hidden: OnceLock::new(),
            };
            Self(memory::leak(record))
        })
    }

    pub(crate) fn stub(class: Class, stub: Stub) -> Self {
        Self::of(class, Source::Stub(stub), &[])
    }

    /// # Safety
    /// It is a [`Self::handle`].
    pub unsafe fn from_handle(handle: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { memory::at_address(handle) })
    }

    /// The address of its record, which starts with its cell.
    pub fn handle(self) -> usize {
        memory::address_of(self.0)
    }

    pub(crate) fn from_jit(handle: u64) -> Self {
        // SAFETY: the compiler hands back only the handles that it was given.
        unsafe { Self::from_handle(handle as usize) }
    }

    /// What to compile, for a method that has been given to [`crate::Linker::method_thunk`].
    pub fn jit_handle(self) -> MethodHandle {
        MethodHandle(self.handle() as u64)
    }

    pub fn loader(self) -> &'static Loader {
        self.class().loader()
    }

    /// It may not be fully loaded.
    pub fn class(self) -> Class {
        self.0.key.class
    }

    pub fn assembly(self) -> Assembly {
        self.class().assembly()
    }

    /// Its `MethodDef` token. A stub has none.
    pub fn token(self) -> Option<u32> {
        self.declaration().map(|declaration| declaration.id.token())
    }

    pub fn name(self) -> &'static str {
        match self.source() {
            Source::Declared(declaration) => declaration.name,
            Source::Stub(stub) => stub.name(),
        }
    }

    /// Calls go through it. It starts as the function pointer.
    pub fn cell(self) -> &'static AtomicUsize {
        self.function_pointer();
        &self.0.entry
    }

    pub fn function_pointer(self) -> usize {
        *self.0.thunk.get_or_init(|| {
            let loader = self.loader();
            let thunk = loader.linker.method_thunk(self);
            loader.methods.by_pointer.write().insert(thunk, self);
            // The linker may have set the cell itself.
            self.0.entry.compare_exchange(0, thunk, AcqRel, Acquire).ok();
            thunk
        })
    }

    /// Two words for the runtime's own use, which start as zero.
    pub fn state(self) -> &'static [AtomicUsize; 2] {
        &self.0.state
    }

    pub fn signature(self) -> Result<Signature> {
        let compute = || {
            Ok(Box::new(match self.source() {
                Source::Declared(declaration) => Signature {
                    has_context_argument: self.needs_context()?,
                    ..Site::of_method(self).signature(&declaration.signature()?)?
                },
                Source::Stub(stub) => stub.signature(self.class())?,
            }))
        };
        self.0.signature.get(self.class(), compute).map(|signature| (**signature).clone())
    }

    pub fn implementation(self) -> Implementation {
        let Some(declaration) = self.declaration() else { return Implementation::Stub };
        if declaration.impl_flags.is_runtime() && self.class().is_delegate() {
            Implementation::Stub
        } else if declaration.flags.contains(MethodFlags::PINVOKE) {
            Implementation::PlatformInvoke
        } else if declaration.impl_flags.contains(MethodImplFlags::INTERNAL_CALL) {
            Implementation::InternalCall
        } else if declaration.is_abstract() {
            Implementation::Abstract
        } else {
            Implementation::Il
        }
    }

    /// Whether stack traces leave it out. As in .NET, they leave out a method that asks to be inlined.
    pub fn is_hidden(self) -> bool {
        const HIDDEN: (&str, &str) = ("System.Diagnostics", "StackTraceHiddenAttribute");
        *self.0.is_hidden.get_or_init(|| {
            self.declaration().is_none_or(|declaration| {
                self.implementation() == Implementation::Stub
                    || declaration.impl_flags.contains(MethodImplFlags::AGGRESSIVE_INLINING)
                    || declaration.has_attribute(HIDDEN.0, HIDDEN.1)
                    || declaration.owner.has_attribute(HIDDEN.0, HIDDEN.1)
            })
        })
    }

    /// Zero if it has no IL that can be read.
    pub fn il_bytes(self) -> usize {
        self.il().ok().flatten().map_or(0, <[u8]>::len)
    }

    pub fn clause_count(self) -> usize {
        self.declared_body().ok().flatten().map_or(0, |body| body.clauses.len())
    }

    /// It is, or belongs to, an instantiation that stands for many.
    pub(crate) fn is_shared(self) -> bool {
        self.class().is_shared() || self.arguments().iter().any(|argument| argument.is_shared())
    }

    pub(crate) fn il(self) -> Result<Option<&'static [u8]>> {
        Ok(match self.stub_body()? {
            Some(stub) => Some(&stub.il),
            None => self.declared_body()?.map(|body| body.il),
        })
    }

    pub(crate) fn declared_body(self) -> Result<Option<Body<'static>>> {
        let Some(declaration) = self.declaration() else { return Ok(None) };
        Ok(declaration.owner.module().body(declaration.id)?)
    }

    pub(crate) fn stub_body(self) -> Result<Option<&'static StubBody>> {
        if self.implementation() != Implementation::Stub {
            return Ok(None);
        }
        self.0.stub_body.get(self.class(), || stubs::body(self).map(Box::new)).map(|body| Some(&**body))
    }

    pub(crate) fn source(self) -> Source {
        self.0.key.source
    }

    pub(crate) fn declaration(self) -> Option<Declaration> {
        if let Source::Declared(declaration) = self.source() { Some(declaration) } else { None }
    }

    pub(crate) fn member(self) -> Option<Member> {
        self.declaration().map(|declaration| Member { class: self.class(), declaration })
    }

    pub(crate) fn arguments(self) -> &'static [Class] {
        self.0.key.arguments
    }

    pub(crate) fn is_static(self) -> bool {
        self.declaration().is_some_and(Declaration::is_static)
    }

    pub(crate) fn this_is_byref(self) -> bool {
        match self.source() {
            Source::Declared(declaration) => !declaration.is_static() && self.class().is_value_type(),
            Source::Stub(stub) => stub.this_is_byref(),
        }
    }

    pub(crate) fn is_intrinsic(self) -> bool {
        const MARK: &str = "IntrinsicAttribute";
        *self.0.is_intrinsic.get_or_init(|| {
            self.declaration().filter(|_| self.assembly().is_core()).is_some_and(|declaration| {
                declaration.has_attribute(COMPILER_SERVICES, MARK)
                    || declaration.owner.has_attribute(COMPILER_SERVICES, MARK)
            })
        })
    }

    /// The method whose code it runs.
    pub(crate) fn body(self) -> Result<Method> {
        if let Some(&known) = self.0.body.get() {
            return Ok(known);
        }
        let body = match self.source() {
            Source::Stub(stub) if stub.target().is_some() => self,
            source => {
                let arguments = self.arguments().iter().map(|argument| argument.canonical_argument());
                Self::of(self.class().canonical()?, source, &arguments.collect::<Result<SmallVec<[_; 2]>>>()?)
            }
        };
        Ok(*self.0.body.get_or_init(|| body))
    }

    /// Whether its body is shared, and cannot learn the instantiation from the class of `this`.
    pub(crate) fn needs_context(self) -> Result<bool> {
        let class = self.class();
        Ok(match self.source() {
            Source::Stub(stub) => stub.needs_context(class),
            Source::Declared(declaration) => {
                let has_no_object = declaration.is_static() || class.is_value_type() || class.is_interface();
                (has_no_object || !self.arguments().is_empty()) && self.body()?.is_shared()
            }
        })
    }

    /// Its hidden argument, if it needs one.
    pub(crate) fn context(self) -> Result<usize> {
        match self.arguments() {
            [] => Ok(self.class().element().unwrap_or(self.class()).load()?.handle()),
            _ => Ok(self.handle()),
        }
    }

    /// The form of an exact method that needs no hidden argument.
    pub(crate) fn callable(self) -> Result<Method> {
        if self.needs_context()? { Ok(Self::stub(self.class(), Stub::Instantiating(self))) } else { self.body() }
    }

    /// The same, with an object as `this` even if the method is of a value type.
    pub(crate) fn callable_on_object(self) -> Result<Method> {
        if self.this_is_byref() { Ok(Self::stub(self.class(), Stub::Unboxing(self))) } else { self.callable() }
    }
}
