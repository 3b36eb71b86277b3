//! What follows from the classes that the compiler knows, which in shared code stand for many.

use jit::host::{CallPlan, ClassTraits, Comparer, KnownClass, Override};
use metadata::{MethodFlags, Primitive};

use super::symbols::Symbols;
use super::{calls, objects};
use crate::dictionary::MethodAspect;
use crate::types::{Kind, flag, is_assignable, may_be_equal};
use crate::{Class, Method, Result, methods};

pub(super) fn traits(class: Class) -> ClassTraits {
    let is_certain = !matches!(class.kind(), Kind::AnyInteger(_));
    let is_scalar = class.is_value_type() && class.primitive().and_then(crate::types::layout::scalar).is_some();
    ClassTraits {
        is_value_type: class.is_value_type(),
        is_byref_like: class.has(flag::BYREF_LIKE),
        is_enum: is_certain.then_some(class.is_enum()),
        is_primitive: is_certain.then_some(is_scalar && !class.is_enum()),
    }
}

pub(super) fn types_equal(first: Class, second: Class) -> Option<bool> {
    if may_be_equal(first, second) { (!first.is_shared() && !second.is_shared()).then_some(true) } else { Some(false) }
}

pub(super) fn can_cast(from: Class, to: Class) -> Result<Option<bool>> {
    if !from.is_shared() && !to.is_shared() {
        return from.can_cast_to(to).map(Some);
    }
    if !to.is_shared() && is_assignable(from, to)? {
        return Ok(Some(true));
    }
    // No instantiation gives a class a parent or an interface of another definition.
    let (Some(_), Some(wanted)) = (from.definition(), to.boxed().definition()) else { return Ok(None) };
    let has_interface = from.interfaces()?.iter().any(|interface| interface.definition() == Some(wanted));
    let is_possible =
        has_interface || from.is_interface() || from.ancestor(wanted)?.is_some() || from.has(flag::NULLABLE);
    Ok((!is_possible).then_some(false))
}

pub(super) fn find_override(
    symbols: Symbols,
    call: &CallPlan,
    object: KnownClass,
) -> Result<Option<Override<'static>>> {
    let (class, method) = (Class::from_jit(object.class), Method::from_jit(call.context.0));
    let is_exact = object.is_exact || class.has(flag::SEALED);
    // A subclass can implement an interface again, even where the method is sealed.
    if class.is_interface() || method.class().is_interface() && !is_exact {
        return Ok(None);
    }
    let Some(target) = methods::settle(class, method)? else { return Ok(None) };
    let is_final = target.declaration().is_some_and(|declaration| declaration.flags.contains(MethodFlags::FINAL));
    let needs_context = target.needs_context()?;
    if !is_exact && !is_final || needs_context && target.is_shared() {
        return Ok(None);
    }
    let context = needs_context.then(|| symbols.method_constant(target, MethodAspect::Context)).transpose()?;
    let is_unboxed = target.this_is_byref();
    // The compiler would take a box's address with no test for null.
    if is_unboxed && !object.is_exact {
        return Ok(None);
    }
    Ok(Some(Override { plan: CallPlan { null_check: !is_unboxed, ..calls::direct(target, context)? }, is_unboxed }))
}

pub(super) fn accepts_element(array: KnownClass, element: Option<KnownClass>) -> Result<bool> {
    let class = Class::from_jit(array.class);
    let Kind::Vector(wanted) = class.kind() else { return Ok(false) };
    if class.is_shared() || !wanted.is_reference() || !array.is_exact && !objects::is_exact(wanted) {
        return Ok(false);
    }
    let given = element.map(|element| Class::from_jit(element.class));
    Ok(wanted.primitive() == Some(Primitive::Object)
        || given.map_or(Ok(false), |given| is_assignable(given, wanted))?)
}

/// The core library's `DefaultComparers` makes the same choice.
pub(super) fn default_comparer(comparer: Comparer, of: Class) -> Result<Option<Class>> {
    if of.is_shared() {
        return Ok(None);
    }
    let (contract, family) = match comparer {
        Comparer::Equality => ("IEquatable`1", "EqualityComparer`1"),
        Comparer::Order => ("IComparable`1", "Comparer`1"),
    };
    let (kind, argument) = if is_assignable(of, of.loader().system_type(contract)?.instantiate(&[of])?)? {
        ("Generic", of)
    } else if of.has(flag::NULLABLE) {
        ("Nullable", of.boxed())
    } else {
        (if of.is_enum() { "Enum" } else { "Object" }, of)
    };
    let definition = of.loader().core().definition_named("System.Collections.Generic", &format!("{kind}{family}"))?;
    definition.instantiate(&[argument]).map(Some)
}
