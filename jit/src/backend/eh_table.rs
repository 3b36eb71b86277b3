//! Builds the table of native clauses.
//!
//! Blocks and stubs are laid out with no regard to trys, so a try gets a set of clauses for each run of its code. Its
//! funclets need none: the runtime goes on with the clauses around the throw that led into the funclet.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir::{Block, Function, HandlerKind, Region, RegionKind};

use super::CodeLayout;
use super::gc_map::joined;
use super::schedule::Schedule;
use crate::output::{Clause, ClauseKind, FuncletKind};

/// The code of the body and of each funclet, in order.
pub(crate) fn funclet_ranges(schedule: &Schedule, layout: &CodeLayout) -> Vec<(Region, Range<u32>)> {
    let funclet = |span: &super::Span| schedule.blocks[span.block as usize].funclet;
    let runs = layout.spans.chunk_by(|a, b| funclet(a) == funclet(b));
    runs.map(|spans| (funclet(&spans[0]), spans[0].code.start..spans[spans.len() - 1].code.end)).collect()
}

pub(crate) fn funclet_kind(function: &Function, funclet: Region) -> FuncletKind {
    match function.regions[funclet].kind {
        RegionKind::Root | RegionKind::Try(_) => FuncletKind::Main,
        RegionKind::Filter { .. } => FuncletKind::Filter,
        RegionKind::Handler { of } => match function.handlers(of)[0].kind {
            HandlerKind::Catch(_) | HandlerKind::Filter(_) => FuncletKind::Catch,
            HandlerKind::Finally => FuncletKind::Finally,
            HandlerKind::Fault => FuncletKind::Fault,
        },
    }
}

pub(crate) fn build(function: &Function, schedule: &Schedule, layout: &CodeLayout) -> Vec<Clause> {
    let mut code: SecondaryMap<Region, Vec<Range<u32>>> = SecondaryMap::new();
    for span in &layout.spans {
        let scheduled = &schedule.blocks[span.block as usize];
        let trys = function
            .enclosing(function.blocks[scheduled.block].region)
            .take_while(|&region| region != scheduled.funclet);
        trys.for_each(|region| code[region].push(span.code.clone()));
    }
    let mut funclets: SecondaryMap<Region, Range<u32>> = SecondaryMap::new();
    funclet_ranges(schedule, layout).into_iter().for_each(|(funclet, range)| funclets[funclet] = range);
    let code_of = |entry: Block| funclets[function.blocks[entry].region].clone();
    let mut trys: Vec<Region> =
        function.regions.keys().filter(|&region| !function.handlers(region).is_empty()).collect();
    trys.sort_by_cached_key(|&region| std::cmp::Reverse(function.enclosing(region).count()));
    let mut clauses: Vec<Clause> = Vec::new();
    for region in trys {
        for protected in joined(std::mem::take(&mut code[region]).into_iter()) {
            clauses.extend(function.handlers(region).iter().enumerate().map(|(index, handler)| Clause {
                kind: match handler.kind {
                    HandlerKind::Catch(class_token) => ClauseKind::Catch { class_token },
                    HandlerKind::Filter(entry) => ClauseKind::Filter { start: code_of(entry).start },
                    HandlerKind::Finally => ClauseKind::Finally,
                    HandlerKind::Fault => ClauseKind::Fault,
                },
                protected: protected.clone(),
                handler: code_of(handler.entry),
                same_try: index > 0,
            }));
        }
    }
    clauses
}
