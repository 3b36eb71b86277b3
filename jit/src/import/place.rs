//! Values of any type, and the places in memory that hold them.

use ir::{Address, Alias, Arg, LayoutId, Memory, Op, Type, Value};

use super::Builder;
use super::layouts::Shape;
use crate::Decline;
use crate::host::{Result, object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item {
    Scalar(Value),
    Struct(StructValue),
}

/// A struct that is left where it was loaded from until something could change it there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StructValue {
    /// Known to be valid.
    pub address: Address,
    pub layout: LayoutId,
    /// Any store or call may change it.
    pub is_exposed: bool,
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self::Scalar(value)
    }
}

impl Item {
    /// The struct in a slot whose address the IL never sees.
    pub fn in_slot(slot: Value, layout: LayoutId) -> Self {
        Self::Struct(StructValue { address: Address::new(slot, 0), layout, is_exposed: false })
    }

    pub fn is_exposed(self) -> bool {
        matches!(self, Self::Struct(value) if value.is_exposed)
    }

    pub fn scalar(self) -> Result<Value> {
        match self {
            Self::Scalar(value) => Ok(value),
            Self::Struct(_) => Err(Decline::invalid("a struct stands where a primitive is needed")),
        }
    }

    /// The address of a struct that can stand for one of this layout.
    pub fn struct_address(self, builder: &Builder, layout: LayoutId) -> Result<Address> {
        let layouts = &builder.function.layouts;
        match self {
            Self::Struct(value) if layouts[value.layout].size == layouts[layout].size => Ok(value.address),
            _ => Err(Decline::invalid("an operand is not the struct that is needed")),
        }
    }

    /// As an argument. The callee truncates a small integer.
    pub fn argument(self, builder: &mut Builder, shape: Shape) -> Result<Arg> {
        match shape {
            Shape::Scalar(access) => builder.coerce(self.scalar()?, access.value_type()).map(Arg::Value),
            Shape::Struct(layout) => {
                let address = self.struct_address(builder, layout)?;
                Ok(Arg::Struct(builder.address_value(address), layout))
            }
        }
    }

    /// Assigns the variable or slot that this names.
    pub fn fill(self, builder: &mut Builder, from: Self) -> Result<()> {
        match self {
            Self::Scalar(variable) => {
                let value = builder.coerce(from.scalar()?, builder.type_of(variable))?;
                builder.assign(variable, Op::Copy(value));
                Ok(())
            }
            Self::Struct(slot) => {
                Place::valid(slot.address, Alias::Any).store(builder, Shape::Struct(slot.layout), from)
            }
        }
    }

    /// A copy that nothing else can change.
    pub fn snapshot(self, builder: &mut Builder) -> Self {
        match self {
            Self::Scalar(value) if !builder.function.is_variable(value) => self,
            Self::Scalar(value) => {
                let copy = builder.compute(builder.type_of(value), Op::Copy(value));
                builder.classes.inherit(copy, value);
                copy.into()
            }
            Self::Struct(value) => Self::in_slot(value.copy_to_slot(builder), value.layout),
        }
    }
}

impl StructValue {
    /// The address of a new slot that holds the value.
    pub fn copy_to_slot(self, builder: &mut Builder) -> Value {
        let slot = builder.temporary_slot(self.layout);
        builder.effect(Op::CopyBlock { to: Address::new(slot, 0), from: self.address, layout: self.layout });
        slot
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub address: Address,
    pub memory: Memory,
}

impl Place {
    pub fn valid(address: Address, alias: Alias) -> Self {
        Self { address, memory: Memory::valid(alias) }
    }

    /// The whole of the slot at this address.
    pub fn of_slot(slot: Value) -> Self {
        Self::valid(Address::new(slot, 0), Alias::Any)
    }

    /// At an offset from an object or pointer that may be null.
    pub fn at(builder: &mut Builder, base: Value, offset: u32, alias: Alias) -> Result<Self> {
        let base = if builder.type_of(base).is_pointer_sized() { base } else { builder.coerce(base, Type::I64)? };
        let memory = Memory { may_fault: !builder.is_non_null(base), ..Memory::valid(alias) };
        let place = Self { address: Address::new(base, offset as i32), memory };
        Ok(if offset < object::NULL_GUARD_BYTES { place } else { place.checked(builder) })
    }

    pub fn through(builder: &mut Builder, pointer: Value) -> Result<Self> {
        Self::at(builder, pointer, 0, Alias::Any)
    }

    #[must_use]
    pub fn volatile(self, volatile: bool) -> Self {
        Self { memory: Memory { volatile, ..self.memory }, ..self }
    }

    /// Does the null check now.
    pub fn checked(self, builder: &mut Builder) -> Self {
        if self.memory.may_fault {
            builder.effect(Op::NullCheck(self.address.base));
        }
        Self { memory: Memory { may_fault: false, ..self.memory }, ..self }
    }

    pub fn pointer(self, builder: &mut Builder) -> Value {
        let address = self.checked(builder).address;
        let pointer = builder.address_value(address);
        if pointer == address.base { pointer } else { builder.non_null(pointer) }
    }

    pub fn load(self, builder: &mut Builder, shape: Shape) -> Item {
        match shape {
            Shape::Scalar(access) => builder.load(access, self.address, self.memory).into(),
            Shape::Struct(layout) => {
                let item =
                    Item::Struct(StructValue { address: self.checked(builder).address, layout, is_exposed: true });
                if !self.memory.volatile {
                    return item;
                }
                let copy = item.snapshot(builder);
                builder.effect(Op::Fence);
                copy
            }
        }
    }

    pub fn store(self, builder: &mut Builder, shape: Shape, item: Item) -> Result<()> {
        match shape {
            Shape::Scalar(access) => {
                let value = builder.coerce(item.scalar()?, access.value_type())?;
                builder.effect(Op::Store(access, self.address, value, self.memory));
            }
            Shape::Struct(layout) => {
                let mut from = item.struct_address(builder, layout)?;
                let to = self.ready_for_block(builder);
                if overlap_in_part(builder, to, from, layout) {
                    from = item.snapshot(builder).struct_address(builder, layout)?;
                }
                builder.effect(Op::CopyBlock { to, from, layout });
            }
        }
        Ok(())
    }

    pub fn clear(self, builder: &mut Builder, shape: Shape) {
        let op = match shape {
            Shape::Scalar(access) => {
                Op::Store(access, self.address, builder.constant(access.value_type(), 0), self.memory)
            }
            Shape::Struct(layout) => Op::ZeroBlock { to: self.ready_for_block(builder), layout },
        };
        builder.effect(op);
    }

    fn ready_for_block(self, builder: &mut Builder) -> Address {
        if self.memory.volatile {
            builder.effect(Op::Fence);
        }
        self.checked(builder).address
    }
}

/// Whether one member of a union is being assigned to another.
fn overlap_in_part(builder: &Builder, to: Address, from: Address, layout: LayoutId) -> bool {
    let function = &builder.function;
    let distance = match (function.slot_of(to), function.slot_of(from)) {
        (Some((to_slot, to)), Some((from_slot, from))) if to_slot == from_slot => to.abs_diff(from),
        _ if to.base == from.base => to.offset.abs_diff(from.offset),
        _ => return false,
    };
    (1..function.layouts[layout].size).contains(&distance)
}
