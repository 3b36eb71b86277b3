//! Gives each value and slot its place in the frame.
//!
//! A *temporary* is a variable that is written and then read within one block. Temporaries share words, and each site
//! says which of them hold live references, so they need no clearing and keep no garbage alive. Each funclet has its
//! own, since a filter runs while a call of the body is pending.

use cranelift_entity::SecondaryMap;
use ir::{Access, Block, Function, Region, Slot, SlotRole, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

use crate::FrameTooLarge;
use crate::code::Word;
use crate::frame::{FrameLayout, MAX_FRAME_BYTES, RootBits};

#[derive(Clone, Copy, Default, PartialEq)]
enum Life {
    #[default]
    Unused,
    /// `last` is the index of the last instruction that names it, where the terminator counts as one.
    Temporary {
        block: Block,
        last: u32,
    },
    Throughout,
}

pub(super) struct Words<'a> {
    function: &'a Function,
    lives: SecondaryMap<Value, Life>,
    /// A temporary's number among those of its funclet.
    numbers: SecondaryMap<Value, Option<u8>>,
    variables: SecondaryMap<Value, Word>,
    pub slots: SecondaryMap<Slot, Option<Word>>,
    /// For each funclet.
    pub first_temporary: SecondaryMap<Region, Word>,
    /// By their bits, and by whether those are an offset in the frame.
    constants: FxHashMap<(i64, bool), Word>,
    layout: FrameLayout,
    bytes: u64,
}

impl<'a> Words<'a> {
    /// `blocks` has each reachable block, with its funclet.
    pub fn new(function: &'a Function, blocks: &[(Block, Region)], outgoing_bytes: u32) -> Result<Self, FrameTooLarge> {
        let mut words = Self {
            function,
            lives: SecondaryMap::with_capacity(function.values.len()),
            numbers: SecondaryMap::with_capacity(function.values.len()),
            variables: SecondaryMap::with_capacity(function.values.len()),
            slots: SecondaryMap::new(),
            first_temporary: SecondaryMap::new(),
            constants: FxHashMap::default(),
            layout: FrameLayout::default(),
            bytes: Word::FIRST_FREE.0.into(),
        };
        blocks.iter().for_each(|&(block, _)| words.find_lives(block));
        let mut temporaries: SecondaryMap<Region, u32> = SecondaryMap::new();
        for &(block, funclet) in blocks {
            temporaries[funclet] = temporaries[funclet].max(words.number_temporaries(block));
        }
        words.place_lasting(true)?;
        words.layout.cleared = Word::FIRST_FREE.0..words.bytes as u32;
        words.place_lasting(false)?;
        for (funclet, &count) in temporaries.iter() {
            words.first_temporary[funclet] = words.reserve(8 * count)?;
        }
        words.layout.outgoing = words.reserve(outgoing_bytes)?;
        words.layout.first_constant = words.reserve(0)?;
        Ok(words)
    }

    fn find_lives(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let mut note = |value: Value, index: usize, is_written: bool| {
            let temporary = Life::Temporary { block, last: index as u32 };
            self.lives[value] = match self.lives[value] {
                Life::Unused if is_written => temporary,
                Life::Temporary { block: first, .. } if first == block => temporary,
                _ => Life::Throughout,
            };
        };
        for (index, inst) in data.insts.iter().enumerate() {
            inst.op.for_each_use(|value| note(value, index, false));
            inst.dst.into_iter().for_each(|value| note(value, index, true));
        }
        data.terminator.for_each_use(|value| note(value, data.insts.len(), false));
    }

    /// Gives how many words they take. A result may take the word of an operand, since it is written last.
    fn number_temporaries(&mut self, block: Block) -> u32 {
        let (mut taken, mut count) = (0u64, 0);
        for (index, inst) in self.function.blocks[block].insts.iter().enumerate() {
            inst.op.for_each_use(|value| self.ends_at(value, index).into_iter().for_each(|word| taken &= !(1 << word)));
            let Some(dst) = inst.dst.filter(|&dst| self.lives[dst] != Life::Throughout) else { continue };
            if self.numbers[dst].is_none() {
                let free = taken.trailing_ones();
                if free == RootBits::WORDS {
                    self.lives[dst] = Life::Throughout;
                    continue;
                }
                (self.numbers[dst], taken, count) = (Some(free as u8), taken | 1 << free, count.max(free + 1));
            }
            self.ends_at(dst, index).into_iter().for_each(|word| taken &= !(1 << word));
        }
        count
    }

