//! Loads, stores, block moves, atomic operations and allocation.
//!
//! An address that is computed here is in no stack map, so no collection comes between that and its use.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use ir::{Access, Address, AtomicOp, Fault, LayoutId, Memory, Op, Region, Type, Value};
use jit::Decline;
use jit::host::{Helper, object};

use super::builder::{Builder, Pointer, VALID, WORD, machine_type};
use super::calls;

const MAX_UNROLLED_BYTES: u32 = 64;

/// Gives the result, if the operation has one.
pub(super) fn translate(b: &mut Builder, op: &Op) -> Result<Option<cl::Value>, Decline> {
    match *op {
        Op::AddressOf(address) => {
            let pointer = pointer(b, address);
            return Ok(Some(b.address(pointer)));
        }
        Op::Load(access, address, memory) => return load(b, access, address, memory).map(Some),
        Op::Atomic { op, address, value } => {
            let op = if op == AtomicOp::Add { AtomicRmwOp::Add } else { AtomicRmwOp::Xchg };
            let (address, value) = (b.read(address), b.read(value));
            let ty = b.type_of(value);
            return Ok(Some(b.ins().atomic_rmw(ty, VALID, op, address, value)));
        }
        Op::CompareExchange { address, expected, value } => {
            let (address, expected, value) = (b.read(address), b.read(expected), b.read(value));
            return Ok(Some(b.ins().atomic_cas(VALID, address, expected, value)));
        }
        Op::Bump { buffer, class, bytes, length } => return Ok(Some(bump(b, buffer, class, bytes, length))),
        Op::NullCheck(base) => {
            let flags = check_base(b, base, true)?;
            if !flags.notrap() {
                let base = b.read(base);
                b.ins().load(types::I8, flags, base, 0);
            }
        }
        Op::Store(access, address, value, memory) => store(b, access, address, value, memory)?,
        Op::CopyBlock { to, from, layout } => copy_block(b, to, from, layout)?,
        Op::ZeroBlock { to, layout } => {
            let to = pointer(b, to);
            fill(b, to, None, b.function.layouts[layout].size);
        }
        Op::Fence => _ = b.ins().fence(),
        _ => unreachable!("{op:?} is out of place"),
    }
    Ok(None)
}

pub(super) fn pointer(b: &mut Builder, address: Address) -> Pointer {
    let Pointer(mut base, offset) = match b.function.slot_of(address) {
        Some((slot, offset)) => b.in_frame(b.method.layout.slot(slot)).plus(offset as u32),
        None => Pointer(b.read(address.base), address.offset),
    };
    if let Some(index) = address.index {
        let index = b.read(index);
        let index = if b.type_of(index) == WORD { index } else { b.ins().uextend(WORD, index) };
        let bytes = b.ins().ishl_imm_u(index, i64::from(address.scale.ilog2()));
        base = b.ins().iadd(base, bytes);
    }
    Pointer(base, offset)
}

/// A trap has no exception edge, so it serves as the null check only where the frame ends with it.
fn check_base(b: &mut Builder, base: Value, may_fault: bool) -> Result<MemFlagsData, Decline> {
    if !may_fault {
        return Ok(VALID);
    }
    if b.site.region == Region::ROOT {
        return Ok(MemFlagsData::new());
    }
    let limit = if b.function.type_of(base) == Type::Ref { 1 } else { b.method.services.null_bytes };
    let base = b.read(base);
    let is_null = b.ins().icmp_imm_u(IntCC::UnsignedLessThan, base, i64::from(limit));
    calls::throw_if(b, is_null, Fault::Null)?;
    Ok(VALID)
}

fn integer_of(bytes: u32) -> cl::Type {
    cl::Type::int_with_byte_size(bytes as u16).expect("an access has 1, 2, 4 or 8 bytes")
}

fn load(b: &mut Builder, access: Access, address: Address, memory: Memory) -> Result<cl::Value, Decline> {
    let (flags, pointer) = (check_base(b, address.base, memory.may_fault)?, pointer(b, address));
    let (ty, bits) = (machine_type(access.value_type()), integer_of(access.bytes()));
    let value = if memory.volatile {
        let address = b.address(pointer);
        b.ins().atomic_load(bits, flags, address)
    } else {
        b.ins().load(if ty.is_float() { ty } else { bits }, flags, pointer.0, pointer.1)
    };
    Ok(match access {
        Access::I8 | Access::I16 => b.ins().sextend(ty, value),
        Access::U8 | Access::U16 => b.ins().uextend(ty, value),
        Access::F32 | Access::F64 if memory.volatile => b.ins().bitcast(ty, MemFlagsData::new(), value),
        _ => value,
    })
}

/// As it lies in memory.
pub(super) fn read_narrowed(b: &mut Builder, access: Access, value: Value) -> cl::Value {
    let value = b.read(value);
    if access.bytes() < b.type_of(value).bytes() { b.ins().ireduce(integer_of(access.bytes()), value) } else { value }
}

