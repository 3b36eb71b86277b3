//! How a method ends: returns, tail calls, and the lock of a synchronized method.

use ir::{Access, Address, Arg, Call, Effects, Handler, HandlerKind, Region, RegionKind, Terminator, Value};

use super::join::Paths;
use super::layouts::{self, Shape};
use super::place::Place;
use super::stack::{Entry, Stack};
use super::{Builder, lookup, tokens};
use crate::Decline;
use crate::host::{Helper, IlType, MethodBody, Monitor, Result};

pub(super) struct Exit {
    result: Option<IlType>,
    /// The region that the whole body lies in.
    pub region: Region,
    /// The arguments of the monitor helpers.
    lock: Option<[Value; 2]>,
    has_pinned_locals: bool,
    /// `Some` for an inlined callee.
    inlined: Option<Inlined>,
}

struct Inlined {
    /// The places of its pinned locals, which must let go when it returns.
    pinned: Vec<(Place, Shape)>,
    returns: Paths,
}

impl Exit {
    pub fn of_inlinee(builder: &Builder, body: &MethodBody, pinned: Vec<(Place, Shape)>) -> Self {
        Self { inlined: Some(Inlined { pinned, returns: Paths::default() }), ..Self::plain(builder, body) }
    }

    fn plain(builder: &Builder, body: &MethodBody) -> Self {
        let has_pinned_locals = body.locals.iter().any(|local| local.pinned);
        Self { result: body.signature.result, region: builder.region(), lock: None, has_pinned_locals, inlined: None }
    }

    pub fn into_returns(self) -> Paths {
        self.inlined.map(|inlined| inlined.returns).unwrap_or_default()
    }

    /// Takes the lock of a synchronized method, in a try whose fault handler releases it.
    pub fn of_root(builder: &mut Builder, body: &MethodBody, this: Option<Value>) -> Result<Self> {
        let exit = Self::plain(builder, body);
        let object = match &body.monitor {
            None => return Ok(exit),
            Some(Monitor::This) => this.ok_or_else(|| Decline::invalid("a static method locks its this"))?,
            Some(Monitor::Type(class)) => {
                let handle = lookup::emit(builder, class)?;
                tokens::type_object(builder, None, handle)?
            }
        };
        let is_taken = builder.slot_for(Shape::Scalar(Access::I32));
        Place::of_slot(is_taken).clear(builder, Shape::Scalar(Access::I32));
        let lock = [object, is_taken];

        let function = &mut builder.function;
        let region = function.add_region(exit.region, RegionKind::Try(Vec::new()));
        let fault = function.add_region(exit.region, RegionKind::Handler { of: region });
        let (start, entry) = (function.add_block(region), function.add_block(fault));
        function.regions[region].kind =
            RegionKind::Try(vec![Handler { kind: HandlerKind::Fault, entry, il_offset: 0 }]);
        builder.terminate(Terminator::Jump(start));
        builder.block = entry;
        builder.helper_void(Helper::MonitorExit, &lock, Effects::Any)?;
        builder.terminate(Terminator::EndFinally);
        builder.block = start;
        builder.helper_void(Helper::MonitorEnter, &lock, Effects::Any)?;
        Ok(Self { region, lock: Some(lock), ..exit })
    }

    pub fn emit_return(&mut self, builder: &mut Builder, stack: &mut Stack) -> Result<()> {
        if builder.region() != self.region {
            return Err(Decline::invalid("ret inside an exception region"));
        }
        let shape = self.result.map(|ty| layouts::shape(builder, ty)).transpose()?;
        let result = shape.map(|_| stack.pop_entry()).transpose()?;
        if !stack.entries.is_empty() {
            return Err(Decline::invalid("values are left on the stack at ret"));
        }
        if let Some(inlined) = &mut self.inlined {
            return inlined.emit_return(builder, result.zip(shape));
        }
        let mut result = result.map(|entry| entry.materialize(builder)).transpose()?;
        if let Some(lock) = &self.lock {
            result = result.map(|item| item.snapshot(builder));
            let outside = builder.function.add_block(builder.function.regions[self.region].parent);
            builder.continue_in(outside);
            builder.helper_void(Helper::MonitorExit, lock, Effects::Any)?;
        }
        let result = match shape.zip(result) {
            Some((Shape::Scalar(access), item)) => Some(Arg::Value(builder.normalize(item.scalar()?, access)?)),
            Some((shape, item)) => Some(item.argument(builder, shape)?),
            None => None,
        };
        builder.terminate(Terminator::Return(result.into_iter().collect()));
        Ok(())
    }

    /// Whether the frame can go before this call is made, and its result be handed on as it is.
    pub fn allows_tail_call(&self, builder: &mut Builder, call: &Call, result: Option<IlType>) -> Result<bool> {
        let function = &builder.function;
        let is_in_frame =
            |arg: &Arg| matches!(arg, &Arg::Value(value) if function.slot_of(Address::new(value, 0)).is_some());
        let needs_frame = self.lock.is_some() || self.has_pinned_locals || call.args.iter().any(is_in_frame);
        if needs_frame || builder.region() != self.region {
            return Ok(false);
        }
        let mut shape = |ty: Option<IlType>| ty.map(|ty| layouts::shape(builder, ty)).transpose();
        Ok(match (shape(result)?, shape(self.result)?) {
            (Some(Shape::Scalar(given)), Some(Shape::Scalar(Access::I32))) => given.value_type() == ir::Type::I32,
            (Some(Shape::Struct(given)), Some(Shape::Struct(wanted))) => {
                builder.function.layouts[given] == builder.function.layouts[wanted]
            }
            (given, wanted) => given == wanted,
        })
    }
}

impl Inlined {
    fn emit_return(&mut self, builder: &mut Builder, result: Option<(Entry, Shape)>) -> Result<()> {
        let mut result = result.map(|(entry, shape)| entry.passed_as(builder, shape, true)).transpose()?;
        if let Some(result) = result.as_mut().filter(|_| !self.pinned.is_empty()) {
            result.item = result.item.snapshot(builder);
        }
        for &(place, shape) in &self.pinned {
            place.clear(builder, shape);
        }
        self.returns.add(builder, result);
        Ok(())
    }
}
