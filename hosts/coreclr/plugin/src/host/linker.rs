//! Turns the runtime's handles, addresses and dictionary lookups into what code can hold.

use jit::Decline;
use jit::host::{
    ContextSource, EntryPoint, Helper, HelperCall, Lookup, LookupFallback, ObjectConstant, RuntimeLookup, Symbol,
};
use smallvec::SmallVec;

use super::memo::Memo;
use super::{Purpose, Site};
use crate::ee::{
    self, Class, ConstLookup, Ee, GenericHandle, HelperDescription, HelperId, LookupKind, Method, ResolvedToken,
    Result, access_type,
};
use crate::names;

pub struct Linker<'request> {
    pub ee: Ee<'request>,
    pub purpose: Purpose,
    with_names: bool,
    helpers: Memo<HelperId, EntryPoint>,
    methods: Memo<Method, EntryPoint>,
}

impl<'request> Linker<'request> {
    pub fn new(ee: Ee<'request>, purpose: Purpose, with_names: bool) -> Self {
        Self { ee, purpose, with_names, helpers: Memo::default(), methods: Memo::default() }
    }

    pub fn name(&self, name: impl FnOnce(Ee) -> Result<String>) -> Result<String> {
        if self.with_names { name(self.ee) } else { Ok(String::new()) }
    }

    pub fn symbol(&self, address: u64, name: impl FnOnce(Ee) -> Result<String>) -> Result<Symbol> {
        Ok(Symbol { address, near: self.ee.is_near(address)?, name: self.name(name)? })
    }

    /// An object, or data in an assembly's file. Unless that file is precompiled, it is near the code only if the
    /// kernel happens to map it into a gap there. All count as far, so that the code is the same in every run.
    pub fn far_symbol(&self, address: u64, name: impl FnOnce(Ee) -> Result<String>) -> Result<Symbol> {
        Ok(Symbol { address, near: false, name: self.name(name)? })
    }

    pub fn class(&self, class: Class) -> Result<Lookup> {
        self.symbol(class.0, |ee| names::class(ee, class)).map(Lookup::Constant)
    }

    pub fn method(&self, method: Method) -> Result<Lookup> {
        self.symbol(method.0, |ee| names::method(ee, method)).map(Lookup::Constant)
    }

    pub fn helper(&self, helper: HelperId) -> Result<EntryPoint> {
        self.helpers.get(helper, || {
            let mut entry = ConstLookup::default();
            self.ee.helper_entry(helper, &mut entry, None)?;
            self.entry_point(entry, |_| Ok(helper.name()))
        })
    }

    pub fn helper_call(&self, helper: HelperId, arguments: impl Into<Vec<Lookup>>) -> Result<HelperCall> {
        Ok(HelperCall { entry: self.helper(helper)?, arguments: arguments.into() })
    }

    pub fn method_entry(&self, method: Method) -> Result<EntryPoint> {
        self.methods.get(method, || {
            let mut entry = ConstLookup::default();
            self.ee.method_entry(method, &mut entry, 0)?;
            self.entry_point(entry, |ee| names::method(ee, method))
        })
    }

    fn entry_point(&self, entry: ConstLookup, name: impl FnOnce(Ee) -> Result<String>) -> Result<EntryPoint> {
        let symbol = self.symbol(entry.address, name)?;
        match entry.access {
            access_type::VALUE => Ok(EntryPoint::Direct(symbol)),
            access_type::CELL => Ok(EntryPoint::Cell(symbol)),
            _ => Err(too_indirect()),
        }
    }

    pub fn string(&self, access: u32, address: u64) -> Result<ObjectConstant> {
        let symbol = self.far_symbol(address, |_| Ok("string literal".to_owned()))?;
        match access {
            access_type::VALUE => Ok(ObjectConstant::Frozen(symbol)),
            access_type::CELL => Ok(ObjectConstant::Cell(symbol)),
            _ => Err(too_indirect()),
        }
    }

    pub fn constant(&self, value: ConstLookup, name: impl FnOnce(Ee) -> Result<String>) -> Result<Symbol> {
        if value.access == access_type::VALUE { self.symbol(value.address, name) } else { Err(too_indirect()) }
    }

    /// The handle of the type, method or field that the token names.
    pub fn handle(&self, site: Site, token: &ResolvedToken) -> Result<Lookup> {
        self.embed(site, token, false, |ee| match (token.method.0, token.field.0) {
            (0, 0) => names::class(ee, token.class),
            (0, _) => names::field(ee, token.class, token.field),
            _ => names::method(ee, token.method),
        })
    }

    /// The handle of the type whose member the token names.
    pub fn owner_handle(&self, site: Site, token: &ResolvedToken) -> Result<Lookup> {
        self.embed(site, token, true, |ee| names::class(ee, token.class))
    }

