//! Natural loops.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Block, Dominators, FlowGraph};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// In reverse postorder, those of inner loops included. Only catches that come back into the loop belong to it.
    pub blocks: Vec<Block>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
}

#[derive(Clone, Debug)]
pub struct Loops {
    /// An inner loop comes before the loop around it.
    pub all: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl Loops {
    pub fn new(graph: &FlowGraph, dominators: &Dominators) -> Self {
        let mut loops = Self { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        let mut pending: Vec<Block> = Vec::new();
        for &header in graph.order.iter().rev() {
            pending.extend(graph.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if !pending.is_empty() {
                loops.discover(graph, header, &mut pending);
            }
        }
        for id in loops.all.keys().rev() {
            loops.all[id].depth = loops.all[id].parent.map_or(1, |parent| loops.all[parent].depth + 1);
        }
        for &block in &graph.order {
            let mut next = loops.innermost[block];
            while let Some(id) = next {
                loops.all[id].blocks.push(block);
                next = loops.all[id].parent;
            }
        }
        loops
    }

    /// Walks back from the latches in `pending` to the header, and adopts the loops that it meets.
    fn discover(&mut self, graph: &FlowGraph, header: Block, pending: &mut Vec<Block>) {
        let id = self.all.push(LoopData { header, parent: None, blocks: Vec::new(), depth: 0, is_innermost: true });
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    pending.extend(graph.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.all[inner].parent = Some(id);
                    self.all[id].is_innermost = false;
                    pending.extend(graph.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops that hold a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.around(block).any(|outer| outer == id)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self.all[id].depth)
    }
}

/// How deep the cycles nest, those with several entries included. It takes linear time, where [`Loops`] takes the blocks
/// times this depth.
pub fn cycle_depth(graph: &FlowGraph) -> u32 {
    // By position: a block leads towards the header of the outermost cycle that has been found around it.
    let mut leaders: Vec<usize> = (0..graph.order.len()).collect();
    let mut depths = vec![0u32; graph.order.len()];
    let predecessors =
        |position: usize| graph.predecessors(graph.order[position]).iter().map(|&from| graph.position(from));
    let mut pending: Vec<usize> = Vec::new();
    for header in (0..graph.order.len()).rev() {
        pending.extend(predecessors(header));
        while let Some(mut member) = pending.pop() {
            while leaders[member] != member {
                leaders[member] = leaders[leaders[member]];
                member = leaders[member];
            }
            if member == header {
                depths[header] = depths[header].max(1);
            } else if member > header {
                leaders[member] = header;
                depths[header] = depths[header].max(depths[member] + 1);
                pending.extend(predecessors(member));
            }
        }
    }
    depths.into_iter().max().unwrap_or(0)
}
