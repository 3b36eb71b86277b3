//! Turns IR values into the operands of machine instructions.

use cranelift_entity::EntityRef;
use ir::{Access, Address, Function, Symbol, Type, Value, ValueKind};
use lsra::{InstKind, Operand, RegSet, ThrowPoint, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selected;
use crate::Decline;
use crate::backend::builder::{Builder, read, read_anywhere, write, write_anywhere};
use crate::host::{EntryPoint, Helper, Helpers};
use crate::x64::forms;
use crate::x64::inst::{self, Base, Destination, Field, Inst, Memory, Source};

/// The operands of the instruction that is being put together.
#[derive(Default)]
pub(super) struct Operands {
    pub list: SmallVec<[Operand; 8]>,
    /// One of them is the base of an access that can fault.
    pub faults: bool,
}

impl Operands {
    pub fn of(operands: &[Operand]) -> Self {
        Self { list: SmallVec::from_slice(operands), faults: false }
    }

    pub fn add(&mut self, operand: Operand) -> u8 {
        self.list.push(operand);
        self.list.len() as u8 - 1
    }
}

/// A load that has been put off, so that the next instruction can take it as its memory operand.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub dst: Value,
    pub access: Access,
    pub address: Address,
    pub faults: bool,
}

pub(super) struct Selector<'a> {
    pub out: Builder<'a, Inst>,
    pub function: &'a Function,
    resolve_helper: Helpers<'a>,
    pub has_v3: bool,
    pub pending: Option<Load>,
    pub return_buffer: Option<Value>,
    pub selected: Selected,
    data_offsets: FxHashMap<(u64, u32), i32>,
    helpers: SmallVec<[(Helper, Destination); 4]>,
}

pub(super) fn is_wide(ty: Type) -> bool {
    ty.bytes() == 8
}

impl<'a> Selector<'a> {
    pub fn new(out: Builder<'a, Inst>, resolve_helper: Helpers<'a>, has_v3: bool) -> Self {
        let function = out.function;
        let selected = Selected { symbols: function.symbols.values().cloned().collect(), ..Selected::default() };
        let (data_offsets, helpers) = Default::default();
        Self {
            out,
            function,
            resolve_helper,
            has_v3,
            pending: None,
            return_buffer: None,
            selected,
            data_offsets,
            helpers,
        }
    }

    pub fn push(&mut self, inst: Inst, operands: &Operands) {
        self.push_as(InstKind::Plain, inst, operands);
    }

    pub fn push_as(&mut self, kind: InstKind, inst: Inst, operands: &Operands) {
        self.out.push_special(inst, &operands.list, RegSet::NONE, kind, operands.faults.then_some(ThrowPoint::Guarded));
    }

    pub fn helper(&mut self, helper: Helper) -> Result<Destination, Decline> {
        if let Some(&(_, known)) = self.helpers.iter().find(|(known, _)| *known == helper) {
            return Ok(known);
        }
        let index = self.selected.symbols.len() as u32;
        let (symbol, destination): (Symbol, Destination) = match (self.resolve_helper)(helper)? {
            EntryPoint::Direct(symbol) => (symbol, Destination::Direct(index)),
            EntryPoint::Cell(symbol) => (symbol, Destination::Cell(index, 0)),
        };
        self.selected.symbols.push(symbol);
        self.helpers.push((helper, destination));
        Ok(destination)
    }

    /// A constant in the method's data: `bits`, and zeros up to a size of 8 or 16.
    pub fn data(&mut self, bits: u64, size: u32) -> Source {
        let data = &mut self.selected.data;
        let offset = *self.data_offsets.entry((bits, size)).or_insert_with(|| {
            let start = data.len().next_multiple_of(size as usize);
            data.resize(start + size as usize, 0);
            data[start..start + 8].copy_from_slice(&bits.to_le_bytes());
            start as i32
        });
        Source::Memory(Memory::new(Base::Data, offset))
    }

    pub fn immediate(&self, value: Value) -> Option<i32> {
        let bits = self.function.constant_of(value)?;
        if is_wide(self.function.type_of(value)) { i32::try_from(bits).ok() } else { Some(bits as i32) }
    }

    pub fn copy(&mut self, to: VReg, from: VReg) {
        self.push_as(InstKind::Copy, Inst::Copy, &Operands::of(&[write_anywhere(to), read_anywhere(from)]));
    }

