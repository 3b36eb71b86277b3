//! `castclass` and `isinst`.

use ir::{Access, Address, Alias, Cond, Effects, Memory, Op, Test, Type, Value};

use super::method::CERTAIN_PERCENT;
use super::stack::Stack;
use super::{Builder, boxing, invoke, lookup};
use crate::host::{CastPlan, CastTest, KnownClass, LikelyClass, Result, Scope, Token};

pub(super) fn cast(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
    throws: bool,
    likely: Option<&LikelyClass>,
) -> Result<()> {
    let plan = builder.host.resolve_cast(scope, token, throws)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let top = stack.peek(0)?;
    let known = boxing::boxed_class(top).map(KnownClass::exactly).or_else(|| invoke::class_of(builder, top));
    let passes = known.map(|known| builder.host.can_cast(known.class, plan.class)).transpose()?.flatten();
    let result = match passes {
        Some(true) => return Ok(()),
        Some(false) if !throws && known.is_some_and(|known| known.is_exact) => {
            stack.discard(1)?;
            builder.constant(Type::Ref, 0)
        }
        _ => {
            let object = stack.pop_as(builder, Type::Ref)?;
            if builder.constant_of(object) == Some(0) {
                object
            } else {
                let result = test_at_run_time(builder, &plan, object, throws, likely)?;
                builder.classes.set(result, Some(KnownClass::declared(plan.class)));
                result
            }
        }
    };
    stack.push(result);
    Ok(())
}

fn call_helper(builder: &mut Builder, plan: &CastPlan, object: Value) -> Result<Op> {
    let handle = lookup::emit(builder, &plan.handle)?;
    Ok(builder.call_op(plan.helper.clone(), &[handle, object], Effects::Pure))
}

fn test_at_run_time(
    builder: &mut Builder,
    plan: &CastPlan,
    object: Value,
    throws: bool,
    likely: Option<&LikelyClass>,
) -> Result<Value> {
    let is_exact = plan.test == CastTest::Exact;
    let likely = likely.filter(|_| !is_exact);
    let guess = likely.and_then(|likely| Some((likely, builder.host.can_cast(likely.class, plan.class).ok()??)));
    // The class that the object is compared with, and whether that class passes.
    let (handle, passes, others_are_rare) = match guess.filter(|&(_, passes)| passes || !throws) {
        Some((likely, passes)) => {
            (lookup::symbol(builder, likely.handle.clone()), passes, likely.percent >= CERTAIN_PERCENT)
        }
        None if plan.test == CastTest::HelperOnly => {
            let call = call_helper(builder, plan, object)?;
            return Ok(builder.compute(Type::Ref, call));
        }
        None => (lookup::emit(builder, &plan.handle)?, true, is_exact && throws),
    };

    let result = builder.function.add_temporary(Type::Ref);
    let null = builder.constant(Type::Ref, 0);
    builder.assign(result, Op::Copy(if passes { object } else { null }));
    let done = builder.new_block();
    if !builder.is_non_null(object) {
        let is_null = builder.test_constant(Cond::Eq, object, 0);
        builder.branch_out(is_null, done);
    }
    let actual = builder.load(Access::I64, Address::new(object, 0), Memory::valid(Alias::Immutable));
    let differs = if others_are_rare { builder.new_cold_block() } else { builder.new_block() };
    builder.branch(Test::new(Cond::Eq, actual, handle), done, differs);
    let otherwise = if is_exact && !throws { Op::Copy(null) } else { call_helper(builder, plan, object)? };
    builder.assign(result, otherwise);
    builder.continue_in(done);
    Ok(result)
}
