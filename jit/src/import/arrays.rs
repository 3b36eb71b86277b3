//! Arrays of one and of more dimensions.

use ir::{Access, Address, Alias, BinaryOp, Cond, Effects, Fault, Layout, Memory, Op, Test, Type, Value, ValueKind};
use smallvec::SmallVec;

use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, allocation, invoke, lookup};
use crate::host::{
    ArrayAccess, EntryPoint, Helper, IlType, KnownClass, Lookup, Result, Scope, Token, TypeInfo, object,
};

pub(super) fn new(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token) -> Result<Value> {
    let plan = builder.host.resolve_new_array(scope, token)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let length = stack.pop_as(builder, Type::I64)?;
    let array = allocation::emit(builder, &plan.allocation, Some(length))?;
    let length = builder.constant_of(length).and_then(|length| u32::try_from(i32::try_from(length).ok()?).ok());
    builder.classes.set_length(array, length);
    builder.newest_array = Some((array, scope, token));
    Ok(array)
}

/// The length of an array or a string. It is the null check.
pub(super) fn length(builder: &mut Builder, array: Value) -> Result<Value> {
    let known = match builder.function.values[array].kind {
        ValueKind::Symbol(object) if builder.type_of(array) == Type::Ref => {
            builder.host.frozen_length(&builder.function.symbols[object])?
        }
        _ => builder.classes.length(array),
    };
    let Some(length) = known else { return load_i32(builder, array, object::LENGTH, Alias::Length) };
    builder.null_check(array);
    Ok(builder.constant(Type::I32, length.into()))
}

pub(super) fn load_i32(builder: &mut Builder, base: Value, offset: u32, alias: Alias) -> Result<Value> {
    Place::at(builder, base, offset, alias)?.load(builder, Shape::Scalar(Access::I32)).scalar()
}

/// Checks an index of either size against a length.
pub(super) fn check_index(builder: &mut Builder, index: Value, length: Value) -> Result<Value> {
    let (index, length) = match builder.type_of(index) {
        Type::I32 => (index, length),
        _ => (builder.coerce(index, Type::I64)?, builder.zero_extend(length)?),
    };
    builder.check(Test::new(Cond::LtU, index, length), Fault::Range);
    Ok(index)
}

/// The address of an element, by an index that is not negative.
pub(super) fn element_address(
    builder: &mut Builder,
    base: Value,
    first: u32,
    index: Value,
    size: u32,
) -> Result<Address> {
    let constant = builder.constant_of(index).and_then(|index| u32::try_from(index).ok());
    let offset = constant.map(|index| u64::from(index) * u64::from(size) + u64::from(first));
    // The offset of each field of the element must fit too.
    if let Some(offset) = offset.filter(|&offset| offset + u64::from(size) <= 1 << 31) {
        return Ok(Address::new(base, offset as i32));
    }
    let scale = 1 << size.trailing_zeros().min(3);
    let index = match size / scale {
        1 => index,
        factor => {
            let wide = builder.zero_extend(index)?;
            builder.binary_constant(BinaryOp::Mul, wide, factor.into())
        }
    };
    Ok(Address::indexed(base, index, scale as u8, first as i32))
}

/// Pops an index and an array or string whose elements start at `first`, and checks both.
pub(super) fn pop_element(builder: &mut Builder, stack: &mut Stack, first: u32, ty: IlType) -> Result<Place> {
    let index = stack.pop_scalar(builder)?;
    let array = stack.pop_as(builder, Type::Ref)?;
    let length = length(builder, array)?;
    let index = check_index(builder, index, length)?;
    let size = layouts::size_of(builder, ty)?;
    Ok(Place::valid(element_address(builder, array, first, index, size)?, Alias::Element))
}

pub(super) fn load(builder: &mut Builder, stack: &mut Stack, ty: IlType) -> Result<Item> {
    let shape = layouts::shape(builder, ty)?;
    Ok(pop_element(builder, stack, object::ARRAY_ELEMENTS, ty)?.load(builder, shape))
}

/// Arrays are covariant, so storing an object needs a test of its type unless this holds.
fn surely_fits(builder: &mut Builder, element: &Entry, array: &Entry) -> bool {
    if let (Meaning::Itself, Item::Scalar(value)) = (&element.meaning, element.item)
        && builder.constant_of(value) == Some(0)
    {
        return true;
    }
    let Some(array) = invoke::class_of(builder, array) else { return false };
    let element = invoke::class_of(builder, element);
    builder.host.accepts_element(array, element).unwrap_or(false)
}

