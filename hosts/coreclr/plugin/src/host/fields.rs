//! Fields, statics and class initialisation.

use jit::Decline;
use jit::host::{
    ClassHandle, ClassInit, FieldAccess, FieldPlan, FieldStorage, HelperCall, IlType, InitFlag, InitialData,
    KnownClass, Lookup, ObjectConstant, StaticBase, Token,
};

use super::linker::{self, Linker};
use super::{Purpose, Site, types};
use crate::ee::{
    Class, ConstLookup, Field, FieldInfo, HelperId, ResolvedToken, Result, TokenKind, class_flag, field_access,
};
use crate::names;

/// The read-only statics that the core library fills at random in each process.
const HASH_SEEDS: [&str; 2] = ["System.Marvin:<DefaultSeed>k__BackingField", "System.HashCode:s_seed"];
/// What a record shows for them. Like most seeds, it has no short encoding.
const RECORDED_SEED: u64 = 0x5EED_5EED_5EED_5EED;

pub fn field(linker: &Linker, site: Site, token: Token, access: FieldAccess) -> Result<FieldPlan> {
    let ee = linker.ee;
    let token = site.resolve(ee, token, TokenKind::Field)?;
    let flags = match access {
        FieldAccess::Load => field_access::GET,
        FieldAccess::Store => field_access::SET,
        FieldAccess::Address => field_access::ADDRESS,
    };
    let mut info = FieldInfo::default();
    ee.field_info(&token, site.caller, flags, &mut info)?;
    let ty = types::il_type(ee, info.cor_type, info.class)?;
    let needs_init =
        info.flags & FieldInfo::NEEDS_CLASS_INIT != 0 && ee.needs_class_init(token.field, site.caller, site.context)?;
    let may_be_constant = access == FieldAccess::Load && info.flags & FieldInfo::FINAL != 0 && !needs_init;
    let constant = match info.accessor {
        FieldInfo::STATIC_ADDRESS | FieldInfo::STATIC_RVA if may_be_constant => constant(linker, &token, ty)?,
        _ => None,
    };
    let mut storage = constant.map_or_else(|| storage(linker, site, &token, &info), Ok)?;
    let mut class = types::reference_class(info.cor_type, info.class).map(KnownClass::declared);
    let mut length = None;
    if may_be_constant
        && (ty, info.accessor) == (IlType::Ref, FieldInfo::STATIC_ADDRESS)
        && let Some(exact) = ee.final_class_of_static(token.field)?
    {
        class = Some(KnownClass::exactly(ClassHandle(exact.0)));
        if ee.class_flags(exact)? & class_flag::VARIABLE_SIZE != 0 {
            length = ee.length_of_static(token.field)?;
        }
        if let FieldStorage::Static { base: StaticBase::Address(cell), offset: 0, boxed: false } = storage {
            storage = FieldStorage::Object(ObjectConstant::Cell(cell));
        }
    }
    Ok(FieldPlan {
        ty,
        class,
        length,
        storage,
        class_init: needs_init.then(|| owner_init(linker, site, &token)).transpose()?,
        denied: linker.denial(info.access_denied, &info.denial)?,
    })
}

fn storage(linker: &Linker, site: Site, token: &ResolvedToken, info: &FieldInfo) -> Result<FieldStorage> {
    let boxed = info.flags & FieldInfo::BOXED != 0;
    let from_helper = |call| FieldStorage::Static { base: StaticBase::Helper(call), offset: info.offset, boxed };
    Ok(match info.accessor {
        FieldInfo::INSTANCE => FieldStorage::Instance { offset: info.offset },
        FieldInfo::STATIC_ADDRESS | FieldInfo::STATIC_RVA => {
            let mut address = linker.constant(info.address, |ee| names::field(ee, token.class, token.field))?;
            // See `Linker::far_symbol`.
            address.near &= info.accessor != FieldInfo::STATIC_RVA;
            FieldStorage::Static { base: StaticBase::Address(address), offset: 0, boxed }
        }
        FieldInfo::SHARED_STATIC_HELPER => from_helper(statics_call(linker, info.helper, token.class)?),
        FieldInfo::GENERIC_STATIC_HELPER => {
            from_helper(linker.helper_call(info.helper, [linker.owner_handle(site, token)?])?)
        }
        FieldInfo::MANAGED_THREAD_STATIC => {
            let holds_references = info.helper == HelperId::GETDYNAMIC_GCTHREADSTATIC_BASE_NOCTOR_OPTIMIZED;
            let index = linker.ee.thread_static_index(token.field, holds_references)?;
            from_helper(linker.helper_call(info.helper, [linker::number(index.into())])?)
        }
        FieldInfo::ZERO => FieldStorage::Constant(0),
        FieldInfo::IS_LITTLE_ENDIAN => FieldStorage::Constant(1),
        FieldInfo::EMPTY_STRING => {
            let mut address = 0;
            let access = linker.ee.empty_string(&mut address)?;
            FieldStorage::Object(linker.string(access, address)?)
        }
        _ => return Err(Decline::unsupported("a field that hot reload added, or native thread-local data")),
    })
}

