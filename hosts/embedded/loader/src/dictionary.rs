//! The values that shared code looks up: what a token comes to under one exact instantiation.
//!
//! A generic method has a dictionary for each instantiation. Other methods use that of the class in their context,
//! which may be a subclass, so all the classes under one topmost generic class number their slots together.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use jit::host::Token;
use rustc_hash::FxHashMap;

use crate::definition::{Declaration, Definition};
use crate::memory::{self, WORD};
use crate::methods::Constrained;
use crate::site::Site;
use crate::types::Kind;
use crate::{Class, DispatchCell, Error, Loader, Method, Result};

/// The address of a table, whose first word is its size in bytes. A slot is zero until it is filled.
#[repr(transparent)]
pub(crate) struct Dictionary(AtomicUsize);

static EMPTY: [AtomicUsize; 1] = [AtomicUsize::new(WORD as usize)];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    Class(ClassSource, ClassAspect),
    Method {
        token: Token,
        constrained: Option<Token>,
        aspect: MethodAspect,
    },
    /// The object behind its handle.
    Field(Token),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ClassSource {
    Token(Token),
    OwnerOfMethod(Token),
    OwnerOfField(Token),
    /// That of the method that asks.
    Own,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ClassAspect {
    Handle,
    VectorHandle,
    BoxedHandle,
    Statics,
    /// The same, but the lookup also initialises the class.
    InitializedStatics,
    ThreadStatics,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MethodAspect {
    Handle,
    Context,
    FunctionPointer,
    DispatchCell,
    /// The object behind its `RuntimeMethodHandle`.
    Object,
}

/// Whose type parameters the tokens of a query are written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Asker {
    Class(Definition),
    GenericMethod(Declaration),
}

/// Its address is the "signature" that code passes to the helper.
pub(crate) struct Slot {
    asker: Asker,
    query: Query,
    /// In bytes, from the start of a table.
    pub offset: u32,
}

#[derive(Default)]
pub(crate) struct Slots {
    known: FxHashMap<(Asker, Query), &'static Slot>,
    counts: FxHashMap<Asker, u32>,
}

impl ClassSource {
    pub fn resolve(self, site: Site) -> Result<Class> {
        match self {
            Self::Token(token) => site.class(token),
            Self::OwnerOfMethod(token) => site.method(token).map(Method::class),
            Self::OwnerOfField(token) => site.field(token).map(|field| field.class),
            Self::Own => Ok(site.owner),
        }
    }
}

impl ClassAspect {
    pub fn of(self, class: Class) -> Result<usize> {
        match self {
            Self::Handle => class.load().map(Class::handle),
            Self::VectorHandle => Class::of(class.loader(), Kind::Vector(class))?.load().map(Class::handle),
            Self::BoxedHandle => class.boxed().load().map(Class::handle),
            Self::Statics | Self::InitializedStatics => class.statics(),
            Self::ThreadStatics => class.thread_statics().map(memory::address_of),
        }
    }
}

impl MethodAspect {
    pub fn of(self, method: Method) -> Result<usize> {
        let loader = method.loader();
        match self {
            Self::Handle => Ok(method.handle()),
            Self::Context => method.context(),
            Self::FunctionPointer => method.callable().map(Method::function_pointer),
            Self::DispatchCell => {
                let cell = DispatchCell { code: loader.linker.interface_thunk().into(), cache: 0.into(), method };
                Ok(memory::address_of(memory::leak(cell)))
            }
            Self::Object => loader.objects.of_method(method),
        }
    }
}

impl Query {
    /// For an exact site.
    pub fn answer(self, site: Site) -> Result<usize> {
        match self {
            Self::Class(source, aspect) => aspect.of(source.resolve(site)?),
            Self::Method { token, constrained: None, aspect } => aspect.of(site.method(token)?),
            Self::Method { token, constrained: Some(class), aspect } => {
                aspect.of(Constrained::exact_target(site.class(class)?, site.method(token)?)?)
            }
            Self::Field(token) => site.owner.loader().objects.of_field(site.field(token)?),
        }
    }
}

/// Where the dictionary that this method uses has the answer.
pub(crate) fn slot_for(method: Method, query: Query) -> Result<&'static Slot> {
    let (asker, numbering) = match method.declaration() {
        Some(declaration) if !method.arguments().is_empty() => {
            (Asker::GenericMethod(declaration), Asker::GenericMethod(declaration))
        }
        _ => {
            let own = method.class().named()?;
            let topmost = own.lineage().filter(|definition| !definition.0.parameters.is_empty()).last();
            (Asker::Class(own), Asker::Class(topmost.unwrap_or(own)))
        }
    };
    let find = |Slots { known, counts }: &mut Slots| {
        *known.entry((asker, query)).or_insert_with(|| {
            let count = counts.entry(numbering).or_default();
            *count += 1;
            Box::leak(Box::new(Slot { asker, query, offset: *count * WORD }))
        })
    };
    let loader = method.loader();
    Ok(if loader.linker.is_inert() {
        LISTED_SLOTS.with_borrow_mut(find)
    } else {
        find(&mut loader.dictionary_slots.write())
    })
}

