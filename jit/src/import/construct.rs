//! `newobj`.

use ir::{Address, Alias, Arg, Call, Effects, Op};

use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::stack::{Meaning, Stack};
use super::{Builder, arrays, boxing, calls, lookup};
use crate::Decline;
use crate::host::{Allocation, CallKind, CallPlan, ClassHandle, Construction, IlType, Result, Scope, Token};

pub(super) fn new_object(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token) -> Result<()> {
    let plan = builder.host.resolve_call(scope, token, None, CallKind::New)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let count = plan.signature.parameters.len();
    stack.release_memory(builder, count);
    let item = match &plan.construction {
        Some(Construction::Object(allocation)) => object(builder, stack, &plan, allocation)?,
        Some(Construction::Delegate { allocation, class }) => delegate(builder, stack, &plan, allocation, *class)?,
        Some(Construction::Value(ty)) => value(builder, stack, &plan, *ty)?,
        Some(Construction::Factory) => {
            let arguments = calls::pop_arguments(builder, stack, &plan.signature)?;
            let call = calls::prepare(builder, &plan, None, arguments)?;
            return calls::finish(builder, stack, call, Some(IlType::Ref));
        }
        Some(Construction::MultiDimensionalArray { helper, class }) => {
            arrays::new_multi_dimensional(builder, stack, helper.clone(), class, count)?.into()
        }
        None => return Err(Decline::invalid("newobj names no constructor")),
    };
    stack.push(item);
    Ok(())
}

fn object(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, allocation: &Allocation) -> Result<Item> {
    let arguments = calls::pop_arguments(builder, stack, &plan.signature)?;
    let object = boxing::allocate(builder, allocation, None)?;
    let call = calls::prepare(builder, plan, Some(object), arguments)?;
    builder.effect(Op::Call(Box::new(call)));
    Ok(object.into())
}

fn delegate(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    allocation: &Allocation,
    class: ClassHandle,
) -> Result<Item> {
    let constructor = match stack.peek(0)?.meaning {
        Meaning::Function(target) => builder.host.delegate_constructor(plan.method, class, target)?,
        _ => None,
    };
    let Some(constructor) = constructor else { return object(builder, stack, plan, allocation) };
    let mut args = calls::pop_arguments(builder, stack, &plan.signature)?;
    let delegate = boxing::allocate(builder, allocation, None)?;
    args.insert(0, Arg::Value(delegate));
    args.extend(constructor.extra_arguments.into_iter().map(|extra| Arg::Value(lookup::symbol(builder, extra))));
    let callee = builder.callee(constructor.entry);
    builder.effect(Op::Call(Box::new(Call {
        callee,
        args,
        has_this: true,
        struct_result: None,
        effects: Effects::Any,
    })));
    Ok(delegate.into())
}

/// The constructor works on a slot of its own, so one that throws changes no local.
fn value(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, ty: IlType) -> Result<Item> {
    let arguments = calls::pop_arguments(builder, stack, &plan.signature)?;
    let shape = layouts::shape(builder, ty)?;
    let layout = match shape {
        Shape::Scalar(access) => builder.layouts.of_scalar(&mut builder.function, access),
        Shape::Struct(layout) => layout,
    };
    let slot = builder.temporary_slot(layout);
    let place = Place::valid(Address::new(slot, 0), Alias::Any);
    place.clear(builder, shape);
    let call = calls::prepare(builder, plan, Some(slot), arguments)?;
    builder.effect(Op::Call(Box::new(call)));
    Ok(if matches!(shape, Shape::Struct(_)) { Item::in_slot(slot, layout) } else { place.load(builder, shape) })
}
