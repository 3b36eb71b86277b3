//! Addresses, loads, stores and block moves.

use ir::{Access, Address, Cond, Fault, Layout, LayoutId, Memory, Op, Test, Type, Value};

use super::writer::Writer;
use crate::code::{At, Bytes, Element, Inst, Operands, Stride, Word};

/// Reduces an address to a base and an offset, with the help of `scratch`.
pub(super) fn at(writer: &mut Writer, value: Word, address: Address, scratch: Word) -> At {
    let in_slot = writer.function.slot_of(address).map(|(slot, offset)| writer.words.slot_offset(slot, offset));
    let (base, offset) = match in_slot.and_then(|offset| i32::try_from(offset).ok()) {
        Some(offset) => (Word::FRAME, offset),
        None => (writer.word(address.base), address.offset),
    };
    let Some(index) = address.index else { return At { value, base, offset } };
    let operands = Operands { to: scratch, left: base, right: writer.word(index) };
    writer.push(Inst::AddScaled(writer.function.type_of(index), address.scale, operands));
    At { value, base: scratch, offset }
}

/// A word that holds the address: `scratch`, unless another already does.
pub(super) fn pointer(writer: &mut Writer, address: Address, scratch: Word) -> Word {
    match at(writer, scratch, address, scratch) {
        At { base, offset: 0, .. } => base,
        At { base: Word::FRAME, offset, .. } => writer.words.frame_address(offset.into()),
        at => {
            writer.push(Inst::AddOffset(at));
            scratch
        }
    }
}

fn element(writer: &mut Writer, value: Word, address: Address) -> Option<(Stride, Element)> {
    let index = address.index.filter(|&index| writer.function.type_of(index) == Type::I32)?;
    let stride = Stride { first: address.offset.try_into().ok()?, size: address.scale };
    Some((stride, Element { value, base: writer.word(address.base), index: writer.word(index) }))
}

pub(super) fn null_check(writer: &mut Writer, address: Value) {
    let address = writer.word(address);
    writer.push_stop(Inst::NullCheck(address));
}

/// An access with an index does not see its own base, so that is checked first.
fn check_indexed_base(writer: &mut Writer, address: Address, memory: Memory) {
    if memory.may_fault && address.index.is_some() {
        null_check(writer, address.base);
    }
}

/// Each access tests its base. Unsafe code can give null to one that the IR takes to be valid, unless it is to the frame.
fn push_access(writer: &mut Writer, inst: Inst, at: At) {
    if at.base == Word::FRAME { writer.push(inst) } else { writer.push_stop(inst) }
}

pub(super) fn load(writer: &mut Writer, to: Word, access: Access, address: Address, memory: Memory) {
    check_indexed_base(writer, address, memory);
    if let Some((stride, at)) = element(writer, to, address) {
        writer.push(match access {
            Access::I32 => Inst::LoadElement32(stride, at),
            _ if access.bytes() == 8 => Inst::LoadElement64(stride, at),
            _ => Inst::LoadElement(access, stride, at),
        });
    } else {
        let at = at(writer, to, address, Word::SCRATCH[0]);
        let inst = match access {
            Access::I32 => Inst::Load32(at),
            _ if access.bytes() == 8 => Inst::Load64(at),
            _ => Inst::Load(access, at),
        };
        push_access(writer, inst, at);
    }
    if memory.volatile {
        writer.push(Inst::Acquire);
    }
}

pub(super) fn plain_store(access: Access, at: At) -> Inst {
    match access.bytes() {
        4 => Inst::Store32(at),
        8 => Inst::Store64(at),
        _ => Inst::Store(access, at),
    }
}

pub(super) fn store(writer: &mut Writer, access: Access, address: Address, value: Value, memory: Memory) {
    let function = writer.function;
    // Null, and an object that never moves, are of no interest to the collector.
    let needs_barrier = access == Access::Ref && function.is_variable(value) && function.slot_of(address).is_none();
    let value = writer.word(value);
    check_indexed_base(writer, address, memory);
    if memory.volatile {
        writer.push(Inst::Release);
    }
    if !needs_barrier && let Some((stride, at)) = element(writer, value, address) {
        return writer.push(Inst::StoreElement(access, stride, at));
    }
    let at = at(writer, value, address, Word::SCRATCH[0]);
    push_access(writer, if needs_barrier { Inst::StoreReference(at) } else { plain_store(access, at) }, at);
}

pub(super) fn plain_copy(layout: &Layout, to: Word, from: Word) -> Inst {
    let bytes = Bytes { to, from, count: layout.size };
    if layout.has_gc_fields() { Inst::CopyWords(bytes) } else { Inst::CopyBytes(bytes) }
}

pub(super) fn copy_block(writer: &mut Writer, to: Address, from: Address, layout: LayoutId) {
    let layout = &writer.function.layouts[layout];
    let needs_barrier =
        writer.function.slot_of(to).is_none() && layout.gc_fields().any(|field| field.access == Access::Ref);
    let (to, from) = (pointer(writer, to, Word::SCRATCH[0]), pointer(writer, from, Word::SCRATCH[1]));
    writer.push(if needs_barrier {
        Inst::CopyReferences(Bytes { to, from, count: layout.size })
    } else {
        plain_copy(layout, to, from)
    });
}

pub(super) fn zero_block(writer: &mut Writer, to: Address, layout: LayoutId) {
    let (to, layout) = (pointer(writer, to, Word::SCRATCH[0]), &writer.function.layouts[layout]);
    writer.push(if layout.has_gc_fields() {
        Inst::ZeroWords(to, layout.size)
    } else {
        Inst::ZeroBytes(to, layout.size)
    });
}

/// Makes one instruction of the two at `index`, if they load a length only to check an index against it.
pub(super) fn check_index(writer: &mut Writer, insts: &[ir::Inst], index: usize) -> bool {
    let [load, check, ..] = &insts[index..] else { return false };
    if let Op::Load(Access::I32, address @ Address { index: None, .. }, Memory { volatile: false, .. }) = load.op
        && let Op::Check(Test { cond: Cond::LtU, left, right }, Fault::Range) = check.op
        && load.dst == Some(right)
        && left != right
        && writer.words.ends_at(right, index + 1).is_some()
    {
        let value = writer.word(left);
        let at = at(writer, value, address, Word::SCRATCH[0]);
        writer.push_stop(Inst::CheckIndex(at));
        return true;
    }
    false
}
