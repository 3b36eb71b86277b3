//! The instructions of x86-64, before allocation. A `u8` in one is the index of one of its operands.

use super::forms::{Alu, Condition, Form, Immediate};
use crate::backend::inst::{self, Memory};

pub(super) type Inst = inst::Inst<Own, Condition>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Own {
    Plain {
        form: Form,
        field: Field,
        second: Option<u8>,
        place: Source,
        immediate: Immediate,
    },
    /// `op 0, source`, where operand 0 reuses 1 or, if the source is operand 2, either of them.
    Arithmetic {
        op: Arithmetic,
        wide: bool,
        source: Value,
        /// Throws an overflow exception on this condition, with operand 0 restored.
        overflow: Option<Condition>,
    },
    /// Converts an integer to a float, and first breaks the dependency on what operand 0 held.
    IntegerToFloat(Form),
    SetCondition(Condition),
    /// Operand 0 becomes operand 2 if the condition holds, and else operand 1. It reuses either.
    Select(Condition),
    ByteSwap {
        wide: bool,
    },
    /// Of `rax` by operand 2.
    Divide {
        is_signed: bool,
        wide: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Alu(Alu),
    /// Any `op register, r/m`.
    Other(Form),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Operand(u8),
    Extension(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// A register, or the operand's slot.
    Operand(u8),
    Memory(Memory),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    At(Source),
    Immediate(i32),
}

impl Inst {
    pub(super) fn plain(form: Form, field: Field, place: Source) -> Self {
        Self::with_immediate((form, Immediate::None), field, place)
    }

    pub(super) fn with_immediate((form, immediate): (Form, Immediate), field: Field, place: Source) -> Self {
        Self::Own(Own::Plain { form, field, second: None, place, immediate })
    }
}
