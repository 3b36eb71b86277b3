//! Signatures (II.23.2), as trees.

use crate::reader::Reader;
use crate::streams::Metadata;
use crate::tables::coded::Coded;
use crate::{Error, ErrorKind, MethodSpecId, Module, Result, StandAloneSigId, TypeDefOrRef, TypeSpecId};

/// How deep the types in one signature may nest.
pub const MAX_SIGNATURE_DEPTH: usize = 64;
const MAX_RANK: u32 = 32;

/// A type that a signature gives in one byte, which is the discriminant: its `ELEMENT_TYPE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Primitive {
    Void = 0x01,
    Boolean,
    Char,
    SByte,
    Byte,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Single,
    Double,
    String,
    TypedReference = 0x16,
    IntPtr = 0x18,
    UIntPtr,
    Object = 0x1c,
}

impl Primitive {
    /// Each with the name of its type in the namespace `System`.
    pub const ALL: [(Self, &'static str); 18] = [
        (Self::Void, "Void"),
        (Self::Boolean, "Boolean"),
        (Self::Char, "Char"),
        (Self::SByte, "SByte"),
        (Self::Byte, "Byte"),
        (Self::Int16, "Int16"),
        (Self::UInt16, "UInt16"),
        (Self::Int32, "Int32"),
        (Self::UInt32, "UInt32"),
        (Self::Int64, "Int64"),
        (Self::UInt64, "UInt64"),
        (Self::Single, "Single"),
        (Self::Double, "Double"),
        (Self::String, "String"),
        (Self::TypedReference, "TypedReference"),
        (Self::IntPtr, "IntPtr"),
        (Self::UIntPtr, "UIntPtr"),
        (Self::Object, "Object"),
    ];

    /// In the namespace `System`.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// What listings call it, if not by its full name.
    pub fn keyword(self) -> Option<&'static str> {
        Some(match self {
            Self::Void => "void",
            Self::Boolean => "bool",
            Self::Char => "char",
            Self::SByte => "sbyte",
            Self::Byte => "byte",
            Self::Int16 => "short",
            Self::UInt16 => "ushort",
            Self::Int32 => "int",
            Self::UInt32 => "uint",
            Self::Int64 => "long",
            Self::UInt64 => "ulong",
            Self::IntPtr => "nint",
            Self::UIntPtr => "nuint",
            Self::Single => "float",
            Self::Double => "double",
            Self::String | Self::TypedReference | Self::Object => return None,
        })
    }

    pub(crate) fn from_element_type(code: u8) -> Option<Self> {
        Self::ALL.iter().map(|entry| entry.0).find(|&primitive| primitive as u8 == code)
    }
}

/// Its ids are those of the module that it came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Primitive(Primitive),
    /// `arguments` is empty unless this instantiates a generic type.
    Named {
        definition: TypeDefOrRef,
        is_value_type: bool,
        arguments: Vec<Type>,
    },
    /// `!n`
    TypeParameter(u32),
    /// `!!n`
    MethodParameter(u32),
    /// `T[]`
    Vector(Box<Type>),
    Array(Box<Type>, Box<ArrayShape>),
    Pointer(Box<Type>),
    ByRef(Box<Type>),
    FunctionPointer(Box<MethodSignature>),
    /// `modreq` or `modopt`.
    Modified {
        modifier: TypeDefOrRef,
        is_required: bool,
        inner: Box<Type>,
    },
    /// Only for a local.
    Pinned(Box<Type>),
}

impl Type {
    /// Without the modifiers and the `pinned` at its top.
    pub fn unmodified(&self) -> &Self {
        match self {
            Self::Modified { inner, .. } | Self::Pinned(inner) => inner.unmodified(),
            _ => self,
        }
    }

