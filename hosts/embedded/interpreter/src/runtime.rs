//! What the interpreter asks of the runtime.

use ir::Fault;

use crate::{Activation, Arguments, Label, Results};

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned,
    /// It threw, a catch of the calling activation has run, and [`crate::Thread::run_catch`] gave this.
    Resume(Label),
}

/// The runtime, as one thread sees it. The collector may run only during [`Self::call`] and [`Self::safepoint`], and
/// then visits the [`Activation::roots`] of each activation that has been entered and not left.
pub trait Runtime {
    /// The activation keeps its address until it is left.
    fn enter(&self, activation: &Activation);

    /// Not called for an activation that the runtime jumps over.
    fn leave(&self, activation: &Activation);

    /// Calls native code. References among the arguments are the callee's to report, and those among the results
    /// must not move before this returns.
    ///
    /// # Safety
    /// `code` takes these arguments.
    unsafe fn call(&self, caller: &Activation, code: usize, arguments: &Arguments, results: &mut Results) -> Outcome;

    /// The code of the helper that throws for a failed check. It is then run by [`Self::call`], with no arguments.
    fn thrower(&self, fault: Fault) -> usize;

    /// The thread's stop flag was seen set.
    fn safepoint(&self, activation: &Activation);

    /// The side stack is full.
    fn stack_overflow(&self) -> !;

    /// The write barrier, for a location in or outside the heap. It does the store too.
    ///
    /// # Safety
    /// The location can be written.
    unsafe fn store_reference(&self, location: *mut usize, reference: usize);

    /// Copies whole words, some of them references, with the barrier. The two ranges may be the same.
    ///
    /// # Safety
    /// Both ranges are valid and aligned.
    unsafe fn copy_references(&self, to: *mut u8, from: *const u8, bytes: usize);
}