thread_local! {
    /// Those of the present compilation, if its code will never run. Numbers that were shared would depend on what other
    /// threads had compiled, and so would the listing.
    static LISTED_SLOTS: RefCell<Slots> = RefCell::default();
}

pub(crate) fn forget_listed_slots() {
    LISTED_SLOTS.take();
}

/// # Safety
/// `signature` is the address of a slot, and `context` is the generic context of a method that was given that slot.
pub(crate) unsafe fn fill(loader: &Loader, context: usize, signature: usize) -> Result<usize> {
    // SAFETY: the caller's promise.
    let slot: &Slot = unsafe { memory::at_address(signature) };
    let (dictionary, site) = match slot.asker {
        Asker::GenericMethod(_) => {
            // SAFETY: the context of a generic method is a method.
            let method = unsafe { Method::from_handle(context) };
            (&method.0.dictionary, Site::of_method(method))
        }
        Asker::Class(definition) => {
            // SAFETY: that of any other is a class.
            let class = unsafe { Class::from_handle(context) };
            let stranger = || Error::type_load(class, format_args!("a method of '{definition}' is called on it"));
            (&class.0.dictionary, Site::of_class(class.ancestor(definition)?.ok_or_else(stranger)?))
        }
    };
    let value = slot.query.answer(site)?;
    // Code that finds the slot filled goes straight to the statics.
    if let Query::Class(source, ClassAspect::InitializedStatics) = slot.query
        && !source.resolve(site)?.is_initialized()
    {
        return Ok(value);
    }
    let _writing = loader.dictionary_slots.write();
    Ok(dictionary.set((slot.offset / WORD) as usize, value))
}

impl Dictionary {
    /// Keeps a value that is there already. Only one thread may be here at a time.
    fn set(&self, index: usize, value: usize) -> usize {
        let start = std::ptr::with_exposed_provenance::<AtomicUsize>(self.0.load(Acquire));
        // SAFETY: it points to a table, which is never freed and starts with its size.
        let mut table = unsafe { std::slice::from_raw_parts(start, (*start).load(Relaxed) / WORD as usize) };
        if index >= table.len() {
            // Code may still be reading the old table.
            let old = |index: usize| table.get(index).map_or(0, |slot| slot.load(Relaxed));
            let grown: &'static [_] = (0..2 * index + 2).map(|at| AtomicUsize::new(old(at))).collect::<Vec<_>>().leak();
            grown[0].store(size_of_val(grown), Relaxed);
            self.0.store(memory::address_of(grown), Release);
            table = grown;
        }
        table[index].compare_exchange(0, value, Release, Acquire).err().unwrap_or(value)
    }
}

impl Default for Dictionary {
    fn default() -> Self {
        Self(memory::address_of(&EMPTY).into())
    }
}
