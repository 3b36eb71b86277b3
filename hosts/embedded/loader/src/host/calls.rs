//! Calls, constructions and function pointers.

use jit::host::{
    CallKind, CallPlan, Construction, ContextHandle, DelegateConstructor, Dispatch, FunctionAddress, FunctionPointer,
    IlType, Intrinsic, Lookup, Signature, ThisTransform, Token, VirtualLookup,
};
use metadata::Primitive;

use super::objects;
use super::symbols::{Reader, Symbols};
use crate::dictionary::{ClassAspect, ClassSource, MethodAspect, Query};
use crate::memory::WORD;
use crate::methods::{self, Constrained, Member, Source};
use crate::site::Site;
use crate::stubs::{self, DelegateFields};
use crate::types::{Kind, offset};
use crate::{Class, Error, ErrorKind, Implementation, Method, Result, RuntimeHelper, names};

/// The tokens of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub reader: Reader,
    pub token: Token,
    pub constrained: Option<Token>,
}

impl Call {
    pub fn plan(self, kind: CallKind) -> Result<CallPlan<'static>> {
        let method = self.callee(kind == CallKind::Virtual)?;
        let Some(constraint) = self.constrained else {
            return if kind == CallKind::New { self.construction(method) } else { self.ordinary(method, kind) };
        };
        let this = match methods::constrain(self.reader.class(constraint)?, method)? {
            Constrained::Direct(target) => return self.direct(target),
            Constrained::AtRunTime => return dispatched(method, Dispatch::CodePointer(self.constrained_code(method)?)),
            Constrained::Dereference => ThisTransform::Dereference,
            Constrained::Box => ThisTransform::Box(Box::new(objects::boxing(self.reader, constraint)?)),
        };
        Ok(CallPlan { this, ..Self { constrained: None, ..self }.ordinary(method, kind)? })
    }

    fn callee(self, is_virtual: bool) -> Result<Method> {
        let method = self.reader.callee(self.token)?;
        if is_virtual && method.declaration().is_some_and(|declaration| declaration.is_static()) {
            return Err(Error::new(ErrorKind::MissingMethod, format!("'{method}' is static, and has no dispatch.")));
        }
        Ok(method)
    }

    fn lookup(self, method: Method, aspect: MethodAspect) -> Result<Lookup> {
        self.reader.method_lookup(method, self.token, self.constrained, aspect)
    }

    fn constrained_code(self, method: Method) -> Result<Lookup> {
        let query =
            Query::Method { token: self.token, constrained: self.constrained, aspect: MethodAspect::FunctionPointer };
        match self.reader.context_source()? {
            Some(_) => self.reader.in_dictionary(query, method),
            None => Ok(Lookup::Constant(self.reader.symbols.symbol(query.answer(self.reader.site)?, method))),
        }
    }

    fn ordinary(self, method: Method, kind: CallKind) -> Result<CallPlan<'static>> {
        let class = method.class();
        let slot = method.declaration().and_then(methods::slot_of);
        let dispatch =
            if class.is_delegate() && method.name() == "Invoke" && method.implementation() == Implementation::Stub {
                let fields = DelegateFields::of(class)?;
                Dispatch::Delegate { target_offset: fields.target, code_offset: fields.code }
            } else if kind != CallKind::Virtual || !can_be_overridden(method) {
                let plan = self.direct(method)?;
                return Ok(CallPlan { null_check: kind == CallKind::Virtual && plan.signature.has_this, ..plan });
            } else if !method.arguments().is_empty() {
                Dispatch::VirtualLookup(self.virtual_lookup(method)?)
            } else if let Some(slot) = slot {
                Dispatch::VTable { chunk_offset: None, slot_offset: offset::VTABLE + slot * WORD }
            } else {
                Dispatch::Stub { cell: self.lookup(method, MethodAspect::DispatchCell)? }
            };
        Ok(CallPlan { intrinsic: intrinsic(method)?, ..dispatched(method, dispatch)? })
    }

    fn direct(self, method: Method) -> Result<CallPlan<'static>> {
        if method.implementation() == Implementation::Abstract {
            return Err(Error::bad_image(format!("The abstract method '{method}' is called with no dispatch.")));
        }
        let context = method.needs_context()?.then(|| self.lookup(method, MethodAspect::Context)).transpose()?;
        direct(method, context)
    }

    fn virtual_lookup(self, method: Method) -> Result<VirtualLookup> {
        let helper = self.reader.symbols.helper(RuntimeHelper::VirtualFunctionPointer)?;
        Ok(VirtualLookup { helper, class: super::unused(), method: self.lookup(method, MethodAspect::Handle)? })
    }

    fn construction(self, method: Method) -> Result<CallPlan<'static>> {
        let (symbols, class) = (self.reader.symbols, method.class());
        let handle = || self.reader.class_lookup(class, ClassSource::OwnerOfMethod(self.token), ClassAspect::Handle);
        let construction = if class.is_array() {
            if matches!(class.kind(), Kind::Vector(_)) {
                return Err(Error::bad_image(format!("A '{class}' is made with newobj, where newarr is due.")));
            }
            let helper = symbols.helper(RuntimeHelper::NewMultiDimensionalArray)?;
            Construction::MultiDimensionalArray { helper, class: handle()? }
        } else if class.primitive() == Some(Primitive::String) {
            let plan = direct(string_factory(method)?, None)?;
            return Ok(CallPlan { construction: Some(Construction::Factory), ..plan });
        } else if class.is_value_type() {
            Construction::Value(class.il_type()?)
        } else if class.is_abstract() {
            return Err(Error::type_load(class, "it is abstract, so no instance can be made"));
        } else if class.is_delegate() {
            Construction::Delegate { allocation: symbols.allocation(class, handle()?)?, class: class.jit_handle() }
        } else {
            Construction::Object(symbols.allocation(class, handle()?)?)
        };
        Ok(CallPlan { construction: Some(construction), ..self.direct(method)? })
    }

    pub fn function_pointer(self, is_virtual: bool) -> Result<FunctionPointer> {
        let method = self.callee(is_virtual)?;
        let constraint = self.constrained.map(|token| self.reader.class(token)).transpose()?;
        let address = match constraint.map(|class| methods::constrain(class, method)).transpose()? {
            Some(Constrained::Direct(target)) => {
                FunctionAddress::Fixed(self.lookup(target, MethodAspect::FunctionPointer)?)
            }
            Some(_) => FunctionAddress::Fixed(self.constrained_code(method)?),
            None if is_virtual && can_be_overridden(method) => FunctionAddress::Virtual(self.virtual_lookup(method)?),
            None => FunctionAddress::Fixed(self.lookup(method, MethodAspect::FunctionPointer)?),
        };
        Ok(FunctionPointer { method: method.jit_handle(), address, denied: None })
    }
}

