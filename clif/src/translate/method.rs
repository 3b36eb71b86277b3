//! What all the functions of one method share.

use cranelift_codegen::entity::SecondaryMap;
use eh::{ExceptionFlow, Liveness, Variables};
use ir::{
    Block, Dominators, Effects, FlowGraph, Function, HandlerKind, Home, LoopData, Loops, Op, Region, RegionKind,
    Terminator, Value,
};
use jit::host::Helpers;
use jit::output::FuncletKind;
use jit::{Decline, EhMode};

use crate::frame::Layout;
use crate::machine::Machine;
use crate::{Services, USES_LOCALLOC};

pub(crate) struct Method<'a> {
    pub function: &'a Function,
    pub machine: &'static Machine,
    pub layout: Layout,
    pub(super) helpers: Helpers<'a>,
    pub(super) services: Services,
    pub(super) graph: FlowGraph,
    pub(super) flow: ExceptionFlow,
    /// Those that are live between blocks.
    pub(super) variables: Variables,
    /// The blocks of the body and of each funclet, in reverse postorder.
    pub(super) blocks: SecondaryMap<Region, Vec<Block>>,
    /// Where the catches of each try resume.
    pub(super) resumes: SecondaryMap<Region, Vec<Block>>,
    /// In the mode `off`, the home that each use of a proxy reads in its place.
    pub(super) read_from: SecondaryMap<Value, Option<Home>>,
    /// The blocks that poll, each with the references that are to stay in registers around its poll.
    pub(super) polls: SecondaryMap<Block, Option<Vec<Value>>>,
}

impl<'a> Method<'a> {
    pub fn new(
        function: &'a Function,
        machine: &'static Machine,
        helpers: Helpers<'a>,
        services: Services,
        mode: EhMode,
    ) -> Result<Self, Decline> {
        let graph = FlowGraph::new(function);
        let (flow, layout) = (ExceptionFlow::new(function, &graph), Layout::new(function, &graph)?);
        let mut blocks: SecondaryMap<Region, Vec<Block>> = SecondaryMap::new();
        let mut resumes: SecondaryMap<Region, Vec<Block>> = SecondaryMap::new();
        let mut read_from: SecondaryMap<Value, Option<Home>> = SecondaryMap::new();
        for &block in &graph.order {
            let data = &function.blocks[block];
            blocks[function.funclet_of(data.region)].push(block);
            if let (&Terminator::EndCatch { resume }, &RegionKind::Handler { of }) =
                (&data.terminator, &function.regions[data.region].kind)
            {
                resumes[of].push(resume);
            }
            for inst in &data.insts {
                match (&inst.op, inst.dst) {
                    (Op::StackAlloc { .. }, _) => return Err(Decline::unsupported(USES_LOCALLOC)),
                    (&Op::Reload(home), Some(proxy)) if mode == EhMode::Off => read_from[proxy] = Some(home),
                    _ => {}
                }
            }
        }
        let variables = Variables::new(function, &graph);
        let polls = polls(function, &graph, &flow, &variables);
        Ok(Self {
            function,
            machine,
            layout,
            helpers,
            services,
            graph,
            flow,
            variables,
            blocks,
            resumes,
            read_from,
            polls,
        })
    }

    /// The entry of the body, and then those of the funclets.
    pub fn funclets(&self) -> Vec<(Block, FuncletKind)> {
        let mut funclets = vec![(Block::ENTRY, FuncletKind::Main)];
        for handler in self.function.regions.keys().flat_map(|region| self.function.handlers(region)) {
            if let HandlerKind::Filter(entry) = handler.kind {
                funclets.push((entry, FuncletKind::Filter));
            }
            let kind = match handler.kind {
                HandlerKind::Catch(_) | HandlerKind::Filter(_) => FuncletKind::Catch,
                HandlerKind::Finally => FuncletKind::Finally,
                HandlerKind::Fault => FuncletKind::Fault,
            };
            funclets.push((handler.entry, kind));
        }
        funclets.retain(|&(entry, _)| self.graph.is_reachable(entry));
        funclets
    }
}

/// Each cycle has such a block, whether or not it is a natural loop.
pub(super) fn has_back_edge(graph: &FlowGraph, block: Block) -> bool {
    graph.predecessors(block).iter().any(|&from| graph.position(from) >= graph.position(block))
}

fn makes_call(function: &Function, block: Block) -> bool {
    let data = &function.blocks[block];
    matches!(data.terminator, Terminator::TailCall(_))
        || data.insts.iter().any(|inst| matches!(&inst.op, Op::Call(call) if call.effects != Effects::NoReturn))
}

/// A thread that runs for long goes round a cycle, or enters methods that call.
///
/// Cranelift keeps a reference in memory for all its life once that crosses any call. In a loop whose only call is
/// the poll, each gets a second life for just that call.
fn polls(
    function: &Function,
    graph: &FlowGraph,
    flow: &ExceptionFlow,
    variables: &Variables,
) -> SecondaryMap<Block, Option<Vec<Value>>> {
    let mut polls: SecondaryMap<Block, Option<Vec<Value>>> = SecondaryMap::new();
    polls[Block::ENTRY] = graph.order.iter().any(|&block| makes_call(function, block)).then(Vec::new);
    if !graph.has_cycle() {
        return polls;
    }
    graph.order.iter().filter(|&&block| has_back_edge(graph, block)).for_each(|&block| polls[block] = Some(Vec::new()));
    let liveness = Liveness::new(function, graph, flow, variables);
    let funclet = |block: Block| function.funclet_of(function.blocks[block].region);
    let calls = |data: &LoopData| {
        data.blocks.iter().any(|&block| funclet(block) == funclet(data.header) && makes_call(function, block))
    };
    for data in Loops::new(graph, &Dominators::new(graph)).all.values().filter(|data| !calls(data)) {
        let live = liveness.live_in(data.header).iter().map(|number| variables.values[number]);
        polls[data.header] = Some(live.filter(|&value| function.type_of(value).is_gc()).collect());
    }
    polls
}
