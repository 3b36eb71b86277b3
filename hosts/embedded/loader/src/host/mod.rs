//! [`jit::host::Host`] for the embedded runtime. Each module makes the plans of one family of instructions.
//!
//! A [`MethodHandle`] is a method's body, which may be shared. A [`ContextHandle`] is the same method as exactly as the
//! call knows it, so a callee that is inlined into exact code needs no lookups.

mod body;
mod calls;
mod fields;
mod insight;
mod objects;
mod symbols;

use std::cell::{Cell, RefCell};

use calls::Call;
use jit::host::{
    self, BoxPlan, CallKind, CallPlan, CallTarget, CastPlan, ClassHandle, ClassTraits, Comparer, ContextHandle,
    DelegateConstructor, EntryPoint, FieldAccess, FieldHandle, FieldPlan, FunctionPointer, Helper, Host, InitialData,
    InlineCandidate, KnownClass, Lookup, MethodBody, MethodHandle, NativeCallPlan, NewArrayPlan, ObjectConstant,
    Override, Scope, Signature, StructLayout, Symbol, TailCallPlan, Token, TokenPlan, TypeInfo, UnboxPlan, Variable,
};
use jit::{Decline, DeclineKind};
use metadata::Primitive;
use symbols::{Reader, Symbols, listed};

use crate::site::Field;
use crate::stubs::Operand;
use crate::{Class, Error, Loader, Method, Result, RuntimeHelper, memory};

/// The host of one compilation. It trusts the compiler to hand back only the handles that it was given.
pub struct Compilation {
    symbols: Symbols,
    root: Cell<Option<Method>>,
    errors: RefCell<Vec<Error>>,
}

impl Compilation {
    pub(crate) fn new(loader: &'static Loader, with_names: bool) -> Self {
        if loader.linker.is_inert() {
            crate::dictionary::forget_listed_slots();
        }
        Self { symbols: Symbols { loader, with_names }, root: Cell::new(None), errors: RefCell::default() }
    }

    /// `None` if the compiler declined for a reason of its own.
    pub fn error_behind(&self, decline: &Decline) -> Option<Error> {
        self.errors.borrow().iter().find(|error| error.message == decline.reason).cloned()
    }

    fn answer<T>(&self, answer: impl FnOnce() -> Result<T>) -> host::Result<T> {
        answer().map_err(|error| {
            let decline = Decline::new(DeclineKind::Host, error.message.clone());
            self.errors.borrow_mut().push(error);
            decline
        })
    }

    fn within<T>(&self, scope: Scope, answer: impl FnOnce(Reader) -> Result<T>) -> host::Result<T> {
        self.answer(|| answer(Reader::of_scope(self.symbols, scope)?))
    }
}

/// An argument that the helper does not read.
fn unused() -> Lookup {
    Lookup::Constant(Symbol { address: 0, near: false, name: String::new() })
}