fn can_be_overridden(method: Method) -> bool {
    method.declaration().is_some_and(|declaration| declaration.can_be_overridden() && !declaration.is_static())
}

/// A call of code that needs no context argument.
fn dispatched(method: Method, dispatch: Dispatch) -> Result<CallPlan<'static>> {
    let signature = Signature { has_context_argument: false, ..method.signature()? };
    let result_class = (signature.result == Some(IlType::Ref)).then(|| result_class(method)).flatten();
    Ok(CallPlan {
        method: method.jit_handle(),
        context: ContextHandle(method.handle() as u64),
        signature,
        dispatch,
        this: ThisTransform::None,
        null_check: false,
        context_argument: None,
        construction: None,
        intrinsic: None,
        result_class: result_class.map(Class::jit_handle),
        inspects_caller: false,
        denied: None,
    })
}

pub(super) fn direct(method: Method, context_argument: Option<Lookup>) -> Result<CallPlan<'static>> {
    let mut plan = dispatched(method, Dispatch::Direct)?;
    plan.signature.has_context_argument = context_argument.is_some();
    Ok(CallPlan { method: method.body()?.jit_handle(), context_argument, intrinsic: intrinsic(method)?, ..plan })
}

fn result_class(method: Method) -> Option<Class> {
    Site::of_method(method).resolve(&method.declaration()?.signature().ok()?.result).ok()
}

/// The static `Ctor` that has the constructor's parameters.
fn string_factory(constructor: Method) -> Result<Method> {
    let (class, missing) = (constructor.class(), format!("Method not found: the Ctor for '{constructor}'."));
    let missing = || Error::new(ErrorKind::MissingMethod, missing).in_core(true);
    let Some(declaration) = constructor.declaration() else { return Err(missing()) };
    let result = metadata::Type::Primitive(Primitive::String);
    let wanted = metadata::MethodSignature { has_this: false, result, ..declaration.signature()? };
    let found = Site::of_class(class).find_method(class, "Ctor", &wanted, metadata::MethodFlags::STATIC)?;
    Member { class, declaration: found.ok_or_else(missing)? }.instantiate(&[])
}

fn intrinsic(method: Method) -> Result<Option<Intrinsic<'static>>> {
    let class = method.class();
    Ok(match method.source() {
        Source::Stub(stub) => match stub.array_access().zip(class.element()) {
            Some((access, element)) => {
                Some(Intrinsic::ArrayAccessor { access, rank: stubs::rank(class), element: element.il_type()? })
            }
            None => None,
        },
        Source::Declared(declaration) if method.is_intrinsic() => Some(Intrinsic::Named {
            namespace: names::namespace(declaration.owner.module(), declaration.owner.0.id),
            class: declaration.owner.0.name.name,
            method: declaration.name,
            class_arguments: class.arguments().iter().copied().map(objects::info).collect::<Result<_>>()?,
            method_arguments: method.arguments().iter().copied().map(objects::info).collect::<Result<_>>()?,
        }),
        Source::Declared(_) => None,
    })
}

pub(super) fn delegate_constructor(
    symbols: Symbols,
    class: Class,
    target: Method,
) -> Result<Option<DelegateConstructor>> {
    Ok(stubs::faster_constructor(class, target)?.map(|(constructor, thunk)| DelegateConstructor {
        entry: symbols.entry(constructor),
        extra_arguments: thunk.map(|thunk| symbols.symbol(thunk.function_pointer(), thunk)).into_iter().collect(),
    }))
}
