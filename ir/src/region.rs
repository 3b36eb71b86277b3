//! The tree of exception regions.

use cranelift_entity::entity_impl;

use crate::{Block, Function};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Region(u32);
entity_impl!(Region, "region");

impl Region {
    /// The method's body.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Debug, PartialEq)]
pub struct RegionData {
    /// A handler or filter has the parent of its try, so a throw in it skips its siblings. The root is its own parent.
    pub parent: Region,
    pub kind: RegionKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RegionKind {
    Root,
    /// Catches and filters in the order in which they are tried, or else one finally or fault.
    Try(Vec<Handler>),
    /// The funclet of one handler of the try `of`.
    Handler {
        of: Region,
    },
    Filter {
        of: Region,
    },
}

/// An entry block lies directly in a region of its own, and no terminator names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub kind: HandlerKind,
    pub entry: Block,
    /// Where its IL starts, for listings. The text form leaves it out.
    pub il_offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandlerKind {
    /// With the host's token for the class.
    Catch(u32),
    /// With the filter's entry.
    Filter(Block),
    Finally,
    Fault,
}

impl Handler {
    /// The filter's entry, if there is one, and the handler's.
    pub fn entries(self) -> impl Iterator<Item = Block> {
        let filter = if let HandlerKind::Filter(entry) = self.kind { Some(entry) } else { None };
        filter.into_iter().chain([self.entry])
    }

    /// Whether it runs in the second pass on the way to another handler.
    pub fn is_cleanup(self) -> bool {
        matches!(self.kind, HandlerKind::Finally | HandlerKind::Fault)
    }
}

impl Function {
    pub fn add_region(&mut self, parent: Region, kind: RegionKind) -> Region {
        self.regions.push(RegionData { parent, kind })
    }

    /// The handlers of a try; none for any other region.
    pub fn handlers(&self, region: Region) -> &[Handler] {
        if let RegionKind::Try(handlers) = &self.regions[region].kind { handlers } else { &[] }
    }

    /// The region and those around it, from the inside out, without the root.
    pub fn enclosing(&self, region: Region) -> impl Iterator<Item = Region> + '_ {
        std::iter::successors(Some(region), |&inner| Some(self.regions[inner].parent))
            .take_while(|&outer| outer != Region::ROOT)
    }

    pub fn is_within(&self, inner: Region, outer: Region) -> bool {
        outer == Region::ROOT || self.enclosing(inner).any(|region| region == outer)
    }

    /// The innermost handler or filter around a region, or the root.
    pub fn funclet_of(&self, region: Region) -> Region {
        let is_funclet = |&outer: &Region| !matches!(self.regions[outer].kind, RegionKind::Try(_));
        self.enclosing(region).find(is_funclet).unwrap_or(Region::ROOT)
    }

    pub fn has_handlers(&self) -> bool {
        self.regions.keys().any(|region| !self.handlers(region).is_empty())
    }
}