impl Host for Compilation {
    fn method_body(&self, method: MethodHandle, context: Option<ContextHandle>) -> host::Result<MethodBody<'_>> {
        let method = Method::from_jit(context.map_or(method.0, |context| context.0));
        if context.is_none() {
            self.root.set(Some(method));
        }
        self.answer(|| body::body(Reader::new(self.symbols, method)?))
    }

    fn entry_point(&self, method: MethodHandle) -> host::Result<EntryPoint> {
        Ok(self.symbols.entry(Method::from_jit(method.0)))
    }

    fn helper(&self, helper: Helper) -> host::Result<EntryPoint> {
        self.answer(|| self.symbols.helper(RuntimeHelper::Compiler(helper)))
    }

    fn resolve_call(
        &self,
        scope: Scope,
        token: Token,
        constrained: Option<Token>,
        kind: CallKind,
    ) -> host::Result<CallPlan<'_>> {
        self.within(scope, |reader| Call { reader, token, constrained }.plan(kind))
    }

    fn resolve_function_pointer(
        &self,
        scope: Scope,
        token: Token,
        constrained: Option<Token>,
        is_virtual: bool,
    ) -> host::Result<FunctionPointer> {
        self.within(scope, |reader| Call { reader, token, constrained }.function_pointer(is_virtual))
    }

    fn resolve_signature(&self, scope: Scope, token: Token) -> host::Result<Signature> {
        self.within(scope, |reader| match reader.stub_operand(token)? {
            Some(Operand::Signature(signature)) => Ok(signature.clone()),
            _ => reader.site.standalone_signature(token),
        })
    }

    fn resolve_native_call(&self, scope: Scope, _token: Token) -> host::Result<NativeCallPlan> {
        let signature = self.symbols.symbol(scope.method.0 as usize, "native signature");
        self.answer(|| Ok(NativeCallPlan { stub: self.symbols.helper(RuntimeHelper::NativeCall)?, signature }))
    }

    fn resolve_tail_call(&self, _: Scope, _: CallTarget, _: bool) -> host::Result<Option<TailCallPlan>> {
        Ok(None)
    }

    fn delegate_constructor(
        &self,
        _constructor: MethodHandle,
        class: ClassHandle,
        target: MethodHandle,
    ) -> host::Result<Option<DelegateConstructor>> {
        self.answer(|| calls::delegate_constructor(self.symbols, Class::from_jit(class), Method::from_jit(target.0)))
    }

    fn resolve_field(&self, scope: Scope, token: Token, access: FieldAccess) -> host::Result<FieldPlan> {
        self.within(scope, |reader| fields::field(reader, token, access))
    }

    fn initial_data(&self, field: FieldHandle) -> host::Result<Option<InitialData>> {
        // SAFETY: the compiler hands back only the handles that it was given.
        let field: Field = unsafe { *memory::at_address(field.0 as usize) };
        let data = self.answer(|| self.symbols.loader.objects.initial_data(field))?;
        Ok(data.map(|(address, size)| InitialData { address: self.symbols.symbol(address, field.name), size }))
    }

    fn string_literal(&self, scope: Scope, token: Token) -> host::Result<ObjectConstant> {
        self.within(scope, |reader| {
            let text: Vec<u16> = reader.site.module().user_string(token)?.collect();
            Ok(ObjectConstant::Frozen(self.symbols.symbol(self.symbols.loader.literal(&text)?, "string literal")))
        })
    }

    fn resolve_type(&self, scope: Scope, token: Token) -> host::Result<TypeInfo> {
        self.within(scope, |reader| objects::info(reader.class(token)?))
    }

    fn type_handle(&self, scope: Scope, token: Token) -> host::Result<Lookup> {
        self.within(scope, |reader| objects::handle(reader, reader.class(token)?, token))
    }

    fn resolve_new_array(&self, scope: Scope, token: Token) -> host::Result<NewArrayPlan> {
        self.within(scope, |reader| objects::new_array(reader, token))
    }

    fn resolve_cast(&self, scope: Scope, token: Token, throws: bool) -> host::Result<CastPlan> {
        self.within(scope, |reader| objects::cast(reader, token, throws))
    }

    fn resolve_box(&self, scope: Scope, token: Token) -> host::Result<BoxPlan> {
        self.within(scope, |reader| objects::boxing(reader, token))
    }

    fn resolve_unbox(&self, scope: Scope, token: Token) -> host::Result<UnboxPlan> {
        self.within(scope, |reader| objects::unboxing(reader, token))
    }

    fn resolve_token(&self, scope: Scope, token: Token) -> host::Result<TokenPlan> {
        self.within(scope, |reader| objects::token(reader, token))
    }

    fn type_object(&self, class: ClassHandle) -> host::Result<Option<Symbol>> {
        let class = Class::from_jit(class);
        let object = self.answer(|| (!class.is_shared()).then(|| class.type_object()).transpose())?;
        Ok(object.map(|object| self.symbols.symbol(object, format_args!("typeof({})", listed(class)))))
    }

    fn typed_reference_class(&self) -> host::Result<ClassHandle> {
        self.answer(|| self.symbols.loader.primitive(Primitive::TypedReference).map(Class::jit_handle))
    }

    fn struct_layout(&self, class: ClassHandle) -> host::Result<StructLayout> {
        let class = Class::from_jit(class);
        self.answer(|| Ok(class.layout()?.for_compiler()))
    }

    fn class_traits(&self, class: ClassHandle) -> host::Result<ClassTraits> {
        Ok(insight::traits(Class::from_jit(class)))
    }

    fn types_equal(&self, first: ClassHandle, second: ClassHandle) -> host::Result<Option<bool>> {
        Ok(insight::types_equal(Class::from_jit(first), Class::from_jit(second)))
    }

    fn can_cast(&self, from: ClassHandle, to: ClassHandle) -> host::Result<Option<bool>> {
        Ok(insight::can_cast(Class::from_jit(from), Class::from_jit(to)).ok().flatten())
    }

    fn inline_candidate(
        &self,
        caller: MethodHandle,
        _callee: MethodHandle,
        context: ContextHandle,
    ) -> host::Result<Option<InlineCandidate<'_>>> {
        let root = self.root.get().unwrap_or_else(|| Method::from_jit(caller.0));
        self.answer(|| body::candidate(root, Method::from_jit(context.0)))
    }

    fn find_override(&self, call: &CallPlan, object: KnownClass) -> host::Result<Option<Override<'_>>> {
        self.answer(|| insight::find_override(self.symbols, call, object))
    }

    fn frozen_length(&self, object: &Symbol) -> host::Result<Option<u32>> {
        Ok(self.symbols.loader.objects.literal_length(object.address as usize))
    }

    fn class_with_handle(&self, handle: &Symbol) -> Option<ClassHandle> {
        Some(ClassHandle(handle.address))
    }

    fn declared_class(&self, scope: Scope, variable: Variable) -> host::Result<Option<ClassHandle>> {
        self.within(scope, |reader| Ok(body::declared_class(reader, variable)?.map(Class::jit_handle)))
    }

    fn default_comparer(&self, comparer: Comparer, of: ClassHandle) -> host::Result<Option<ClassHandle>> {
        self.answer(|| Ok(insight::default_comparer(comparer, Class::from_jit(of))?.map(Class::jit_handle)))
    }

    fn accepts_element(&self, array: KnownClass, element: Option<KnownClass>) -> host::Result<bool> {
        self.answer(|| insight::accepts_element(array, element))
    }
}
