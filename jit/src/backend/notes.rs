//! Describes the allocation for listings and metrics.

use ir::{Function, Origin, SlotRole};
use lsra::{Allocation, Edit, HomePolicy, Program, Stage, VReg};

use super::CodeLayout;
use super::builder::type_of;
use super::frame::Locals;
use super::lives::Lives;
use super::schedule::Schedule;
use crate::output::{BlockNote, Life, LocalNote, Placement, Stored, Transfer, Why};

pub(crate) fn blocks(schedule: &Schedule, layout: &CodeLayout) -> Vec<BlockNote> {
    let spans = layout.spans.iter().filter(|span| !span.code.is_empty());
    let note = |span: &super::Span| BlockNote {
        code: span.code.clone(),
        loop_depth: schedule.blocks[span.block as usize].loop_depth,
        is_stub: span.is_stub,
    };
    spans.map(note).collect()
}

pub(crate) fn transfer(allocation: &Allocation, edit: Edit) -> Option<Transfer> {
    let (vreg, on_home, on_spill) = match edit {
        Edit::Load { vreg, .. } => (vreg, Transfer::HomeReload, Transfer::Reload),
        Edit::Store { vreg, .. } | Edit::StoreConstant { vreg, .. } => (vreg, Transfer::WriteThrough, Transfer::Spill),
        Edit::Move { .. } | Edit::Swap(..) => return None,
    };
    Some(if allocation.usage[vreg.index()].is_handler_live { on_home } else { on_spill })
}

/// For each virtual register, the dearest kind of store that it has from a register.
fn where_stored(allocation: &Allocation) -> Vec<Option<Stored>> {
    let mut stored: Vec<Option<Stored>> = vec![None; allocation.usage.len()];
    for &(_, stage, edit) in &allocation.edits {
        if let Edit::Store { vreg, .. } | Edit::StoreConstant { vreg, .. } = edit {
            stored[vreg.index()] = Some(match (stage, stored[vreg.index()]) {
                (Stage::After, _) | (_, Some(Stored::AtDefinitions)) => Stored::AtDefinitions,
                (Stage::Stub, None | Some(Stored::InStubs)) => Stored::InStubs,
                _ => Stored::WhereNeeded,
            });
        }
    }
    stored
}

pub(super) fn locals(
    function: &Function,
    origins: &[(VReg, Origin)],
    program: &Program,
    allocation: &Allocation,
    frame: &Locals,
    lives: Option<&Lives>,
) -> Vec<LocalNote> {
    let mut named: Vec<(Origin, VReg)> =
        origins.iter().map(|&(vreg, origin)| (origin, allocation.merged_into[vreg.index()])).collect();
    let mut has_name = vec![false; program.vregs.len()];
    named.iter().for_each(|(_, vreg)| has_name[vreg.index()] = true);
    let unnamed = (0..program.vregs.len()).filter(|&index| allocation.usage[index].has_slot && !has_name[index]);
    named.extend(unnamed.map(|index| (Origin::default(), VReg(index as u32))));
    // Of the versions of a local that never leave their registers, one line says all.
    let in_frame = |vreg: VReg| allocation.usage[vreg.index()].has_slot.then_some(vreg);
    named.sort_by_key(|&(origin, vreg)| (origin, std::cmp::Reverse(in_frame(vreg).is_some()), vreg));
    named.dedup();
    let lines = named.chunk_by(|a, b| a.0 == b.0 && in_frame(b.1).is_none());
    let name = |origin: Origin, number: usize| {
        if origin == Origin::default() { format!("tmp{number}") } else { origin.to_string() }
    };
    let stored = where_stored(allocation);
    let mut notes: Vec<LocalNote> = Vec::new();
    for versions in lines {
        let (origin, vreg) = versions[0];
        let (usage, kind) = (allocation.usage[vreg.index()], program.kind(vreg));
        let placement = match (usage.has_slot, usage.is_handler_live) {
            (false, _) => Placement::Register,
            (true, false) => Placement::Memory(Why::Pressure),
            (true, true) if program.policy == HomePolicy::Memory => Placement::Memory(Why::HandlerLive),
            (true, true)
                if program.policy == HomePolicy::Lazy
                    && let Some(stored) = stored[vreg.index()] =>
            {
                Placement::Lazy(if kind.is_gc() { Stored::AsReference } else { stored })
            }
            (true, true) if usage.is_read => Placement::WriteThrough,
            (true, true) => Placement::Memory(Why::ReadOnlyByHandler),
        };
        notes.push(LocalNote {
            name: name(origin, notes.len()),
            type_name: type_of(kind).keyword(),
            placement,
            frame: in_frame(vreg).map(|vreg| frame.of_vreg(vreg)..frame.of_vreg(vreg) + type_of(kind).bytes() as i32),
            is_home: usage.has_slot && usage.is_handler_live,
            life: lives.map(|lives| lives.of(versions.iter().map(|&(_, vreg)| vreg))).unwrap_or_default(),
        });
    }
    for (slot, start) in frame.slots.iter().filter_map(|(slot, start)| Some((function.slots[slot], (*start)?))) {
        let layout = &function.layouts[slot.layout];
        notes.push(LocalNote {
            name: name(slot.origin, notes.len()),
            type_name: if let [only] = layout.fields[..] { only.access.keyword() } else { "struct" },
            placement: Placement::Memory(if slot.role == SlotRole::Pinned { Why::Pinned } else { Why::AddressTaken }),
            frame: Some(start..start + layout.size as i32),
            is_home: false,
            life: Life::default(),
        });
    }
    notes
}
