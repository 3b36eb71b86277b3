//! Exception flow: where a throw can lead, what is live there, and what each mode does with a handler-live local.
#![forbid(unsafe_code)]

mod definitions;
mod filters;
mod finallys;
mod flow;
mod homes;
mod liveness;
mod proxies;
mod regions;

pub use definitions::remove_unseen_definitions;
pub use filters::expose_filter_writes;
pub use finallys::clone_finallys;
pub use flow::ExceptionFlow;
pub use homes::{HomePlan, separate_try_entries};
pub use liveness::{Liveness, Tracked, Variables};
pub use proxies::insert_proxies;
pub use regions::remove_idle_handlers;

/// Where a local lives when a handler can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EhMode {
    /// In its home, for the whole method.
    Off,
    /// As a proxy in a register, with a store to its home after each definition, written out in the IR.
    Proxy,
    /// In a register, with each definition also stored to its home.
    Interval,
    /// In a register, and stored to its home only where a handler could see the difference.
    Lazy,
}
