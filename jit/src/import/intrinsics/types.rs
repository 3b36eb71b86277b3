//! `typeof` and the questions about types that generic code folds away.

use ir::{Access, Address, BinaryOp, Cond, Test, Type};

use super::Callee;
use super::memory::SPAN_LENGTH;
use crate::host::{BoxKind, ClassHandle, IlType, Result, TokenTarget, object};
use crate::import::place::Item;
use crate::import::stack::{Entry, Meaning, Stack};
use crate::import::{Builder, indirect, layouts, lookup, tokens};

pub(super) fn object(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    if callee.name != "GetType" {
        return Ok(false);
    }
    let entry = stack.pop_entry()?;
    if let Meaning::Boxed(plan, _) = &entry.meaning
        && let BoxKind::Value(allocation) = &plan.kind
    {
        stack.push_as(lookup::emit(builder, allocation.class())?, Meaning::TypeObject(Some(plan.source.class)));
    } else {
        let object = entry.materialize(builder)?.scalar()?;
        let object = builder.coerce(object, Type::Ref)?;
        stack.push_as(lookup::type_handle_of(builder, object), Meaning::TypeObject(None));
    }
    Ok(true)
}

fn known_class(entry: &Entry) -> Option<ClassHandle> {
    if let Meaning::TypeObject(class) = entry.meaning { class } else { None }
}

pub(super) fn system_type(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let host = builder.host;
    let (operands, answer) = match callee.name {
        "GetTypeFromHandle" => {
            let top = stack.peek_mut(0)?;
            let Meaning::Token(plan) = &top.meaning else { return Ok(false) };
            let TokenTarget::Type(class) = plan.target else { return Ok(false) };
            top.meaning = Meaning::TypeObject(Some(class));
            return Ok(true);
        }
        "op_Equality" => return compare_types(builder, stack, Cond::Eq),
        "op_Inequality" => return compare_types(builder, stack, Cond::Ne),
        "get_IsValueType" | "get_IsEnum" | "get_IsByRefLike" | "get_IsPrimitive" => {
            let Some(class) = known_class(stack.peek(0)?) else { return Ok(false) };
            let traits = host.class_traits(class)?;
            let answer = match callee.name {
                "get_IsValueType" => Some(traits.is_value_type),
                "get_IsByRefLike" => Some(traits.is_byref_like),
                "get_IsPrimitive" => traits.is_primitive,
                _ => traits.is_enum,
            };
            (1, answer)
        }
        "IsAssignableFrom" | "IsAssignableTo" => {
            let Some((this, other)) = known_class(stack.peek(1)?).zip(known_class(stack.peek(0)?)) else {
                return Ok(false);
            };
            (2, if callee.name == "IsAssignableTo" { host.can_cast(this, other)? } else { host.can_cast(other, this)? })
        }
        _ => return Ok(false),
    };
    if let Some(answer) = answer {
        stack.discard(operands)?;
        stack.push(builder.truth(answer));
    }
    Ok(answer.is_some())
}

/// Each type has one handle and one `System.Type`.
fn compare_types(builder: &mut Builder, stack: &mut Stack, cond: Cond) -> Result<bool> {
    let (left, right) = (stack.peek(1)?, stack.peek(0)?);
    let result = match (&left.meaning, &right.meaning) {
        (Meaning::TypeObject(first), Meaning::TypeObject(second)) => {
            let known = first.zip(*second).map(|(first, second)| builder.host.types_equal(first, second));
            let result = match known.transpose()?.flatten() {
                Some(equal) => builder.truth(equal == (cond == Cond::Eq)),
                None => builder.compare(Test::new(cond, left.item.scalar()?, right.item.scalar()?)),
            };
            stack.discard(2)?;
            result
        }
        (Meaning::TypeObject(_), _) | (_, Meaning::TypeObject(_)) => {
            let right = stack.pop_as(builder, Type::Ref)?;
            let left = stack.pop_as(builder, Type::Ref)?;
            builder.compare(Test::new(cond, left, right))
        }
        _ => return Ok(false),
    };
    stack.push(result);
    Ok(true)
}

