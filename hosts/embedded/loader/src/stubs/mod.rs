//! Methods whose IL the loader makes up, so that they need no code for each instruction set.
//!
//! None has a generic lookup: a stub either is exact, or does the same under every instantiation.

mod arrays;
mod delegates;
mod il;

pub(crate) use arrays::{array_method, rank};
pub(crate) use delegates::{Fields as DelegateFields, faster_constructor};
use il::{Branch, Op, TokenOp, static_signature};
pub(crate) use il::{Operand, StubBody};
use jit::host::{ArrayAccess, IlType, Signature, object};

use crate::methods::Source;
use crate::types::offset;
use crate::{Class, Method, Result, RuntimeHelper};

const WORD: IlType = IlType::I64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// Passes the hidden argument of an exact method.
    Instantiating(Method),
    /// Takes a box, and calls a method of the value in it.
    Unboxing(Method),
    /// Takes the address of a value of the stub's class, and makes a virtual call on a box of it.
    Boxing(Method),
    /// Takes as `this` the first argument of a static method. They differ in where the return buffer goes.
    ClosedStatic(Method),
    ArrayGet,
    ArraySet,
    ArrayAddress,
    /// It has this many parameters. Only its signature is used.
    ArrayConstructor(usize),
    /// `(this, target, code)`.
    ClosedConstructor,
    /// `(this, unused, code, open thunk)`.
    OpenConstructor,
    /// Calls a delegate's static method, without the `this` that `Invoke` passes.
    OpenThunk,
    MulticastThunk,
    /// `(type handle)`. It calls the runtime only if the class is not yet initialised.
    Initialize,
    /// `(context, signature) -> address`: the fallback of a lookup of statics, which also initialises their class.
    FindStatics,
}

impl Stub {
    /// The method that it passes its arguments on to.
    pub fn target(self) -> Option<Method> {
        match self {
            Self::Instantiating(target)
            | Self::Unboxing(target)
            | Self::Boxing(target)
            | Self::ClosedStatic(target) => Some(target),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Instantiating(_) => "<instantiating stub>",
            Self::Unboxing(_) => "<unboxing stub>",
            Self::Boxing(_) => "<boxing stub>",
            Self::ClosedStatic(_) => "<closed static stub>",
            Self::ArrayGet => "Get",
            Self::ArraySet => "Set",
            Self::ArrayAddress => "Address",
            Self::ArrayConstructor(_) => ".ctor",
            Self::ClosedConstructor => "<closed constructor>",
            Self::OpenConstructor => "<open constructor>",
            Self::OpenThunk => "<open thunk>",
            Self::MulticastThunk => "<multicast thunk>",
            Self::Initialize => "<initialize>",
            Self::FindStatics => "<find statics>",
        }
    }

    pub fn array_access(self) -> Option<ArrayAccess> {
        match self {
            Self::ArrayGet => Some(ArrayAccess::Get),
            Self::ArraySet => Some(ArrayAccess::Set),
            Self::ArrayAddress => Some(ArrayAccess::Address),
            _ => None,
        }
    }

    pub fn this_is_byref(self) -> bool {
        match self {
            Self::Instantiating(target) => target.this_is_byref(),
            _ => matches!(self, Self::Boxing(_)),
        }
    }

    /// The `Address` of an array of references takes the element type to test for, or null after `readonly.`.
    pub fn needs_context(self, class: Class) -> bool {
        self == Self::ArrayAddress && class.element().is_some_and(Class::is_reference)
    }

