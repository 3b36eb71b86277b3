//! The optimiser. Passes that copy or reshape blocks come before SSA form, where they need repair nothing.
//!
//! No pass moves a throw point, an effect or a `define`, so handlers see what they would have seen without it. What a
//! loop cannot hoist for that reason, peeling makes redundant.

mod checks;
mod dead_code;
mod division;
mod flow;
mod hoisting;
mod loops;
mod memory;
mod numbering;
mod promotion;
mod ranges;
mod rules;
mod selects;
mod slot_addresses;
mod steps;
mod threading;
mod unrolling;

pub(crate) use checks::remove_checks;
pub(crate) use dead_code::remove_dead_code;
pub(crate) use division::reduce_divisions;
pub(crate) use flow::simplify_flow;
pub(crate) use hoisting::hoist_invariants;
pub(crate) use loops::invert_and_peel_loops;
pub(crate) use numbering::number_values;
pub(crate) use promotion::promote_structs;
pub(crate) use selects::convert_ifs;
pub(crate) use steps::separate_steps;
pub(crate) use threading::thread_jumps;
pub(crate) use unrolling::unroll_loops;
