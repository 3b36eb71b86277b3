//! Code for the host's lookups, constants and prepared calls.

use std::rc::Rc;

use ir::{Access, Address, Alias, BinaryOp, Cond, Effects, Memory, Op, Type, Value};
use smallvec::SmallVec;

use super::Builder;
use crate::Decline;
use crate::host::{
    ClassInit, ContextSource, HelperCall, Lookup, LookupFallback, ObjectConstant, Result, RuntimeLookup, Symbol,
};
use crate::target::Target;

/// Where shared code learns its instantiation.
#[derive(Clone)]
pub(super) enum GenericContext {
    /// It keeps its value, whatever the method does to its `this`.
    Value(Value),
    /// The hidden argument of an inlined callee, with its caller's context. It is computed at each use, since most
    /// callees have none.
    Argument(Rc<(Lookup, Option<GenericContext>)>),
}

/// Some of the classes whose flags are in [`Builder::init_flags`].
#[derive(Clone, Copy, Default)]
pub(super) struct ClassSet(u64);

impl ClassSet {
    pub const ALL: Self = Self(u64::MAX);

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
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

fn context_value(builder: &mut Builder) -> Result<Value> {
    // The context keeps a collectible instantiation loaded while its handles are in use.
    builder.function.kept_context = builder.context_parameter;
    match builder.context.clone().ok_or_else(|| Decline::invalid("a generic lookup outside shared code"))? {
        GenericContext::Value(value) => Ok(value),
        GenericContext::Argument(argument) => {
            let own = std::mem::replace(&mut builder.context, argument.1.clone());
            let value = emit(builder, &argument.0);
            builder.context = own;
            value
        }
    }
}

fn at_run_time(builder: &mut Builder, lookup: &RuntimeLookup) -> Result<Value> {
    let value = context_value(builder)?;
    let context = match lookup.source {
        ContextSource::This => type_handle_of(builder, value),
        ContextSource::Argument => value,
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

/// Adds the class with this flag to those that are initialised. `false` if it was among them.
fn note_initialized(builder: &mut Builder, flag: u64) -> bool {
    let flags = &mut builder.init_flags;
    let index = flags.iter().position(|&known| known == flag).unwrap_or(flags.len());
    let Some(bit) = 1_u64.checked_shl(index as u32) else { return true };
    if index == flags.len() {
        flags.push(flag);
    }
    let is_new = builder.initialized.0 & bit == 0;
    builder.initialized.0 |= bit;
    is_new
}

pub(super) fn initialize_class(builder: &mut Builder, init: &ClassInit) -> Result<()> {
    if init.done.as_ref().is_some_and(|flag| !note_initialized(builder, flag.address.address)) {
        return Ok(());
    }
    let done = init.done.as_ref().map(|flag| {
        let address = Address::new(symbol(builder, flag.address.clone()), 0);
        // Where every load acquires, a plain one leaves the optimiser free.
        let volatile = !Target::of(builder.options).loads_acquire;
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
