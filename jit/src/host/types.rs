//! Types, their layouts, and the plans of the instructions that name one.

use super::{ClassHandle, EntryPoint, FieldHandle, HelperCall, Lookup};

/// How a value is stored. Enums are their underlying integers, `bool` is `U8`, `char` is `U16`, and pointers and
/// native integers are `I64` or `U64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IlType {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    Ref,
    ByRef,
    Struct(ClassHandle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeInfo {
    pub class: ClassHandle,
    pub ty: IlType,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructLayout {
    pub size: u32,
    pub alignment: u32,
    /// The primitive fields by offset, with nested structs flattened and fixed buffers and inline arrays repeated. They
    /// may overlap. Past [`Self::MAX_DETAILED_BYTES`] only the `Ref` and `ByRef` fields need be listed.
    pub fields: Vec<LayoutField>,
    /// Bytes that no listed field covers can hold data, as with an explicit layout or size.
    pub has_significant_padding: bool,
    /// It is `Vector<T>` or one of `Vector64<T>` to `Vector512<T>`.
    pub is_vector: bool,
    /// It never travels in registers: it has such a vector among its fields, at any depth, or the host's own rules
    /// keep it in memory.
    pub stays_in_memory: bool,
}

impl StructLayout {
    pub const MAX_DETAILED_BYTES: u32 = 64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutField {
    pub offset: u32,
    /// Never a struct.
    pub ty: IlType,
}

/// What holds for every type that a class handle can stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassTraits {
    pub is_value_type: bool,
    pub is_byref_like: bool,
    /// `None` where shared code cannot tell.
    pub is_enum: Option<bool>,
    /// As `Type.IsPrimitive`. `None` where enums share code with integers.
    pub is_primitive: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Allocation {
    /// `(type handle) -> object`, or `(type handle, native length) -> array`. The memory is zeroed.
    Helper { entry: EntryPoint, class: Lookup },
    /// The code takes the object from the thread's own zeroed buffer, and calls `entry`, as for [`Self::Helper`], only
    /// when that has too little room or the length is out of range. The IR for an interpreter always calls.
    Bump { entry: EntryPoint, class: Lookup, plan: BumpPlan },
}

impl Allocation {
    pub(crate) fn class(&self) -> &Lookup {
        let (Self::Helper { class, .. } | Self::Bump { class, .. }) = self;
        class
    }
}

/// An object takes its header, `base_bytes` and its elements, rounded up to [`super::object::ALIGNMENT`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BumpPlan {
    /// The offset from the thread pointer (`fs` on x86-64) of two addresses: that of the next object's header, and the
    /// end of the buffer. Both may be zero.
    pub buffer: i32,
    /// From the reference to the end of the fields, or to the first element.
    pub base_bytes: u32,
    /// Zero unless it is an array.
    pub element_bytes: u32,
}

#[derive(Clone, Debug)]
pub struct NewArrayPlan {
    pub allocation: Allocation,
    /// Throws, because the method may not use the type. So does every other `denied`.
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub struct CastPlan {
    pub class: ClassHandle,
    pub handle: Lookup,
    /// `(type handle, object or null) -> object or null`. It does the whole job, whatever `test` says.
    pub helper: EntryPoint,
    pub test: CastTest,
    pub denied: Option<HelperCall>,
}

/// What comparing an object's type handle with [`CastPlan::handle`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastTest {
    /// The object is an instance if they are equal, and only then.
    Exact,
    /// They are often equal. If not, the helper decides.
    Likely,
    /// Nothing, as for an interface, an abstract class or `Nullable<T>`.
    HelperOnly,
}

#[derive(Clone, Debug)]
pub struct BoxPlan {
    pub source: TypeInfo,
    pub kind: BoxKind,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub enum BoxKind {
    /// The value is a reference already.
    Reference,
    Value(Allocation),
    /// `(handle, address of the value) -> object or null`. The value starts with its `hasValue` byte.
    Nullable {
        helper: EntryPoint,
        handle: Lookup,
        underlying: ClassHandle,
    },
    /// A byref-like type. Only the patterns that need no box are valid.
    Forbidden,
}

#[derive(Clone, Debug)]
pub struct UnboxPlan {
    pub target: TypeInfo,
    pub kind: UnboxKind,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub enum UnboxKind {
    /// `unbox.any` of a reference type is `castclass`, which the compiler asks for separately.
    Reference,
    /// `(handle, object) -> byref`, needed only if the object's type handle is not `handle`.
    Value { helper: EntryPoint, handle: Lookup },
    /// `(address of the result, handle, object or null)`.
    Nullable { helper: EntryPoint, handle: Lookup },
}

#[derive(Clone, Debug)]
pub struct TokenPlan {
    pub target: TokenTarget,
    pub handle: Lookup,
    /// `RuntimeTypeHandle`, `RuntimeMethodHandle` or `RuntimeFieldHandle`: a struct of one reference. For a type, that
    /// reference is its `System.Type`.
    pub result: ClassHandle,
    /// `(handle) -> that reference`.
    pub helper: EntryPoint,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenTarget {
    Type(ClassHandle),
    Method,
    Field(FieldHandle),
}
