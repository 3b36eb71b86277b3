//! Sorts memory into a few classes, so that a store need invalidate only the loads of its own.

use std::ops::BitOr;

use ir::{Access, Address, Alias, Effects, Function, Memory, Op};

/// Fields fall into classes by the word that they lie in.
const FIELD_CLASSES: u32 = 8;
const ELEMENTS: u32 = FIELD_CLASSES;
const STATICS: u32 = FIELD_CLASSES + 1;
const SLOTS: u32 = FIELD_CLASSES + 2;
/// What a pointer can reach, so every store changes it.
const ANYTHING: u32 = FIELD_CLASSES + 3;
/// No memory: what is quicker to load or compute again than to keep across a call.
pub(super) const CHEAP: u32 = FIELD_CLASSES + 4;
pub(super) const CLASS_COUNT: usize = CHEAP as usize + 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Classes(u16);

impl Classes {
    pub const NONE: Self = Self(0);
    const ALL: Self = Self((1 << CHEAP) - 1);
    pub const AFTER_CALL: Self = Self((1 << CLASS_COUNT) - 1);

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..CLASS_COUNT).filter(move |class| self.0 >> class & 1 != 0)
    }
}

impl BitOr for Classes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The one class that a load depends on, or none for a length, whose checks need it to stay one value.
pub(super) fn read(function: &Function, access: Access, at: Address, memory: Memory) -> Classes {
    let lies_in_one_word = at.index.is_none() && at.offset.rem_euclid(8) as u32 + access.bytes() <= 8;
    Classes(
        1 << match memory.alias {
            _ if function.slot_of(at).is_some() => SLOTS,
            Alias::Length => return Classes::NONE,
            Alias::Immutable => CHEAP,
            Alias::Field if lies_in_one_word => at.offset as u32 / 8 % FIELD_CLASSES,
            Alias::Element => ELEMENTS,
            Alias::Static => STATICS,
            Alias::Field | Alias::Any => ANYTHING,
        },
    )
}

pub(super) fn written(function: &Function, op: &Op) -> Classes {
    const ANY: Classes = Classes(1 << ANYTHING);
    match *op {
        Op::Load(_, _, memory) | Op::Store(_, _, _, memory) if memory.volatile => Classes::ALL,
        Op::Store(access, at, _, memory) => match read(function, access, at, memory) {
            ANY => Classes::ALL,
            _ if memory.alias.is_immutable() && function.slot_of(at).is_none() => Classes::AFTER_CALL,
            class => class | ANY,
        },
        Op::CopyBlock { to, .. } | Op::ZeroBlock { to, .. } if function.slot_of(to).is_some() => {
            Classes(1 << SLOTS) | ANY
        }
        // Its result may come back through a slot.
        Op::Call(ref call) if matches!(call.effects, Effects::Pure | Effects::Allocates) => {
            Classes(1 << SLOTS | 1 << CHEAP) | ANY
        }
        Op::Call(_) => Classes::AFTER_CALL,
        Op::CopyBlock { .. } | Op::ZeroBlock { .. } | Op::Atomic { .. } | Op::CompareExchange { .. } | Op::Fence => {
            Classes::ALL
        }
        _ => Classes::NONE,
    }
}
