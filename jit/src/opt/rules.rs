//! Algebra: what an operation can be replaced with, given the operations that define its operands.

use cranelift_entity::EntityRef;
use ir::{Access, Address, Alias, BinaryOp, Cond, Function, Op, Test, Type, UnaryOp, Value, ValueKind};

use crate::fold;
use crate::host::object::NULL_GUARD_BYTES;

/// The operation that defines each variable, where that is one that the rules look into.
pub(super) struct Definitions(Vec<Option<Op>>);

impl Definitions {
    pub fn new(function: &Function) -> Self {
        Self(vec![None; function.values.len()])
    }

    pub fn note(&mut self, value: Value, op: &Op) {
        if matches!(
            op,
            Op::Copy(_)
                | Op::Unary(..)
                | Op::Binary(..)
                | Op::Checked(..)
                | Op::Compare(_)
                | Op::AddressOf(_)
                | Op::Load(..)
        ) {
            self.0[value.index()] = Some(op.clone());
        }
    }

    pub fn of(&self, value: Value) -> Option<&Op> {
        self.0.get(value.index())?.as_ref()
    }

    /// The operand and the constant, if the value is `operand op constant`.
    pub fn with_constant(&self, function: &Function, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
        match *self.of(value)? {
            Op::Binary(found, left, right) if found == op => Some((left, function.constant_of(right)?)),
            _ => None,
        }
    }
}

/// Rewrites an operation whose result has type `ty`. One that needs no computing becomes a copy.
pub(super) fn simplify(function: &mut Function, defs: &Definitions, op: &mut Op, ty: Option<Type>) {
    let simpler = match (&mut *op, ty) {
        (&mut Op::Unary(op, value), Some(ty)) => unary(function, defs, op, value, ty),
        (Op::Binary(op, left, right), Some(ty)) => {
            if op.is_commutative() && !ty.is_float() && function.constant_of(*left).is_some() {
                std::mem::swap(left, right);
            }
            binary(function, defs, *op, (*left, *right), ty)
        }
        (Op::Compare(test) | Op::Check(test, _), _) => {
            *test = self::test(function, defs, *test);
            None
        }
        (Op::AddressOf(at), Some(_)) => {
            *at = address(function, defs, *at, false);
            match function.slot_of(*at).filter(|_| at.index.is_none()) {
                Some((slot, offset)) => Some(Op::Copy(function.slot_address(slot, offset))),
                None => (*at == Address::new(at.base, 0)).then_some(Op::Copy(at.base)),
            }
        }
        (Op::Load(_, at, memory) | Op::Store(_, at, _, memory), _) => {
            let folded = address(function, defs, *at, memory.may_fault);
            // The class of a field goes by its offset from the object.
            if memory.alias != Alias::Field || folded.offset == at.offset {
                *at = folded;
            }
            None
        }
        (Op::CopyBlock { to, from, .. }, _) => {
            (*to, *from) = (address(function, defs, *to, false), address(function, defs, *from, false));
            None
        }
        (Op::ZeroBlock { to, .. }, _) => {
            *to = address(function, defs, *to, false);
            None
        }
        _ => None,
    };
    let fits = |simpler: &Op| !matches!((simpler, ty), (&Op::Copy(value), Some(ty)) if !function.fits(value, ty));
    if let Some(simpler) = simpler.filter(fits) {
        *op = simpler;
    }
}

fn unary(function: &mut Function, defs: &Definitions, op: UnaryOp, value: Value, ty: Type) -> Option<Op> {
    use UnaryOp::*;
    if let Some(bits) = function.constant_of(value).and_then(|bits| fold::unary(op, function.type_of(value), ty, bits))
    {
        return Some(Op::Copy(function.constant(ty, bits)));
    }
    let narrowed = match defs.of(value) {
        Some(&Op::Load(access, ..)) => UnaryOp::narrowing(access),
        Some(&Op::Unary(op @ (SignExtend8 | ZeroExtend8 | SignExtend16 | ZeroExtend16), _)) => Some(op),
        Some(Op::Compare(_)) => {
            Some(op).filter(|op| matches!(op, SignExtend8 | ZeroExtend8 | SignExtend16 | ZeroExtend16))
        }
        _ => None,
    };
    Some(match (op, defs.of(value)) {
        _ if narrowed == Some(op) => Op::Copy(value),
        (SignExtend16 | ZeroExtend16, _) if narrowed == Some(ZeroExtend8) => Op::Copy(value),
        (Retype, _) if !function.is_variable(value) => Op::Copy(value),
        (Truncate, Some(&Op::Unary(SignExtend32 | ZeroExtend32, narrow))) => Op::Copy(narrow),
        (Bitcast, Some(&Op::Unary(Bitcast, original))) => Op::Copy(original),
        (SignExtend32, Some(&Op::Load(access, _, memory)))
            if memory.alias == Alias::Length || matches!(access, Access::U8 | Access::U16) =>
        {
            Op::Unary(ZeroExtend32, value)
        }
        _ => return None,
    })
}

