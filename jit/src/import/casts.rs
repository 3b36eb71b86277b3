//! `castclass` and `isinst`.

use ir::{Access, Address, Alias, Cond, Effects, Memory, Op, Test, Type, Value};

use super::stack::Stack;
use super::{Builder, boxing, lookup};
use crate::host::{CastPlan, CastTest, Result, Scope, Token};

pub(super) fn cast(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token, throws: bool) -> Result<()> {
    let plan = builder.host.resolve_cast(scope, token, throws)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let known = boxing::boxed_class(stack.peek(0)?).map(|class| builder.host.can_cast(class, plan.class));
    let result = match known.transpose()?.flatten() {
        Some(true) => return Ok(()),
        Some(false) if !throws => {
            stack.discard(1)?;
            builder.constant(Type::Ref, 0)
        }
        _ => {
            let object = stack.pop_as(builder, Type::Ref)?;
            test_at_run_time(builder, plan, object, throws)?
        }
    };
    stack.push(result);
    Ok(())
}

fn test_at_run_time(builder: &mut Builder, plan: CastPlan, object: Value, throws: bool) -> Result<Value> {
    if builder.constant_of(object) == Some(0) {
        return Ok(object);
    }
    let handle = lookup::emit(builder, &plan.handle)?;
    if plan.test == CastTest::HelperOnly {
        return Ok(builder.call(plan.helper, &[handle, object], Type::Ref, Effects::Pure));
    }

    let result = builder.function.add_temporary(Type::Ref);
    builder.assign(result, Op::Copy(object));
    let done = builder.new_block();
    if !builder.is_non_null(object) {
        let is_null = builder.test_constant(Cond::Eq, object, 0);
        builder.branch_out(is_null, done);
    }
    let actual = builder.load(Access::I64, Address::new(object, 0), Memory::valid(Alias::Immutable));
    let is_exact = plan.test == CastTest::Exact;
    let differs = if is_exact && throws { builder.new_cold_block() } else { builder.new_block() };
    builder.branch(Test::new(Cond::Eq, actual, handle), done, differs);
    let otherwise = if is_exact && !throws {
        Op::Copy(builder.constant(Type::Ref, 0))
    } else {
        builder.call_op(plan.helper, &[handle, object], Effects::Pure)
    };
    builder.assign(result, otherwise);
    builder.continue_in(done);
    Ok(result)
}
