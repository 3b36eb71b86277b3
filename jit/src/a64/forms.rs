//! The instruction words, and which constants fit into them.

use ir::{Access, Cond};
use lsra::PReg;

/// An instruction. The constants have the 32-bit or single form, and zeros in their register fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Word(pub u32);

/// Where the fields start for the result, and for up to three inputs.
pub(super) const FIELDS: [u8; 4] = [0, 5, 16, 10];

impl Word {
    pub(super) const fn with(self, value: u32, bit: u8) -> Self {
        Self(self.0 | value << bit)
    }

    pub(super) const fn wide(self, wide: bool) -> Self {
        self.with(wide as u32, 31)
    }

    pub(super) const fn double(self, is_double: bool) -> Self {
        self.with(is_double as u32, 22)
    }

    /// In the order of [`FIELDS`].
    pub(super) fn of(self, registers: &[PReg]) -> Self {
        registers.iter().zip(FIELDS).fold(self, |word, (register, bit)| word.with(register.number().into(), bit))
    }

    /// For `csel` and `csinc`.
    pub(super) const fn when(self, flags: Flags) -> Self {
        self.with(flags.0 as u32, 12)
    }
}

pub(super) const MOVN: Word = Word(0x1280_0000);
pub(super) const MOVZ: Word = Word(0x5280_0000);
pub(super) const MOVK: Word = Word(0x7280_0000);
pub(super) const ORN: Word = Word(0x2A20_0000);
pub(super) const MADD: Word = Word(0x1B00_0000);
pub(super) const MSUB: Word = Word(0x1B00_8000);
pub(super) const SMULL: Word = Word(0x9B20_7C00);
pub(super) const UMULL: Word = Word(0x9BA0_7C00);
pub(super) const SMULH: Word = Word(0x9B40_7C00);
pub(super) const UMULH: Word = Word(0x9BC0_7C00);
pub(super) const UDIV: Word = Word(0x1AC0_0800);
pub(super) const SDIV: Word = Word(0x1AC0_0C00);
pub(super) const RBIT: Word = Word(0x5AC0_0000);
pub(super) const CLZ: Word = Word(0x5AC0_1000);
pub(super) const CSEL: Word = Word(0x1A80_0000);
pub(super) const CSINC: Word = Word(0x1A80_0400);
/// `cmp xn, wm, sxtw`.
pub(super) const COMPARE_EXTENDED: Word = Word(0xEB20_C01F);
/// Unlike [`Alu::registers`], these take `sp`. Bits 10 to 12 shift the last operand.
pub(super) const ADD_EXTENDED: Word = Word(0x8B20_6000);
pub(super) const SUB_EXTENDED: Word = Word(0xCB20_6000);

pub(super) const FMUL: Word = Word(0x1E20_0800);
pub(super) const FDIV: Word = Word(0x1E20_1800);
pub(super) const FADD: Word = Word(0x1E20_2800);
pub(super) const FSUB: Word = Word(0x1E20_3800);
pub(super) const FCMP: Word = Word(0x1E20_2000);
pub(super) const FCMP_ZERO: Word = Word(0x1E20_2008);
pub(super) const FMOV: Word = Word(0x1E20_4000);
pub(super) const FABS: Word = Word(0x1E20_C000);
pub(super) const FNEG: Word = Word(0x1E21_4000);
pub(super) const FSQRT: Word = Word(0x1E21_C000);
pub(super) const SINGLE_TO_DOUBLE: Word = Word(0x1E22_C000);
pub(super) const DOUBLE_TO_SINGLE: Word = Word(0x1E62_4000);
pub(super) const SCVTF: Word = Word(0x1E22_0000);
pub(super) const UCVTF: Word = Word(0x1E23_0000);
pub(super) const FCVTZS: Word = Word(0x1E38_0000);
pub(super) const FCVTZU: Word = Word(0x1E39_0000);
pub(super) const FMOV_FROM_FLOAT: Word = Word(0x1E26_0000);
pub(super) const FMOV_TO_FLOAT: Word = Word(0x1E27_0000);
pub(super) const CLEAR_VECTOR: Word = Word(0x6F00_E400);
/// Of the low eight bytes, like the next.
pub(super) const COUNT_IN_BYTES: Word = Word(0x0E20_5800);
pub(super) const SUM_BYTES: Word = Word(0x0E31_B800);

