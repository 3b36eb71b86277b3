//! Calls, constructions and function pointers.

use jit::Decline;
use jit::host::{
    Allocation, ArrayAccess, CallKind, CallPlan, CallTarget, ClassHandle, Construction, ContextHandle,
    DelegateConstructor, Dispatch, FunctionAddress, FunctionPointer, Intrinsic, Lookup, MethodHandle, NativeCallPlan,
    TailCallPlan, ThisTransform, Token, VirtualLookup,
};

use super::linker::Linker;
use super::{Site, objects, types};
use crate::ee::{
    CallInfo, Class, ConstLookup, DelegateArguments, Ee, EeInfo, HelperId, Method, ResolvedToken, Result,
    TailCallHelpers, TokenKind, call_flag, class_flag, method_flag,
};
use crate::names;

/// What the runtime says about a method token at one site.
struct Target {
    site: Site,
    token: ResolvedToken,
    constraint: Option<ResolvedToken>,
    info: CallInfo,
}

impl Target {
    fn new(ee: Ee, site: Site, token: Token, kind: TokenKind, constraint: Option<Token>, flags: u32) -> Result<Self> {
        let token = site.resolve(ee, token, kind)?;
        let constraint = constraint.map(|token| site.resolve(ee, token, TokenKind::Constrained)).transpose()?;
        let mut info = CallInfo::default();
        ee.call_info(&token, constraint.as_ref(), site.caller, flags | call_flag::CHECK_ACCESS, &mut info)?;
        Ok(Self { site, token, constraint, info })
    }

    fn of_call(ee: Ee, site: Site, token: Token, constraint: Option<Token>, kind: CallKind) -> Result<Self> {
        let (token_kind, flags) = match kind {
            CallKind::Call => (TokenKind::Method, 0),
            CallKind::Virtual => (TokenKind::Method, call_flag::VIRTUAL),
            CallKind::New => (TokenKind::NewObject, 0),
        };
        let flags = flags | call_flag::ALLOW_CONTEXT_ARGUMENT;
        Self::new(ee, site, token, token_kind, constraint, flags)
    }

    fn lookup(&self, linker: &Linker) -> Result<Lookup> {
        linker.lookup(&self.info.lookup, |ee| names::method(ee, self.token.method))
    }

    fn virtual_lookup(&self, linker: &Linker) -> Result<VirtualLookup> {
        Ok(VirtualLookup {
            helper: linker.helper(HelperId::VIRTUAL_FUNC_PTR)?,
            class: linker.owner_handle(self.site, &self.token)?,
            method: linker.handle(self.site, &self.token)?,
        })
    }
}

pub fn call<'request>(
    linker: &Linker<'request>,
    site: Site,
    token: Token,
    constraint: Option<Token>,
    kind: CallKind,
) -> Result<CallPlan<'request>> {
    let target = Target::of_call(linker.ee, site, token, constraint, kind)?;
    let info = &target.info;
    let signature = types::signature(linker.ee, &info.signature)?;
    let dispatch = dispatch(linker, &target)?;
    Ok(CallPlan {
        method: MethodHandle(info.method.0),
        context: ContextHandle(info.context.0),
        this: match (info.this_transform, &target.constraint) {
            (CallInfo::DEREFERENCE_THIS, _) => ThisTransform::Dereference,
            (CallInfo::BOX_THIS, Some(class)) => ThisTransform::Box(Box::new(objects::boxing(linker, site, class)?)),
            _ => ThisTransform::None,
        },
        null_check: info.null_check != 0 && matches!(dispatch, Dispatch::Direct | Dispatch::CodePointer(_)),
        context_argument: signature.has_context_argument.then(|| context_argument(linker, &target)).transpose()?,
        construction: (kind == CallKind::New).then(|| construction(linker, &target)).transpose()?,
        intrinsic: intrinsic(linker.ee, &target)?,
        result_class: types::reference_class(info.signature.result_type.into(), info.signature.result_class),
        inspects_caller: info.method_flags & method_flag::DONT_INLINE_CALLER != 0,
        denied: linker.denial(info.access_denied, &info.denial)?,
        signature,
        dispatch,
    })
}

