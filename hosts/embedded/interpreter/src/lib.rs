//! An interpreter for the placed, unoptimised IR.
//!
//! [`Method::new`] translates a function once, to instructions over the numbered slots of a frame. Frames lie on the
//! side stack of a [`Thread`]. Every call leaves through the [`Runtime`], by the native convention, so interpreted and
//! compiled code cannot tell each other apart.
//!
//! An [`Activation`] is one run of a method's body, or of a funclet that dispatch has started. The runtime dispatches
//! exceptions: it reads [`Activation::clauses`], runs funclets with [`Thread::run_filter`], [`Thread::run_cleanup`] and
//! [`Thread::run_catch`], and then makes the pending [`Runtime::call`] return [`Outcome::Resume`]. It may jump over
//! any frame of this crate, as none holds anything that needs dropping.

mod activation;
mod code;
mod execute;
mod frame;
mod memory;
mod method;
mod registers;
mod runtime;
mod thread;
mod translate;

pub use activation::{Activation, Clause, ClauseKind, Label, Root};
pub use method::{FrameTooLarge, Method};
pub use registers::{Arguments, Results};
pub use runtime::{Outcome, Runtime};
pub use thread::{Exit, Thread};