pub(super) fn enumeration(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    if callee.name != "HasFlag" {
        return Ok(false);
    }
    let (
        &Entry { item: Item::Scalar(value), meaning: Meaning::Boxed(ref first, _) },
        &Entry { item: Item::Scalar(flag), meaning: Meaning::Boxed(ref second, _) },
    ) = (stack.peek(1)?, stack.peek(0)?)
    else {
        return Ok(false);
    };
    let ty = builder.type_of(value);
    if ty.is_float() || builder.host.types_equal(first.source.class, second.source.class)? != Some(true) {
        return Ok(false);
    }
    stack.discard(2)?;
    let present = builder.binary(BinaryOp::And, ty, value, flag);
    stack.push(builder.compare(Test::new(Cond::Eq, present, flag)));
    Ok(true)
}

pub(super) fn runtime_helpers(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    let value = match (callee.name, callee.method_arguments) {
        ("IsReferenceOrContainsReferences", [argument]) => {
            let has_references = layouts::describe(builder, argument.ty)?.has_gc_fields();
            builder.truth(has_references)
        }
        // It only chooses between two ways to one result.
        ("IsKnownConstant", _) => {
            stack.discard(1)?;
            builder.truth(false)
        }
        ("GetMethodTable", []) => {
            let object = stack.pop_as(builder, Type::Ref)?;
            lookup::type_handle_of(builder, object)
        }
        ("InitializeArray", []) => return initialize_array(builder, stack),
        ("CreateSpan", [element]) => return create_span(builder, stack, callee, element.ty),
        _ => return Ok(false),
    };
    stack.push(value);
    Ok(true)
}

fn create_span(builder: &mut Builder, stack: &mut Stack, callee: &Callee, element: IlType) -> Result<bool> {
    let (Meaning::Token(plan), Some(IlType::Struct(span))) = (&stack.peek(0)?.meaning, callee.signature.result) else {
        return Ok(false);
    };
    let (TokenTarget::Field(field), Ok(element)) = (plan.target, layouts::access(element)) else { return Ok(false) };
    let Some(data) = builder.host.initial_data(field)?.filter(|_| !element.value_type().is_gc()) else {
        return Ok(false);
    };
    stack.discard(1)?;
    let layout = builder.layout(span)?;
    let start = lookup::symbol(builder, data.address);
    let length = builder.constant(Type::I32, (data.size / element.bytes()).into());
    stack.push(tokens::make_struct(builder, layout, &[(0, Access::Byref, start), (SPAN_LENGTH, Access::I32, length)]));
    Ok(true)
}

/// An array initialiser: a copy from the image into the array that has just been made.
fn initialize_array(builder: &mut Builder, stack: &mut Stack) -> Result<bool> {
    let (Meaning::Token(plan), Some((array, scope, token))) = (&stack.peek(0)?.meaning, builder.newest_array) else {
        return Ok(false);
    };
    let (TokenTarget::Field(field), Some(length)) = (plan.target, builder.classes.length(array)) else {
        return Ok(false);
    };
    let Ok(element) = layouts::access(builder.host.resolve_type(scope, token)?.ty) else { return Ok(false) };
    let bytes = i64::from(length) * i64::from(element.bytes());
    let Some(data) = builder.host.initial_data(field)?.filter(|data| bytes <= data.size.into()) else {
        return Ok(false);
    };
    if element.value_type().is_gc() || stack.peek(1)?.item != Item::Scalar(array) {
        return Ok(false);
    }
    stack.discard(2)?;
    let first = builder.address_value(Address::new(array, object::ARRAY_ELEMENTS as i32));
    stack.push(builder.non_null(first));
    stack.push(lookup::symbol(builder, data.address));
    stack.push(builder.constant(Type::I64, bytes));
    indirect::copy_block(builder, stack, false).map(|()| true)
}
