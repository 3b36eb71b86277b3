//! The collector, driven as a runtime would drive it.

mod behaviour;
mod model;
mod mutator;
