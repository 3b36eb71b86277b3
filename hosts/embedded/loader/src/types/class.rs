//! The record that a type handle points to.

use std::alloc;
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use heap::Shape;
use jit::host::{ClassHandle, IlType};
use metadata::{CallingConvention, Primitive};
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::statics::Statics;
use crate::definition::Definition;
use crate::dictionary::Dictionary;
use crate::lazy::{Lazy, Locked};
use crate::memory::{self, handle};
use crate::{Assembly, Error, Loader, Result};

/// How deep type arguments and elements may nest.
const MAX_DEPTH: u32 = 1024;
const MAX_RANK: u32 = 32;

pub(crate) mod flag {
    pub const VALUE_TYPE: u16 = 1;
    pub const INTERFACE: u16 = 2;
    pub const ENUM: u16 = 4;
    pub const NULLABLE: u16 = 8;
    pub const VARIANT: u16 = 16;
    pub const DELEGATE: u16 = 32;
    pub const ABSTRACT: u16 = 64;
    pub const SEALED: u16 = 128;
    pub const BYREF_LIKE: u16 = 256;
    pub const GENERIC_INSTANCE: u16 = 512;
    pub const GENERIC_DEFINITION: u16 = 1024;
}

/// From a type handle.
pub(crate) mod offset {
    use std::mem::offset_of;

    use super::Record;

    pub const RELATED: u32 = offset_of!(Record, related) as u32;
    pub const STATE: u32 = offset_of!(Record, state) as u32;
    pub const DICTIONARY: u32 = offset_of!(Record, dictionary) as u32;
    pub const VTABLE: u32 = size_of::<Record>() as u32;

    // The core library reads these.
    const _: () = assert!(RELATED == 32 && offset_of!(Record, flags) == 54 && STATE == 64);
}

handle! {
    /// Any type. Those that public functions return are fully loaded. It displays as `Type.ToString()` does.
    pub Class(Record)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Kind<'a> {
    Named(Definition, &'a [Class]),
    Vector(Class),
    Array(Class, u32),
    Pointer(Class),
    ByRef(Class),
    /// The result, and then the parameters.
    FunctionPointer(CallingConvention, &'a [Class]),
    Parameter(Definition, u32),
    MethodParameter(u32),
    /// `System.__Canon`: in shared code, any reference type.
    AnyReference,
    /// In shared code, this integer type or any enum of it.
    AnyInteger(Class),
}

/// The vtable follows it. The fields up to `interface_count` are zero until it is fully loaded.
#[repr(C)]
pub(crate) struct Record {
    pub(super) shape: UnsafeCell<Shape>,
    pub(super) parent_handle: AtomicUsize,
    pub(super) related: AtomicUsize,
    pub(super) interface_handles: AtomicUsize,
    pub(super) interface_count: AtomicU32,
    element_kind: u8,
    rank: u8,
    flags: u16,
    pub type_object: AtomicUsize,
    state: AtomicU32,
    /// From 1, in the order of creation.
    pub number: u32,
    pub dictionary: Dictionary,

    loader: &'static Loader,
    kind: Kind<'static>,
    depth: u32,
    is_shared: bool,
    is_open: bool,
    pub(super) is_loaded: AtomicBool,
    pub(super) vtable: &'static [AtomicUsize],
    pub(super) canonical: Lazy<Class>,
    pub(super) layout: Lazy<&'static Layout>,
    pub(super) parent: Lazy<Option<Class>>,
    pub(super) interfaces: Lazy<Box<[Class]>>,
    pub(super) statics: Statics,
}

// SAFETY: `shape` is written once, under a lock, and read only by a thread that has then seen `is_loaded`.
unsafe impl Sync for Record {}

#[derive(Default)]
pub(crate) struct ClassTable {
    known: Locked<Known>,
    /// Held while a group of types becomes fully loaded.
    pub(super) publication: Locked<()>,
}

#[derive(Default)]
struct Known {
    by_kind: FxHashMap<Kind<'static>, Class>,
    by_number: Vec<Class>,
}

impl Known {
    fn find<'a>(&self, kind: Kind<'a>) -> Option<Class> {
        let by_kind: &FxHashMap<Kind<'a>, Class> = &self.by_kind;
        by_kind.get(&kind).copied()
    }
}

impl ClassTable {
    pub fn numbered(&self, number: u32) -> Option<Class> {
        self.known.read().by_number.get(number.checked_sub(1)? as usize).copied()
    }
}

impl Kind<'_> {
    /// The types that it is made of.
    pub fn parts(&self) -> &[Class] {
        match self {
            Self::Named(_, parts) | Self::FunctionPointer(_, parts) => parts,
            Self::Vector(part) | Self::Array(part, _) | Self::Pointer(part) | Self::ByRef(part) => {
                std::slice::from_ref(part)
            }
            Self::Parameter(..) | Self::MethodParameter(_) | Self::AnyReference | Self::AnyInteger(_) => &[],
        }
    }

    /// The same, made of as many other parts.
    pub fn with_parts<'b>(self, parts: &'b [Class]) -> Kind<'b> {
        match self {
            Self::Named(definition, _) => Kind::Named(definition, parts),
            Self::FunctionPointer(convention, _) => Kind::FunctionPointer(convention, parts),
            Self::Vector(_) => Kind::Vector(parts[0]),
            Self::Array(_, rank) => Kind::Array(parts[0], rank),
            Self::Pointer(_) => Kind::Pointer(parts[0]),
            Self::ByRef(_) => Kind::ByRef(parts[0]),
            Self::Parameter(owner, number) => Kind::Parameter(owner, number),
            Self::MethodParameter(number) => Kind::MethodParameter(number),
            Self::AnyReference => Kind::AnyReference,
            Self::AnyInteger(integer) => Kind::AnyInteger(integer),
        }
    }

    /// The `ELEMENT_TYPE` of ECMA-335, the rank, and the flags.
    fn describe(self) -> (u8, u8, u16) {
        match self {
            Self::Named(definition, arguments) => {
                let is_own = |(number, argument): (u32, &Class)| argument.kind() == Kind::Parameter(definition, number);
                let generic = match arguments {
                    [] => 0,
                    _ if (0..).zip(arguments).all(is_own) => flag::GENERIC_DEFINITION,
                    _ => flag::GENERIC_INSTANCE,
                };
                let element_kind =
                    match definition.0.primitive {
                        None | Some(Primitive::Object | Primitive::TypedReference) => {
                            if definition.has(flag::VALUE_TYPE) { 0x11 } else { 0x12 }
                        }
                        Some(primitive) => primitive as u8,
                    };
                (element_kind, 0, definition.0.flags | generic)
            }
            Self::Vector(_) => (0x1d, 1, flag::SEALED),
            Self::Array(_, rank) => (0x14, rank as u8, flag::SEALED),
            Self::Pointer(_) => (0x0f, 0, 0),
            Self::ByRef(_) => (0x10, 0, 0),
            Self::FunctionPointer(..) => (0x1b, 0, 0),
            Self::Parameter(..) => (0x13, 0, 0),
            Self::MethodParameter(_) => (0x1e, 0, 0),
            Self::AnyReference => (0x12, 0, 0),
            Self::AnyInteger(integer) => (integer.0.element_kind, 0, integer.0.flags),
        }
    }
}

