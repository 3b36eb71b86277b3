//! Translates a function in the placed form to the interpreter's instructions.

mod calls;
mod flow;
mod memory;
mod operations;
mod words;
mod writer;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use ir::{Block, FlowGraph, Function, Handler, HandlerKind, Op, Place, Region, RegionKind, Terminator};

use crate::code::Inst;
use crate::method::{Scope, Target};
use crate::{Clause, ClauseKind, FrameTooLarge, Method};
use words::Words;
use writer::Writer;

pub(crate) fn method(function: &Function, owner: usize) -> Result<Method, FrameTooLarge> {
    let graph = FlowGraph::new(function);
    let blocks: Vec<(Block, Region)> =
        graph.order.iter().map(|&block| (block, function.funclet_of(function.blocks[block].region))).collect();
    let outgoing_bytes = calls::outgoing_bytes(function, &graph.order);
    let mut writer = Writer::new(function, Words::new(function, &blocks, outgoing_bytes)?);
    let scopes = scopes(&mut writer, &graph);

    // In reverse postorder, the block at which a catch resumes comes after the catch.
    let mut resumes: SecondaryMap<Block, bool> = SecondaryMap::new();
    for (index, &(block, funclet)) in blocks.iter().enumerate() {
        let data = &function.blocks[block];
        writer.start(block, funclet);
        if resumes[block] {
            // A catch that goes back into its try makes a loop with no back edge.
            writer.push_safepoint(Inst::Poll);
        }
        instructions(&mut writer, block);
        if let Terminator::EndCatch { resume } = data.terminator {
            resumes[resume] = true;
        }
        let next = graph.order.get(index + 1).copied();
        flow::terminator(&mut writer, &data.terminator, next, scopes[data.region].finally_depth);
    }
    writer.resolve_jumps();

    let target = |&block: &Block| Target {
        position: writer.positions[block].expect("a label is that of a reachable block"),
        region: function.blocks[block].region,
    };
    let entry = &function.blocks[Block::ENTRY];
    Ok(Method {
        owner,
        targets: writer.labels.iter().map(target).collect(),
        flow_bytes: scopes.values().map(|scope| 8 * scope.finally_depth).max().unwrap_or(0).next_multiple_of(16),
        scopes,
        has_this: function.signature.has_this,
        has_return_buffer: entry.insts.iter().any(|inst| inst.op == Op::Incoming(Place::ReturnBuffer)),
        code: writer.code.into(),
        sites: writer.sites.into(),
        frame: writer.words.finish()?,
    })
}

fn instructions(writer: &mut Writer, block: Block) {
    let insts = &writer.function.blocks[block].insts;
    let mut index = if block == Block::ENTRY { calls::receive(writer, insts) } else { 0 };
    while let Some(inst) = insts.get(index) {
        writer.il_offset = inst.il_offset;
        inst.op.for_each_use(|value| writer.note_read(value, index));
        if memory::check_index(writer, insts, index) {
            insts[index + 1].op.for_each_use(|value| writer.note_read(value, index + 1));
            index += 2;
            continue;
        }
        operations::translate(writer, inst);
        inst.dst.into_iter().for_each(|dst| writer.note_written(dst, index));
        index += 1;
    }
}

fn scopes(writer: &mut Writer, graph: &FlowGraph) -> PrimaryMap<Region, Scope> {
    let function = writer.function;
    let is_finally = |&region: &Region| match function.regions[region].kind {
        RegionKind::Handler { of } => matches!(function.handlers(of), [Handler { kind: HandlerKind::Finally, .. }]),
        _ => false,
    };
    let scope = |region: Region| {
        let handlers = function.handlers(region).iter().filter(|handler| graph.is_reachable(handler.entry));
        Scope {
            parent: function.regions[region].parent,
            clauses: handlers.enumerate().map(|(index, handler)| clause(writer, handler, index > 0)).collect(),
            finally_depth: function.enclosing(region).filter(is_finally).count() as u32,
            temporaries: writer.words.first_temporary[function.funclet_of(region)],
        }
    };
    function.regions.keys().map(scope).collect()
}

fn clause(writer: &mut Writer, handler: &Handler, same_try: bool) -> Clause {
    let kind = match handler.kind {
        HandlerKind::Catch(class_token) => ClauseKind::Catch { class_token },
        HandlerKind::Filter(entry) => ClauseKind::Filter { start: writer.label(entry) },
        HandlerKind::Finally => ClauseKind::Finally,
        HandlerKind::Fault => ClauseKind::Fault,
    };
    Clause { kind, handler: writer.label(handler.entry), same_try }
}
