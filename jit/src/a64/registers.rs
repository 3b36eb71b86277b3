//! The registers, and their roles in AAPCS64. `x18` is the platform's, and is never used.

use ir::Place;
use lsra::{PReg, RegSet};

use crate::backend::Registers;

const fn x(number: u8) -> PReg {
    PReg::integer(number)
}

const fn d(number: u8) -> PReg {
    PReg::float(number)
}

/// Never allocated. Offsets and call targets are made in the first, and values that are only stored in the second.
pub(super) const X16: PReg = x(16);
pub(super) const X17: PReg = x(17);
pub(super) const FP: PReg = x(29);
pub(super) const LR: PReg = x(30);
/// The instruction decides which of the two the number means.
pub(super) const SP: PReg = x(31);
pub(super) const ZR: PReg = x(31);
/// Never allocated: block moves and swaps use them.
pub(super) const FLOAT_SCRATCH: [PReg; 2] = [d(30), d(31)];

#[rustfmt::skip]
const ORDER: [PReg; 56] = [
    x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7), x(8), x(9), x(10), x(11), x(12), x(13), x(14), x(15),
    x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(27), x(28),
    d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7),
    d(16), d(17), d(18), d(19), d(20), d(21), d(22), d(23), d(24), d(25), d(26), d(27), d(28), d(29),
    d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15),
];

#[rustfmt::skip]
const CALLEE_SAVED: RegSet = RegSet::of(&[
    x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(27), x(28),
    d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15),
]);

pub(super) const REGISTERS: Registers = Registers {
    order: &ORDER,
    few: &[x(0), x(1), x(2), x(3), x(19), d(0), d(1), d(8)],
    callee_saved: CALLEE_SAVED,
    frame: FP,
    stack: SP,
    integer_results: [x(0), x(1)],
    exception_object: x(0),
    call_target: x(9),
    dispatch_cell: x(11),
    switch_clobbers: RegSet::NONE,
};

pub(super) fn argument(place: Place) -> Option<PReg> {
    match place {
        Place::Integer(number) => Some(x(number)),
        Place::Float(number) => Some(d(number)),
        Place::ReturnBuffer => Some(x(8)),
        Place::Hidden(number) => Some([x(12), x(11)][number as usize]),
        Place::Stack(_) => None,
    }
}
