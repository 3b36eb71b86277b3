//! Arguments and locals: where each lives, and how it starts.

use ir::{Access, Address, Alias, Op, ParamType, SlotRole, Source, Type, Value};

use super::Builder;
use super::layouts::{self, Shape};
use super::lookup::GenericContext;
use super::outline::{Outline, Usage};
use super::place::{Item, Place, StructValue};
use super::stack::Stack;
use crate::host::{ContextSource, IlType, MethodBody, Result};
use crate::il::Variable;
use crate::{Decline, DeclineKind};

#[derive(Clone, Copy)]
enum Storage {
    Variable(Value, Access),
    Slot { address: Value, shape: Shape, is_exposed: bool },
}

pub(super) struct Variables {
    arguments: Vec<Storage>,
    /// `None` for a local that the IL never names.
    locals: Vec<Option<Storage>>,
    /// As it was on entry.
    pub this: Option<Value>,
}

fn param_type(shape: Shape) -> ParamType {
    match shape {
        Shape::Scalar(access) => ParamType::Scalar(access.value_type()),
        Shape::Struct(layout) => ParamType::Struct(layout),
    }
}

fn allocate(builder: &mut Builder, shape: Shape, source: Source, usage: Usage, pinned: bool) -> Storage {
    let pinned = pinned && matches!(shape, Shape::Scalar(Access::Ref | Access::Byref));
    let layout = match shape {
        Shape::Scalar(access) if !usage.is_address_taken && !pinned => {
            let variable = builder.function.add_variable(access.value_type(), source.into());
            return Storage::Variable(builder.mark_small(variable, access), access);
        }
        Shape::Scalar(access) => builder.layouts.of_scalar(&mut builder.function, access),
        Shape::Struct(layout) => layout,
    };
    let slot = builder.function.add_slot(layout, source.into());
    if pinned {
        builder.function.slots[slot].role = SlotRole::Pinned;
    }
    Storage::Slot { address: builder.function.slot_address(slot, 0), shape, is_exposed: usage.is_address_taken }
}

/// Appends a parameter to the function's signature, and gives its index.
fn add_parameter(builder: &mut Builder, ty: ParamType) -> Result<u16> {
    let params = &mut builder.function.signature.params;
    params.push(ty);
    u16::try_from(params.len() - 1).map_err(|_| Decline::new(DeclineKind::Limit, "more than 65,536 parameters"))
}

impl Variables {
    /// Gives the function its signature, and fills its entry block.
    pub fn of_root(builder: &mut Builder, body: &MethodBody, outline: &Outline) -> Result<Self> {
        let signature = &body.signature;
        let result = signature.result.map(|ty| layouts::shape(builder, ty)).transpose()?;
        builder.function.signature.result = result.map(param_type);
        builder.function.signature.has_this = signature.has_this;

        let mut variables = Self { arguments: Vec::new(), locals: Vec::new(), this: None };
        let mut arrivals = Vec::new();
        if signature.has_this {
            let ty = if body.this_is_byref { IlType::ByRef } else { IlType::Ref };
            variables.this = variables.receive(builder, ty, Source::This, outline, &mut arrivals)?;
        }
        if signature.has_context_argument {
            let parameter = add_parameter(builder, ParamType::Scalar(Type::I64))?;
            builder.context =
                Some(GenericContext { value: builder.compute(Type::I64, Op::Param(parameter)), parameter });
        }
        if body.generic_context == Some(ContextSource::This) {
            builder.context = variables.this.map(|value| GenericContext { value, parameter: 0 });
        }
        if body.keep_context_alive {
            builder.function.kept_context = builder.context.map(|context| context.parameter);
        }
        for &ty in &signature.parameters {
            let source = Source::Argument(variables.arguments.len() as u16);
            variables.receive(builder, ty, source, outline, &mut arrivals)?;
        }
        for (storage, arrived) in arrivals {
            match storage {
                Storage::Variable(variable, access) => {
                    let value = builder.normalize(arrived, access)?;
                    if value == arrived {
                        builder.assign(variable, Op::Copy(value));
                    } else {
                        builder.move_into(variable, value);
                    }
                }
                Storage::Slot { address, shape, .. } => place(address).store(builder, shape, arrived.into())?,
            }
        }

        for ((number, local), &usage) in (0..=u16::MAX).zip(&body.locals).zip(&outline.locals) {
            let shape = usage.is_used.then(|| layouts::shape(builder, local.ty)).transpose()?;
            let storage = shape.map(|shape| allocate(builder, shape, Source::Local(number), usage, local.pinned));
            if let Some(storage) = storage.filter(|_| body.init_locals) {
                clear_all_but_references(builder, storage);
            }
            variables.locals.push(storage);
        }
        Ok(variables)
    }

