//! The encoding of ECMA-335 partition III.

use super::{
    Arithmetic, CheckedArithmetic, Comparison, Element, Op, Prefixes, Relation, Shift, SwitchTargets, Variable,
};
use crate::Decline;
use crate::host::IlType::{self, F32, F64, I8, I16, I32, I64, Ref, U8, U16, U32, U64};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instruction<'il> {
    pub op: Op<'il>,
    pub prefixes: Prefixes,
    /// The offset of the following instruction.
    pub next: u32,
}

/// Decodes the instruction at `offset`, with its prefixes.
pub(crate) fn decode(il: &[u8], offset: u32) -> Result<Instruction<'_>, Decline> {
    let mut reader = Reader { il, at: offset as usize };
    let mut prefixes = Prefixes::default();
    match read_op(&mut reader, &mut prefixes) {
        Ok(op) if !prefixes.suit(op) => Err(Decline::invalid("a prefix does not suit its instruction")),
        Ok(op) => Ok(Instruction { op, prefixes, next: reader.at as u32 }),
        Err(Malformed::Truncated) => Err(Decline::invalid("the code runs past the end of the method")),
        Err(Malformed::UnknownOpcode) => Err(Decline::invalid("unknown opcode")),
    }
}

enum Malformed {
    Truncated,
    UnknownOpcode,
}

struct Reader<'il> {
    il: &'il [u8],
    at: usize,
}

impl<'il> Reader<'il> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let bytes = self.il.get(self.at..).and_then(<[u8]>::first_chunk).ok_or(Malformed::Truncated)?;
        self.at += N;
        Ok(*bytes)
    }

    fn u8(&mut self) -> Result<u8, Malformed> {
        self.bytes().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16, Malformed> {
        self.bytes().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32, Malformed> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn target(&mut self, short: bool) -> Result<u32, Malformed> {
        let distance = if short { i32::from(self.u8()? as i8) } else { self.u32()? as i32 };
        Ok((self.at as u32).wrapping_add_signed(distance))
    }

    fn switch_targets(&mut self) -> Result<SwitchTargets<'il>, Malformed> {
        let count = self.u32()? as usize;
        let distances = self.il[self.at..].as_chunks().0.get(..count).ok_or(Malformed::Truncated)?;
        self.at += count * 4;
        Ok(SwitchTargets { distances, next: self.at as u32 })
    }
}

const LOADED: [IlType; 11] = [I8, U8, I16, U16, I32, U32, I64, I64, F32, F64, Ref];

const fn comparison(relation: Relation, unsigned: bool) -> Comparison {
    Comparison { relation, unsigned }
}

const BRANCH_COMPARISONS: [Comparison; 10] = [
    comparison(Relation::Equal, false),
    comparison(Relation::GreaterOrEqual, false),
    comparison(Relation::Greater, false),
    comparison(Relation::LessOrEqual, false),
    comparison(Relation::Less, false),
    comparison(Relation::NotEqual, true),
    comparison(Relation::GreaterOrEqual, true),
    comparison(Relation::Greater, true),
    comparison(Relation::LessOrEqual, true),
    comparison(Relation::Less, true),
];

const ARITHMETIC: [Arithmetic; 10] = [
    Arithmetic::Add,
    Arithmetic::Subtract,
    Arithmetic::Multiply,
    Arithmetic::Divide,
    Arithmetic::DivideUnsigned,
    Arithmetic::Remainder,
    Arithmetic::RemainderUnsigned,
    Arithmetic::And,
    Arithmetic::Or,
    Arithmetic::Xor,
];

fn read_op<'il>(reader: &mut Reader<'il>, prefixes: &mut Prefixes) -> Result<Op<'il>, Malformed> {
    loop {
        let opcode = reader.u8()?;
        if opcode != 0xFE {
            return one_byte_op(opcode, reader);
        }
        match reader.u8()? {
            0x12 => prefixes.alignment = Some(reader.u8()?),
            // `no.` is only a permission.
            0x19 => _ = reader.u8()?,
            0x13 => prefixes.volatile = true,
            0x14 => prefixes.tail = true,
            0x16 => prefixes.constrained = Some(reader.u32()?),
            0x1E => prefixes.readonly = true,
            second => return two_byte_op(second, reader),
        }
    }
}

