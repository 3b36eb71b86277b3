//! Taking back the code of a callee that could not be inlined.

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{Block, Inst, Op, Terminator};

use super::Builder;
use super::lookup::ClassSet;

pub(super) struct Checkpoint {
    block: Block,
    was_cold: bool,
    inst_count: usize,
    /// The last instruction, if a load could absorb it.
    null_check: Option<Inst>,
    block_count: usize,
    region_count: usize,
    kept_context: Option<u16>,
    initialized: ClassSet,
}

impl Builder<'_> {
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.share_newest();
        let data = &self.function.blocks[self.block];
        Checkpoint {
            block: self.block,
            was_cold: data.cold,
            inst_count: data.insts.len(),
            null_check: data.insts.last().filter(|last| matches!(last.op, Op::NullCheck(_))).cloned(),
            block_count: self.function.blocks.len(),
            region_count: self.function.regions.len(),
            kept_context: self.function.kept_context,
            initialized: self.initialized,
        }
    }

    /// Values and slots stay, with nothing that names them.
    pub fn roll_back(&mut self, to: Checkpoint) {
        self.share_newest();
        truncate(&mut self.function.blocks, to.block_count);
        truncate(&mut self.function.regions, to.region_count);
        let data = &mut self.function.blocks[to.block];
        data.insts.truncate(to.inst_count - usize::from(to.null_check.is_some()));
        data.insts.extend(to.null_check);
        (data.terminator, data.cold) = (Terminator::Unreachable, to.was_cold);
        (self.block, self.initialized, self.function.kept_context) = (to.block, to.initialized, to.kept_context);
    }
}

fn truncate<K: EntityRef, V>(arena: &mut PrimaryMap<K, V>, length: usize) {
    let mut entries = Vec::from(std::mem::take(arena));
    entries.truncate(length);
    *arena = entries.into();
}