fn binary(
    function: &mut Function,
    defs: &Definitions,
    op: BinaryOp,
    (left, right): (Value, Value),
    ty: Type,
) -> Option<Op> {
    use BinaryOp::*;
    let bits = 8 * i64::from(ty.bytes());
    let Some(constant) = function.constant_of(right) else {
        return match op {
            Sub | Xor if left == right && !ty.is_float() => Some(Op::Copy(function.constant(ty, 0))),
            // The instruction takes its count modulo the width anyway.
            _ if op.is_shift() => defs
                .with_constant(function, right, And)
                .filter(|(_, mask)| mask & (bits - 1) == bits - 1)
                .map(|(count, _)| Op::Binary(op, left, count)),
            Or => {
                let rotation = |high, low| {
                    defs.with_constant(function, high, ShiftLeft).zip(defs.with_constant(
                        function,
                        low,
                        ShiftRightUnsigned,
                    ))
                };
                let ((value, count), (same, rest)) = rotation(left, right).or(rotation(right, left))?;
                (value == same && count + rest == bits && (1..bits).contains(&count))
                    .then(|| Op::Binary(RotateLeft, value, function.constant(Type::I32, count)))
            }
            _ => None,
        };
    };
    if let Some(folded) = function.constant_of(left).and_then(|left| fold::binary(op, ty, left, constant)) {
        return Some(Op::Copy(function.constant(ty, folded)));
    }
    let integer = if ty == Type::I32 { ty } else { Type::I64 };
    Some(match (op, constant) {
        _ if ty.is_float() => return None,
        (Add | Sub | Or | Xor, 0) | (Mul | Div | DivUnsigned, 1) | (And, -1) => Op::Copy(left),
        (_, 0) if op.is_shift() => Op::Copy(left),
        (Mul | And, 0) | (Rem | RemUnsigned, 1) => Op::Copy(function.constant(ty, 0)),
        (Mul, 2..) if constant.count_ones() == 1 => {
            Op::Binary(ShiftLeft, left, function.constant(Type::I32, constant.ilog2().into()))
        }
        (And, 0xFF) if ty == Type::I32 => Op::Unary(UnaryOp::ZeroExtend8, left),
        (Sub, _) => {
            let negated = function.constant(integer, constant.wrapping_neg());
            binary(function, defs, Add, (left, negated), ty).unwrap_or(Op::Binary(Add, left, negated))
        }
        (Add, _) if let ValueKind::SlotAddress(slot, offset) = function.values[left].kind => {
            Op::Copy(function.slot_address(slot, offset.checked_add(constant.try_into().ok()?)?))
        }
        (Xor, 1) if let Some(&Op::Compare(test)) = defs.of(left) => Op::Compare(negated(function, test)),
        _ => return None,
    })
}

pub(super) fn negated(function: &Function, test: Test) -> Test {
    Test { cond: test.cond.negated(function.type_of(test.left).is_float()), ..test }
}

pub(super) fn test(function: &Function, defs: &Definitions, mut test: Test) -> Test {
    if function.constant_of(test.left).is_some() {
        test = test.swapped();
    }
    match (test.cond, function.constant_of(test.right), defs.of(test.left)) {
        _ if function.type_of(test.left).is_float() => test,
        (Cond::Ne | Cond::GtU, Some(0), Some(&Op::Compare(inner))) | (Cond::Eq, Some(1), Some(&Op::Compare(inner))) => {
            inner
        }
        (Cond::Eq, Some(0), Some(&Op::Compare(inner))) | (Cond::Ne, Some(1), Some(&Op::Compare(inner))) => {
            negated(function, inner)
        }
        (Cond::GtU, Some(0), _) => Test { cond: Cond::Ne, ..test },
        (Cond::LeU, Some(0), _) => Test { cond: Cond::Eq, ..test },
        (
            Cond::LtU | Cond::LeU | Cond::GtU | Cond::GeU | Cond::Eq | Cond::Ne,
            _,
            Some(&Op::Unary(UnaryOp::ZeroExtend32, left)),
        ) if let Some(&Op::Unary(UnaryOp::ZeroExtend32, right)) = defs.of(test.right) => Test { left, right, ..test },
        _ => test,
    }
}

/// Takes the arithmetic on a base and an index into the address. An access that can fault stays the null check of its base.
fn address(function: &Function, defs: &Definitions, at: Address, may_fault: bool) -> Address {
    let outer = match defs.of(at.base) {
        Some(&Op::AddressOf(inner)) => Some(inner),
        Some(&Op::Binary(BinaryOp::Add, base, other)) => match function.constant_of(other) {
            Some(offset) => offset.try_into().ok().map(|offset| Address::new(base, offset)),
            None if function.type_of(other) == Type::I64 => Some(Address::indexed(base, other, 1, 0)),
            None => None,
        },
        _ => None,
    };
    let merged = outer.filter(|inner| inner.index.is_none() || at.index.is_none()).and_then(|inner| {
        let indexed = if inner.index.is_some() { inner } else { at };
        Some(Address { base: inner.base, offset: inner.offset.checked_add(at.offset)?, ..indexed })
    });
    // An unsigned index cannot lead from a valid base to the guard page.
    let faults_only_for_base = |merged: &Address| {
        merged.index.is_none_or(|index| function.type_of(index) == Type::I32)
            && (0..NULL_GUARD_BYTES as i32).contains(&merged.offset)
    };
    let merged = merged.map(|merged| scaled(function, defs, merged));
    merged.filter(|merged| !may_fault || faults_only_for_base(merged)).unwrap_or_else(|| scaled(function, defs, at))
}

fn scaled(function: &Function, defs: &Definitions, mut at: Address) -> Address {
    if let Some(index) = at.index.filter(|&index| function.type_of(index) == Type::I64)
        && let Some((unscaled, shift @ 1..=3)) = defs.with_constant(function, index, BinaryOp::ShiftLeft)
        && at.scale == 1
        && function.type_of(unscaled) == Type::I64
    {
        (at.index, at.scale) = (Some(unscaled), 1 << shift);
    }
    if let Some(&Op::Unary(UnaryOp::ZeroExtend32, narrow)) = at.index.and_then(|index| defs.of(index)) {
        at.index = Some(narrow);
    }
    at
}
