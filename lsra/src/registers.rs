//! Physical registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Integer,
    Float,
}

/// Integer registers are numbered from 0 and float registers from 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PReg(u8);

impl PReg {
    pub const COUNT: usize = 64;

    pub const fn integer(number: u8) -> Self {
        Self(number)
    }

    pub const fn float(number: u8) -> Self {
        Self(32 + number)
    }

    /// The hardware's number, within the class.
    pub const fn number(self) -> u8 {
        self.0 % 32
    }

    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }

    pub const fn class(self) -> Class {
        if self.0 < 32 { Class::Integer } else { Class::Float }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u64);

impl RegSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub const fn of(registers: &[PReg]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < registers.len() {
            bits |= 1 << registers[index].0;
            index += 1;
        }
        Self(bits)
    }

    pub const fn of_class(class: Class) -> Self {
        Self((u32::MAX as u64) << (32 * class as u32))
    }

    pub const fn complement(self) -> Self {
        Self(!self.0)
    }

    pub fn contains(self, register: PReg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub fn insert(&mut self, register: PReg) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: PReg) {
        self.0 &= !(1 << register.0);
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = PReg> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| PReg(rest.trailing_zeros() as u8));
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }
}

impl BitOr for RegSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Clone, Debug)]
pub struct Machine {
    /// What the allocator may choose, best first. An operand may also be fixed to a register that is not here, and
    /// a value that is defined in one stays there until an instruction clobbers it or is fixed to it.
    pub order: &'static [PReg],
    /// What a call preserves. The first use of each costs a save and a restore.
    pub callee_saved: RegSet,
    /// For stress: give each register up straight after each instruction.
    pub spill_everything: bool,
}
