//! The host's types as the IR sees them.

use ir::{Access, Field, Function, Layout, LayoutId};
use rustc_hash::FxHashMap;

use crate::Decline;
use crate::host::{ClassHandle, Host, IlType, Result};

/// How a value of some type is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Scalar(Access),
    Struct(LayoutId),
}

/// `Err` with the class of a struct.
pub(super) fn access(ty: IlType) -> std::result::Result<Access, ClassHandle> {
    Ok(match ty {
        IlType::I8 => Access::I8,
        IlType::U8 => Access::U8,
        IlType::I16 => Access::I16,
        IlType::U16 => Access::U16,
        IlType::I32 | IlType::U32 => Access::I32,
        IlType::I64 | IlType::U64 => Access::I64,
        IlType::F32 => Access::F32,
        IlType::F64 => Access::F64,
        IlType::Ref => Access::Ref,
        IlType::ByRef => Access::Byref,
        IlType::Struct(class) => return Err(class),
    })
}

pub(super) fn shape(builder: &mut super::Builder, ty: IlType) -> Result<Shape> {
    match access(ty) {
        Ok(access) => Ok(Shape::Scalar(access)),
        Err(class) => builder.layout(class).map(Shape::Struct),
    }
}

/// The layout of any type, vectors included, for questions that hold no value of it.
pub(super) fn describe<'b>(builder: &'b mut super::Builder, ty: IlType) -> Result<&'b Layout> {
    let layout = match access(ty) {
        Ok(access) => builder.layouts.of_scalar(&mut builder.function, access),
        Err(class) => builder.layouts.of_class(builder.host, &mut builder.function, class)?.layout,
    };
    Ok(&builder.function.layouts[layout])
}

pub(super) fn size_of(builder: &mut super::Builder, ty: IlType) -> Result<u32> {
    access(ty).map(Access::bytes).or_else(|_| Ok(describe(builder, ty)?.size))
}

#[derive(Default)]
pub(super) struct Layouts {
    classes: FxHashMap<ClassHandle, ClassLayout>,
    scalars: FxHashMap<Access, LayoutId>,
}

#[derive(Clone, Copy)]
struct ClassLayout {
    layout: LayoutId,
    is_vector: bool,
}

impl Layouts {
    pub fn of_scalar(&mut self, function: &mut Function, access: Access) -> LayoutId {
        *self.scalars.entry(access).or_insert_with(|| function.layouts.push(Layout::scalar(access)))
    }

    pub fn is_scalar(&self, layout: LayoutId) -> bool {
        self.scalars.values().any(|&scalar| scalar == layout)
    }

    /// The layout of a struct that the code holds a value of.
    pub fn of_value(&mut self, host: &dyn Host, function: &mut Function, class: ClassHandle) -> Result<LayoutId> {
        let known = self.of_class(host, function, class)?;
        if known.is_vector { Err(Decline::unsupported("SIMD vectors")) } else { Ok(known.layout) }
    }

    fn of_class(&mut self, host: &dyn Host, function: &mut Function, class: ClassHandle) -> Result<ClassLayout> {
        if let Some(&known) = self.classes.get(&class) {
            return Ok(known);
        }
        let given = host.struct_layout(class)?;
        let fields = given.fields.iter();
        let mut fields: Vec<_> =
            fields.filter_map(|field| Some(Field { offset: field.offset, access: access(field.ty).ok()? })).collect();
        fields.sort_by_key(|field| field.offset);
        let is_partial = given.size > crate::host::StructLayout::MAX_DETAILED_BYTES;
        let in_memory = given.is_vector || given.stays_in_memory || is_partial;
        let opaque = given.has_significant_padding || in_memory;
        let layout = Layout { size: given.size, align: given.alignment, fields, opaque, in_memory };
        let known = ClassLayout { layout: function.layouts.push(layout), is_vector: given.is_vector };
        self.classes.insert(class, known);
        Ok(known)
    }
}
