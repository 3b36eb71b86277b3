//! Overriding among classes (II.10.3). It is worked out for one method at a time, when that is first called.

use metadata::{MethodDefOrRef, MethodFlags, TypeFlags};
use smallvec::{SmallVec, smallvec};

use super::Member;
use crate::assembly::COMPILER_SERVICES;
use crate::definition::Declaration;
use crate::site::Site;
use crate::{Class, Error, Result};

/// For a method of a class that can be overridden.
pub(crate) fn slot_of(method: Declaration) -> Option<u32> {
    let owner = method.owner.0;
    owner.slots.binary_search_by_key(&method.id.0, |id| id.0).ok().map(|index| owner.first_slot + index as u32)
}

/// The method that a slot of the class's vtable was made for.
pub(super) fn declared_for(class: Class, slot: u32) -> Result<Member> {
    for ancestor in class.lineage() {
        let class = ancestor?;
        if let Some(definition) = class.definition()
            && let Some(index) = slot.checked_sub(definition.0.first_slot)
            && let Some(&id) = definition.0.slots.get(index as usize)
        {
            return Ok(Member { class, declaration: definition.method(id)? });
        }
    }
    Err(Error::type_load(class, format_args!("it has no virtual method in slot {slot}")))
}

/// The method that this one overrides by name and signature, and so on up to one that overrides none.
fn first_declaration(method: Declaration) -> Result<Declaration> {
    if method.flags.contains(MethodFlags::NEW_SLOT) || method.owner.0.attributes.contains(TypeFlags::INTERFACE) {
        return Ok(method);
    }
    method.owner.0.assembly.0.loader.methods.first_declarations.get(method, || {
        let (typical, signature, mut first) = (method.owner.typical()?, method.signature()?, method);
        for ancestor in typical.lineage().skip(1) {
            let found =
                Site::of_class(typical).find_method(ancestor?, method.name, &signature, MethodFlags::VIRTUAL)?;
            let Some(found) = found else { continue };
            if found.flags.contains(MethodFlags::CHECK_ACCESS_ON_OVERRIDE) && found.flags.is_private() {
                break;
            }
            if found.flags.contains(MethodFlags::FINAL) {
                let why = format_args!("'{}' overrides a sealed method of '{}'", method.name, found.owner);
                return Err(Error::type_load(method.owner, why));
            }
            first = found;
            if found.flags.contains(MethodFlags::NEW_SLOT) {
                break;
            }
        }
        Ok(first)
    })
}

pub(super) struct ExplicitOverride {
    pub of: Member,
    pub body: Member,
}

/// The class's `MethodImpl`s for methods of this name.
pub(super) fn explicit_overrides(class: Class, name: &str) -> Result<Vec<ExplicitOverride>> {
    let Some(definition) = class.definition() else { return Ok(Vec::new()) };
    let (module, site, mut found) = (definition.module(), Site::of_class(class), Vec::new());
    for row in module.method_impls(definition.0.id) {
        let row = row?;
        let overridden = match row.declaration {
            MethodDefOrRef::MethodDef(id) => module.get(id)?.name,
            MethodDefOrRef::MemberRef(id) => module.get(id)?.name,
        };
        if overridden == name {
            found.push(ExplicitOverride { of: site.member(row.declaration)?, body: site.member(row.body)? });
        }
    }
    Ok(found)
}

/// What a virtual method of a class comes to in `class`. `None` if that does not inherit the method.
pub(super) fn most_derived(class: Class, method: Declaration) -> Result<Option<Member>> {
    let first = if method.is_virtual() { first_declaration(method)? } else { method };
    let Some(top) = class.ancestor(first.owner)? else { return Ok(None) };
    let mut current = Member { class: top, declaration: first };
    if !first.is_virtual() {
        return Ok(Some(current));
    }
    let below = class.lineage().take_while(|ancestor| *ancestor != Ok(top)).collect::<Result<Vec<_>>>()?;
    // A method that takes the slot by `MethodImpl`, as one with a covariant result does, brings its overrides along.
    let mut followed: SmallVec<[Declaration; 2]> = smallvec![first];
    for class in [top].into_iter().chain(below.into_iter().rev()) {
        let before = current;
        for &slot in &followed {
            current = override_in(class, slot)?.unwrap_or(current);
        }
        if current != before {
            let brought = first_declaration(current.declaration)?;
            if !followed.contains(&brought) {
                let keeps_all = brought.has_attribute(COMPILER_SERVICES, "PreserveBaseOverridesAttribute");
                followed.truncate(if keeps_all { usize::MAX } else { 1 });
                followed.push(brought);
            }
        }
    }
    Ok(Some(current))
}

/// What the class itself puts in the slot of a first declaration.
fn override_in(class: Class, slot: Declaration) -> Result<Option<Member>> {
    for explicit in explicit_overrides(class, slot.name)? {
        if first_declaration(explicit.of.declaration)? == slot {
            return Ok(Some(explicit.body));
        }
    }
    for declaration in class.definition().into_iter().flat_map(|definition| definition.methods_named(slot.name)) {
        let declaration = declaration?;
        if declaration.is_virtual() && declaration != slot && first_declaration(declaration)? == slot {
            return Ok(Some(Member { class, declaration }));
        }
    }
    Ok(None)
}
