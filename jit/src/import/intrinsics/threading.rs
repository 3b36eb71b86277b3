//! `Interlocked`, `Volatile` and `GC.KeepAlive`.

use ir::{Access, AtomicOp, Op, Type};

use super::Callee;
use crate::host::{IlType, Result};
use crate::import::stack::Stack;
use crate::import::{Builder, indirect, layouts};

pub(super) fn interlocked(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    if callee.name == "MemoryBarrier" {
        builder.effect(Op::Fence);
        return Ok(true);
    }
    // A reference needs the write barrier, which the library's own code has.
    let Some(Ok(access @ (Access::I32 | Access::I64))) = callee.signature.result.map(layouts::access) else {
        return Ok(false);
    };
    let ty = access.value_type();
    let (op, expected) = match callee.name {
        "CompareExchange" => (AtomicOp::Exchange, Some(stack.pop_as(builder, ty)?)),
        "Exchange" => (AtomicOp::Exchange, None),
        "ExchangeAdd" => (AtomicOp::Add, None),
        _ => return Ok(false),
    };
    let value = stack.pop_as(builder, ty)?;
    let address = stack.pop_pointer(builder)?;
    builder.null_check(address);
    let op =
        expected.map_or(Op::Atomic { op, address, value }, |expected| Op::CompareExchange { address, expected, value });
    stack.push(builder.compute(ty, op));
    Ok(true)
}

pub(super) fn volatile(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    match (callee.name, callee.signature.result, &callee.signature.parameters[..]) {
        ("Read", Some(ty), [IlType::ByRef]) => {
            let item = indirect::load(builder, stack, ty, true)?;
            stack.push(item);
        }
        ("Write", None, &[IlType::ByRef, ty]) => indirect::store(builder, stack, ty, true)?,
        ("ReadBarrier" | "WriteBarrier", None, []) => builder.effect(Op::Fence),
        _ => return Ok(false),
    }
    Ok(true)
}

pub(super) fn collector(builder: &mut Builder, stack: &mut Stack, callee: &Callee) -> Result<bool> {
    if callee.name != "KeepAlive" {
        return Ok(false);
    }
    let object = stack.pop_as(builder, Type::Ref)?;
    builder.effect(Op::KeepAlive(object));
    Ok(true)
}
