//! `box` and `unbox`.

use std::rc::Rc;

use ir::{Access, Address, Alias, Cond, Effects, Memory, Test, Type, Value};

use super::layouts::{self, Shape};
use super::place::{Item, Place};
use super::stack::{Entry, Meaning, Stack};
use super::{Builder, allocation, casts, lookup};
use crate::Decline;
use crate::host::{BoxKind, BoxPlan, ClassHandle, Lookup, Result, Scope, Token, UnboxKind, UnboxPlan, object};

/// The entry that stands for a box of `item`.
pub(super) fn deferred_box(builder: &mut Builder, plan: BoxPlan, token: Token, item: Item) -> Result<Entry> {
    lookup::deny(builder, plan.denied.as_ref())?;
    let item = match layouts::shape(builder, plan.source.ty)? {
        Shape::Scalar(access) => builder.normalize(item.scalar()?, access)?.into(),
        Shape::Struct(layout) => item.struct_address(builder, layout).map(|_| item)?,
    };
    let meaning =
        if matches!(plan.kind, BoxKind::Reference) { Meaning::Itself } else { Meaning::Boxed(Rc::new(plan), token) };
    Ok(Entry { item, meaning })
}

pub(super) fn allocate_box(builder: &mut Builder, plan: &BoxPlan, item: Item) -> Result<Value> {
    match (&plan.kind, item) {
        (BoxKind::Reference, _) => item.scalar(),
        (BoxKind::Value(how), _) => {
            let shape = layouts::shape(builder, plan.source.ty)?;
            let object = allocation::emit(builder, how, None)?;
            contents(object).store(builder, shape, item)?;
            Ok(object)
        }
        (BoxKind::Nullable { helper, handle, .. }, Item::Struct(value)) => {
            // A copy, so that the local that it came from does not escape.
            let copy = value.copy_to_slot(builder);
            let handle = lookup::emit(builder, handle)?;
            Ok(builder.call(helper.clone(), &[handle, copy], Type::Ref, Effects::Any))
        }
        _ => Err(Decline::invalid("a byref-like value is boxed")),
    }
}

/// Whether only the method that has the `box` can make it.
pub(super) fn needs_context(plan: &BoxPlan) -> bool {
    match &plan.kind {
        BoxKind::Value(how) => matches!(how.class(), Lookup::Runtime(_)),
        kind => matches!(kind, BoxKind::Nullable { handle: Lookup::Runtime(_), .. }),
    }
}

fn contents(boxed: Value) -> Place {
    Place::valid(Address::new(boxed, object::DATA as i32), Alias::Any)
}

/// For a box that has not been made: an `i32` that is zero if it would be null.
pub(super) fn is_present(builder: &mut Builder, entry: &Entry) -> Result<Option<Value>> {
    let Meaning::Boxed(plan, _) = &entry.meaning else { return Ok(None) };
    Ok(Some(match (&plan.kind, entry.item) {
        (BoxKind::Nullable { .. }, Item::Struct(value)) => {
            builder.load(Access::U8, value.address, Memory::valid(Alias::Any))
        }
        _ => builder.truth(true),
    }))
}

/// For a box that has not been made: the class that it would have, if not null.
pub(super) fn boxed_class(entry: &Entry) -> Option<ClassHandle> {
    let Meaning::Boxed(plan, _) = &entry.meaning else { return None };
    Some(if let BoxKind::Nullable { underlying, .. } = plan.kind { underlying } else { plan.source.class })
}

/// Pops a box, and gives the place of its value.
fn unboxed_place(builder: &mut Builder, stack: &mut Stack, plan: UnboxPlan) -> Result<Place> {
    let object = stack.pop_as(builder, Type::Ref)?;
    match plan.kind {
        UnboxKind::Value { helper, handle } => {
            let handle = lookup::emit(builder, &handle)?;
            let actual = lookup::type_handle_of(builder, object);
            let (done, slow) = (builder.new_block(), builder.new_cold_block());
            builder.branch(Test::new(Cond::Eq, actual, handle), done, slow);
            // It returns if the two are an enum and its underlying type.
            builder.call_void(helper, &[handle, object], Effects::Allocates);
            builder.continue_in(done);
            Ok(contents(object))
        }
        UnboxKind::Nullable { helper, handle } => {
            let Shape::Struct(layout) = layouts::shape(builder, plan.target.ty)? else {
                return Err(Decline::invalid("a Nullable that is no struct"));
            };
            let slot = builder.temporary_slot(layout);
            let handle = lookup::emit(builder, &handle)?;
            builder.call_void(helper, &[slot, handle, object], Effects::Any);
            Ok(Place::of_slot(slot))
        }
        UnboxKind::Reference => Err(Decline::invalid("unbox of a reference type")),
    }
}

fn resolve_unbox(builder: &mut Builder, scope: Scope, token: Token) -> Result<UnboxPlan> {
    let plan = builder.host.resolve_unbox(scope, token)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    Ok(plan)
}

pub(super) fn unbox(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token) -> Result<Value> {
    let plan = resolve_unbox(builder, scope, token)?;
    Ok(unboxed_place(builder, stack, plan)?.pointer(builder))
}

pub(super) fn unbox_any(builder: &mut Builder, stack: &mut Stack, scope: Scope, token: Token) -> Result<()> {
    let plan = resolve_unbox(builder, scope, token)?;
    if matches!(plan.kind, UnboxKind::Reference) {
        return casts::cast(builder, stack, scope, token, true, None);
    }
    let top = stack.peek_mut(0)?;
    if let Meaning::Boxed(boxed, boxed_token) = &top.meaning
        && (*boxed_token == token && needs_context(boxed)
            || builder.host.types_equal(boxed.source.class, plan.target.class)? == Some(true))
    {
        top.meaning = Meaning::Itself;
        return Ok(());
    }
    let shape = layouts::shape(builder, plan.target.ty)?;
    let item = unboxed_place(builder, stack, plan)?.load(builder, shape);
    stack.push(item);
    Ok(())
}
