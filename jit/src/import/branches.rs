//! Comparisons, conditional branches and `switch`.

use ir::{Cond, Terminator, Test, Type};
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::stack::Stack;
use super::{Builder, arithmetic, boxing, fold};
use crate::Decline;
use crate::host::Result;
use crate::il::{Comparison, Relation, SwitchTargets};

fn condition(comparison: Comparison) -> Cond {
    let (signed, unsigned) = match comparison.relation {
        Relation::Equal => (Cond::Eq, Cond::Eq),
        Relation::NotEqual => (Cond::Ne, Cond::Ne),
        Relation::Less => (Cond::Lt, Cond::LtU),
        Relation::LessOrEqual => (Cond::Le, Cond::LeU),
        Relation::Greater => (Cond::Gt, Cond::GtU),
        Relation::GreaterOrEqual => (Cond::Ge, Cond::GeU),
    };
    if comparison.unsigned { unsigned } else { signed }
}

/// Pops two operands.
pub(super) fn comparison_test(builder: &mut Builder, stack: &mut Stack, comparison: Comparison) -> Result<Test> {
    let cond = condition(comparison);
    let right = stack.pop_scalar(builder)?;
    let is_zero = builder.constant_of(right) == Some(0) && !builder.type_of(right).is_float();
    if is_zero && matches!(cond, Cond::Eq | Cond::Ne | Cond::GtU) {
        return truth_test(builder, stack, cond != Cond::Eq);
    }
    let left = stack.pop_scalar(builder)?;
    let (left, right) = arithmetic::unify(builder, left, right, false)?;
    Ok(Test::new(cond, left, right))
}

/// Pops one operand. The test holds if its being other than zero equals `truth`.
pub(super) fn truth_test(builder: &mut Builder, stack: &mut Stack, truth: bool) -> Result<Test> {
    let entry = stack.pop_entry()?;
    let value = match boxing::is_present(builder, &entry)? {
        Some(present) => present,
        None => entry.materialize(builder)?.scalar()?,
    };
    if builder.type_of(value).is_float() {
        return Err(Decline::invalid("a float is tested for truth"));
    }
    if let Some(test) = (!stack.holds(value)).then(|| builder.take_comparison(value)).flatten() {
        let negated = Test { cond: test.cond.negated(builder.type_of(test.left).is_float()), ..test };
        return Ok(if truth { test } else { negated });
    }
    Ok(builder.test_constant(if truth { Cond::Ne } else { Cond::Eq }, value, 0))
}

pub(super) fn branch(
    builder: &mut Builder,
    flow: &mut Flow,
    stack: &Stack,
    test: Test,
    target: u32,
    next: u32,
) -> Result<()> {
    match fold::test(&builder.function, test) {
        _ if target == next => flow.jump(builder, stack, next),
        Some(holds) => flow.jump(builder, stack, if holds { target } else { next }),
        None => {
            let otherwise = flow.edge(builder, stack, next)?;
            let then = flow.edge(builder, stack, target)?;
            builder.terminate(Terminator::Branch { test, then, otherwise });
            Ok(())
        }
    }
}

pub(super) fn switch(
    builder: &mut Builder,
    flow: &mut Flow,
    stack: &mut Stack,
    targets: SwitchTargets,
    next: u32,
) -> Result<()> {
    let mut value = stack.pop_integer(builder)?;
    if let Some(index) = builder.constant_of(value) {
        let target = usize::try_from(index).ok().and_then(|index| targets.iter().nth(index));
        return flow.jump(builder, stack, target.unwrap_or(next));
    }
    let default = flow.edge(builder, stack, next)?;
    if builder.type_of(value) == Type::I64 {
        let is_past_end = builder.test_constant(Cond::GeU, value, targets.iter().len() as i64);
        builder.branch_out(is_past_end, default);
        value = builder.coerce(value, Type::I32)?;
    }
    let mut edges = FxHashMap::from_iter([(next, default)]);
    let mut cases = Vec::with_capacity(targets.iter().len());
    for target in targets.iter() {
        let case = edges.get(&target).copied().map_or_else(|| flow.edge(builder, stack, target), Ok)?;
        edges.insert(target, case);
        cases.push(case);
    }
    builder.terminate(Terminator::Switch { value, cases, default });
    Ok(())
}
