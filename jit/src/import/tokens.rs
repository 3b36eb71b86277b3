//! `ldtoken`, type objects and typed references.

use std::rc::Rc;

use ir::{Access, Address, Alias, Arg, Call, Cond, Effects, LayoutId, Memory, Op, Type, Value};

use super::place::Item;
use super::stack::{Meaning, Stack};
use super::{Builder, lookup};
use crate::host::{ClassHandle, Helper, Result, Scope, Token, TokenPlan, TokenTarget};

/// Where a typed reference has its type handle.
const TYPE_OFFSET: u32 = 8;

pub(super) fn load_token(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token) -> Result<()> {
    let plan = builder.host.resolve_token(scope, token)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let handle = lookup::emit(builder, &plan.handle)?;
    stack.push_as(handle, Meaning::Token(Rc::new(plan)));
    Ok(())
}

/// The `System.Type` of a handle. `class` is what is known of it when compiling.
pub(super) fn type_object(builder: &mut Builder, class: Option<ClassHandle>, handle: Value) -> Result<Value> {
    if let Some(class) = class.filter(|_| !builder.function.is_variable(handle))
        && let Some(object) = builder.host.type_object(class)?
    {
        return Ok(builder.function.symbol(Type::Ref, object));
    }
    let object = builder.helper(Helper::TypeObject, &[handle], Type::Ref, Effects::Pure)?;
    Ok(builder.non_null(object))
}

pub(super) fn handle_struct(builder: &mut Builder, plan: &TokenPlan, handle: Value) -> Result<Item> {
    let object = match plan.target {
        TokenTarget::Type(class) => type_object(builder, Some(class), handle)?,
        _ => builder.call(plan.helper.clone(), &[handle], Type::Ref, Effects::Allocates),
    };
    let layout = builder.layout(plan.result)?;
    Ok(make_struct(builder, layout, &[(0, Access::Ref, object)]))
}

/// A new struct with these fields, each at its offset.
pub(super) fn make_struct(builder: &mut Builder, layout: LayoutId, fields: &[(u32, Access, Value)]) -> Item {
    let slot = builder.temporary_slot(layout);
    for &(offset, access, value) in fields {
        builder.effect(Op::Store(access, Address::new(slot, offset as i32), value, Memory::valid(Alias::Any)));
    }
    Item::in_slot(slot, layout)
}

fn typed_reference_layout(builder: &mut Builder) -> Result<LayoutId> {
    builder.layout(builder.host.typed_reference_class()?)
}

pub(super) fn make_typed_reference(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
) -> Result<Item> {
    let pointer = stack.pop_as(builder, Type::Byref)?;
    let handle = lookup::emit(builder, &builder.host.type_handle(scope, token)?)?;
    let layout = typed_reference_layout(builder)?;
    Ok(make_struct(builder, layout, &[(0, Access::Byref, pointer), (TYPE_OFFSET, Access::I64, handle)]))
}

pub(super) fn typed_reference_type(builder: &mut Builder, stack: &mut Stack) -> Result<Item> {
    let layout = typed_reference_layout(builder)?;
    let address = stack.pop(builder)?.struct_address(builder, layout)?;
    let handle = builder.load(Access::I64, address.plus(TYPE_OFFSET), Memory::valid(Alias::Any));
    let (object, null) = (builder.function.add_temporary(Type::Ref), builder.constant(Type::Ref, 0));
    builder.assign(object, Op::Copy(null));
    let (done, is_default) = (builder.new_block(), builder.test_constant(Cond::Eq, handle, 0));
    builder.branch_out(is_default, done);
    let found = type_object(builder, None, handle)?;
    builder.move_into(object, found);
    builder.continue_in(done);
    let layout = builder.layouts.of_scalar(&mut builder.function, Access::Ref);
    Ok(make_struct(builder, layout, &[(0, Access::Ref, object)]))
}

pub(super) fn typed_reference_value(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
) -> Result<Value> {
    let layout = typed_reference_layout(builder)?;
    let address = stack.pop(builder)?.struct_address(builder, layout)?;
    let handle = lookup::emit(builder, &builder.host.type_handle(scope, token)?)?;
    let arguments = [Arg::Value(handle), Arg::Struct(builder.address_value(address), layout)];
    let callee = builder.callee(builder.host.helper(Helper::TypedReferenceValue)?);
    Ok(builder.compute(Type::Byref, Op::Call(Box::new(Call::new(callee, arguments, Effects::Any)))))
}
