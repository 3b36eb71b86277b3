//! The work list of IL blocks, and the evaluation stack on the edges between them.
//!
//! Blocks are read in IL order, so a join has usually seen all of its edges by the time it is read. Only then are the
//! types of its stack chosen, and the copies added to the ends of those edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ir::{Block, Region, RegionKind, Terminator, Type, Value};

use super::Builder;
use super::lookup::ClassSet;
use super::outline::BlockOutline;
use super::place::Item;
use super::stack::{Entry, Stack};
use crate::host::Result;
use crate::{Decline, DeclineKind};

/// Each edge copies the stack.
const MAX_CARRIED_VALUES: usize = 1 << 22;

/// The types that late edges have asked of the stack of the method being compiled, by IL offset and depth. The method
/// is read again after each such edge.
pub(super) type Widenings = Vec<((u32, usize), Type)>;

struct IlBlock {
    outline: BlockOutline,
    region: Region,
    /// `None` until an edge reaches it.
    block: Option<Block>,
    /// The block is a continuation of its only predecessor's.
    is_merged: bool,
    state: State,
    arrivals: u32,
    /// On each edge that has arrived.
    initialized: ClassSet,
}

/// A block that is to be read.
pub(super) struct Visit {
    /// In the outline.
    pub index: usize,
    pub il: Range<u32>,
    pub is_merged: bool,
}

enum State {
    /// With the edges that have reached it: the block that ends in each, and its stack. Most carry nothing, and then
    /// only the first is kept.
    Waiting(Vec<(Block, Vec<Entry>)>),
    /// With the variables and slots that further edges must fill.
    Read(Vec<Item>),
}

pub(super) struct Flow {
    blocks: Vec<IlBlock>,
    ready: BinaryHeap<Reverse<usize>>,
    end: u32,
    carried_values: usize,
    /// The classes that are initialised in all the blocks that are still to be read.
    pub initialized: ClassSet,
}

fn mismatch() -> Decline {
    Decline::invalid("the evaluation stack differs between the paths to a block")
}

impl Flow {
    pub fn new(outlines: &[BlockOutline], regions: &[Region], end: u32, initialized: ClassSet) -> Self {
        let unreached = |(&outline, &region)| IlBlock {
            outline,
            region,
            block: None,
            is_merged: false,
            state: State::Waiting(Vec::new()),
            arrivals: 0,
            initialized: ClassSet::ALL,
        };
        Self {
            blocks: outlines.iter().zip(regions).map(unreached).collect(),
            ready: BinaryHeap::new(),
            end,
            carried_values: 0,
            initialized,
        }
    }

    fn index(&self, offset: u32) -> Result<usize> {
        let found = self.blocks.binary_search_by_key(&offset, |block| block.outline.start);
        found.map_err(|_| Decline::invalid("the code runs past the end of the method"))
    }

    pub fn region_at(&self, offset: u32) -> Result<Region> {
        Ok(self.blocks[self.index(offset)?].region)
    }

    /// Ends the current block with a jump to the IL at `offset`.
    pub fn jump(&mut self, builder: &mut Builder, stack: &Stack, offset: u32) -> Result<()> {
        let index = self.checked_target(builder, builder.region(), stack, offset)?;
        self.jump_to(builder, stack, index)
    }

    /// The last step of a `leave`, which is checked as if it came from the region `from`.
    pub fn land(&mut self, builder: &mut Builder, from: Region, offset: u32) -> Result<()> {
        let stack = Stack::default();
        let index = self.checked_target(builder, from, &stack, offset)?;
        self.jump_to(builder, &stack, index)
    }

    /// The index of the block at `offset`. An edge leaves no region, and enters only trys: at their start, with an
    /// empty stack.
    fn checked_target(&self, builder: &Builder, from: Region, stack: &Stack, offset: u32) -> Result<usize> {
        let (function, index) = (&builder.function, self.index(offset)?);
        let (mut region, mut outermost) = (self.blocks[index].region, None);
        while region != from {
            if !matches!(function.regions[region].kind, RegionKind::Try(_)) {
                return Err(Decline::invalid("a branch leaves an exception region or enters a handler"));
            }
            outermost = Some(region);
            region = function.regions[region].parent;
        }
        let Some(entered) = outermost else { return Ok(index) };
        if self.blocks[..index].last().is_some_and(|previous| function.is_within(previous.region, entered)) {
            return Err(Decline::invalid("a branch enters the middle of a try"));
        }
        if !stack.entries.is_empty() {
            return Err(Decline::invalid("values are left on the stack at the start of a try"));
        }
        Ok(index)
    }

    fn jump_to(&mut self, builder: &mut Builder, stack: &Stack, index: usize) -> Result<()> {
        let target = &mut self.blocks[index];
        let merges = target.outline.incoming_edges == 1 && target.region == builder.region() && target.block.is_none();
        if merges {
            (target.block, target.is_merged) = (Some(builder.block), true);
            self.ready.push(Reverse(index));
        }
        let block = self.arrive(builder, stack, index)?;
        if !merges {
            builder.terminate(Terminator::Jump(block));
        }
        Ok(())
    }

    /// The block to which a branch or switch at the end of the current one goes, to reach the IL at `offset`.
    pub fn edge(&mut self, builder: &mut Builder, stack: &Stack, offset: u32) -> Result<Block> {
        let index = self.checked_target(builder, builder.region(), stack, offset)?;
        if stack.entries.is_empty() || self.blocks[index].outline.incoming_edges == 1 {
            return self.arrive(builder, stack, index);
        }
        let (from, edge) = (builder.block, builder.new_block());
        builder.block = edge;
        self.jump_to(builder, stack, index)?;
        builder.block = from;
        Ok(edge)
    }

