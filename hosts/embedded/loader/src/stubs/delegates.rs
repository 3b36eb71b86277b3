//! The constructors and thunks of delegates. `Invoke` calls `_methodPtr` with `_target` as `this`.
//!
//! | Kind | `_target` | `_methodPtr` | Other fields |
//! | --- | --- | --- | --- |
//! | Closed | The object | The method | |
//! | Open | The delegate | The open thunk | `_methodPtrAux` is the method |
//! | Multicast | The delegate | The multicast thunk | `_invocationList` and `_invocationCount` |

use jit::host::{IlType, Signature};

use super::il::{Branch, Op, Operand, StubBody, TokenOp};
use super::{Stub, WORD};
use crate::{Class, Error, Method, Result, RuntimeHelper};

/// Their offsets.
pub(crate) struct Fields {
    pub target: u32,
    pub code: u32,
}

impl Fields {
    pub fn of(delegate: Class) -> Result<Self> {
        Ok(Self { target: offset(delegate, "_target")?, code: offset(delegate, "_methodPtr")? })
    }
}

fn offset(delegate: Class, field: &str) -> Result<u32> {
    delegate.loader().system_type("MulticastDelegate")?.typical()?.field_offset(field)
}

pub(super) fn invoke_of(delegate: Class) -> Result<Method> {
    delegate.method("Invoke")
}

fn thunk(delegate: Class, stub: Stub) -> Result<Method> {
    Ok(Method::stub(delegate.canonical()?, stub))
}

impl Class {
    /// The `_methodPtr` of a delegate of this class that has an invocation list.
    pub fn multicast_thunk(self) -> Result<usize> {
        thunk(self, Stub::MulticastThunk).map(Method::function_pointer)
    }

    /// The `_methodPtr` of a closed delegate of this class for that function. Zero if the delegate is to be open.
    pub fn bind_delegate(self, function_pointer: usize) -> Result<usize> {
        let refusal = |why: &str| Error::bad_image(format!("A delegate of type '{self}' cannot be made of {why}."));
        let method = self.loader().method_at(function_pointer).ok_or_else(|| refusal("code that is no method's"))?;
        let (signature, given) = (method.signature()?, invoke_of(self)?.signature()?.parameters.len());
        let may_have_buffer = matches!(signature.result, Some(IlType::Struct(_)));
        match (signature.operand_count().checked_sub(given), signature.has_this) {
            (Some(0), true) if may_have_buffer => Err(refusal("an unbound instance method that returns a struct")),
            (Some(0), _) => Ok(0),
            (Some(1), true) => method.callable_on_object().map(Method::function_pointer),
            (Some(1), false) if may_have_buffer => {
                Ok(Method::stub(method.class(), Stub::ClosedStatic(method)).function_pointer())
            }
            (Some(1), false) => Ok(function_pointer),
            _ => Err(refusal(&format!("'{method}'"))),
        }
    }
}

/// The constructor for a target that is known, and the thunk that it takes as a further argument.
pub(crate) fn faster_constructor(delegate: Class, target: Method) -> Result<Option<(Method, Option<Method>)>> {
    let (signature, given) = (target.signature()?, invoke_of(delegate)?.signature()?.parameters.len());
    let constructor = |stub| Ok::<_, Error>(Method::stub(delegate.loader().system_type("Delegate")?.typical()?, stub));
    Ok(if signature.parameters.len() != given || target.this_is_byref() {
        None
    } else if signature.has_this {
        Some((constructor(Stub::ClosedConstructor)?, None))
    } else {
        Some((constructor(Stub::OpenConstructor)?, Some(thunk(delegate, Stub::OpenThunk)?)))
    })
}

pub(super) fn closed_constructor(il: &mut StubBody, class: Class) -> Result<()> {
    let fields = Fields::of(class)?;
    il.argument(1).throw_unless(Branch::True, class.loader(), RuntimeHelper::ThrowNullDelegateTarget)?;
    il.argument(0).argument(1).field(TokenOp::Stfld, fields.target, IlType::Ref);
    il.argument(0).argument(2).field(TokenOp::Stfld, fields.code, WORD);
    Ok(())
}

pub(super) fn open_constructor(il: &mut StubBody, class: Class) -> Result<()> {
    il.argument(0).argument(3);
    finish_open(il, class)
}

/// The delegate and its thunk are on the stack.
fn finish_open(il: &mut StubBody, class: Class) -> Result<()> {
    let fields = Fields::of(class)?;
    il.field(TokenOp::Stfld, fields.code, WORD);
    il.argument(0).argument(0).field(TokenOp::Stfld, fields.target, IlType::Ref);
    il.argument(0).argument(2).field(TokenOp::Stfld, offset(class, "_methodPtrAux")?, WORD);
    Ok(())
}

/// The one that the class declares, for a function that the compiler does not know.
pub(super) fn constructor(il: &mut StubBody, class: Class) -> Result<()> {
    let (fields, code) = (Fields::of(class)?, il.new_local(WORD));
    il.argument(0).type_handle().argument(2);
    il.helper(class.loader(), RuntimeHelper::BindDelegate, &[WORD, WORD], Some(WORD))?.op(Op::Dup).store(code);
    let is_open = il.forward(Branch::False);
    il.argument(0).argument(1).field(TokenOp::Stfld, fields.target, IlType::Ref);
    il.argument(0).load(code).field(TokenOp::Stfld, fields.code, WORD).op(Op::Ret);
    il.land(is_open).argument(0).word(thunk(class, Stub::OpenThunk)?.function_pointer());
    finish_open(il, class)
}

pub(super) fn open_thunk(il: &mut StubBody, class: Class, invoke: Signature) -> Result<()> {
    il.arguments(1..invoke.operand_count()).argument(0).field(TokenOp::Ldfld, offset(class, "_methodPtrAux")?, WORD);
    il.with(TokenOp::Calli, Operand::Signature(Signature { has_this: false, ..invoke }));
    Ok(())
}

/// The list is never empty. The result is that of its last delegate.
pub(super) fn multicast_thunk(il: &mut StubBody, class: Class, invoke: &Signature) -> Result<()> {
    let (index, result) = (il.new_local(WORD), invoke.result.map(|ty| il.new_local(ty)));
    let next = il.il.len();
    il.argument(0).field(TokenOp::Ldfld, offset(class, "_invocationList")?, IlType::Ref).load(index).op(Op::LdelemRef);
    il.arguments(1..invoke.operand_count()).with(TokenOp::Callvirt, Operand::Method(invoke_of(class)?));
    result.into_iter().fold(&mut *il, StubBody::store);
    il.load(index).word(1).op(Op::Add).op(Op::Dup).store(index);
    il.argument(0).field(TokenOp::Ldfld, offset(class, "_invocationCount")?, WORD).back(Branch::Less, next);
    result.into_iter().fold(il, StubBody::load);
    Ok(())
}
