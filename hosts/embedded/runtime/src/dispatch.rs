//! Two-pass dispatch of exceptions. The first pass asks catches and filters, and the second runs the handlers.

use std::ops::ControlFlow;

use crate::chain::{self, Dispatch, Kind, Link, Phase};
use crate::compiled::{Clause, Test};
use crate::faults::{self, Fault};
use crate::object::Object;
use crate::trace::{Start, Tracer};
use crate::walk::{Frame, Step, Walk};
use crate::{Runtime, arch, interpreting, runtime, system, thread};

pub(crate) extern "C" fn throw(exception: Object) -> ! {
    if exception.is_null() {
        faults::raise(Fault::NullReference, "");
    }
    dispatch(exception, Start::Fresh)
}

/// The instruction lies directly in a catch, so that is the newest one running.
pub(crate) extern "C" fn rethrow() -> ! {
    // SAFETY: it is this thread's chain, and each kind tells its record's type.
    let running = unsafe {
        let records = chain::records(thread::local().chain.get()).filter(|(kind, _)| *kind == Kind::Dispatch);
        records.map(|(_, link)| Link::data::<Dispatch>(link)).find(|it| matches!(it.phase.get(), Phase::Catch(_)))
    };
    dispatch(running.expect("the importer allows `rethrow` only in a catch").exception.get(), Start::Rethrown)
}

pub(crate) extern "C" fn throw_keeping_trace(exception: Object) -> ! {
    dispatch(exception, Start::Resumed)
}

/// Where the first pass ended.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Target {
    depth: usize,
    clause: usize,
}

fn dispatch(exception: Object, start: Start) -> ! {
    let runtime = runtime();
    let thrower = thread::local().chain.get();
    chain::dispatching(exception, |dispatch| {
        let target = search(runtime, dispatch, thrower, start);
        unwind(runtime, dispatch, thrower, target)
    })
}

/// `None` if the exception is to end a filter, or the process.
fn search(runtime: &Runtime, dispatch: &Dispatch, thrower: *const Link, start: Start) -> Option<Target> {
    let mut traced = &dispatch.exception;
    if !is_instance(traced.get(), runtime.core().exception) {
        dispatch.wrapper.set(faults::wrap(traced.get()));
        traced = &dispatch.wrapper;
    }
    let mut tracer = Tracer::new(runtime, traced, start);
    // SAFETY: whatever runs meanwhile, runs above the thrower.
    let mut walk = unsafe { Walk::new(thrower) };
    for depth in 0.. {
        let frame = match walk.advance(&runtime.code) {
            Step::Frame(frame) => frame,
            Step::Filter(_) => break,
            Step::End => {
                tracer.flush();
                faults::report_unhandled(traced.get());
                break;
            }
        };
        tracer.add(frame, &walk);
        let found = each_clause(frame, &walk, |number, clause| {
            let accepts = match clause.test {
                Test::Class(class) => is_instance(dispatch.seen_by(frame), class),
                Test::Filter(filter) => {
                    tracer.flush();
                    run_filter(dispatch, frame, &walk, filter)
                }
                Test::Cleanup => false,
            };
            if accepts { ControlFlow::Break(number) } else { ControlFlow::Continue(()) }
        });
        if let ControlFlow::Break(clause) = found {
            tracer.flush();
            return Some(Target { depth, clause });
        }
    }
    tracer.flush();
    None
}

#[inline]
fn is_instance(object: Object, class: loader::Class) -> bool {
    let mut ancestors = std::iter::successors(Some(object.class()), |class| class.parent().ok().flatten());
    ancestors.any(|ancestor| ancestor == class) || object.class().can_cast_to(class).unwrap_or(false)
}

