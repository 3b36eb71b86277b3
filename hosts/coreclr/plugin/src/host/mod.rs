//! [`jit::host::Host`] for CoreCLR. Each module turns the runtime's answers about one family of instructions into plans.

mod body;
mod calls;
mod classes;
mod fields;
mod inlining;
mod layout;
mod linker;
mod memo;
mod objects;
mod profile;
mod types;

use jit::Decline;
use jit::host::{
    BoxPlan, CallKind, CallPlan, CallTarget, CastPlan, ClassHandle, ClassTraits, Comparer, ContextHandle,
    DelegateConstructor, DelegateTarget, Dispatch, EntryPoint, FieldAccess, FieldHandle, FieldPlan, FunctionPointer,
    Helper, Host, InitialData, InlineCandidate, KnownClass, Lookup, MethodBody, MethodHandle, NativeCallPlan,
    NewArrayPlan, NotInlined, ObjectConstant, Override, Profile, Scope, Signature, StructLayout, Symbol, TailCallPlan,
    Token, TokenPlan, TypeInfo, UnboxPlan, Variable,
};

use crate::ee::{Class, Context, Ee, Field, Method, MethodInfo, Module, ResolvedToken, Result, TokenKind};
use linker::Linker;
use memo::Memo;

/// What the code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Run,
    /// It never runs, and is compared with code from other processes.
    Record,
}

/// The runtime's view of a [`Scope`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    caller: Method,
    module: Module,
    context: Context,
}

impl From<Scope> for Site {
    fn from(scope: Scope) -> Self {
        Self { caller: Method(scope.method.0), module: Module(scope.module), context: Context(scope.context.0) }
    }
}

impl Site {
    fn resolve(self, ee: Ee, token: Token, kind: TokenKind) -> Result<ResolvedToken> {
        ee.resolve_token(self.module, self.context, token, kind)
    }
}

/// It trusts the compiler to hand back only the handles that it was given.
pub struct CoreClr<'request> {
    ee: Ee<'request>,
    root: &'request MethodInfo,
    linker: Linker<'request>,
    calls: Memo<(Site, Token, Option<Token>, u8), CallPlan<'request>>,
    fields: Memo<(Site, Token, u8), FieldPlan>,
    types: Memo<(Site, Token), TypeInfo>,
    /// `None` for a method with no IL.
    callees: Memo<(Method, Context), Option<MethodInfo>>,
}

impl<'request> CoreClr<'request> {
    /// Symbols and layouts get names only `with_names`, as fetching them is slow.
    pub fn new(ee: Ee<'request>, root: &'request MethodInfo, purpose: Purpose, with_names: bool) -> Self {
        let linker = Linker::new(ee, purpose, with_names);
        Self {
            ee,
            root,
            linker,
            calls: Memo::default(),
            fields: Memo::default(),
            types: Memo::default(),
            callees: Memo::default(),
        }
    }

    fn callee(&self, method: MethodHandle, context: ContextHandle) -> Result<Option<MethodInfo>> {
        let (method, context) = (Method(method.0), Context(context.0));
        self.callees.get((method, context), || self.ee.method_info(method, context))
    }
}

