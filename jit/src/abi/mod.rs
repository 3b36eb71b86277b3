//! Applies a calling convention: gives each parameter, argument and result its place.
//!
//! Small structs are taken apart here, field by field, so that their slots can be promoted afterwards.

mod aapcs64;
mod pieces;
mod sysv;

use ir::{
    Access, Address, Arg, Call, FlowGraph, Function, Inst, LayoutId, Op, Origin, ParamType, Place, Signature, Slot,
    SlotRole, Terminator, Type, Value,
};
use smallvec::SmallVec;

use crate::writer::Writer;
pub(crate) use aapcs64::Aapcs64;
pub(crate) use pieces::chunks;
pub(crate) use sysv::SysV;

/// One register's share of a struct.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub offset: u32,
    pub bytes: u32,
    pub ty: Type,
    pub place: Place,
}

pub(crate) type Pieces = SmallVec<[Piece; 2]>;

#[derive(Clone, Debug)]
pub(crate) enum Passing {
    Scalar(Place),
    Pieces(Pieces),
    /// A whole struct, at this offset among the stack arguments.
    Stack(u32),
    /// The address of a copy of a struct, which the callee may change. That copy is never in the heap.
    Copied(Place),
    /// A result that is written through [`Place::ReturnBuffer`].
    Buffer,
}

#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub params: SmallVec<[Passing; 6]>,
    pub result: Option<Passing>,
    pub stack_bytes: u32,
}

/// The layouts of the structs that are passed as copies.
fn copied<'a>(types: &'a [ParamType], assignment: &'a Assignment) -> impl Iterator<Item = LayoutId> + 'a {
    types.iter().zip(&assignment.params).filter_map(|pair| match pair {
        (&ParamType::Struct(layout), Passing::Copied(_)) => Some(layout),
        _ => None,
    })
}

fn argument_types(function: &Function, call: &Call) -> SmallVec<[ParamType; 8]> {
    let type_of = |arg: &Arg| match *arg {
        Arg::Struct(_, layout) => ParamType::Struct(layout),
        _ => ParamType::Scalar(function.type_of(arg.value())),
    };
    call.args.iter().map(type_of).collect()
}

pub(crate) trait Convention: Sync {
    fn assign(&self, function: &Function, params: &[ParamType], result: Option<ParamType>) -> Assignment;

    /// Where a callee hands the address of its return buffer back, if it does.
    fn buffer_result(&self) -> Option<Place>;

    fn assign_call(&self, function: &Function, call: &Call, result: Option<ParamType>) -> Assignment {
        self.assign(function, &argument_types(function, call), result)
    }

    /// Whether a call's stack arguments and copies of structs fit where the function's own lie.
    fn can_jump(&self, function: &Function, call: &Call) -> bool {
        let (own, types) = (self.assign_own(function), argument_types(function, call));
        let theirs = self.assign(function, &types, function.signature.result);
        let mut spare: Vec<LayoutId> = copied(&function.signature.params, &own).collect();
        let take = |layout| spare.iter().position(|&own| own == layout).map(|index| spare.swap_remove(index)).is_some();
        theirs.stack_bytes <= own.stack_bytes && copied(&types, &theirs).all(take)
    }

    fn assign_own(&self, function: &Function) -> Assignment {
        let Signature { params, result, .. } = &function.signature;
        self.assign(function, params, *result)
    }
}

