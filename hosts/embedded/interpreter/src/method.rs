//! A translated method.

use cranelift_entity::PrimaryMap;
use ir::{Function, Region};

use crate::code::{Inst, Word};
use crate::frame::{FrameLayout, MAX_FRAME_BYTES, RootBits};
use crate::{Clause, Label, translate};

#[derive(Debug, thiserror::Error)]
#[error("the method's frame is larger than the interpreter's limit of {} MiB", MAX_FRAME_BYTES >> 20)]
pub struct FrameTooLarge;

/// Any number of threads may run it at once.
pub struct Method {
    pub(crate) owner: usize,
    pub(crate) code: Box<[Inst]>,
    /// Sorted by position.
    pub(crate) sites: Box<[Site]>,
    /// By [`Label`].
    pub(crate) targets: Box<[Target]>,
    pub(crate) scopes: PrimaryMap<Region, Scope>,
    pub(crate) frame: FrameLayout,
    /// The size of an activation's flow stack.
    pub(crate) flow_bytes: u32,
    pub(crate) has_this: bool,
    pub(crate) has_return_buffer: bool,
}

/// An instruction at which an activation can be stopped.
pub(crate) struct Site {
    pub position: u32,
    pub il_offset: u32,
    pub region: Region,
    /// The live references among the temporaries of its funclet.
    pub temporaries: RootBits,
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub position: u32,
    pub region: Region,
}

pub(crate) struct Scope {
    pub parent: Region,
    /// Those of a try.
    pub clauses: Box<[Clause]>,
    /// How many finallys it lies in.
    pub finally_depth: u32,
    /// The first of the temporaries of its funclet.
    pub temporaries: Word,
}

impl Method {
    /// Translates what [`jit::import_placed`] gives. `owner` is the runtime's name for the method.
    pub fn new(function: &Function, owner: usize) -> Result<Self, FrameTooLarge> {
        translate::method(function, owner)
    }

    pub fn owner(&self) -> usize {
        self.owner
    }

    /// With [`Self::has_return_buffer`], it tells the runtime which register is which [`ir::Place`] on entry.
    pub fn has_this(&self) -> bool {
        self.has_this
    }

    pub fn has_return_buffer(&self) -> bool {
        self.has_return_buffer
    }

    /// The size of its instructions.
    pub fn code_bytes(&self) -> usize {
        size_of_val(&*self.code)
    }

    pub(crate) fn target(&self, label: Label) -> Target {
        self.targets[label.0 as usize]
    }

    pub(crate) fn site(&self, inst: *const Inst) -> &Site {
        let position = inst.addr().wrapping_sub(self.code.as_ptr().addr()) / size_of::<Inst>();
        let found = self.sites.binary_search_by_key(&position, |site| site.position as usize);
        &self.sites[found.expect("the activation is stopped")]
    }
}
