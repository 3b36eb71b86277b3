//! Chooses the form of a call: devirtualised, guarded by a guess from the profile, inlined, or as it stands.

use ir::{Access, Address, Alias, Block, Cond, Effects, Memory, Op, Terminator, Test, Type, Value};

use super::heat::Heat;
use super::inline::{self, Outcome};
use super::join::Paths;
use super::layouts::{self, Shape};
use super::lookup::ClassSet;
use super::method::{CERTAIN_PERCENT, Guess};
use super::place::{Item, Place};
use super::reader::Step;
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, allocation, calls, intrinsics, lookup};
use crate::host::{BoxKind, CallPlan, Dispatch, IlType, KnownClass, LikelyClass, Override, Result, Symbol, object};

/// Pops the operands and pushes the result.
pub(super) fn call(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    heat: Heat,
    guess: Guess,
) -> Result<Step> {
    let (host, guess) = (builder.host, if heat == Heat::Cold { Guess::default() } else { guess });
    match plan.dispatch {
        _ if !plan.signature.has_this => {}
        Dispatch::VTable { .. } | Dispatch::Stub { .. } => {
            let find = |class| host.find_override(plan, class).ok().flatten();
            if let Some(target) = class_of(builder, stack.peek(plan.signature.parameters.len())?).and_then(find) {
                return call_override(builder, stack, &target, heat);
            }
            if let Some(likely) = guess.class
                && let Some(target) = find(KnownClass::exactly(likely.class))
            {
                return guard_class(builder, stack, plan, likely, target, heat);
            }
        }
        Dispatch::Delegate { target_offset, code_offset } => {
            if let Some(likely) = guess.delegate
                && let Ok(Some(target)) = host.delegate_target(plan, likely.method)
            {
                let (mut guard, delegate) = Guard::new(builder, stack, plan)?;
                let code = Place::at(builder, delegate, code_offset, Alias::Field)?;
                let code = code.load(builder, Shape::Scalar(Access::I64)).scalar()?;
                let other = guard.branch(builder, code, target.code, likely.percent);
                let this = builder.load(
                    Access::Ref,
                    Address::new(delegate, target_offset as i32),
                    Memory::valid(Alias::Field),
                );
                guard.take(builder, this, |builder, operands| inline_or_call(builder, operands, &target.plan, heat))?;
                return guard.finish(builder, stack, plan, other, heat);
            }
        }
        _ => {}
    }
    inline_or_call(builder, stack, plan, heat)
}

pub(super) fn class_of(builder: &mut Builder, entry: &Entry) -> Option<KnownClass> {
    match (&entry.meaning, entry.item) {
        (Meaning::Boxed(plan, _), _) => match &plan.kind {
            BoxKind::Value(allocation) => allocation::exact_class(builder, allocation),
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
    let shape = layouts::shape(builder, plan.source.ty)?;
    let copy = builder.slot_for(shape);
    Place::of_slot(copy).store(builder, shape, this.item)?;
    Ok(copy)
}

fn guard_class(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    likely: &LikelyClass,
    mut target: Override,
    heat: Heat,
) -> Result<Step> {
    let (mut guard, object) = Guard::new(builder, stack, plan)?;
    let handle = lookup::type_handle_of(builder, object);
    let other = guard.branch(builder, handle, likely.handle.clone(), likely.percent);
    let this = builder.compute(Type::Ref, Op::Copy(object));
    builder.classes.set(this, Some(KnownClass::exactly(likely.class)));
    target.plan.null_check = false;
    guard.take(builder, this, |builder, operands| call_override(builder, operands, &target, heat))?;
    guard.finish(builder, stack, plan, other, heat)
}

/// A call that is made in one way if a guess is right, and as it stands if not.
struct Guard {
    operands: Stack,
    paths: Paths,
    initialized: ClassSet,
}

impl Guard {
    /// Pops the operands, and gives the object among them.
    fn new(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan) -> Result<(Self, Value)> {
        let mut operands = Stack { entries: stack.top(plan.signature.operand_count())?.to_vec() };
        stack.discard(operands.entries.len())?;
        let object = operands.entries[0].materialize(builder)?.scalar()?;
        let object = builder.coerce(object, Type::Ref)?;
        operands.entries[0] = Entry::plain(object);
        Ok((Self { operands, paths: Paths::default(), initialized: builder.initialized }, object))
    }

    /// Goes on where the guess is right, and gives the block for where it is wrong.
    fn branch(&self, builder: &mut Builder, actual: Value, expected: Symbol, percent: u32) -> Block {
        let expected = lookup::symbol(builder, expected);
        let other = if percent >= CERTAIN_PERCENT { builder.new_cold_block() } else { builder.new_block() };
        builder.branch_out(Test::new(Cond::Ne, actual, expected), other);
        other
    }

    fn take(
        &mut self,
        builder: &mut Builder,
        this: Value,
        call: impl FnOnce(&mut Builder, &mut Stack) -> Result<Step>,
    ) -> Result<()> {
        let mut operands = self.operands.clone();
        operands.entries[0] = Entry::plain(this);
        if call(builder, &mut operands)? == Step::Next {
            self.paths.add(builder, operands.entries.pop());
        }
        Ok(())
    }

    fn finish(
        mut self,
        builder: &mut Builder,
        stack: &mut Stack,
        plan: &CallPlan,
        other: Block,
        heat: Heat,
    ) -> Result<Step> {
        (builder.block, builder.initialized) = (other, self.initialized);
        let object = self.operands.entries[0].item.scalar()?;
        self.take(builder, object, |builder, operands| inline_or_call(builder, operands, plan, heat))?;
        let (step, result) = self.paths.join(builder, plan.signature.result)?;
        stack.entries.extend(result);
        Ok(step)
    }
}
