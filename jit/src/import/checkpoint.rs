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

impl Checkpoint {
    pub fn new(builder: &mut Builder) -> Self {
        builder.share_newest();
        let data = &builder.function.blocks[builder.block];
        Self {
            block: builder.block,
            was_cold: data.cold,
            inst_count: data.insts.len(),
            null_check: data.insts.last().filter(|last| matches!(last.op, Op::NullCheck(_))).cloned(),
            block_count: builder.function.blocks.len(),
            region_count: builder.function.regions.len(),
            kept_context: builder.function.kept_context,
            initialized: builder.initialized,
        }
    }

    /// Values and slots stay, with nothing that names them.
    pub fn roll_back(self, builder: &mut Builder) {
        builder.share_newest();
        truncate(&mut builder.function.blocks, self.block_count);
        truncate(&mut builder.function.regions, self.region_count);
        let data = &mut builder.function.blocks[self.block];
        data.insts.truncate(self.inst_count - usize::from(self.null_check.is_some()));
        data.insts.extend(self.null_check);
        (data.terminator, data.cold) = (Terminator::Unreachable, self.was_cold);
        (builder.block, builder.initialized, builder.function.kept_context) =
            (self.block, self.initialized, self.kept_context);
    }
}

fn truncate<K: EntityRef, V>(arena: &mut PrimaryMap<K, V>, length: usize) {
    let mut entries = Vec::from(std::mem::take(arena));
    entries.truncate(length);
    *arena = entries.into();
}