pub(super) const ADR: Word = Word(0x1000_0000);
pub(super) const ADRP: Word = Word(0x9000_0000);
pub(super) const B: Word = Word(0x1400_0000);
pub(super) const BL: Word = Word(0x9400_0000);
/// These two take their register in the first input's field.
pub(super) const BR: Word = Word(0xD61F_0000);
pub(super) const BLR: Word = Word(0xD63F_0000);
pub(super) const RET: Word = Word(0xD65F_03C0);
pub(super) const NOP: Word = Word(0xD503_201F);
pub(super) const BRK: Word = Word(0xD420_0000);
pub(super) const FULL_FENCE: Word = Word(0xD503_3BBF);
/// Keeps later accesses behind earlier loads.
pub(super) const LOAD_FENCE: Word = Word(0xD503_39BF);
pub(super) const READ_THREAD_POINTER: Word = Word(0xD53B_D040);

pub(super) const LDAR: Word = Word(0x08DF_FC00);
pub(super) const STLR: Word = Word(0x089F_FC00);
pub(super) const LDAXR: Word = Word(0x085F_FC00);
/// Its third register receives the status.
pub(super) const STLXR: Word = Word(0x0800_FC00);

/// For the four words above.
pub(super) fn sized(word: Word, bytes: u32) -> Word {
    word.with(bytes.ilog2(), 30)
}

pub(super) fn reverse_bytes(wide: bool) -> Word {
    Word(if wide { 0xDAC0_0C00 } else { 0x5AC0_0800 })
}

/// The operations that take a constant or a shifted register. The last three set the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alu {
    Add = 0x0B,
    Sub = 0x4B,
    And = 0x0A,
    Orr = 0x2A,
    Eor = 0x4A,
    Adds = 0x2B,
    Subs = 0x6B,
    Ands = 0x6A,
}

impl Alu {
    pub fn registers(self, wide: bool) -> Word {
        Word((self as u32) << 24).wide(wide)
    }

    /// Only a logical operation can rotate.
    pub fn shifted(self, wide: bool, shift: Shift, count: u32) -> Word {
        self.registers(wide).with(shift as u32, 22).with(count, 10)
    }

    /// `None` if the constant does not fit. A sum or difference then takes `sp` as its input.
    pub fn immediate(self, wide: bool, value: i64) -> Option<Word> {
        let operation = (self as u32 & 0x60) << 24;
        if matches!(self, Self::And | Self::Orr | Self::Eor | Self::Ands) {
            return Some(Word(0x1200_0000 | operation).wide(wide).with(bitmask(wide, value)?, 10));
        }
        let value = if wide { value } else { (value as i32).into() };
        // The opposite operation on the opposite constant sets the same flags.
        let word = Word(0x1100_0000 | operation ^ u32::from(value < 0) << 30).wide(wide);
        match value.unsigned_abs() {
            low @ 0..0x1000 => Some(word.with(low as u32, 10)),
            high @ 0..0x100_0000 if high % 0x1000 == 0 => Some(word.with(1, 22).with(high as u32 >> 12, 10)),
            _ => None,
        }
    }
}

