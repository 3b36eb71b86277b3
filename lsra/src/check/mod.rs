//! Proves an allocation, with no logic from the allocator: our own rules first, and then `regalloc2`'s checker.

mod constraints;
mod second_opinion;
mod values;

use crate::{Allocation, Machine, Program};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("register allocation, instruction {inst}: {problem}")]
pub struct CheckError {
    /// 0 if only `regalloc2` objects, since it keeps the place of an error to itself.
    pub inst: u32,
    pub problem: String,
}

/// `program` is the one that [`allocate`](crate::allocate) has rewritten.
pub fn check(program: &Program, machine: &Machine, allocation: &Allocation) -> Result<(), CheckError> {
    constraints::prove(program, machine, allocation)?;
    values::prove(program, allocation)?;
    second_opinion::prove(program, allocation)
}
