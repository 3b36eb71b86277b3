//! `newobj`.

use ir::{Arg, Call, Effects, Op, Value};

use super::heat::Heat;
use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::reader::Step;
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, allocation, arrays, calls, invoke, lookup};
use crate::Decline;
use crate::host::{Allocation, CallKind, CallPlan, Construction, DelegateConstructor, IlType, Result, Scope, Token};

pub(super) fn new_object(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
    heat: Heat,
) -> Result<Step> {
    let plan = builder.host.resolve_call(scope, token, None, CallKind::New)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let count = plan.signature.parameters.len();
    stack.release_memory(builder, count);
    match &plan.construction {
        Some(Construction::Object(allocation)) => return object(builder, stack, &plan, allocation, heat),
        Some(Construction::Value(ty)) => return value(builder, stack, &plan, *ty, heat),
        Some(Construction::Delegate { allocation, class }) => {
            let constructor = match stack.peek(0)?.meaning {
                Meaning::Function(target) => builder.host.delegate_constructor(plan.method, *class, target)?,
                _ => None,
            };
            let Some(constructor) = constructor else { return object(builder, stack, &plan, allocation, heat) };
            let delegate = delegate(builder, stack, &plan, allocation, constructor)?;
            stack.push(delegate);
        }
        Some(Construction::Factory) => {
            let arguments = calls::pop_arguments(builder, stack, &plan.signature)?;
            let call = calls::prepare(builder, &plan, None, arguments)?;
            calls::finish(builder, stack, call, Some(IlType::Ref))?;
        }
        Some(Construction::MultiDimensionalArray { helper, class }) => {
            let array = arrays::new_multi_dimensional(builder, stack, helper.clone(), class, count)?;
            stack.push(array);
        }
        None => return Err(Decline::invalid("newobj names no constructor")),
    }
    Ok(Step::Next)
}

fn run_constructor(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, this: Value, heat: Heat) -> Result<Step> {
    if !plan.signature.has_this || plan.signature.result.is_some() {
        return Err(Decline::invalid("newobj names no constructor"));
    }
    let count = stack.top(plan.signature.parameters.len())?.len();
    stack.entries.insert(stack.entries.len() - count, Entry::plain(this));
    invoke::inline_or_call(builder, stack, plan, heat)
}

fn object(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    allocation: &Allocation,
    heat: Heat,
) -> Result<Step> {
    let object = allocation::emit(builder, allocation, None)?;
    let step = run_constructor(builder, stack, plan, object, heat)?;
    stack.push(object);
    Ok(step)
}

fn delegate(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    allocation: &Allocation,
    constructor: DelegateConstructor,
) -> Result<Value> {
    let mut args = calls::pop_arguments(builder, stack, &plan.signature)?;
    let delegate = allocation::emit(builder, allocation, None)?;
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
    Ok(delegate)
}

/// The constructor works on a slot of its own, so one that throws changes no local.
fn value(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, ty: IlType, heat: Heat) -> Result<Step> {
    let shape = layouts::shape(builder, ty)?;
    let slot = builder.slot_for(shape);
    let place = Place::of_slot(slot);
    place.clear(builder, shape);
    let step = run_constructor(builder, stack, plan, slot, heat)?;
    if step == Step::Next {
        stack.push(match shape {
            Shape::Struct(layout) => Item::in_slot(slot, layout),
            Shape::Scalar(_) => place.load(builder, shape),
        });
    }
    Ok(step)
}