fn one_byte_op<'il>(opcode: u8, reader: &mut Reader<'il>) -> Result<Op<'il>, Malformed> {
    let past = |first: u8| usize::from(opcode - first);
    let checked = |to| Op::ConvertChecked { to, from_unsigned: false };
    Ok(match opcode {
        0x00 => Op::Nop,
        0x01 => Op::Break,
        0x02..=0x05 => Op::LoadVariable(Variable::Argument(past(0x02) as u16)),
        0x06..=0x09 => Op::LoadVariable(Variable::Local(past(0x06) as u16)),
        0x0A..=0x0D => Op::StoreVariable(Variable::Local(past(0x0A) as u16)),
        0x0E => Op::LoadVariable(Variable::Argument(reader.u8()?.into())),
        0x0F => Op::LoadVariableAddress(Variable::Argument(reader.u8()?.into())),
        0x10 => Op::StoreVariable(Variable::Argument(reader.u8()?.into())),
        0x11 => Op::LoadVariable(Variable::Local(reader.u8()?.into())),
        0x12 => Op::LoadVariableAddress(Variable::Local(reader.u8()?.into())),
        0x13 => Op::StoreVariable(Variable::Local(reader.u8()?.into())),
        0x14 => Op::LoadNull,
        0x15..=0x1E => Op::LoadI32(i32::from(opcode) - 0x16),
        0x1F => Op::LoadI32(i32::from(reader.u8()? as i8)),
        0x20 => Op::LoadI32(i32::from_le_bytes(reader.bytes()?)),
        0x21 => Op::LoadI64(i64::from_le_bytes(reader.bytes()?)),
        0x22 => Op::LoadF32(f32::from_le_bytes(reader.bytes()?)),
        0x23 => Op::LoadF64(f64::from_le_bytes(reader.bytes()?)),
        0x25 => Op::Duplicate,
        0x26 => Op::Pop,
        0x27 => Op::Jump(reader.u32()?),
        0x28 => Op::Call(reader.u32()?),
        0x29 => Op::CallIndirect(reader.u32()?),
        0x2A => Op::Return,
        0x2B..=0x44 => {
            let short = opcode < 0x38;
            let target = reader.target(short)?;
            match past(if short { 0x2B } else { 0x38 }) {
                0 => Op::Branch(target),
                1 => Op::BranchIf { truth: false, target },
                2 => Op::BranchIf { truth: true, target },
                index => Op::BranchCompare { comparison: BRANCH_COMPARISONS[index - 3], target },
            }
        }
        0x45 => Op::Switch(reader.switch_targets()?),
        0x46..=0x50 => Op::LoadIndirect(Element::Known(LOADED[past(0x46)])),
        0x51..=0x57 => Op::StoreIndirect(Element::Known([Ref, I8, I16, I32, I64, F32, F64][past(0x51)])),
        0x58..=0x61 => Op::Arithmetic(ARITHMETIC[past(0x58)]),
        0x62 => Op::Shift(Shift::Left),
        0x63 => Op::Shift(Shift::Right),
        0x64 => Op::Shift(Shift::RightUnsigned),
        0x65 => Op::Negate,
        0x66 => Op::Not,
        0x67..=0x6E => Op::Convert([I8, I16, I32, I64, F32, F64, U32, U64][past(0x67)]),
        0x6F => Op::CallVirtual(reader.u32()?),
        0x70 => Op::CopyObject(reader.u32()?),
        0x71 => Op::LoadIndirect(Element::Named(reader.u32()?)),
        0x72 => Op::LoadString(reader.u32()?),
        0x73 => Op::NewObject(reader.u32()?),
        0x74 => Op::CastClass(reader.u32()?),
        0x75 => Op::IsInstance(reader.u32()?),
        0x76 => Op::ConvertUnsignedToFloat,
        0x79 => Op::Unbox(reader.u32()?),
        0x7A => Op::Throw,
        0x7B => Op::LoadField(reader.u32()?),
        0x7C => Op::LoadFieldAddress(reader.u32()?),
        0x7D => Op::StoreField(reader.u32()?),
        0x7E => Op::LoadStatic(reader.u32()?),
        0x7F => Op::LoadStaticAddress(reader.u32()?),
        0x80 => Op::StoreStatic(reader.u32()?),
        0x81 => Op::StoreIndirect(Element::Named(reader.u32()?)),
        0x82..=0x8B => {
            Op::ConvertChecked { to: [I8, I16, I32, I64, U8, U16, U32, U64, I64, U64][past(0x82)], from_unsigned: true }
        }
        0x8C => Op::Box(reader.u32()?),
        0x8D => Op::NewArray(reader.u32()?),
        0x8E => Op::LoadLength,
        0x8F => Op::LoadElementAddress(reader.u32()?),
        0x90..=0x9A => Op::LoadElement(Element::Known(LOADED[past(0x90)])),
        0x9B..=0xA2 => Op::StoreElement(Element::Known([I64, I8, I16, I32, I64, F32, F64, Ref][past(0x9B)])),
        0xA3 => Op::LoadElement(Element::Named(reader.u32()?)),
        0xA4 => Op::StoreElement(Element::Named(reader.u32()?)),
        0xA5 => Op::UnboxAny(reader.u32()?),
        0xB3..=0xBA => checked([I8, U8, I16, U16, I32, U32, I64, U64][past(0xB3)]),
        0xC2 => Op::TypedReferenceValue(reader.u32()?),
        0xC3 => Op::CheckFinite,
        0xC6 => Op::MakeTypedReference(reader.u32()?),
        0xD0 => Op::LoadToken(reader.u32()?),
        0xD1 => Op::Convert(U16),
        0xD2 => Op::Convert(U8),
        0xD3 => Op::Convert(I64),
        0xD4 => checked(I64),
        0xD5 => checked(U64),
        0xD6..=0xDB => Op::Checked {
            op: [CheckedArithmetic::Add, CheckedArithmetic::Multiply, CheckedArithmetic::Subtract][past(0xD6) / 2],
            unsigned: opcode & 1 == 1,
        },
        0xDC => Op::EndFinally,
        0xDD => Op::Leave(reader.target(false)?),
        0xDE => Op::Leave(reader.target(true)?),
        0xDF => Op::StoreIndirect(Element::Known(I64)),
        0xE0 => Op::Convert(U64),
        _ => return Err(Malformed::UnknownOpcode),
    })
}

