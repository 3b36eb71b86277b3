//! The function that is being built, and how our values, blocks and frame appear in it.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, types};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, Variable};
use ir::{Block, Function, Home, Region, Type, Value, ValueKind};

use super::{Method, Notes, Site};
use crate::frame::Spot;

pub(super) const WORD: cl::Type = types::I64;
/// For memory that is known to be there.
pub(super) const VALID: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) fn machine_type(ty: Type) -> cl::Type {
    match ty {
        Type::I32 => types::I32,
        Type::I64 | Type::Ref | Type::Byref => WORD,
        Type::F32 => types::F32,
        Type::F64 => types::F64,
    }
}

/// A base and an offset.
#[derive(Clone, Copy)]
pub(super) struct Pointer(pub cl::Value, pub i32);

impl Pointer {
    pub fn plus(self, bytes: u32) -> Self {
        Self(self.0, self.1.wrapping_add(bytes as i32))
    }
}

pub(super) struct Builder<'a> {
    pub method: &'a Method<'a>,
    pub function: &'a Function,
    pub out: FunctionBuilder<'a>,
    pub notes: Notes,
    /// In a funclet: the body's frame pointer, and the offset of the locals from it.
    pub body_frame: Option<(cl::Value, i32)>,
    pub site: Site,
    pub is_cold: bool,
    /// For each region that has a call, the block from which its catches resume.
    pub landings: SecondaryMap<Region, Option<cl::Block>>,
    pub return_buffer: Option<Value>,
    variables: SecondaryMap<Value, Option<Variable>>,
    /// The SSA builder takes memory for each variable times each block, so it gets none that lives in one block only.
    temporaries: SecondaryMap<Value, Option<cl::Value>>,
    blocks: SecondaryMap<Block, Option<cl::Block>>,
}

impl<'a> Builder<'a> {
    pub fn new(method: &'a Method<'a>, out: FunctionBuilder<'a>, notes: Notes) -> Self {
        Self {
            method,
            function: method.function,
            out,
            notes,
            body_frame: None,
            site: Site { il_offset: 0, region: Region::ROOT },
            is_cold: false,
            landings: SecondaryMap::new(),
            return_buffer: None,
            variables: SecondaryMap::new(),
            temporaries: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
        }
    }

    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.out.ins()
    }

    pub fn move_to(&mut self, site: Site) {
        if self.notes.sites.last() != Some(&site) {
            self.out.set_srcloc(cl::SourceLoc::new(self.notes.sites.len() as u32));
            self.notes.sites.push(site);
        }
        self.site = site;
    }

    pub fn block(&mut self, block: Block) -> cl::Block {
        *self.blocks[block].get_or_insert_with(|| self.out.create_block())
    }

    /// A further piece of the block that is being translated.
    pub fn new_block(&mut self) -> cl::Block {
        if self.is_cold { self.new_cold_block() } else { self.out.create_block() }
    }

    pub fn new_cold_block(&mut self) -> cl::Block {
        let block = self.out.create_block();
        self.out.set_cold_block(block);
        block
    }

    /// No more edges will lead to the block.
    pub fn continue_in(&mut self, block: cl::Block) {
        self.out.seal_block(block);
        self.out.switch_to_block(block);
    }

    fn variable(&mut self, value: Value) -> Variable {
        *self.variables[value].get_or_insert_with(|| {
            let ty = self.function.type_of(value);
            let variable = self.out.declare_var(machine_type(ty));
            if ty.is_gc() {
                self.out.declare_var_needs_stack_map(variable);
            }
            variable
        })
    }

    pub fn assign(&mut self, dst: Option<Value>, value: cl::Value) {
        let Some(dst) = dst else { return };
        if self.method.variables.number(dst).is_some() {
            let variable = self.variable(dst);
            return self.out.def_var(variable, value);
        }
        self.temporaries[dst] = Some(value);
        if self.function.type_of(dst).is_gc() {
            self.out.declare_value_needs_stack_map(value);
        }
    }

    /// What was last assigned, in whatever mode.
    pub fn assigned(&mut self, value: Value) -> cl::Value {
        self.temporaries[value].unwrap_or_else(|| {
            let variable = self.variable(value);
            self.out.use_var(variable)
        })
    }

    pub fn read(&mut self, value: Value) -> cl::Value {
        let ty = machine_type(self.function.type_of(value));
        match (self.function.values[value].kind, self.method.read_from[value]) {
            (ValueKind::Variable, None) => self.assigned(value),
            (ValueKind::Variable, Some(home)) => self.reload(home),
            (ValueKind::Constant(bits), _) => self.constant(ty, bits),
            (ValueKind::Symbol(symbol), _) => self.word(self.function.symbols[symbol].address),
            (ValueKind::SlotAddress(slot, offset), _) => {
                let pointer = self.in_frame(self.method.layout.slot(slot));
                self.address(pointer.plus(offset as u32))
            }
        }
    }

    pub fn reload(&mut self, home: Home) -> cl::Value {
        let pointer = self.in_frame(self.method.layout.home(home));
        self.load(machine_type(self.function.homes[home].ty), pointer)
    }

    pub fn constant(&mut self, ty: cl::Type, bits: i64) -> cl::Value {
        match ty {
            types::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            _ => self.ins().iconst(ty, bits),
        }
    }

    pub fn word(&mut self, bits: u64) -> cl::Value {
        self.constant(WORD, bits as i64)
    }

    /// The same bits, as a value with a life of its own in the stack maps. Those are made before Cranelift folds it.
    pub fn copy(&mut self, value: cl::Value) -> cl::Value {
        self.ins().iadd_imm_s(value, 0)
    }

    pub fn in_frame(&mut self, spot: Spot) -> Pointer {
        match (self.body_frame, self.notes.locals, spot) {
            (Some((frame, locals_offset)), ..) => Pointer(frame, spot.offset(locals_offset)),
            (None, Some(locals), Spot::Local(offset)) => Pointer(self.ins().stack_addr(WORD, locals, 0), offset),
            (None, ..) => Pointer(self.ins().get_frame_pointer(WORD), spot.offset(0)),
        }
    }

    pub fn outgoing(&mut self, offset: u32) -> Pointer {
        let slot = self.notes.outgoing;
        Pointer(self.ins().stack_addr(WORD, slot, 0), offset as i32)
    }

    pub fn address(&mut self, Pointer(base, offset): Pointer) -> cl::Value {
        if offset == 0 { base } else { self.ins().iadd_imm_s(base, i64::from(offset)) }
    }

    pub fn load(&mut self, ty: cl::Type, Pointer(base, offset): Pointer) -> cl::Value {
        self.ins().load(ty, VALID, base, offset)
    }

    pub fn store(&mut self, Pointer(base, offset): Pointer, value: cl::Value) {
        self.ins().store(VALID, value, base, offset);
    }

    pub fn type_of(&self, value: cl::Value) -> cl::Type {
        self.out.func.dfg.value_type(value)
    }

    pub fn unreachable(&mut self) {
        self.ins().trap(cl::TrapCode::unwrap_user(1));
    }
}
