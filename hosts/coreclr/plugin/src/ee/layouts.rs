//! The structures and constants of the JIT interface, exactly as .NET 10 lays them out on linux-x64. Other versions
//! differ, and the runtime refuses to load a JIT whose [`INTERFACE_VERSION`] is not its own.

use std::mem::{offset_of, size_of};

#[repr(C)]
pub struct Guid(u32, u16, u16, [u8; 8]);

pub const INTERFACE_VERSION: Guid = Guid(0x7a8c_bc56, 0x9e19, 0x4321, [0x80, 0xb9, 0xa0, 0xd2, 0xc5, 0x78, 0xc9, 0x45]);

macro_rules! handles {
    ($($name:ident),*) => {$(
        /// A pointer into the runtime. Only a value that the runtime gave out may be handed back to it.
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub u64);
    )*};
}
handles!(Method, Class, Field, Module, Context, Argument);

impl Class {
    pub fn non_null(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }
}

impl Context {
    pub const METHOD_BEING_COMPILED: Self = Self(1);

    pub fn of_class(class: Class) -> Self {
        Self(class.0 | 1)
    }

    /// The low bit tells a class from a method.
    pub fn is_method(self) -> bool {
        self.0 & 1 == 0
    }

    pub fn as_class(self) -> Option<Class> {
        (!self.is_method() && self != Self::METHOD_BEING_COMPILED).then_some(Class(self.0 & !1))
    }
}

/// `CorJitResult`.
pub mod jit_result {
    pub const OK: u32 = 0;
    pub const BAD_CODE: u32 = 0x8000_0001;
}

/// The bits of `CORJIT_FLAGS`.
pub mod jit_flag {
    pub const DEBUG_CODE: u64 = 1 << 2;
    pub const EDIT_AND_CONTINUE: u64 = 1 << 3;
    pub const MIN_OPT: u64 = 1 << 5;
    pub const OSR: u64 = 1 << 7;
    pub const PROFILER_HOOKS: u64 = 1 << 12;
    pub const IL_STUB: u64 = 1 << 16;
    pub const INSTRUMENT: u64 = 1 << 18;
    pub const SECRET_PARAMETER: u64 = 1 << 22;
    pub const REVERSE_PINVOKE: u64 = 1 << 24;
    pub const TIER0: u64 = 1 << 26;
    pub const TIER1: u64 = 1 << 27;
}

#[repr(C)]
#[derive(Default)]
pub struct JitFlags {
    pub flags: u64,
    instruction_sets: [u64; 2],
}

/// `CorInfoType`.
pub mod cor_type {
    pub const VOID: u32 = 0x01;
    pub const BOOL: u32 = 0x02;
    pub const CHAR: u32 = 0x03;
    pub const BYTE: u32 = 0x04;
    pub const UBYTE: u32 = 0x05;
    pub const SHORT: u32 = 0x06;
    pub const USHORT: u32 = 0x07;
    pub const INT: u32 = 0x08;
    pub const UINT: u32 = 0x09;
    pub const LONG: u32 = 0x0a;
    pub const ULONG: u32 = 0x0b;
    pub const NATIVE_INT: u32 = 0x0c;
    pub const NATIVE_UINT: u32 = 0x0d;
    pub const FLOAT: u32 = 0x0e;
    pub const DOUBLE: u32 = 0x0f;
    pub const STRING: u32 = 0x10;
    pub const POINTER: u32 = 0x11;
    pub const BYREF: u32 = 0x12;
    pub const VALUE_CLASS: u32 = 0x13;
    pub const CLASS: u32 = 0x14;
    pub const TYPED_REFERENCE: u32 = 0x15;
    pub const MASK: u32 = 0x3f;
    pub const PINNED: u32 = 0x40;
}

/// `CorInfoCallConv`.
pub mod convention {
    pub const DEFAULT: u32 = 0x0;
    pub const VARARG: u32 = 0x5;
    pub const MASK: u32 = 0x0f;
    pub const HAS_THIS: u32 = 0x20;
    pub const EXPLICIT_THIS: u32 = 0x40;
    pub const CONTEXT_ARGUMENT: u32 = 0x80;
    pub const ASYNC: u32 = 0x100;
}

