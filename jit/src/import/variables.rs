//! Arguments and locals: where each lives, and how it starts.

use ir::{Access, Address, Op, ParamType, SlotRole, Source, Type, Value};

use super::layouts::{self, Shape};
use super::lookup::GenericContext;
use super::method::Method;
use super::outline::Usage;
use super::place::{Item, Place, StructValue};
use super::stack::{Entry, Stack};
use super::{Builder, limits};
use crate::host::{ContextSource, IlType, Result};
use crate::il::Variable;
use crate::{Decline, DeclineKind};

#[derive(Clone)]
enum Storage {
    Variable(Value, Access),
    /// In an inlined callee, what never changes needs no storage.
    Fixed(Entry),
    Slot {
        address: Value,
        shape: Shape,
        is_exposed: bool,
    },
}

#[derive(Default)]
pub(super) struct Variables {
    arguments: Vec<Storage>,
    /// `None` for a local that the IL never names.
    locals: Vec<Option<Storage>>,
    /// As it was on entry.
    pub this: Option<Value>,
    pinned: Vec<(Place, Shape)>,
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
    builder.inliner.looped_slots.extend(usage.is_addressed_in_loop.then_some(slot));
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
    pub fn of_root(builder: &mut Builder, method: &Method) -> Result<Self> {
        let (body, signature) = (&method.body, &method.body.signature);
        let result = signature.result.map(|ty| layouts::shape(builder, ty)).transpose()?;
        builder.function.signature.result = result.map(param_type);
        builder.function.signature.has_this = signature.has_this;

        let mut variables = Self::default();
        let mut arrivals = Vec::new();
        if signature.has_this {
            variables.this = variables.receive(builder, this_type(method), Source::This, method, &mut arrivals)?;
        }
        if signature.has_context_argument {
            let parameter = add_parameter(builder, ParamType::Scalar(Type::I64))?;
            builder.context = Some(GenericContext::Value(builder.compute(Type::I64, Op::Param(parameter))));
            builder.context_parameter = Some(parameter);
        }
        if body.generic_context == Some(ContextSource::This) {
            builder.context = variables.this.map(GenericContext::Value);
            builder.context_parameter = variables.this.map(|_| 0);
        }
        if body.keep_context_alive {
            builder.function.kept_context = builder.context_parameter;
        }
        for &ty in &signature.parameters {
            let source = Source::Argument(variables.arguments.len() as u16);
            variables.receive(builder, ty, source, method, &mut arrivals)?;
        }
        let params = builder.function.signature.params.iter();
        let structs = params.filter_map(|ty| if let ParamType::Struct(layout) = *ty { Some(layout) } else { None });
        limits::check_struct_arguments(&builder.function, structs)?;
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
                Storage::Slot { address, shape, .. } => {
                    Place::of_slot(address).store(builder, shape, arrived.into())?
                }
                Storage::Fixed(_) => unreachable!("a parameter has storage"),
            }
        }
        variables.add_locals(builder, method)?;
        Ok(variables)
    }

    /// Binds the arguments of a call that is being inlined.
    pub fn of_inlinee(builder: &mut Builder, callee: &Method, operands: &[Entry]) -> Result<Self> {
        let (signature, outline) = (&callee.body.signature, &callee.outline);
        let has_loops = outline.blocks.iter().any(|block| block.is_in_loop);
        // A filter of the caller can change its locals before the callee's finally reads them.
        let has_handlers = !callee.body.clauses.is_empty();
        let types = signature.has_this.then(|| this_type(callee)).into_iter().chain(signature.parameters.clone());
        let mut variables = Self::default();
        for ((number, ty), (operand, &usage)) in (0..=u16::MAX).zip(types).zip(operands.iter().zip(&outline.arguments))
        {
            let is_this = signature.has_this && number == 0;
            let shape = layouts::shape(builder, ty)?;
            let mut entry = operand.passed_as(builder, shape, usage.loads <= 1 && !has_loops && !is_this)?;
            let is_context = is_this && callee.body.generic_context == Some(ContextSource::This);
            if is_context || usage.is_read_only() && (has_handlers || entry.item.is_exposed()) {
                entry.item = entry.item.snapshot(builder);
            }
            if is_this {
                variables.this = Some(entry.item.scalar()?);
            }
            let storage = if usage.is_read_only() {
                Storage::Fixed(entry)
            } else {
                let (storage, item) =
                    (allocate(builder, shape, Source::Temporary, usage, false), entry.materialize(builder)?);
                storage.declare(builder, callee, Variable::Argument(number));
                match storage {
                    Storage::Variable(variable, _) => builder.assign(variable, Op::Copy(item.scalar()?)),
                    Storage::Slot { address, .. } => Place::of_slot(address).store(builder, shape, item)?,
                    Storage::Fixed(_) => unreachable!("storage was just allocated"),
                }
                storage
            };
            variables.arguments.push(storage);
        }
        builder.share_newest();
        variables.add_locals(builder, callee)?;
        Ok(variables)
    }

    fn add_locals(&mut self, builder: &mut Builder, method: &Method) -> Result<()> {
        let is_inlined = builder.inliner.is_in_callee();
        for ((number, local), &usage) in (0..=u16::MAX).zip(&method.body.locals).zip(&method.outline.locals) {
            if !usage.is_used() {
                self.locals.push(None);
                continue;
            }
            let shape = layouts::shape(builder, local.ty)?;
            let source = if is_inlined { Source::Temporary } else { Source::Local(number) };
            let storage = allocate(builder, shape, source, usage, local.pinned);
            storage.declare(builder, method, Variable::Local(number));
            // References start as null without being told to, but a callee may run many times in one frame.
            let is_null = !is_inlined && matches!(shape, Shape::Scalar(Access::Ref | Access::Byref));
            match storage {
                Storage::Variable(variable, access) if is_inlined || method.body.init_locals && !is_null => {
                    let zero = builder.constant(access.value_type(), 0);
                    builder.assign(variable, Op::Copy(zero));
                }
                Storage::Slot { address, .. } => {
                    if method.body.init_locals && !is_null {
                        Place::of_slot(address).clear(builder, shape);
                    }
                    if local.pinned && matches!(shape, Shape::Scalar(Access::Ref | Access::Byref)) {
                        self.pinned.push((Place::of_slot(address), shape));
                    }
                }
                _ => {}
            }
            self.locals.push(Some(storage));
        }
        Ok(())
    }

    pub fn pinned(&self) -> Vec<(Place, Shape)> {
        self.pinned.clone()
    }

    /// Gives the value of a scalar parameter on entry. One that has yet to reach its storage joins `arrivals`, since
    /// parameters must stand first.
    fn receive(
        &mut self,
        builder: &mut Builder,
        ty: IlType,
        source: Source,
        method: &Method,
        arrivals: &mut Vec<(Storage, Value)>,
    ) -> Result<Option<Value>> {
        let usage = method.outline.arguments[self.arguments.len()];
        let shape = layouts::shape(builder, ty)?;
        let parameter = add_parameter(builder, param_type(shape))?;
        let storage = allocate(builder, shape, source, usage, false);
        storage.declare(builder, method, Variable::Argument(self.arguments.len() as u16));
        self.arguments.push(storage.clone());
        Ok(match storage {
            Storage::Variable(variable, access)
                if access.bytes() >= 4 && !(source == Source::This && usage.stores > 0) =>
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
            Storage::Fixed(_) => unreachable!("a parameter has storage"),
        })
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }

    fn storage(&self, variable: Variable) -> &Storage {
        match variable {
            Variable::Argument(number) => &self.arguments[usize::from(number)],
            Variable::Local(number) => self.locals[usize::from(number)].as_ref().expect("the outline saw each use"),
        }
    }

    pub fn load(&self, builder: &mut Builder, variable: Variable) -> Entry {
        Entry::plain(match *self.storage(variable) {
            Storage::Fixed(ref entry) => return entry.clone(),
            Storage::Variable(value, _) => value.into(),
            Storage::Slot { address, shape: Shape::Struct(layout), is_exposed } => {
                Item::Struct(StructValue { address: Address::new(address, 0), layout, is_exposed })
            }
            Storage::Slot { address, shape, .. } => Place::of_slot(address).load(builder, shape),
        })
    }

    pub fn address(&self, variable: Variable) -> Value {
        let Storage::Slot { address, .. } = *self.storage(variable) else { unreachable!("the outline saw each use") };
        address
    }

    /// `runs_first` says that the store runs once, and before all code that is still to be read.
    pub fn store(
        &mut self,
        builder: &mut Builder,
        stack: &mut Stack,
        method: &Method,
        target: Variable,
        runs_first: bool,
    ) -> Result<()> {
        let item = stack.pop(builder)?;
        match *self.storage(target) {
            Storage::Fixed(_) => unreachable!("the outline saw each store"),
            Storage::Variable(variable, access) => {
                let value = builder.normalize(item.scalar()?, access)?;
                if let Variable::Local(number) = target
                    && method.outline.locals[usize::from(number)].stores == 1
                {
                    builder.classes.inherit(variable, value);
                    if runs_first && builder.inliner.is_in_callee() && !builder.function.is_variable(value) {
                        self.locals[usize::from(number)] = Some(Storage::Fixed(Entry::plain(value)));
                        return Ok(());
                    }
                }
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
                Place::of_slot(address).store(builder, shape, item)
            }
        }
    }
}

fn this_type(method: &Method) -> IlType {
    if method.body.this_is_byref { IlType::ByRef } else { IlType::Ref }
}

impl Storage {
    fn declare(&self, builder: &mut Builder, method: &Method, variable: Variable) {
        if let Self::Variable(value, Access::Ref) = *self {
            builder.classes.declare(value, method.body.scope, variable);
        }
    }
}
