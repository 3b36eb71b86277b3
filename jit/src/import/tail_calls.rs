//! Calls with the `tail.` prefix, and `jmp`, once the frame is known to be free to go.

use ir::{Access, Address, Alias, Arg, Call, Callee, Effects, Op, Origin, SlotRole, Terminator, Type, Value};

use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::{Builder, calls};
use crate::Decline;
use crate::host::{CallTarget, IlType, Result, Scope, TailCallPlan};
use crate::target::Target;

pub(super) fn can_jump(builder: &Builder, call: &Call) -> bool {
    Target::of(builder.options).convention.can_jump(&builder.function, call)
}

pub(super) fn jump(builder: &mut Builder, call: Call) {
    // A dispatch stub that faults blames its caller, whose frame would be gone.
    if let (Callee::Dispatch(_), Some(this)) = (call.callee, call.args.first()) {
        builder.null_check(this.value());
    }
    builder.terminate(Terminator::TailCall(Box::new(call)));
}

/// `None` if the host has no dispatcher.
pub(super) fn plan(builder: &Builder, scope: Scope, target: CallTarget, call: &Call) -> Result<Option<TailCallPlan>> {
    let this_is_byref = this_of(call).is_some_and(|this| builder.type_of(this) != Type::Ref);
    builder.host.resolve_tail_call(scope, target, this_is_byref)
}

fn this_of(call: &Call) -> Option<Value> {
    call.args.first().filter(|_| call.has_this).map(Arg::value)
}

/// Leaves the call to the host's dispatcher. The method must then return the item at once.
pub(super) fn dispatch(
    builder: &mut Builder,
    plan: TailCallPlan,
    mut call: Call,
    result: Option<IlType>,
) -> Result<Option<Item>> {
    let code = match (call.callee, plan.interface_method.as_ref().zip(this_of(&call))) {
        (Callee::Code(code), _) => code,
        (Callee::Cell(base, offset), _) => {
            Place::valid(Address::new(base, offset), Alias::Any).load(builder, Shape::Scalar(Access::I64)).scalar()?
        }
        (Callee::Dispatch(_), Some((method, this))) => calls::find_override(builder, method, this)?,
        (Callee::Dispatch(_), None) => return Err(Decline::invalid("an interface call has no object")),
    };
    call.args.push(Arg::Value(code));
    let callee = builder.callee(plan.store_arguments);
    builder.effect(Op::Call(Box::new(Call::new(callee, call.args, Effects::Any))));

    let shape = result.map(|ty| layouts::shape(builder, ty)).transpose()?;
    let result_address = match shape {
        None => builder.constant(Type::I64, 0),
        Some(shape) => builder.slot_for(shape),
    };
    let arguments = [return_address(builder), builder.function.symbol(Type::I64, plan.make_call), result_address];
    builder.call_void(plan.dispatcher, &arguments, Effects::Any);
    Ok(shape.map(|shape| Place::of_slot(result_address).load(builder, shape)))
}

/// Where the method's return address lies.
fn return_address(builder: &mut Builder) -> Value {
    let layout = builder.layouts.of_scalar(&mut builder.function, Access::I64);
    let slot = builder.function.add_slot(layout, Origin::default());
    builder.function.slots[slot].role = SlotRole::ReturnAddress;
    builder.function.slot_address(slot, 0)
}
