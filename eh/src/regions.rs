//! Removes the handlers that can never run, or that do nothing.

use cranelift_entity::SecondaryMap;
use ir::{FlowGraph, Function, Handler, HandlerKind, Region, RegionKind, Terminator};

/// Returns whether it removed any. A finally stays, as it may be called.
pub fn remove_idle_handlers(function: &mut Function, graph: &FlowGraph) -> bool {
    if function.regions.len() == 1 {
        return false;
    }
    let mut throws: SecondaryMap<Region, bool> = SecondaryMap::new();
    for data in graph.order.iter().map(|&block| &function.blocks[block]) {
        if !throws[data.region] && data.insts.iter().any(|inst| inst.op.may_throw()) {
            function.enclosing(data.region).for_each(|region| throws[region] = true);
        }
    }
    let mut has_removed = false;
    for region in function.regions.keys() {
        let is_idle = match *function.handlers(region) {
            [] | [Handler { kind: HandlerKind::Finally, .. }] => false,
            [Handler { kind: HandlerKind::Fault, entry, .. }]
                if function.blocks[entry].insts.is_empty()
                    && function.blocks[entry].terminator == Terminator::EndFinally =>
            {
                true
            }
            _ => !throws[region],
        };
        if is_idle {
            function.regions[region].kind = RegionKind::Try(Vec::new());
            has_removed = true;
        }
    }
    // What lay in a try with no handlers joins the region around it.
    let is_void =
        |region: Region| matches!(&function.regions[region].kind, RegionKind::Try(handlers) if handlers.is_empty());
    let real = |region: Region| function.enclosing(region).find(|&outer| !is_void(outer)).unwrap_or(Region::ROOT);
    let real: Vec<Region> = function.regions.keys().map(real).collect();
    function.regions.values_mut().for_each(|data| data.parent = real[data.parent.as_u32() as usize]);
    function.blocks.values_mut().for_each(|data| data.region = real[data.region.as_u32() as usize]);
    has_removed
}
