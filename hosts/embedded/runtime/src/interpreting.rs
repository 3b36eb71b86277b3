//! The runtime as the interpreter sees it.

use std::cell::Cell;

use interpreter::{Activation, Arguments, ClauseKind, Exit, Label, Outcome, Results};
use jit::host::Helper;
use loader::{Method, RuntimeHelper};

use crate::arch::{self, Entered};
use crate::chain::{self, Kind, Link};
use crate::compiled::{Clause, Test};
use crate::faults::OrRaise;
use crate::object::Object;
use crate::system::Mapping;
use crate::{helpers, memory, runtime, signals, system, thread};

const SIDE_STACK_BYTES: usize = 32 << 20;

/// The words of [`Activation::link`] after the [`Link`] itself.
const LANDING: usize = 2;
const ACTIVATION: usize = 3;

pub(crate) struct Interpreter {
    thread: interpreter::Thread,
    _side_stack: Mapping,
}

fn interpreter() -> &'static interpreter::Thread {
    let start = || {
        let stack = Mapping::new(SIDE_STACK_BYTES)
            .unwrap_or_else(|_| system::die(&["Fatal error. There is no memory for a stack.\n"]));
        // SAFETY: the mapping lives as long as the interpreter's thread.
        let thread = unsafe {
            interpreter::Thread::new(stack.start..stack.start.add(stack.bytes), &runtime().world.is_stopping)
        };
        Interpreter { thread, _side_stack: stack }
    };
    &thread::current().interpreter.get_or_init(start).thread
}

/// # Safety
/// The record is of [`Kind::Interpreted`], and stays on the stack while the result is used.
pub(crate) unsafe fn activation_of(link: *const Link) -> &'static Activation {
    // SAFETY: `enter` wrote the word.
    unsafe { &*std::ptr::with_exposed_provenance(*link.cast::<usize>().add(ACTIVATION)) }
}

fn link_of(activation: &Activation) -> *const Link {
    activation.link.as_ptr().cast()
}

pub(crate) fn method_of(activation: &Activation) -> Method {
    // SAFETY: each method is translated with its handle as the owner.
    unsafe { Method::from_handle(activation.method().owner()) }
}

pub(crate) fn clauses(activation: &Activation) -> impl Iterator<Item = Clause> {
    activation.clauses().map(|clause| Clause {
        test: match clause.kind {
            ClauseKind::Catch { class_token } => Test::catch(method_of(activation), class_token),
            ClauseKind::Filter { start } => Test::Filter(start.0 as usize),
            ClauseKind::Finally | ClauseKind::Fault => Test::Cleanup,
        },
        handler: clause.handler.0 as usize,
        same_try: clause.same_try,
    })
}

/// Gives the code of a tail call, or zero.
///
/// # Safety
/// The call is one of this method.
pub(crate) unsafe fn run(method: &interpreter::Method, call: *mut Entered) -> usize {
    // SAFETY: the caller's promise. No borrow of the call lasts while the collector may change its saved registers.
    unsafe {
        let mut arguments = (*call).arguments(method.has_this(), method.has_return_buffer());
        let mut results = Results::default();
        match interpreter().run(&Services, method, &mut arguments, &mut results) {
            Exit::Returned => {
                (*call).set_results(&results);
                0
            }
            Exit::TailCall(code) => {
                (*call).set_arguments(&arguments);
                code
            }
        }
    }
}

/// # Safety
/// The label is from a clause of the activation, which is stopped on this thread.
pub(crate) unsafe fn run_filter(
    activation: &Activation,
    filter: usize,
    exception: Object,
    landing: &Cell<usize>,
) -> bool {
    extern "C" fn run(&(activation, filter, exception): &(&Activation, Label, Object)) -> usize {
        // SAFETY: the promise of the caller of `run_filter`.
        unsafe { interpreter().run_filter(&Services, activation, filter, exception.0) }.into()
    }
    let request = (activation, Label(filter as u32), exception);
    let request = std::ptr::from_ref(&request).expose_provenance();
    // SAFETY: `run` takes that argument.
    unsafe { arch::thru_call_funclet(request, run as *const () as usize, 0, landing.as_ptr()) != 0 }
}

/// # Safety
/// As for [`run_filter`].
pub(crate) unsafe fn run_cleanup(activation: &Activation, handler: usize) {
    // SAFETY: the caller's promise.
    unsafe { interpreter().run_cleanup(&Services, activation, Label(handler as u32)) };
}

/// # Safety
/// As for [`run_filter`].
pub(crate) unsafe fn run_catch(activation: &Activation, handler: usize, exception: Object) -> ! {
    // SAFETY: the caller's promise, by which the activation's call is still on the stack.
    unsafe {
        let resume = interpreter().run_catch(&Services, activation, Label(handler as u32), exception.0);
        thread::local().chain.set(link_of(activation));
        // Zero would mean that the call has returned.
        arch::thru_land(activation.link[LANDING].get(), resume.0 as usize + 1)
    }
}

/// Gives back the side stack of the activations that a jump has left behind.
///
/// # Safety
/// The chain has been cut back to where the thread goes on.
#[inline]
pub(crate) unsafe fn free_abandoned_frames() {
    if let Some(interpreter) = thread::current().interpreter.get() {
        // SAFETY: the caller's promise.
        unsafe {
            let newest = chain::records(thread::local().chain.get()).find(|(kind, _)| *kind == Kind::Interpreted);
            interpreter.thread.unwind_to(newest.map(|(_, link)| activation_of(link)));
        }
    }
}

struct Services;

impl interpreter::Runtime for Services {
    fn enter(&self, activation: &Activation) {
        let previous = thread::local().chain.get().expose_provenance();
        let words = [previous, Kind::Interpreted as usize, 0, std::ptr::from_ref(activation).expose_provenance()];
        activation.link.iter().zip(words).for_each(|(cell, word)| cell.set(word));
        thread::local().chain.set(link_of(activation));
    }

    fn leave(&self, activation: &Activation) {
        thread::local().chain.set(std::ptr::with_exposed_provenance(activation.link[0].get()));
    }

    unsafe fn call(&self, caller: &Activation, code: usize, arguments: &Arguments, results: &mut Results) -> Outcome {
        // SAFETY: the caller's promise.
        match unsafe { arch::call(code, arguments, results, caller.link[LANDING].as_ptr()) } {
            0 => Outcome::Returned,
            landed => Outcome::Resume(Label(landed as u32 - 1)),
        }
    }

    fn thrower(&self, fault: ir::Fault) -> usize {
        helpers::address(RuntimeHelper::Compiler(Helper::from(fault))).or_raise()
    }

    fn safepoint(&self, _: &Activation) {
        runtime().world.poll();
    }

    fn stack_overflow(&self) -> ! {
        system::die(&[signals::STACK_OVERFLOW])
    }

    unsafe fn store_reference(&self, location: *mut usize, reference: usize) {
        // SAFETY: the caller's promise.
        unsafe { memory::store(location.cast(), Object(reference)) };
    }

    unsafe fn copy_references(&self, to: *mut u8, from: *const u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { memory::move_references(to, from, bytes) };
    }
}
