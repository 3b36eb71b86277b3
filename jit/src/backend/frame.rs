//! Lays out the frame.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir::{Access, Function, Slot, SlotRole, ValueKind};
use lsra::{Allocation, PReg, Program, RegSet, VReg};

use super::Isa;
use super::assembler::Mark;
use super::builder::type_of;
use super::select::Selected;
use crate::output::{self, GcLocation, GcRoot, PrologAction};
use crate::{Decline, DeclineKind};

/// Far beyond any thread's stack, and small enough that offsets cannot overflow.
const MAX_FRAME_BYTES: u64 = 1 << 30;

/// The frame register points at its own saved value, which the return address follows.
pub(crate) const RECORD_BYTES: u32 = 16;
const RETURN_ADDRESS: i32 = 8;
/// The smallest guard page below a stack.
pub(crate) const PAGE_BYTES: i32 = 4096;

/// On which side of that record the saved registers lie, and beyond them the locals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Growth {
    Down,
    Up,
}

/// What a prolog does, each with the end of its instruction.
pub(crate) type Steps = Vec<(Mark, PrologAction)>;

pub(crate) struct Frame {
    pub locals: Locals,
    /// A multiple of 16.
    pub outgoing_bytes: u32,
    pub exists: bool,
    pub saved: RegSet,
    pub moves_stack_pointer: bool,
    /// The register in which the generic context arrives, and the offset at which it is kept.
    pub kept_context: Option<(PReg, i32)>,
}

impl Frame {
    pub fn new<T: Isa>(
        function: &Function,
        selected: &Selected,
        program: &Program,
        allocation: &Allocation,
    ) -> Result<Self, Decline> {
        let saved = allocation.used & T::REGISTERS.callee_saved;
        let locals = Locals::new(function, &selected.uses, program, allocation, 8 * saved.len() as u32, T::FRAME)?;
        let outgoing_bytes = selected.outgoing_bytes.next_multiple_of(16);
        let exists = selected.needs_frame
            || locals.bytes + outgoing_bytes != 0
            || !program.handler_sets.is_empty()
            || program.blocks.iter().any(|block| block.is_eh_entry);
        let kept_context = selected.context_register.zip(locals.kept_context);
        Ok(Self {
            locals,
            outgoing_bytes,
            exists,
            saved,
            moves_stack_pointer: selected.moves_stack_pointer,
            kept_context,
        })
    }

    pub fn describe(&self, register: PReg, has_tail_calls: bool) -> output::Frame {
        output::Frame {
            register: self.exists.then_some(register.number()),
            caller_sp_offset: if self.exists { self.locals.arguments as u32 } else { 0 },
            outgoing_bytes: self.outgoing_bytes,
            generic_context: self.locals.kept_context,
            has_tail_calls,
            funclets_have_frames: false,
        }
    }
}

/// Offsets are relative to the frame register.
pub(crate) struct Locals {
    pub slots: SecondaryMap<Slot, Option<i32>>,
    vregs: Vec<i32>,
    pub kept_context: Option<i32>,
    /// What the prolog must clear, since the collector can see it before it is written.
    pub cleared: Range<i32>,
    /// The size of the saved registers and the locals, a multiple of 16.
    pub bytes: u32,
    /// Where the stack arguments start.
    pub arguments: i32,
}

impl Locals {
    /// `uses` counts the reads of each value.
    fn new(
        function: &Function,
        uses: &[u32],
        program: &Program,
        allocation: &Allocation,
        saved_bytes: u32,
        growth: Growth,
    ) -> Result<Self, Decline> {
        let mut depth = u64::from(saved_bytes);
        let mut reserve = |bytes: u32| {
            let align = if bytes <= 4 { 4 } else { 8 };
            match growth {
                Growth::Down => {
                    depth = (depth + u64::from(bytes)).next_multiple_of(align);
                    -(depth.min(MAX_FRAME_BYTES) as i32)
                }
                Growth::Up => {
                    let start = depth.next_multiple_of(align);
                    depth = start + u64::from(bytes);
                    (start.min(MAX_FRAME_BYTES) as u32 + RECORD_BYTES) as i32
                }
            }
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
        let (mut used, mut incoming): (Vec<Slot>, Vec<(Slot, u32)>) = Default::default();
        for (data, _) in function.values.values().zip(uses).filter(|(_, uses)| **uses != 0) {
            if let ValueKind::SlotAddress(slot, _) = data.kind {
                match function.slots[slot].role {
                    SlotRole::ReturnAddress => slots[slot] = Some(RETURN_ADDRESS),
                    SlotRole::Incoming(offset) => incoming.push((slot, offset)),
                    _ => used.extend(slots[slot].replace(0).is_none().then_some(slot)),
                }
            }
        }
        let layout = |slot: Slot| &function.layouts[function.slots[slot].layout];
        used.sort_by_key(|&slot| (layout(slot).size, slot));
        let (with_references, plain): (Vec<Slot>, Vec<Slot>) =
            used.into_iter().partition(|&slot| layout(slot).has_gc_fields());
        let mut cleared: Range<i32> = 0..0;
        let mut reserve_cleared = |bytes: u32| {
            let offset = reserve(bytes);
            let end = offset.saturating_add(bytes.min(MAX_FRAME_BYTES as u32) as i32);
            cleared = if cleared.is_empty() { offset..end } else { cleared.start.min(offset)..cleared.end.max(end) };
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
        let bytes = depth.next_multiple_of(16) as u32;
        let arguments = (RECORD_BYTES + if growth == Growth::Up { bytes } else { 0 }) as i32;
        incoming.into_iter().for_each(|(slot, offset)| slots[slot] = Some(arguments + offset as i32));
        Ok(Self { slots, vregs, kept_context, cleared, bytes, arguments })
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
