//! `Get`, `Set` and `Address` of array types, for where the compiler does not expand them.

use jit::host::{Helper, IlType, Signature, object};

use super::Stub;
use super::il::{Branch, Op, Operand, StubBody, TokenOp, static_signature};
use crate::types::layout::Extent;
use crate::types::{Kind, offset};
use crate::{CastTarget, Class, Method, Result, RuntimeHelper};

pub(crate) fn rank(array: Class) -> u32 {
    if let Kind::Array(_, rank) = array.kind() { rank } else { 1 }
}

fn element(array: Class) -> Class {
    array.element().expect("only an array has accessors")
}

/// `None` for any other name, which may be that of a method of `System.Array`.
pub(crate) fn array_method(array: Class, name: &str, parameters: usize) -> Option<Method> {
    let rank = rank(array) as usize;
    let has_bounds = matches!(array.kind(), Kind::Array(..));
    let stub = match name {
        "Get" if parameters == rank => Stub::ArrayGet,
        "Set" if parameters == rank + 1 => Stub::ArraySet,
        "Address" if parameters == rank => Stub::ArrayAddress,
        ".ctor" if parameters == rank || has_bounds && parameters == 2 * rank => Stub::ArrayConstructor(parameters),
        _ => return None,
    };
    Some(Method::stub(array, stub))
}

pub(super) fn signature(array: Class, stub: Stub) -> Result<Signature> {
    let (element, mut parameters) = (element(array).il_type()?, vec![IlType::I32; rank(array) as usize]);
    parameters.extend((stub == Stub::ArraySet).then_some(element));
    let result = match stub {
        Stub::ArrayGet => Some(element),
        Stub::ArrayAddress => Some(IlType::ByRef),
        _ => None,
    };
    let has_context_argument = stub.needs_context(array);
    Ok(Signature { has_this: true, has_context_argument, ..static_signature(&parameters, result) })
}

/// The hidden argument, if there is one, is argument 1.
pub(super) fn access(il: &mut StubBody, array: Class, stub: Stub) -> Result<()> {
    let (loader, element, rank) = (array.loader(), element(array), rank(array));
    let has_bounds = matches!(array.kind(), Kind::Array(..));
    let first_index = 1 + usize::from(stub.needs_context(array));
    let value = first_index + rank as usize;

    let (position, index) = (il.new_local(IlType::I32), il.new_local(IlType::I32));
    for dimension in 0..rank {
        let length = if has_bounds { object::ARRAY_ELEMENTS + 4 * dimension } else { object::LENGTH };
        il.argument(first_index + dimension as usize);
        if has_bounds {
            il.argument(0).field(TokenOp::Ldfld, length + 4 * rank, IlType::I32).op(Op::Sub);
        }
        il.op(Op::Dup).store(index).argument(0).field(TokenOp::Ldfld, length, IlType::I32);
        il.throw_unless(Branch::LessUnsigned, loader, RuntimeHelper::Compiler(Helper::ThrowRange))?;
        il.load(position).argument(0).field(TokenOp::Ldfld, length, IlType::I32).op(Op::Mul);
        il.load(index).op(Op::Add).store(position);
    }

    // An array of references may be of a subclass of the elements that the caller expects.
    if element.is_reference() && stub != Stub::ArrayGet {
        let is_set = stub == Stub::ArraySet;
        let tested = if is_set { value } else { 1 };
        let is_null = il.argument(tested).forward(Branch::False);
        il.argument(0).type_handle().field(TokenOp::Ldfld, offset::RELATED, IlType::I64).argument(tested);
        if is_set {
            let test = RuntimeHelper::IsInstance(CastTarget::Any);
            il.helper(loader, test, &[IlType::I64, IlType::Ref], Some(IlType::Ref))?;
        }
        let passes = if is_set { Branch::True } else { Branch::Equal };
        il.throw_unless(passes, loader, RuntimeHelper::ThrowArrayTypeMismatch)?;
        il.land(is_null);
    }

    let first_element = object::ARRAY_ELEMENTS + if has_bounds { 8 * rank } else { 0 };
    il.argument(0).field(TokenOp::Ldflda, first_element, IlType::U8);
    il.load(position).op(Op::ConvU).word(Extent::of(element.il_type()?)?.size as usize).op(Op::Mul).op(Op::Add);
    match stub {
        Stub::ArrayGet => il.with(TokenOp::Ldobj, Operand::Class(element)),
        Stub::ArraySet => il.argument(value).with(TokenOp::Stobj, Operand::Class(element)),
        _ => il,
    };
    Ok(())
}
