//! A thread's side stack, and the ways to start an activation on it.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use crate::execute::{self, End};
use crate::{Activation, Arguments, Label, Method, Results, Runtime};

/// How a method's body ended. No safepoint may come before the runtime has passed the registers on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The results are set.
    Returned,
    /// The frame is gone, and the runtime is to jump to this code. The arguments now are those of that call, and its
    /// stack arguments have been written over the method's own.
    TailCall(usize),
}

/// The interpreter's state for one thread.
pub struct Thread {
    base: *mut u8,
    pub(crate) top: Cell<*mut u8>,
    end: *mut u8,
    pub(crate) stop: &'static AtomicBool,
}

impl Thread {
    /// `stop` is polled on entry to a method, on each back edge, and where a catch resumes.
    ///
    /// # Safety
    /// `side_stack` is aligned to 16 bytes, and is this thread's to write for as long as it lives. It need not be zeroed.
    pub unsafe fn new(side_stack: Range<*mut u8>, stop: &'static AtomicBool) -> Self {
        Self { base: side_stack.start, top: Cell::new(side_stack.start), end: side_stack.end, stop }
    }

    /// Runs a method's body in a new frame. The arguments reach the frame before any safepoint.
    ///
    /// # Safety
    /// The arguments fit the method's signature, and its code is sound.
    pub unsafe fn run(
        &self,
        runtime: &dyn Runtime,
        method: &Method,
        arguments: &mut Arguments,
        results: &mut Results,
    ) -> Exit {
        let top = self.top.get();
        let frame = self.reserve(runtime, method.frame.bytes as usize);
        // SAFETY: the frame has just been reserved, and the caller answers for the rest.
        let end = unsafe {
            method.frame.prepare(frame);
            self.activate(runtime, method, frame, Label::BODY, arguments, results)
        };
        self.top.set(top);
        match end {
            End::TailCall(code) => Exit::TailCall(code),
            _ => Exit::Returned,
        }
    }

    /// Runs a filter, and gives whether it accepts the exception.
    ///
    /// # Safety
    /// `of` is stopped in a call on this thread, and the label is from one of its clauses, of the kind that fits.
    pub unsafe fn run_filter(&self, runtime: &dyn Runtime, of: &Activation, filter: Label, exception: usize) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.run_funclet(runtime, of, filter, exception) == End::Filter(true) }
    }

    /// Runs a finally or a fault.
    ///
    /// # Safety
    /// As for [`Self::run_filter`].
    pub unsafe fn run_cleanup(&self, runtime: &dyn Runtime, of: &Activation, handler: Label) {
        // SAFETY: the caller's promise.
        unsafe { self.run_funclet(runtime, of, handler, 0) };
    }

    /// Runs a catch or a filter's handler, and gives what the pending call of `of` is to resume at.
    ///
    /// # Safety
    /// As for [`Self::run_filter`].
    pub unsafe fn run_catch(&self, runtime: &dyn Runtime, of: &Activation, handler: Label, exception: usize) -> Label {
        // SAFETY: the caller's promise.
        match unsafe { self.run_funclet(runtime, of, handler, exception) } {
            End::Catch(resume) => resume,
            end => unreachable!("a catch ended with {end:?}"),
        }
    }

    /// Frees the side stack of the activations that a jump abandons. `innermost` is the last one that survives. The
    /// runtime calls this when it resumes anywhere but in an activation, which does so itself.
    ///
    /// # Safety
    /// No activation that started after `innermost` is used again.
    pub unsafe fn unwind_to(&self, innermost: Option<&Activation>) {
        self.top.set(innermost.map_or(self.base, |activation| activation.top.get()));
    }

    unsafe fn run_funclet(&self, runtime: &dyn Runtime, of: &Activation, entry: Label, exception: usize) -> End {
        let top = self.top.get();
        let mut arguments = Arguments::EMPTY;
        arguments.integers[0] = exception as u64;
        // SAFETY: the frame lives as long as `of`.
        let end =
            unsafe { self.activate(runtime, of.method(), of.frame, entry, &mut arguments, &mut Results::default()) };
        self.top.set(top);
        end
    }

    #[inline]
    unsafe fn activate(
        &self,
        runtime: &dyn Runtime,
        method: &Method,
        frame: *mut u8,
        entry: Label,
        arguments: &mut Arguments,
        results: &mut Results,
    ) -> End {
        let flow = self.reserve(runtime, method.flow_bytes as usize);
        let activation = Activation::new(method, frame, entry, flow.cast(), self.top.get());
        runtime.enter(&activation);
        // SAFETY: the frame is prepared, and the callers answer for the arguments.
        let end = unsafe { execute::run(self, runtime, &activation, arguments, results) };
        runtime.leave(&activation);
        end
    }

    /// `bytes` is a multiple of 16.
    #[inline]
    pub(crate) fn reserve(&self, runtime: &dyn Runtime, bytes: usize) -> *mut u8 {
        let start = self.top.get();
        if bytes > self.end.addr() - start.addr() {
            runtime.stack_overflow();
        }
        self.top.set(start.wrapping_add(bytes));
        start
    }
}
