//! Stores, write barriers, block moves and allocation.

use ir::{Access, Address, LayoutId, Type, Value};
use lsra::{Operand, Role, VReg};

use super::{Operands, Select, Selector, calls};
use crate::Decline;
use crate::abi::chunks;
use crate::backend::builder::{overwrite, read, write};
use crate::backend::inst::{Amount, Base, Inst, Memory};
use crate::host::Helper;

const VECTOR_BYTES: u32 = 16;
const MAX_UNROLLED_BYTES: u32 = 128;
/// Past this, the runtime's helpers beat a loop of 16-byte moves.
const MAX_LOOPED_BYTES: u32 = 512;
/// Past this, one bulk barrier beats a barrier for each reference.
const MAX_BARRIERS: usize = 3;
/// The pieces of an unrolled move from here on still have 32-bit offsets.
pub(super) const MAX_BLOCK_OFFSET: i32 = i32::MAX - MAX_UNROLLED_BYTES as i32;

/// Where a store goes.
#[derive(Clone, Copy)]
pub(super) enum Target {
    At(Address),
    /// By its offset among the outgoing arguments.
    Argument(u32),
}

impl Target {
    fn plus(self, bytes: u32) -> Self {
        match self {
            Self::At(address) => Self::At(address.plus(bytes)),
            Self::Argument(offset) => Self::Argument(offset + bytes),
        }
    }

    fn memory<T: Select>(self, s: &mut Selector<T>, operands: &mut Operands) -> Memory {
        match self {
            Self::At(address) => s.memory(address, operands),
            Self::Argument(offset) => Memory::new(Base::OutgoingArguments, offset as i32),
        }
    }
}

pub(super) fn null_check<T: Select>(s: &mut Selector<T>, address: Value) {
    let mut operands = Operands { faults: true, ..Operands::default() };
    let place = Target::At(Address::new(address, 0)).memory(s, &mut operands);
    s.push(Inst::Touch(place), &operands);
}

fn is_in_frame<T: Select>(s: &Selector<T>, address: Address) -> bool {
    s.function.slot_of(address).is_some() || s.return_buffer == Some(address.base)
}

fn is_far(address: Address) -> bool {
    address.offset > MAX_BLOCK_OFFSET
}

pub(crate) fn pointer_to<T: Select>(s: &mut Selector<T>, address: Address) -> VReg {
    if address == Address::new(address.base, 0) {
        return s.register(address.base);
    }
    let pointer = s.out.temporary(if s.function.type_of(address.base).is_gc() { Type::Byref } else { Type::I64 });
    s.assign_address(pointer, address);
    pointer
}

fn store_with_barrier<T: Select>(
    s: &mut Selector<T>,
    address: Address,
    value: VReg,
    faults: bool,
) -> Result<(), Decline> {
    let is_in_heap = s.function.type_of(address.base) == Type::Ref && s.function.is_variable(address.base);
    let pointer = pointer_to(s, address);
    calls::helper(
        s,
        if is_in_heap { Helper::WriteBarrier } else { Helper::CheckedWriteBarrier },
        &[pointer, value],
        faults,
    )
}

fn store_register<T: Select>(s: &mut Selector<T>, access: Access, to: Target, value: VReg, faults: bool) {
    let mut operands = Operands { faults, ..Operands::of(&[read(value)]) };
    let place = to.memory(s, &mut operands);
    s.push(Inst::Store(access, place), &operands);
}

fn store_immediate<T: Select>(s: &mut Selector<T>, access: Access, to: Target, value: i32, faults: bool) {
    let mut operands = Operands { faults, ..Operands::default() };
    let place = to.memory(s, &mut operands);
    s.push(Inst::StoreImmediate(access, place, value), &operands);
}

pub(super) fn store_without_barrier<T: Select>(
    s: &mut Selector<T>,
    access: Access,
    to: Target,
    value: Value,
    faults: bool,
) {
    if let Some(constant) = s.immediate(value) {
        return store_immediate(s, access, to, constant, faults);
    }
    let value = s.register(value);
    store_register(s, access, to, value, faults);
}

/// Null, and an object that never moves, are of no interest to the collector.
pub(crate) fn needs_barrier<T: Select>(s: &Selector<T>, access: Access, address: Address, value: Value) -> bool {
    access == Access::Ref && s.function.is_variable(value) && !is_in_frame(s, address)
}

pub(crate) fn store<T: Select>(
    s: &mut Selector<T>,
    access: Access,
    address: Address,
    value: Value,
    faults: bool,
) -> Result<(), Decline> {
    if needs_barrier(s, access, address, value) {
        let value = s.register(value);
        return store_with_barrier(s, address, value, faults);
    }
    store_without_barrier(s, access, Target::At(address), value, faults);
    Ok(())
}

fn bulk<T: Select>(s: &mut Selector<T>, helper: Helper, addresses: &[Address], bytes: u32) -> Result<(), Decline> {
    let mut arguments: Vec<VReg> = addresses.iter().map(|&address| pointer_to(s, address)).collect();
    arguments.push(s.out.temporary(Type::I64));
    s.assign_constant(arguments[addresses.len()], bytes.into());
    calls::helper(s, helper, &arguments, false)
}