pub(crate) fn place(function: &mut Function, convention: &dyn Convention) {
    let graph = FlowGraph::new(function);
    let own = convention.assign_own(function);
    let buffer = matches!(own.result, Some(Passing::Buffer)).then(|| function.add_temporary(Type::I64));
    let mut placer =
        Placer { writer: Writer::new(function), convention, own, buffer, received: Vec::new(), copies: Vec::new() };
    for &block in &graph.order {
        let data = &mut placer.writer.function.blocks[block];
        let exits = matches!(data.terminator, Terminator::Return(_) | Terminator::TailCall(_));
        if block != ir::Block::ENTRY && !exits && data.insts.iter().all(|inst| !matches!(inst.op, Op::Call(_))) {
            continue;
        }
        let mut insts = std::mem::take(&mut data.insts).into_iter().peekable();
        let mut terminator = std::mem::replace(&mut data.terminator, Terminator::Unreachable);
        placer.writer.insts.reserve(insts.len());
        if block == ir::Block::ENTRY {
            placer.receive(std::iter::from_fn(|| {
                insts.next_if(|inst| matches!(inst.op, Op::Param(_) | Op::StructParam(..)))
            }));
        }
        for inst in insts {
            placer.writer.il_offset = inst.il_offset;
            match inst.op {
                Op::Call(call) => placer.call(inst.dst, call),
                _ => placer.writer.insts.push(inst),
            }
        }
        match &mut terminator {
            Terminator::Return(results) => *results = placer.results(results.first().copied()),
            Terminator::TailCall(call) => {
                _ = placer.arguments(call, placer.writer.function.signature.result, buffer, true)
            }
            _ => {}
        }
        let data = &mut placer.writer.function.blocks[block];
        (data.insts, data.terminator) = (std::mem::take(&mut placer.writer.insts), terminator);
    }
}

struct Placer<'a> {
    writer: Writer<'a>,
    convention: &'a dyn Convention,
    own: Assignment,
    buffer: Option<Value>,
    /// The caller's copies of structs. They are read on entry, and so a tail call can fill them again.
    received: Vec<(LayoutId, Value)>,
    /// The slots for the copies that calls pass. All calls share them.
    copies: Vec<Slot>,
}

