//! The registers, and their roles in the System V convention.

use ir::Place;
use lsra::{PReg, RegSet};

use crate::backend::{CallShape, Registers};

pub(super) const RAX: PReg = PReg::integer(0);
pub(super) const RCX: PReg = PReg::integer(1);
pub(super) const RDX: PReg = PReg::integer(2);
pub(super) const RBX: PReg = PReg::integer(3);
pub(super) const RSP: PReg = PReg::integer(4);
pub(super) const RBP: PReg = PReg::integer(5);
pub(super) const RSI: PReg = PReg::integer(6);
pub(super) const RDI: PReg = PReg::integer(7);
pub(super) const R8: PReg = PReg::integer(8);
pub(super) const R9: PReg = PReg::integer(9);
pub(super) const R10: PReg = PReg::integer(10);
pub(super) const R11: PReg = PReg::integer(11);
const R12: PReg = PReg::integer(12);
const R13: PReg = PReg::integer(13);
const R14: PReg = PReg::integer(14);
const R15: PReg = PReg::integer(15);

/// Never allocated: block moves and swaps use it.
pub(super) const FLOAT_SCRATCH: PReg = PReg::float(15);

const ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];

const INTEGERS: [PReg; 14] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, R12, R13];
const ORDER: [PReg; 29] = {
    let (mut order, mut index) = ([RAX; 29], 0);
    while index < order.len() {
        order[index] =
            if index < INTEGERS.len() { INTEGERS[index] } else { PReg::float((index - INTEGERS.len()) as u8) };
        index += 1;
    }
    order
};
const FEW: [PReg; 8] = [RAX, RCX, RDX, RSI, RBX, PReg::float(0), PReg::float(1), PReg::float(2)];

pub(super) const REGISTERS: Registers = Registers {
    order: &ORDER,
    few: &FEW,
    callee_saved: RegSet::of(&[RBX, R12, R13, R14, R15]),
    frame: RBP,
    stack: RSP,
    integer_results: [RAX, RDX],
    exception_object: RDI,
    call_target: RAX,
    dispatch_cell: R11,
    switch_clobbers: RegSet::of(&[R10, R11]),
};

/// A return buffer takes the register after `this`.
pub(super) fn argument(place: Place, shape: CallShape) -> Option<PReg> {
    let buffer = usize::from(shape.has_this);
    match place {
        Place::ReturnBuffer => Some(ARGUMENTS[buffer]),
        Place::Integer(number) => {
            Some(ARGUMENTS[number as usize + usize::from(shape.has_buffer && number as usize >= buffer)])
        }
        Place::Float(number) => Some(PReg::float(number)),
        Place::Hidden(number) => Some([R10, R11][number as usize]),
        Place::Stack(_) => None,
    }
}
