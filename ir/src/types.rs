//! The types of values, of memory accesses and of structs. Pointers have 64 bits.

use crate::keywords;

keywords! {
    /// Native integers and unmanaged pointers are `I64`. Small integers are widened to `I32`.
    pub enum Type {
        I32 = "i32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
        /// An object, or null.
        Ref = "ref",
        /// A managed pointer, which may point into an object.
        Byref = "byref",
    }
}

impl Type {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether the collector must know where values of this type are.
    pub fn is_gc(self) -> bool {
        matches!(self, Self::Ref | Self::Byref)
    }

    pub fn is_pointer_sized(self) -> bool {
        matches!(self, Self::I64 | Self::Ref | Self::Byref)
    }

    pub fn bytes(self) -> u32 {
        Access::from(self).bytes()
    }
}

keywords! {
    /// The type of a place in memory. A load widens a small integer, and a store truncates it.
    pub enum Access {
        I8 = "i8",
        U8 = "u8",
        I16 = "i16",
        U16 = "u16",
        I32 = "i32",
        I64 = "i64",
        F32 = "f32",
        F64 = "f64",
        Ref = "ref",
        Byref = "byref",
    }
}

impl Access {
    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ref | Self::Byref => 8,
        }
    }

    /// The type of the value that is loaded or stored.
    pub fn value_type(self) -> Type {
        match self {
            Self::I8 | Self::U8 | Self::I16 | Self::U16 | Self::I32 => Type::I32,
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
            Self::Ref => Type::Ref,
            Self::Byref => Type::Byref,
        }
    }
}

impl From<Type> for Access {
    fn from(ty: Type) -> Self {
        match ty {
            Type::I32 => Self::I32,
            Type::I64 => Self::I64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            Type::Ref => Self::Ref,
            Type::Byref => Self::Byref,
        }
    }
}

/// The shape of a struct, or of any other block of memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u32,
    pub align: u32,
    /// The primitive fields, nested structs flattened, sorted by offset. They may overlap. Each reference is listed.
    /// The others decide how the struct is passed, and may be left out where `in_memory` is set.
    pub fields: Vec<Field>,
    /// Bytes that no field covers hold data too (explicit layout or size, fixed buffers), so copies must keep them.
    pub opaque: bool,
    /// The host passes this type in memory whatever its size and fields.
    pub in_memory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub offset: u32,
    pub access: Access,
}

impl Field {
    pub fn end(self) -> u32 {
        self.offset + self.access.bytes()
    }
}

impl Layout {
    /// The layout of one primitive.
    pub fn scalar(access: Access) -> Self {
        let size = access.bytes();
        Self { size, align: size, fields: vec![Field { offset: 0, access }], opaque: false, in_memory: false }
    }

    /// Bytes that hold no references.
    pub fn bytes(size: u32) -> Self {
        Self { size, align: 8, fields: Vec::new(), opaque: true, in_memory: true }
    }

    pub fn gc_fields(&self) -> impl Iterator<Item = Field> + '_ {
        self.fields.iter().copied().filter(|field| field.access.value_type().is_gc())
    }

    pub fn has_gc_fields(&self) -> bool {
        self.gc_fields().next().is_some()
    }
}
