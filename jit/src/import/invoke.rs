//! Chooses the form of a call: devirtualised, guarded by a guess at the object's class, inlined, or as it stands.

use ir::{Address, Alias, Cond, Effects, Op, Terminator, Test, Type, Value};

use super::heat::Heat;
use super::inline::{self, Outcome};
use super::join::Paths;
use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::reader::Step;
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, calls, intrinsics, lookup};
use crate::host::{BoxKind, CallPlan, Dispatch, IlType, KnownClass, LikelyClass, Override, Result, object};

/// Below this a guess costs more than it saves.
pub(super) const LIKELY_PERCENT: u32 = 40;
/// From here on, the path for other classes is cold.
pub(super) const CERTAIN_PERCENT: u32 = 90;

/// Pops the operands and pushes the result.
pub(super) fn call(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    heat: Heat,
    likely: Option<&LikelyClass>,
) -> Result<Step> {
    if matches!(plan.dispatch, Dispatch::VTable { .. } | Dispatch::Stub { .. }) && plan.signature.has_this {
        let (host, depth) = (builder.host, plan.signature.parameters.len());
        let find = |class| host.find_override(plan, class).ok().flatten();
        if let Some(target) = class_of(builder, stack.peek(depth)?).and_then(find) {
            return call_override(builder, stack, &target, heat);
        }
        if let Some(likely) = likely.filter(|likely| likely.percent >= LIKELY_PERCENT && heat != Heat::Cold)
            && let Some(target) = find(KnownClass::exactly(likely.class))
        {
            return call_guarded(builder, stack, plan, likely, target, heat);
        }
    }
    inline_or_call(builder, stack, plan, heat)
}

pub(super) fn class_of(builder: &mut Builder, entry: &Entry) -> Option<KnownClass> {
    match (&entry.meaning, entry.item) {
        (Meaning::Boxed(plan, _), _) => match &plan.kind {
            BoxKind::Value(allocation) => super::boxing::exact_class(builder, allocation),
            _ => None,
        },
        (Meaning::Itself, Item::Scalar(value)) => builder.classes.of(builder.host, value),
        _ => None,
    }
}

pub(super) fn inline_or_call(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, heat: Heat) -> Result<Step> {
    calls::check_caller(builder, plan)?;
    let step = match inline::attempt(builder, stack, plan, heat)? {
        Outcome::Inlined(step) => step,
        Outcome::CallWithoutReturn if !matches!(plan.signature.result, Some(IlType::Struct(_))) => {
            let mut call = calls::prepare_from_stack(builder, stack, plan)?;
            call.effects = Effects::NoReturn;
            builder.effect(Op::Call(Box::new(call)));
            builder.function.blocks[builder.block].cold = true;
            builder.terminate(Terminator::Unreachable);
            Step::EndOfBlock
        }
        Outcome::Call | Outcome::CallWithoutReturn => {
            let call = calls::prepare_from_stack(builder, stack, plan)?;
            calls::finish(builder, stack, call, plan.signature.result)?;
            if let Some(class) = plan.result_class {
                builder.classes.set(stack.peek(0)?.item.scalar()?, Some(KnownClass::declared(class)));
            }
            Step::Next
        }
    };
    if step == Step::Next {
        intrinsics::describe_result(builder, stack, plan)?;
    }
    Ok(step)
}

fn call_override(builder: &mut Builder, stack: &mut Stack, target: &Override, heat: Heat) -> Result<Step> {
    if target.is_unboxed {
        let this = stack.peek_mut(target.plan.signature.parameters.len())?;
        *this = Entry::plain(unboxed(builder, this)?);
    }
    inline_or_call(builder, stack, &target.plan, heat)
}

/// The address of the value in a box. A box that has not been made is not needed: nothing else could see it.
fn unboxed(builder: &mut Builder, this: &Entry) -> Result<Value> {
    let Meaning::Boxed(plan, _) = &this.meaning else {
        return Ok(Place::at(builder, this.item.scalar()?, object::DATA, Alias::Any)?.pointer(builder));
    };
    let shape: Shape = layouts::shape(builder, plan.source.ty)?;
    let copy = builder.slot_for(shape);
    Place::valid(Address::new(copy, 0), Alias::Any).store(builder, shape, this.item)?;
    Ok(copy)
}

fn call_guarded(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    likely: &LikelyClass,
    mut target: Override,
    heat: Heat,
) -> Result<Step> {
    let count = plan.signature.operand_count();
    let mut operands = Stack { entries: stack.top(count)?.to_vec() };
    stack.discard(count)?;
    let this = operands.entries[0].materialize(builder)?.scalar()?;
    let this = builder.coerce(this, Type::Ref)?;
    operands.entries[0] = Entry::plain(this);

    let (actual, expected) = (lookup::type_handle_of(builder, this), lookup::symbol(builder, likely.handle.clone()));
    let other = if likely.percent >= CERTAIN_PERCENT { builder.new_cold_block() } else { builder.new_block() };
    builder.branch_out(Test::new(Cond::Ne, actual, expected), other);
    let initialized = builder.initialized;
    let mut paths = Paths::default();
    let mut end_path = |builder: &mut Builder, step, mut rest: Stack| {
        if step == Step::Next {
            paths.add(builder, rest.entries.pop());
        }
    };

    let mut guessed = operands.clone();
    let exact = builder.compute(Type::Ref, Op::Copy(this));
    builder.classes.set(exact, Some(KnownClass::exactly(likely.class)));
    guessed.entries[0] = Entry::plain(exact);
    target.plan.null_check = false;
    let step = call_override(builder, &mut guessed, &target, heat)?;
    end_path(builder, step, guessed);

    (builder.block, builder.initialized) = (other, initialized);
    let step = inline_or_call(builder, &mut operands, plan, heat)?;
    end_path(builder, step, operands);

    let (step, result) = paths.join(builder, plan.signature.result)?;
    stack.entries.extend(result);
    Ok(step)
}