    pub fn is_pinned(&self) -> bool {
        match self {
            Self::Modified { inner, .. } => inner.is_pinned(),
            _ => matches!(self, Self::Pinned(_)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    /// From 1 to 32.
    pub rank: u32,
    pub sizes: Vec<u32>,
    pub lower_bounds: Vec<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallingConvention {
    Managed,
    C,
    StdCall,
    ThisCall,
    FastCall,
    VarArgs,
    /// The platform's default, unless modifiers of the result name another.
    Unmanaged,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodSignature {
    pub convention: CallingConvention,
    pub has_this: bool,
    /// `this` is the first of `parameters`.
    pub explicit_this: bool,
    pub generic_count: u32,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// At a call with variable arguments, how many of `parameters` are the fixed ones.
    pub sentinel: Option<usize>,
}

/// What a `MemberRef` can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signature {
    Field(Type),
    Method(MethodSignature),
}

const FIELD: u8 = 0x06;
const LOCALS: u8 = 0x07;
const INSTANTIATION: u8 = 0x0a;
const GENERIC: u8 = 0x10;
const HAS_THIS: u8 = 0x20;
const EXPLICIT_THIS: u8 = 0x40;

const VALUE_TYPE: u8 = 0x11;
const CLASS: u8 = 0x12;
const SENTINEL: u8 = 0x41;

struct Parser<'a> {
    metadata: &'a Metadata,
    reader: Reader<'a>,
    depth: usize,
}

impl Parser<'_> {
    fn after(mut self, header: u8) -> Result<Self> {
        match self.reader.u8()? {
            found if found == header => Ok(self),
            found => Err(self.reader.error(format_args!("starts with {found:#x} where {header:#x} is due"))),
        }
    }

    /// A count of items that each take a byte at least, so that it is safe to allocate for.
    fn count(&mut self) -> Result<usize> {
        let count = self.reader.compressed()? as usize;
        if count > self.reader.remaining() { Err(self.reader.error("ends too soon")) } else { Ok(count) }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn type_id(&mut self) -> Result<TypeDefOrRef> {
        Coded::decode(self.reader.compressed()?, self.metadata)
    }

    fn boxed(&mut self) -> Result<Box<Type>> {
        self.ty().map(Box::new)
    }

    fn ty(&mut self) -> Result<Type> {
        if self.depth == MAX_SIGNATURE_DEPTH {
            let cause = format!("a signature nests types more than {MAX_SIGNATURE_DEPTH} deep");
            return Err(Error::new(ErrorKind::Unsupported, &self.metadata.file, cause));
        }
        self.depth += 1;
        let ty = match self.reader.u8()? {
            0x0f => Type::Pointer(self.boxed()?),
            0x10 => Type::ByRef(self.boxed()?),
            code @ (VALUE_TYPE | CLASS) => {
                Type::Named { definition: self.type_id()?, is_value_type: code == VALUE_TYPE, arguments: Vec::new() }
            }
            0x13 => Type::TypeParameter(self.reader.compressed()?),
            0x14 => Type::Array(self.boxed()?, Box::new(self.shape()?)),
            0x15 => self.generic_instance()?,
            0x1b => Type::FunctionPointer(Box::new(self.method()?)),
            0x1d => Type::Vector(self.boxed()?),
            0x1e => Type::MethodParameter(self.reader.compressed()?),
            code @ (0x1f | 0x20) => {
                Type::Modified { modifier: self.type_id()?, is_required: code == 0x1f, inner: self.boxed()? }
            }
            0x45 => Type::Pinned(self.boxed()?),
            code => match Primitive::from_element_type(code) {
                Some(primitive) => Type::Primitive(primitive),
                None => return Err(self.reader.error(format_args!("has the unknown element type {code:#x}"))),
            },
        };
        self.depth -= 1;
        Ok(ty)
    }

    fn generic_instance(&mut self) -> Result<Type> {
        let (code, definition, arguments) = (self.reader.u8()?, self.type_id()?, self.list(Self::ty)?);
        if !matches!(code, VALUE_TYPE | CLASS) || arguments.is_empty() {
            return Err(self.reader.error("has a malformed generic instantiation"));
        }
        Ok(Type::Named { definition, is_value_type: code == VALUE_TYPE, arguments })
    }

    fn shape(&mut self) -> Result<ArrayShape> {
        let rank = self.reader.compressed()?;
        if !(1..=MAX_RANK).contains(&rank) {
            return Err(self.reader.error(format_args!("has an array of rank {rank}")));
        }
        let sizes = self.list(|parser| parser.reader.compressed())?;
        Ok(ArrayShape { rank, sizes, lower_bounds: self.list(|parser| parser.reader.compressed_signed())? })
    }

    fn method(&mut self) -> Result<MethodSignature> {
        let header = self.reader.u8()?;
        let convention = match header & 0xf {
            0 => CallingConvention::Managed,
            1 => CallingConvention::C,
            2 => CallingConvention::StdCall,
            3 => CallingConvention::ThisCall,
            4 => CallingConvention::FastCall,
            5 => CallingConvention::VarArgs,
            9 => CallingConvention::Unmanaged,
            _ => return Err(self.reader.error(format_args!("starts with {header:#x} where that of a method is due"))),
        };
        let generic_count = if header & GENERIC != 0 { self.reader.compressed()? } else { 0 };
        if generic_count > u16::MAX.into() {
            return Err(self.reader.error(format_args!("has {generic_count} generic parameters")));
        }
        let (count, result) = (self.count()?, self.ty()?);
        let (mut parameters, mut sentinel) = (Vec::new(), None);
        for position in 0..count {
            if sentinel.is_none() && self.reader.peek() == Some(SENTINEL) {
                self.reader.u8()?;
                sentinel = Some(position);
            }
            parameters.push(self.ty()?);
        }
        let (has_this, explicit_this) = (header & HAS_THIS != 0, header & EXPLICIT_THIS != 0);
        Ok(MethodSignature { convention, has_this, explicit_this, generic_count, result, parameters, sentinel })
    }
}

impl Module {
    fn parser<'a>(&'a self, blob: &'a [u8]) -> Parser<'a> {
        Parser { metadata: &self.metadata, reader: self.metadata.reader(blob, "a signature"), depth: 0 }
    }

    /// For a `MethodDef`, a `MemberRef` to a method, or the `StandAloneSig` of a `calli`.
    pub fn method_signature(&self, blob: &[u8]) -> Result<MethodSignature> {
        self.parser(blob).method()
    }

    pub fn field_signature(&self, blob: &[u8]) -> Result<Type> {
        self.parser(blob).after(FIELD)?.ty()
    }

    pub fn member_signature(&self, blob: &[u8]) -> Result<Signature> {
        match blob {
            [FIELD, ..] => self.field_signature(blob).map(Signature::Field),
            _ => self.method_signature(blob).map(Signature::Method),
        }
    }

    pub fn local_types(&self, locals: StandAloneSigId) -> Result<Vec<Type>> {
        self.parser(self.get(locals)?.signature).after(LOCALS)?.list(Parser::ty)
    }

    pub fn type_spec(&self, spec: TypeSpecId) -> Result<Type> {
        self.parser(self.get(spec)?.signature).ty()
    }

    pub fn method_spec_arguments(&self, spec: MethodSpecId) -> Result<Vec<Type>> {
        self.parser(self.get(spec)?.instantiation).after(INSTANTIATION)?.list(Parser::ty)
    }
}
