//! New objects, boxes and one-dimensional arrays.

use ir::{BinaryOp, Block, Cond, Effects, Op, Type, UnaryOp, Value};

use super::{Builder, fold, lookup};
use crate::host::{Allocation, BumpPlan, KnownClass, Lookup, Result, object};

/// An object, or an array of `length` elements.
pub(super) fn emit(builder: &mut Builder, allocation: &Allocation, length: Option<Value>) -> Result<Value> {
    let (Allocation::Helper { entry, class } | Allocation::Bump { entry, class, .. }) = allocation;
    let is_cold = builder.function.blocks[builder.block].cold;
    let class = lookup::emit(builder, class)?;
    let call = match length {
        Some(length) => builder.call_op(entry.clone(), &[class, length], Effects::Allocates),
        None => builder.call_op(entry.clone(), &[class], Effects::Allocates),
    };
    let op = match *allocation {
        Allocation::Bump { plan, .. } if builder.is_for_target && !is_cold => {
            let (either, slow, done) =
                (builder.function.add_temporary(Type::Ref), builder.new_cold_block(), builder.new_block());
            let bump = bump(builder, plan, class, length, slow);
            builder.assign(either, bump);
            let has_fitted = builder.test_constant(Cond::Ne, either, 0);
            builder.branch(has_fitted, done, slow);
            builder.assign(either, call);
            builder.continue_in(done);
            Op::Copy(either)
        }
        _ => call,
    };
    let object = builder.compute(Type::Ref, op);
    builder.classes.set(object, exact_class(builder, allocation));
    Ok(builder.non_null(object))
}

/// A length that no array can have goes to `slow`, where the helper throws.
fn bump(builder: &mut Builder, plan: BumpPlan, class: Value, length: Option<Value>, slow: Block) -> Op {
    let mut elements = builder.constant(Type::I64, 0);
    if let Some(length) = length {
        let is_out_of_range = builder.test_constant(Cond::GtU, length, i32::MAX.into());
        if fold::test(&builder.function, is_out_of_range) != Some(false) {
            builder.branch_out(is_out_of_range, slow);
        }
        elements = builder.binary_constant(BinaryOp::Mul, length, plan.element_bytes.into());
    }
    let (fixed, alignment) =
        (i64::from(object::HEADER_BYTES) + i64::from(plan.base_bytes), i64::from(object::ALIGNMENT));
    let mut bytes = builder.binary_constant(BinaryOp::Add, elements, fixed + alignment - 1);
    bytes = builder.binary_constant(BinaryOp::And, bytes, -alignment);
    let length = length.map(|length| builder.unary(UnaryOp::Truncate, Type::I32, length));
    Op::Bump { buffer: plan.buffer, class, bytes, length }
}

/// `None` in shared code.
pub(super) fn exact_class(builder: &Builder, allocation: &Allocation) -> Option<KnownClass> {
    let Lookup::Constant(handle) = allocation.class() else { return None };
    builder.host.class_with_handle(handle).map(KnownClass::exactly)
}