    /// Places the variables and slots that hold references, or else the others.
    fn place_lasting(&mut self, with_references: bool) -> Result<(), FrameTooLarge> {
        let function = self.function;
        for (value, data) in &function.values {
            match data.kind {
                _ if self.lives[value] != Life::Throughout => {}
                ValueKind::Variable if data.ty.is_gc() == with_references => {
                    self.variables[value] = self.reserve(8)?;
                    if with_references {
                        self.layout.add_root(self.variables[value], data.ty == Type::Byref, false);
                    }
                }
                ValueKind::SlotAddress(slot, _) if self.slots[slot].is_none() => {
                    let (layout, role) = (&function.layouts[function.slots[slot].layout], function.slots[slot].role);
                    if layout.has_gc_fields() == with_references {
                        let start = self.reserve(layout.size.max(1))?;
                        self.slots[slot] = Some(start);
                        for field in layout.gc_fields() {
                            let word = Word(start.0 + field.offset);
                            self.layout.add_root(word, field.access == Access::Byref, role == SlotRole::Pinned);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn reserve(&mut self, bytes: u32) -> Result<Word, FrameTooLarge> {
        let start = Word(self.bytes as u32);
        self.bytes += u64::from(bytes).next_multiple_of(8);
        if self.bytes > MAX_FRAME_BYTES.into() { Err(FrameTooLarge) } else { Ok(start) }
    }

    pub fn number(&self, value: Value) -> Option<u32> {
        self.numbers[value].map(u32::from)
    }

    /// The number of a temporary that no instruction after this one names.
    pub fn ends_at(&self, value: Value, index: usize) -> Option<u32> {
        self.number(value)
            .filter(|_| matches!(self.lives[value], Life::Temporary { last, .. } if last as usize == index))
    }

    pub fn of(&mut self, value: Value, funclet: Region) -> Word {
        match self.function.values[value].kind {
            ValueKind::Variable => self
                .number(value)
                .map_or(self.variables[value], |number| Word(self.first_temporary[funclet].0 + 8 * number)),
            ValueKind::Constant(bits) => self.constant(bits),
            ValueKind::Symbol(symbol) => self.constant(self.function.symbols[symbol].address as i64),
            ValueKind::SlotAddress(slot, offset) => self.frame_address(self.slot_offset(slot, offset)),
        }
    }

    pub fn slot_offset(&self, slot: Slot, offset: i32) -> i64 {
        i64::from(self.slots[slot].expect("a slot that is named has a place").0) + i64::from(offset)
    }

    pub fn constant(&mut self, bits: i64) -> Word {
        self.intern(bits, false)
    }

    /// A word that holds the address of this offset in the frame.
    pub fn frame_address(&mut self, offset: i64) -> Word {
        self.intern(offset, true)
    }

    fn intern(&mut self, bits: i64, is_in_frame: bool) -> Word {
        let layout = &mut self.layout;
        *self.constants.entry((bits, is_in_frame)).or_insert_with(|| {
            let word = Word(layout.first_constant.0 + 8 * layout.constants.len() as u32);
            layout.constants.push(bits);
            layout.slot_addresses.extend(is_in_frame.then_some(word));
            word
        })
    }

    /// The offset in the frame of an outgoing stack argument.
    pub fn outgoing(&self, offset: u32) -> u32 {
        self.layout.outgoing.0 + offset
    }

    pub fn finish(mut self) -> Result<FrameLayout, FrameTooLarge> {
        self.reserve(8 * self.layout.constants.len() as u32)?;
        Ok(FrameLayout { bytes: self.bytes.next_multiple_of(16) as u32, ..self.layout })
    }
}
