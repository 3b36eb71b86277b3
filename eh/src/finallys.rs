//! Takes the normal path out of each finally's funclet.
//!
//! The code that called the finally runs a copy of it instead, which lies outside its try. What is left of the handler
//! runs only for an exception, so it becomes a fault.

use cranelift_entity::SecondaryMap;
use ir::{Block, FlowGraph, Function, HandlerKind, Op, Region, RegionKind, Terminator, Type};

/// Up to this many instructions in all, each way out of a try gets a copy of its own. Past it they share one.
const MAX_SEPARATE_COPIES: usize = 64;
/// Each finally inside a finally doubles the copies. Those past this factor of the method's size stay calls.
const MAX_GROWTH: usize = 8;

fn size(function: &Function, blocks: &[Block]) -> usize {
    blocks.iter().map(|&block| function.blocks[block].insts.len() + 1).sum()
}

pub fn clone_finallys(function: &mut Function) {
    let is_finally =
        |&region: &Region| matches!(function.handlers(region), [only] if only.kind == HandlerKind::Finally);
    let mut trys: Vec<Region> = function.regions.keys().filter(is_finally).collect();
    if trys.is_empty() {
        return;
    }
    // A finally is copied after those inside it, so that its copy calls none.
    trys.sort_by_cached_key(|&region| std::cmp::Reverse(function.enclosing(region).count()));
    let reachable = FlowGraph::new(function).order;
    let mut budget = MAX_GROWTH * size(function, &reachable);
    let mut inside: SecondaryMap<Region, Vec<Block>> = SecondaryMap::new();
    let mut callers: SecondaryMap<Region, Vec<(Block, Block)>> = SecondaryMap::new();
    for &block in &reachable {
        note(function, block, &mut inside);
        if let Terminator::CallFinally { of, then } = function.blocks[block].terminator {
            callers[of].push((block, then));
        }
    }
    for region in trys {
        let ir::Handler { entry, il_offset, .. } = function.handlers(region)[0];
        let (body, calls) = (std::mem::take(&mut inside[function.blocks[entry].region]), &callers[region]);
        let is_shared = calls.len() * size(function, &body) > MAX_SEPARATE_COPIES;
        let groups = calls.chunks(if is_shared { calls.len() } else { 1 });
        let Some(rest) = budget.checked_sub(groups.len() * size(function, &body)) else { continue };
        budget = rest;
        let first_new = function.blocks.len();
        groups.for_each(|calls| replace_calls(function, entry, &body, calls));
        function.blocks.keys().skip(first_new).for_each(|block| note(function, block, &mut inside));
        function.regions[region].kind =
            RegionKind::Try(vec![ir::Handler { kind: HandlerKind::Fault, entry, il_offset }]);
    }
}

fn note(function: &Function, block: Block, inside: &mut SecondaryMap<Region, Vec<Block>>) {
    let is_handler = |&region: &Region| matches!(function.regions[region].kind, RegionKind::Handler { .. });
    function.enclosing(function.blocks[block].region).filter(is_handler).for_each(|region| inside[region].push(block));
}

/// Makes `calls`, each a block and where it goes on, run one copy of the finally.
fn replace_calls(function: &mut Function, entry: Block, body: &[Block], calls: &[(Block, Block)]) {
    let handler = function.blocks[entry].region;
    let outside = function.regions[handler].parent;
    let copies = function.copy_blocks(body);
    copy_regions(function, handler, &copies);
    let (&(_, last), others) = calls.split_last().expect("a group has a call");
    let selector = function.add_temporary(Type::I32);
    let exit = match others {
        [] => Terminator::Jump(last),
        _ => {
            Terminator::Switch { value: selector, cases: others.iter().map(|&(_, then)| then).collect(), default: last }
        }
    };
    for &block in body {
        let copy = &mut function.blocks[copies[&block]];
        if copy.terminator == Terminator::EndFinally && copy.region == outside {
            copy.terminator = exit.clone();
        }
    }
    for (number, &(caller, _)) in calls.iter().enumerate() {
        if !others.is_empty() {
            let number = function.constant(Type::I32, number as i64);
            function.push(caller, Some(selector), Op::Copy(number), 0);
        }
        function.blocks[caller].terminator = Terminator::Jump(copies[&entry]);
    }
}

/// Moves the copies out of the handler, and gives them their own copies of the regions inside it.
fn copy_regions(function: &mut Function, handler: Region, copies: &ir::Copies) {
    let mut copy_of: SecondaryMap<Region, Option<Region>> = SecondaryMap::new();
    copy_of[handler] = Some(function.regions[handler].parent);
    let mut blocks: Vec<Block> = copies.values().copied().collect();
    blocks.sort_unstable();
    let mut inner: Vec<Region> = Vec::new();
    for &block in &blocks {
        for region in function.enclosing(function.blocks[block].region).take_while(|&region| region != handler) {
            let of = if let RegionKind::Handler { of } | RegionKind::Filter { of } = function.regions[region].kind {
                of
            } else {
                region
            };
            inner.extend([region, of]);
        }
    }
    inner.sort_unstable();
    inner.dedup();
    inner.iter().for_each(|&region| copy_of[region] = Some(function.regions.push(function.regions[region].clone())));
    let mapped = |region: Region| copy_of[region].expect("it lies in the handler");
    for &region in &inner {
        let data = &mut function.regions[mapped(region)];
        data.parent = mapped(data.parent);
        match &mut data.kind {
            RegionKind::Handler { of } | RegionKind::Filter { of } => *of = mapped(*of),
            RegionKind::Try(handlers) => {
                for handler in handlers {
                    handler.entry = copies[&handler.entry];
                    if let HandlerKind::Filter(entry) = &mut handler.kind {
                        *entry = copies[entry];
                    }
                }
            }
            RegionKind::Root => {}
        }
    }
    for block in blocks {
        let data = &mut function.blocks[block];
        data.region = mapped(data.region);
        if let Terminator::CallFinally { of, .. } = &mut data.terminator {
            *of = mapped(*of);
        }
    }
}
