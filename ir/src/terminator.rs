//! The ways in which a block ends.

use smallvec::SmallVec;

use crate::{Arg, Block, Call, Cond, Region, Value};

/// A comparison of two values of one type. `i64`, `ref` and `byref` may be mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub cond: Cond,
    pub left: Value,
    pub right: Value,
}

impl Test {
    pub fn new(cond: Cond, left: Value, right: Value) -> Self {
        Self { cond, left, right }
    }

    #[must_use]
    pub fn swapped(self) -> Self {
        Self { cond: self.cond.swapped(), left: self.right, right: self.left }
    }
}

/// `Jump`, `Branch` and `Switch` stay within one funclet, and may enter and leave its trys freely: a try is just the
/// set of blocks that its handlers protect.
#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Jump(Block),
    Branch {
        test: Test,
        then: Block,
        otherwise: Block,
    },
    /// On an unsigned `i32`.
    Switch {
        value: Value,
        cases: Vec<Block>,
        default: Block,
    },
    /// Nothing or one value, until the placed form gives one for each register. A small integer is already widened.
    Return(SmallVec<[Arg; 2]>),
    /// Returns what the call returns. It lies outside every try, and passes no address of this frame. It has no
    /// `struct_result`: the callee's result type is the function's.
    TailCall(Box<Call>),
    /// After a call that never returns.
    Unreachable,
    /// Runs the finally of `of`, a try, then goes on at `then`. Both this block and `then` lie outside that try and
    /// directly in the region around it. `then` has no other predecessor.
    CallFinally {
        of: Region,
        then: Block,
    },
    /// Ends a finally or a fault. Its block lies directly in the handler's region.
    EndFinally,
    /// Ends a filter with an `i32`, 1 to accept. Its block lies directly in the filter's region.
    EndFilter(Value),
    /// Ends a catch or a filter's handler. Its block lies directly in the handler's region. `resume` lies directly in the
    /// region around that, and has no other predecessor.
    EndCatch {
        resume: Block,
    },
}

impl Terminator {
    /// The successors that it names, with repeats.
    pub fn for_each_successor(&self, mut visit: impl FnMut(Block)) {
        match self {
            Self::Jump(next) | Self::CallFinally { then: next, .. } | Self::EndCatch { resume: next } => visit(*next),
            Self::Branch { then, otherwise, .. } => [*then, *otherwise].into_iter().for_each(visit),
            Self::Switch { cases, default, .. } => cases.iter().chain([default]).copied().for_each(visit),
            Self::Return(_) | Self::TailCall(_) | Self::Unreachable | Self::EndFinally | Self::EndFilter(_) => {}
        }
    }

    pub fn for_each_successor_mut(&mut self, mut visit: impl FnMut(&mut Block)) {
        match self {
            Self::Jump(next) | Self::CallFinally { then: next, .. } | Self::EndCatch { resume: next } => visit(next),
            Self::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(visit),
            Self::Switch { cases, default, .. } => cases.iter_mut().chain([default]).for_each(visit),
            Self::Return(_) | Self::TailCall(_) | Self::Unreachable | Self::EndFinally | Self::EndFilter(_) => {}
        }
    }

    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Branch { test, .. } => [test.left, test.right].into_iter().for_each(visit),
            Self::Switch { value, .. } | Self::EndFilter(value) => visit(*value),
            Self::Return(results) => results.iter().for_each(|result| visit(result.value())),
            Self::TailCall(call) => call.for_each_use(visit),
            Self::Jump(_) | Self::Unreachable | Self::CallFinally { .. } | Self::EndFinally | Self::EndCatch { .. } => {
            }
        }
    }

    pub fn for_each_use_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        match self {
            Self::Branch { test, .. } => [&mut test.left, &mut test.right].into_iter().for_each(visit),
            Self::Switch { value, .. } | Self::EndFilter(value) => visit(value),
            Self::Return(results) => results.iter_mut().for_each(|result| visit(result.value_mut())),
            Self::TailCall(call) => call.for_each_use_mut(visit),
            Self::Jump(_) | Self::Unreachable | Self::CallFinally { .. } | Self::EndFinally | Self::EndCatch { .. } => {
            }
        }
    }

    /// Whether control passes between funclets, so that nothing stays in a register.
    pub fn leaves_funclet(&self) -> bool {
        matches!(self, Self::CallFinally { .. } | Self::EndFinally | Self::EndFilter(_) | Self::EndCatch { .. })
    }

    /// Whether the handlers around the block can run next: dispatch goes on after a filter, a finally or a fault.
    pub fn resumes_dispatch(&self) -> bool {
        matches!(self, Self::EndFinally | Self::EndFilter(_))
    }
}