/// The 13 bits that stand for a constant which repeats a rotated run of ones.
fn bitmask(wide: bool, value: i64) -> Option<u32> {
    let bits = if wide { value as u64 } else { u64::from(value as u32) * 0x1_0000_0001 };
    let size = [2, 4, 8, 16, 32, 64].into_iter().find(|&size| bits.rotate_right(size) == bits)?;
    // A run starts at a one that has a zero below it.
    let start = (bits & !bits.rotate_left(1)).trailing_zeros();
    let ones = bits.rotate_right(start).trailing_ones();
    let is_one_run = start < 64 && ones * (64 / size) == bits.count_ones();
    is_one_run
        .then(|| u32::from(size == 64) << 12 | ((size - start) % size) << 6 | (!(2 * size - 1) & 0x3F) | (ones - 1))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shift {
    Lsl = 0,
    Lsr = 1,
    Asr = 2,
    Ror = 3,
}

impl Shift {
    pub fn by_register(self, wide: bool) -> Word {
        Word(0x1AC0_2000).wide(wide).with(self as u32, 10)
    }

    /// The count is below the width. A rotation takes its input twice.
    pub fn by_constant(self, wide: bool, count: u32) -> Word {
        let top = if wide { 63 } else { 31 };
        match self {
            Self::Lsl => bitfield(false, wide, count.wrapping_neg() & top, top - count),
            Self::Lsr | Self::Asr => bitfield(self == Self::Asr, wide, count, top),
            Self::Ror => Word(0x1380_0000).wide(wide).double(wide).with(count, 10),
        }
    }
}

fn bitfield(is_signed: bool, wide: bool, rotation: u32, top: u32) -> Word {
    Word(if is_signed { 0x1300_0000 } else { 0x5300_0000 }).wide(wide).double(wide).with(rotation, 16).with(top, 10)
}

/// From the low `bits`.
pub(super) fn extend(is_signed: bool, wide: bool, bits: u32) -> Word {
    bitfield(is_signed, wide, 0, bits - 1)
}

/// `fmov` of a float that has three bits of exponent and four of fraction.
pub(super) fn float_immediate(is_double: bool, bits: i64) -> Option<Word> {
    let (width, fraction) = if is_double { (64, 52) } else { (32, 23) };
    let (bits, kept) = (bits as u64, fraction - 4);
    let high_exponent_bits = width - 1 - (fraction + 2);
    let (high, middle) = (bits >> (fraction + 2) & ((1 << high_exponent_bits) - 1), 1 << (high_exponent_bits - 1));
    let fits = bits.trailing_zeros() >= kept && (high == middle || high == middle - 1);
    let packed = (bits >> (width - 1) & 1) << 7 | bits >> kept & 0x7F;
    fits.then(|| Word(0x1E20_1000).double(is_double).with(packed as u32, 13))
}

/// A load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transfer {
    pub bytes: u32,
    pub is_load: bool,
    is_vector: bool,
    is_signed: bool,
}

/// When a transfer adds its offset to its base register.
#[derive(Clone, Copy)]
pub(super) enum Update {
    Never,
    Before,
    After,
}

impl Transfer {
    pub(super) const LOAD_VECTOR: Self = Self { bytes: 16, is_load: true, is_vector: true, is_signed: false };
    pub(super) const STORE_VECTOR: Self = Self { is_load: false, ..Self::LOAD_VECTOR };
    pub(super) const LOAD_WORD: Self = Self { bytes: 8, is_vector: false, ..Self::LOAD_VECTOR };
    pub(super) const STORE_WORD: Self = Self::store_integer(8);

    pub(super) fn load(access: Access) -> Self {
        Self { is_load: true, is_signed: matches!(access, Access::I8 | Access::I16), ..Self::store(access) }
    }

    pub(super) fn store(access: Access) -> Self {
        Self { is_vector: access.value_type().is_float(), ..Self::store_integer(access.bytes()) }
    }

    pub(super) const fn store_integer(bytes: u32) -> Self {
        Self { bytes, is_load: false, is_vector: false, is_signed: false }
    }

    fn word(self) -> Word {
        let operation = u32::from(self.is_load) | u32::from(self.is_signed || self.bytes == 16) << 1;
        Word(0x3800_0000).with(self.bytes.ilog2() & 3, 30).with(self.is_vector.into(), 26).with(operation, 22)
    }

    fn in_units(self, offset: i32) -> Option<i32> {
        (offset % self.bytes as i32 == 0).then_some(offset / self.bytes as i32)
    }

    /// `None` if the offset is out of reach, as for [`Self::pair`].
    pub(super) fn at(self, offset: i32, update: Update) -> Option<Word> {
        let mode = match (update, self.in_units(offset)) {
            (Update::Never, Some(units @ 0..0x1000)) => return Some(self.word().with(1, 24).with(units as u32, 10)),
            (Update::Never, _) => 0,
            (Update::After, _) => 1,
            (Update::Before, _) => 3,
        };
        (-256..256).contains(&offset).then(|| self.word().with(offset as u32 & 0x1FF, 12).with(mode, 10))
    }