fn dispatch(linker: &Linker, target: &Target) -> Result<Dispatch> {
    const NO_CHUNK: u32 = u32::MAX;
    let info = &target.info;
    Ok(match info.kind {
        CallInfo::DIRECT if info.method_flags & method_flag::DELEGATE_INVOKE != 0 => {
            let mut offsets = EeInfo::default();
            linker.ee.ee_info(&mut offsets)?;
            Dispatch::Delegate {
                target_offset: offsets.delegate_target_offset,
                code_offset: offsets.delegate_code_offset,
            }
        }
        CallInfo::DIRECT => Dispatch::Direct,
        CallInfo::CODE_POINTER => Dispatch::CodePointer(target.lookup(linker)?),
        CallInfo::STUB if info.lookup.kind.at_run_time => Dispatch::Stub { cell: target.lookup(linker)? },
        CallInfo::STUB => {
            let cell = linker.symbol(info.lookup.constant().address, |ee| names::method(ee, info.method))?;
            Dispatch::Stub { cell: Lookup::Constant(cell) }
        }
        CallInfo::VIRTUAL_LOOKUP => Dispatch::VirtualLookup(target.virtual_lookup(linker)?),
        CallInfo::VTABLE => {
            // Only precompiled code has relative vtables.
            let (mut chunk, mut slot_offset, mut is_relative) = (0, 0, false);
            linker.ee.vtable_offsets(info.method, &mut chunk, &mut slot_offset, &mut is_relative)?;
            Dispatch::VTable { chunk_offset: (chunk != NO_CHUNK).then_some(chunk), slot_offset }
        }
        _ => return Err(Decline::unsupported("an unknown kind of call")),
    })
}

fn context_argument(linker: &Linker, target: &Target) -> Result<Lookup> {
    let context = target.info.context;
    match (context.is_method(), target.info.context_needs_lookup != 0) {
        (true, true) => linker.handle(target.site, &target.token),
        (true, false) => linker.method(Method(context.0)),
        (false, true) => linker.owner_handle(target.site, &target.token),
        (false, false) => linker.class(context.as_class().unwrap_or(target.token.class)),
    }
}

fn construction(linker: &Linker, target: &Target) -> Result<Construction> {
    let (ee, class) = (linker.ee, target.token.class);
    let has = |flag| target.info.class_flags & flag != 0;
    let handle = || linker.owner_handle(target.site, &target.token);
    Ok(if has(class_flag::ARRAY) {
        // With one dimension and a lower bound of zero, the result is a vector.
        let helper = if ee.array_rank(class)? == 1 { HelperId::NEW_MDARR_RARE } else { HelperId::NEW_MDARR };
        Construction::MultiDimensionalArray { helper: linker.helper(helper)?, class: handle()? }
    } else if has(class_flag::VARIABLE_SIZE) {
        Construction::Factory
    } else if has(class_flag::VALUE_CLASS) {
        Construction::Value(types::info(ee, class)?.ty)
    } else {
        let allocation = Allocation::Helper { entry: objects::allocator(linker, class)?, class: handle()? };
        if has(class_flag::DELEGATE) {
            Construction::Delegate { allocation, class: ClassHandle(ee.method_class(target.info.method)?.0) }
        } else {
            Construction::Object(allocation)
        }
    })
}

fn intrinsic<'request>(ee: Ee<'request>, target: &Target) -> Result<Option<Intrinsic<'request>>> {
    let info = &target.info;
    if info.class_flags & class_flag::ARRAY != 0 {
        return array_accessor(ee, target.token.class, info.method);
    }
    if info.method_flags & method_flag::INTRINSIC == 0 && info.class_flags & class_flag::INTRINSIC == 0 {
        return Ok(None);
    }
    let [namespace, class, method] = ee.metadata_names(info.method)?;
    // The method may be the canonical one, while the context is as exact as this site can know.
    let exact_method = if info.context.is_method() { Method(info.context.0) } else { info.method };
    let exact_class = info.context.as_class().map_or_else(|| ee.method_class(exact_method), Ok)?;
    let describe = |argument: Result<Class>| types::info(ee, argument?);
    Ok(Some(Intrinsic::Named {
        namespace,
        class,
        method,
        class_arguments: ee.class_type_arguments(exact_class).map(describe).collect::<Result<_>>()?,
        method_arguments: ee.method_type_arguments(exact_method).map(describe).collect::<Result<_>>()?,
    }))
}

fn array_accessor(ee: Ee, array: Class, method: Method) -> Result<Option<Intrinsic<'static>>> {
    let accessors = [ArrayAccess::Get, ArrayAccess::Set, ArrayAccess::Address];
    let Some(&access) = accessors.get(ee.array_accessor(method)? as usize) else { return Ok(None) };
    // An array of one dimension has either of two layouts at run time.
    let rank @ 2.. = ee.array_rank(array)? else { return Ok(None) };
    let mut class = Class::default();
    let element = ee.element_type(array, &mut class)?;
    Ok(Some(Intrinsic::ArrayAccessor { access, rank, element: types::il_type(ee, element, class)? }))
}

