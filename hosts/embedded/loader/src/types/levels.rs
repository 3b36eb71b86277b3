//! Raising a type to the last level.
//!
//! | Level | What is known | What that needs of other types |
//! | --- | --- | --- |
//! | Handle | Its identity, flags and number of slots | The handles of its arguments |
//! | Approximate parents | Its layout | The layouts of the canonical forms of its parent and its struct fields |
//! | Exact parents | Its parent and interfaces | The same of those, and the handles of their arguments |
//! | Fully loaded | All that code reads through its handle | The same of its parent, interfaces and arguments |
//!
//! A cycle within one of the first three levels is an error. At the last one cycles are common, so a type is raised
//! together with all that it reaches: either all of them load or none does.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use heap::Shape;
use jit::host::object;
use metadata::Primitive;
use rustc_hash::FxHashSet;

use super::{Class, Kind, flag, layout};
use crate::memory::{self, WORD};
use crate::{Error, Result};

const MAX_GROUP: usize = 100_000;
const MAX_ELEMENT_BYTES: u32 = u16::MAX as u32;

/// A type that is ready for the last level.
struct Prepared {
    class: Class,
    shape: Shape,
    parent: Option<Class>,
    related: Option<Class>,
    interfaces: &'static [Class],
}

impl Class {
    #[inline]
    pub(crate) fn load(self) -> Result<Class> {
        if !self.is_loaded() {
            publish(self, &prepare_group(self)?);
        }
        Ok(self)
    }

    fn is_loaded(self) -> bool {
        self.0.is_loaded.load(Acquire)
    }

    pub fn shape(self) -> &'static Shape {
        assert!(self.is_loaded(), "only a loaded type has a shape");
        // SAFETY: nothing writes it once the type is loaded.
        unsafe { &*self.0.shape.get() }
    }

    pub fn parent(self) -> Result<Option<Class>> {
        self.load()?.base()
    }

    /// The element of an array, a pointer or a byref, or the type that underlies an enum or a `Nullable<T>`.
    pub fn related(self) -> Result<Option<Class>> {
        related(self.load()?)
    }
}

fn related(class: Class) -> Result<Option<Class>> {
    match class.primitive() {
        Some(underlying) if class.is_enum() => class.loader().primitive(underlying).map(Some),
        _ if class.has(flag::NULLABLE) => Ok(Some(class.boxed())),
        _ => Ok(class.element()),
    }
}

/// The search goes deep first, so that a type whose parents expand for ever soon meets the limit on depth.
fn prepare_group(first: Class) -> Result<Vec<Prepared>> {
    let (mut group, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![first]);
    while let Some(class) = pending.pop() {
        if class.is_loaded() || !seen.insert(class) {
            continue;
        }
        if group.len() == MAX_GROUP {
            return Err(Error::type_load(first, format_args!("it needs more than {MAX_GROUP} other types")));
        }
        let shape = shape(class)?;
        let (parent, related, interfaces) = (class.base()?, related(class)?, class.interfaces()?);
        pending.extend(parent.iter().chain(&related).chain(interfaces).chain(class.kind().parts()));
        group.push(Prepared { class, shape, parent, related, interfaces });
    }
    Ok(group)
}

fn publish(first: Class, group: &[Prepared]) {
    let loader = first.loader();
    let slots = group.iter().map(|member| member.class.0.vtable.len() as u32).max().unwrap_or(0);
    let thunks: Vec<usize> = (0..slots).map(|slot| loader.linker.vtable_thunk(slot)).collect();
    let _publishing = loader.classes.publication.write();
    for member in group.iter().filter(|member| !member.class.is_loaded()) {
        let record = member.class.0;
        // SAFETY: writers hold the lock, and there are no readers until the type is loaded.
        unsafe { record.shape.get().write(member.shape) };
        record.parent_handle.store(member.parent.map_or(0, Class::handle), Relaxed);
        record.related.store(member.related.map_or(0, Class::handle), Relaxed);
        record.interface_handles.store(memory::address_of(member.interfaces), Relaxed);
        record.interface_count.store(member.interfaces.len() as u32, Relaxed);
        record.vtable.iter().zip(&thunks).for_each(|(slot, &thunk)| slot.store(thunk, Relaxed));
    }
    group.iter().for_each(|member| member.class.0.is_loaded.store(true, Release));
}

fn shape(class: Class) -> Result<Shape> {
    const CHARACTER: u32 = 2;
    match class.kind() {
        _ if class.is_open() => Ok(Shape::new(object::DATA, 0, &[])),
        Kind::Vector(element) => array_shape(class, element, object::ARRAY_ELEMENTS),
        Kind::Array(element, rank) => array_shape(class, element, object::ARRAY_ELEMENTS + 8 * rank),
        Kind::AnyInteger(integer) => shape(integer),
        Kind::Named(..) if class.primitive() == Some(Primitive::String) => {
            Ok(Shape::new(object::STRING_CHARACTERS + CHARACTER, CHARACTER, &[]))
        }
        Kind::Named(..) if class.is_value_type() => {
            let layout = class.layout()?;
            let in_box = layout.references.iter().map(|offset| offset + object::DATA);
            Ok(Shape::new(object::DATA + layout.size, 0, in_box.collect::<Vec<_>>().leak()))
        }
        Kind::Named(..) => class.layout().map(|layout| Shape::new(layout.size, 0, &layout.references)),
        _ => Ok(Shape::new(object::DATA + WORD, 0, &[])),
    }
}

fn array_shape(array: Class, element: Class, first_element: u32) -> Result<Shape> {
    if element.has(flag::BYREF_LIKE) || matches!(element.kind(), Kind::ByRef(_)) {
        return Err(Error::type_load(array, "an array cannot hold byrefs"));
    }
    let element = layout::Extent::of(element.il_type()?)?;
    if element.size > MAX_ELEMENT_BYTES {
        return Err(Error::type_load(array, format_args!("an element has more than {MAX_ELEMENT_BYTES} bytes")));
    }
    Ok(Shape::new(first_element, element.size, element.references))
}