    /// Its third register is the index, which may count in units of the access.
    pub(super) fn indexed(self, is_scaled: bool) -> Word {
        self.word().with(0x20_6800, 0).with(is_scaled.into(), 12)
    }

    pub(super) fn pair(self, [first, second]: [PReg; 2], base: PReg, offset: i32, update: Update) -> Option<Word> {
        let units = self.in_units(offset).filter(|units| (-64..64).contains(units) && self.bytes >= 4)?;
        let size = if self.is_vector { self.bytes.ilog2() - 2 } else { 2 * u32::from(self.bytes == 8) };
        let mode = match update {
            Update::After => 1,
            Update::Never => 2,
            Update::Before => 3,
        };
        let word = Word(0x2800_0000).with(size, 30).with(self.is_vector.into(), 26).with(mode, 23);
        let word = word.with(self.is_load.into(), 22).with(units as u32 & 0x7F, 15);
        Some(word.of(&[first, base]).with(second.number().into(), 10))
    }
}

/// A condition on the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub(super) const EQUAL: Self = Self(0);
    pub(super) const NOT_EQUAL: Self = Self(1);
    pub(super) const CARRY: Self = Self(2);
    pub(super) const LOWER: Self = Self(3);
    pub(super) const OVERFLOW: Self = Self(6);
    pub(super) const HIGHER: Self = Self(8);
    const LESS: Self = Self(11);
    const GREATER: Self = Self(12);

    pub(super) fn of_integers(cond: Cond) -> Self {
        match cond {
            Cond::Eq => Self::EQUAL,
            Cond::Lt => Self::LESS,
            Cond::Gt => Self::GREATER,
            Cond::LtU => Self::LOWER,
            Cond::GtU => Self::HIGHER,
            Cond::Ne | Cond::Ge | Cond::Le | Cond::GeU | Cond::LeU => Self::of_integers(cond.negated(false)).negated(),
        }
    }

    /// An unordered comparison looks less as signed integers do, and higher as unsigned ones.
    pub(super) fn of_floats(cond: Cond) -> Self {
        Self::of_integers(match cond {
            Cond::Lt => Cond::LtU,
            Cond::Le => Cond::LeU,
            Cond::LtU => Cond::Lt,
            Cond::LeU => Cond::Le,
            _ => cond,
        })
    }

    pub(super) const fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An instruction that jumps a distance, with zeros for that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    word: Word,
    /// The width of the distance, which counts instructions, and where it starts.
    field: (u8, u8),
    /// The bit that negates its condition.
    negation: u32,
}

impl Branch {
    pub(super) const ALWAYS: Self = Self { word: B, field: (26, 0), negation: 0 };
    pub(super) const CALL: Self = Self { word: BL, ..Self::ALWAYS };

    pub(super) fn on(flags: Flags) -> Self {
        Self { word: Word(0x5400_0000).with(flags.0.into(), 0), field: (19, 5), negation: 1 }
    }

    pub(super) fn if_zero(register: PReg, wide: bool) -> Self {
        Self { word: Word(0x3400_0000).wide(wide).of(&[register]), field: (19, 5), negation: 1 << 24 }
    }

    pub(super) fn if_clear(register: PReg, bit: u8) -> Self {
        let word = Word(0x3600_0000).wide(bit >= 32).with(u32::from(bit) % 32, 19).of(&[register]);
        Self { word, field: (14, 5), negation: 1 << 24 }
    }

    pub(super) fn negated(self) -> Self {
        Self { word: Word(self.word.0 ^ self.negation), ..self }
    }

    pub(super) fn by(self, bytes: i32) -> Option<Word> {
        let (width, bit) = self.field;
        let reach = 1 << (width - 1);
        (-reach..reach).contains(&(bytes / 4)).then(|| self.word.with((bytes / 4) as u32 & (2 * reach as u32 - 1), bit))
    }
}
