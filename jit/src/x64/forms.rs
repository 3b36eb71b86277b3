//! The opcodes of the instructions that take a ModRM byte, and the condition codes.

use ir::{Access, Cond};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    /// 0x66, 0xF2, 0xF3 or the lock prefix; zero for none.
    pub prefix: u8,
    /// 0 for one-byte opcodes, 1 for 0F, 2 for 0F 38 and 3 for 0F 3A.
    pub map: u8,
    pub opcode: u8,
    pub wide: bool,
    pub encoding: Encoding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Legacy,
    /// It names a byte register, which without a REX prefix could be `ah` to `bh`.
    Byte,
    /// SSE, or its VEX form where the CPU has AVX.
    Vector,
    Vex,
}

const fn legacy(map: u8, opcode: u8) -> Form {
    Form { prefix: 0, map, opcode, wide: false, encoding: Encoding::Legacy }
}

const fn vector(prefix: u8, opcode: u8) -> Form {
    Form { prefix, map: 1, opcode, wide: false, encoding: Encoding::Vector }
}

impl Form {
    pub const fn wide(self, wide: bool) -> Self {
        Self { wide, ..self }
    }

    pub const fn prefixed(self, prefix: u8) -> Self {
        Self { prefix, ..self }
    }

    const fn on_bytes(self) -> Self {
        Self { encoding: Encoding::Byte, ..self }
    }

    /// The `ss` or `sd` form of a scalar float instruction.
    pub const fn scalar(self, is_double: bool) -> Self {
        self.prefixed(if is_double { 0xF2 } else { 0xF3 })
    }
}

pub(super) const LOCK: u8 = 0xF0;
pub(super) const MOV: Form = legacy(0, 0x8B);
pub(super) const MOV_TO: Form = legacy(0, 0x89);
pub(super) const MOV_IMMEDIATE: Form = legacy(0, 0xC7);
pub(super) const MOVSXD: Form = legacy(0, 0x63).wide(true);
pub(super) const LEA: Form = legacy(0, 0x8D).wide(true);
pub(super) const TEST: Form = legacy(0, 0x85);
pub(super) const XCHG: Form = legacy(0, 0x87);
pub(super) const XADD: Form = legacy(1, 0xC1).prefixed(LOCK);
pub(super) const CMPXCHG: Form = legacy(1, 0xB1).prefixed(LOCK);
pub(super) const IMUL: Form = legacy(1, 0xAF);
pub(super) const POPCNT: Form = legacy(1, 0xB8).prefixed(0xF3);
pub(super) const TZCNT: Form = legacy(1, 0xBC).prefixed(0xF3);
pub(super) const LZCNT: Form = legacy(1, 0xBD).prefixed(0xF3);
/// `shlx` with 0x66, `sarx` with 0xF3 and `shrx` with 0xF2.
pub(super) const SHIFT_BY_REGISTER: Form = Form { encoding: Encoding::Vex, ..legacy(2, 0xF7) };

/// Groups, whose operation is chosen by the register field.
pub(super) const SHIFT_BY_IMMEDIATE: Form = legacy(0, 0xC1);
pub(super) const SHIFT_BY_CL: Form = legacy(0, 0xD3);
pub(super) const UNARY: Form = legacy(0, 0xF7);
pub(super) const INDIRECT: Form = legacy(0, 0xFF);
pub(super) const COMPARE_BYTE_IMMEDIATE: Form = legacy(0, 0x80);

pub(super) const MOVUPS: Form = vector(0, 0x10);
pub(super) const MOVUPS_TO: Form = vector(0, 0x11);
pub(super) const MOVAPS: Form = vector(0, 0x28);
pub(super) const CVTSI2S: Form = vector(0, 0x2A);
pub(super) const CVTTS2SI: Form = vector(0, 0x2C);
pub(super) const UCOMISS: Form = vector(0, 0x2E);
pub(super) const SQRT: Form = vector(0, 0x51);
pub(super) const ANDPS: Form = vector(0, 0x54);
pub(super) const XORPS: Form = vector(0, 0x57);
pub(super) const FLOAT_ADD: Form = vector(0, 0x58);
pub(super) const FLOAT_MUL: Form = vector(0, 0x59);
pub(super) const CVTS2S: Form = vector(0, 0x5A);
pub(super) const FLOAT_SUB: Form = vector(0, 0x5C);
pub(super) const FLOAT_DIV: Form = vector(0, 0x5E);
pub(super) const FLOAT_MAX: Form = vector(0, 0x5F);
pub(super) const MOVD_TO_FLOAT: Form = vector(0x66, 0x6E);
pub(super) const MOVD_FROM_FLOAT: Form = vector(0x66, 0x7E);
pub(super) const FLOAT_COMPARE: Form = vector(0, 0xC2);

