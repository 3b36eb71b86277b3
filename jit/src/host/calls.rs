//! The plans of calls, constructions and function pointers.

use smallvec::SmallVec;

use super::{
    Allocation, BoxPlan, ClassHandle, ContextHandle, EntryPoint, HelperCall, IlType, Lookup, MethodHandle, Signature,
    Symbol, Token, TypeInfo,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Call,
    Virtual,
    New,
}

#[derive(Clone, Debug)]
pub struct CallPlan<'host> {
    /// After `constrained.` has been resolved.
    pub method: MethodHandle,
    pub context: ContextHandle,
    pub signature: Signature,
    pub dispatch: Dispatch,
    pub this: ThisTransform,
    /// `this` must be tested for null, as a `callvirt` that needs no dispatch does not touch it.
    pub null_check: bool,
    /// `Some` exactly if the signature has a context argument.
    pub context_argument: Option<Lookup>,
    /// `Some` exactly for [`CallKind::New`].
    pub construction: Option<Construction>,
    pub intrinsic: Option<Intrinsic<'host>>,
    /// The declared class of a result that is a reference, if the host has it at hand.
    pub result_class: Option<ClassHandle>,
    /// The callee looks for its caller on the stack, so that caller cannot be inlined.
    pub inspects_caller: bool,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub enum Dispatch {
    /// To [`super::Host::entry_point`] of the method.
    Direct,
    /// The code is at `[[type handle + chunk_offset] + slot_offset]`, or with no chunk at `[type handle + slot_offset]`.
    VTable {
        chunk_offset: Option<u32>,
        slot_offset: u32,
    },
    /// Through the pointer in a cell, whose address goes along in the target's dispatch register. The callee faults
    /// on behalf of the caller if `this` is null.
    Stub {
        cell: Lookup,
    },
    CodePointer(Lookup),
    /// A generic virtual method. The code that is found needs no context argument.
    VirtualLookup(VirtualLookup),
    /// `Invoke`. The offsets are those of the delegate's fields: the new `this`, and the code.
    Delegate {
        target_offset: u32,
        code_offset: u32,
    },
}

/// `helper(object, class, method)` returns the code of the object's override.
#[derive(Clone, Debug)]
pub struct VirtualLookup {
    pub helper: EntryPoint,
    pub class: Lookup,
    pub method: Lookup,
}

/// What `constrained.` does to the byref that it is given as `this`.
#[derive(Clone, Debug)]
pub enum ThisTransform {
    None,
    Dereference,
    Box(Box<BoxPlan>),
}

#[derive(Clone, Debug)]
pub enum Construction {
    Object(Allocation),
    Delegate {
        allocation: Allocation,
        class: ClassHandle,
    },
    /// The constructor gets the address of a zeroed value.
    Value(IlType),
    /// The constructor takes no `this` and returns the object, whatever its signature says. Strings are made so.
    Factory,
    /// No constructor runs. `helper(class, 32-bit count of arguments, address of those 32-bit arguments) -> array`.
    MultiDimensionalArray {
        helper: EntryPoint,
        class: Lookup,
    },
}

/// A method that the compiler may expand in line. Calling it is right too, except from its own body.
#[derive(Clone, Debug)]
pub enum Intrinsic<'host> {
    /// A method of the core library that is marked, or whose class is marked, `[Intrinsic]`. Names are as in the
    /// metadata, such as ``Span`1``. A nested class has the namespace of its outermost class.
    Named {
        namespace: &'host str,
        class: &'host str,
        method: &'host str,
        class_arguments: SmallVec<[TypeInfo; 1]>,
        method_arguments: SmallVec<[TypeInfo; 2]>,
    },
    /// `Get`, `Set` or `Address` of an array type.
    ArrayAccessor { access: ArrayAccess, rank: u32, element: IlType },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayAccess {
    Get,
    Set,
    Address,
}

#[derive(Clone, Debug)]
pub struct FunctionPointer {
    pub method: MethodHandle,
    pub address: FunctionAddress,
    pub denied: Option<HelperCall>,
}

#[derive(Clone, Debug)]
pub enum FunctionAddress {
    /// For `ldvirtftn` too, if the method cannot be overridden.
    Fixed(Lookup),
    Virtual(VirtualLookup),
}

/// `entry(delegate, target object, function pointer, extra_arguments...)`.
#[derive(Clone, Debug)]
pub struct DelegateConstructor {
    pub entry: EntryPoint,
    pub extra_arguments: SmallVec<[Symbol; 3]>,
}

/// The stub takes the declared arguments, and in the two hidden registers the native code and `signature`.
#[derive(Clone, Debug)]
pub struct NativeCallPlan {
    pub stub: EntryPoint,
    pub signature: Symbol,
}

/// What a call instruction names.
#[derive(Clone, Copy, Debug)]
pub enum CallTarget {
    Method {
        token: Token,
        constrained: Option<Token>,
        kind: CallKind,
    },
    /// `calli`, with the token of its signature.
    Pointer(Token),
}

/// The caller runs `store_arguments(arguments..., code)` and `dispatcher(address of its return address, make_call,
/// address for the result)`, and returns. If a dispatcher called the caller, that one makes the call afterwards.
#[derive(Clone, Debug)]
pub struct TailCallPlan {
    pub store_arguments: EntryPoint,
    pub make_call: Symbol,
    pub dispatcher: EntryPoint,
    /// How to find the code of a [`Dispatch::Stub`].
    pub interface_method: Option<VirtualLookup>,
}
