//! Where the ways through one call come together: the returns of an inlined callee, or the two sides of a guard.

use ir::{Block, Terminator};
use smallvec::SmallVec;

use super::Builder;
use super::layouts::{self, Shape};
use super::lookup::ClassSet;
use super::place::Item;
use super::reader::Step;
use super::stack::Entry;
use crate::host::{IlType, Result};

#[derive(Default)]
pub(super) struct Paths(SmallVec<[Path; 2]>);

struct Path {
    /// It has no terminator yet.
    block: Block,
    /// Already of the call's type, and normalised.
    result: Option<Entry>,
    initialized: ClassSet,
}

impl Paths {
    /// Ends a path at the current block.
    pub fn add(&mut self, builder: &Builder, result: Option<Entry>) {
        self.0.push(Path { block: builder.block, result, initialized: builder.initialized });
    }

    /// Moves the builder to where the paths meet, and gives their result. With no paths, nothing follows.
    pub fn join(mut self, builder: &mut Builder, ty: Option<IlType>) -> Result<(Step, Option<Entry>)> {
        let Some(initialized) = self.0.iter().map(|path| path.initialized).reduce(ClassSet::common) else {
            return Ok((Step::EndOfBlock, None));
        };
        builder.initialized = initialized;
        builder.block = self.0[0].block;
        if let [only] = &mut self.0[..] {
            return Ok((Step::Next, only.result.take()));
        }
        let joined = ty.map(|ty| new_result(builder, ty)).transpose()?;
        let next = builder.new_block();
        for path in self.0 {
            builder.block = path.block;
            if let Some((joined, result)) = joined.zip(path.result) {
                let item = result.materialize(builder)?;
                joined.fill(builder, item)?;
            }
            builder.terminate(Terminator::Jump(next));
        }
        builder.block = next;
        Ok((Step::Next, joined.map(Entry::plain)))
    }
}

fn new_result(builder: &mut Builder, ty: IlType) -> Result<Item> {
    Ok(match layouts::shape(builder, ty)? {
        Shape::Scalar(access) => {
            let variable = builder.function.add_temporary(access.value_type());
            builder.mark_small(variable, access).into()
        }
        Shape::Struct(layout) => Item::in_slot(builder.temporary_slot(layout), layout),
    })
}