    fn embed(
        &self,
        site: Site,
        token: &ResolvedToken,
        owner: bool,
        name: impl FnOnce(Ee) -> Result<String>,
    ) -> Result<Lookup> {
        let mut result = GenericHandle::default();
        self.ee.embed_handle(token, owner, site.caller, &mut result)?;
        self.lookup(&result.lookup, name)
    }

    pub fn lookup(&self, lookup: &ee::Lookup, name: impl FnOnce(Ee) -> Result<String>) -> Result<Lookup> {
        if !lookup.kind.at_run_time {
            return self.constant(lookup.constant(), name).map(Lookup::Constant);
        }
        let source = context_source(&lookup.kind)?;
        let path = lookup.runtime();
        let (steps, has_fallback) = match path.indirections {
            ee::RuntimeLookup::USE_NULL => return Ok(number(0)),
            ee::RuntimeLookup::USE_HELPER => (0, true),
            steps => (usize::from(steps), path.test_for_null != 0),
        };
        if steps > 0 && path.relative_offsets != [0, 0] {
            return Err(too_indirect());
        }
        let fallback = || {
            let is_sized = steps > 0 && path.size_offset != ee::RuntimeLookup::NO_SIZE_CHECK;
            Ok(LookupFallback {
                entry: self.helper(path.helper)?,
                signature: self.symbol(path.signature, name)?,
                size_offset: is_sized.then_some(path.size_offset.into()),
            })
        };
        let offsets = path.offsets[..steps].iter().map(|&offset| offset as u32).collect();
        let fallback = has_fallback.then(fallback).transpose()?;
        Ok(Lookup::Runtime(Box::new(RuntimeLookup { source, offsets, fallback })))
    }

    /// The call that throws for a forbidden access, if it `is_denied`.
    pub fn denial(&self, is_denied: u32, call: &HelperDescription) -> Result<Option<HelperCall>> {
        if is_denied == 0 {
            return Ok(None);
        }
        let arguments = call.arguments[..call.argument_count as usize].iter().map(|argument| number(argument.value));
        self.helper_call(call.helper, arguments.collect::<Vec<_>>()).map(Some)
    }
}

pub fn number(value: u64) -> Lookup {
    Lookup::Constant(Symbol { address: value, near: false, name: String::new() })
}

/// The generic context itself, or what `fallback` makes of it.
pub fn context(source: ContextSource, fallback: Option<LookupFallback>) -> Lookup {
    Lookup::Runtime(Box::new(RuntimeLookup { source, offsets: SmallVec::new(), fallback }))
}

fn context_source(kind: &LookupKind) -> Result<ContextSource> {
    match kind.source {
        LookupKind::FROM_THIS => Ok(ContextSource::This),
        LookupKind::FROM_METHOD | LookupKind::FROM_CLASS => Ok(ContextSource::Argument),
        _ => Err(Decline::unsupported("a generic lookup that cannot be inlined")),
    }
}

fn too_indirect() -> Decline {
    Decline::unsupported("a handle in a form that only precompiled code uses")
}

pub fn helper_id(helper: Helper) -> HelperId {
    match helper {
        Helper::WriteBarrier => HelperId::ASSIGN_REF,
        Helper::CheckedWriteBarrier => HelperId::CHECKED_ASSIGN_REF,
        Helper::BulkWriteBarrier => HelperId::BULK_WRITEBARRIER,
        Helper::MemCopy => HelperId::MEMCPY,
        Helper::MemZero => HelperId::MEMZERO,
        Helper::MemSet => HelperId::MEMSET,
        Helper::ThrowRange => HelperId::RNGCHKFAIL,
        Helper::ThrowOverflow => HelperId::OVERFLOW,
        Helper::ThrowDivideByZero => HelperId::THROWDIVZERO,
        Helper::ThrowNullReference => HelperId::THROWNULLREF,
        Helper::ThrowPlatformNotSupported => HelperId::THROW_PLATFORM_NOT_SUPPORTED,
        Helper::Throw => HelperId::THROW,
        Helper::Rethrow => HelperId::RETHROW,
        Helper::Breakpoint => HelperId::USER_BREAKPOINT,
        Helper::FloatRemainder => HelperId::FLTREM,
        Helper::DoubleRemainder => HelperId::DBLREM,
        Helper::StoreArrayElement => HelperId::ARRADDR_ST,
        Helper::ArrayElementAddress => HelperId::LDELEMA_REF,
        Helper::TypeObject => HelperId::TYPEHANDLE_TO_RUNTIMETYPE,
        Helper::TypedReferenceValue => HelperId::GETREFANY,
        Helper::IsExceptionInstance => HelperId::ISINSTANCEOF_EXCEPTION,
        Helper::MonitorEnter => HelperId::MON_ENTER,
        Helper::MonitorExit => HelperId::MON_EXIT,
    }
}
