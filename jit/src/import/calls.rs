//! Calls and function pointers.

use ir::{Access, Address, Alias, Arg, Call, Callee, Effects, Memory, Op, Type, Value};
use smallvec::SmallVec;

use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, boxing, limits, lookup};
use crate::Decline;
use crate::host::{
    CallPlan, Convention, Dispatch, FunctionAddress, IlType, Result, Scope, Signature, ThisTransform, Token,
    VirtualLookup,
};

pub(super) type Arguments = SmallVec<[Arg; 4]>;

pub(super) fn check_convention(signature: &Signature) -> Result<()> {
    match signature.convention {
        Convention::Managed => Ok(()),
        Convention::VarArgs => Err(Decline::unsupported("varargs")),
        Convention::Unmanaged => Err(Decline::unsupported("an unmanaged calling convention")),
    }
}

/// A call and the body that is inlined for it must agree on what is passed.
pub(super) fn check_match(call: &Signature, callee: &Signature) -> Result<()> {
    let outline = |of: &Signature| {
        (of.convention, of.has_this, of.parameters.len(), of.result.map(layouts::access).map(|result| result.ok()))
    };
    if outline(call) == outline(callee) { Ok(()) } else { Err(Decline::invalid("a call does not match its callee")) }
}

pub(super) fn check_caller(builder: &Builder, plan: &CallPlan) -> Result<()> {
    if plan.inspects_caller && builder.inliner.is_in_callee() {
        return Err(Decline::unsupported("inlining the caller of a method that looks for it on the stack"));
    }
    Ok(())
}

/// Pops the declared arguments of a call.
pub(super) fn pop_arguments(builder: &mut Builder, stack: &mut Stack, signature: &Signature) -> Result<Arguments> {
    check_convention(signature)?;
    let mut arguments = Arguments::new();
    for &ty in signature.parameters.iter().rev() {
        let shape = layouts::shape(builder, ty)?;
        arguments.push(stack.pop(builder)?.argument(builder, shape)?);
    }
    arguments.reverse();
    let structs =
        arguments.iter().filter_map(|arg| if let Arg::Struct(_, layout) = *arg { Some(layout) } else { None });
    limits::check_struct_arguments(&builder.function, structs)?;
    Ok(arguments)
}

/// Applies `constrained.` to the `this` under the arguments.
pub(super) fn transform_this(
    builder: &mut Builder,
    stack: &mut Stack,
    plan: &CallPlan,
    constrained: Token,
) -> Result<()> {
    let ty = match &plan.this {
        ThisTransform::None => return Ok(()),
        ThisTransform::Dereference => IlType::Ref,
        ThisTransform::Box(boxing) => boxing.source.ty,
    };
    let this = stack.peek_mut(plan.signature.parameters.len())?;
    let pointer = this.materialize(builder)?.scalar()?;
    let shape = layouts::shape(builder, ty)?;
    let item = Place::through(builder, pointer)?.load(builder, shape);
    *this = match &plan.this {
        ThisTransform::Box(boxing) => boxing::deferred_box(builder, (**boxing).clone(), constrained, item)?,
        _ => Entry::plain(item),
    };
    Ok(())
}

/// The call that a plan describes, with all that must come before it.
pub(super) fn prepare(
    builder: &mut Builder,
    plan: &CallPlan,
    mut this: Option<Value>,
    mut args: Arguments,
) -> Result<Call> {
    let receiver = this.ok_or_else(|| Decline::invalid("a virtual call has no object"));
    let callee = match &plan.dispatch {
        Dispatch::Direct => builder.callee(builder.host.entry_point(plan.method)?),
        Dispatch::VTable { chunk_offset, slot_offset } => {
            let mut table = lookup::type_handle_of(builder, receiver?);
            if let Some(offset) = *chunk_offset {
                table = builder.load(Access::I64, Address::new(table, offset as i32), Memory::valid(Alias::Immutable));
            }
            Callee::Cell(table, *slot_offset as i32)
        }
        Dispatch::Stub { cell } => Callee::Dispatch(lookup::emit(builder, cell)?),
        Dispatch::CodePointer(code) => Callee::Code(lookup::emit(builder, code)?),
        Dispatch::VirtualLookup(virtual_lookup) => Callee::Code(find_override(builder, virtual_lookup, receiver?)?),
        Dispatch::Delegate { target_offset, code_offset } => {
            let delegate = receiver?;
            let target = Place::at(builder, delegate, *target_offset, Alias::Field)?;
            this = Some(target.load(builder, Shape::Scalar(Access::Ref)).scalar()?);
            Callee::Cell(delegate, *code_offset as i32)
        }
    };
    if let Some(context) = &plan.context_argument {
        args.insert(0, Arg::Value(lookup::emit(builder, context)?));
    }
    if let Some(this) = this {
        if plan.null_check && !matches!(plan.dispatch, Dispatch::VTable { .. } | Dispatch::Delegate { .. }) {
            builder.null_check(this);
        }
        args.insert(0, Arg::Value(this));
    }
    Ok(Call { callee, args, has_this: this.is_some(), struct_result: None, effects: Effects::Any })
}

