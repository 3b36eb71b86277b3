//! The flow graph and its dominator tree.
//!
//! An exception can leave a try at any point, so all that is known at a handler is what was known on entering the try.
//! The graph says so with an edge to each handler from each block that jumps into the try.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Function};

type Blocks = SmallVec<[Block; 4]>;

#[derive(Clone, Debug)]
pub struct FlowGraph {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    /// One more than the block's index in `order`, or zero.
    rank: SecondaryMap<Block, u32>,
    predecessors: SecondaryMap<Block, Blocks>,
    successors: SecondaryMap<Block, Blocks>,
}

impl FlowGraph {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut graph = Self {
            order: Vec::with_capacity(count),
            rank: SecondaryMap::with_capacity(count),
            predecessors: SecondaryMap::with_capacity(count),
            successors: SecondaryMap::with_capacity(count),
        };
        let mut seen = vec![false; count];
        let mut stack: Vec<(Block, usize)> = Vec::with_capacity(count);
        let mut discovered = Some(Block::ENTRY);
        loop {
            if let Some(block) = discovered.take() {
                seen[block.index()] = true;
                graph.successors[block] = successors_of(function, block);
                stack.push((block, graph.successors[block].len()));
            }
            let Some((block, remaining)) = stack.last_mut() else { break };
            if *remaining == 0 {
                graph.order.push(*block);
                stack.pop();
            } else {
                *remaining -= 1;
                discovered = Some(graph.successors[*block][*remaining]).filter(|next| !seen[next.index()]);
            }
        }
        graph.order.reverse();
        for (index, &block) in graph.order.iter().enumerate() {
            graph.rank[block] = index as u32 + 1;
            for &successor in &graph.successors[block] {
                graph.predecessors[successor].push(block);
            }
        }
        graph
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != 0
    }

    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| self.successors[block].iter().any(|&next| self.rank[next] <= self.rank[block]))
    }

    /// The index of a reachable block in `order`.
    pub fn position(&self, block: Block) -> usize {
        self.rank[block] as usize - 1
    }

    /// Without repeats, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// Without repeats.
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }
}

fn successors_of(function: &Function, block: Block) -> Blocks {
    let data = &function.blocks[block];
    let mut successors = Blocks::new();
    data.terminator.for_each_successor(|next| successors.push(next));
    for index in 0..successors.len() {
        let region = function.blocks[successors[index]].region;
        if region != data.region {
            for entered in function.enclosing(region).take_while(|&outer| !function.is_within(data.region, outer)) {
                successors.extend(function.handlers(entered).iter().flat_map(|handler| handler.entries()));
            }
        }
    }
    // A finally can be called on a path that never entered its try, once the try's own blocks are gone.
    if let crate::Terminator::CallFinally { of, .. } = data.terminator {
        successors.extend(function.handlers(of).iter().map(|handler| handler.entry));
    }
    if successors.len() > 2 {
        successors.sort_unstable();
    }
    successors.dedup();
    successors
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
    }
    parents
}
