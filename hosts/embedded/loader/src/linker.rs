//! What the loader needs from a runtime: addresses for code to hold.

use std::sync::atomic::AtomicUsize;

use jit::host::{Allocation, EntryPoint, Helper, Lookup};

use crate::{Class, Loader, Method, Result};

/// Any thread may call these at any time. Only [`Self::helper`] and [`Self::allocation`] may load anything.
pub trait Linker: Send + Sync {
    /// The first value of the method's cell, and its function pointer for ever. It is asked once for each method.
    fn method_thunk(&self, method: Method) -> usize;

    /// The first value of this slot in every vtable: code that asks [`Class::method_in_slot`] of the class of `this`.
    fn vtable_thunk(&self, slot: u32) -> usize;

    /// The first [`DispatchCell::code`].
    fn interface_thunk(&self) -> usize;

    fn helper(&self, loader: &'static Loader, helper: RuntimeHelper) -> Result<HelperCode>;

    /// Whether no code will run.
    fn is_inert(&self) -> bool {
        false
    }

    /// The method's code, if that will never change, so that calls need not go through its cell.
    fn final_code(&self, _method: Method) -> Option<usize> {
        None
    }

    /// How to make an object or a vector whose type handle is `handle`. `class` may be shared, but its
    /// [`Class::shape`] is right. `helper` is [`RuntimeHelper::NewObject`] or [`RuntimeHelper::NewArray`]. A runtime
    /// may answer [`Allocation::Bump`] in every tier, since the IR for the interpreter only calls the helper.
    fn allocation(&self, _class: Class, handle: Lookup, helper: EntryPoint) -> Allocation {
        Allocation::Helper { entry: helper, class: handle }
    }

    /// The references at these offsets from a new block of statics are roots from now on.
    fn add_roots(&self, block: usize, offsets: &[u32]);

    /// Whether the address lies within 2 GiB of all compiled code.
    fn is_near(&self, _address: usize) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub enum HelperCode {
    Address(usize),
    /// A static method that is not generic.
    Method(Method),
}

/// A "type" is a type handle, which [`Class::from_handle`] takes, and a "method" is a [`Method::handle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuntimeHelper {
    Compiler(Helper),
    /// `(type) -> object`, zeroed. For a value type it is a box.
    NewObject,
    /// `(vector type, native length) -> array`.
    NewArray,
    /// `(array type, i32 count, address of that many i32) -> array`. There is one length for each dimension, or twice
    /// as many values: a lower bound and then a length. The type is never a vector.
    NewMultiDimensionalArray,
    /// `(type, object or null) -> object or null`. The type is never a `Nullable<T>`.
    IsInstance(CastTarget),
    /// The same, but it throws for an object that is no instance.
    Cast(CastTarget),
    /// `(value type, object) -> byref`. It throws unless the box holds that type, or one of the same primitive kind.
    Unbox,
    /// `(nullable type, address of the value) -> object or null`.
    BoxNullable,
    /// `(address of the result, nullable type, object or null)`.
    UnboxNullable,
    /// `(type)`. Runs its [`Class::static_constructor`] unless that has run, or is running on this thread.
    InitializeClass,
    /// `(address of a` [`crate::ThreadStatics`]`) -> byref`: this thread's block. It initialises no class.
    ThreadStaticBase,
    /// `(context, signature) -> value`: [`Loader::fill_dictionary`].
    FillDictionary,
    /// `(object, unused, method) -> code`: the [`Method::function_pointer`] of [`Class::resolve_virtual`].
    VirtualFunctionPointer,
    /// `(delegate type, function pointer) -> code`: [`Class::bind_delegate`].
    BindDelegate,
    /// `()`. Throws `ArgumentException`: a delegate to an instance method has a null target.
    ThrowNullDelegateTarget,
    /// `()`.
    ThrowArrayTypeMismatch,
    /// `(handle) -> handle`, as a reference. The handle of a field or method token is its stub object already.
    HandleObject,
    /// The stub of a `calli` to native code, which gets that code and an unused word in the two hidden registers.
    NativeCall,
}

/// What is known about the type that a cast names. A runtime may use one helper for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastTarget {
    /// An instance has the type among its class and that class's parents.
    Class,
    /// An instance has the type among its class's interfaces, unless it is an array.
    Interface,
    Any,
}

/// One call site of an interface method. The call goes through `code`, with the cell's address in a register.
#[repr(C)]
#[derive(Debug)]
pub struct DispatchCell {
    pub code: AtomicUsize,
    /// The runtime's own. It starts as zero.
    pub cache: AtomicUsize,
    /// What to give to [`Class::resolve_virtual`].
    pub method: Method,
}

/// Makes up addresses, for code that is compiled and never run.
#[derive(Debug)]
pub struct InertLinker;

impl InertLinker {
    const CODE: usize = 0x7000_0000;
}

impl Linker for InertLinker {
    fn method_thunk(&self, method: Method) -> usize {
        method.handle()
    }

    fn vtable_thunk(&self, _slot: u32) -> usize {
        Self::CODE
    }

    fn interface_thunk(&self) -> usize {
        Self::CODE
    }

    fn helper(&self, _loader: &'static Loader, helper: RuntimeHelper) -> Result<HelperCode> {
        use std::hash::BuildHasher;
        // The optimiser tells helpers apart by their addresses.
        Ok(HelperCode::Address(Self::CODE + (rustc_hash::FxBuildHasher.hash_one(helper) >> 36) as usize))
    }

    fn is_inert(&self) -> bool {
        true
    }

    fn add_roots(&self, _block: usize, _offsets: &[u32]) {}

    fn is_near(&self, _address: usize) -> bool {
        true
    }
}