    fn arrive(&mut self, builder: &mut Builder, stack: &Stack, index: usize) -> Result<Block> {
        self.carried_values += stack.entries.len();
        if self.carried_values > MAX_CARRIED_VALUES {
            return Err(Decline::new(DeclineKind::Limit, "too many values stay on the stack across branches"));
        }
        let target = &mut self.blocks[index];
        target.arrivals += 1;
        target.initialized = target.initialized.common(builder.initialized);
        let mut entries = stack.entries.clone();
        if target.outline.incoming_edges > 1 {
            for entry in &mut entries {
                *entry = Entry::plain(entry.materialize(builder)?);
            }
        }
        match &mut target.state {
            State::Waiting(edges) => match edges.first() {
                Some((_, first)) if first.len() != entries.len() => return Err(mismatch()),
                Some(_) if entries.is_empty() => {}
                _ => edges.push((builder.block, entries)),
            },
            State::Read(joined) => fill_late(builder, target.outline.start, joined, &entries)?,
        }
        Ok(*target.block.get_or_insert_with(|| {
            self.ready.push(Reverse(index));
            builder.function.add_block(target.region)
        }))
    }

    /// Moves the builder to the next block to be read. Leaves its stack in `stack`.
    pub fn next(&mut self, builder: &mut Builder, stack: &mut Stack) -> Result<Option<Visit>> {
        let Some(Reverse(index)) = self.ready.pop() else { return Ok(None) };
        let end = self.blocks.get(index + 1).map_or(self.end, |next| next.outline.start);
        let target = &mut self.blocks[index];
        let (State::Waiting(edges), Some(block)) = (&mut target.state, target.block) else {
            unreachable!("a block is queued once, when it is first reached")
        };
        builder.locate(target.outline.start);
        let has_all_arrivals = target.arrivals == target.outline.incoming_edges;
        builder.initialized =
            self.initialized.with(if has_all_arrivals { target.initialized } else { ClassSet::default() });
        stack.entries.clear();
        if target.outline.incoming_edges == 1 {
            stack.entries.append(&mut edges[0].1);
        } else {
            let has_all_edges = edges.len() == target.outline.incoming_edges as usize;
            for depth in 0..edges[0].1.len() {
                let widened = builder.widenings.iter().rfind(|(at, _)| *at == (target.outline.start, depth));
                let widened = widened.filter(|_| !builder.inliner.is_in_callee()).map(|&(_, ty)| ty);
                stack.push(join(builder, edges, depth, has_all_edges, widened)?);
            }
        }
        target.state = State::Read(stack.entries.iter().map(|entry| entry.item).collect());
        builder.block = block;
        Ok(Some(Visit { index, il: target.outline.start..end, is_merged: target.is_merged }))
    }
}

fn join(
    builder: &mut Builder,
    edges: &[(Block, Vec<Entry>)],
    depth: usize,
    has_all_edges: bool,
    widened: Option<Type>,
) -> Result<Item> {
    let mut items = edges.iter().map(|(_, entries)| entries[depth].item);
    let first = edges[0].1[depth].item;
    if has_all_edges && items.clone().all(|item| item == first) {
        return Ok(first);
    }
    let joined = match first {
        Item::Struct(value) => Item::in_slot(builder.temporary_slot(value.layout), value.layout),
        Item::Scalar(value) => {
            let ty = items.try_fold(widened.unwrap_or(stack_type(builder, value)), |ty, item| {
                common_type(ty, stack_type(builder, item.scalar()?)).ok_or_else(mismatch)
            })?;
            builder.function.add_temporary(ty).into()
        }
    };
    for (block, entries) in edges {
        builder.block = *block;
        joined.fill(builder, entries[depth].item)?;
    }
    Ok(joined)
}

/// The type that IL gives the value: the address of a local or a static is a byref, though it never moves.
fn stack_type(builder: &Builder, value: Value) -> Type {
    match builder.type_of(value) {
        Type::I64 if builder.is_non_null(value) => Type::Byref,
        ty => ty,
    }
}

fn common_type(first: Type, second: Type) -> Option<Type> {
    let is_either = |ty| first == ty || second == ty;
    match (first.is_float(), second.is_float()) {
        _ if first == second => Some(first),
        (true, true) => Some(Type::F64),
        (true, false) | (false, true) => None,
        _ if is_either(Type::Byref) => Some(Type::Byref),
        _ if is_either(Type::Ref) => is_either(Type::I64).then_some(Type::Ref),
        _ => Some(Type::I64),
    }
}

/// An edge to a block that has been read: the end of a loop, say, whose stack may hold that block's own variables.
fn fill_late(builder: &mut Builder, offset: u32, joined: &[Item], entries: &[Entry]) -> Result<()> {
    if joined.len() != entries.len() {
        return Err(mismatch());
    }
    let copies: Vec<Item> = entries.iter().map(|entry| entry.item.snapshot(builder)).collect();
    for (depth, (&to, copy)) in joined.iter().zip(copies).enumerate() {
        if let (Item::Scalar(to), Item::Scalar(from)) = (to, copy) {
            let ty = builder.type_of(to);
            let common = common_type(ty, builder.type_of(from)).ok_or_else(mismatch)?;
            if common != ty {
                if !builder.inliner.is_in_callee() {
                    builder.widenings.push(((offset, depth), common));
                }
                return Err(Decline::new(
                    DeclineKind::Limit,
                    "loops widen too many of the values that they carry on the stack",
                ));
            }
        }
        to.fill(builder, copy)?;
    }
    Ok(())
}
