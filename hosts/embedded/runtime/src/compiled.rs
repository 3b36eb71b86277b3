//! A compiled method that is in place, with its tables.

use std::ops::Range;

use heap::Root;
use jit::output::{ClauseKind, CompiledMethod, FuncletKind, GcLocation, GcMap, IlMapping, IlSource};
use loader::{Class, Method};

use crate::arch::{self, Unwinder};
use crate::code_space::{CodeSpace, Full};
use crate::walk::Walk;

pub(crate) struct Compiled {
    pub method: Method,
    pub code: Range<usize>,
    parts: Box<[Part]>,
    landings: Vec<(u32, u32)>,
    funclets_have_frames: bool,
    gc: GcMap,
    il_map: Vec<IlMapping>,
}

/// The body or a funclet.
pub(crate) struct Part {
    pub kind: FuncletKind,
    end: usize,
    pub unwinder: Unwinder,
    /// Those that protect code of this part, from the inside out.
    pub clauses: Box<[(Range<usize>, Clause)]>,
}

/// A clause of compiled code, where positions are addresses, or of interpreted code, where they are labels.
#[derive(Clone, Copy)]
pub(crate) struct Clause {
    pub test: Test,
    pub handler: usize,
    /// It has the try of the clause before it.
    pub same_try: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Test {
    Class(Class),
    Filter(usize),
    /// A finally or a fault.
    Cleanup,
}

impl Test {
    pub fn catch(method: Method, class_token: u32) -> Self {
        Self::Class(method.class().loader().catch_class(class_token).expect("the loader gave this token"))
    }
}

impl Compiled {
    pub fn place(space: &CodeSpace, method: Method, mut output: CompiledMethod) -> Result<&'static Self, Full> {
        let (code_bytes, data_offset) = (output.code.len(), output.code.len().next_multiple_of(16));
        let start = space.reserve(data_offset + output.data.len())?;
        for &relocation in &output.relocations {
            arch::relocate(&mut output.code, start, start + data_offset, relocation, |to| space.jump_to(to))?;
        }
        space.write(start, &output.code);
        space.write(start + data_offset, &output.data);

        let address = |offset: u32| start + offset as usize;
        let clause = |clause: &jit::output::Clause| {
            let test = match clause.kind {
                ClauseKind::Catch { class_token } => Test::catch(method, class_token),
                ClauseKind::Filter { start } => Test::Filter(address(start)),
                ClauseKind::Finally | ClauseKind::Fault => Test::Cleanup,
            };
            let protected = address(clause.protected.start)..address(clause.protected.end);
            (protected, Clause { test, handler: address(clause.handler.start), same_try: clause.same_try })
        };
        let parts = output.funclets.iter().map(|funclet| Part {
            kind: funclet.kind,
            end: address(funclet.code.end),
            unwinder: Unwinder::new(funclet, &output.frame),
            clauses: output
                .clauses
                .iter()
                .filter(|it| funclet.code.contains(&it.protected.start))
                .map(clause)
                .collect(),
        });
        let compiled = Self {
            method,
            code: start..start + code_bytes,
            parts: parts.collect(),
            landings: output.landings,
            funclets_have_frames: output.frame.funclets_have_frames,
            gc: output.gc,
            il_map: output.il_map,
        };
        let compiled = Box::leak(Box::new(compiled));
        space.register(compiled);
        Ok(compiled)
    }

    #[inline]
    pub fn part_at(&self, address: usize) -> &Part {
        self.parts.iter().find(|part| address < part.end).expect("the parts cover the code")
    }

    fn offset(&self, address: usize) -> u32 {
        (address - self.code.start) as u32
    }

    /// Where a catch resumes after a throw in the call that returns there, if that is not for the catch to say.
    #[inline]
    pub fn landing(&self, return_address: usize) -> Option<usize> {
        let index = self.landings.binary_search_by_key(&self.offset(return_address), |&(call, _)| call).ok()?;
        Some(self.code.start + self.landings[index].1 as usize)
    }

    pub fn is_interruptible(&self, address: usize) -> bool {
        covers(&self.gc.interruptible, self.offset(address))
    }

    pub fn il_offset(&self, address: usize) -> u32 {
        let earlier = &self.il_map[..self.il_map.partition_point(|mapping| mapping.native <= self.offset(address))];
        let offset =
            |mapping: &IlMapping| if let IlSource::Offset(offset) = mapping.source { Some(offset) } else { None };
        earlier.iter().rev().find_map(offset).unwrap_or(0)
    }

    /// # Safety
    /// The walk is at a frame of this part of the method.
    pub unsafe fn add_roots(&self, part: &Part, walk: &Walk, roots: &mut Vec<Root>) {
        // Under a funclet the frame's tracked roots may be stale. A funclet that shares the frame reports the rest.
        let has_untracked = if self.funclets_have_frames { part.kind == FuncletKind::Main } else { !walk.has_funclet };
        let untracked = if has_untracked { &self.gc.untracked[..] } else { &[] };
        let tracked = if walk.has_funclet { &[] } else { &self.gc.tracked[..] };
        let offset = self.offset(walk.registers.pc);
        let live = tracked.iter().filter(|tracked| covers(&tracked.live, offset));
        // A filter's roots are marked as pinned for a collector that cannot take a root twice. Ours can.
        let live = live.map(|tracked| jit::output::GcRoot { pinned: false, ..tracked.root });
        for root in untracked.iter().copied().chain(live) {
            let slot = match (root.location, walk.interruption) {
                (GcLocation::Register(register), Some(interruption)) => Some(interruption.location(register)),
                // Any other register holds the result of a call that has not returned.
                (GcLocation::Register(register), None) => walk.registers.location(register),
                (GcLocation::Frame(offset), _) => {
                    // SAFETY: the caller's promise.
                    let frame = unsafe { walk.registers.frame() };
                    Some(std::ptr::with_exposed_provenance_mut(frame.wrapping_add_signed(offset as isize)))
                }
            };
            roots.extend(slot.map(|slot| Root { slot, interior: root.interior, pinned: root.pinned }));
        }
    }
}

fn covers(ranges: &[Range<u32>], offset: u32) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).is_some_and(|range| range.start <= offset)
}
