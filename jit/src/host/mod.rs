//! What the compiler asks of the runtime that it compiles for.
//!
//! Each question is as coarse as an IL instruction: the host resolves the token and answers with a plan, a value that
//! says what code to emit. The compiler never asks which host it serves. Objects are laid out as [`object`] says.

mod calls;
mod fields;
mod insight;
mod lookup;
mod method;
pub mod object;
mod types;

pub use calls::{
    ArrayAccess, CallKind, CallPlan, CallTarget, Construction, DelegateConstructor, Dispatch, FunctionAddress,
    FunctionPointer, Intrinsic, NativeCallPlan, TailCallPlan, ThisTransform, VirtualLookup,
};
pub use fields::{ClassInit, FieldAccess, FieldPlan, FieldStorage, InitFlag, InitialData, StaticBase};
pub use insight::{
    Comparer, DelegateTarget, FlowCount, InlineCandidate, KnownClass, LikelyClass, LikelyMethod, NotInlined, Override,
    Profile, Variable,
};
pub use ir::Symbol;
pub use lookup::{
    ContextSource, EntryPoint, Helper, HelperCall, Lookup, LookupFallback, ObjectConstant, RuntimeLookup,
};
pub use method::{Convention, EhClause, EhClauseKind, Local, MethodBody, Monitor, Scope, Signature};
pub use types::{
    Allocation, BoxKind, BoxPlan, BumpPlan, CastPlan, CastTest, ClassTraits, IlType, LayoutField, NewArrayPlan,
    StructLayout, TokenPlan, TokenTarget, TypeInfo, UnboxKind, UnboxPlan,
};

