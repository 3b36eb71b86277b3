//! Lays out the locals below the frame register.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir::{Access, Function, Slot, SlotRole, ValueKind};
use lsra::{Allocation, Program, VReg};

use super::builder::type_of;
use crate::output::{GcLocation, GcRoot};
use crate::{Decline, DeclineKind};

/// Far beyond any thread's stack, and small enough that offsets cannot overflow.
const MAX_FRAME_BYTES: u64 = 1 << 30;

/// Offsets are relative to the frame register.
pub(crate) struct Locals {
    pub slots: SecondaryMap<Slot, Option<i32>>,
    vregs: Vec<i32>,
    pub kept_context: Option<i32>,
    /// What the prolog must clear, since the collector can see it before it is written.
    pub cleared: Range<i32>,
    /// How far below the frame register the locals reach.
    pub depth: u32,
}

impl Locals {
    /// `saved_bytes` below the frame register are taken, and the stack arguments start at `arguments`, just above
    /// the return address. `uses` counts the reads of each value.
    pub fn new(
        function: &Function,
        uses: &[u32],
        program: &Program,
        allocation: &Allocation,
        saved_bytes: u32,
        arguments: i32,
    ) -> Result<Self, Decline> {
        let mut depth = u64::from(saved_bytes);
        let mut reserve = |bytes: u32| {
            depth = (depth + u64::from(bytes)).next_multiple_of(if bytes <= 4 { 4 } else { 8 });
            -(depth.min(MAX_FRAME_BYTES) as i32)
        };
        let kept_context = function.kept_context.map(|_| reserve(8));
        let mut vregs = vec![0; program.vregs.len()];
        let mut is_cleared = vec![false; program.vregs.len()];
        allocation.null_on_entry.iter().for_each(|vreg| is_cleared[vreg.index()] = true);
        for bytes in [8, 4] {
            for (index, info) in program.vregs.iter().enumerate() {
                if allocation.usage[index].has_slot && !is_cleared[index] && type_of(info.kind).bytes() == bytes {
                    vregs[index] = reserve(bytes);
                }
            }
        }
        let mut slots: SecondaryMap<Slot, Option<i32>> = SecondaryMap::new();
        let mut used: Vec<Slot> = Vec::new();
        for (data, _) in function.values.values().zip(uses).filter(|(_, uses)| **uses != 0) {
            if let ValueKind::SlotAddress(slot, _) = data.kind {
                match function.slots[slot].role {
                    SlotRole::ReturnAddress => slots[slot] = Some(arguments - 8),
                    SlotRole::Incoming(offset) => slots[slot] = Some(arguments + offset as i32),
                    _ => used.extend(slots[slot].replace(0).is_none().then_some(slot)),
                }
            }
        }
        let layout = |slot: Slot| &function.layouts[function.slots[slot].layout];
        used.sort_by_key(|&slot| (layout(slot).size, slot));
        let (with_references, plain): (Vec<Slot>, Vec<Slot>) =
            used.into_iter().partition(|&slot| layout(slot).has_gc_fields());
        let mut cleared = 0..0;
        let mut reserve_cleared = |bytes: u32| {
            let offset = reserve(bytes);
            cleared = offset..if cleared.is_empty() {
                offset + bytes.min(MAX_FRAME_BYTES as u32) as i32
            } else {
                cleared.end
            };
            offset
        };
        allocation.null_on_entry.iter().for_each(|vreg| vregs[vreg.index()] = reserve_cleared(8));
        with_references
            .into_iter()
            .for_each(|slot| slots[slot] = Some(reserve_cleared(layout(slot).size.next_multiple_of(8))));
        plain.into_iter().for_each(|slot| slots[slot] = Some(reserve(layout(slot).size.max(1))));
        if depth >= MAX_FRAME_BYTES {
            return Err(Decline::new(DeclineKind::Limit, "the frame is 1 GiB or more"));
        }
        Ok(Self { slots, vregs, kept_context, cleared, depth: depth as u32 })
    }

    pub fn of_vreg(&self, vreg: VReg) -> i32 {
        self.vregs[vreg.index()]
    }

    /// The references in slots, which the collector sees for the whole method.
    pub fn untracked_roots(&self, function: &Function) -> Vec<GcRoot> {
        let mut roots: Vec<GcRoot> = Vec::new();
        for (slot, start) in self.slots.iter().filter_map(|(slot, start)| Some((function.slots[slot], (*start)?))) {
            roots.extend(function.layouts[slot.layout].gc_fields().map(|field| GcRoot {
                location: GcLocation::Frame(start + field.offset as i32),
                interior: field.access == Access::Byref,
                pinned: slot.role == SlotRole::Pinned,
            }));
        }
        let is_this = function.signature.has_this && function.kept_context == Some(0);
        let this = self.kept_context.filter(|_| is_this).map(GcLocation::Frame);
        roots.extend(this.map(|location| GcRoot { location, interior: false, pinned: false }));
        roots.dedup_by_key(|root| root.location);
        roots
    }
}
