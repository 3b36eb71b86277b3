//! The code that is being written, with the notes that go along with it.

use std::ops::Range;

use ir::Access;
use lsra::{Allocation, Class, Edit, Kind, Location, PReg, Program};

use crate::backend::builder::type_of;
use crate::output::{IlSource, RelocationTarget, Transfer};
use crate::x64::assembler::{Assembler, Mark, Place, Target};
use crate::x64::forms;
use crate::x64::frame::{ARGUMENTS, Frame};
use crate::x64::inst::{Base, Destination, Inst, Memory, Source, SymbolIndex};
use crate::x64::registers::{FLOAT_SCRATCH, RAX, RBP, RSP};
use crate::x64::select::Selected;

/// What has been decided before any code is written.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub insts: &'a [(Inst, u32)],
    pub program: &'a Program,
    pub allocation: &'a Allocation,
    pub frame: &'a Frame,
    pub selected: &'a Selected,
}

pub(super) struct Code<'a> {
    pub plan: Plan<'a>,
    pub asm: Assembler,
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

impl<'a> Code<'a> {
    pub fn new(plan: Plan<'a>, has_avx: bool) -> Self {
        let (uninterruptible, il_map, named, transfers) = Default::default();
        Self {
            plan,
            asm: Assembler::new(has_avx),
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
            self.asm.raw(&[0x90]);
        }
    }

    /// Starts code that the collector must not interrupt. Returns whether none was open.
    pub fn hide(&mut self) -> bool {
        self.pad_resumption();
        let is_first = self.hidden_since.is_none();
        self.hidden_since.get_or_insert(self.asm.mark());
        is_first
    }

    pub fn reveal_at(&mut self, end: Mark) {
        self.uninterruptible.extend(self.hidden_since.take().map(|start| start..end));
    }

    pub fn reveal(&mut self) {
        self.reveal_at(self.asm.mark());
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

    fn place_of(&self, location: Location) -> Place {
        match location {
            Location::Register(register) => Place::Register(register),
            Location::Slot(vreg) => Place::at(RBP, self.plan.frame.locals.of_vreg(vreg)),
            Location::Deferred => unreachable!("a deferred constant has no code"),
        }
    }

    pub fn operand(&self, operand: u8) -> Place {
        self.place_of(self.location(operand))
    }

    pub fn place(&mut self, source: Source) -> Place {
        match source {
            Source::Operand(operand) => self.operand(operand),
            Source::Memory(memory) => self.memory(memory),
        }
    }

    pub fn memory(&mut self, memory: Memory) -> Place {
        let (base, start) = match memory.base {
            Base::Operand(operand) => (self.register(operand), 0),
            Base::Slot(slot) => (RBP, self.plan.frame.locals.slots[slot].expect("a slot that is used has a place")),
            Base::IncomingArguments => (RBP, ARGUMENTS),
            Base::OutgoingArguments => (RSP, 0),
            Base::Data => return Place::Relative(Target::Outside(RelocationTarget::Data(memory.offset as u32))),
            Base::Near(symbol) => {
                let address = self.address_of(symbol).wrapping_add_signed(memory.offset.into());
                return Place::Relative(Target::Outside(RelocationTarget::Near(address)));
            }
        };
        let index = memory.index.map(|(index, scale)| (self.register(index), scale));
        Place::Memory { base, index, offset: start.wrapping_add(memory.offset) }
    }

    /// For the instruction that starts here, which gets the symbol's name in listings.
    pub fn address_of(&mut self, index: SymbolIndex) -> u64 {
        let symbol = &self.plan.selected.symbols[index as usize];
        self.named.extend((!symbol.name.is_empty()).then(|| (self.asm.mark(), index)));
        symbol.address
    }

    pub fn copy(&mut self, kind: Kind, to: Location, from: Location) {
        let access = Access::from(type_of(kind));
        match (to, from) {
            _ if to == from => {}
            (Location::Register(to), Location::Register(from)) if kind.class() == Class::Float => {
                self.asm.op(forms::MOVAPS, to, Place::Register(from))
            }
            (Location::Register(to), from) => self.asm.op(forms::load(access), to, self.place_of(from)),
            (to, Location::Register(from)) => self.asm.op(forms::store(access), from, self.place_of(to)),
            _ => unreachable!("one side of a copy is a register"),
        }
    }

    pub fn store_constant(&mut self, kind: Kind, to: Location, bits: i64) {
        let (form, immediate) = forms::store_immediate(type_of(kind).bytes(), bits as i32);
        self.asm.encode(form, 0, None, self.place_of(to), immediate);
    }

    pub fn edit(&mut self, edit: Edit) {
        let Plan { program, allocation, insts, .. } = self.plan;
        self.transfers
            .extend(crate::backend::notes::transfer(allocation, edit).map(|transfer| (self.asm.mark(), transfer)));
        match edit {
            Edit::Move { vreg, from, to } => {
                self.copy(program.kind(vreg), Location::Register(to), Location::Register(from))
            }
            Edit::Load { vreg, to } => self.copy(program.kind(vreg), Location::Register(to), Location::Slot(vreg)),
            Edit::Store { vreg, from } => self.copy(program.kind(vreg), Location::Slot(vreg), Location::Register(from)),
            Edit::StoreConstant { vreg, inst } => {
                let Inst::Constant(bits) = insts[inst as usize].0 else { unreachable!("only a constant is deferred") };
                self.store_constant(program.kind(vreg), Location::Slot(vreg), bits);
            }
            Edit::Swap(a, b) if a.class() == Class::Integer => {
                self.asm.op(forms::XCHG.wide(true), a, Place::Register(b))
            }
            Edit::Swap(a, b) => {
                for (to, from) in [(FLOAT_SCRATCH, a), (a, b), (b, FLOAT_SCRATCH)] {
                    self.asm.op(forms::MOVAPS, to, Place::Register(from));
                }
            }
        }
    }

    /// Brings a far cell within reach. It stands apart from the jump, as nothing may break up an epilog.
    pub fn reach(&mut self, to: Destination) {
        if let Destination::Cell(index, _) = to
            && !self.plan.selected.symbols[index as usize].near
        {
            let address = self.address_of(index);
            self.asm.load_constant(RAX, address as i64);
        }
    }

    /// It follows [`Self::reach`].
    pub fn transfer(&mut self, to: Destination, is_call: bool) {
        let place = match to {
            Destination::Direct(index) => {
                let target = RelocationTarget::Code(self.address_of(index));
                return self.asm.transfer(is_call, Target::Outside(target));
            }
            Destination::Cell(index, offset) if self.plan.selected.symbols[index as usize].near => {
                self.memory(Memory::new(Base::Near(index), offset))
            }
            Destination::Cell(_, offset) => Place::at(RAX, offset),
            Destination::Computed(source) => self.place(source),
        };
        // The unwinder takes an indirect jump for the end of an epilog if it has the 64-bit prefix.
        self.asm.encode(
            forms::INDIRECT.wide(!is_call),
            if is_call { forms::CALL } else { forms::JMP },
            None,
            place,
            forms::Immediate::None,
        );
    }

    pub fn call(&mut self, to: Destination) {
        self.reach(to);
        // No thread stops inside the instruction, but the runtime may look up the byte before a return address.
        self.reveal_at(self.asm.mark().next_byte());
        self.transfer(to, true);
        self.last_resumption = Some(self.asm.mark());
    }
}
