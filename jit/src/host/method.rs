//! A method's signature and body.

use std::ops::Range;

use smallvec::SmallVec;

use super::{ClassInit, ContextHandle, ContextSource, IlType, Lookup, MethodHandle, Token};

/// Whose tokens are being resolved. The compiler hands back what [`MethodBody::scope`] gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub method: MethodHandle,
    /// Only the host interprets it.
    pub module: u64,
    pub context: ContextHandle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub convention: Convention,
    /// `this` comes before `parameters`. False for an explicit `this`, which is the first of them.
    pub has_this: bool,
    /// A hidden generic context follows `this` and the return buffer.
    pub has_context_argument: bool,
    pub parameters: SmallVec<[IlType; 4]>,
    /// `None` for `void`.
    pub result: Option<IlType>,
}

impl Signature {
    /// The number of arguments in the IL, with `this`.
    pub fn operand_count(&self) -> usize {
        usize::from(self.has_this) + self.parameters.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Managed,
    VarArgs,
    Unmanaged,
}

#[derive(Clone, Debug)]
pub struct MethodBody<'host> {
    pub scope: Scope,
    pub il: &'host [u8],
    /// The most values that the evaluation stack may hold: `.maxstack`.
    pub max_stack: u32,
    pub signature: Signature,
    /// The method belongs to a value type, so that `this` is a byref.
    pub this_is_byref: bool,
    pub locals: Vec<Local>,
    /// Locals and `localloc` memory start as zero.
    pub init_locals: bool,
    /// In the order of the metadata: inner to outer.
    pub clauses: Vec<EhClause>,
    /// `Some` in shared generic code.
    pub generic_context: Option<ContextSource>,
    /// The host must be able to find the context in the frame, even if the code makes no use of it.
    pub keep_context_alive: bool,
    /// What must run on entry to initialise the method's own class.
    pub class_init: Option<ClassInit>,
    /// `Some` for a synchronized method.
    pub monitor: Option<Monitor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub ty: IlType,
    pub pinned: bool,
}

/// Offsets are into the IL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EhClause {
    pub kind: EhClauseKind,
    pub protected: Range<u32>,
    pub handler: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EhClauseKind {
    /// The host tests for the class when it dispatches, and gets the token back in the compiled clause.
    Catch {
        class_token: Token,
    },
    /// A catch whose class needs a lookup at run time. It is compiled as a filter.
    GenericCatch {
        class: Lookup,
    },
    /// The filter runs from `start` to the start of the handler.
    Filter {
        start: u32,
    },
    Finally,
    Fault,
}

/// The object that a synchronized method locks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Monitor {
    This,
    /// The `System.Type` of this type handle.
    Type(Lookup),
}
