//! Where instance fields lie.

use std::cmp::Reverse;

use jit::host::{IlType, LayoutField, StructLayout, object};
use metadata::{FieldFlags, FieldId, Primitive, TypeFlags, TypeName, Value};

use super::{Class, flag};
use crate::assembly::COMPILER_SERVICES;
use crate::definition::Definition;
use crate::memory::WORD;
use crate::site::Site;
use crate::{Error, Result};

/// For one object or struct, and for the statics of one class.
pub(crate) const MAX_BYTES: u32 = 1 << 26;
/// Only fields that overlap can come to more.
const MAX_POINTERS: usize = (MAX_BYTES / WORD) as usize;

/// Offsets are from an object's reference, or from the start of a struct. Each list of them is in order.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub size: u32,
    pub alignment: u32,
    /// Those that the type itself declares, in their order.
    pub fields: Vec<Placed>,
    pub references: Vec<u32>,
    byrefs: Vec<u32>,
    /// Empty for a class, and for a struct that is too large for the compiler to take apart.
    scalars: Vec<LayoutField>,
    has_significant_padding: bool,
    is_vector: bool,
    contains_vector: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub id: FieldId,
    pub ty: IlType,
    pub offset: u32,
}

/// What a value of some type takes up.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub size: u32,
    pub alignment: u32,
    pub references: &'static [u32],
    byrefs: &'static [u32],
    nested: Option<&'static Layout>,
}

impl Extent {
    pub fn of(ty: IlType) -> Result<Self> {
        let size = match ty {
            IlType::Struct(class) => {
                let layout = Class::from_jit(class).layout()?;
                let Layout { size, alignment, ref references, ref byrefs, .. } = *layout;
                return Ok(Self { size, alignment, references, byrefs, nested: Some(layout) });
            }
            IlType::I8 | IlType::U8 => 1,
            IlType::I16 | IlType::U16 => 2,
            IlType::I32 | IlType::U32 | IlType::F32 => 4,
            IlType::I64 | IlType::U64 | IlType::F64 | IlType::Ref | IlType::ByRef => WORD,
        };
        let whole_if = |wanted| if ty == wanted { &[0][..] } else { &[] };
        let (references, byrefs) = (whole_if(IlType::Ref), whole_if(IlType::ByRef));
        Ok(Self { size, alignment: size, references, byrefs, nested: None })
    }

    fn is_traced(&self) -> bool {
        !self.references.is_empty() || !self.byrefs.is_empty()
    }
}

/// `None` for `void` and `TypedReference`.
pub(crate) fn scalar(primitive: Primitive) -> Option<IlType> {
    Some(match primitive {
        Primitive::SByte => IlType::I8,
        Primitive::Boolean | Primitive::Byte => IlType::U8,
        Primitive::Int16 => IlType::I16,
        Primitive::Char | Primitive::UInt16 => IlType::U16,
        Primitive::Int32 => IlType::I32,
        Primitive::UInt32 => IlType::U32,
        Primitive::Int64 | Primitive::IntPtr => IlType::I64,
        Primitive::UInt64 | Primitive::UIntPtr => IlType::U64,
        Primitive::Single => IlType::F32,
        Primitive::Double => IlType::F64,
        Primitive::String | Primitive::Object => IlType::Ref,
        Primitive::Void | Primitive::TypedReference => return None,
    })
}

impl Class {
    pub(crate) fn layout(self) -> Result<&'static Layout> {
        if let Some(&known) = self.0.layout.peek() {
            return Ok(known);
        }
        let canonical = self.canonical()?;
        let layout = *canonical.0.layout.get(canonical, || Ok(&*Box::leak(Box::new(Layout::new(canonical)?))))?;
        self.0.layout.get(self, || Ok(layout)).copied()
    }
}