/// The value of a read-only static, once its class is initialised.
fn constant(linker: &Linker, token: &ResolvedToken, ty: IlType) -> Result<Option<FieldStorage>> {
    let Some(size) = types::primitive_size(ty).filter(|_| ty != IlType::ByRef) else { return Ok(None) };
    Ok(match linker.ee.static_constant(token.field, size)? {
        Some(address @ 1..) if ty == IlType::Ref => {
            let object = linker.far_symbol(address, |ee| names::field(ee, token.class, token.field))?;
            Some(FieldStorage::Object(ObjectConstant::Frozen(object)))
        }
        Some(_) if linker.purpose == Purpose::Record && is_hash_seed(linker, token)? => {
            Some(FieldStorage::Constant(RECORDED_SEED >> (64 - 8 * size)))
        }
        value => value.map(FieldStorage::Constant),
    })
}

fn is_hash_seed(linker: &Linker, token: &ResolvedToken) -> Result<bool> {
    Ok(HASH_SEEDS.contains(&names::field(linker.ee, token.class, token.field)?.as_str()))
}

/// The helpers that find or initialise a class's statics each take one of three records of the class.
fn statics_call(linker: &Linker, helper: HelperId, class: Class) -> Result<HelperCall> {
    let record = match helper {
        HelperId::GETDYNAMIC_GCSTATIC_BASE
        | HelperId::GETDYNAMIC_NONGCSTATIC_BASE
        | HelperId::GETDYNAMIC_GCSTATIC_BASE_NOCTOR
        | HelperId::GETDYNAMIC_NONGCSTATIC_BASE_NOCTOR
        | HelperId::GETPINNED_GCSTATIC_BASE
        | HelperId::GETPINNED_NONGCSTATIC_BASE
        | HelperId::GETPINNED_GCSTATIC_BASE_NOCTOR
        | HelperId::GETPINNED_NONGCSTATIC_BASE_NOCTOR => linker.ee.statics_info(class)?,
        HelperId::GETDYNAMIC_GCTHREADSTATIC_BASE
        | HelperId::GETDYNAMIC_NONGCTHREADSTATIC_BASE
        | HelperId::GETDYNAMIC_GCTHREADSTATIC_BASE_NOCTOR
        | HelperId::GETDYNAMIC_NONGCTHREADSTATIC_BASE_NOCTOR => linker.ee.thread_statics_info(class)?,
        _ => class.0,
    };
    linker.helper_call(helper, [Lookup::Constant(linker.symbol(record, |ee| names::class(ee, class))?)])
}

fn owner_init(linker: &Linker, site: Site, token: &ResolvedToken) -> Result<ClassInit> {
    match linker.owner_handle(site, token)? {
        Lookup::Constant(_) => class_init(linker, token.class),
        class @ Lookup::Runtime(_) => {
            Ok(ClassInit { done: None, call: linker.helper_call(HelperId::INITCLASS, [class])? })
        }
    }
}

/// For a class that is not shared.
pub fn class_init(linker: &Linker, class: Class) -> Result<ClassInit> {
    let (mut flags, mut offset) = (ConstLookup::default(), 0);
    let mut done = None;
    if linker.ee.class_init_flag(class, &mut flags, &mut offset)? {
        flags.address = flags.address.wrapping_add_signed(offset.into());
        let address = linker.constant(flags, |ee| Ok(format!("{} is initialised", names::class(ee, class)?)))?;
        done = Some(InitFlag { address, mask: 1 });
    }
    Ok(ClassInit { done, call: statics_call(linker, linker.ee.class_init_helper(class)?, class)? })
}

pub fn initial_data(linker: &Linker, field: Field) -> Result<Option<InitialData>> {
    let ee = linker.ee;
    let mut class = Class::default();
    let ty = ee.field_type(field, &mut class, Class::default())?;
    let size = match types::primitive(ty).and_then(types::primitive_size) {
        Some(size) => size.into(),
        None => ee.class_size(class)?,
    };
    match ee.initial_data(field, size)? {
        0 => Ok(None),
        address => Ok(Some(InitialData { address: linker.far_symbol(address, |ee| ee.field_name(field))?, size })),
    }
}