/// The operations that have all of `op r, r/m`, `op r/m, r` and `op r/m, imm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

impl Alu {
    pub const fn into_register(self) -> Form {
        legacy(0, 8 * self as u8 + 3)
    }

    pub const fn into_place(self) -> Form {
        legacy(0, 8 * self as u8 + 1)
    }
}

/// The register fields of [`SHIFT_BY_IMMEDIATE`] and [`SHIFT_BY_CL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Rol = 0,
    Ror = 1,
    Rcr = 3,
    Shl = 4,
    Shr = 5,
    Sar = 7,
}

/// The register fields of [`UNARY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unary {
    TestImmediate = 0,
    Not = 2,
    Neg = 3,
    Mul = 4,
    Imul = 5,
    Div = 6,
    Idiv = 7,
}

/// The register fields of [`INDIRECT`].
pub(super) const CALL: u8 = 2;
pub(super) const JMP: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Immediate {
    None,
    Byte(i8),
    Word(i16),
    Dword(i32),
}

fn shortest(on_byte: u8, on_dword: u8, value: i32) -> (Form, Immediate) {
    i8::try_from(value)
        .map_or((legacy(0, on_dword), Immediate::Dword(value)), |byte| (legacy(0, on_byte), Immediate::Byte(byte)))
}

/// The register field is an [`Alu`].
pub(super) fn alu_immediate(value: i32) -> (Form, Immediate) {
    shortest(0x83, 0x81, value)
}

pub(super) fn imul_immediate(value: i32) -> (Form, Immediate) {
    shortest(0x6B, 0x69, value)
}

/// It widens a small integer, from a register too.
pub(super) fn load(access: Access) -> Form {
    match access {
        Access::I8 => legacy(1, 0xBE).on_bytes(),
        Access::U8 => legacy(1, 0xB6).on_bytes(),
        Access::I16 => legacy(1, 0xBF),
        Access::U16 => legacy(1, 0xB7),
        Access::F32 | Access::F64 => MOVUPS.scalar(access == Access::F64),
        Access::I32 | Access::I64 | Access::Ref | Access::Byref => MOV.wide(access != Access::I32),
    }
}

pub(super) fn store(access: Access) -> Form {
    match access {
        Access::I8 | Access::U8 => legacy(0, 0x88).on_bytes(),
        Access::I16 | Access::U16 => MOV_TO.prefixed(0x66),
        Access::F32 | Access::F64 => MOVUPS_TO.scalar(access == Access::F64),
        Access::I32 | Access::I64 | Access::Ref | Access::Byref => MOV_TO.wide(access != Access::I32),
    }
}

pub(super) fn store_immediate(bytes: u32, value: i32) -> (Form, Immediate) {
    match bytes {
        1 => (legacy(0, 0xC6), Immediate::Byte(value as i8)),
        2 => (MOV_IMMEDIATE.prefixed(0x66), Immediate::Word(value as i16)),
        _ => (MOV_IMMEDIATE.wide(bytes == 8), Immediate::Dword(value)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(pub u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const ABOVE_OR_EQUAL: Self = Self(3);
    pub const EQUAL: Self = Self(4);
    pub const NOT_EQUAL: Self = Self(5);
    pub const BELOW_OR_EQUAL: Self = Self(6);
    pub const ABOVE: Self = Self(7);
    pub const SIGN: Self = Self(8);
    pub const PARITY: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const LESS_OR_EQUAL: Self = Self(14);

    pub fn of_integers(cond: Cond) -> Self {
        match cond {
            Cond::Eq => Self::EQUAL,
            Cond::Lt => Self::LESS,
            Cond::Le => Self::LESS_OR_EQUAL,
            Cond::LtU => Self::BELOW,
            Cond::LeU => Self::BELOW_OR_EQUAL,
            Cond::Ne | Cond::Ge | Cond::Gt | Cond::GeU | Cond::GtU => Self::of_integers(cond.negated(false)).negated(),
        }
    }

    pub const fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub const fn cmov(self) -> Form {
        legacy(1, 0x40 + self.0)
    }

    pub const fn set(self) -> Form {
        legacy(1, 0x90 + self.0).on_bytes()
    }
}
