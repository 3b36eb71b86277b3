//! Instance and static fields. The instance instructions may name a static, and then drop their object.

use ir::{Access, Address, Alias, Effects, Memory, Type};

use super::layouts::{self, Shape};
use super::place::{Item, Place, StructValue};
use super::stack::Stack;
use super::{Builder, lookup};
use crate::Decline;
use crate::host::{FieldAccess, FieldPlan, FieldStorage, Result, Scope, StaticBase, Token, object};

#[derive(Clone, Copy)]
pub(super) struct FieldSite {
    pub scope: Scope,
    pub token: Token,
    pub has_object: bool,
    pub volatile: bool,
}

fn resolve(builder: &mut Builder, stack: &mut Stack, site: FieldSite, access: FieldAccess) -> Result<FieldPlan> {
    let plan = builder.host.resolve_field(site.scope, site.token, access)?;
    lookup::deny(builder, plan.denied.as_ref())?;
    let calls_helper =
        matches!(plan.storage, FieldStorage::Static { base: StaticBase::Helper(_) | StaticBase::Lookup(_), .. });
    if calls_helper || plan.class_init.is_some() {
        stack.release_memory(builder, 0);
    }
    if let Some(init) = &plan.class_init {
        lookup::initialize_class(builder, init)?;
    }
    Ok(plan)
}

fn pop_owner(builder: &mut Builder, stack: &mut Stack, site: FieldSite) -> Result<Option<Item>> {
    site.has_object.then(|| stack.pop(builder)).transpose()
}

fn place(builder: &mut Builder, storage: FieldStorage, owner: Option<Item>) -> Result<Place> {
    match (storage, owner) {
        (FieldStorage::Instance { offset }, Some(Item::Scalar(base))) => {
            let alias = if builder.type_of(base) == Type::Ref { Alias::Field } else { Alias::Any };
            Place::at(builder, base, offset, alias)
        }
        (FieldStorage::Instance { offset }, Some(Item::Struct(value))) => {
            let copy = value.copy_to_slot(builder);
            Place::at(builder, copy, offset, Alias::Any)
        }
        (FieldStorage::Static { base, offset, boxed }, _) => {
            let base = match base {
                StaticBase::Address(address) => lookup::symbol(builder, address),
                StaticBase::Lookup(address) => lookup::emit(builder, &address)?,
                StaticBase::Helper(call) => {
                    let call = lookup::call_op(builder, &call, Effects::Idempotent)?;
                    builder.compute(Type::Byref, call)
                }
            };
            let mut address = Address::new(base, offset as i32);
            if boxed {
                let boxed = builder.load(Access::Ref, address, Memory::valid(Alias::Static));
                address = Address::new(boxed, object::DATA as i32);
            }
            Ok(Place::valid(address, Alias::Static))
        }
        _ => Err(Decline::invalid("the instruction does not suit the kind of field")),
    }
}

pub(super) fn load(builder: &mut Builder, stack: &mut Stack, site: FieldSite) -> Result<Item> {
    let plan = resolve(builder, stack, site, FieldAccess::Load)?;
    let (class, length) = (plan.class, plan.length);
    let item = load_planned(builder, stack, site, plan)?;
    if let Item::Scalar(value) = item
        && builder.constant_of(value).is_none()
    {
        builder.classes.set(value, class);
        builder.classes.set_length(value, length);
    }
    Ok(item)
}

fn load_planned(builder: &mut Builder, stack: &mut Stack, site: FieldSite, plan: FieldPlan) -> Result<Item> {
    let shape = layouts::shape(builder, plan.ty)?;
    match (plan.storage, pop_owner(builder, stack, site)?, shape) {
        (FieldStorage::Constant(bits), _, Shape::Scalar(access)) => {
            let constant = builder.constant(access.value_type(), bits as i64);
            builder.normalize(constant, access).map(Item::Scalar)
        }
        (FieldStorage::Object(object), ..) => Ok(lookup::object(builder, object).into()),
        (FieldStorage::Instance { offset }, Some(Item::Struct(owner)), _) => {
            if offset + layouts::size_of(builder, plan.ty)? > builder.function.layouts[owner.layout].size {
                return Err(Decline::invalid("a field lies outside its struct"));
            }
            let address = owner.address.plus(offset);
            Ok(match shape {
                Shape::Scalar(access) => builder.load(access, address, Memory::valid(Alias::Any)).into(),
                Shape::Struct(layout) => Item::Struct(StructValue { address, layout, ..owner }),
            })
        }
        // The one field of an enum or a primitive is the value itself.
        (FieldStorage::Instance { offset: 0 }, Some(Item::Scalar(owner)), Shape::Scalar(access))
            if !builder.type_of(owner).is_pointer_sized() =>
        {
            builder.normalize(owner, access).map(Item::Scalar)
        }
        (storage, owner, _) => Ok(place(builder, storage, owner)?.volatile(site.volatile).load(builder, shape)),
    }
}

pub(super) fn address(builder: &mut Builder, stack: &mut Stack, site: FieldSite) -> Result<Item> {
    let plan = resolve(builder, stack, site, FieldAccess::Address)?;
    let owner = pop_owner(builder, stack, site)?;
    Ok(place(builder, plan.storage, owner)?.pointer(builder).into())
}

pub(super) fn store(builder: &mut Builder, stack: &mut Stack, site: FieldSite) -> Result<()> {
    let plan = resolve(builder, stack, site, FieldAccess::Store)?;
    let shape = layouts::shape(builder, plan.ty)?;
    let item = stack.pop(builder)?;
    let owner = pop_owner(builder, stack, site)?;
    stack.release_memory(builder, 0);
    place(builder, plan.storage, owner)?.volatile(site.volatile).store(builder, shape, item)
}