fn unwind(runtime: &Runtime, dispatch: &Dispatch, thrower: *const Link, target: Option<Target>) -> ! {
    // SAFETY: as in the first pass.
    let mut walk = unsafe { Walk::new(thrower) };
    for depth in 0.. {
        let frame = match walk.advance(&runtime.code) {
            Step::Frame(frame) => frame,
            Step::Filter(outer) => {
                thread::local().chain.set(outer.link());
                // SAFETY: the filter's call is still on the stack, and nothing above it needs dropping.
                unsafe { arch::thru_land(outer.landing.get(), 0) }
            }
            Step::End => break,
        };
        let _ = each_clause(frame, &walk, |number, clause| {
            let is_target = target == Some(Target { depth, clause: number });
            if is_target || matches!(clause.test, Test::Cleanup) {
                let mut owner = walk;
                (owner.has_funclet, owner.left_clause) = (true, Some(number));
                if is_target {
                    run_catch(dispatch, frame, &owner, clause.handler);
                }
                run_cleanup(dispatch, frame, &owner, clause.handler);
            }
            ControlFlow::<()>::Continue(())
        });
    }
    // As in .NET 10, the finallys have run although nothing catches the exception.
    runtime.finish();
    system::die(&[])
}

/// The clauses that can still get an exception at the frame's position, from the inside out.
#[inline]
fn each_clause<T>(frame: Frame, walk: &Walk, mut visit: impl FnMut(usize, Clause) -> ControlFlow<T>) -> ControlFlow<T> {
    let mut left = walk.left_clause;
    let mut visit = |number: usize, clause: Clause| {
        // A throw from a handler skips that handler's siblings.
        if left.is_some_and(|left| number <= left || clause.same_try) {
            return ControlFlow::Continue(());
        }
        left = None;
        visit(number, clause)
    };
    match frame {
        Frame::Compiled { part, .. } => {
            let address = walk.instruction();
            let mut covering =
                part.clauses.iter().enumerate().filter(|(_, (protected, _))| protected.contains(&address));
            covering.try_for_each(|(number, &(_, clause))| visit(number, clause))
        }
        Frame::Interpreted(activation) => {
            interpreting::clauses(activation).enumerate().try_for_each(|(number, clause)| visit(number, clause))
        }
    }
}

/// # Safety
/// `code` is a funclet of the compiled frame that the walk is at.
#[inline]
unsafe fn call_funclet(dispatch: &Dispatch, walk: &Walk, code: usize, exception: Object) -> usize {
    // SAFETY: the caller's promise.
    unsafe { arch::thru_call_funclet(exception.0, code, walk.registers.frame(), dispatch.landing.as_ptr()) }
}

fn run_filter(dispatch: &Dispatch, frame: Frame, walk: &Walk, filter: usize) -> bool {
    let seen = dispatch.seen_by(frame);
    dispatch.phase.set(Phase::Filter);
    // SAFETY: the filter is from a clause of this frame.
    let accepts = unsafe {
        match frame {
            Frame::Compiled { .. } => call_funclet(dispatch, walk, filter, seen) as u32 == 1,
            Frame::Interpreted(activation) => interpreting::run_filter(activation, filter, seen, &dispatch.landing),
        }
    };
    dispatch.phase.set(Phase::Search);
    // SAFETY: the filter has ended, by a return or by a jump.
    unsafe { interpreting::free_abandoned_frames() };
    accepts
}

#[inline]
fn run_cleanup(dispatch: &Dispatch, frame: Frame, owner: &Walk, handler: usize) {
    dispatch.phase.set(Phase::Cleanup(owner));
    // SAFETY: the handler is from a clause of this frame.
    unsafe {
        match frame {
            Frame::Compiled { .. } => _ = call_funclet(dispatch, owner, handler, Object::NULL),
            Frame::Interpreted(activation) => interpreting::run_cleanup(activation, handler),
        }
    }
}

#[inline]
fn run_catch(dispatch: &Dispatch, frame: Frame, owner: &Walk, handler: usize) -> ! {
    dispatch.phase.set(Phase::Catch(owner));
    let seen = dispatch.seen_by(frame);
    // SAFETY: the handler is from a clause of this frame, and nothing above the frame needs dropping.
    unsafe {
        match frame {
            Frame::Compiled { method, .. } => {
                let code = call_funclet(dispatch, owner, handler, seen);
                thread::local().chain.set(owner.older);
                interpreting::free_abandoned_frames();
                owner.registers.resume(method.landing(owner.registers.pc).unwrap_or(code))
            }
            Frame::Interpreted(activation) => interpreting::run_catch(activation, handler, seen),
        }
    }
}