use crate::{Decline, DeclineKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodHandle(pub u64);

/// Any type. In shared generic code it may be the canonical form, which stands for many types at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassHandle(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldHandle(pub u64);

/// The generic instantiation under which a method's tokens are resolved. Only the host interprets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContextHandle(pub u64);

/// A metadata token, as it stands in the IL.
pub type Token = u32;

pub type Result<T> = std::result::Result<T, Decline>;

/// [`Host::helper`], which is all that the back end asks of a host.
pub type Helpers<'a> = &'a dyn Fn(Helper) -> Result<EntryPoint>;

/// A runtime, for the length of one compilation. An error declines the method, or in a callee cancels its inlining.
///
/// Only `method_body` and `helper` are required. Up to `can_cast`, a question that the host does not answer declines the
/// method that needs it. The later ones only make code faster, and their defaults say that nothing is known.
pub trait Host {
    /// `context` is `None` for the method being compiled, and [`CallPlan::context`] for a callee that is to be inlined.
    fn method_body(&self, method: MethodHandle, context: Option<ContextHandle>) -> Result<MethodBody<'_>>;

    /// Where a [`Dispatch::Direct`] call goes.
    fn entry_point(&self, _method: MethodHandle) -> Result<EntryPoint> {
        unanswered("entry_point")
    }

    fn helper(&self, helper: Helper) -> Result<EntryPoint>;

    /// `call`, `callvirt`, `newobj` and `jmp`. `constrained` is the operand of a `constrained.` prefix.
    fn resolve_call(
        &self,
        _scope: Scope,
        _token: Token,
        _constrained: Option<Token>,
        _kind: CallKind,
    ) -> Result<CallPlan<'_>> {
        unanswered("resolve_call")
    }

    /// `ldftn`, or `ldvirtftn` if `is_virtual`.
    fn resolve_function_pointer(
        &self,
        _scope: Scope,
        _token: Token,
        _constrained: Option<Token>,
        _is_virtual: bool,
    ) -> Result<FunctionPointer> {
        unanswered("resolve_function_pointer")
    }

    /// `calli`.
    fn resolve_signature(&self, _scope: Scope, _token: Token) -> Result<Signature> {
        unanswered("resolve_signature")
    }

    /// `calli` with a signature of [`Convention::Unmanaged`].
    fn resolve_native_call(&self, _scope: Scope, _token: Token) -> Result<NativeCallPlan> {
        unanswered("resolve_native_call")
    }

    /// A `tail.` call whose stack arguments do not fit where its caller's lie. `None` makes it an ordinary call.
    fn resolve_tail_call(
        &self,
        _scope: Scope,
        _target: CallTarget,
        _this_is_byref: bool,
    ) -> Result<Option<TailCallPlan>> {
        unanswered("resolve_tail_call")
    }

    /// A faster constructor for a delegate of `class` whose function pointer is known to be that of `target`.
    fn delegate_constructor(
        &self,
        _constructor: MethodHandle,
        _class: ClassHandle,
        _target: MethodHandle,
    ) -> Result<Option<DelegateConstructor>> {
        unanswered("delegate_constructor")
    }

    fn resolve_field(&self, _scope: Scope, _token: Token, _access: FieldAccess) -> Result<FieldPlan> {
        unanswered("resolve_field")
    }

    /// The bytes in the image that a static field is mapped to, if it is such a field.
    fn initial_data(&self, _field: FieldHandle) -> Result<Option<InitialData>> {
        unanswered("initial_data")
    }

    /// `ldstr`.
    fn string_literal(&self, _scope: Scope, _token: Token) -> Result<ObjectConstant> {
        unanswered("string_literal")
    }

    /// For instructions that need only to know what the type is, such as `ldobj`, `initobj` and `sizeof`.
    fn resolve_type(&self, _scope: Scope, _token: Token) -> Result<TypeInfo> {
        unanswered("resolve_type")
    }

    /// The type's handle at run time, for `ldelema`, `mkrefany` and `refanyval`.
    fn type_handle(&self, _scope: Scope, _token: Token) -> Result<Lookup> {
        unanswered("type_handle")
    }

    /// `newarr`, whose token names the element.
    fn resolve_new_array(&self, _scope: Scope, _token: Token) -> Result<NewArrayPlan> {
        unanswered("resolve_new_array")
    }

    /// `castclass` if `throws`, or else `isinst`.
    fn resolve_cast(&self, _scope: Scope, _token: Token, _throws: bool) -> Result<CastPlan> {
        unanswered("resolve_cast")
    }

    fn resolve_box(&self, _scope: Scope, _token: Token) -> Result<BoxPlan> {
        unanswered("resolve_box")
    }

    /// `unbox` and `unbox.any`.
    fn resolve_unbox(&self, _scope: Scope, _token: Token) -> Result<UnboxPlan> {
        unanswered("resolve_unbox")
    }

    /// `ldtoken`.
    fn resolve_token(&self, _scope: Scope, _token: Token) -> Result<TokenPlan> {
        unanswered("resolve_token")
    }

    /// The address of the `System.Type` of an exact class, if that object never moves.
    fn type_object(&self, _class: ClassHandle) -> Result<Option<Symbol>> {
        unanswered("type_object")
    }

    /// `System.TypedReference`: a byref, then a type handle.
    fn typed_reference_class(&self) -> Result<ClassHandle> {
        unanswered("typed_reference_class")
    }

    /// The compiler asks once for each class of an [`IlType::Struct`] that it meets.
    fn struct_layout(&self, _class: ClassHandle) -> Result<StructLayout> {
        unanswered("struct_layout")
    }

    fn class_traits(&self, _class: ClassHandle) -> Result<ClassTraits> {
        unanswered("class_traits")
    }

    /// Whether the two are one type. `None` if that depends on the instantiation of shared code.
    fn types_equal(&self, _first: ClassHandle, _second: ClassHandle) -> Result<Option<bool>> {
        unanswered("types_equal")
    }

    /// Whether an object of exactly `from` (boxed, if a value type) is an instance of `to`. `None` if not known.
    fn can_cast(&self, _from: ClassHandle, _to: ClassHandle) -> Result<Option<bool>> {
        unanswered("can_cast")
    }

    /// The target of a [`Dispatch::Direct`] call, if it may be inlined. The compiler asks once for each callee.
    fn inline_candidate(
        &self,
        _caller: MethodHandle,
        _callee: MethodHandle,
        _context: ContextHandle,
    ) -> Result<Option<InlineCandidate<'_>>> {
        Ok(None)
    }

    /// Whether this thread can go on to read a callee, which takes about 10 KiB of its stack.
    fn has_stack_to_spare(&self) -> bool {
        true
    }

    /// Tells what became of a candidate at one call site.
    fn report_inlining(
        &self,
        _caller: MethodHandle,
        _callee: MethodHandle,
        _verdict: std::result::Result<(), NotInlined>,
    ) -> Result<()> {
        Ok(())
    }

    /// The one method that a virtual or interface call can reach on such an object.
    fn find_override(&self, _call: &CallPlan, _object: KnownClass) -> Result<Option<Override<'_>>> {
        Ok(None)
    }

    /// `invoke` is a [`Dispatch::Delegate`] call, and `method` comes from the profile.
    fn delegate_target(&self, _invoke: &CallPlan, _method: MethodHandle) -> Result<Option<DelegateTarget<'_>>> {
        Ok(None)
    }

    /// The length of the array or string that is an [`ObjectConstant::Frozen`].
    fn frozen_length(&self, _object: &Symbol) -> Result<Option<u32>> {
        Ok(None)
    }

    /// The class of the objects that have this type handle.
    fn class_with_handle(&self, _handle: &Symbol) -> Option<ClassHandle> {
        None
    }

    /// For an argument or local that is a reference.
    fn declared_class(&self, _scope: Scope, _variable: Variable) -> Result<Option<ClassHandle>> {
        Ok(None)
    }

    /// The exact class of the comparer's `Default` for this `T`.
    fn default_comparer(&self, _comparer: Comparer, _of: ClassHandle) -> Result<Option<ClassHandle>> {
        Ok(None)
    }

    /// Whether such an array surely accepts such an object, so that `stelem.ref` needs no test.
    fn accepts_element(&self, _array: KnownClass, _element: Option<KnownClass>) -> Result<bool> {
        Ok(false)
    }

    fn profile(&self, _method: MethodHandle) -> Result<Option<Profile>> {
        Ok(None)
    }
}

fn unanswered<T>(question: &str) -> Result<T> {
    Err(Decline::new(DeclineKind::Host, format!("the host does not implement `{question}`")))
}
