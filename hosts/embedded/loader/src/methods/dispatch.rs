//! The method that a virtual, interface or constrained call reaches.

use super::{Member, Method, interfaces, overrides};
use crate::stubs::Stub;
use crate::types::Kind;
use crate::{Class, Error, ErrorKind, Result};

impl Class {
    /// What a call of a virtual, interface or generic virtual method reaches on an object of this class. It takes the
    /// object as `this`, and needs no context argument.
    pub fn resolve_virtual(self, method: Method) -> Result<Method> {
        self.loader().methods.resolved.get((self, method), || reach(self, method)?.callable_on_object())
    }

    /// The same, for the method of a vtable slot.
    pub fn method_in_slot(self, slot: u32) -> Result<Method> {
        reach(self, overrides::declared_for(self, slot)?.instantiate(&[])?)?.callable_on_object()
    }
}

/// For an exact class and method.
fn reach(class: Class, method: Method) -> Result<Method> {
    let Some(member) = method.member() else { return Ok(method) };
    if let (Kind::Vector(_), &[element]) = (class.kind(), member.class.arguments()) {
        let helper = class.loader().system_type("SZArrayHelper")?;
        if let Some(declaration) = helper.methods_named(method.name()).next().transpose()? {
            return Member { class: helper.typical()?, declaration }.instantiate(&[element]);
        }
    }
    let found = find(class, member)?.filter(|found| !found.declaration.is_abstract()).ok_or_else(|| {
        let message = format!("'{class}' has no implementation of '{}.{}'.", member.class, method.name());
        Error::new(ErrorKind::NoImplementation, message).in_core(class.assembly().is_core())
    });
    found?.instantiate(method.arguments())
}

fn find(class: Class, method: Member) -> Result<Option<Member>> {
    if method.class.is_interface() && method.declaration.is_virtual() {
        interfaces::implementation(class, method)
    } else {
        overrides::most_derived(class, method.declaration)
    }
}

/// What a virtual call reaches under every instantiation that the two stand for, if that is one method with a body.
pub(crate) fn settle(class: Class, method: Method) -> Result<Option<Method>> {
    let (Some(definition), Some(mut member)) = (class.definition(), method.member()) else { return Ok(None) };
    let is_approximate = member.class.is_interface() && (class.is_shared() || member.class.is_shared());
    if is_approximate {
        let interfaces = definition.typical()?.interfaces()?.iter();
        let mut alike = interfaces.filter(|interface| interface.definition() == Some(member.declaration.owner));
        let (Some(only), None) = (alike.next(), alike.next()) else { return Ok(None) };
        member.class = only.substitute(class.arguments())?;
    }
    // A call that is in error stays virtual, and so fails only if it is made.
    let found = find(class, member).ok().flatten().filter(|found| !found.declaration.is_abstract());
    let found = found.filter(|found| !(is_approximate && found.class.is_interface()));
    found.map(|found| found.instantiate(method.arguments())).transpose()
}

/// What becomes of a call with the prefix `constrained.`.
pub(crate) enum Constrained {
    Direct(Method),
    Dereference,
    Box,
    /// It depends on the instantiation, or is an error. [`Constrained::exact_target`] tells.
    AtRunTime,
}

pub(crate) fn constrain(class: Class, method: Method) -> Result<Constrained> {
    let is_virtual = method.declaration().is_some_and(|declaration| declaration.is_virtual());
    if method.is_static() {
        let target = if is_virtual { settle(class, method)? } else { Some(method) };
        return Ok(target.map_or(Constrained::AtRunTime, Constrained::Direct));
    }
    if !class.is_value_type() {
        return Ok(Constrained::Dereference);
    }
    if !is_virtual {
        return Ok(if method.this_is_byref() { Constrained::Direct(method) } else { Constrained::Box });
    }
    // An enum has the hash code of its value, which needs no box.
    let may_be_enum = class.is_enum() || matches!(class.kind(), Kind::AnyInteger(_));
    let hashes_enum = may_be_enum && method.name() == "GetHashCode" && !method.class().is_interface();
    let receiver = match class.primitive() {
        Some(underlying) if hashes_enum => class.loader().primitive(underlying)?,
        _ => class,
    };
    Ok(match settle(receiver, method)? {
        Some(target) if target.this_is_byref() => Constrained::Direct(target),
        None if class.is_shared() || method.is_shared() => Constrained::AtRunTime,
        _ => Constrained::Box,
    })
}

impl Constrained {
    /// The method that does the whole of a constrained call whose class and method are exact.
    pub fn exact_target(class: Class, method: Method) -> Result<Method> {
        match constrain(class, method)? {
            Self::Direct(target) => Ok(target),
            Self::Box => Ok(Method::stub(class, Stub::Boxing(method))),
            Self::Dereference | Self::AtRunTime => reach(class, method),
        }
    }
}