fn is_in_frame(b: &Builder, address: Address) -> bool {
    b.function.slot_of(address).is_some() || b.return_buffer == Some(address.base)
}

fn store(b: &mut Builder, access: Access, address: Address, value: Value, memory: Memory) -> Result<(), Decline> {
    // Null, and an object that never moves, are of no interest to the collector.
    let needs_barrier = access == Access::Ref && b.function.is_variable(value) && !is_in_frame(b, address);
    let (flags, pointer) = (check_base(b, address.base, memory.may_fault)?, pointer(b, address));
    let value = read_narrowed(b, access, value);
    if memory.volatile {
        b.ins().fence();
    }
    if needs_barrier {
        return store_with_barrier(b, pointer, value);
    }
    b.ins().store(flags, value, pointer.0, pointer.1);
    Ok(())
}

fn store_with_barrier(b: &mut Builder, to: Pointer, value: cl::Value) -> Result<(), Decline> {
    let to = b.address(to);
    calls::helper(b, Helper::CheckedWriteBarrier, &[to, value])
}

fn copy_block(b: &mut Builder, to: Address, from: Address, layout: LayoutId) -> Result<(), Decline> {
    let layout = &b.function.layouts[layout];
    let references = layout.gc_fields().filter(|field| field.access == Access::Ref && !is_in_frame(b, to));
    let references: Vec<u32> = references.map(|field| field.offset).collect();
    let (to, from) = (pointer(b, to), pointer(b, from));
    if references.is_empty() {
        fill(b, to, Some(from), layout.size);
    } else if layout.size > MAX_UNROLLED_BYTES {
        let arguments = [b.address(to), b.address(from), b.word(layout.size.into())];
        calls::helper(b, Helper::BulkWriteBarrier, &arguments)?;
    } else {
        for offset in (0..layout.size).step_by(8) {
            if references.contains(&offset) {
                let value = b.load(WORD, from.plus(offset));
                store_with_barrier(b, to.plus(offset), value)?;
            } else {
                fill(b, to.plus(offset), Some(from.plus(offset)), (layout.size - offset).min(8));
            }
        }
    }
    Ok(())
}

/// Copies, or with no source clears. It moves whole words, so no other thread sees half a reference.
pub(super) fn fill(b: &mut Builder, to: Pointer, from: Option<Pointer>, bytes: u32) {
    let transfer = |b: &mut Builder, ty: cl::Type, to: Pointer, from: Option<Pointer>| {
        let value = if let Some(from) = from { b.load(ty, from) } else { b.constant(ty, 0) };
        b.store(to, value);
    };
    let mut done = 0;
    if bytes > MAX_UNROLLED_BYTES {
        done = bytes & !7;
        let (body, after, zero) = (b.new_block(), b.new_block(), b.word(0));
        let offset = b.out.append_block_param(body, WORD);
        b.ins().jump(body, &[zero.into()]);
        b.out.switch_to_block(body);
        let mut advanced = |Pointer(base, start): Pointer| Pointer(b.ins().iadd(base, offset), start);
        let (to, from) = (advanced(to), from.map(advanced));
        transfer(b, WORD, to, from);
        let next = b.ins().iadd_imm_s(offset, 8);
        let has_more = b.ins().icmp_imm_u(IntCC::UnsignedLessThan, next, i64::from(done));
        b.ins().brif(has_more, body, &[next.into()], after, &[]);
        b.out.seal_block(body);
        b.continue_in(after);
    }
    for ty in [WORD, types::I32, types::I16, types::I8] {
        while bytes - done >= ty.bytes() {
            transfer(b, ty, to.plus(done), from.map(|from| from.plus(done)));
            done += ty.bytes();
        }
    }
}

fn bump(b: &mut Builder, buffer: i32, class: Value, bytes: Value, length: Option<Value>) -> cl::Value {
    let buffer = Pointer(calls::thread_pointer(b), buffer);
    let (header, limit, bytes) = (b.load(WORD, buffer), b.load(WORD, buffer.plus(8)), b.read(bytes));
    let end = b.ins().iadd(header, bytes);
    let fits = b.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
    let (taken, after, null) = (b.new_block(), b.new_block(), b.word(0));
    let result = b.out.append_block_param(after, WORD);
    b.ins().brif(fits, taken, &[], after, &[null.into()]);

    b.continue_in(taken);
    b.store(buffer, end);
    let object = Pointer(header, object::HEADER_BYTES as i32);
    for (offset, value) in [(0, class)].into_iter().chain(length.map(|length| (object::LENGTH, length))) {
        let value = b.read(value);
        b.store(object.plus(offset), value);
    }
    let object = b.address(object);
    b.ins().jump(after, &[object.into()]);
    b.continue_in(after);
    result
}
