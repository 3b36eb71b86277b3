//! The AArch64 target. It needs nothing beyond ARMv8.0.

mod assembler;
mod emit;
mod forms;
mod frame;
mod inst;
mod operations;
mod registers;
mod select;
#[cfg(test)]
mod tests;

use ir::Place;
use lsra::PReg;

use crate::abi::{Aapcs64, Convention};
use crate::backend::frame::Growth;
use crate::backend::{CallShape, Isa, Registers};
use crate::output::InstructionSet;

pub(crate) struct A64;

impl Isa for A64 {
    type Own = inst::Own;
    type Condition = inst::Condition;

    const INSTRUCTION_SET: InstructionSet = InstructionSet::A64;
    const CONVENTION: &'static dyn Convention = &Aapcs64;
    const REGISTERS: Registers = registers::REGISTERS;
    /// A load reaches 32 KiB above its base, and only 256 bytes below.
    const FRAME: Growth = Growth::Up;

    fn argument_register(place: Place, _: CallShape) -> Option<PReg> {
        registers::argument(place)
    }
}
