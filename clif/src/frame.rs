//! What we lay out ourselves, in two of Cranelift's stack slots.
//!
//! The first lies at the stack pointer of each function, and has the stack arguments of its calls. Cranelift is told
//! only of the arguments in registers. The second is the body's alone, and has the locals that funclets share with it.

use std::ops::Range;

use cranelift_codegen::entity::SecondaryMap;
use ir::{Access, FlowGraph, Function, Home, Op, Slot, SlotRole, Terminator, Value, ValueKind};
use jit::output::{GcLocation, GcRoot};
use jit::{Decline, DeclineKind};

/// On both targets the frame pointer points at the caller's frame pointer, and the return address follows.
pub(crate) const RECORD_BYTES: u32 = 16;
const RETURN_ADDRESS: i32 = 8;
/// What a [`crate::machine::Relay`] reads: the two hidden arguments, and the code to jump to.
pub(crate) const RELAY_BYTES: u32 = 24;
const MAX_BYTES: u64 = 1 << 30;

/// A place in the body's frame.
#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Local(i32),
    /// From the frame pointer.
    Above(i32),
}

impl Spot {
    /// Where a catch leaves the number of the block to resume at.
    pub const RESUME: Self = Self::Local(0);

    pub fn incoming(offset: u32) -> Self {
        Self::Above((RECORD_BYTES + offset) as i32)
    }

    /// From the frame pointer, if the locals start at `locals_offset`.
    pub fn offset(self, locals_offset: i32) -> i32 {
        match self {
            Self::Local(offset) => locals_offset + offset,
            Self::Above(offset) => offset,
        }
    }
}

#[derive(Default)]
pub(crate) struct Layout {
    slots: SecondaryMap<Slot, Option<Spot>>,
    homes: SecondaryMap<Home, Option<Spot>>,
    pub local_bytes: u32,
    /// The locals that hold references.
    pub cleared: Range<u32>,
    pub outgoing_bytes: u32,
}

impl Layout {
    pub fn new(function: &Function, graph: &FlowGraph) -> Result<Self, Decline> {
        let mut layout = Self::default();
        let mut is_used: SecondaryMap<Slot, bool> = SecondaryMap::new();
        let mut note = |value: Value| {
            if let ValueKind::SlotAddress(slot, _) = function.values[value].kind {
                is_used[slot] = true;
            }
        };
        for data in graph.order.iter().map(|&block| &function.blocks[block]) {
            for inst in &data.insts {
                inst.op.for_each_use(&mut note);
                if let Op::Call(call) = &inst.op {
                    layout.outgoing_bytes = layout.outgoing_bytes.max(call.stack_bytes(function));
                }
            }
            data.terminator.for_each_use(&mut note);
            if let Terminator::TailCall(call) = &data.terminator {
                layout.outgoing_bytes = layout.outgoing_bytes.max(call.stack_bytes(function));
            }
        }
        let first: u32 = if function.has_handlers() { 8 } else { 0 };
        let mut end = u64::from(first);
        for holds_references in [true, false] {
            let mut reserve = |bytes: u32| {
                let start = end.min(MAX_BYTES) as i32;
                end += u64::from(bytes.max(1)).next_multiple_of(8);
                Spot::Local(start)
            };
            for (home, _) in function.homes.iter().filter(|(_, data)| data.ty.is_gc() == holds_references) {
                layout.homes[home] = Some(reserve(8));
            }
            for (slot, data) in function.slots.iter().filter(|&(slot, _)| is_used[slot]) {
                let shape = &function.layouts[data.layout];
                if shape.has_gc_fields() == holds_references {
                    layout.slots[slot] = Some(match data.role {
                        SlotRole::Local | SlotRole::Pinned => reserve(shape.size),
                        SlotRole::Incoming(offset) => Spot::incoming(offset),
                        SlotRole::ReturnAddress => Spot::Above(RETURN_ADDRESS),
                    });
                }
            }
            if holds_references {
                layout.cleared = first..end as u32;
            }
        }
        if end + u64::from(layout.outgoing_bytes) >= MAX_BYTES {
            return Err(Decline::new(DeclineKind::Limit, "the frame is 1 GiB or more"));
        }
        Ok(Self { local_bytes: end as u32, ..layout })
    }

    pub fn slot(&self, slot: Slot) -> Spot {
        self.slots[slot].expect("each slot that is used has a place")
    }

    pub fn home(&self, home: Home) -> Spot {
        self.homes[home].expect("each home has a place")
    }

    /// The references in slots and homes. The collector sees them for the whole method, so none is ever stale.
    pub fn roots(&self, function: &Function, locals_offset: i32) -> Vec<GcRoot> {
        let root = |spot: Spot, offset: u32, access: Access, pinned: bool| GcRoot {
            location: GcLocation::Frame(spot.offset(locals_offset) + offset as i32),
            interior: access == Access::Byref,
            pinned,
        };
        let homes = function.homes.iter().filter(|(_, data)| data.ty.is_gc());
        let mut roots: Vec<GcRoot> =
            homes.map(|(home, data)| root(self.home(home), 0, data.ty.into(), false)).collect();
        for (data, spot) in self.slots.iter().filter_map(|(slot, spot)| Some((function.slots[slot], (*spot)?))) {
            let fields = function.layouts[data.layout].gc_fields();
            roots.extend(fields.map(|field| root(spot, field.offset, field.access, data.role == SlotRole::Pinned)));
        }
        roots.dedup_by_key(|root| root.location);
        roots
    }
}
