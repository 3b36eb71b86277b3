//! Lays the allocator's intervals over the finished code, and finds the handlers that each is live into.

use std::ops::Range;

use ir::{Function, Op};
use lsra::{Allocation, Explanation, Program, VReg};
use rustc_hash::FxHashMap;

use super::CodeLayout;
use super::builder::vreg_of_home;
use super::schedule::Schedule;
use crate::output::{Life, Stay};

pub(super) struct Lives<'a> {
    explanation: &'a Explanation,
    /// The code of each instruction, with its edits.
    code: Vec<Range<u32>>,
    /// The IL offset of the handler that each block is the entry of, or the entry of the filter of.
    handlers: FxHashMap<u32, u32>,
    definitions: FxHashMap<VReg, u32>,
}

impl<'a> Lives<'a> {
    pub fn new(
        function: &Function,
        schedule: &Schedule,
        program: &Program,
        (allocation, explanation): (&Allocation, &'a Explanation),
        layout: &CodeLayout,
    ) -> Self {
        let mut code = vec![0..0; program.insts.len()];
        for span in layout.spans.iter().filter(|span| !span.is_stub) {
            let (insts, mut start) = (program.blocks[span.block as usize].insts.clone(), span.code.start);
            for inst in insts.clone() {
                let end = if inst + 1 == insts.end { span.code.end } else { layout.inst_ends[inst as usize] };
                code[inst as usize] = std::mem::replace(&mut start, end)..end;
            }
        }
        let all = function.regions.keys().flat_map(|region| function.handlers(region));
        let entries =
            all.flat_map(|handler| handler.entries().map(|entry| (schedule.position[entry], handler.il_offset)));
        let mut definitions: FxHashMap<VReg, u32> = FxHashMap::default();
        for inst in schedule.blocks.iter().flat_map(|scheduled| &function.blocks[scheduled.block].insts) {
            if let Op::Define(home, _) = inst.op {
                *definitions.entry(allocation.merged_into[vreg_of_home(home).index()]).or_default() += 1;
            }
        }
        Self { explanation, code, handlers: entries.collect(), definitions }
    }

    /// Of a local whose versions are `vregs`.
    pub fn of(&self, vregs: impl Iterator<Item = VReg>) -> Life {
        let mut life = Life::default();
        for vreg in vregs {
            let interval = &self.explanation.intervals[vreg.index()];
            life.definitions += self.definitions.get(&vreg).unwrap_or(&0);
            for (insts, register) in &interval.pieces {
                let code = self.code[insts.start as usize..insts.end as usize].iter().filter(|code| !code.is_empty());
                let register = register.map(|register| register.index() as u8);
                for code in code.cloned() {
                    match life.stays.last_mut().filter(|last| last.code.end == code.start && last.register == register)
                    {
                        Some(last) => last.code.end = code.end,
                        None => life.stays.push(Stay { code, register }),
                    }
                }
            }
            life.handlers.extend(interval.eh_entries.iter().filter_map(|block| self.handlers.get(block)));
        }
        life.stays.sort_by_key(|stay| stay.code.start);
        life.handlers.sort_unstable();
        life.handlers.dedup();
        life
    }
}
