//! Instruction selection for AArch64.

mod conditions;
mod floats;
mod integers;
mod ordering;

use ir::{BinaryOp, Function, Op, Test, Type, Value};
use lsra::VReg;

use super::A64;
use super::forms::{self, Alu, FIELDS, Word};
use super::inst::{Inst, Own};
use super::registers::ZR;
use crate::Decline;
use crate::backend::builder::{read, write};
use crate::backend::select::{self, Operands, Select};

type Selector<'a> = select::Selector<'a, A64>;

/// `None` is the zero register.
type Input = Option<VReg>;

impl Select for A64 {
    fn can_put_off(function: &Function, op: &Op) -> bool {
        match *op {
            Op::Binary(BinaryOp::Mul | BinaryOp::And, left, _) => !function.type_of(left).is_float(),
            _ => integers::as_shift(function, op).is_some(),
        }
    }

    fn operation(s: &mut Selector, op: &Op, dst: Option<Value>) -> Result<(), Decline> {
        let is_float = |value: Value| s.function.type_of(value).is_float();
        match (op, dst) {
            (&Op::Unary(op, value), Some(dst)) if is_float(dst) || is_float(value) => floats::unary(s, op, dst, value),
            (&Op::Unary(op, value), Some(dst)) => integers::unary(s, op, dst, value),
            (&Op::Binary(op, left, right), Some(dst)) if is_float(dst) => floats::binary(s, op, dst, [left, right]),
            (&Op::Binary(op, left, right), Some(dst)) => integers::binary(s, op, dst, left, right),
            (&Op::Checked(op, left, right), dst) => integers::checked(s, op, dst, left, right)?,
            (&Op::Compare(test), Some(dst)) => conditions::compare(s, dst, test),
            (&Op::Select(test, then, otherwise), Some(dst)) => conditions::select(s, dst, test, [then, otherwise]),
            (&Op::Check(test, fault), _) => {
                let (holds, operands) = conditions::condition(s, test);
                s.trap(holds.negated(), operands.as_slice(), fault)?;
            }
            (&Op::Load(access, address, memory), dst) => ordering::load(s, dst, access, address, memory.may_fault),
            (&Op::Store(access, address, value, memory), _) => {
                ordering::store(s, access, address, value, memory.may_fault)?
            }
            (&Op::Atomic { op, address, value }, dst) => {
                ordering::atomic(s, dst, address, &[value], |wide| Own::Atomic { op, wide });
            }
            (&Op::CompareExchange { address, expected, value }, dst) => {
                ordering::atomic(s, dst, address, &[value, expected], |wide| Own::CompareExchange { wide });
            }
            (Op::Fence, _) => s.op(forms::FULL_FENCE, None, &[]),
            _ => unreachable!("{op:?} is out of place"),
        }
        Ok(())
    }

    fn branch(s: &mut Selector, test: Test, then: u32, otherwise: u32) {
        let (condition, operands) = conditions::condition(s, test);
        s.out.push(Inst::Branch { condition, then, otherwise, exception: None }, operands.as_slice());
    }

    fn narrow(s: &mut Selector, to: VReg, from: VReg) {
        s.op(Alu::Orr.registers(false), Some(to), &[None, Some(from)]);
    }

    /// What takes two instructions at most, as a load would.
    fn makes_float(ty: Type, bits: i64) -> bool {
        bits != 0 && bits.trailing_zeros() + 16 >= 8 * ty.bytes()
    }
}

impl Selector<'_> {
    /// With no `result`, the word has that field filled in already.
    fn op(&mut self, mut word: Word, result: Option<VReg>, inputs: &[Input]) {
        let (mut operands, mut fields) = (Operands::of(result.map(write).as_slice()), [FIELDS[0]; 4]);
        for (&input, &bit) in inputs.iter().zip(&FIELDS[1..]) {
            match input {
                Some(vreg) => fields[usize::from(operands.add(read(vreg)))] = bit,
                None => word = word.with(ZR.number().into(), bit),
            }
        }
        self.push(Inst::Own(Own::Plain { word, fields }), &operands);
    }

    /// Like [`Self::op`], into a new temporary.
    fn compute(&mut self, ty: Type, word: Word, inputs: &[Input]) -> VReg {
        let result = self.out.temporary(ty);
        self.op(word, Some(result), inputs);
        result
    }

    /// Of an integer or a pointer.
    fn input(&mut self, value: Value) -> Input {
        (self.function.constant_of(value) != Some(0)).then(|| self.register(value))
    }
}
