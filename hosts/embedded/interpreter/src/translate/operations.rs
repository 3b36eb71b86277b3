//! Chooses the instructions for each operation. One that takes several writes its result in the last.

use ir::{BinaryOp, Cond, Op, Place, Test, Type, UnaryOp};

use super::writer::Writer;
use super::{calls, memory};
use crate::code::{Inst, Operands, Word};

pub(super) fn translate(writer: &mut Writer, inst: &ir::Inst) {
    let function = writer.function;
    let to = inst.dst.map_or(Word::SCRATCH[0], |dst| writer.word(dst));
    let ty = inst.dst.map_or(Type::I64, |dst| function.type_of(dst));
    let last = match inst.op {
        Op::Copy(value) => Inst::Copy(to, writer.word(value)),
        Op::Unary(op, value) => unary(op, function.type_of(value), ty, to, writer.word(value)),
        Op::Binary(op, left, right) => binary(op, ty, writer.operands(to, left, right)),
        Op::Checked(op, left, right) => {
            let operands = writer.operands(to, left, right);
            return writer.push_stop(Inst::Checked(op, function.type_of(left), operands));
        }
        Op::Compare(test) => return compare(writer, to, test),
        Op::Select(test, then, otherwise) => {
            compare(writer, Word::SCRATCH[0], test);
            Inst::Select(writer.operands(to, then, otherwise))
        }
        Op::Check(test, fault) => {
            let (ty, left, right) = (function.type_of(test.left), writer.word(test.left), writer.word(test.right));
            return writer.push_stop(match test.cond {
                Cond::LtU if !ty.is_float() => Inst::CheckBelow(fault, left, right),
                cond => Inst::Check(cond, ty, fault, left, right),
            });
        }
        Op::NullCheck(address) => return memory::null_check(writer, address),
        Op::AddressOf(address) => Inst::AddOffset(memory::at(writer, to, address, Word::SCRATCH[0])),
        Op::Load(access, address, flags) => return memory::load(writer, to, access, address, flags),
        Op::Store(access, address, value, flags) => return memory::store(writer, access, address, value, flags),
        Op::CopyBlock { to, from, layout } => return memory::copy_block(writer, to, from, layout),
        Op::ZeroBlock { to, layout } => return memory::zero_block(writer, to, layout),
        Op::Atomic { op, address, value } => {
            Inst::Atomic(op, function.type_of(value), writer.operands(to, address, value))
        }
        Op::CompareExchange { address, expected, value } => {
            let expected = writer.word(expected);
            writer.push(Inst::Copy(Word::SCRATCH[0], expected));
            Inst::CompareExchange(function.type_of(value), writer.operands(to, address, value))
        }
        Op::Fence => Inst::Fence,
        Op::StackAlloc { bytes, zeroed } => {
            let bytes = writer.word(bytes);
            return writer.push_stop(Inst::StackAlloc(zeroed, to, bytes));
        }
        Op::Call(ref call) => {
            calls::call(writer, call);
            if inst.dst.is_none() {
                return;
            }
            calls::result(ty, to, if ty.is_float() { Place::Float(0) } else { Place::Integer(0) })
        }
        Op::CallResult(place) => calls::result(ty, to, place),
        Op::ExceptionObject => calls::parameter(ty, to, Place::Integer(0)),
        Op::KeepAlive(_) => return,
        Op::Incoming(_) | Op::Param(_) | Op::StructParam(..) | Op::Define(..) | Op::Reload(_) | Op::Bump { .. } => {
            unreachable!("{:?} is out of place", inst.op)
        }
    };
    writer.push(last);
}

pub(super) fn compare(writer: &mut Writer, to: Word, test: Test) {
    let operands = writer.operands(to, test.left, test.right);
    writer.push(Inst::Compare(test.cond, writer.function.type_of(test.left), operands));
}

fn unary(op: UnaryOp, from_type: Type, to_type: Type, to: Word, from: Word) -> Inst {
    match op {
        UnaryOp::SignExtend32 | UnaryOp::Retype => Inst::Copy(to, from),
        UnaryOp::Truncate => Inst::Truncate(to, from),
        UnaryOp::ZeroExtend32 => Inst::ZeroExtend(to, from),
        _ => Inst::Unary(op, from_type, to_type, to, from),
    }
}

fn binary(op: BinaryOp, ty: Type, operands: Operands) -> Inst {
    let inst = match (op, if ty.is_gc() { Type::I64 } else { ty }) {
        (BinaryOp::Add, Type::I32) => Inst::Add32,
        (BinaryOp::Add, Type::I64) => Inst::Add64,
        (BinaryOp::Add, Type::F64) => Inst::AddDouble,
        (BinaryOp::Sub, Type::I32) => Inst::Sub32,
        (BinaryOp::Sub, Type::I64) => Inst::Sub64,
        (BinaryOp::Sub, Type::F64) => Inst::SubDouble,
        (BinaryOp::Mul, Type::I32) => Inst::Mul32,
        (BinaryOp::Mul, Type::I64) => Inst::Mul64,
        (BinaryOp::Mul, Type::F64) => Inst::MulDouble,
        (BinaryOp::And, _) => Inst::And,
        (BinaryOp::Or, _) => Inst::Or,
        (BinaryOp::Xor, _) => Inst::Xor,
        (BinaryOp::ShiftLeft, Type::I32) => Inst::ShiftLeft32,
        (BinaryOp::ShiftRight, Type::I32) => Inst::ShiftRight32,
        (BinaryOp::ShiftRightUnsigned, Type::I32) => Inst::ShiftRightUnsigned32,
        _ => return Inst::Binary(op, ty, operands),
    };
    inst(operands)
}
