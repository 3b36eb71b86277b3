//! The x86-64 target.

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

use crate::abi::{Convention, SysV};
use crate::backend::frame::Growth;
use crate::backend::{CallShape, Isa, Registers};
use crate::output::InstructionSet;

pub(crate) struct X64;

impl Isa for X64 {
    type Own = inst::Own;
    type Condition = forms::Condition;

    const INSTRUCTION_SET: InstructionSet = InstructionSet::X64;
    const CONVENTION: &'static dyn Convention = &SysV;
    const REGISTERS: Registers = registers::REGISTERS;
    const FRAME: Growth = Growth::Down;

    fn argument_register(place: Place, shape: CallShape) -> Option<PReg> {
        registers::argument(place, shape)
    }
}