    /// As callers see it.
    pub fn signature(self, class: Class) -> Result<Signature> {
        let of_instance = |parameters: &[IlType]| Signature { has_this: true, ..static_signature(parameters, None) };
        Ok(match self {
            Self::Instantiating(target) | Self::Unboxing(target) | Self::Boxing(target) => {
                Signature { has_context_argument: false, ..target.signature()? }
            }
            Self::ClosedStatic(target) => {
                let signature = target.signature()?;
                Signature { has_this: true, parameters: signature.parameters[1..].into(), ..signature }
            }
            Self::ArrayGet | Self::ArraySet | Self::ArrayAddress => arrays::signature(class, self)?,
            Self::ArrayConstructor(count) => of_instance(&vec![IlType::I32; count]),
            Self::ClosedConstructor => of_instance(&[IlType::Ref, WORD]),
            Self::OpenConstructor => of_instance(&[IlType::Ref, WORD, WORD]),
            Self::OpenThunk | Self::MulticastThunk => delegates::invoke_of(class)?.signature()?,
            Self::Initialize => static_signature(&[WORD], None),
            Self::FindStatics => static_signature(&[WORD, WORD], Some(WORD)),
        })
    }
}

/// For a method whose implementation is [`crate::Implementation::Stub`].
pub(crate) fn body(method: Method) -> Result<StubBody> {
    let (mut body, class, signature) = (StubBody::default(), method.class(), method.signature()?);
    let rest = 1..signature.operand_count();
    let il = &mut body;
    match method.source() {
        Source::Stub(Stub::Instantiating(target) | Stub::ClosedStatic(target)) => {
            il.arguments(0..rest.end).with(TokenOp::Call, Operand::Method(target));
        }
        Source::Stub(Stub::Unboxing(target)) => {
            il.argument(0).field(TokenOp::Ldflda, object::DATA, IlType::U8);
            il.arguments(rest).with(TokenOp::Call, Operand::Method(target));
        }
        Source::Stub(Stub::Boxing(target)) => {
            il.argument(0).with(TokenOp::Ldobj, Operand::Class(class)).with(TokenOp::Box, Operand::Class(class));
            il.arguments(rest).with(TokenOp::Callvirt, Operand::Method(target));
        }
        Source::Stub(stub @ (Stub::ArrayGet | Stub::ArraySet | Stub::ArrayAddress)) => arrays::access(il, class, stub)?,
        Source::Stub(Stub::ClosedConstructor) => delegates::closed_constructor(il, class)?,
        Source::Stub(Stub::OpenConstructor) => delegates::open_constructor(il, class)?,
        Source::Stub(Stub::OpenThunk) => delegates::open_thunk(il, class, signature)?,
        Source::Stub(Stub::MulticastThunk) => delegates::multicast_thunk(il, class, &signature)?,
        Source::Stub(Stub::Initialize) => {
            il.argument(0).volatile().field(TokenOp::Ldfld, offset::STATE, IlType::I32).int(1).op(Op::And);
            let is_done = il.forward(Branch::True);
            il.argument(0).helper(class.loader(), RuntimeHelper::InitializeClass, &[WORD], None)?.land(is_done);
        }
        Source::Stub(Stub::FindStatics) => {
            il.arguments(0..2).helper(class.loader(), RuntimeHelper::FillDictionary, &[WORD, WORD], Some(WORD))?;
            // A block of statics starts with its class.
            il.op(Op::Dup).field(TokenOp::Ldfld, 0, WORD);
            il.with(TokenOp::Call, Operand::Method(Method::stub(class, Stub::Initialize)));
        }
        Source::Declared(declaration) if declaration.name == ".ctor" => delegates::constructor(il, class)?,
        Source::Declared(declaration) if declaration.name == "Invoke" => {
            il.arguments(0..rest.end).with(TokenOp::Callvirt, Operand::Method(method));
        }
        // `BeginInvoke` and `EndInvoke`, which .NET does not support either.
        Source::Declared(_) | Source::Stub(Stub::ArrayConstructor(_)) => {
            let unsupported = RuntimeHelper::Compiler(jit::host::Helper::ThrowPlatformNotSupported);
            let result = signature.result.map(|ty| il.new_local(ty));
            il.helper(class.loader(), unsupported, &[], None)?;
            result.into_iter().fold(il, StubBody::load);
        }
    }
    body.op(Op::Ret);
    Ok(body)
}