pub fn function_pointer(
    linker: &Linker,
    site: Site,
    token: Token,
    constraint: Option<Token>,
    is_virtual: bool,
) -> Result<FunctionPointer> {
    let (kind, flags) = match is_virtual {
        true => (TokenKind::Ldvirtftn, call_flag::LDFTN | call_flag::VIRTUAL),
        false => (TokenKind::Method, call_flag::LDFTN),
    };
    let target = Target::new(linker.ee, site, token, kind, constraint, flags)?;
    let info = &target.info;
    let modifiers = info.method_flags & (method_flag::VIRTUAL | method_flag::FINAL | method_flag::STATIC);
    let is_fixed = !is_virtual || modifiers != method_flag::VIRTUAL;
    let address = match info.kind {
        CallInfo::CODE_POINTER if is_fixed => FunctionAddress::Fixed(target.lookup(linker)?),
        CallInfo::DIRECT if is_fixed => {
            let mut entry = ConstLookup::default();
            linker.ee.fixed_method_entry(info.method, true, &mut entry)?;
            FunctionAddress::Fixed(Lookup::Constant(linker.constant(entry, |ee| names::method(ee, info.method))?))
        }
        _ if is_virtual => FunctionAddress::Virtual(target.virtual_lookup(linker)?),
        _ => return Err(Decline::unsupported("an unknown kind of function pointer")),
    };
    let denied = linker.denial(info.access_denied, &info.denial)?;
    Ok(FunctionPointer { method: MethodHandle(info.method.0), address, denied })
}

pub fn delegate_constructor(
    linker: &Linker,
    caller: Method,
    constructor: Method,
    class: Class,
    target: Method,
) -> Result<Option<DelegateConstructor>> {
    let mut arguments = DelegateArguments { method: caller, extra: [0; 3] };
    let faster = linker.ee.delegate_constructor(constructor, class, target, &mut arguments)?;
    if faster == constructor {
        return Ok(None);
    }
    let extra = arguments.extra.into_iter().take_while(|&address| address != 0);
    let extra_arguments = extra.map(|address| linker.symbol(address, |_| Ok("delegate data".to_owned())));
    Ok(Some(DelegateConstructor {
        entry: linker.method_entry(faster)?,
        extra_arguments: extra_arguments.collect::<Result<_>>()?,
    }))
}

pub fn native_call(linker: &Linker, site: Site, token: Token) -> Result<NativeCallPlan> {
    let signature = linker.ee.standalone_signature(site.module, token, site.context)?;
    // Only precompiled code gets the cookie through a cell.
    let cookie = linker.ee.native_call_cookie(&signature, &mut 0)?;
    Ok(NativeCallPlan {
        stub: linker.helper(HelperId::PINVOKE_CALLI)?,
        signature: linker.symbol(cookie, |_| Ok("native signature".to_owned()))?,
    })
}

pub fn tail_call(linker: &Linker, site: Site, target: CallTarget, this_is_byref: bool) -> Result<TailCallPlan> {
    let ee = linker.ee;
    let flags = if this_is_byref { TailCallHelpers::THIS_IS_BYREF } else { 0 };
    let mut helpers = TailCallHelpers::default();
    let (exist, interface_method) = match target {
        CallTarget::Pointer(token) => {
            let signature = ee.standalone_signature(site.module, token, site.context)?;
            (ee.tail_call_helpers(None, &signature, flags, &mut helpers)?, None)
        }
        CallTarget::Method { token, constrained, kind } => {
            let target = Target::of_call(ee, site, token, constrained, kind)?;
            let info = &target.info;
            // With no callee the runtime treats it as `calli`, but only the callee tells it what a context argument is.
            let mut callee = target.token;
            callee.method = info.method;
            let callee = types::signature(ee, &info.signature)?.has_context_argument.then_some(&callee);
            let interface_method = (info.kind == CallInfo::STUB).then(|| target.virtual_lookup(linker)).transpose()?;
            (ee.tail_call_helpers(callee, &info.signature, flags, &mut helpers)?, interface_method)
        }
    };
    if !exist || helpers.flags != TailCallHelpers::TAKES_CODE {
        return Err(Decline::unsupported("a tail call that the runtime cannot dispatch"));
    }
    let mut make_call = ConstLookup::default();
    ee.fixed_method_entry(helpers.make_call, false, &mut make_call)?;
    Ok(TailCallPlan {
        store_arguments: linker.method_entry(helpers.store_arguments)?,
        make_call: linker.constant(make_call, |ee| names::method(ee, helpers.make_call))?,
        dispatcher: linker.method_entry(helpers.dispatcher)?,
        interface_method,
    })
}
