//! Arithmetic on constants. Each takes and gives the bits of an IR constant.

use ir::{BinaryOp, Cond, Function, Test, Type, UnaryOp, ValueKind};

/// The bits of a new NaN are left to the target, here and in [`binary`].
pub(crate) fn unary(op: UnaryOp, from: Type, to: Type, bits: i64) -> Option<i64> {
    (!matches!(op, UnaryOp::Retype | UnaryOp::Sqrt)).then(|| op.evaluate(from, to, bits))
}

pub(crate) fn binary(op: BinaryOp, ty: Type, left: i64, right: i64) -> Option<i64> {
    let bits = op.evaluate(ty, left, right);
    let is_defined = match op {
        _ if ty.is_float() => Cond::Eq.holds(ty, bits, bits),
        BinaryOp::Div | BinaryOp::Rem => right > 0,
        BinaryOp::DivUnsigned | BinaryOp::RemUnsigned => right != 0,
        _ => true,
    };
    is_defined.then_some(bits)
}

pub(crate) fn test(function: &Function, test: Test) -> Option<bool> {
    let (left, right) = (function.values[test.left], function.values[test.right]);
    let (left, right) = match (left.kind, right.kind) {
        _ if left.ty.is_float() => return None,
        _ if test.left == test.right => (0, 0),
        (_, ValueKind::Constant(0)) if matches!(test.cond, Cond::LtU | Cond::GeU) => (0, 0),
        (ValueKind::Constant(left), ValueKind::Constant(right)) => (left, right),
        (_, ValueKind::Constant(0)) if left.non_null && matches!(test.cond, Cond::Eq | Cond::Ne | Cond::GtU) => (1, 0),
        _ => return None,
    };
    Some(test.cond.holds(Type::I64, left, right))
}
