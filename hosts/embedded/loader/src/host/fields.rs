//! Fields, statics and class initialisation.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use jit::host::{
    ClassInit, FieldAccess, FieldPlan, FieldStorage, HelperCall, IlType, InitFlag, KnownClass, ObjectConstant,
    StaticBase, Token,
};
use metadata::{FieldFlags, Primitive};

use super::body::triggers_initialization;
use super::symbols::{Reader, Symbols, listed};
use crate::dictionary::{ClassAspect, ClassSource};
use crate::site::Field;
use crate::stubs::{Operand, Stub};
use crate::types::layout::Extent;
use crate::{Class, Error, ErrorKind, Method, Result, RuntimeHelper, memory};

pub(super) fn field(reader: Reader, token: Token, access: FieldAccess) -> Result<FieldPlan> {
    let plan = |ty, storage| FieldPlan { ty, class: None, length: None, storage, class_init: None, denied: None };
    if let Some(&Operand::Field { offset, ty }) = reader.stub_operand(token)? {
        return Ok(plan(ty, FieldStorage::Instance { offset }));
    }
    let field = reader.site.field(token)?;
    let plan = if field.flags.contains(FieldFlags::STATIC) {
        let (ty, source) = (field.il_type()?, ClassSource::OwnerOfField(token));
        match known_value(reader.symbols, field, ty)?.filter(|_| access == FieldAccess::Load) {
            Some(value) => plan(ty, value),
            None => {
                let (storage, class_init) = static_storage(reader, field, source)?;
                FieldPlan { class_init, ..plan(ty, storage) }
            }
        }
    } else {
        let placed = field.placed()?;
        plan(placed.ty, FieldStorage::Instance { offset: placed.offset })
    };
    let class = (plan.ty == IlType::Ref && access == FieldAccess::Load).then(|| field.declared_class().ok()).flatten();
    Ok(FieldPlan { class: class.map(|class| KnownClass::declared(class.jit_handle())), ..plan })
}

fn static_storage(reader: Reader, field: Field, source: ClassSource) -> Result<(FieldStorage, Option<ClassInit>)> {
    let (symbols, class) = (reader.symbols, field.class);
    let at = |base, offset| FieldStorage::Static { base, offset, boxed: false };
    let init =
        || if is_surely_initialized(reader.method, class) { Ok(None) } else { class_init(reader, class, source) };
    if let Some((address, _)) = symbols.loader.objects.initial_data(field)? {
        return Ok((at(StaticBase::Address(symbols.symbol(address, field)), 0), init()?));
    }
    let constant = || Error::new(ErrorKind::MissingField, format!("The constant '{field}' has no storage."));
    let place = class.static_place(field.id)?.ok_or_else(constant)?;
    Ok(if place.is_per_thread {
        let statics = reader.class_lookup(class, source, ClassAspect::ThreadStatics)?;
        (at(StaticBase::Helper(symbols.helper_call(RuntimeHelper::ThreadStaticBase, statics)?), place.offset), init()?)
    } else if class.is_shared() {
        let has_begun =
            class.is_initialized() || reader.method.name() == ".cctor" && reader.is_context(class, source)?;
        let aspect = if has_begun { ClassAspect::Statics } else { ClassAspect::InitializedStatics };
        let block = reader.class_lookup(class, source, aspect)?;
        (at(StaticBase::Lookup(block), place.offset), None)
    } else {
        (at(StaticBase::Address(symbols.symbol(class.statics()? + place.offset as usize, field)), 0), init()?)
    })
}

/// Whether the class's static constructor has begun by the time that this method runs.
fn is_surely_initialized(method: Method, class: Class) -> bool {
    method.class() == class && !class.is_shared() && (method.name() == ".cctor" || triggers_initialization(method))
}

/// `None` if there is nothing left to do.
pub(super) fn class_init(reader: Reader, class: Class, source: ClassSource) -> Result<Option<ClassInit>> {
    if class.is_initialized() {
        return Ok(None);
    }
    let (symbols, handle) = (reader.symbols, reader.class_lookup(class, source, ClassAspect::Handle)?);
    if class.is_shared() {
        let call = HelperCall { entry: symbols.stub_helper(Stub::Initialize)?, arguments: vec![handle] };
        return Ok(Some(ClassInit { done: None, call }));
    }
    let address = symbols.symbol(memory::address_of(class.state()), format_args!("{} is initialised", listed(class)));
    let call = symbols.helper_call(RuntimeHelper::InitializeClass, handle)?;
    Ok(Some(ClassInit { done: Some(InitFlag { address, mask: 1 }), call }))
}

/// The value of a read-only static that can no longer change.
fn known_value(symbols: Symbols, field: Field, ty: IlType) -> Result<Option<FieldStorage>> {
    let class = field.class;
    if !field.flags.contains(FieldFlags::INIT_ONLY) || class.is_shared() || matches!(ty, IlType::Struct(_)) {
        return Ok(None);
    }
    // The real core library leaves these to its runtime.
    match (class.primitive().filter(|_| !class.is_enum()), field.name) {
        (Some(Primitive::String), "Empty") => {
            let empty = symbols.symbol(symbols.loader.literal(&[])?, field);
            return Ok(Some(FieldStorage::Object(ObjectConstant::Frozen(empty))));
        }
        (Some(Primitive::IntPtr | Primitive::UIntPtr), "Zero") => return Ok(Some(FieldStorage::Constant(0))),
        _ => {}
    }
    let place = if class.is_initialized() { class.static_place(field.id)? } else { None };
    let Some(place) = place.filter(|place| !place.is_per_thread) else { return Ok(None) };
    let address = class.statics()? + place.offset as usize;
    // SAFETY: the bytes lie in the block of statics, which is never freed.
    let byte = |index: u32| unsafe { memory::at_address::<AtomicU8>(address + index as usize) }.load(Relaxed);
    let bits = (0..Extent::of(ty)?.size).fold(0, |bits, index| bits | u64::from(byte(index)) << (8 * index));
    // The collector may be moving the object just now, so only its being there is certain.
    Ok(match (ty, bits) {
        (IlType::Ref, 0) => None,
        (IlType::Ref, _) => Some(FieldStorage::Object(ObjectConstant::Cell(symbols.symbol(address, field)))),
        _ => Some(FieldStorage::Constant(bits)),
    })
}
