//! Keeps a variable in a slot if a filter can change it during a call that then returns.
//!
//! A filter runs in the first pass, before the callee's finallys. One of those can replace the exception with another
//! that the callee catches, and then the call returns as if nothing had happened. No edge says so, and the code after
//! the call would trust both its registers and the home.

use cranelift_entity::SecondaryMap;
use ir::{Address, Alias, Block, Effects, FlowGraph, Function, Inst, Layout, Memory, Op, Region, RegionKind, Value};

type Slots = SecondaryMap<Value, Option<Address>>;

pub fn expose_filter_writes(function: &mut Function) {
    if !function.regions.values().any(|data| matches!(data.kind, RegionKind::Filter { .. })) {
        return;
    }
    let blocks = FlowGraph::new(function).order;
    let exposed = exposed(function, &blocks);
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

/// What is known of one try.
#[derive(Clone, Default)]
struct Parts {
    has_call: bool,
    /// What its filters assign.
    written: Vec<Value>,
    /// The blocks of its filters and handlers.
    funclets: Vec<Block>,
}

/// What the filters of a try with a call write, and other code shares.
fn exposed(function: &Function, blocks: &[Block]) -> Vec<Value> {
    let runs_user_code =
        |inst: &Inst| matches!(&inst.op, Op::Call(call) if matches!(call.effects, Effects::Any | Effects::Idempotent));
    let mut trys: SecondaryMap<Region, Parts> = SecondaryMap::new();
    let mut mentions: SecondaryMap<Value, u32> = SecondaryMap::new();
    for &block in blocks {
        let data = &function.blocks[block];
        let has_call = data.insts.iter().any(runs_user_code);
        for_each_mention(function, block, |value| mentions[value] += 1);
        for region in function.enclosing(data.region) {
            match function.regions[region].kind {
                RegionKind::Filter { of } => {
                    trys[of].written.extend(data.insts.iter().filter_map(|inst| inst.dst));
                    trys[of].funclets.push(block);
                }
                RegionKind::Handler { of } => trys[of].funclets.push(block),
                RegionKind::Try(_) | RegionKind::Root => trys[region].has_call |= has_call,
            }
        }
    }
    let mut exposed: Vec<Value> = Vec::new();
    for Parts { written, funclets, .. } in trys.values().filter(|parts| parts.has_call && !parts.written.is_empty()) {
        funclets.iter().for_each(|&block| for_each_mention(function, block, |value| mentions[value] -= 1));
        exposed.extend(written.iter().filter(|&&variable| mentions[variable] > 0));
        funclets.iter().for_each(|&block| for_each_mention(function, block, |value| mentions[value] += 1));
    }
    exposed
}

/// It leaves out where a variable is only set to a constant, like the `e` of `catch (E e) when`, as no value of the body can
/// share that home.
fn for_each_mention(function: &Function, block: Block, mut visit: impl FnMut(Value)) {
    let data = &function.blocks[block];
    for inst in &data.insts {
        inst.op.for_each_use(&mut visit);
        let is_constant = matches!(inst.op, Op::Copy(source) if !function.is_variable(source));
        if let Some(dst) = inst.dst.filter(|_| !is_constant) {
            visit(dst);
        }
    }
    data.terminator.for_each_use(visit);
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
