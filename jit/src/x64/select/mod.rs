//! Instruction selection for x86-64.

mod atomics;
mod conditions;
mod floats;
mod integers;

use ir::{Access, Function, Op, Test, Value};
use lsra::VReg;

use super::X64;
use super::inst::{self, Source};
use crate::Decline;
use crate::backend::builder::{read, read_anywhere};
use crate::backend::select::{self, Operands, Select, memory};

type Selector<'a> = select::Selector<'a, X64>;

impl Select for X64 {
    fn can_put_off(_: &Function, op: &Op) -> bool {
        matches!(op, Op::Load(_, _, memory) if !memory.volatile)
    }

    fn operation(s: &mut Selector, op: &Op, dst: Option<Value>) -> Result<(), Decline> {
        let is_float = |value: Value| s.function.type_of(value).is_float();
        match (op, dst) {
            (&Op::Unary(op, value), Some(dst)) if is_float(dst) || is_float(value) => floats::unary(s, op, dst, value),
            (&Op::Unary(op, value), Some(dst)) => integers::unary(s, op, dst, value),
            (&Op::Binary(op, left, right), Some(dst)) if is_float(dst) => floats::binary(s, op, dst, left, right),
            (&Op::Binary(op, left, right), Some(dst)) => integers::binary(s, op, dst, left, right),
            (&Op::Checked(op, left, right), dst) => integers::checked(s, op, dst, left, right)?,
            (&Op::Compare(test), Some(dst)) => conditions::compare(s, dst, test),
            (&Op::Select(test, then, otherwise), Some(dst)) => conditions::select(s, dst, test, then, otherwise),
            (&Op::Check(test, fault), _) => conditions::check(s, test, fault)?,
            // Every load acquires, and every store releases.
            (&Op::Load(access, address, memory), dst) => {
                let to = s.destination(dst, access.value_type());
                s.load(to, access, address, memory.may_fault);
            }
            (&Op::Store(access, address, value, memory), _) => {
                memory::store(s, access, address, value, memory.may_fault)?
            }
            (&Op::Atomic { op, address, value }, dst) => atomics::atomic(s, op, dst, address, value),
            (&Op::CompareExchange { address, expected, value }, dst) => {
                atomics::compare_exchange(s, dst, address, expected, value)
            }
            (Op::Fence, _) => atomics::fence(s),
            _ => unreachable!("{op:?} is out of place"),
        }
        Ok(())
    }

    fn branch(s: &mut Selector, test: Test, then: u32, otherwise: u32) {
        conditions::branch(s, test, then, otherwise);
    }

    fn narrow(s: &mut Selector, to: VReg, from: VReg) {
        integers::narrow(s, to, from);
    }
}

impl Selector<'_> {
    fn constant(&mut self, bits: u64, size: u32) -> Source {
        Source::Memory(self.data(bits, size))
    }

    /// The memory operand of the load that was put off, if that gives `value` and `accepts` its width.
    fn folded(
        &mut self,
        value: Value,
        accepts: impl FnOnce(Access) -> bool,
        operands: &mut Operands,
    ) -> Option<Source> {
        let (address, memory) = self.take_pending(value, |op| match *op {
            Op::Load(access, address, memory) if accepts(access) => Some((address, memory)),
            _ => None,
        })?;
        operands.faults = memory.may_fault;
        Some(Source::Memory(self.memory(address, operands)))
    }

    /// A register or memory, whichever the value is in.
    fn source(&mut self, value: Value, operands: &mut Operands) -> Source {
        match self.function.constant_of(value) {
            Some(bits) if self.function.type_of(value).is_float() => self.constant(bits as u64, 8),
            _ => self.folded(value, |access| access.bytes() >= 4, operands).unwrap_or_else(|| {
                let vreg = self.register(value);
                Source::Operand(operands.add(if self.function.is_variable(value) {
                    read_anywhere(vreg)
                } else {
                    read(vreg)
                }))
            }),
        }
    }

    fn source_or_immediate(&mut self, value: Value, operands: &mut Operands) -> inst::Value {
        self.immediate(value).map_or_else(|| inst::Value::At(self.source(value, operands)), inst::Value::Immediate)
    }
}