impl Class {
    /// The one record of this type, at the first level if it is new.
    pub(crate) fn of(loader: &'static Loader, kind: Kind) -> Result<Self> {
        if let Some(class) = loader.classes.known.read().find(kind) {
            return Ok(class);
        }
        let depth = kind.parts().iter().map(|part| part.0.depth + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            let name = if let Kind::Named(definition, _) = kind { definition.to_string() } else { "T[]".to_owned() };
            return Err(Error::type_load(name, format_args!("its type arguments nest more than {MAX_DEPTH} deep")));
        }
        let slots = match kind {
            Kind::Named(definition, _) => definition.slot_count(),
            Kind::Array(element, rank) if rank > MAX_RANK => {
                return Err(Error::type_load(element, format_args!("an array has at most {MAX_RANK} dimensions")));
            }
            Kind::Vector(_) | Kind::Array(..) => loader.system_type("Array")?.slot_count(),
            _ => 0,
        };
        let mut known = loader.classes.known.write();
        Ok(known.find(kind).unwrap_or_else(|| {
            let kind = kind.with_parts(kind.parts().to_vec().leak());
            let class = Self::create(loader, kind, known.by_number.len() as u32 + 1, depth, slots as usize);
            known.by_kind.insert(kind, class);
            known.by_number.push(class);
            class
        }))
    }

    fn create(loader: &'static Loader, kind: Kind<'static>, number: u32, depth: u32, slots: usize) -> Self {
        let bytes = size_of::<Record>() + slots * size_of::<usize>();
        let layout = alloc::Layout::from_size_align(bytes, align_of::<Record>()).expect("a file bounds the slots");
        let place = memory::allocate_zeroed(layout).cast::<Record>();
        // SAFETY: the memory after the record is zeroed, is never freed, and has room for the slots.
        let vtable = unsafe { std::slice::from_raw_parts(place.add(1).cast::<AtomicUsize>().as_ptr(), slots) };
        let (element_kind, rank, flags) = kind.describe();
        let has_constructor = matches!(kind, Kind::Named(definition, _) if definition.0.static_constructor.is_some());
        let any_part = |holds: fn(Class) -> bool| kind.parts().iter().copied().any(holds);
        let record = Record {
            shape: UnsafeCell::new(Shape::new(0, 0, &[])),
            parent_handle: AtomicUsize::new(0),
            related: AtomicUsize::new(0),
            interface_handles: AtomicUsize::new(0),
            interface_count: AtomicU32::new(0),
            element_kind,
            rank,
            flags,
            type_object: AtomicUsize::new(0),
            state: AtomicU32::new((!has_constructor).into()),
            number,
            dictionary: Dictionary::default(),
            loader,
            kind,
            depth,
            is_shared: matches!(kind, Kind::AnyReference | Kind::AnyInteger(_)) || any_part(Class::is_shared),
            is_open: matches!(kind, Kind::Parameter(..) | Kind::MethodParameter(_)) || any_part(Class::is_open),
            is_loaded: AtomicBool::new(false),
            vtable,
            canonical: Lazy::default(),
            layout: Lazy::default(),
            parent: Lazy::default(),
            interfaces: Lazy::default(),
            statics: Statics::default(),
        };
        // SAFETY: the memory is new, suits a record, and is never freed.
        unsafe {
            place.write(record);
            Self(place.as_ref())
        }
    }

