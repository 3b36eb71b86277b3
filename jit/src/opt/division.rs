//! Divides by a constant with a multiplication and shifts, after Granlund and Montgomery.

use ir::{BinaryOp, Function, Inst, Op, Type, UnaryOp, Value};

use crate::writer::Writer;

pub(crate) fn reduce_divisions(function: &mut Function) {
    let divisor = |function: &Function, inst: &Inst| match inst.op {
        Op::Binary(op, _, right) if op.is_division() && !function.type_of(right).is_float() => {
            function.constant_of(right).filter(|&divisor| divisor > 1)
        }
        _ => None,
    };
    for block in function.blocks.keys() {
        if function.blocks[block].insts.iter().all(|inst| divisor(function, inst).is_none()) {
            continue;
        }
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut writer = Writer::new(function);
        for inst in insts {
            let (Some(divisor), Op::Binary(op, dividend, _)) = (divisor(writer.function, &inst), &inst.op) else {
                writer.insts.push(inst);
                continue;
            };
            writer.il_offset = inst.il_offset;
            let result = divide(&mut writer, *op, *dividend, divisor);
            writer.push(inst.dst, Op::Copy(result));
        }
        function.blocks[block].insts = writer.insts;
    }
}

fn divide(writer: &mut Writer, op: BinaryOp, dividend: Value, divisor: i64) -> Value {
    let is_power = divisor.count_ones() == 1;
    let quotient = match op {
        BinaryOp::RemUnsigned if is_power => return writer.with_constant(BinaryOp::And, dividend, divisor - 1),
        BinaryOp::DivUnsigned if is_power => {
            writer.with_constant(BinaryOp::ShiftRightUnsigned, dividend, divisor.ilog2().into())
        }
        BinaryOp::DivUnsigned | BinaryOp::RemUnsigned => unsigned_quotient(writer, dividend, divisor as u64),
        _ if is_power => {
            // Adding one less than the divisor to a negative dividend makes the shift round towards zero.
            let (bits, shift) = (8 * i64::from(writer.function.type_of(dividend).bytes()), i64::from(divisor.ilog2()));
            let sign = writer.with_constant(BinaryOp::ShiftRight, dividend, bits - 1);
            let bias = writer.with_constant(BinaryOp::ShiftRightUnsigned, sign, bits - shift);
            let biased = writer.binary(BinaryOp::Add, bias, dividend);
            writer.with_constant(BinaryOp::ShiftRight, biased, shift)
        }
        _ => signed_quotient(writer, dividend, divisor as u64),
    };
    if matches!(op, BinaryOp::Div | BinaryOp::DivUnsigned) {
        return quotient;
    }
    let product = match is_power {
        true => writer.with_constant(BinaryOp::ShiftLeft, quotient, divisor.ilog2().into()),
        false => writer.with_constant(BinaryOp::Mul, quotient, divisor),
    };
    writer.binary(BinaryOp::Sub, dividend, product)
}

/// The least shift, from `least` up, with its multiplier, for which `n * multiplier >> shift` is `n / divisor` for each
/// `n` of up to `precision` bits.
fn reciprocal(divisor: u64, precision: u32, least: u32) -> (u128, u32) {
    let candidate = |shift: u32| ((1u128 << shift).div_ceil(divisor.into()), shift);
    let is_exact = |&(multiplier, shift): &(u128, u32)| {
        multiplier * u128::from(divisor) - (1 << shift) <= 1 << (shift - precision)
    };
    (least..).map(candidate).find(is_exact).expect("the divisor's own bits more than the precision are enough")
}

fn unsigned_quotient(writer: &mut Writer, dividend: Value, divisor: u64) -> Value {
    if writer.function.type_of(dividend) == Type::I32 {
        let (wide, (multiplier, shift)) =
            (writer.unary(Type::I64, UnaryOp::ZeroExtend32, dividend), reciprocal(divisor, 32, 32));
        let quotient = if multiplier < 1 << 32 {
            let product = writer.with_constant(BinaryOp::Mul, wide, multiplier as i64);
            writer.with_constant(BinaryOp::ShiftRightUnsigned, product, shift.into())
        } else {
            writer.with_constant(BinaryOp::MulHighUnsigned, wide, (multiplier << (64 - shift)) as i64)
        };
        return writer.unary(Type::I32, UnaryOp::Truncate, quotient);
    }
    let (multiplier, shift) = reciprocal(divisor, 64, 64);
    let high = writer.with_constant(BinaryOp::MulHighUnsigned, dividend, multiplier as i64);
    if multiplier < 1 << 64 {
        return writer.with_constant(BinaryOp::ShiftRightUnsigned, high, i64::from(shift - 64));
    }
    // The multiplier's 65th bit adds the dividend once more, in a way that cannot overflow.
    let difference = writer.binary(BinaryOp::Sub, dividend, high);
    let half = writer.with_constant(BinaryOp::ShiftRightUnsigned, difference, 1);
    let mean = writer.binary(BinaryOp::Add, half, high);
    writer.with_constant(BinaryOp::ShiftRightUnsigned, mean, i64::from(shift - 65))
}

/// The product rounds down, so a negative dividend adds one.
fn signed_quotient(writer: &mut Writer, dividend: Value, divisor: u64) -> Value {
    let bits = 8 * writer.function.type_of(dividend).bytes();
    let (multiplier, shift) = reciprocal(divisor, bits - 1, bits);
    let floor = if bits == 32 {
        let wide = writer.unary(Type::I64, UnaryOp::SignExtend32, dividend);
        let product = writer.with_constant(BinaryOp::Mul, wide, multiplier as i64);
        let floor = writer.with_constant(BinaryOp::ShiftRight, product, shift.into());
        writer.unary(Type::I32, UnaryOp::Truncate, floor)
    } else {
        let mut high = writer.with_constant(BinaryOp::MulHigh, dividend, multiplier as i64);
        if (multiplier as i64) < 0 {
            high = writer.binary(BinaryOp::Add, high, dividend);
        }
        writer.with_constant(BinaryOp::ShiftRight, high, i64::from(shift - 64))
    };
    let is_negative = writer.with_constant(BinaryOp::ShiftRightUnsigned, dividend, i64::from(bits - 1));
    writer.binary(BinaryOp::Add, floor, is_negative)
}
