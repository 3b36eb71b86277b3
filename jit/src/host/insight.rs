//! What a host may know that makes code faster: callees' bodies, objects' classes and profiles.

use super::{CallPlan, ClassHandle, MethodHandle, Symbol};

/// A callee that the host allows to be inlined. It is cheaper to get than the whole body.
#[derive(Clone, Copy, Debug)]
pub struct InlineCandidate<'host> {
    pub il: &'host [u8],
    /// It is marked `AggressiveInlining`.
    pub is_aggressive: bool,
}

/// Why a candidate stays a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotInlined {
    NeverReturns,
    TooLarge,
    TooDeep,
    Recursive,
    OverBudget,
    NeedsOwnFrame,
    HandlersInFilter,
    PinsInTry,
    ImportFailed,
}

impl NotInlined {
    pub fn label(self) -> &'static str {
        match self {
            Self::NeverReturns => "it never returns",
            Self::TooLarge => "too large for its call site",
            Self::TooDeep => "nested too deeply",
            Self::Recursive => "recursive",
            Self::OverBudget => "the caller's budget is spent",
            Self::NeedsOwnFrame => "it needs a frame of its own",
            Self::HandlersInFilter => "it has handlers, and the call is in a filter",
            Self::PinsInTry => "it pins an object, and the call is in a try",
            Self::ImportFailed => "its body could not be imported",
        }
    }
}

/// The class of a reference, unless that is null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownClass {
    pub class: ClassHandle,
    /// Otherwise the object may be of any class that can be cast to this one.
    pub is_exact: bool,
}

impl KnownClass {
    pub fn exactly(class: ClassHandle) -> Self {
        Self { class, is_exact: true }
    }

    pub fn declared(class: ClassHandle) -> Self {
        Self { class, is_exact: false }
    }
}

/// An argument or a local, by its number in the IL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Argument(u16),
    Local(u16),
}

/// The direct call that a virtual one comes to.
#[derive(Clone, Debug)]
pub struct Override<'host> {
    pub plan: CallPlan<'host>,
    /// The method belongs to a value type, and its `this` is the address of the value in the box.
    pub is_unboxed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparer {
    /// `EqualityComparer<T>`.
    Equality,
    /// `Comparer<T>`.
    Order,
}

/// What earlier runs of a method did. Offsets are into its IL.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// They may be few: the compiler infers the others from the flow into and out of each block.
    pub counts: Vec<FlowCount>,
    pub classes: Vec<LikelyClass>,
    pub delegates: Vec<LikelyMethod>,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowCount {
    /// The start of a block.
    pub from: u32,
    /// The start of its successor, or `None` to count the block itself.
    pub to: Option<u32>,
    pub count: u64,
}

/// The most frequent class of the object at a virtual call or a cast.
#[derive(Clone, Debug)]
pub struct LikelyClass {
    /// That of the opcode, past any prefix.
    pub offset: u32,
    pub class: ClassHandle,
    pub handle: Symbol,
    pub percent: u32,
}

/// The most frequent target of the delegates at a call of `Invoke`.
#[derive(Clone, Copy, Debug)]
pub struct LikelyMethod {
    pub offset: u32,
    pub method: MethodHandle,
    pub percent: u32,
}

/// A delegate whose code is `code` makes this direct call on its target object.
#[derive(Clone, Debug)]
pub struct DelegateTarget<'host> {
    pub plan: CallPlan<'host>,
    pub code: Symbol,
}
