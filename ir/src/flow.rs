//! The flow graph and its dominator tree.
//!
//! An exception can leave a try at any point, so all that is known at a handler is what was known on entering the try.
//! The graph says so with an edge to each handler from each block that jumps into the try.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::{Block, Function};

/// What the graph knows of one block. Its lists are ranges of [`FlowGraph::edges`].
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    /// One more than the block's index in `order`, or zero.
    rank: u32,
    successors: (u32, u32),
    predecessors: (u32, u32),
}

#[derive(Clone, Debug)]
pub struct FlowGraph {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    nodes: Vec<Node>,
    edges: Vec<Block>,
    has_cycle: bool,
}

impl FlowGraph {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let (mut order, mut nodes, mut edges) =
            (Vec::with_capacity(count), vec![Node::default(); count], Vec::with_capacity(3 * count));
        // Each open block, with the end of the successors that are still to be visited.
        let mut stack: Vec<(Block, u32)> = Vec::with_capacity(count);
        let mut discovered = Some(Block::ENTRY);
        loop {
            if let Some(block) = discovered.take() {
                let start = edges.len() as u32;
                add_successors(function, block, &mut edges);
                let node = &mut nodes[block.index()];
                (node.rank, node.successors) = (1, (start, edges.len() as u32));
                stack.push((block, edges.len() as u32));
            }
            let Some((block, end)) = stack.last_mut() else { break };
            if *end == nodes[block.index()].successors.0 {
                order.push(*block);
                stack.pop();
            } else {
                *end -= 1;
                let next = edges[*end as usize];
                nodes[next.index()].predecessors.1 += 1;
                discovered = Some(next).filter(|_| nodes[next.index()].rank == 0);
            }
        }
        order.reverse();
        let mut start = edges.len() as u32;
        for (&block, rank) in order.iter().zip(1..) {
            let node = &mut nodes[block.index()];
            (node.rank, node.predecessors, start) = (rank, (start, start), start + node.predecessors.1);
        }
        edges.resize(start as usize, Block::ENTRY);
        let mut has_cycle = false;
        for &block in &order {
            let Node { rank, successors: (first, end), .. } = nodes[block.index()];
            for edge in first..end {
                let next = &mut nodes[edges[edge as usize].index()];
                edges[next.predecessors.1 as usize] = block;
                next.predecessors.1 += 1;
                has_cycle |= next.rank <= rank;
            }
        }
        Self { order, nodes, edges, has_cycle }
    }

    /// A block that is newer than the graph has no edges.
    fn node(&self, block: Block) -> Node {
        self.nodes.get(block.index()).copied().unwrap_or_default()
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.node(block).rank != 0
    }

    pub fn has_cycle(&self) -> bool {
        self.has_cycle
    }

    /// The index of a reachable block in `order`.
    pub fn position(&self, block: Block) -> usize {
        self.node(block).rank as usize - 1
    }

    /// Without repeats, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let (start, end) = self.node(block).predecessors;
        &self.edges[start as usize..end as usize]
    }

    /// Without repeats.
    pub fn successors(&self, block: Block) -> &[Block] {
        let (start, end) = self.node(block).successors;
        &self.edges[start as usize..end as usize]
    }
}

fn add_successors(function: &Function, block: Block, edges: &mut Vec<Block>) {
    let (data, start) = (&function.blocks[block], edges.len());
    data.terminator.for_each_successor(|next| edges.push(next));
    for index in start..edges.len() {
        let region = function.blocks[edges[index]].region;
        if region != data.region {
            for entered in function.enclosing(region).take_while(|&outer| !function.is_within(data.region, outer)) {
                edges.extend(function.handlers(entered).iter().flat_map(|handler| handler.entries()));
            }
        }
    }
    // A finally can be called on a path that never entered its try, once the try's own blocks are gone.
    if let crate::Terminator::CallFinally { of, .. } = data.terminator {
        edges.extend(function.handlers(of).iter().map(|handler| handler.entry));
    }
    match edges[start..] {
        [] | [_] => {}
        [first, second] => edges.truncate(start + 1 + usize::from(first != second)),
        _ => {
            let mut all = edges.split_off(start);
            all.sort_unstable();
            all.dedup();
            edges.append(&mut all);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// The block's index in `preorder`, and the index after its last descendant.
    span: SecondaryMap<Block, (u32, u32)>,
    /// The tree in preorder, with siblings in reverse postorder.
    pub preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(graph: &FlowGraph) -> Self {
        let parents = immediate_dominators(graph);
        let count = parents.len();
        let mut size = vec![1u32; count];
        for position in (1..count).rev() {
            size[parents[position]] += size[position];
        }
        let mut tree = Self {
            parent: SecondaryMap::with_capacity(count),
            span: SecondaryMap::with_capacity(count),
            preorder: vec![Block::ENTRY; count],
        };
        let mut next_child = vec![1u32; count];
        tree.span[Block::ENTRY] = (0, count as u32);
        for (position, &block) in graph.order.iter().enumerate().skip(1) {
            let start = next_child[parents[position]];
            next_child[parents[position]] += size[position];
            next_child[position] = start + 1;
            tree.parent[block] = Some(graph.order[parents[position]]);
            tree.span[block] = (start, start + size[position]);
            tree.preorder[start as usize] = block;
        }
        tree
    }

    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// Whether `first` comes earlier in `preorder`.
    pub fn precedes(&self, first: Block, second: Block) -> bool {
        self.span[first].0 < self.span[second].0
    }

    /// Both must be reachable. A block dominates itself.
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let (start, end) = self.span[ancestor];
        (start..end).contains(&self.span[block].0)
    }
}

/// By position in reverse postorder, with the iteration of Cooper, Harvey and Kennedy.
fn immediate_dominators(graph: &FlowGraph) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; graph.order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, &block) in graph.order.iter().enumerate().skip(1) {
            let known = graph.predecessors(block).iter().rev().map(|&from| graph.position(from));
            let common = known.filter(|&from| parents[from] != UNKNOWN).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            let common = common.expect("a predecessor comes earlier in reverse postorder");
            changed |= std::mem::replace(&mut parents[position], common) != common;
        }
        changed &= graph.has_cycle();
    }
    parents
}