    /// # Safety
    /// It is a [`Self::handle`], such as the first word of an object.
    pub unsafe fn from_handle(handle: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { memory::at_address(handle) })
    }

    pub fn handle(self) -> usize {
        memory::address_of(self.0)
    }

    pub(crate) fn from_jit(handle: ClassHandle) -> Self {
        // SAFETY: the compiler hands back only the handles that it was given.
        unsafe { Self::from_handle(handle.0 as usize) }
    }

    pub(crate) fn jit_handle(self) -> ClassHandle {
        ClassHandle(self.handle() as u64)
    }

    pub fn loader(self) -> &'static Loader {
        self.0.loader
    }

    /// For an array or a pointer, that of its element.
    pub fn assembly(self) -> Assembly {
        match self.kind() {
            Kind::Named(definition, _) | Kind::Parameter(definition, _) => definition.0.assembly,
            _ => self.element().map_or_else(|| self.loader().core(), Self::assembly),
        }
    }

    /// Bit 0 is set once the static constructor has finished, or if there is none. The others are the runtime's.
    pub(crate) fn state(self) -> &'static AtomicU32 {
        &self.0.state
    }

    pub fn is_value_type(self) -> bool {
        self.has(flag::VALUE_TYPE)
    }

    pub(crate) fn is_interface(self) -> bool {
        self.has(flag::INTERFACE)
    }

    pub fn is_byref_like(self) -> bool {
        self.has(flag::BYREF_LIKE)
    }

    pub(crate) fn is_enum(self) -> bool {
        self.has(flag::ENUM)
    }

    pub(crate) fn is_delegate(self) -> bool {
        self.has(flag::DELEGATE)
    }

    pub fn is_abstract(self) -> bool {
        self.has(flag::ABSTRACT)
    }

    /// It stands for many types in shared code, and no object has it.
    pub(crate) fn is_shared(self) -> bool {
        self.0.is_shared
    }

    /// It has a type parameter in it.
    pub(crate) fn is_open(self) -> bool {
        self.0.is_open
    }

    /// Whether it has any of these flags.
    pub(crate) fn has(self, flags: u16) -> bool {
        self.0.flags & flags != 0
    }

    pub(crate) fn kind(self) -> Kind<'static> {
        self.0.kind
    }

    pub(crate) fn definition(self) -> Option<Definition> {
        if let Kind::Named(definition, _) = self.kind() { Some(definition) } else { None }
    }

    pub(crate) fn named(self) -> Result<Definition> {
        self.definition().ok_or_else(|| Error::type_load(self, "a class or a struct is needed in its place"))
    }

    pub(crate) fn arguments(self) -> &'static [Class] {
        if let Kind::Named(_, arguments) = self.kind() { arguments } else { &[] }
    }

    pub(crate) fn element(self) -> Option<Class> {
        match self.kind() {
            Kind::Vector(element) | Kind::Array(element, _) | Kind::Pointer(element) | Kind::ByRef(element) => {
                Some(element)
            }
            _ => None,
        }
    }

    /// Which one it is, or which one underlies it.
    pub(crate) fn primitive(self) -> Option<Primitive> {
        match self.kind() {
            Kind::AnyInteger(integer) => integer.primitive(),
            _ => self.definition()?.0.primitive,
        }
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self.kind(), Kind::Vector(_) | Kind::Array(..))
    }

    pub(crate) fn is_reference(self) -> bool {
        matches!(self.kind(), Kind::Named(..) | Kind::AnyReference) && !self.is_value_type() || self.is_array()
    }

    pub(crate) fn can_be_argument(self) -> bool {
        !matches!(self.kind(), Kind::Pointer(_) | Kind::ByRef(_) | Kind::FunctionPointer(..))
            && self.primitive() != Some(Primitive::Void)
    }

    /// The type that a box of it has.
    pub(crate) fn boxed(self) -> Class {
        self.arguments().first().copied().filter(|_| self.has(flag::NULLABLE)).unwrap_or(self)
    }

    /// A struct comes in its canonical form, so that the compiler sees one layout for all that share code.
    pub(crate) fn il_type(self) -> Result<IlType> {
        Ok(match (self.kind(), self.primitive().and_then(super::layout::scalar)) {
            (_, Some(scalar)) => scalar,
            (Kind::Pointer(_) | Kind::FunctionPointer(..), _) => IlType::U64,
            (Kind::ByRef(_), _) => IlType::ByRef,
            _ if self.is_reference() => IlType::Ref,
            _ if self.is_open() || !self.can_be_argument() => return Err(Error::type_load(self, "it has no values")),
            _ => IlType::Struct(self.canonical()?.jit_handle()),
        })
    }
}