impl Host for CoreClr<'_> {
    fn method_body(&self, method: MethodHandle, context: Option<ContextHandle>) -> Result<MethodBody<'_>> {
        match context {
            None => body::root(&self.linker, self.root),
            Some(context) => {
                let info = self.callee(method, context)?.ok_or_else(|| Decline::unsupported("a method with no IL"))?;
                let body = body::inlinee(&self.linker, &info, Context(context.0))?;
                inlining::check_clauses(self.root, &body).map(|()| body)
            }
        }
    }

    fn entry_point(&self, method: MethodHandle) -> Result<EntryPoint> {
        self.linker.method_entry(Method(method.0))
    }

    fn helper(&self, helper: Helper) -> Result<EntryPoint> {
        self.linker.helper(linker::helper_id(helper))
    }

    fn resolve_call(
        &self,
        scope: Scope,
        token: Token,
        constrained: Option<Token>,
        kind: CallKind,
    ) -> Result<CallPlan<'_>> {
        let site = scope.into();
        let plan = || calls::call(&self.linker, site, token, constrained, kind);
        // A dispatch cell learns the one class that its call site sees, so each site needs its own.
        let can_share = |plan: &CallPlan| !matches!(plan.dispatch, Dispatch::Stub { .. });
        self.calls.get_keeping_if((site, token, constrained, kind as u8), plan, can_share)
    }

    fn resolve_function_pointer(
        &self,
        scope: Scope,
        token: Token,
        constrained: Option<Token>,
        is_virtual: bool,
    ) -> Result<FunctionPointer> {
        calls::function_pointer(&self.linker, scope.into(), token, constrained, is_virtual)
    }

    fn resolve_signature(&self, scope: Scope, token: Token) -> Result<Signature> {
        let site = Site::from(scope);
        types::signature(self.ee, &self.ee.standalone_signature(site.module, token, site.context)?)
    }

    fn resolve_native_call(&self, scope: Scope, token: Token) -> Result<NativeCallPlan> {
        calls::native_call(&self.linker, scope.into(), token)
    }

    fn resolve_tail_call(&self, scope: Scope, target: CallTarget, this_is_byref: bool) -> Result<Option<TailCallPlan>> {
        calls::tail_call(&self.linker, scope.into(), target, this_is_byref).map(Some)
    }

    fn delegate_constructor(
        &self,
        constructor: MethodHandle,
        class: ClassHandle,
        target: MethodHandle,
    ) -> Result<Option<DelegateConstructor>> {
        let (constructor, target) = (Method(constructor.0), Method(target.0));
        calls::delegate_constructor(&self.linker, self.root.method, constructor, Class(class.0), target)
    }

    fn resolve_field(&self, scope: Scope, token: Token, access: FieldAccess) -> Result<FieldPlan> {
        let site = scope.into();
        self.fields.get((site, token, access as u8), || fields::field(&self.linker, site, token, access))
    }

    fn initial_data(&self, field: FieldHandle) -> Result<Option<InitialData>> {
        fields::initial_data(&self.linker, Field(field.0))
    }

    fn string_literal(&self, scope: Scope, token: Token) -> Result<ObjectConstant> {
        let mut address = 0;
        let access = self.ee.string_literal(Module(scope.module), token, &mut address)?;
        self.linker.string(access, address)
    }

    fn resolve_type(&self, scope: Scope, token: Token) -> Result<TypeInfo> {
        let site = Site::from(scope);
        self.types.get((site, token), || types::info(self.ee, site.resolve(self.ee, token, TokenKind::Class)?.class))
    }

    fn type_handle(&self, scope: Scope, token: Token) -> Result<Lookup> {
        let site = Site::from(scope);
        self.linker.handle(site, &site.resolve(self.ee, token, TokenKind::Class)?)
    }

    fn resolve_new_array(&self, scope: Scope, token: Token) -> Result<NewArrayPlan> {
        objects::new_array(&self.linker, scope.into(), token)
    }

    fn resolve_cast(&self, scope: Scope, token: Token, throws: bool) -> Result<CastPlan> {
        objects::cast(&self.linker, scope.into(), token, throws)
    }

    fn resolve_box(&self, scope: Scope, token: Token) -> Result<BoxPlan> {
        let site = Site::from(scope);
        objects::boxing(&self.linker, site, &site.resolve(self.ee, token, TokenKind::Box)?)
    }

    fn resolve_unbox(&self, scope: Scope, token: Token) -> Result<UnboxPlan> {
        objects::unboxing(&self.linker, scope.into(), token)
    }

    fn resolve_token(&self, scope: Scope, token: Token) -> Result<TokenPlan> {
        objects::token(&self.linker, scope.into(), token)
    }

    fn type_object(&self, class: ClassHandle) -> Result<Option<Symbol>> {
        objects::type_object(&self.linker, Class(class.0))
    }

    fn typed_reference_class(&self) -> Result<ClassHandle> {
        Ok(ClassHandle(self.ee.typed_reference_class()?.0))
    }

    fn struct_layout(&self, class: ClassHandle) -> Result<StructLayout> {
        layout::of(self.ee, Class(class.0))
    }

    fn class_traits(&self, class: ClassHandle) -> Result<ClassTraits> {
        types::traits(self.ee, Class(class.0))
    }

    fn types_equal(&self, first: ClassHandle, second: ClassHandle) -> Result<Option<bool>> {
        self.ee.compare_for_equality(Class(first.0), Class(second.0)).map(types::certainty)
    }

    fn can_cast(&self, from: ClassHandle, to: ClassHandle) -> Result<Option<bool>> {
        self.ee.compare_for_cast(Class(from.0), Class(to.0)).map(types::certainty)
    }

    fn inline_candidate(
        &self,
        caller: MethodHandle,
        callee: MethodHandle,
        context: ContextHandle,
    ) -> Result<Option<InlineCandidate<'_>>> {
        inlining::candidate(self.ee, Method(caller.0), Method(callee.0), || self.callee(callee, context))
    }

    fn has_stack_to_spare(&self) -> bool {
        crate::stack::has_room()
    }

    fn report_inlining(
        &self,
        caller: MethodHandle,
        callee: MethodHandle,
        verdict: std::result::Result<(), NotInlined>,
    ) -> Result<()> {
        self.ee.report_inlining(Method(caller.0), Method(callee.0), verdict.err().map(NotInlined::label))
    }

    fn find_override(&self, call: &CallPlan, object: KnownClass) -> Result<Option<Override<'_>>> {
        classes::find_override(&self.linker, call, object)
    }

    fn delegate_target(&self, invoke: &CallPlan, method: MethodHandle) -> Result<Option<DelegateTarget<'_>>> {
        classes::delegate_target(&self.linker, invoke, Method(method.0))
    }

    fn frozen_length(&self, object: &Symbol) -> Result<Option<u32>> {
        self.ee.length(object.address)
    }

    fn class_with_handle(&self, handle: &Symbol) -> Option<ClassHandle> {
        Some(ClassHandle(handle.address))
    }

    fn declared_class(&self, scope: Scope, variable: Variable) -> Result<Option<ClassHandle>> {
        let is_root = scope.method.0 == self.root.method.0;
        let info = if is_root { Some(*self.root) } else { self.callee(scope.method, scope.context)? };
        info.map_or(Ok(None), |info| classes::declared(self.ee, &info, variable))
    }

    fn default_comparer(&self, comparer: Comparer, of: ClassHandle) -> Result<Option<ClassHandle>> {
        classes::default_comparer(self.ee, comparer, Class(of.0))
    }

    fn accepts_element(&self, array: KnownClass, element: Option<KnownClass>) -> Result<bool> {
        classes::accepts_element(self.ee, array, element)
    }

    fn profile(&self, method: MethodHandle) -> Result<Option<Profile>> {
        profile::of(&self.linker, Method(method.0))
    }
}
