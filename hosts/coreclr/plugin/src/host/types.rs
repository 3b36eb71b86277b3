//! Types and signatures.

use jit::Decline;
use jit::host::{ClassHandle, ClassTraits, Convention, IlType, Local, Signature, TypeInfo};

use crate::ee::{Argument, Class, Ee, Result, SigInfo, class_flag, convention, cor_type};

/// `None` for a struct and for what is not a type of value.
pub fn primitive(ty: u32) -> Option<IlType> {
    Some(match ty {
        cor_type::BYTE => IlType::I8,
        cor_type::BOOL | cor_type::UBYTE => IlType::U8,
        cor_type::SHORT => IlType::I16,
        cor_type::CHAR | cor_type::USHORT => IlType::U16,
        cor_type::INT => IlType::I32,
        cor_type::UINT => IlType::U32,
        cor_type::LONG | cor_type::NATIVE_INT => IlType::I64,
        cor_type::ULONG | cor_type::NATIVE_UINT | cor_type::POINTER => IlType::U64,
        cor_type::FLOAT => IlType::F32,
        cor_type::DOUBLE => IlType::F64,
        cor_type::STRING | cor_type::CLASS => IlType::Ref,
        cor_type::BYREF => IlType::ByRef,
        _ => return None,
    })
}

/// `class` counts only if `ty` says that it is a struct.
pub fn il_type(ee: Ee, ty: u32, class: Class) -> Result<IlType> {
    match ty {
        cor_type::VALUE_CLASS => Ok(IlType::Struct(ClassHandle(class.0))),
        cor_type::TYPED_REFERENCE => Ok(IlType::Struct(ClassHandle(ee.typed_reference_class()?.0))),
        _ => primitive(ty).ok_or_else(|| Decline::invalid("a value of type void or of an open generic type")),
    }
}

/// The class that the runtime gave with `ty`, if that is a reference.
pub fn reference_class(ty: u32, class: Class) -> Option<ClassHandle> {
    class.non_null().filter(|_| primitive(ty) == Some(IlType::Ref)).map(|class| ClassHandle(class.0))
}

pub fn info(ee: Ee, class: Class) -> Result<TypeInfo> {
    Ok(TypeInfo { class: ClassHandle(class.0), ty: il_type(ee, ee.class_cor_type(class)?, class)? })
}

/// A parameter or a local.
pub fn variable(ee: Ee, signature: &SigInfo, argument: Argument) -> Result<Local> {
    let mut class = Class::default();
    let ty = ee.argument_type(signature, argument, &mut class)?;
    Ok(Local { ty: il_type(ee, ty & cor_type::MASK, class)?, pinned: ty & cor_type::PINNED != 0 })
}

pub fn signature(ee: Ee, signature: &SigInfo) -> Result<Signature> {
    let has = |flag| signature.convention & flag != 0;
    if has(convention::ASYNC) {
        return Err(Decline::unsupported("runtime async"));
    }
    let parameters = ee.arguments(signature).map(|argument| Ok(variable(ee, signature, argument?)?.ty));
    Ok(Signature {
        convention: match signature.convention & convention::MASK {
            convention::DEFAULT => Convention::Managed,
            convention::VARARG => Convention::VarArgs,
            _ => Convention::Unmanaged,
        },
        has_this: signature.has_implicit_this(),
        has_context_argument: has(convention::CONTEXT_ARGUMENT),
        parameters: parameters.collect::<Result<_>>()?,
        result: match signature.result_type.into() {
            cor_type::VOID => None,
            ty => Some(il_type(ee, ty, signature.result_class)?),
        },
    })
}

pub fn traits(ee: Ee, class: Class) -> Result<ClassTraits> {
    let ty = ee.class_cor_type(class)?;
    // The runtime would answer for a pointer as if it were `UIntPtr`.
    if matches!(ty, cor_type::POINTER | cor_type::BYREF) {
        return Ok(ClassTraits { is_enum: Some(false), is_primitive: Some(false), ..ClassTraits::default() });
    }
    let flags = ee.class_flags(class)?;
    let is_enum = certainty(ee.is_enum(class, None)?);
    Ok(ClassTraits {
        is_value_type: flags & class_flag::VALUE_CLASS != 0,
        is_byref_like: flags & class_flag::BYREF_LIKE != 0,
        is_enum,
        is_primitive: Some(is_enum == Some(false) && primitive(ee.primitive_cor_type(class)?).is_some()),
    })
}

pub fn certainty(comparison: i32) -> Option<bool> {
    (comparison != 0).then_some(comparison > 0)
}

pub fn primitive_size(ty: IlType) -> Option<u8> {
    match ty {
        IlType::I8 | IlType::U8 => Some(1),
        IlType::I16 | IlType::U16 => Some(2),
        IlType::I32 | IlType::U32 | IlType::F32 => Some(4),
        IlType::I64 | IlType::U64 | IlType::F64 | IlType::Ref | IlType::ByRef => Some(8),
        IlType::Struct(_) => None,
    }
}
