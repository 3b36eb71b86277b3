//! What each local costs in frame accesses, and where it lives.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use jit::output::{CompiledMethod, IlSource, LocalNote};
use serde::{Deserialize, Serialize};

use crate::Source;
use crate::decoded::{Instruction, StackAccess};
use crate::weights::{rounded, weigh};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Local {
    /// As in the IL, such as `loc0`.
    pub id: String,
    /// As in the source, or else the id.
    pub name: String,
    pub type_name: String,
    /// With its reason.
    pub placement: String,
    pub is_home: bool,
    /// Its share of `weighted_stack_ops`.
    pub weighted_stack_ops: f64,
    /// The part of that in hot loops. The copies that unrolling makes of an access count once.
    pub weighted_loop_ops: f64,
    /// The first of the deepest of those, by line or by IL offset.
    pub hottest_place: Option<String>,
    /// This and the rest are empty unless the job asks for intervals. The places that assign its home.
    pub definitions: u32,
    /// The handlers that it is live into.
    pub handlers: Vec<String>,
    /// Code in which it is live, with its register or none for the frame.
    pub stays: Vec<(Range<u32>, Option<String>)>,
    /// The offsets of the instructions that touch its slot.
    pub loads: Vec<u32>,
    pub stores: Vec<u32>,
}

/// By the start of each slot: its end, and the locals that share it.
pub(crate) struct FrameMap(BTreeMap<i32, (i32, Vec<usize>)>);

impl FrameMap {
    pub fn new(method: &CompiledMethod) -> Self {
        let mut slots: BTreeMap<i32, (i32, Vec<usize>)> = BTreeMap::new();
        for (index, local) in method.annotations.locals.iter().enumerate() {
            if let Some(bytes) = local.frame.as_ref().filter(|bytes| !bytes.is_empty()) {
                slots.entry(bytes.start).or_insert((bytes.end, Vec::new())).1.push(index);
            }
        }
        Self(slots)
    }

    /// As indices of the method's locals.
    pub fn owners(&self, access: &StackAccess) -> &[usize] {
        let slot = access
            .frame_offset
            .and_then(|offset| self.0.range(..=offset).next_back().filter(|(_, slot)| offset < slot.0));
        slot.map_or(&[], |(_, (_, owners))| owners)
    }
}

impl Local {
    /// Without `with_intervals`, only those that touch the frame.
    pub(crate) fn all(
        method: &CompiledMethod,
        instructions: &[Instruction],
        source: &Source,
        with_intervals: bool,
    ) -> Vec<Self> {
        let (frame, notes) = (FrameMap::new(method), &method.annotations.locals);
        let mut locals: BTreeMap<usize, Self> = BTreeMap::new();
        let new = |index: usize| Self::new(method, &notes[index], source);
        locals.extend((0..notes.len()).filter(|_| with_intervals).map(|index| (index, new(index))));
        let (mut seen, mut deepest) = (HashSet::new(), vec![0; notes.len()]);
        for weighed in weigh(method, instructions) {
            let start = weighed.instruction.start;
            for access in weighed.instruction.stack_accesses.iter().flatten() {
                let Some(&owner) = frame.owners(access).first() else { continue };
                let local = locals.entry(owner).or_insert_with(|| new(owner));
                let cost = weighed.weight * f64::from(access.count());
                local.weighted_stack_ops = rounded(local.weighted_stack_ops + cost);
                local.loads.extend((with_intervals && access.loads).then_some(start));
                local.stores.extend((with_intervals && access.stores).then_some(start));
                if let Some(il_offset) = il_offset_at(method, start).filter(|_| weighed.is_in_hot_loop())
                    && seen.insert((owner, il_offset, weighed.loop_depth, access.loads, access.stores))
                {
                    local.weighted_loop_ops += cost;
                    if weighed.loop_depth > deepest[owner] {
                        (deepest[owner], local.hottest_place) = (weighed.loop_depth, Some(source.place(il_offset)));
                    }
                }
            }
        }
        locals.into_values().collect()
    }

    fn new(method: &CompiledMethod, note: &LocalNote, source: &Source) -> Self {
        let register = |number| method.instruction_set.register_name(number);
        Self {
            id: note.name.clone(),
            name: source.name_of(&note.name).unwrap_or_else(|| note.name.clone()),
            type_name: note.type_name.to_owned(),
            placement: note.placement.describe().to_owned(),
            is_home: note.is_home,
            definitions: note.life.definitions,
            handlers: note.life.handlers.iter().map(|&offset| source.describe_handler(offset)).collect(),
            stays: note.life.stays.iter().map(|stay| (stay.code.clone(), stay.register.map(register))).collect(),
            ..Self::default()
        }
    }

    /// One that the compiler made, whose number means nothing in another compilation.
    pub fn is_temporary(&self) -> bool {
        self.id.starts_with("tmp")
    }
}

pub(crate) fn il_offset_at(method: &CompiledMethod, native: u32) -> Option<u32> {
    let earlier = &method.il_map[..method.il_map.partition_point(|mapping| mapping.native <= native)];
    if let IlSource::Offset(offset) = earlier.last()?.source { Some(offset) } else { None }
}
