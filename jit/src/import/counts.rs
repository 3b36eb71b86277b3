//! Block counts from a sparse profile. What flows into a block flows out of it, so a few edges determine the rest.

use smallvec::SmallVec;

use super::outline::BlockOutline;
use crate::host::{EhClauseKind, FlowCount, MethodBody};
use crate::il::{Op, decode};

/// Keeps the time linear. What is still unknown then is treated as if there were no profile.
const MAX_PASSES: usize = 8;

#[derive(Clone, Default)]
struct Node {
    count: Option<u64>,
    incoming: SmallVec<[usize; 2]>,
    outgoing: SmallVec<[usize; 2]>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: usize,
    count: Option<u64>,
}

struct Graph {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

/// `None` if there are no counts, if they do not fit the code, or if the method never ran to its end.
pub(super) fn of_blocks(body: &MethodBody, blocks: &[BlockOutline], given: &[FlowCount]) -> Option<Vec<Option<u64>>> {
    if given.is_empty() {
        return None;
    }
    let index = |offset| blocks.binary_search_by_key(&offset, |block| block.start).ok();
    let mut graph = Graph { nodes: vec![Node::default(); blocks.len()], edges: Vec::new() };
    let filters = body.clauses.iter().filter_map(|clause| match clause.kind {
        EhClauseKind::Filter { start } => Some(start),
        _ => None,
    });
    for entry in body.clauses.iter().map(|clause| clause.handler.start).chain(filters).chain([0]) {
        graph.connect(None, index(entry)?);
    }
    for (from, block) in blocks.iter().enumerate() {
        let end = blocks.get(from + 1).map_or(body.il.len() as u32, |next| next.start);
        let mut targets = successors(body.il, block.start, end)?;
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            graph.connect(Some(from), index(target)?);
        }
        graph.nodes[from].count = block.throws.then_some(0);
    }
    for flow in given {
        let node = &mut graph.nodes[index(flow.from)?];
        let to = flow.to.and_then(index);
        match node.outgoing.iter().find(|&&edge| Some(graph.edges[edge].to) == to) {
            Some(&edge) => graph.edges[edge].count = Some(flow.count),
            // The way out of a method or a handler is counted as an edge back to its entry.
            None if flow.to.is_none() || node.outgoing.len() <= 1 => node.count = Some(flow.count),
            None => return None,
        }
    }
    for _ in 0..MAX_PASSES {
        let there_and_back = (0..blocks.len()).rev().chain(0..blocks.len());
        if there_and_back.filter(|&node| graph.balance(node)).count() == 0 {
            break;
        }
    }
    graph.nodes[0].count.filter(|&count| count > 0)?;
    Some(graph.nodes.iter().map(|node| node.count).collect())
}

fn successors(il: &[u8], mut offset: u32, end: u32) -> Option<SmallVec<[u32; 2]>> {
    while offset < end {
        let instruction = decode(il, offset).ok()?;
        offset = instruction.next;
        return Some(match instruction.op {
            Op::BranchIf { target, .. } | Op::BranchCompare { target, .. } => [target, offset].into(),
            Op::Switch(targets) => targets.iter().chain([offset]).collect(),
            Op::Branch(target) | Op::Leave(target) => [target].into_iter().collect(),
            Op::Return | Op::Throw | Op::Rethrow | Op::EndFinally | Op::EndFilter | Op::Jump(_) => SmallVec::new(),
            _ => continue,
        });
    }
    Some([end].into_iter().collect())
}

impl Graph {
    fn connect(&mut self, from: Option<usize>, to: usize) {
        if let Some(from) = from {
            self.nodes[from].outgoing.push(self.edges.len());
        }
        self.nodes[to].incoming.push(self.edges.len());
        self.edges.push(Edge { to, count: None });
    }

    /// Whether it learnt anything.
    fn balance(&mut self, node: usize) -> bool {
        let Node { count, incoming, outgoing } = &mut self.nodes[node];
        let mut has_learnt = false;
        for side in [&*outgoing, &*incoming].into_iter().filter(|side| !side.is_empty()) {
            let known = side.iter().filter_map(|&edge| self.edges[edge].count).fold(0, u64::saturating_add);
            let mut unknown = side.iter().filter(|&&edge| self.edges[edge].count.is_none());
            match (*count, unknown.next(), unknown.next()) {
                (None, None, _) => *count = Some(known),
                // Counters race and sample, so they need not add up.
                (Some(total), Some(&edge), None) => self.edges[edge].count = Some(total.saturating_sub(known)),
                _ => continue,
            }
            has_learnt = true;
        }
        has_learnt
    }
}
