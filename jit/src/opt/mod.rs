//! The optimiser.

mod dead_code;

pub(crate) use dead_code::remove_dead_code;