fn two_byte_op<'il>(second: u8, reader: &mut Reader<'il>) -> Result<Op<'il>, Malformed> {
    Ok(match second {
        0x00 => Op::ArgumentList,
        0x01 => Op::Compare(comparison(Relation::Equal, false)),
        0x02 | 0x03 => Op::Compare(comparison(Relation::Greater, second == 0x03)),
        0x04 | 0x05 => Op::Compare(comparison(Relation::Less, second == 0x05)),
        0x06 => Op::LoadFunction(reader.u32()?),
        0x07 => Op::LoadVirtualFunction(reader.u32()?),
        0x09 => Op::LoadVariable(Variable::Argument(reader.u16()?)),
        0x0A => Op::LoadVariableAddress(Variable::Argument(reader.u16()?)),
        0x0B => Op::StoreVariable(Variable::Argument(reader.u16()?)),
        0x0C => Op::LoadVariable(Variable::Local(reader.u16()?)),
        0x0D => Op::LoadVariableAddress(Variable::Local(reader.u16()?)),
        0x0E => Op::StoreVariable(Variable::Local(reader.u16()?)),
        0x0F => Op::LocalAlloc,
        0x11 => Op::EndFilter,
        0x15 => Op::InitObject(reader.u32()?),
        0x17 => Op::CopyBlock,
        0x18 => Op::InitBlock,
        0x1A => Op::Rethrow,
        0x1C => Op::SizeOf(reader.u32()?),
        0x1D => Op::TypedReferenceType,
        _ => return Err(Malformed::UnknownOpcode),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_belong_to_their_instruction() {
        let instruction = decode(&[0xFE, 0x14, 0xFE, 0x16, 1, 0, 0, 2, 0x6F, 7, 0, 0, 6], 0).unwrap();
        assert_eq!(instruction.op, Op::CallVirtual(0x0600_0007));
        assert_eq!(instruction.prefixes, Prefixes { constrained: Some(0x0200_0001), tail: true, ..Default::default() });
        assert_eq!(instruction.next, 13);
    }

    #[test]
    fn targets_are_relative_to_the_next_instruction() {
        assert_eq!(decode(&[0, 0x2D, 0xFD], 1).unwrap().op, Op::BranchIf { truth: true, target: 0 });
        let il = [0x45, 2, 0, 0, 0, 3, 0, 0, 0, 0xF3, 0xFF, 0xFF, 0xFF];
        let Op::Switch(targets) = decode(&il, 0).unwrap().op else { panic!("not a switch") };
        assert_eq!(targets.iter().collect::<Vec<_>>(), [16, 0]);
    }

    #[test]
    fn malformed_code_is_refused() {
        for il in [&[0x20, 1, 2][..], &[0xFE], &[0xFE, 0x13], &[0x24], &[0x45, 0xFF, 0xFF, 0xFF, 0xFF, 0], &[]] {
            assert!(decode(il, 0).is_err(), "{il:?}");
        }
    }
}