impl Placer<'_> {
    fn receive(&mut self, params: impl Iterator<Item = Inst>) {
        if let Some(buffer) = self.buffer {
            self.writer.function.values[buffer].non_null = true;
            self.writer.push(Some(buffer), Op::Incoming(Place::ReturnBuffer));
        }
        let (mut received, mut copied) = (Vec::new(), Vec::new());
        for inst in params {
            let (Op::Param(index) | Op::StructParam(index, _)) = inst.op else { continue };
            match (&self.own.params[index as usize], inst.op) {
                (&Passing::Scalar(place), _) => self.writer.push(inst.dst, Op::Incoming(place)),
                (&Passing::Stack(offset), Op::StructParam(_, slot)) => {
                    self.writer.function.slots[slot].role = SlotRole::Incoming(offset);
                }
                (Passing::Pieces(pieces), Op::StructParam(_, slot)) => {
                    let values = pieces
                        .iter()
                        .map(|&piece| (slot, piece, self.writer.compute(piece.ty, Op::Incoming(piece.place))));
                    received.extend(values);
                }
                (&Passing::Copied(place), Op::StructParam(_, slot)) => {
                    let address = self.writer.compute(Type::I64, Op::Incoming(place));
                    self.writer.function.values[address].non_null = true;
                    copied.push((slot, address));
                }
                _ => unreachable!("a parameter is passed as its type says"),
            }
        }
        for (slot, piece, value) in received {
            let (address, layout) =
                (self.writer.function.slot_address(slot, 0), self.writer.function.slots[slot].layout);
            pieces::store(&mut self.writer, address, layout, piece, value);
        }
        for (slot, from) in copied {
            let (to, layout) = (self.writer.function.slot_address(slot, 0), self.writer.function.slots[slot].layout);
            self.copy(to, from, layout);
            self.received.push((layout, from));
        }
    }

    fn copy(&mut self, to: Value, from: Value, layout: LayoutId) {
        self.writer.push(None, Op::CopyBlock { to: Address::new(to, 0), from: Address::new(from, 0), layout });
    }

    /// Room for the copy of a struct, after `earlier` others of its layout in the same call.
    fn room_for_copy(&mut self, layout: LayoutId, earlier: usize, is_tail: bool) -> Value {
        let mut received = self.received.iter().filter(|&&(own, _)| is_tail && own == layout);
        if let Some(&(_, address)) = received.nth(earlier) {
            return address;
        }
        let function = &mut *self.writer.function;
        let known = self.copies.iter().copied().filter(|&slot| function.slots[slot].layout == layout).nth(earlier);
        let slot = known.unwrap_or_else(|| function.add_slot(layout, Origin::default()));
        self.copies.extend(known.is_none().then_some(slot));
        function.slot_address(slot, 0)
    }

    fn split(&mut self, address: Value, layout: LayoutId, pieces: &[Piece]) -> SmallVec<[Arg; 2]> {
        let placed = |&piece: &Piece| {
            Arg::Placed(piece.place, piece.ty.into(), pieces::load(&mut self.writer, address, layout, piece))
        };
        pieces.iter().map(placed).collect()
    }

    fn scalar(&self, place: Place, value: Value) -> Arg {
        Arg::Placed(place, self.writer.function.type_of(value).into(), value)
    }

    fn arguments(
        &mut self,
        call: &mut Call,
        result: Option<ParamType>,
        buffer: Option<Value>,
        is_tail: bool,
    ) -> Option<Passing> {
        let hidden: SmallVec<[Arg; 2]> =
            call.args.iter().copied().filter(|arg| matches!(arg, Arg::Placed(..))).collect();
        call.args.retain(|arg| !matches!(arg, Arg::Placed(..)));
        let assignment = self.convention.assign_call(self.writer.function, call, result);
        let is_buffered = matches!(assignment.result, Some(Passing::Buffer));
        let mut copied: SmallVec<[LayoutId; 4]> = SmallVec::new();
        for (arg, passing) in std::mem::take(&mut call.args).into_iter().zip(&assignment.params) {
            match (arg, passing) {
                (Arg::Value(value), &Passing::Scalar(place)) => call.args.push(self.scalar(place, value)),
                (Arg::Struct(address, layout), Passing::Pieces(pieces)) => {
                    call.args.extend(self.split(address, layout, pieces))
                }
                (Arg::Struct(address, layout), &Passing::Copied(place)) => {
                    let earlier = copied.iter().filter(|&&other| other == layout).count();
                    let copy = self.room_for_copy(layout, earlier, is_tail);
                    self.copy(copy, address, layout);
                    copied.push(layout);
                    call.args.push(self.scalar(place, copy));
                }
                (Arg::Struct(address, layout), &Passing::Stack(offset)) => {
                    match pieces::few_fields(&self.writer.function.layouts[layout], 0..u32::MAX) {
                        None => call.args.push(Arg::StackStruct(offset, address, layout)),
                        Some(fields) => call.args.extend(fields.into_iter().map(|field| {
                            let value = self.writer.load(field.access, Address::new(address, field.offset as i32));
                            Arg::Placed(Place::Stack(offset + field.offset), field.access, value)
                        })),
                    }
                }
                _ => unreachable!("an argument is passed as its type says"),
            }
        }
        call.args
            .extend(buffer.filter(|_| is_buffered).map(|buffer| Arg::Placed(Place::ReturnBuffer, Access::I64, buffer)));
        call.args.extend(hidden);
        assignment.result
    }

    fn call(&mut self, dst: Option<Value>, mut call: Box<Call>) {
        let struct_result = call.struct_result.take();
        let result = struct_result.map(|(_, layout)| ParamType::Struct(layout));
        let passing = self.arguments(&mut call, result, struct_result.map(|(address, _)| address), false);
        self.writer.push(dst, Op::Call(call));
        if let (Some(Passing::Pieces(pieces)), Some((address, layout))) = (passing, struct_result) {
            let values: SmallVec<[Value; 2]> =
                pieces.iter().map(|piece| self.writer.compute(piece.ty, Op::CallResult(piece.place))).collect();
            for (piece, value) in pieces.into_iter().zip(values) {
                pieces::store(&mut self.writer, address, layout, piece, value);
            }
        }
    }

    fn results(&mut self, result: Option<Arg>) -> SmallVec<[Arg; 2]> {
        match (result, self.own.result.clone(), self.buffer) {
            (Some(Arg::Value(value)), Some(Passing::Scalar(place)), _) => {
                [self.scalar(place, value)].into_iter().collect()
            }
            (Some(Arg::Struct(address, layout)), Some(Passing::Pieces(pieces)), _) => {
                self.split(address, layout, &pieces)
            }
            (Some(Arg::Struct(address, layout)), _, Some(buffer)) => {
                self.copy(buffer, address, layout);
                self.convention.buffer_result().map(|place| self.scalar(place, buffer)).into_iter().collect()
            }
            _ => SmallVec::new(),
        }
    }
}
