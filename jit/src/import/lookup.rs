//! Code for the host's lookups, constants and prepared calls.

use ir::{Access, Address, Alias, BinaryOp, Cond, Effects, Memory, Op, Type, Value};
use smallvec::SmallVec;
use target_lexicon::Architecture;

use super::Builder;
use crate::Decline;
use crate::host::{
    ClassInit, ContextSource, HelperCall, Lookup, LookupFallback, ObjectConstant, Result, RuntimeLookup, Symbol,
};

/// The parameter from which shared code learns its instantiation.
#[derive(Clone, Copy)]
pub(super) struct GenericContext {
    /// It keeps its value, whatever the method does to its `this`.
    pub value: Value,
    pub parameter: u16,
}

/// A handle or address, which unlike an IR symbol may be zero.
pub(super) fn symbol(builder: &mut Builder, symbol: Symbol) -> Value {
    if symbol.address == 0 { builder.constant(Type::I64, 0) } else { builder.function.symbol(Type::I64, symbol) }
}

pub(super) fn object(builder: &mut Builder, object: ObjectConstant) -> Value {
    match object {
        ObjectConstant::Frozen(address) => builder.function.symbol(Type::Ref, address),
        ObjectConstant::Cell(cell) => {
            let cell = symbol(builder, cell);
            let object = builder.load(Access::Ref, Address::new(cell, 0), Memory::valid(Alias::Immutable));
            builder.non_null(object)
        }
    }
}

/// The type handle of an object. It is the object's null check.
pub(super) fn type_handle_of(builder: &mut Builder, object: Value) -> Value {
    let memory = Memory { may_fault: !builder.is_non_null(object), ..Memory::valid(Alias::Immutable) };
    builder.load(Access::I64, Address::new(object, 0), memory)
}

pub(super) fn emit(builder: &mut Builder, lookup: &Lookup) -> Result<Value> {
    match lookup {
        Lookup::Constant(constant) => Ok(symbol(builder, constant.clone())),
        Lookup::Runtime(lookup) => at_run_time(builder, lookup),
    }
}

fn at_run_time(builder: &mut Builder, lookup: &RuntimeLookup) -> Result<Value> {
    let parameter = builder.context.ok_or_else(|| Decline::invalid("a generic lookup outside shared code"))?;
    // The context keeps a collectible instantiation loaded while its handles are in use.
    builder.function.kept_context = Some(parameter.parameter);
    let context = match lookup.source {
        ContextSource::This => type_handle_of(builder, parameter.value),
        ContextSource::Argument => parameter.value,
    };
    let follow = |builder: &mut Builder, offsets: &[u32]| {
        offsets.iter().fold(context, |table, &offset| load_pointer(builder, table, offset, Alias::Immutable))
    };
    let Some(fallback) = &lookup.fallback else { return Ok(follow(builder, &lookup.offsets)) };
    let result = builder.function.add_temporary(Type::I64);
    let Some((&last, path)) = lookup.offsets.split_last() else {
        call_fallback(builder, fallback, context, result);
        return Ok(result);
    };

    let (slow, done) = (builder.new_cold_block(), builder.new_block());
    let table = match (fallback.size_offset, path.split_last()) {
        (Some(size_offset), Some((&table_offset, path))) => {
            let owner = follow(builder, path);
            // A table that grows is replaced.
            let table = load_pointer(builder, owner, table_offset, Alias::Static);
            let size = load_pointer(builder, table, size_offset, Alias::Immutable);
            let is_too_small = builder.test_constant(Cond::Le, size, last.into());
            builder.branch_out(is_too_small, slow);
            table
        }
        _ => follow(builder, path),
    };
    builder.assign(result, Op::Load(Access::I64, Address::new(table, last as i32), Memory::valid(Alias::Static)));
    let is_filled = builder.test_constant(Cond::Ne, result, 0);
    builder.branch(is_filled, done, slow);
    call_fallback(builder, fallback, context, result);
    builder.continue_in(done);
    Ok(result)
}

fn load_pointer(builder: &mut Builder, base: Value, offset: u32, alias: Alias) -> Value {
    builder.load(Access::I64, Address::new(base, offset as i32), Memory::valid(alias))
}

fn call_fallback(builder: &mut Builder, fallback: &LookupFallback, context: Value, result: Value) {
    let signature = symbol(builder, fallback.signature.clone());
    let call = builder.call_op(fallback.entry.clone(), &[context, signature], Effects::Idempotent);
    builder.assign(result, call);
}

pub(super) fn call_op(builder: &mut Builder, call: &HelperCall, effects: Effects) -> Result<Op> {
    let arguments = call.arguments.iter().map(|argument| emit(builder, argument));
    let arguments: SmallVec<[Value; 4]> = arguments.collect::<Result<_>>()?;
    Ok(builder.call_op(call.entry.clone(), &arguments, effects))
}

/// Raises the access error of a plan, if it has one.
pub(super) fn deny(builder: &mut Builder, denied: Option<&HelperCall>) -> Result<()> {
    if let Some(call) = denied {
        let op = call_op(builder, call, Effects::Any)?;
        builder.effect(op);
    }
    Ok(())
}

pub(super) fn initialize_class(builder: &mut Builder, init: &ClassInit) -> Result<()> {
    let done = init.done.as_ref().map(|flag| {
        let address = Address::new(symbol(builder, flag.address.clone()), 0);
        // Loads on x86-64 acquire anyway, and a plain one leaves the optimiser free.
        let volatile = builder.options.architecture != Architecture::X86_64;
        let flags = builder.load(Access::I32, address, Memory { volatile, ..Memory::valid(Alias::Static) });
        let bit = builder.binary_constant(BinaryOp::And, flags, flag.mask.into());
        let is_done = builder.test_constant(Cond::Ne, bit, 0);
        let (done, slow) = (builder.new_block(), builder.new_cold_block());
        builder.branch(is_done, done, slow);
        done
    });
    let op = call_op(builder, &init.call, Effects::Idempotent)?;
    builder.effect(op);
    if let Some(done) = done {
        builder.continue_in(done);
    }
    Ok(())
}

pub(super) fn null() -> Lookup {
    Lookup::Constant(Symbol { address: 0, near: false, name: String::new() })
}