pub(super) fn copy_block<T: Select>(
    s: &mut Selector<T>,
    to: Address,
    from: Address,
    id: LayoutId,
) -> Result<(), Decline> {
    let layout = &s.function.layouts[id];
    let barriers =
        if is_in_frame(s, to) { 0 } else { layout.gc_fields().filter(|field| field.access == Access::Ref).count() };
    let most_bytes = if barriers == 0 { MAX_LOOPED_BYTES } else { MAX_UNROLLED_BYTES / 2 };
    if layout.size > most_bytes || barriers > MAX_BARRIERS || is_far(to) || is_far(from) {
        let helper = if layout.has_gc_fields() { Helper::BulkWriteBarrier } else { Helper::MemCopy };
        return bulk(s, helper, &[to, from], layout.size);
    }
    if barriers == 0 {
        copy_without_barriers(s, Target::At(to), from, id);
        return Ok(());
    }
    for chunk in chunks(layout, 0..layout.size) {
        let value = s.out.temporary(chunk.access.value_type());
        s.load(value, chunk.access, from.plus(chunk.offset), false);
        match chunk.access {
            Access::Ref => store_with_barrier(s, to.plus(chunk.offset), value, false)?,
            access => store_register(s, access, Target::At(to.plus(chunk.offset)), value, false),
        }
    }
    Ok(())
}

pub(super) fn copy_without_barriers<T: Select>(s: &mut Selector<T>, to: Target, from: Address, layout: LayoutId) {
    let layout = &s.function.layouts[layout];
    if layout.size >= VECTOR_BYTES {
        return vectors(s, to, Some(from), layout.size, layout.has_gc_fields());
    }
    for chunk in chunks(layout, 0..layout.size) {
        let value = s.out.temporary(chunk.access.value_type());
        s.load(value, chunk.access, from.plus(chunk.offset), false);
        store_register(s, chunk.access, to.plus(chunk.offset), value, false);
    }
}

pub(super) fn zero_block<T: Select>(s: &mut Selector<T>, to: Address, layout: LayoutId) -> Result<(), Decline> {
    let layout = &s.function.layouts[layout];
    // The helper may clear a reference byte by byte.
    if (layout.size > MAX_LOOPED_BYTES || is_far(to)) && !layout.has_gc_fields() {
        return bulk(s, Helper::MemZero, &[to], layout.size);
    }
    match layout.size {
        0..VECTOR_BYTES => chunks(layout, 0..layout.size)
            .for_each(|chunk| store_immediate(s, chunk.access, Target::At(to.plus(chunk.offset)), 0, false)),
        size => vectors(s, Target::At(to), None, size, false),
    }
    Ok(())
}

fn vectors<T: Select>(s: &mut Selector<T>, to: Target, from: Option<Address>, bytes: u32, hides_references: bool) {
    let mut operands = Operands::default();
    let counter = (bytes > MAX_UNROLLED_BYTES)
        .then(|| operands.add(Operand { role: Role::EarlyDef, ..write(s.out.temporary(Type::I64)) }));
    let mut memory = |target: Target| match target {
        Target::Argument(offset) => Memory::new(Base::OutgoingArguments, offset as i32),
        // A loop needs the index for itself.
        Target::At(address)
            if is_far(address)
                || counter.is_some() && (address.index.is_some() || s.function.slot_of(address).is_none()) =>
        {
            Memory::new(Base::Operand(operands.add(read(pointer_to(s, address)))), 0)
        }
        Target::At(address) => s.memory(address, &mut operands),
    };
    let inst = Inst::Block { to: memory(to), from: from.map(Target::At).map(memory), bytes, counter, hides_references };
    s.push(inst, &operands);
}

pub(super) fn stack_alloc<T: Select>(s: &mut Selector<T>, dst: Option<Value>, bytes: Value, zeroed: bool) {
    (s.selected.needs_frame, s.selected.moves_stack_pointer) = (true, true);
    let operands = [overwrite(s.destination(dst, Type::I64)), read(s.register(bytes))];
    s.out.push(Inst::StackAlloc { zeroed }, &operands);
}

pub(super) fn bump<T: Select>(
    s: &mut Selector<T>,
    dst: Value,
    buffer: i32,
    class: Value,
    bytes: Value,
    length: Option<Value>,
) {
    let written = [s.out.vreg(dst), s.out.temporary(Type::I64)];
    let mut operands = Operands::of(&written.map(|vreg| Operand { role: Role::EarlyDef, ..write(vreg) }));
    operands.add(read(s.register(class)));
    let mut in_register_or_immediate = |value: Value| match s.immediate(value).filter(|&immediate| immediate >= 0) {
        Some(immediate) => Amount::Immediate(immediate),
        None => Amount::Operand(operands.add(read(s.register(value)))),
    };
    let inst =
        Inst::Bump { buffer, bytes: in_register_or_immediate(bytes), length: length.map(in_register_or_immediate) };
    s.push(inst, &operands);
}
