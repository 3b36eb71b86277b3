//! The `proxy` mode: write-through as a rewriting of the IR, before SSA, that needs no help from the allocator.
//!
//! The variable of a handler-live local becomes its proxy. Each assignment to it is followed by a store to the home, and
//! it is reloaded wherever control comes from another funclet. So no proxy is live across exception flow.

use ir::{Block, FlowGraph, Function, Home, HomeData, Inst, Op};

use crate::{ExceptionFlow, Liveness, Tracked, Variables};

pub fn insert_proxies(function: &mut Function) {
    if !function.has_handlers() {
        return;
    }
    let graph = FlowGraph::new(function);
    let flow = ExceptionFlow::new(function, &graph);
    let variables = Variables::new(function, &graph);
    let liveness = Liveness::new(function, &graph, &flow, &variables);
    let mut homes: Vec<Option<Home>> = vec![None; variables.count()];
    for number in
        graph.order.iter().filter(|&&block| flow.is_entry(block)).flat_map(|&block| liveness.live_in(block).iter())
    {
        let data = function.values[variables.values[number]];
        homes[number].get_or_insert_with(|| function.homes.push(HomeData { ty: data.ty, origin: data.origin }));
    }
    for &block in &graph.order {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let il_offset = insts.first().map_or(0, |inst| inst.il_offset);
        let live = liveness.live_in(block).iter().filter_map(|number| Some((variables.values[number], homes[number]?)));
        let mut waiting: Vec<Inst> = match block {
            Block::ENTRY => {
                live.map(|(proxy, home)| Inst { dst: None, op: Op::Define(home, proxy), il_offset }).collect()
            }
            _ if flow.is_entry(block) => {
                live.map(|(proxy, home)| Inst { dst: Some(proxy), op: Op::Reload(home), il_offset }).collect()
            }
            _ => Vec::new(),
        };
        let out = &mut function.blocks[block].insts;
        for inst in insts {
            if !inst.op.picks_up_register() {
                out.append(&mut waiting);
            }
            if let Some((proxy, home)) = inst.dst.zip(variables.written(&inst).and_then(|number| homes[number])) {
                waiting.push(Inst { dst: None, op: Op::Define(home, proxy), il_offset: inst.il_offset });
            }
            out.push(inst);
        }
        out.append(&mut waiting);
    }
}
