//! Exception flow: where a throw can lead, what is live there, and what each mode does with a handler-live local.
#![forbid(unsafe_code)]

mod flow;
mod homes;
mod liveness;

pub use flow::ExceptionFlow;
pub use homes::{HomePlan, separate_try_entries};
pub use liveness::{Liveness, Tracked, Variables};

/// Where a local lives when a handler can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EhMode {
    /// In its home, for the whole method.
    Off,
    /// In a register, with each definition also stored to its home.
    Interval,
}
