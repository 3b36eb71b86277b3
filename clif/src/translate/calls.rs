//! Calls, parameters and results, in the native back end's convention.

use cranelift_codegen::ir::{self as cl, AbiParam, ArgumentPurpose, BlockArg, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use ir::{Address, Arg, Block, Call, Callee, Fault, Inst, Op, Place, Region, Terminator, Value, ValueKind};
use jit::Decline;
use jit::host::{EntryPoint, Helper};

use super::builder::{Builder, Pointer, WORD, machine_type};
use super::{Link, memory};
use crate::frame::Spot;

#[derive(Clone, Copy)]
enum Target {
    Linked(Link),
    Computed(cl::Value),
}

/// One side of a signature. Cranelift hands registers out in order, so those that we skip get a filler.
#[derive(Default)]
struct Registers {
    list: Vec<AbiParam>,
    /// Where in the list each of the given places is.
    positions: Vec<usize>,
}

impl Registers {
    fn new(b: &Builder, places: &[(Place, cl::Type)], has_this: bool) -> Self {
        let has_buffer = places.iter().any(|&(place, _)| place == Place::ReturnBuffer);
        let buffer = (has_buffer && !b.method.machine.has_buffer_register).then_some(usize::from(has_this));
        let (integers, floats, special) = (0, 1, 2);
        let numbered = |place: Place| match (place, buffer) {
            (Place::Integer(number), Some(buffer)) if usize::from(number) >= buffer => {
                (integers, usize::from(number) + 1)
            }
            (Place::Integer(number), _) => (integers, usize::from(number)),
            (Place::Float(number), _) => (floats, usize::from(number)),
            (Place::ReturnBuffer, Some(buffer)) => (integers, buffer),
            (Place::ReturnBuffer, None) => (special, 0),
            (Place::Stack(_) | Place::Hidden(_), _) => unreachable!("Cranelift is not told of {place:?}"),
        };
        let fillers =
            [AbiParam::new(WORD), AbiParam::new(types::F64), AbiParam::special(WORD, ArgumentPurpose::StructReturn)];
        let mut classes: [Vec<AbiParam>; 3] = Default::default();
        for &(place, ty) in places {
            let (class, number) = numbered(place);
            classes[class].resize(classes[class].len().max(number + 1), fillers[class]);
            classes[class][number].value_type = ty;
        }
        let position = |(class, number): (usize, usize)| classes[..class].iter().map(Vec::len).sum::<usize>() + number;
        Self { positions: places.iter().map(|&(place, _)| position(numbered(place))).collect(), list: classes.concat() }
    }

    fn of_variables(b: &Builder, variables: &[(Place, Value)], has_this: bool) -> Self {
        let typed = |&(place, value): &(Place, Value)| (place, machine_type(b.function.type_of(value)));
        Self::new(b, &variables.iter().map(typed).collect::<Vec<_>>(), has_this)
    }

    fn assign(&self, b: &mut Builder, variables: &[(Place, Value)], values: &[cl::Value]) {
        variables.iter().zip(&self.positions).for_each(|(&(_, dst), &position)| b.assign(Some(dst), values[position]));
    }
}

#[derive(Default)]
struct Arguments {
    list: Vec<AbiParam>,
    values: Vec<cl::Value>,
}

impl Arguments {
    fn new(b: &mut Builder, placed: &[(Place, cl::Value)], has_this: bool) -> Self {
        let places: Vec<_> = placed.iter().map(|&(place, value)| (place, b.type_of(value))).collect();
        let Registers { list, positions } = Registers::new(b, &places, has_this);
        let value = |(index, param): (usize, &AbiParam)| match positions.iter().position(|&position| position == index)
        {
            Some(given) => placed[given].1,
            None => b.constant(param.value_type, 0),
        };
        Self { values: list.iter().enumerate().map(value).collect(), list }
    }
}

fn placed_results(results: &[Arg]) -> Vec<(Place, Value)> {
    let placed = |result: &Arg| match *result {
        Arg::Placed(place, _, value) => (place, value),
        _ => unreachable!("results have been placed"),
    };
    results.iter().map(placed).collect()
}

/// Gives the body its signature, and assigns the parameters.
pub(super) fn receive(b: &mut Builder, prolog: cl::Block) {
    let function = b.function;
    let incoming = |inst: &Inst| if let Op::Incoming(place) = inst.op { Some((place, inst.dst?)) } else { None };
    let params = function.blocks[Block::ENTRY].insts.iter().filter_map(incoming);
    let (on_stack, params): (Vec<_>, Vec<_>) = params.partition(|(place, _)| matches!(place, Place::Stack(_)));
    b.return_buffer = params.iter().find(|(place, _)| *place == Place::ReturnBuffer).map(|&(_, buffer)| buffer);
    let registers = Registers::of_variables(b, &params, function.signature.has_this);
    let values: Vec<_> =
        registers.list.iter().map(|param| b.out.append_block_param(prolog, param.value_type)).collect();
    registers.assign(b, &params, &values);
    b.out.func.signature.params = registers.list;
    for (place, dst) in on_stack {
        let Place::Stack(offset) = place else { continue };
        let pointer = b.in_frame(Spot::incoming(offset));
        let value = b.load(machine_type(function.type_of(dst)), pointer);
        b.assign(Some(dst), value);
    }
    let results = b.method.blocks[Region::ROOT].iter().find_map(|&block| match &function.blocks[block].terminator {
        Terminator::Return(results) => Some(placed_results(results)),
        _ => None,
    });
    b.out.func.signature.returns = Registers::of_variables(b, &results.unwrap_or_default(), false).list;
}

pub(super) fn give_results(b: &mut Builder, results: &[Arg]) {
    let results: Vec<_> = placed_results(results).into_iter().map(|(place, value)| (place, b.read(value))).collect();
    let values = Arguments::new(b, &results, false).values;
    b.ins().return_(&values);
}

/// Stores the stack arguments, and what a relay is to read.
fn prepare(b: &mut Builder, call: &Call, is_tail: bool) -> (Target, Arguments) {
    let (mut in_registers, mut relayed) = (Vec::new(), Vec::new());
    for &arg in &call.args {
        match arg {
            Arg::Placed(Place::Stack(offset), access, value) => {
                let (to, value) = (b.outgoing(offset), memory::read_narrowed(b, access, value));
                b.store(to, value);
            }
            Arg::StackStruct(offset, address, layout) => {
                let (to, from) = (b.outgoing(offset), memory::pointer(b, Address::new(address, 0)));
                memory::fill(b, to, Some(from), b.function.layouts[layout].size);
            }
            Arg::Placed(Place::Hidden(number), _, value) => relayed.push((u32::from(number), b.read(value))),
            Arg::Placed(place, _, value) => in_registers.push((place, b.read(value))),
            Arg::Value(_) | Arg::Struct(..) => unreachable!("arguments have been placed"),
        }
    }
    let needs_relay = is_tail || !relayed.is_empty() || matches!(call.callee, Callee::Dispatch(_));
    let arguments = Arguments::new(b, &in_registers, call.has_this);
    let code = match call.callee {
        Callee::Code(code) => match b.function.values[code].kind {
            ValueKind::Symbol(symbol) if !needs_relay => {
                return (Target::Linked(Link::Code(b.function.symbols[symbol].address)), arguments);
            }
            _ => b.read(code),
        },
        Callee::Cell(base, offset) => {
            let cell = Pointer(b.read(base), offset);
            b.load(WORD, cell)
        }
        Callee::Dispatch(cell) => {
            let cell = b.read(cell);
            relayed.push((1, cell));
            b.load(WORD, Pointer(cell, 0))
        }
    };
    if !needs_relay {
        return (Target::Computed(code), arguments);
    }
    for (word, value) in relayed.into_iter().chain([(2, code)]) {
        let to = b.outgoing(b.method.layout.outgoing_bytes + 8 * word);
        b.store(to, value);
    }
    (Target::Linked(Link::Relay { is_tail }), arguments)
}

/// It assigns the call's further results too, which stand at the start of `following`.
pub(super) fn call(b: &mut Builder, call: &Call, dst: Option<Value>, following: &[Inst]) {
    let place = |dst: Value| if b.function.type_of(dst).is_float() { Place::Float(0) } else { Place::Integer(0) };
    let pieces = following.iter().map_while(|inst| match inst.op {
        Op::CallResult(place) => Some(inst.dst.map(|dst| (place, dst))),
        _ => None,
    });
    let results: Vec<_> = dst.map(|dst| (place(dst), dst)).into_iter().chain(pieces.flatten()).collect();
    let registers = Registers::of_variables(b, &results, false);
    let (target, arguments) = prepare(b, call, false);
    let landing = landing(b);
    let values = emit(b, target, arguments, &registers.list, landing);
    registers.assign(b, &results, &values);
}

/// Cranelift's own tail calls need a convention of its own.
pub(super) fn tail_call(b: &mut Builder, call: &Call) {
    let (target, arguments) = prepare(b, call, true);
    let (to, from) = (b.in_frame(Spot::incoming(0)), b.outgoing(0));
    memory::fill(b, to, Some(from), call.stack_bytes(b.function));
    emit(b, target, arguments, &[], None);
    b.unreachable();
}

pub(super) fn call_finally(b: &mut Builder, entry: Block) {
    let landing = landing(b);
    emit(b, Target::Linked(Link::Finally(entry)), Arguments::default(), &[], landing);
}

fn helper_target(b: &mut Builder, helper: Helper) -> Result<Target, Decline> {
    Ok(match (b.method.helpers)(helper)? {
        EntryPoint::Direct(code) => Target::Linked(Link::Code(code.address)),
        EntryPoint::Cell(cell) => {
            let cell = Pointer(b.word(cell.address), 0);
            Target::Computed(b.load(WORD, cell))
        }
    })
}

/// One that takes words, gives nothing, and throws nothing that this frame handles.
pub(super) fn helper(b: &mut Builder, helper: Helper, values: &[cl::Value]) -> Result<(), Decline> {
    let target = helper_target(b, helper)?;
    emit(b, target, Arguments { list: vec![AbiParam::new(WORD); values.len()], values: values.to_vec() }, &[], None);
    Ok(())
}

pub(super) fn throw_if(b: &mut Builder, fails: cl::Value, fault: Fault) -> Result<(), Decline> {
    let (stub, next) = (b.new_cold_block(), b.new_block());
    b.ins().brif(fails, stub, &[], next, &[]);
    b.continue_in(stub);
    let was_cold = std::mem::replace(&mut b.is_cold, true);
    let (target, landing) = (helper_target(b, fault.into())?, landing(b));
    emit(b, target, Arguments::default(), &[], landing);
    b.unreachable();
    b.is_cold = was_cold;
    b.continue_in(next);
    Ok(())
}

pub(super) fn poll(b: &mut Builder, references: &[Value]) {
    let (services, stub, next) = (b.method.services, b.new_cold_block(), b.new_block());
    let flag = Pointer(b.word(services.stop_flag), 0);
    let is_stopping = b.load(types::I8, flag);
    b.ins().brif(is_stopping, stub, &[], next, &[]);
    b.continue_in(stub);
    let method = b.method;
    for &reference in references.iter().filter(|&&reference| method.read_from[reference].is_none()) {
        let value = b.assigned(reference);
        let copy = b.copy(value);
        b.assign(Some(reference), copy);
    }
    emit(b, Target::Linked(Link::Code(services.poll)), Arguments::default(), &[], None);
    b.ins().jump(next, &[]);
    b.continue_in(next);
}

pub(super) fn thread_pointer(b: &mut Builder) -> cl::Value {
    let target = Target::Linked(Link::Code(b.method.services.thread_pointer));
    emit(b, target, Arguments::default(), &[AbiParam::new(WORD)], None)[0]
}

/// Where the exception edge of a call leads. It has none unless a catch can resume in this function.
fn landing(b: &mut Builder) -> Option<cl::Block> {
    let region = b.site.region;
    if b.landings[region].is_none() && super::resumes(b.method, region).next().is_some() {
        b.landings[region] = Some(b.new_cold_block());
    }
    b.landings[region]
}

fn emit(
    b: &mut Builder,
    target: Target,
    Arguments { list, values }: Arguments,
    results: &[AbiParam],
    landing: Option<cl::Block>,
) -> Vec<cl::Value> {
    let signature = cl::Signature { params: list, returns: results.to_vec(), call_conv: CallConv::SystemV };
    let signature = b.out.import_signature(signature);
    let Some(landing) = landing else {
        let inst = match target {
            Target::Linked(link) => {
                let callee = import(b, link, signature);
                b.ins().call(callee, &values)
            }
            Target::Computed(code) => b.ins().call_indirect(signature, code, &values),
        };
        return b.out.inst_results(inst).to_vec();
    };
    let next = b.new_block();
    let returned: Vec<_> = results.iter().map(|result| b.out.append_block_param(next, result.value_type)).collect();
    let passed: Vec<_> = (0..results.len() as u32).map(BlockArg::TryCallRet).collect();
    let dfg = &mut b.out.func.dfg;
    let (normal, thrown) = (dfg.block_call(next, &passed), dfg.block_call(landing, &[]));
    let edges = cl::ExceptionTableData::new(signature, normal, [cl::ExceptionTableItem::Default(thrown)]);
    let edges = dfg.exception_tables.push(edges);
    match target {
        Target::Linked(link) => {
            let callee = import(b, link, signature);
            b.ins().try_call(callee, &values, edges)
        }
        Target::Computed(code) => b.ins().try_call_indirect(code, &values, edges),
    };
    b.continue_in(next);
    returned
}

fn import(b: &mut Builder, link: Link, signature: cl::SigRef) -> cl::FuncRef {
    let name = b.out.func.declare_imported_user_function(cl::UserExternalName::new(0, b.notes.links.len() as u32));
    b.notes.links.push(link);
    b.out.import_function(cl::ExtFuncData {
        name: cl::ExternalName::User(name),
        signature,
        colocated: true,
        patchable: false,
    })
}
