//! Access through pointers, and blocks of bytes.

use ir::{Effects, Layout, Op, Region, Type, Value};

use super::Builder;
use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::stack::Stack;
use crate::Decline;
use crate::host::{Helper, IlType, Result};

/// A longer block, or one of unknown length, goes to a helper.
const MAX_INLINE_BLOCK_BYTES: i64 = 128;

pub(super) fn load(builder: &mut Builder, stack: &mut Stack, ty: IlType, volatile: bool) -> Result<Item> {
    let shape = layouts::shape(builder, ty)?;
    let pointer = stack.pop_scalar(builder)?;
    Ok(Place::through(builder, pointer)?.volatile(volatile).load(builder, shape))
}

pub(super) fn store(builder: &mut Builder, stack: &mut Stack, ty: IlType, volatile: bool) -> Result<()> {
    let shape = layouts::shape(builder, ty)?;
    let item = stack.pop(builder)?;
    pop_target(builder, stack)?.volatile(volatile).store(builder, shape, item)
}

/// Pops the last operand of an instruction that writes through it.
fn pop_target(builder: &mut Builder, stack: &mut Stack) -> Result<Place> {
    let pointer = stack.pop_scalar(builder)?;
    stack.release_memory(builder, 0);
    Place::through(builder, pointer)
}

pub(super) fn copy_object(builder: &mut Builder, stack: &mut Stack, ty: IlType) -> Result<()> {
    let item = load(builder, stack, ty, false)?;
    stack.push(item);
    store(builder, stack, ty, false)
}

pub(super) fn init_object(builder: &mut Builder, stack: &mut Stack, ty: IlType) -> Result<()> {
    let shape = layouts::shape(builder, ty)?;
    pop_target(builder, stack)?.clear(builder, shape);
    Ok(())
}

fn pop_size(builder: &mut Builder, stack: &mut Stack) -> Result<Value> {
    let size = stack.pop_scalar(builder)?;
    builder.zero_extend(size)
}

fn inline_block(builder: &mut Builder, size: Value) -> Option<Shape> {
    let bytes = builder.constant_of(size).filter(|bytes| (1..=MAX_INLINE_BLOCK_BYTES).contains(bytes))?;
    Some(Shape::Struct(builder.function.layouts.push(Layout::bytes(bytes as u32))))
}

fn fence_if(builder: &mut Builder, volatile: bool) {
    if volatile {
        builder.effect(Op::Fence);
    }
}

pub(super) fn copy_block(builder: &mut Builder, stack: &mut Stack, volatile: bool) -> Result<()> {
    let size = pop_size(builder, stack)?;
    let from = stack.pop_pointer(builder)?;
    let to = stack.pop_pointer(builder)?;
    stack.release_memory(builder, 0);
    fence_if(builder, volatile);
    if let Some(shape) = inline_block(builder, size) {
        let bytes = Place::through(builder, from)?.load(builder, shape);
        Place::through(builder, to)?.store(builder, shape, bytes)?;
    } else {
        builder.helper_void(Helper::MemCopy, &[to, from, size], Effects::Any)?;
    }
    fence_if(builder, volatile);
    Ok(())
}

pub(super) fn init_block(builder: &mut Builder, stack: &mut Stack, volatile: bool) -> Result<()> {
    let size = pop_size(builder, stack)?;
    let byte = stack.pop_as(builder, Type::I32)?;
    let to = stack.pop_pointer(builder)?;
    stack.release_memory(builder, 0);
    fence_if(builder, volatile);
    if builder.constant_of(byte) != Some(0) {
        builder.helper_void(Helper::MemSet, &[to, byte, size], Effects::Any)
    } else if let Some(shape) = inline_block(builder, size) {
        Place::through(builder, to)?.clear(builder, shape);
        Ok(())
    } else {
        builder.helper_void(Helper::MemZero, &[to, size], Effects::Any)
    }
}

pub(super) fn local_alloc(builder: &mut Builder, stack: &mut Stack, zeroed: bool) -> Result<Value> {
    if builder.function.funclet_of(builder.region()) != Region::ROOT {
        return Err(Decline::invalid("localloc in a handler"));
    }
    let bytes = pop_size(builder, stack)?;
    if !stack.entries.is_empty() {
        return Err(Decline::invalid("values are left on the stack at localloc"));
    }
    Ok(builder.compute(Type::I64, Op::StackAlloc { bytes, zeroed }))
}
