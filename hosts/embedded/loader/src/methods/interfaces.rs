//! What implements a method of an interface (II.12.2), with variance, default methods and static virtual methods.

use metadata::MethodFlags;

use super::Member;
use super::overrides::{explicit_overrides, most_derived};
use crate::site::Site;
use crate::types::{is_assignable, is_variant_of};
use crate::{Class, Error, ErrorKind, Result};

/// How an interface that a class has must relate to the one that the call names.
type Fit = fn(Class, Class) -> Result<bool>;

const FITS: [Fit; 2] = [|given, wanted| Ok(given == wanted), is_variant_of];

/// `None` if nothing does.
pub(super) fn implementation(class: Class, method: Member) -> Result<Option<Member>> {
    for ancestor in class.lineage().filter(|_| !class.is_interface()) {
        let ancestor = ancestor?;
        for fit in FITS {
            match mapped_by(ancestor, method, fit)? {
                Some(found) if found.declaration.is_static() => return Ok(Some(found)),
                Some(found) => return most_derived(class, found.declaration),
                None => {}
            }
        }
    }
    for fit in FITS {
        if let Some(found) = default_method(class, method, fit)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn explicit_body(class: Class, method: Member, fit: Fit) -> Result<Option<Member>> {
    for explicit in explicit_overrides(class, method.declaration.name)? {
        if explicit.of.declaration == method.declaration && fit(explicit.of.class, method.class)? {
            return Ok(Some(explicit.body));
        }
    }
    Ok(None)
}

/// What the class itself says, before any subclass overrides that.
fn mapped_by(class: Class, method: Member, fit: Fit) -> Result<Option<Member>> {
    let Some(definition) = class.definition() else { return Ok(None) };
    // Signatures are compared over the class's own parameters, so that no instantiation makes two of them alike.
    let mut listed = Vec::new();
    for &open in definition.declared_interfaces()? {
        if open.definition() == Some(method.declaration.owner) {
            let exact = open.substitute(class.arguments())?;
            if fit(exact, method.class)? {
                listed.push((open, exact));
            }
        }
    }
    for (open, exact) in listed {
        if let found @ Some(_) = explicit_body(class, Member { class: exact, ..method }, FITS[0])? {
            return Ok(found);
        }
        if method.declaration.is_static() {
            continue;
        }
        // An inherited method serves only where no parent has had its say.
        let is_inherited = class.inherited_interfaces()?.contains(&exact);
        let signature = method.declaration.signature()?;
        for owner in definition.typical()?.lineage().take(if is_inherited { 1 } else { usize::MAX }) {
            let owner = owner?;
            let found =
                Site::of_class(open).find_method(owner, method.declaration.name, &signature, MethodFlags::VIRTUAL)?;
            if let Some(declaration) = found.filter(|found| found.flags.is_public()) {
                return Ok(Some(Member { class: owner.substitute(class.arguments())?, declaration }));
            }
        }
    }
    explicit_body(class, method, fit)
}

/// The most specific body that the class's interfaces have.
fn default_method(class: Class, method: Member, fit: Fit) -> Result<Option<Member>> {
    let mut candidates = Vec::new();
    for &interface in [class].iter().filter(|class| class.is_interface()).chain(class.interfaces()?) {
        if interface.definition() != Some(method.declaration.owner) {
            candidates.extend(explicit_body(interface, method, fit)?);
        } else if fit(interface, method.class)? && !method.declaration.is_abstract() {
            candidates.push(Member { class: interface, ..method });
        }
    }
    let mut most_specific: Vec<Member> = Vec::new();
    for &candidate in &candidates {
        let mut is_overridden = false;
        for other in candidates.iter().filter(|other| other.declaration.owner != candidate.declaration.owner) {
            is_overridden |= is_assignable(other.class, candidate.class)?;
        }
        // Of several instantiations that fit by variance, the first serves.
        if !is_overridden && most_specific.iter().all(|chosen| chosen.declaration != candidate.declaration) {
            most_specific.push(candidate);
        }
    }
    if let [first, second, ..] = most_specific[..] {
        let (name, interface, first, second) = (method.declaration.name, method.class, first.class, second.class);
        let message = format!("'{class}' inherits bodies for '{interface}.{name}' from both '{first}' and '{second}'.");
        return Err(Error::new(ErrorKind::AmbiguousImplementation, message));
    }
    Ok(most_specific.pop())
}