/// Pops the operands of `call` or `callvirt`.
pub(super) fn prepare_from_stack(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan) -> Result<Call> {
    let arguments = pop_arguments(builder, stack, &plan.signature)?;
    let this = plan.signature.has_this.then(|| stack.pop_pointer(builder)).transpose()?;
    prepare(builder, plan, this, arguments)
}

/// Pops the operands of `calli`.
pub(super) fn prepare_indirect(builder: &mut Builder, stack: &mut Stack, signature: &Signature) -> Result<Call> {
    let code = stack.pop_as(builder, Type::I64)?;
    let mut args = pop_arguments(builder, stack, signature)?;
    if signature.has_this {
        args.insert(0, Arg::Value(stack.pop_pointer(builder)?));
    }
    stack.release_memory(builder, 0);
    Ok(Call {
        callee: Callee::Code(code),
        args,
        has_this: signature.has_this,
        struct_result: None,
        effects: Effects::Any,
    })
}

/// `calli` of native code. A stub of the host stands in between, and is called like a managed method.
pub(super) fn call_native(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
    signature: Signature,
) -> Result<()> {
    let plan = builder.host.resolve_native_call(scope, token)?;
    let signature = Signature { convention: Convention::Managed, ..signature };
    let mut call = prepare_indirect(builder, stack, &signature)?;
    let (Callee::Code(code) | Callee::Cell(code, _) | Callee::Dispatch(code)) = call.callee;
    let hidden = [code, builder.function.symbol(Type::I64, plan.signature)];
    call.args
        .extend((0..).zip(hidden).map(|(number, value)| Arg::Placed(ir::Place::Hidden(number), Access::I64, value)));
    call.callee = builder.callee(plan.stub);
    finish(builder, stack, call, signature.result)
}

/// Makes the call and pushes its result. A struct goes to a slot of its own, so a call that throws changes no local.
pub(super) fn finish(builder: &mut Builder, stack: &mut Stack, mut call: Call, result: Option<IlType>) -> Result<()> {
    match result.map(|ty| layouts::shape(builder, ty)).transpose()? {
        None => builder.effect(Op::Call(Box::new(call))),
        Some(Shape::Scalar(access)) => {
            let value = builder.compute(access.value_type(), Op::Call(Box::new(call)));
            stack.push(builder.mark_small(value, access));
        }
        Some(Shape::Struct(layout)) => {
            let slot = builder.temporary_slot(layout);
            call.struct_result = Some((slot, layout));
            builder.effect(Op::Call(Box::new(call)));
            stack.push(Item::in_slot(slot, layout));
        }
    }
    Ok(())
}

pub(super) fn find_override(builder: &mut Builder, target: &VirtualLookup, object: Value) -> Result<Value> {
    builder.null_check(object);
    let class = lookup::emit(builder, &target.class)?;
    let method = lookup::emit(builder, &target.method)?;
    Ok(builder.call(target.helper.clone(), &[object, class, method], Type::I64, Effects::Pure))
}

pub(super) fn load_function(
    builder: &mut Builder,
    stack: &mut Stack,
    scope: Scope,
    token: Token,
    constrained: Option<Token>,
    is_virtual: bool,
) -> Result<()> {
    let pointer = builder.host.resolve_function_pointer(scope, token, constrained, is_virtual)?;
    lookup::deny(builder, pointer.denied.as_ref())?;
    let object = is_virtual.then(|| stack.pop_as(builder, Type::Ref)).transpose()?;
    let code = match (&pointer.address, object) {
        (FunctionAddress::Fixed(code), _) => {
            object.into_iter().for_each(|object| builder.null_check(object));
            lookup::emit(builder, code)?
        }
        (FunctionAddress::Virtual(target), Some(object)) => find_override(builder, target, object)?,
        (FunctionAddress::Virtual(_), None) => return Err(Decline::invalid("ldftn of a method that needs an object")),
    };
    stack.push_as(code, if constrained.is_some() { Meaning::Itself } else { Meaning::Function(pointer.method) });
    Ok(())
}
