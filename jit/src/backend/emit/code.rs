//! The code that is being written, with the notes that go along with it.

use std::ops::Range;

use lsra::{Allocation, Edit, Kind, Location, PReg, Program};

use super::{AssemblerOf, Emit};
use crate::CpuFeatures;
use crate::backend::assembler::Mark;
use crate::backend::frame::Frame;
use crate::backend::inst::{Base, Destination, Inst, InstOf, Memory, SymbolIndex};
use crate::backend::notes;
use crate::backend::select::Selected;
use crate::output::{IlSource, RelocationTarget, Transfer};

/// What has been decided before any code is written.
#[derive(Clone, Copy)]
pub(crate) struct Plan<'a, I> {
    pub insts: &'a [(I, u32)],
    pub program: &'a Program,
    pub allocation: &'a Allocation,
    pub frame: &'a Frame,
    pub selected: &'a Selected,
}

/// A [`Memory`] after allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Address {
    Based { base: PReg, index: Option<(PReg, u8)>, offset: i32 },
    Relative(RelocationTarget),
}

impl Address {
    pub fn at(base: PReg, offset: i32) -> Self {
        Self::Based { base, index: None, offset }
    }
}

pub(crate) struct Code<'a, T: Emit> {
    pub plan: Plan<'a, InstOf<T>>,
    pub asm: AssemblerOf<T>,
    /// The instruction whose operands are meant.
    pub inst: u32,
    pub uninterruptible: Vec<Range<Mark>>,
    pub il_map: Vec<(Mark, IlSource)>,
    pub named: Vec<(Mark, SymbolIndex)>,
    pub transfers: Vec<(Mark, Transfer)>,
    /// A return address or the end of a funclet's prolog: the runtime looks up the state there.
    pub last_resumption: Option<Mark>,
    hidden_since: Option<Mark>,
}

impl<'a, T: Emit> Code<'a, T> {
    pub fn new(plan: Plan<'a, InstOf<T>>, cpu: CpuFeatures) -> Self {
        let (uninterruptible, il_map, named, transfers) = Default::default();
        Self {
            plan,
            asm: T::assembler(cpu),
            inst: 0,
            uninterruptible,
            il_map,
            named,
            transfers,
            last_resumption: None,
            hidden_since: None,
        }
    }

    pub fn map_to(&mut self, source: IlSource) {
        let mark = self.asm.mark();
        self.il_map.pop_if(|(last, _)| *last == mark);
        if self.il_map.last().is_none_or(|(_, last)| *last != source) {
            self.il_map.push((mark, source));
        }
    }

    /// Keeps a return address apart from what follows, whose state is another.
    pub fn pad_resumption(&mut self) {
        if self.last_resumption == Some(self.asm.mark()) {
            self.asm.raw(T::NOP);
        }
    }

    /// Starts code that the collector must not interrupt. Returns whether none was open.
    pub fn hide(&mut self) -> bool {
        self.pad_resumption();
        let is_first = self.hidden_since.is_none();
        self.hidden_since.get_or_insert(self.asm.mark());
        is_first
    }

    fn reveal_at(&mut self, end: Mark) {
        self.uninterruptible.extend(self.hidden_since.take().map(|start| start..end));
    }

    pub fn reveal(&mut self) {
        self.reveal_at(self.asm.mark());
    }

    /// Writes code that the collector must not interrupt.
    pub fn hidden(&mut self, write: impl FnOnce(&mut Self)) {
        let is_hidden_here = self.hide();
        write(self);
        if is_hidden_here {
            self.reveal();
        }
    }

    pub fn location(&self, operand: u8) -> Location {
        self.plan.allocation.locations_of(self.plan.program, self.inst)[operand as usize]
    }

    pub fn kind(&self, operand: u8) -> Kind {
        self.plan.program.kind(self.plan.program.operands_of(self.inst)[operand as usize].vreg)
    }

    pub fn register(&self, operand: u8) -> PReg {
        let Location::Register(register) = self.location(operand) else { unreachable!("the operand needs a register") };
        register
    }

    pub fn slot(&self, location: Location) -> Address {
        let Location::Slot(vreg) = location else { unreachable!("{location:?} is not in memory") };
        Address::at(T::REGISTERS.frame, self.plan.frame.locals.of_vreg(vreg))
    }

    pub fn address(&mut self, memory: Memory) -> Address {
        let (base, start) = match memory.base {
            Base::Operand(operand) => (self.register(operand), 0),
            Base::Slot(slot) => {
                (T::REGISTERS.frame, self.plan.frame.locals.slots[slot].expect("a slot that is used has a place"))
            }
            Base::IncomingArguments => (T::REGISTERS.frame, self.plan.frame.locals.arguments),
            Base::OutgoingArguments => (T::REGISTERS.stack, 0),
            Base::Data => return Address::Relative(RelocationTarget::Data(memory.offset as u32)),
            Base::Near(symbol) => {
                let address = self.address_of(symbol).wrapping_add_signed(memory.offset.into());
                return Address::Relative(RelocationTarget::Near(address));
            }
        };
        let index = memory.index.map(|(index, scale)| (self.register(index), scale));
        Address::Based { base, index, offset: start.wrapping_add(memory.offset) }
    }

    /// For the instruction that starts here, which gets the symbol's name in listings.
    pub fn address_of(&mut self, index: SymbolIndex) -> u64 {
        let symbol = &self.plan.selected.symbols[index as usize];
        self.named.extend((!symbol.name.is_empty()).then(|| (self.asm.mark(), index)));
        symbol.address
    }

    pub fn is_near(&self, index: SymbolIndex) -> bool {
        self.plan.selected.symbols[index as usize].near
    }

    pub fn edit(&mut self, edit: Edit) {
        let (Plan { program, allocation, insts, .. }, start) = (self.plan, self.asm.mark());
        match edit {
            Edit::Move { vreg, from, to } => {
                T::copy(self, program.kind(vreg), Location::Register(to), Location::Register(from))
            }
            Edit::Load { vreg, to } => T::copy(self, program.kind(vreg), Location::Register(to), Location::Slot(vreg)),
            Edit::Store { vreg, from } => {
                T::copy(self, program.kind(vreg), Location::Slot(vreg), Location::Register(from))
            }
            Edit::StoreConstant { vreg, inst } => {
                let Inst::Constant(bits) = insts[inst as usize].0 else { unreachable!("only a constant is deferred") };
                T::store_constant(self, program.kind(vreg), Location::Slot(vreg), bits);
            }
            Edit::Swap(a, b) => T::swap(self, a, b),
        }
        // It may have become half of the instruction before it.
        let transfer = notes::transfer(allocation, edit).filter(|_| start != self.asm.mark());
        self.transfers.extend(transfer.map(|transfer| (start, transfer)));
    }

    /// No thread stops inside the instruction, but the runtime may look up the byte before a return address.
    pub fn before_call(&mut self) {
        self.reveal_at(self.asm.mark().next_byte());
    }

    pub fn call(&mut self, to: Destination) {
        T::call(self, to);
        self.last_resumption = Some(self.asm.mark());
    }
}
