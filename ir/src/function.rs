//! A function and the arenas that it owns.

use std::fmt;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Address, Inst, Layout, Op, Region, RegionData, RegionKind, Terminator, Type};

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An operand: a variable, or an interned constant, symbol or slot address.
    Value = "v";
    Block = "block";
    /// A piece of the frame: a struct, or a local whose address is taken.
    Slot = "slot";
    /// The place in the frame where handlers find a local.
    Home = "home";
    LayoutId = "layout";
    SymbolId = "symbol";
}

/// Each original block's copy.
pub type Copies = FxHashMap<Block, Block>;

impl Block {
    /// It lies in the root region, and no terminator names it.
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Signature,
    /// Blocks that cannot be reached mean nothing.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub regions: PrimaryMap<Region, RegionData>,
    pub values: PrimaryMap<Value, ValueData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub homes: PrimaryMap<Home, HomeData>,
    pub layouts: PrimaryMap<LayoutId, Layout>,
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    /// The parameter that the runtime must find in the frame throughout: `this`, or the hidden generic context.
    pub kept_context: Option<u16>,
    pub is_ssa: bool,
    interned: FxHashMap<(Type, ValueKind), Value>,
    symbol_at: FxHashMap<u64, SymbolId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    /// `this`, the generic context, then the declared parameters. The back end adds a return buffer.
    pub params: Vec<ParamType>,
    pub has_this: bool,
    pub result: Option<ParamType>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParamType {
    Scalar(Type),
    Struct(LayoutId),
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub region: Region,
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// It is expected to run rarely or never, and so is whatever only it leads to.
    pub cold: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Phi {
    pub dst: Value,
    /// One for each predecessor.
    pub args: Vec<(Block, Value)>,
    /// This home holds the phi's value on entry to the block.
    pub home: Option<Home>,
}

impl Phi {
    pub fn arg(&self, predecessor: Block) -> Option<Value> {
        self.args.iter().find(|(block, _)| *block == predecessor).map(|&(_, value)| value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueData {
    pub ty: Type,
    pub kind: ValueKind,
    /// Every value that it takes is an address that can be read.
    pub non_null: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// Until it is assigned, a reference is null and anything else is unspecified.
    Variable,
    /// An `i32` is sign-extended, and a float is its bits.
    Constant(i64),
    Symbol(SymbolId),
    /// Of type `i64`, as the frame never moves. It may stand wherever a `byref` may.
    SlotAddress(Slot, i32),
}

/// What a variable or slot is in the source, for listings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub source: Source,
    /// For a promoted field, its offset in the struct.
    pub field: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    This,
    /// By IL number, like `Local`.
    Argument(u16),
    Local(u16),
    #[default]
    Temporary,
}

impl From<Source> for Origin {
    fn from(source: Source) -> Self {
        Self { source, field: None }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source {
            Source::This => write!(f, "this"),
            Source::Argument(number) => write!(f, "arg{number}"),
            Source::Local(number) => write!(f, "loc{number}"),
            Source::Temporary => write!(f, "tmp"),
        }?;
        self.field.map_or(Ok(()), |offset| write!(f, "+{offset}"))
    }
}

/// The references in a slot are null on entry. Its other bytes are unspecified until written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlotData {
    pub layout: LayoutId,
    pub role: SlotRole,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlotRole {
    Local,
    /// What it refers to does not move. It is never promoted.
    Pinned,
    /// Placed form: a struct parameter, at this offset among the stack arguments.
    Incoming(u32),
    /// The method's return address. Only the host reads it.
    ReturnAddress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HomeData {
    pub ty: Type,
    pub origin: Origin,
}

/// An address that the host gave: a handle, a cell, code, a static, or an object that never moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub address: u64,
    /// The host promises that it lies within 2 GiB of the code.
    pub near: bool,
    /// Empty unless a listing is wanted.
    pub name: String,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(signature: Signature) -> Self {
        let mut function = Self {
            signature,
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            values: PrimaryMap::with_capacity(128),
            slots: PrimaryMap::new(),
            homes: PrimaryMap::new(),
            layouts: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            kept_context: None,
            is_ssa: false,
            interned: FxHashMap::default(),
            symbol_at: FxHashMap::default(),
        };
        function.add_region(Region::ROOT, RegionKind::Root);
        function.add_block(Region::ROOT);
        function
    }

    /// An empty block that ends in `Unreachable`.
    pub fn add_block(&mut self, region: Region) -> Block {
        let terminator = Terminator::Unreachable;
        self.blocks.push(BlockData { region, phis: Vec::new(), insts: Vec::new(), terminator, cold: false })
    }

    pub fn add_variable(&mut self, ty: Type, origin: Origin) -> Value {
        self.values.push(ValueData { ty, kind: ValueKind::Variable, non_null: false, origin })
    }

    pub fn add_temporary(&mut self, ty: Type) -> Value {
        self.add_variable(ty, Origin::default())
    }

    pub fn add_slot(&mut self, layout: LayoutId, origin: Origin) -> Slot {
        self.slots.push(SlotData { layout, role: SlotRole::Local, origin })
    }

    fn intern(&mut self, ty: Type, kind: ValueKind) -> Value {
        let non_null = !matches!(kind, ValueKind::Constant(_));
        let data = ValueData { ty, kind, non_null, origin: Origin::default() };
        *self.interned.entry((ty, kind)).or_insert_with(|| self.values.push(data))
    }

    /// The constant with these bits, truncated to the type.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.intern(ty, ValueKind::Constant(ty.truncate(bits)))
    }

    pub fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        let bits = if ty == Type::F32 { u64::from((number as f32).to_bits()) } else { number.to_bits() };
        self.constant(ty, bits as i64)
    }

    /// A symbol's address, as an `i64` or, for an object that never moves, a `ref`. The address is not zero.
    pub fn symbol(&mut self, ty: Type, symbol: Symbol) -> Value {
        let id = *self.symbol_at.entry(symbol.address).or_insert_with(|| self.symbols.push(symbol));
        self.symbol_value(ty, id)
    }

    pub fn symbol_value(&mut self, ty: Type, symbol: SymbolId) -> Value {
        self.intern(ty, ValueKind::Symbol(symbol))
    }

    pub fn slot_address(&mut self, slot: Slot, offset: i32) -> Value {
        self.intern(Type::I64, ValueKind::SlotAddress(slot, offset))
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn is_variable(&self, value: Value) -> bool {
        self.values[value].kind == ValueKind::Variable
    }

    pub fn constant_of(&self, value: Value) -> Option<i64> {
        if let ValueKind::Constant(bits) = self.values[value].kind { Some(bits) } else { None }
    }

    /// The slot that an address is based on, and the constant part of the offset into it.
    pub fn slot_of(&self, address: Address) -> Option<(Slot, i32)> {
        match self.values[address.base].kind {
            ValueKind::SlotAddress(slot, offset) => Some((slot, offset.wrapping_add(address.offset))),
            _ => None,
        }
    }

    pub fn push(&mut self, block: Block, dst: Option<Value>, op: Op, il_offset: u32) {
        self.blocks[block].insts.push(Inst { dst, op, il_offset });
    }

    /// Renames a predecessor in the phis of `block`.
    pub fn replace_predecessor(&mut self, block: Block, old: Block, new: Block) {
        for (predecessor, _) in self.blocks[block].phis.iter_mut().flat_map(|phi| &mut phi.args) {
            if *predecessor == old {
                *predecessor = new;
            }
        }
    }

    /// Makes every edge from `from` to `old` lead to `new`. Phis are the caller's concern.
    pub fn redirect(&mut self, from: Block, old: Block, new: Block) {
        self.blocks[from].terminator.for_each_successor_mut(|successor| {
            if *successor == old {
                *successor = new;
            }
        });
    }

    /// Copies blocks that have no phis. Edges among them lead to the copies, and the others where they led.
    pub fn copy_blocks(&mut self, blocks: &[Block]) -> Copies {
        let copies: Copies =
            blocks.iter().map(|&block| (block, self.blocks.push(self.blocks[block].clone()))).collect();
        for &copy in copies.values() {
            self.blocks[copy].terminator.for_each_successor_mut(|next| *next = *copies.get(next).unwrap_or(next));
        }
        copies
    }

    /// Whether `value` may stand where a `wanted` is needed. What is not a variable never moves, so the collector need
    /// not be told apart what it is.
    pub fn fits(&self, value: Value, wanted: Type) -> bool {
        let ty = self.type_of(value);
        ty == wanted || !self.is_variable(value) && ty.is_pointer_sized() && wanted.is_pointer_sized()
    }

    /// Puts an empty block, in `region`, on the edges from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block, region: Region) -> Block {
        let middle = self.add_block(region);
        self.blocks[middle].terminator = Terminator::Jump(to);
        self.redirect(from, to, middle);
        self.replace_predecessor(to, from, middle);
        middle
    }
}
