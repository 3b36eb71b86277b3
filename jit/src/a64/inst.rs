//! The instructions of AArch64, before allocation.

use ir::AtomicOp;

use super::forms::{Flags, Word};
use crate::backend::inst;

pub(super) type Inst = inst::Inst<Own, Condition>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Own {
    /// One word, which lacks only its operands. Each goes into the field that starts at its bit.
    Plain { word: Word, fields: [u8; 4] },
    /// An acquiring load or a releasing store of operand 0, at operand 1.
    Ordered(Word),
    /// Operand 0 becomes what was at operand 1. Operand 2 is the value.
    Atomic { op: AtomicOp, wide: bool },
    /// Likewise, and operand 3 is what is expected.
    CompareExchange { wide: bool },
}

/// All but the first name an operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    Flags(Flags),
    Zero { operand: u8, wide: bool, holds: bool },
    BitClear { operand: u8, bit: u8, holds: bool },
}

impl Condition {
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Flags(flags) => Self::Flags(flags.negated()),
            Self::Zero { operand, wide, holds } => Self::Zero { operand, wide, holds: !holds },
            Self::BitClear { operand, bit, holds } => Self::BitClear { operand, bit, holds: !holds },
        }
    }
}
