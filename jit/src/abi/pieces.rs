//! Moves parts of a struct between memory and registers.

use std::ops::Range;

use ir::{Access, Address, BinaryOp, Field, Layout, LayoutId, Type, UnaryOp, Value};
use smallvec::SmallVec;

use super::Piece;
use crate::writer::Writer;

type Fields = SmallVec<[Field; 4]>;

/// Past this many fields, moving them one by one costs more than promotion gains.
const MAX_FIELDS: usize = 4;

/// The fields in a range, if they are few, distinct, and all the data that is there.
pub(super) fn few_fields(layout: &Layout, range: Range<u32>) -> Option<Fields> {
    let inside = layout.fields.iter().copied().filter(|field| field.end() > range.start && field.offset < range.end);
    let fields: Fields = inside.take(MAX_FIELDS + 1).collect();
    let are_distinct = fields.windows(2).all(|pair| pair[0].end() <= pair[1].offset);
    let are_inside = fields.iter().all(|field| field.offset >= range.start && field.end() <= range.end);
    (!layout.opaque && (1..=MAX_FIELDS).contains(&fields.len()) && are_distinct && are_inside).then_some(fields)
}

/// The widest accesses that cover a range exactly, with each reference as what it is.
pub(crate) fn chunks(layout: &Layout, range: Range<u32>) -> impl Iterator<Item = Field> + '_ {
    let mut offset = range.start;
    std::iter::from_fn(move || {
        let plain = [Access::I64, Access::I32, Access::U16, Access::U8]
            .into_iter()
            .find(|access| offset + access.bytes() <= range.end)?;
        let chunk = layout.gc_fields().find(|field| field.offset == offset).unwrap_or(Field { offset, access: plain });
        offset = chunk.end();
        Some(chunk)
    })
}

pub(super) fn fields_in_word(layout: &Layout, offset: u32) -> impl Iterator<Item = &Field> {
    layout.fields.iter().filter(move |field| (offset..offset + 8).contains(&field.offset))
}

/// The type of an integer register that holds up to 8 bytes of a struct.
pub(super) fn word_type(layout: &Layout, offset: u32, bytes: u32) -> Type {
    let is_narrow =
        bytes <= 4 || !layout.opaque && fields_in_word(layout, offset).all(|field| field.end() <= offset + 4);
    let reference = fields_in_word(layout, offset).map(|field| field.access.value_type()).find(|ty| ty.is_gc());
    reference.unwrap_or(if is_narrow { Type::I32 } else { Type::I64 })
}

fn parts(writer: &Writer, address: Value, layout: LayoutId, piece: Piece) -> Fields {
    let (layout, range) = (&writer.function.layouts[layout], piece.offset..piece.offset + piece.bytes);
    let is_promotable =
        |fields: &Fields| fields.len() == 1 || writer.function.slot_of(Address::new(address, 0)).is_some();
    match few_fields(layout, range.clone()).filter(is_promotable) {
        Some(fields) => fields,
        None if piece.bytes == piece.ty.bytes() => {
            [Field { offset: piece.offset, access: piece.ty.into() }].into_iter().collect()
        }
        None => chunks(layout, range).collect(),
    }
}

fn integer_like(ty: Type) -> Type {
    if ty.bytes() == 4 { Type::I32 } else { Type::I64 }
}

/// Changes a value's type, and keeps its low bits.
fn reinterpret(writer: &mut Writer, mut value: Value, to: Type) -> Value {
    let from = writer.function.type_of(value);
    if from == to {
        return value;
    }
    if from.is_float() {
        value = writer.unary(integer_like(from), UnaryOp::Bitcast, value);
    }
    if from.bytes() != to.bytes() {
        let resize = if from.bytes() == 4 { UnaryOp::ZeroExtend32 } else { UnaryOp::Truncate };
        value = writer.unary(integer_like(to), resize, value);
    }
    if to.is_float() { writer.unary(to, UnaryOp::Bitcast, value) } else { value }
}

pub(super) fn load(writer: &mut Writer, address: Value, layout: LayoutId, piece: Piece) -> Value {
    let parts = parts(writer, address, layout, piece);
    let mut combined: Option<Value> = None;
    for &part in &parts {
        let mut value = writer.load(part.access, Address::new(address, part.offset as i32));
        if parts.len() > 1 || part.offset != piece.offset {
            value = match part.access {
                Access::I8 => writer.unary(Type::I32, UnaryOp::ZeroExtend8, value),
                Access::I16 => writer.unary(Type::I32, UnaryOp::ZeroExtend16, value),
                _ => value,
            };
            value = reinterpret(writer, value, integer_like(piece.ty));
        }
        if part.offset != piece.offset {
            value = writer.with_constant(BinaryOp::ShiftLeft, value, i64::from(8 * (part.offset - piece.offset)));
        }
        combined = Some(combined.map_or(value, |low| writer.binary(BinaryOp::Or, low, value)));
    }
    reinterpret(writer, combined.expect("a piece is not empty"), piece.ty)
}

pub(super) fn store(writer: &mut Writer, address: Value, layout: LayoutId, piece: Piece, value: Value) {
    for part in parts(writer, address, layout, piece) {
        let mut bits = value;
        if part.offset != piece.offset {
            bits = reinterpret(writer, bits, integer_like(piece.ty));
            bits =
                writer.with_constant(BinaryOp::ShiftRightUnsigned, bits, i64::from(8 * (part.offset - piece.offset)));
        }
        let bits = reinterpret(writer, bits, part.access.value_type());
        writer.store(part.access, Address::new(address, part.offset as i32), bits);
    }
}
