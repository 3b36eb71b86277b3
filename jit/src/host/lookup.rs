//! How code reaches handles, objects and the runtime's helpers.

use ir::{Fault, Symbol};
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryPoint {
    Direct(Symbol),
    /// The address of a pointer to the code. The pointer may change, so each call reads it.
    Cell(Symbol),
}

/// A pointer-sized value that is not a reference: a handle, a code address or a number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Constant(Symbol),
    /// It depends on the instantiation under which shared code runs.
    Runtime(Box<RuntimeLookup>),
}

/// Starts with the generic context and replaces it, for each offset in turn, with the pointer at that offset from it.
/// With no offsets and no fallback the result is the context itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeLookup {
    pub source: ContextSource,
    pub offsets: SmallVec<[u32; 4]>,
    /// Called if the last load gives zero, or always if there are no offsets.
    pub fallback: Option<LookupFallback>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupFallback {
    /// `(context, signature) -> value`.
    pub entry: EntryPoint,
    pub signature: Symbol,
    /// The last table can grow, and has its pointer-sized byte count at this offset. The fallback is also called
    /// unless that count is greater than the last offset.
    pub size_offset: Option<u32>,
}

/// Where shared code gets its generic context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextSource {
    /// The type handle of `this`.
    This,
    /// The hidden argument, a class or method handle.
    Argument,
}

/// A call whose arguments are all known to the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HelperCall {
    pub entry: EntryPoint,
    pub arguments: Vec<Lookup>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectConstant {
    /// The object never moves, and this is its address.
    Frozen(Symbol),
    /// The address of a location that always holds the reference.
    Cell(Symbol),
}

/// The helpers that the compiler asks for by name. The others come in plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// `(location in the heap, reference)`. Does the store too, as a release, which publishes a new object safely.
    WriteBarrier,
    /// `(location anywhere, reference)`. Does the store too, as a release, which publishes a new object safely.
    CheckedWriteBarrier,
    /// `(destination, source, bytes)`, for memory that holds references. Earlier stores are seen before any of its own.
    BulkWriteBarrier,
    /// `(destination, source, bytes)`. The two may overlap.
    MemCopy,
    /// `(destination, bytes)`.
    MemZero,
    /// `(destination, byte value, bytes)`.
    MemSet,
    ThrowRange,
    ThrowOverflow,
    ThrowDivideByZero,
    ThrowNullReference,
    ThrowPlatformNotSupported,
    /// `(object)`.
    Throw,
    Rethrow,
    /// The `break` instruction.
    Breakpoint,
    /// `(f32, f32) -> f32`.
    FloatRemainder,
    /// `(f64, f64) -> f64`.
    DoubleRemainder,
    /// `(array, native index, reference)`: `stelem.ref`, with all of its checks.
    StoreArrayElement,
    /// `(array, native index, element type handle) -> byref`: `ldelema` of a reference, with all of its checks.
    ArrayElementAddress,
    /// `(type handle) -> System.Type`.
    TypeObject,
    /// `(type handle, typed reference by value) -> byref`: `refanyval`.
    TypedReferenceValue,
    /// `(type handle, thrown object) -> bool`: the test of a catch clause.
    IsExceptionInstance,
    /// `(object, address of a byte that is set once the lock is taken)`.
    MonitorEnter,
    /// `(object, address of that byte)`. Does nothing if the byte is zero.
    MonitorExit,
}

/// The helper that raises the fault's exception.
impl From<Fault> for Helper {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Range => Self::ThrowRange,
            Fault::Overflow => Self::ThrowOverflow,
            Fault::DivideByZero => Self::ThrowDivideByZero,
            Fault::Null => Self::ThrowNullReference,
        }
    }
}