    /// Gives the value of a scalar parameter on entry. One that has yet to reach its storage joins `arrivals`, since
    /// parameters must stand first.
    fn receive(
        &mut self,
        builder: &mut Builder,
        ty: IlType,
        source: Source,
        outline: &Outline,
        arrivals: &mut Vec<(Storage, Value)>,
    ) -> Result<Option<Value>> {
        let usage = outline.arguments[self.arguments.len()];
        let shape = layouts::shape(builder, ty)?;
        let parameter = add_parameter(builder, param_type(shape))?;
        let storage = allocate(builder, shape, source, usage, false);
        self.arguments.push(storage);
        Ok(match storage {
            Storage::Variable(variable, access)
                if access.bytes() >= 4 && !(source == Source::This && usage.is_assigned) =>
            {
                builder.assign(variable, Op::Param(parameter));
                Some(variable)
            }
            Storage::Variable(_, access) | Storage::Slot { shape: Shape::Scalar(access), .. } => {
                let arrived = builder.compute(access.value_type(), Op::Param(parameter));
                arrivals.push((storage, arrived));
                Some(arrived)
            }
            Storage::Slot { address, .. } => {
                if let Some((slot, _)) = builder.function.slot_of(Address::new(address, 0)) {
                    builder.effect(Op::StructParam(parameter, slot));
                }
                None
            }
        })
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }

    fn storage(&self, variable: Variable) -> Storage {
        match variable {
            Variable::Argument(number) => self.arguments[usize::from(number)],
            Variable::Local(number) => self.locals[usize::from(number)].expect("the outline saw each use"),
        }
    }

    pub fn load(&self, builder: &mut Builder, variable: Variable) -> Item {
        match self.storage(variable) {
            Storage::Variable(value, _) => value.into(),
            Storage::Slot { address, shape: Shape::Struct(layout), is_exposed } => {
                Item::Struct(StructValue { address: Address::new(address, 0), layout, is_exposed })
            }
            Storage::Slot { address, shape, .. } => place(address).load(builder, shape),
        }
    }

    pub fn address(&self, variable: Variable) -> Value {
        let Storage::Slot { address, .. } = self.storage(variable) else { unreachable!("the outline saw each use") };
        address
    }

    pub fn store(&self, builder: &mut Builder, stack: &mut Stack, variable: Variable) -> Result<()> {
        let item = stack.pop(builder)?;
        match self.storage(variable) {
            Storage::Variable(variable, access) => {
                let value = builder.normalize(item.scalar()?, access)?;
                stack.release_variable(builder, variable);
                if stack.holds(value) {
                    builder.assign(variable, Op::Copy(value));
                } else {
                    builder.move_into(variable, value);
                }
                Ok(())
            }
            Storage::Slot { address, shape, is_exposed } => {
                if is_exposed {
                    stack.release_memory(builder, 0);
                } else {
                    stack.release_slot(builder, address);
                }
                place(address).store(builder, shape, item)
            }
        }
    }
}

fn place(slot: Value) -> Place {
    Place::valid(Address::new(slot, 0), Alias::Any)
}

/// References start as null without being told to.
fn clear_all_but_references(builder: &mut Builder, storage: Storage) {
    match storage {
        Storage::Variable(_, Access::Ref | Access::Byref)
        | Storage::Slot { shape: Shape::Scalar(Access::Ref | Access::Byref), .. } => {}
        Storage::Variable(variable, access) => {
            let zero = builder.constant(access.value_type(), 0);
            builder.assign(variable, Op::Copy(zero));
        }
        Storage::Slot { address, shape, .. } => place(address).clear(builder, shape),
    }
}
