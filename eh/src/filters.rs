//! Keeps a variable in a slot if a filter can change it during a call that then returns.
//!
//! A filter runs in the first pass, before the callee's finallys. One of those can replace the exception with another
//! that the callee catches, and then the call returns as if nothing had happened. No edge says so, and the code after
//! the call would trust both its registers and the home.

use cranelift_entity::SecondaryMap;
use ir::{Address, Alias, Block, Effects, FlowGraph, Function, Inst, Layout, Memory, Op, Region, RegionKind, Value};

type Slots = SecondaryMap<Value, Option<Address>>;

pub fn expose_filter_writes(function: &mut Function) {
    let filtered = |kind: &RegionKind| if let RegionKind::Filter { of } = *kind { Some(of) } else { None };
    let mut trys: Vec<Region> = function.regions.values().filter_map(|data| filtered(&data.kind)).collect();
    if trys.is_empty() {
        return;
    }
    trys.dedup();
    let blocks = FlowGraph::new(function).order;
    let exposed: Vec<Value> = trys.into_iter().flat_map(|of| exposed(function, &blocks, of)).collect();
    let mut slots = Slots::new();
    for &variable in &exposed {
        slots[variable].get_or_insert_with(|| {
            let data = function.values[variable];
            let layout = function.layouts.push(Layout::scalar(data.ty.into()));
            let slot = function.add_slot(layout, data.origin);
            Address::new(function.slot_address(slot, 0), 0)
        });
    }
    if !exposed.is_empty() {
        blocks.into_iter().for_each(|block| rewrite(function, block, &slots));
    }
}

/// Where a block lies, as seen from one try.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Try,
    Filter,
    Handler,
    Elsewhere,
}

fn part(function: &Function, block: Block, of: Region) -> Part {
    let part = |region: Region| match function.regions[region].kind {
        RegionKind::Filter { of: owner } if owner == of => Some(Part::Filter),
        RegionKind::Handler { of: owner } if owner == of => Some(Part::Handler),
        _ => (region == of).then_some(Part::Try),
    };
    function.enclosing(function.blocks[block].region).find_map(part).unwrap_or(Part::Elsewhere)
}

/// What the filters of a try write. It leaves out what other code only sets to a constant, like the `e` of
/// `catch (E e) when`, as no value of the body can share that home.
fn exposed(function: &Function, blocks: &[Block], of: Region) -> Vec<Value> {
    let runs_user_code =
        |inst: &Inst| matches!(&inst.op, Op::Call(call) if matches!(call.effects, Effects::Any | Effects::Idempotent));
    let (mut written, mut has_call) = (Vec::new(), false);
    let mut is_shared: SecondaryMap<Value, bool> = SecondaryMap::new();
    for &block in blocks {
        let data = &function.blocks[block];
        match part(function, block, of) {
            Part::Filter => written.extend(data.insts.iter().filter_map(|inst| inst.dst)),
            Part::Handler => {}
            part => {
                has_call |= part == Part::Try && data.insts.iter().any(runs_user_code);
                for inst in &data.insts {
                    inst.op.for_each_use(|value| is_shared[value] = true);
                    let is_constant = matches!(inst.op, Op::Copy(source) if !function.is_variable(source));
                    if let Some(dst) = inst.dst {
                        is_shared[dst] |= !is_constant;
                    }
                }
                data.terminator.for_each_use(|value| is_shared[value] = true);
            }
        }
    }
    written.retain(|&variable| has_call && is_shared[variable]);
    written
}

/// Loads each such variable before every use, and stores it after every assignment.
fn rewrite(function: &mut Function, block: Block, slots: &Slots) {
    let memory = Memory::valid(Alias::Any);
    let load = |function: &Function, variable: Value, il_offset: u32| {
        let op = Op::Load(function.type_of(variable).into(), slots[variable]?, memory);
        Some(Inst { dst: Some(variable), op, il_offset })
    };
    // The stores wait until no register is left to pick up.
    let (mut out, mut waiting, mut il_offset) = (Vec::new(), Vec::new(), 0);
    for inst in std::mem::take(&mut function.blocks[block].insts) {
        il_offset = inst.il_offset;
        if !inst.op.picks_up_register() {
            out.append(&mut waiting);
        }
        inst.op.for_each_use(|value| out.extend(load(function, value, il_offset)));
        if let Some((dst, at)) = inst.dst.and_then(|dst| Some((dst, slots[dst]?))) {
            waiting.push(Inst { dst: None, op: Op::Store(function.type_of(dst).into(), at, dst, memory), il_offset });
        }
        out.push(inst);
    }
    out.append(&mut waiting);
    function.blocks[block].terminator.for_each_use(|value| out.extend(load(function, value, il_offset)));
    function.blocks[block].insts = out;
}