/// `CorInfoOptions`.
pub mod method_option {
    pub const INIT_LOCALS: u32 = 0x10;
    pub const CONTEXT_FROM_THIS: u32 = 0x20;
    pub const CONTEXT_FROM_METHOD: u32 = 0x40;
    pub const CONTEXT_FROM_CLASS: u32 = 0x80;
    pub const KEEP_CONTEXT_ALIVE: u32 = 0x100;
}

/// `CorInfoFlag`, for methods.
pub mod method_flag {
    pub const STATIC: u32 = 0x8;
    pub const FINAL: u32 = 0x10;
    pub const SYNCHRONIZED: u32 = 0x20;
    pub const VIRTUAL: u32 = 0x40;
    pub const ABSTRACT: u32 = 0x400;
    pub const AGGRESSIVE_INLINING: u32 = 0x1_0000;
    pub const DELEGATE_INVOKE: u32 = 0x4_0000;
    pub const PINVOKE: u32 = 0x8_0000;
    pub const INTRINSIC: u32 = 0x40_0000;
    pub const DONT_INLINE: u32 = 0x1000_0000;
    pub const DONT_INLINE_CALLER: u32 = 0x2000_0000;
}

/// `CorInfoFlag`, for classes.
pub mod class_flag {
    pub const SEALED: u32 = 0x10;
    pub const INTRINSIC: u32 = 0x200;
    pub const ABSTRACT: u32 = 0x400;
    pub const VALUE_CLASS: u32 = 0x1_0000;
    pub const SHARED: u32 = 0x2_0000;
    pub const VARIABLE_SIZE: u32 = 0x4_0000;
    pub const ARRAY: u32 = 0x8_0000;
    pub const INTERFACE: u32 = 0x20_0000;
    pub const CONTAINS_REFERENCES: u32 = 0x100_0000;
    pub const DELEGATE: u32 = 0x200_0000;
    pub const BYREF_LIKE: u32 = 0x800_0000;
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SigInfo {
    pub convention: u32,
    pub result_class: Class,
    result_signature_class: Class,
    pub result_type: u8,
    flags: u8,
    pub argument_count: u16,
    class_instantiation: [u64; 2],
    method_instantiation: [u64; 2],
    pub first_argument: Argument,
    bytes: u64,
    byte_count: u32,
    method_signature: u64,
    scope: Module,
    token: u32,
}

impl SigInfo {
    /// An explicit `this` is among the arguments.
    pub fn has_implicit_this(&self) -> bool {
        self.convention & (convention::HAS_THIS | convention::EXPLICIT_THIS) == convention::HAS_THIS
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct MethodInfo {
    pub method: Method,
    pub module: Module,
    pub(super) il: u64,
    pub il_size: u32,
    pub max_stack: u32,
    pub clause_count: u32,
    pub options: u32,
    region_kind: u32,
    pub signature: SigInfo,
    pub locals: SigInfo,
}

impl MethodInfo {
    /// The same method with `ret` for its body. It must return nothing.
    pub fn with_bare_return(&self) -> Self {
        static RET: u8 = 0x2a;
        Self { il: &raw const RET as u64, il_size: 1, clause_count: 0, ..*self }
    }
}

/// `CORINFO_EH_CLAUSE`. The extents are lengths when it is read and end offsets when it is written.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clause {
    pub flags: u32,
    pub try_start: u32,
    pub try_extent: u32,
    pub handler_start: u32,
    pub handler_extent: u32,
    pub class_token_or_filter: u32,
}

impl Clause {
    pub const FILTER: u32 = 0x1;
    pub const FINALLY: u32 = 0x2;
    pub const FAULT: u32 = 0x4;
    pub const SAME_TRY: u32 = 0x10;
}

/// `CorInfoTokenKind`: the instruction that a token belongs to.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TokenKind {
    #[default]
    Class = 0x1,
    Method = 0x2,
    Field = 0x4,
    Ldtoken = 0x17,
    Cast = 0x21,
    NewArray = 0x41,
    Box = 0x81,
    Constrained = 0x101,
    NewObject = 0x202,
    Ldvirtftn = 0x402,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ResolvedToken {
    pub(super) context: Context,
    pub(super) module: Module,
    pub(super) token: u32,
    pub(super) kind: TokenKind,
    pub class: Class,
    pub method: Method,
    pub field: Field,
    pub(super) specifications: [u64; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ConstLookup {
    pub access: u32,
    pub address: u64,
}

/// `InfoAccessType`.
pub mod access_type {
    pub const VALUE: u32 = 0;
    pub const CELL: u32 = 1;
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LookupKind {
    pub at_run_time: bool,
    pub source: u32,
    private: [u64; 2],
}

impl LookupKind {
    pub const FROM_THIS: u32 = 0;
    pub const FROM_METHOD: u32 = 1;
    pub const FROM_CLASS: u32 = 2;
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct RuntimeLookup {
    pub signature: u64,
    pub helper: HelperId,
    pub indirections: u16,
    pub test_for_null: u8,
    pub size_offset: u16,
    pub offsets: [u64; 4],
    pub relative_offsets: [u8; 2],
}

impl RuntimeLookup {
    pub const USE_HELPER: u16 = 0xffff;
    pub const USE_NULL: u16 = 0xfffe;
    pub const NO_SIZE_CHECK: u16 = 0xffff;
}

/// `CORINFO_LOOKUP`: a kind, then a union of the two forms.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Lookup {
    pub kind: LookupKind,
    payload: [u64; 8],
}

impl Lookup {
    pub fn constant(&self) -> ConstLookup {
        ConstLookup { access: self.payload[0] as u32, address: self.payload[1] }
    }

    pub fn runtime(&self) -> RuntimeLookup {
        // SAFETY: the sizes are equal, and every bit pattern is a valid `RuntimeLookup`.
        unsafe { std::mem::transmute(self.payload) }
    }
}

#[repr(C)]
#[derive(Default)]
pub struct GenericHandle {
    pub lookup: Lookup,
    pub compile_time_handle: u64,
    handle_type: u32,
}

/// `CORINFO_HELPER_DESC`: the call that reports a forbidden access. Each argument is a handle or a number.
#[repr(C)]
#[derive(Default)]
pub struct HelperDescription {
    pub helper: HelperId,
    pub argument_count: u32,
    pub arguments: [HelperArgument; 4],
}

#[repr(C)]
#[derive(Default)]
pub struct HelperArgument {
    pub value: u64,
    kind: u32,
}

#[repr(C)]
#[derive(Default)]
pub struct CallInfo {
    pub method: Method,
    pub method_flags: u32,
    pub class_flags: u32,
    pub signature: SigInfo,
    pub access_denied: u32,
    pub denial: HelperDescription,
    pub this_transform: u32,
    pub kind: u32,
    pub null_check: u8,
    pub context: Context,
    pub context_needs_lookup: u8,
    pub lookup: Lookup,
    instantiation_argument: ConstLookup,
    pub wrapper_delegate: u8,
}

impl CallInfo {
    pub const DIRECT: u32 = 0;
    pub const CODE_POINTER: u32 = 1;
    pub const STUB: u32 = 2;
    pub const VIRTUAL_LOOKUP: u32 = 3;
    pub const VTABLE: u32 = 4;

    pub const BOX_THIS: u32 = 1;
    pub const DEREFERENCE_THIS: u32 = 2;
}

/// `CORINFO_CALLINFO_FLAGS`.
pub mod call_flag {
    pub const ALLOW_CONTEXT_ARGUMENT: u32 = 0x1;
    pub const VIRTUAL: u32 = 0x2;
    pub const CHECK_ACCESS: u32 = 0x10;
    pub const LDFTN: u32 = 0x20;
}

#[repr(C)]
#[derive(Default)]
pub struct FieldInfo {
    pub accessor: u32,
    pub flags: u32,
    pub helper: HelperId,
    pub offset: u32,
    pub cor_type: u32,
    pub class: Class,
    pub access_denied: u32,
    pub denial: HelperDescription,
    pub address: ConstLookup,
}

impl FieldInfo {
    pub const INSTANCE: u32 = 0;
    pub const STATIC_ADDRESS: u32 = 4;
    pub const STATIC_RVA: u32 = 5;
    pub const SHARED_STATIC_HELPER: u32 = 6;
    pub const GENERIC_STATIC_HELPER: u32 = 7;
    pub const MANAGED_THREAD_STATIC: u32 = 10;
    pub const ZERO: u32 = 13;
    pub const EMPTY_STRING: u32 = 14;
    pub const IS_LITTLE_ENDIAN: u32 = 15;

    pub const FINAL: u32 = 0x4;
    pub const BOXED: u32 = 0x8;
    pub const NEEDS_CLASS_INIT: u32 = 0x20;
}

/// `CORINFO_ACCESS_FLAGS`.
pub mod field_access {
    pub const GET: u32 = 0x100;
    pub const SET: u32 = 0x200;
    pub const ADDRESS: u32 = 0x400;
}

#[repr(C, align(8))]
#[derive(Default)]
pub struct EeInfo {
    frames_and_threads: [u32; 11],
    pub delegate_target_offset: u32,
    pub delegate_code_offset: u32,
    rest: [u32; 9],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LayoutNode {
    pub simd_class: Class,
    field: Field,
    parent: u32,
    pub offset: u32,
    pub size: u32,
    field_count: u32,
    pub cor_type: u32,
    pub has_significant_padding: u8,
}

/// How the runtime passes a struct: the class of each eightbyte, if it goes in registers at all.
#[repr(C)]
#[derive(Default)]
pub struct StructPassing {
    pub in_registers: u8,
    pub eightbyte_count: u8,
    pub classes: [u8; 2],
    sizes: [u8; 2],
    offsets: [u8; 2],
}

impl StructPassing {
    pub const REFERENCE: u8 = 5;
    pub const BYREF: u8 = 6;
    pub const SSE: u8 = 7;
}

#[repr(C)]
#[derive(Default)]
pub struct DelegateArguments {
    pub method: Method,
    pub extra: [u64; 3],
}

#[repr(C)]
#[derive(Default)]
pub struct TailCallHelpers {
    pub flags: u32,
    pub store_arguments: Method,
    pub make_call: Method,
    pub dispatcher: Method,
}

impl TailCallHelpers {
    /// A flag of the question.
    pub const THIS_IS_BYREF: u32 = 2;
    /// A flag of the answer: the last argument to store is the callee's code.
    pub const TAKES_CODE: u32 = 1;
}

#[repr(C)]
pub(super) struct AllocMemArgs {
    pub code_size: u32,
    pub cold_size: u32,
    pub data_size: u32,
    pub clause_count: u32,
    pub flags: u32,
    pub code: Block,
    pub cold: Block,
    pub data: Block,
}

/// Executable memory is written through a second mapping.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub address: u64,
    pub writable: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct OffsetMapping {
    pub native: u32,
    pub il: i32,
    pub source: u32,
}

/// `CorInfoHelpFunc`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HelperId(pub u32);

const _: () = {
    assert!(size_of::<SigInfo>() == 112 && offset_of!(SigInfo, first_argument) == 64);
    assert!(size_of::<MethodInfo>() == 272 && size_of::<ResolvedToken>() == 80);
    assert!(size_of::<Lookup>() == 88 && size_of::<HelperDescription>() == 72);
    assert!(size_of::<CallInfo>() == 352 && size_of::<FieldInfo>() == 128);
    assert!(size_of::<EeInfo>() == 88 && size_of::<LayoutNode>() == 40);
};