pub(super) fn store(builder: &mut Builder, stack: &mut Stack, ty: IlType) -> Result<()> {
    let shape = layouts::shape(builder, ty)?;
    stack.release_memory(builder, 3);
    let needs_test = ty == IlType::Ref && !surely_fits(builder, stack.peek(0)?, stack.peek(2)?);
    let item = stack.pop(builder)?;
    if needs_test {
        let object = builder.coerce(item.scalar()?, Type::Ref)?;
        let index = stack.pop_as(builder, Type::I64)?;
        let array = stack.pop_as(builder, Type::Ref)?;
        return builder.helper_void(Helper::StoreArrayElement, &[array, index, object], Effects::Any);
    }
    pop_element(builder, stack, object::ARRAY_ELEMENTS, ty)?.store(builder, shape, item)
}

pub(super) fn address(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
    readonly: bool,
) -> Result<Value> {
    let TypeInfo { class, ty } = builder.host.resolve_type(scope, token)?;
    let mut has_that_element = || {
        let array = stack.peek(1).ok().and_then(|array| invoke::class_of(builder, array));
        array.is_some_and(|array| builder.host.accepts_element(array, Some(KnownClass::declared(class))) == Ok(true))
    };
    if ty != IlType::Ref || readonly || has_that_element() {
        return Ok(pop_element(builder, stack, object::ARRAY_ELEMENTS, ty)?.pointer(builder));
    }
    let index = stack.pop_as(builder, Type::I64)?;
    let array = stack.pop_as(builder, Type::Ref)?;
    let class = lookup::emit(builder, &builder.host.type_handle(scope, token)?)?;
    let element = builder.helper(Helper::ArrayElementAddress, &[array, index, class], Type::Byref, Effects::Pure)?;
    Ok(builder.non_null(element))
}

fn pop_indices(builder: &mut Builder, stack: &mut Stack, count: usize) -> Result<SmallVec<[Value; 4]>> {
    let mut indices = (0..count).map(|_| stack.pop_as(builder, Type::I32)).collect::<Result<SmallVec<_>>>()?;
    indices.reverse();
    Ok(indices)
}

pub(super) fn new_multi_dimensional(
    builder: &mut Builder,
    stack: &mut Stack,
    helper: EntryPoint,
    class: &Lookup,
    count: usize,
) -> Result<Value> {
    let bounds = pop_indices(builder, stack, count)?;
    let layout = builder.function.layouts.push(Layout::bytes(4 * count.max(1) as u32));
    let slot = builder.temporary_slot(layout);
    for (offset, bound) in (0..).step_by(4).zip(bounds) {
        builder.effect(Op::Store(Access::I32, Address::new(slot, offset), bound, Memory::valid(Alias::Any)));
    }
    let class = lookup::emit(builder, class)?;
    let count = builder.constant(Type::I32, count as i64);
    let array = builder.call(helper, &[class, count, slot], Type::Ref, Effects::Any);
    Ok(builder.non_null(array))
}

/// Expands `Get`, `Set` or `Address`, unless it needs a test of types. An array of rank 1 has either of two layouts.
pub(super) fn expand_accessor(
    builder: &mut Builder,
    stack: &mut Stack,
    access: ArrayAccess,
    rank: u32,
    element: IlType,
) -> Result<bool> {
    if rank < 2 || element == IlType::Ref && access != ArrayAccess::Get {
        return Ok(false);
    }
    let shape = layouts::shape(builder, element)?;
    let stored = (access == ArrayAccess::Set).then(|| stack.pop(builder)).transpose()?;
    let indices = pop_indices(builder, stack, rank as usize)?;
    let array = stack.pop_as(builder, Type::Ref)?;
    let mut position = builder.constant(Type::I32, 0);
    for (dimension, index) in (0..).zip(indices) {
        let length = load_i32(builder, array, object::ARRAY_ELEMENTS + 4 * dimension, Alias::Length)?;
        let lower_bound = load_i32(builder, array, object::ARRAY_ELEMENTS + 4 * (rank + dimension), Alias::Immutable)?;
        let index = builder.binary(BinaryOp::Sub, Type::I32, index, lower_bound);
        check_index(builder, index, length)?;
        position = if dimension == 0 {
            index
        } else {
            let rows = builder.binary(BinaryOp::Mul, Type::I32, position, length);
            builder.binary(BinaryOp::Add, Type::I32, rows, index)
        };
    }
    let size = layouts::size_of(builder, element)?;
    let address = element_address(builder, array, object::ARRAY_ELEMENTS + 8 * rank, position, size)?;
    let place = Place::valid(address, Alias::Element);
    match stored {
        Some(item) => place.store(builder, shape, item)?,
        None if access == ArrayAccess::Get => stack.push(place.load(builder, shape)),
        None => stack.push(place.pointer(builder)),
    }
    Ok(true)
}
