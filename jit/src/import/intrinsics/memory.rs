//! `String`, spans, `Unsafe` and `MemoryMarshal`.

use ir::{Access, Address, Alias, BinaryOp, Cond, Memory, Test, Type, UnaryOp, Value};

use super::Callee;
use crate::host::{IlType, Result, object};
use crate::import::layouts::{self, Shape};
use crate::import::place::Item;
use crate::import::stack::Stack;
use crate::import::{Builder, arrays, indirect};

/// A span is a byref and then its length.
pub(super) const SPAN_LENGTH: u32 = 8;

pub(super) fn string(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let item = match callee.name {
        "get_Length" => {
            let string = stack.pop_as(builder, Type::Ref)?;
            arrays::length(builder, string)?.into()
        }
        // The library fills new strings through pointers, so their characters are not immutable.
        "get_Chars" => arrays::pop_element(builder, stack, object::STRING_CHARACTERS, IlType::U16)?
            .load(builder, Shape::Scalar(Access::U16)),
        _ => return Ok(false),
    };
    stack.push(item);
    Ok(true)
}

pub(super) fn span(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let value = match (callee.name, callee.class_arguments) {
        ("get_Length", _) => {
            let span = stack.pop_pointer(builder)?;
            arrays::load_i32(builder, span, SPAN_LENGTH, Alias::Any)?
        }
        ("get_Item", [element]) => {
            let index = stack.pop_as(builder, Type::I32)?;
            let span = stack.pop_pointer(builder)?;
            let length = arrays::load_i32(builder, span, SPAN_LENGTH, Alias::Any)?;
            arrays::check_index(builder, index, length)?;
            let start = builder.load(Access::Byref, Address::new(span, 0), Memory::valid(Alias::Any));
            let size = layouts::size_of(builder, element.ty)?;
            let address = arrays::element_address(builder, start, 0, index, size)?;
            builder.address_value(address)
        }
        _ => return Ok(false),
    };
    stack.push(value);
    Ok(true)
}

pub(super) fn memory_marshal(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    if callee.name != "GetArrayDataReference" || callee.method_arguments.len() != 1 {
        return Ok(false);
    }
    let array = stack.pop_as(builder, Type::Ref)?;
    builder.null_check(array);
    stack.push(builder.address_value(Address::new(array, object::ARRAY_ELEMENTS as i32)));
    Ok(true)
}

pub(super) fn unsafe_operation(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let element = callee.method_arguments.first().map(|argument| argument.ty);
    let item: Item = match (callee.name, element) {
        ("As" | "AsRef" | "AsPointer", _) => {
            let Some(Ok(result)) = callee.signature.result.map(layouts::access) else { return Ok(false) };
            stack.pop_as(builder, result.value_type())?.into()
        }
        ("NullRef", _) => builder.constant(Type::Byref, 0).into(),
        ("IsNullRef", _) => {
            let pointer = stack.pop_pointer(builder)?;
            let is_null = builder.test_constant(Cond::Eq, pointer, 0);
            builder.compare(is_null).into()
        }
        ("AreSame", _) => compare(builder, stack, Cond::Eq)?.into(),
        ("IsAddressLessThan", _) => compare(builder, stack, Cond::LtU)?.into(),
        ("IsAddressLessThanOrEqualTo", _) => compare(builder, stack, Cond::LeU)?.into(),
        ("IsAddressGreaterThan", _) => compare(builder, stack, Cond::GtU)?.into(),
        ("IsAddressGreaterThanOrEqualTo", _) => compare(builder, stack, Cond::GeU)?.into(),
        ("ByteOffset", _) => {
            let target = stack.pop_pointer(builder)?;
            let origin = stack.pop_pointer(builder)?;
            builder.binary(BinaryOp::Sub, Type::I64, target, origin).into()
        }
        ("AddByteOffset", _) => advance(builder, stack, BinaryOp::Add, IlType::U8)?.into(),
        ("SubtractByteOffset", _) => advance(builder, stack, BinaryOp::Sub, IlType::U8)?.into(),
        ("Add", Some(element)) => advance(builder, stack, BinaryOp::Add, element)?.into(),
        ("Subtract", Some(element)) => advance(builder, stack, BinaryOp::Sub, element)?.into(),
        ("SizeOf", Some(element)) => {
            let size = layouts::size_of(builder, element)?;
            builder.constant(Type::I32, size.into()).into()
        }
        ("Read" | "ReadUnaligned", Some(element)) => indirect::load(builder, stack, element, false)?,
        ("Write" | "WriteUnaligned", Some(element)) => {
            return indirect::store(builder, stack, element, false).map(|()| true);
        }
        ("CopyBlock" | "CopyBlockUnaligned", _) => return indirect::copy_block(builder, stack, false).map(|()| true),
        ("InitBlock" | "InitBlockUnaligned", _) => return indirect::init_block(builder, stack, false).map(|()| true),
        ("SkipInit", _) => return stack.discard(1).map(|()| true),
        ("BitCast", _) => return bit_cast(builder, stack, callee),
        _ => return Ok(false),
    };
    stack.push(item);
    Ok(true)
}

fn compare(builder: &mut Builder, stack: &mut Stack, cond: Cond) -> Result<Value> {
    let right = stack.pop_pointer(builder)?;
    let left = stack.pop_pointer(builder)?;
    Ok(builder.compare(Test::new(cond, left, right)))
}

fn advance(builder: &mut Builder, stack: &mut Stack, op: BinaryOp, element: IlType) -> Result<Value> {
    let count = stack.pop_as(builder, Type::I64)?;
    let pointer = stack.pop_pointer(builder)?;
    let bytes = match layouts::size_of(builder, element)? {
        1 => count,
        size => builder.binary_constant(BinaryOp::Mul, count, size.into()),
    };
    let ty = if builder.type_of(pointer).is_gc() { Type::Byref } else { Type::I64 };
    Ok(builder.binary(op, ty, pointer, bytes))
}

/// Between primitives of one size. The method's own body deals with structs, and throws for what is not allowed.
fn bit_cast(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let [from, to] = callee.method_arguments else { return Ok(false) };
    let (Ok(from), Ok(to)) = (layouts::access(from.ty), layouts::access(to.ty)) else { return Ok(false) };
    if from.bytes() != to.bytes() || from.value_type().is_gc() || to.value_type().is_gc() {
        return Ok(false);
    }
    let mut value = stack.pop_as(builder, from.value_type())?;
    if from.value_type() != to.value_type() {
        value = builder.unary(UnaryOp::Bitcast, to.value_type(), value);
    }
    stack.push(builder.normalize(value, to)?);
    Ok(true)
}