impl Layout {
    fn new(class: Class) -> Result<Self> {
        let (definition, is_struct) = (class.named()?, class.is_value_type());
        let (module, id) = (definition.module(), definition.0.id);
        let mut layout = Self { alignment: 1, is_vector: is_vector(definition), ..Self::default() };
        if !is_struct {
            let parent = class.base()?.map(Class::layout).transpose()?;
            layout.size = parent.map_or(object::DATA, |parent| parent.size);
            layout.references = parent.map(|parent| parent.references.clone()).unwrap_or_default();
        }
        let mut fields = instance_fields(class)?;

        let has = |flags| definition.0.attributes.contains(flags);
        let is_explicit = has(TypeFlags::EXPLICIT_LAYOUT);
        // The core library counts on a nullable's flag coming first, and its value last.
        let is_sequential = class.has(flag::NULLABLE)
            || has(TypeFlags::SEQUENTIAL_LAYOUT) && fields.iter().all(|field| field.1.references.is_empty());
        let given = if is_explicit || is_sequential { module.class_layout(id)? } else { None };
        let (packing, least_size) = given.map_or((0, 0), |given| (u32::from(given.packing_size), given.class_size));
        if packing != 0 && !packing.is_power_of_two() {
            return Err(Error::type_load(class, format_args!("its packing size is {packing}")));
        }
        if !is_explicit && !is_sequential {
            let order = |extent: &Extent| extent.nested.is_none().then_some((extent.size, extent.is_traced()));
            fields.sort_by_key(|field| Reverse(order(&field.1)));
        }

        let copies = if is_struct && fields.len() == 1 { inline_array_length(definition)? } else { 1 };
        let start = if is_explicit { layout.size.next_multiple_of(WORD) } else { layout.size };
        let checked_size = |end: u64| {
            let size = u32::try_from(end).ok().filter(|&size| size <= MAX_BYTES);
            size.ok_or_else(|| Error::type_load(class, format_args!("it has more than {MAX_BYTES} bytes")))
        };
        for (field, extent) in &mut fields {
            let is_packed = packing != 0 && !extent.is_traced();
            let alignment = if is_packed { extent.alignment.min(packing) } else { extent.alignment };
            let offset = match if is_explicit { module.field_offset(field.id)? } else { None } {
                Some(offset) => u64::from(start) + u64::from(offset),
                None if is_explicit => return Err(Error::type_load(class, "a field has no explicit offset")),
                None => layout.size.next_multiple_of(alignment).into(),
            };
            let stride = if copies > 1 { extent.size.next_multiple_of(alignment) } else { extent.size };
            layout.size = layout.size.max(checked_size(offset + u64::from(stride) * u64::from(copies))?);
            layout.alignment = layout.alignment.max(alignment);
            field.offset = offset as u32;
            let is_detailed = is_struct && layout.size <= StructLayout::MAX_DETAILED_BYTES;
            let noted_copies = if is_detailed || extent.is_traced() { copies } else { 1 };
            (0..noted_copies).for_each(|copy| layout.note(field.ty, extent, field.offset + copy * stride, is_detailed));
            if layout.references.len() + layout.byrefs.len() > MAX_POINTERS {
                return Err(Error::type_load(
                    class,
                    format_args!("its fields have more than {MAX_POINTERS} references"),
                ));
            }
        }
        layout.has_significant_padding |= is_explicit || least_size != 0;
        layout.size = layout.size.max(checked_size(u64::from(start) + u64::from(least_size))?);
        let is_traced = !layout.references.is_empty() || !layout.byrefs.is_empty();
        if is_struct && (is_traced || least_size == 0 && !class.has(flag::NULLABLE)) {
            layout.size = layout.size.max(1).next_multiple_of(layout.alignment);
        }
        layout.finish(class, fields, is_explicit)
    }

    fn note(&mut self, ty: IlType, extent: &Extent, offset: u32, is_detailed: bool) {
        self.references.extend(extent.references.iter().map(|within| offset + within));
        self.byrefs.extend(extent.byrefs.iter().map(|within| offset + within));
        if let Some(nested) = extent.nested {
            self.has_significant_padding |= nested.has_significant_padding;
            self.contains_vector |= nested.is_vector || nested.contains_vector;
        }
        if is_detailed {
            let whole = [LayoutField { offset: 0, ty }];
            let scalars = extent.nested.map_or(&whole[..], |nested| &nested.scalars);
            for scalar in scalars.iter().map(|scalar| LayoutField { offset: offset + scalar.offset, ..*scalar }) {
                if !self.scalars.contains(&scalar) {
                    self.scalars.push(scalar);
                }
            }
        }
    }