    /// It may change the flags, so it must not come between a comparison and its use.
    pub fn assign(&mut self, to: VReg, value: Value) {
        let data = self.function.values[value];
        match data.kind {
            ValueKind::Variable => {
                let from = self.register(value);
                self.copy(to, from);
            }
            ValueKind::Constant(bits) if data.ty.is_float() && bits != 0 => {
                let constant = self.data(bits as u64, 8);
                self.out.push(Inst::plain(forms::load(data.ty.into()), Field::Operand(0), constant), &[write(to)]);
            }
            ValueKind::Constant(bits) => self.assign_constant(to, bits),
            ValueKind::Symbol(symbol) => self.out.push(Inst::Symbol(symbol.as_u32()), &[write(to)]),
            ValueKind::SlotAddress(..) => self.assign_address(to, Address::new(value, 0)),
        }
    }

    pub fn assign_constant(&mut self, to: VReg, bits: i64) {
        match i32::try_from(bits) {
            Ok(_) => self.push_as(InstKind::Constant, Inst::Constant(bits), &Operands::of(&[write_anywhere(to)])),
            Err(_) => self.out.push(Inst::Constant(bits), &[write(to)]),
        }
    }

    pub fn assign_address(&mut self, to: VReg, address: Address) {
        let mut operands = Operands::of(&[write(to)]);
        let memory = self.memory(address, &mut operands);
        self.push(Inst::plain(forms::LEA, Field::Operand(0), Source::Memory(memory)), &operands);
    }

    pub fn load(&mut self, to: VReg, access: Access, address: Address, faults: bool) {
        let mut operands = Operands { faults, ..Operands::of(&[write(to)]) };
        let memory = self.memory(address, &mut operands);
        self.push(Inst::plain(forms::load(access), Field::Operand(0), Source::Memory(memory)), &operands);
    }

    /// Makes the load that was put off, if there is one.
    pub fn flush(&mut self) {
        if let Some(load) = self.pending.take() {
            let to = self.out.vreg(load.dst);
            self.load(to, load.access, load.address, load.faults);
        }
    }

    pub fn is_pending(&self, value: Value) -> bool {
        self.pending.is_some_and(|load| load.dst == value)
    }

    pub fn register(&mut self, value: Value) -> VReg {
        if self.is_pending(value) {
            self.flush();
        }
        if self.function.is_variable(value) {
            return self.out.vreg(value);
        }
        let temporary = self.out.temporary(self.function.type_of(value));
        self.assign(temporary, value);
        temporary
    }

    /// The memory operand of the load that was put off, if that gives `value` and `accepts` its width.
    pub fn folded(
        &mut self,
        value: Value,
        accepts: impl FnOnce(Access) -> bool,
        operands: &mut Operands,
    ) -> Option<Source> {
        let load = self.pending.take_if(|load| load.dst == value && accepts(load.access))?;
        operands.faults = load.faults;
        Some(Source::Memory(self.memory(load.address, operands)))
    }

    /// A register or memory, whichever the value is in.
    pub fn source(&mut self, value: Value, operands: &mut Operands) -> Source {
        match self.function.constant_of(value) {
            Some(bits) if self.function.type_of(value).is_float() => self.data(bits as u64, 8),
            _ => self.folded(value, |access| access.bytes() >= 4, operands).unwrap_or_else(|| {
                let vreg = self.register(value);
                Source::Operand(operands.add(if self.function.is_variable(value) {
                    read_anywhere(vreg)
                } else {
                    read(vreg)
                }))
            }),
        }
    }

    pub fn source_or_immediate(&mut self, value: Value, operands: &mut Operands) -> inst::Value {
        self.immediate(value).map_or_else(|| inst::Value::At(self.source(value, operands)), inst::Value::Immediate)
    }

    pub fn memory(&mut self, mut address: Address, operands: &mut Operands) -> Memory {
        if let Some(index) = address.index.and_then(|index| self.function.constant_of(index))
            && let Some(offset) = index.checked_mul(address.scale.into()).filter(|_| index >= 0)
            && let Some(offset) = i32::try_from(offset).ok().and_then(|offset| offset.checked_add(address.offset))
        {
            address = Address::new(address.base, offset);
        }
        let (base, offset) = match self.function.values[address.base].kind {
            ValueKind::SlotAddress(slot, offset) => (Base::Slot(slot), offset.wrapping_add(address.offset)),
            ValueKind::Symbol(symbol) if self.function.symbols[symbol].near && address.index.is_none() => {
                (Base::Near(symbol.index() as u32), address.offset)
            }
            _ => (Base::Operand(operands.add(read(self.register(address.base)))), address.offset),
        };
        let index = address.index.map(|index| (operands.add(read(self.register(index))), address.scale));
        Memory { base, index, offset }
    }
}
