//! The runtime's side of the JIT interface (`ICorJitInfo`), behind safe calls.
//!
//! A callback can throw a C++ exception, which must not meet `catch_unwind`, and a panic must not meet the runtime's
//! error trap. So each callback runs in a trap of its own, with no other code in it.

mod helpers;
mod insight;
mod layouts;
mod memory;

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

pub use insight::Sample;
use jit::{Decline, DeclineKind};
pub use layouts::*;
pub use memory::{CodeMemory, FuncletKind};

pub type Result<T> = std::result::Result<T, Decline>;

/// The `ICorJitInfo` of one request. What it returns stays valid for `'request`.
#[derive(Clone, Copy)]
pub struct Ee<'request> {
    object: NonNull<*const *const c_void>,
    request: PhantomData<&'request ()>,
}

/// Declares a method for each slot of the vtable. The text is the reason for the decline if the callback throws.
macro_rules! callbacks {
    ($($(#[$doc:meta])* $slot:literal $vis:vis fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty, $failure:expr;)*) => {$(
        $(#[$doc])*
        #[allow(clippy::too_many_arguments, reason = "the runtime sets the signature")]
        $vis fn $name(self, $($argument: $ty),*) -> $crate::ee::Result<$result> {
            type Callback = unsafe extern "C-unwind" fn(*mut std::ffi::c_void, $($ty),*) -> $result;
            // SAFETY: the slot has this signature in the interface version that the runtime has accepted.
            let callback = unsafe { std::mem::transmute::<*const std::ffi::c_void, Callback>(self.slot($slot)) };
            // SAFETY: handles come from the runtime, and a callback that takes a raw pointer is private to a wrapper
            // which provides the memory.
            self.trap($failure, move || unsafe { callback(self.this(), $($argument),*) })
        }
    )*};
}
use callbacks;

const BAD_TOKEN: &str = "a token does not resolve";
const BAD_SIGNATURE: &str = "a signature does not load";
const BAD_METHOD: &str = "a method does not load";
const BAD_CLASS: &str = "a type does not load";
const BAD_FIELD: &str = "a field does not load";
const NO_ANSWER: &str = "the runtime could not answer";

impl<'request> Ee<'request> {
    /// # Safety
    /// `object` is the `ICorJitInfo` of a request that lasts for `'request`, on this thread.
    pub unsafe fn new(object: NonNull<c_void>) -> Self {
        Self { object: object.cast(), request: PhantomData }
    }

    fn this(self) -> *mut c_void {
        self.object.as_ptr().cast()
    }

    fn slot(self, index: usize) -> *const c_void {
        // SAFETY: a C++ object starts with its vtable, and each index that we use is within it.
        unsafe { *self.object.read().add(index) }
    }

    fn trap<F: FnOnce() -> R, R>(self, failure: &'static str, callback: F) -> Result<R> {
        type Body = unsafe extern "C-unwind" fn(*mut c_void);
        type RunWithErrorTrap = unsafe extern "C-unwind" fn(*mut c_void, Body, *mut c_void) -> bool;

        unsafe extern "C-unwind" fn body<F: FnOnce() -> R, R>(state: *mut c_void) {
            // SAFETY: this is the pair below, which outlives the trap and is not otherwise borrowed.
            let (callback, result) = unsafe { &mut *state.cast::<(Option<F>, Option<R>)>() };
            *result = callback.take().map(|callback| callback());
        }

        let mut state = (Some(callback), None);
        // SAFETY: the slot is `runWithErrorTrap`, which calls `body` once with `state`.
        unsafe {
            let run = std::mem::transmute::<*const c_void, RunWithErrorTrap>(self.slot(0x74));
            run(self.this(), body::<F, R>, (&raw mut state).cast());
        }
        state.1.ok_or_else(|| Decline::new(DeclineKind::Host, failure))
    }

    callbacks! {
        0x02 pub fn method_flags(method: Method) -> u32, BAD_METHOD;
        0x03 fn set_method_flags(method: Method, flags: u32) -> (), NO_ANSWER;
        0x04 fn get_method_sig(method: Method, result: &mut SigInfo, owner: Class) -> (), BAD_SIGNATURE;
        0x05 fn get_method_info(method: Method, result: &mut MethodInfo, context: Context) -> bool, BAD_METHOD;
        0x0d fn get_eh_info(method: Method, index: u32, result: &mut Clause) -> (), BAD_METHOD;
        0x0e pub fn method_class(method: Method) -> Class, BAD_METHOD;
        0x0f pub fn vtable_offsets(method: Method, chunk: &mut u32, slot: &mut u32, relative: &mut bool) -> (), BAD_METHOD;
        0x1f fn resolve_token_in_place(token: &mut ResolvedToken) -> (), BAD_TOKEN;
        0x20 fn find_sig(module: Module, token: u32, context: Context, result: &mut SigInfo) -> (), BAD_SIGNATURE;
        0x22 pub fn token_handle_class(token: &ResolvedToken) -> Class, BAD_CLASS;
        0x25 pub fn class_cor_type(class: Class) -> u32, BAD_CLASS;
        0x26 fn get_class_name(class: Class, namespace: &mut *const c_char) -> *const c_char, BAD_CLASS;
        0x27 fn class_type_argument(class: Class, index: u32) -> Class, BAD_CLASS;
        0x28 fn method_type_argument(method: Method, index: u32) -> Class, BAD_METHOD;
        0x29 fn print_class_name(class: Class, buffer: *mut u8, size: usize, needed: &mut usize) -> usize, BAD_CLASS;
        0x2b pub fn class_flags(class: Class) -> u32, BAD_CLASS;
        0x2c fn get_assembly_name(class: Class) -> *const c_char, BAD_CLASS;
        0x2f pub fn class_init_flag(class: Class, address: &mut ConstLookup, offset: &mut i32) -> bool, BAD_CLASS;
        0x30 pub fn statics_info(class: Class) -> u64, BAD_CLASS;
        0x31 pub fn thread_statics_info(class: Class) -> u64, BAD_CLASS;
        0x33 pub fn class_size(class: Class) -> u32, BAD_CLASS;
        0x36 pub fn class_alignment(class: Class, double_align_hint: bool) -> u32, BAD_CLASS;
        0x37 fn get_gc_layout(class: Class, words: *mut u8) -> u32, BAD_CLASS;
        0x3a fn get_type_layout(class: Class, nodes: *mut LayoutNode, count: &mut usize) -> u32, BAD_CLASS;
        0x3c pub fn new_helper(class: Class, has_side_effects: &mut bool) -> HelperId, "a type cannot be instantiated";
        0x3d pub fn new_array_helper(array: Class) -> HelperId, BAD_CLASS;
        0x3e pub fn cast_helper(token: &ResolvedToken, throws: bool) -> HelperId, BAD_CLASS;
        0x3f pub fn class_init_helper(class: Class) -> HelperId, BAD_CLASS;
        0x40 pub fn boxed_class(class: Class) -> Class, BAD_CLASS;
        0x41 pub fn box_helper(class: Class) -> HelperId, BAD_CLASS;
        0x42 pub fn unbox_helper(class: Class) -> HelperId, BAD_CLASS;
        /// Zero unless the object is frozen.
        0x43 pub fn type_object(class: Class) -> u64, BAD_CLASS;
        0x49 fn init_class(field: Field, method: Method, context: Context) -> u32, BAD_CLASS;
        0x4b fn builtin_class(id: u32) -> Class, BAD_CLASS;
        0x4c pub fn primitive_cor_type(class: Class) -> u32, BAD_CLASS;
        /// Each comparison gives 1 for yes, -1 for no and 0 for maybe.
        0x4f pub fn compare_for_cast(from: Class, to: Class) -> i32, BAD_CLASS;
        0x50 pub fn compare_for_equality(first: Class, second: Class) -> i32, BAD_CLASS;
        0x52 pub fn is_exact_class(class: Class) -> bool, BAD_CLASS;
        0x55 pub fn is_enum(class: Class, underlying: Option<&mut Class>) -> i32, BAD_CLASS;
        0x57 pub fn element_type(array: Class, class: &mut Class) -> u32, BAD_CLASS;
        /// Zero if the class is not an array.
        0x59 pub fn array_rank(class: Class) -> u32, BAD_CLASS;
        0x5a pub fn array_accessor(method: Method) -> u32, BAD_METHOD;
        /// Zero unless the field is mapped to at least `size` bytes of the image.
        0x5b pub fn initial_data(field: Field, size: u32) -> u64, BAD_FIELD;
        0x5c pub fn class_access_denied(token: &ResolvedToken, caller: Method, denial: &mut HelperDescription) -> u32, BAD_CLASS;
        0x5d fn print_field_name(field: Field, buffer: *mut u8, size: usize, needed: &mut usize) -> usize, BAD_FIELD;
        0x5f pub fn field_type(field: Field, class: &mut Class, owner: Class) -> u32, BAD_FIELD;
        0x61 pub fn field_info(token: &ResolvedToken, caller: Method, access: u32, result: &mut FieldInfo) -> (), BAD_FIELD;
        0x62 pub fn thread_static_index(field: Field, holds_references: bool) -> u32, BAD_FIELD;
        0x6f fn next_argument(argument: Argument) -> Argument, BAD_SIGNATURE;
        0x70 pub fn argument_type(signature: &SigInfo, argument: Argument, class: &mut Class) -> u32, BAD_SIGNATURE;
        0x72 pub fn argument_class(signature: &SigInfo, argument: Argument) -> Class, BAD_SIGNATURE;
        0x76 pub fn ee_info(result: &mut EeInfo) -> (), NO_ANSWER;
        0x78 pub fn method_token(method: Method) -> u32, BAD_METHOD;
        0x79 fn print_method_name(method: Method, buffer: *mut u8, size: usize, needed: &mut usize) -> usize, BAD_METHOD;
        0x7a fn get_method_names(
            method: Method, class: &mut *const c_char, namespace: &mut *const c_char, enclosing: *mut *const c_char, count: usize
        ) -> *const c_char, BAD_METHOD;
        0x7c pub fn struct_passing(class: Class, result: &mut StructPassing) -> bool, BAD_CLASS;
        0x81 pub fn helper_entry(helper: HelperId, result: &mut ConstLookup, method: Option<&mut Method>) -> (), NO_ANSWER;
        0x82 pub fn method_entry(method: Method, result: &mut ConstLookup, access: u32) -> (), BAD_METHOD;
        0x83 pub fn fixed_method_entry(method: Method, is_unsafe_pointer: bool, result: &mut ConstLookup) -> (), BAD_METHOD;
        0x89 pub fn embed_handle(token: &ResolvedToken, parent: bool, caller: Method, result: &mut GenericHandle) -> (), BAD_TOKEN;
        0x8a pub fn own_class_location(method: Method, result: &mut LookupKind) -> (), BAD_METHOD;
        0x8c pub fn native_call_cookie(signature: &SigInfo, cell: &mut u64) -> u64, BAD_SIGNATURE;
        0x90 pub fn call_info(
            token: &ResolvedToken, constraint: Option<&ResolvedToken>, caller: Method, flags: u32, result: &mut CallInfo
        ) -> (), BAD_METHOD;
        0x91 fn get_static_content(field: Field, buffer: &mut u64, size: i32, offset: i32, skip_movable: bool) -> bool, BAD_FIELD;
        /// Returns the access type of `address`.
        0x95 pub fn string_literal(module: Module, token: u32, address: &mut u64) -> u32, BAD_TOKEN;
        0x96 pub fn empty_string(address: &mut u64) -> u32, NO_ANSWER;
        0x98 pub fn delegate_constructor(
            constructor: Method, class: Class, target: Method, arguments: &mut DelegateArguments
        ) -> Method, BAD_METHOD;
        0x9a pub fn tail_call_helpers(
            callee: Option<&ResolvedToken>, signature: &SigInfo, flags: u32, result: &mut TailCallHelpers
        ) -> bool, BAD_SIGNATURE;
        0xad fn relocation_hint(address: u64) -> u16, NO_ANSWER;
        0xaf fn get_jit_flags(result: &mut JitFlags, size: u32) -> u32, NO_ANSWER;
    }

    pub fn jit_flags(self) -> Result<u64> {
        let mut result = JitFlags::default();
        self.get_jit_flags(&mut result, size_of::<JitFlags>() as u32)?;
        Ok(result.flags)
    }

    /// Tells the runtime that code asked for at Tier-0 is fully optimised, so that it does not ask again.
    pub fn mark_optimised(self, method: Method) -> Result<()> {
        const SWITCHED_TO_OPTIMISED: u32 = 0x10;
        self.set_method_flags(method, SWITCHED_TO_OPTIMISED)
    }

    /// Otherwise RyuJIT could inline the IL into a caller, and our code would go unused.
    pub fn forbid_inlining(self, method: Method) -> Result<()> {
        const BAD_INLINEE: u32 = 0x1;
        self.set_method_flags(method, BAD_INLINEE)
    }

    /// `None` if the method has no IL.
    pub fn method_info(self, method: Method, context: Context) -> Result<Option<MethodInfo>> {
        let mut info = MethodInfo::default();
        Ok(self.get_method_info(method, &mut info, context)?.then_some(info))
    }

    pub fn il(self, info: &MethodInfo) -> &'request [u8] {
        match info.il {
            0 => &[],
            // SAFETY: only the runtime fills in `il`, and it keeps those bytes for the whole request.
            il => unsafe { std::slice::from_raw_parts(il as *const u8, info.il_size as usize) },
        }
    }

    pub fn clause(self, method: Method, index: u32) -> Result<Clause> {
        let mut clause = Clause::default();
        self.get_eh_info(method, index, &mut clause)?;
        Ok(clause)
    }

    pub fn method_signature(self, method: Method) -> Result<SigInfo> {
        let mut signature = SigInfo::default();
        self.get_method_sig(method, &mut signature, Class::default())?;
        Ok(signature)
    }

    pub fn standalone_signature(self, module: Module, token: u32, context: Context) -> Result<SigInfo> {
        let mut signature = SigInfo::default();
        self.find_sig(module, token, context, &mut signature)?;
        Ok(signature)
    }

    /// The parameters of a signature, or the locals of a method.
    pub fn arguments(self, signature: &SigInfo) -> impl Iterator<Item = Result<Argument>> {
        let mut argument = signature.first_argument;
        (0..signature.argument_count).map(move |index| {
            if index > 0 {
                argument = self.next_argument(argument)?;
            }
            Ok(argument)
        })
    }

    pub fn resolve_token(self, module: Module, context: Context, token: u32, kind: TokenKind) -> Result<ResolvedToken> {
        let mut resolved = ResolvedToken { context, module, token, kind, ..ResolvedToken::default() };
        self.resolve_token_in_place(&mut resolved)?;
        Ok(resolved)
    }

    pub fn class_type_arguments(self, class: Class) -> impl Iterator<Item = Result<Class>> {
        (0..).map_while(move |index| self.class_type_argument(class, index).map(Class::non_null).transpose())
    }

    pub fn method_type_arguments(self, method: Method) -> impl Iterator<Item = Result<Class>> {
        (0..).map_while(move |index| self.method_type_argument(method, index).map(Class::non_null).transpose())
    }

    pub fn object_class(self) -> Result<Class> {
        self.builtin_class(0)
    }

    pub fn typed_reference_class(self) -> Result<Class> {
        self.builtin_class(1)
    }

    /// Whether code must run the class's constructor before it touches `field`, or with no field on entry to `method`.
    /// A null method is the one being compiled.
    pub fn needs_class_init(self, field: Field, method: Method, context: Context) -> Result<bool> {
        const USE_HELPER: u32 = 0x2;
        const DO_NOT_INLINE: u32 = 0x4;
        let answer = self.init_class(field, method, context)?;
        let is_inlinee = field == Field::default() && method != Method::default();
        if is_inlinee && answer & DO_NOT_INLINE != 0 {
            return Err(Decline::unsupported("an inlined method initialises a shared generic class"));
        }
        Ok(answer & USE_HELPER != 0)
    }

    /// The `CorInfoGCType` of each word of a value type.
    pub fn gc_layout(self, class: Class) -> Result<Vec<u8>> {
        let mut words = vec![0; self.class_size(class)?.div_ceil(8) as usize];
        self.get_gc_layout(class, words.as_mut_ptr())?;
        Ok(words)
    }

    /// Fills `nodes` with the tree of a value type's fields in preorder. `None` if they are too few for it.
    pub fn type_layout(self, class: Class, nodes: &mut [LayoutNode]) -> Result<Option<&[LayoutNode]>> {
        let mut count = nodes.len();
        let complete = self.get_type_layout(class, nodes.as_mut_ptr(), &mut count)? == 0;
        Ok(complete.then(|| &nodes[..count]))
    }

    /// The value of an initialised read-only static of at most 8 bytes. For a reference, null or a frozen address.
    pub fn static_constant(self, field: Field, size: u8) -> Result<Option<u64>> {
        let mut value = 0;
        Ok(self.get_static_content(field, &mut value, size.min(8).into(), 0, true)?.then_some(value))
    }

    /// Whether code can reach the address with a 32-bit displacement. If that turns out wrong, the runtime asks for
    /// the method again and says no from then on.
    pub fn is_near(self, address: u64) -> Result<bool> {
        Ok(self.relocation_hint(address)? == memory::RELATIVE_32)
    }

    /// The namespace, class and method, as in the metadata.
    pub fn metadata_names(self, method: Method) -> Result<[&'request str; 3]> {
        let (mut class, mut namespace) = (ptr::null(), ptr::null());
        // The runtime looks outwards for the namespace only as far as it can name the enclosing classes.
        let mut enclosing = [ptr::null(); 4];
        let name =
            self.get_method_names(method, &mut class, &mut namespace, enclosing.as_mut_ptr(), enclosing.len())?;
        Ok([namespace, class, name].map(|name| self.text(name)))
    }

    /// The namespace and class, as in the metadata.
    pub fn class_metadata_names(self, class: Class) -> Result<[&'request str; 2]> {
        let mut namespace = ptr::null();
        let name = self.get_class_name(class, &mut namespace)?;
        Ok([namespace, name].map(|name| self.text(name)))
    }

    pub fn assembly_name(self, class: Class) -> Result<&'request str> {
        Ok(self.text(self.get_assembly_name(class)?))
    }

    /// With its namespace and enclosing classes, but no instantiation.
    pub fn class_name(self, class: Class) -> Result<String> {
        printed(|buffer, size, needed| self.print_class_name(class, buffer, size, needed))
    }

    pub fn method_name(self, method: Method) -> Result<String> {
        printed(|buffer, size, needed| self.print_method_name(method, buffer, size, needed))
    }

    pub fn field_name(self, field: Field) -> Result<String> {
        printed(|buffer, size, needed| self.print_field_name(field, buffer, size, needed))
    }

    fn text(self, name: *const c_char) -> &'request str {
        if name.is_null() {
            return "";
        }
        // SAFETY: callers pass only strings of the metadata, which end in a zero and outlive the request.
        unsafe { CStr::from_ptr(name) }.to_str().unwrap_or_default()
    }
}

fn printed(print: impl Fn(*mut u8, usize, &mut usize) -> Result<usize>) -> Result<String> {
    let mut needed = 128;
    loop {
        let mut buffer = vec![0; needed];
        let length = print(buffer.as_mut_ptr(), buffer.len(), &mut needed)?;
        if needed <= buffer.len() {
            return Ok(String::from_utf8_lossy(&buffer[..length]).into_owned());
        }
    }
}