    fn finish(mut self, class: Class, mut fields: Vec<(Placed, Extent)>, is_explicit: bool) -> Result<Self> {
        for offsets in [&mut self.references, &mut self.byrefs] {
            offsets.sort_unstable();
            offsets.dedup();
        }
        if !self.byrefs.is_empty() && !class.has(flag::BYREF_LIKE) {
            return Err(Error::type_load(class, "only a byref-like type can hold a byref"));
        }
        if is_explicit && let Some(offset) = self.unsafe_pointer(&fields) {
            let why = format_args!("the reference at offset {offset} is misaligned, or overlaps a field that is none");
            return Err(Error::type_load(class, why));
        }
        fields.sort_by_key(|field| field.0.id.0);
        self.fields = fields.into_iter().map(|field| field.0).collect();
        Ok(self)
    }

    /// The offset of a reference or byref that the collector could not trust.
    fn unsafe_pointer(&self, fields: &[(Placed, Extent)]) -> Option<u32> {
        let check = |offsets: &[u32], own: fn(&Extent) -> &[u32]| {
            // Each of these offsets that a field touches must be one of its own.
            let clash = |(field, extent): &(Placed, Extent)| {
                let from_field = &offsets[offsets.partition_point(|&offset| offset + WORD <= field.offset)..];
                let mut touched = from_field.iter().copied().take_while(|&offset| offset < field.offset + extent.size);
                touched.find(|offset| own(extent).binary_search(&offset.wrapping_sub(field.offset)).is_err())
            };
            offsets.iter().copied().find(|offset| offset % WORD != 0).or_else(|| fields.iter().find_map(clash))
        };
        check(&self.references, |extent| extent.references).or_else(|| check(&self.byrefs, |extent| extent.byrefs))
    }

    pub fn field(&self, id: FieldId) -> Option<Placed> {
        self.fields.binary_search_by_key(&id.0, |field| field.id.0).ok().map(|index| self.fields[index])
    }

    pub fn for_compiler(&self) -> StructLayout {
        let is_detailed = self.size <= StructLayout::MAX_DETAILED_BYTES;
        let typed = |ty| move |&offset: &u32| LayoutField { offset, ty };
        let traced = self.references.iter().map(typed(IlType::Ref)).chain(self.byrefs.iter().map(typed(IlType::ByRef)));
        let mut fields = if is_detailed { self.scalars.clone() } else { traced.collect() };
        fields.sort_by_key(|field| field.offset);
        let Self { size, alignment, is_vector, contains_vector, .. } = *self;
        let has_significant_padding = self.has_significant_padding || !is_detailed;
        StructLayout { size, alignment, fields, has_significant_padding, is_vector, stays_in_memory: contains_vector }
    }
}

fn instance_fields(class: Class) -> Result<Vec<(Placed, Extent)>> {
    let mut fields = Vec::new();
    for field in class.named()?.fields() {
        let field = field?;
        if !field.flags.contains(FieldFlags::STATIC) {
            let ty = Site::of_class(class).field_type(field.signature)?;
            fields.push((Placed { id: field.id, ty, offset: 0 }, Extent::of(ty)?));
        }
    }
    Ok(fields)
}

fn inline_array_length(definition: Definition) -> Result<u32> {
    let (module, name) = (definition.module(), TypeName::new(COMPILER_SERVICES, "InlineArrayAttribute"));
    let Some(attribute) = module.find_attribute(definition.0.id, name)? else { return Ok(1) };
    match module.attribute_arguments(&attribute)?.fixed[..] {
        [Value::Integer(length @ 1..=0x7fff_ffff)] => Ok(length as u32),
        _ => Err(Error::type_load(definition, "the length of an inline array must be positive")),
    }
}

fn is_vector(definition: Definition) -> bool {
    let TypeName { namespace, name } = definition.0.name;
    definition.0.assembly.is_core()
        && matches!(
            (namespace, name),
            ("System.Numerics", "Vector`1")
                | ("System.Runtime.Intrinsics", "Vector64`1" | "Vector128`1" | "Vector256`1" | "Vector512`1")
        )
}
