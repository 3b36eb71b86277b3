//! Turns IR values into the operands of machine instructions.

use cranelift_entity::EntityRef;
use ir::{Access, Address, Fault, Function, Op, Symbol, Type, Value, ValueKind};
use lsra::{InstKind, Operand, RegSet, ThrowPoint, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::MAX_BLOCK_OFFSET;
use super::{Select, Selected, select_op};
use crate::backend::builder::{Builder, read, read_anywhere, write, write_anywhere};
use crate::backend::inst::{Base, Destination, Inst, InstOf, Memory};
use crate::host::{EntryPoint, Helper, Helpers};
use crate::{CpuFeatures, Decline};

/// The operands of the instruction that is being put together.
#[derive(Default)]
pub(crate) struct Operands {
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

pub(crate) struct Selector<'a, T: Select> {
    pub out: Builder<'a, InstOf<T>>,
    pub function: &'a Function,
    resolve_helper: Helpers<'a>,
    pub cpu: CpuFeatures,
    /// An operation that has been put off, so that the next instruction can take it in.
    pub pending: Option<(Value, &'a Op)>,
    pub return_buffer: Option<Value>,
    pub selected: Selected,
    data_offsets: FxHashMap<(u64, u32), i32>,
    helpers: SmallVec<[(Helper, Destination); 4]>,
}

pub(crate) fn is_wide(ty: Type) -> bool {
    ty.bytes() == 8
}

impl<'a, T: Select> Selector<'a, T> {
    pub fn new(out: Builder<'a, InstOf<T>>, resolve_helper: Helpers<'a>, cpu: CpuFeatures) -> Self {
        let function = out.function;
        let selected = Selected { symbols: function.symbols.values().cloned().collect(), ..Selected::default() };
        let (data_offsets, helpers) = Default::default();
        Self { out, function, resolve_helper, cpu, pending: None, return_buffer: None, selected, data_offsets, helpers }
    }

    pub fn push(&mut self, inst: InstOf<T>, operands: &Operands) {
        self.push_as(InstKind::Plain, inst, operands);
    }

    pub fn push_as(&mut self, kind: InstKind, inst: InstOf<T>, operands: &Operands) {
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
    pub fn data(&mut self, bits: u64, size: u32) -> Memory {
        let data = &mut self.selected.data;
        let offset = *self.data_offsets.entry((bits, size)).or_insert_with(|| {
            let start = data.len().next_multiple_of(size as usize);
            data.resize(start + size as usize, 0);
            data[start..start + 8].copy_from_slice(&bits.to_le_bytes());
            start as i32
        });
        Memory::new(Base::Data, offset)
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
            ValueKind::Constant(bits) if data.ty.is_float() && T::makes_float(data.ty, bits) => {
                self.out.push(Inst::Constant(bits), &[write(to)]);
            }
            ValueKind::Constant(bits) if data.ty.is_float() && bits != 0 => {
                let constant = self.data(bits as u64, 8);
                self.out.push(Inst::Load(data.ty.into(), constant), &[write(to)]);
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
        self.push(Inst::AddressOf(memory), &operands);
    }

    pub fn load(&mut self, to: VReg, access: Access, address: Address, faults: bool) {
        let mut operands = Operands { faults, ..Operands::of(&[write(to)]) };
        let memory = self.memory(address, &mut operands);
        self.push(Inst::Load(access, memory), &operands);
    }

    /// Selects the operation that was put off, if there is one.
    pub fn flush(&mut self) {
        if let Some((dst, op)) = self.pending.take() {
            select_op(self, op, Some(dst)).expect("what is put off needs no helper");
        }
    }

    pub fn is_pending(&self, value: Value) -> bool {
        self.pending.is_some_and(|(dst, _)| dst == value)
    }

    /// What `accept` makes of the operation that gives `value`, if that was put off. It is then the caller's to select.
    pub fn take_pending<R>(&mut self, value: Value, accept: impl FnOnce(&Op) -> Option<R>) -> Option<R> {
        let taken = accept(self.pending.filter(|(dst, _)| *dst == value)?.1)?;
        self.pending = None;
        Some(taken)
    }

    /// Where a result goes, even if nothing wants it.
    pub fn destination(&mut self, dst: Option<Value>, ty: Type) -> VReg {
        match dst {
            Some(dst) => self.out.vreg(dst),
            None => self.out.temporary(ty),
        }
    }

    /// Throws on the condition, which may name `operands`.
    pub fn trap(&mut self, condition: T::Condition, operands: &[Operand], fault: Fault) -> Result<(), Decline> {
        self.prepare_stub(fault)?;
        let inst = Inst::Trap(condition, fault);
        self.out.push_special(inst, operands, RegSet::NONE, InstKind::Plain, Some(ThrowPoint::Stub));
        Ok(())
    }

    pub fn prepare_stub(&mut self, fault: Fault) -> Result<(), Decline> {
        if self.selected.throwers.iter().all(|(known, _)| *known != fault) {
            let thrower = self.helper(fault.into())?;
            self.selected.throwers.push((fault, thrower));
        }
        self.selected.needs_frame = true;
        Ok(())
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

    pub fn memory(&mut self, mut address: Address, operands: &mut Operands) -> Memory {
        if let Some(index) = address.index.and_then(|index| self.function.constant_of(index))
            && let Some(offset) = index.checked_mul(address.scale.into()).filter(|_| index >= 0)
            && let Some(offset) = i32::try_from(offset).ok().and_then(|offset| offset.checked_add(address.offset))
            && offset <= MAX_BLOCK_OFFSET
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
