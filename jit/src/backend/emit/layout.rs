//! Writes the blocks of each funclet in order, with the jumps between them, and then their stubs.

use std::ops::Range;

use ir::{Fault, Function, Region};
use lsra::{Edit, InstKind, Location, Stage, ThrowPoint};

use super::Emit;
use super::code::{Code, Plan};
use crate::backend::assembler::{Label, Mark};
use crate::backend::frame::Steps;
use crate::backend::inst::{Base, FixedArgument, Inst, InstOf};
use crate::backend::schedule::Schedule;
use crate::output::IlSource;

struct Stub {
    label: Label,
    block: u32,
    inst: u32,
    /// It throws this, or else goes back to an instruction that is about to fault.
    end: Result<Fault, Label>,
}

pub(super) struct Layout<'a, T: Emit> {
    pub code: Code<'a, T>,
    function: &'a Function,
    schedule: &'a Schedule,
    labels: Vec<Label>,
    /// For each block, the one that a jump to it really goes to: it is left out if it does nothing.
    forwarded: Vec<u32>,
    stubs: Vec<Stub>,
    next_edit: usize,
    /// Each with its block, and whether it is a stub.
    pub spans: Vec<(u32, bool, Mark)>,
    pub inst_ends: Vec<Mark>,
    pub edit_ends: Vec<Mark>,
    /// The steps and the end of each prolog.
    pub prologs: Vec<(Steps, Mark)>,
    /// The entries of all jump tables, which follow the other data.
    pub table_entries: Vec<Label>,
}

impl<'a, T: Emit> Layout<'a, T> {
    pub fn new(mut code: Code<'a, T>, function: &'a Function, schedule: &'a Schedule) -> Self {
        let plan = code.plan;
        let labels = schedule.blocks.iter().map(|_| code.asm.new_label()).collect();
        let (stubs, spans, prologs, table_entries) = Default::default();
        let (inst_ends, edit_ends) =
            (vec![Mark::default(); plan.insts.len()], vec![Mark::default(); plan.allocation.edits.len()]);
        let forwarded = forward_empty_blocks(plan);
        Self {
            code,
            function,
            schedule,
            labels,
            forwarded,
            stubs,
            next_edit: 0,
            spans,
            inst_ends,
            edit_ends,
            prologs,
            table_entries,
        }
    }

    pub fn write(&mut self) {
        let blocks = &self.schedule.blocks;
        let kept: Vec<u32> =
            (0..blocks.len() as u32).filter(|&block| self.forwarded[block as usize] == block).collect();
        for funclet in kept.chunk_by(|&a, &b| blocks[a as usize].funclet == blocks[b as usize].funclet) {
            let mut open_loop: Option<(u32, Label)> = None;
            for (index, &block) in funclet.iter().enumerate() {
                if let Some(end) = self.aligned_loop_end(block).filter(|_| index != 0 && open_loop.is_none()) {
                    open_loop = Some((end, self.code.asm.new_label()));
                    open_loop.iter().for_each(|&(_, label)| T::align_loop(&mut self.code.asm, label));
                }
                self.spans.push((block, false, self.code.asm.mark()));
                self.code.asm.bind(self.labels[block as usize]);
                if index == 0 {
                    self.prolog(blocks[block as usize].funclet);
                }
                let next = funclet.get(index + 1).copied();
                self.block(block, next);
                let region = |block: u32| self.function.blocks[blocks[block as usize].block].region;
                if next.is_none_or(|next| {
                    region(next) != region(block) || self.code.plan.program.blocks[next as usize].is_eh_entry
                }) {
                    self.code.pad_resumption();
                }
                if let Some((_, label)) = open_loop.take_if(|(end, _)| next.is_none_or(|next| next >= *end)) {
                    self.code.asm.bind(label);
                }
            }
            std::mem::take(&mut self.stubs).into_iter().for_each(|stub| self.stub(&stub));
        }
    }

    /// The end of a loop's likely path, which is its first way back to the header, unless that holds another loop.
    fn aligned_loop_end(&self, header: u32) -> Option<u32> {
        let (blocks, program) = (&self.schedule.blocks, self.code.plan.program);
        let end = blocks[header as usize].loop_end.filter(|_| blocks[header as usize].funclet == Region::ROOT)?;
        let mut path = (header..end).take_while(|&block| block == header || blocks[block as usize].loop_end.is_none());
        path.find(|&block| program.blocks[block as usize].successors.contains(&header)).map(|latch| latch + 1)
    }

    fn prolog(&mut self, funclet: Region) {
        let code = &mut self.code;
        code.map_to(IlSource::Prolog);
        code.hide();
        let frame = code.plan.frame;
        let steps = if funclet == Region::ROOT {
            T::prolog(&mut code.asm, frame)
        } else {
            T::funclet_prolog(&mut code.asm, frame)
        };
        self.prologs.push((steps, code.asm.mark()));
        if funclet != Region::ROOT {
            code.reveal();
            code.last_resumption = Some(code.asm.mark());
        }
    }

    /// The edits of an instruction up to a stage, as indices.
    fn take_edits(&mut self, inst: u32, last: Stage) -> Range<usize> {
        let (start, edits) = (self.next_edit, &self.code.plan.allocation.edits);
        self.next_edit += edits[start..].iter().take_while(|&&(at, stage, _)| (at, stage) <= (inst, last)).count();
        start..self.next_edit
    }

    fn edits(&mut self, edits: Range<usize>) {
        for index in edits {
            self.code.edit(self.code.plan.allocation.edits[index].2);
            self.edit_ends[index] = self.code.asm.mark();
        }
    }

    fn block(&mut self, block: u32, next: Option<u32>) {
        let plan = self.code.plan;
        for index in plan.program.blocks[block as usize].insts.clone() {
            let (inst, il_offset) = plan.insts[index as usize];
            self.code.inst = index;
            self.code.map_to(IlSource::Offset(il_offset));
            let before = self.take_edits(index, Stage::Before);
            let has_stub_edits = !self.take_edits(index, Stage::Stub).is_empty();
            let last = before.end.saturating_sub(1).max(before.start)..before.end;
            self.edits(before.start..last.start);
            if let (Inst::Own(own), &[(_, _, Edit::Move { from, to, .. })]) =
                (inst, &plan.allocation.edits[last.clone()])
                && T::emit_with_move(&mut self.code, own, from, to)
            {
                self.edit_ends[last.start] = self.code.asm.mark();
            } else {
                self.edits(last);
                if has_stub_edits && plan.program.insts[index as usize].throws == Some(ThrowPoint::Guarded) {
                    self.guard(block, inst);
                }
                if plan.program.insts[index as usize].kind != InstKind::Removed {
                    self.inst(block, inst, next);
                }
            }
            self.inst_ends[index as usize] = self.code.asm.mark();
            let after = self.take_edits(index, Stage::After);
            self.edits(after);
        }
    }

    fn branch_to_stub(&mut self, condition: T::Condition, block: u32, end: Result<Fault, Label>) {
        let label = self.code.asm.new_label();
        T::jump(&mut self.code, Some(condition), label);
        self.stubs.push(Stub { label, block, inst: self.code.inst, end });
    }

    /// Sends an access that is about to fault through its stub first.
    fn guard(&mut self, block: u32, inst: InstOf<T>) {
        let memory = match inst {
            Inst::Load(_, memory)
            | Inst::Store(_, memory)
            | Inst::StoreImmediate(_, memory, _)
            | Inst::Touch(memory) => Some(memory),
            Inst::Own(own) => T::memory_of(own),
            _ => None,
        };
        let Some(Base::Operand(base)) = memory.map(|memory| memory.base) else { return };
        let (is_null, back) = (T::test_for_null(&mut self.code, base), self.code.asm.new_label());
        self.branch_to_stub(is_null, block, Err(back));
        self.code.asm.bind(back);
    }

    fn stub(&mut self, stub: &Stub) {
        let (plan, code) = (self.code.plan, &mut self.code);
        let (inst, il_offset) = plan.insts[stub.inst as usize];
        self.spans.push((stub.block, true, code.asm.mark()));
        code.asm.bind(stub.label);
        code.inst = stub.inst;
        code.map_to(IlSource::Offset(il_offset));
        let edits =
            plan.allocation.edits_in(stub.inst..stub.inst + 1).iter().filter(|(_, stage, _)| *stage == Stage::Stub);
        if stub.end.is_err() {
            code.hide();
        } else if let (Inst::Own(own), Some(_)) = (inst, edits.clone().next()) {
            T::undo(code, own);
        }
        edits.for_each(|&(_, _, edit)| code.edit(edit));
        match stub.end {
            Ok(fault) => {
                let thrower = plan
                    .selected
                    .throwers
                    .iter()
                    .find(|(known, _)| *known == fault)
                    .expect("selection has asked for it");
                code.call(thrower.1);
                code.asm.raw(T::BREAKPOINT);
            }
            Err(back) => {
                T::jump(code, None, back);
                code.reveal();
            }
        }
    }

    fn label(&self, block: u32) -> Label {
        self.labels[self.forwarded[block as usize] as usize]
    }

    fn jump_if(&mut self, condition: Option<T::Condition>, to: u32) {
        let label = self.label(to);
        T::jump(&mut self.code, condition, label);
    }

    fn jump(&mut self, to: u32, next: Option<u32>) {
        if Some(self.forwarded[to as usize]) != next {
            self.jump_if(None, to);
        }
    }

    fn inst(&mut self, block: u32, inst: InstOf<T>, next: Option<u32>) {
        match inst {
            Inst::Nothing => {}
            Inst::Copy => {
                let code = &mut self.code;
                T::copy(code, code.kind(0), code.location(0), code.location(1));
            }
            Inst::Symbol(index) => {
                let to = self.code.register(0);
                T::fixed_argument(&mut self.code, to, FixedArgument::Symbol(index));
            }
            Inst::Block { hides_references: true, .. } | Inst::Bump { .. } => {
                self.code.hidden(|code| T::emit(code, inst))
            }
            Inst::HideReferences => _ = self.code.hide(),
            Inst::Call(to, (first, end)) => {
                let arguments = &self.code.plan.selected.fixed_arguments[first as usize..end as usize];
                arguments
                    .iter()
                    .for_each(|&(register, argument)| T::fixed_argument(&mut self.code, register, argument));
                self.code.call(to);
            }
            Inst::EndProlog => self.code.reveal(),
            Inst::Trap(condition, fault) => self.branch_to_stub(condition, block, Ok(fault)),
            Inst::Own(own) if let Some(condition) = T::overflow(own) => {
                T::emit(&mut self.code, inst);
                self.branch_to_stub(condition, block, Ok(Fault::Overflow));
            }
            Inst::Jump(to) => self.jump(to, next),
            Inst::Branch { mut condition, mut then, mut otherwise, exception } => {
                exception.into_iter().for_each(|(condition, to)| self.jump_if(Some(condition), to));
                let [then_at, otherwise_at] = [then, otherwise].map(|to| self.forwarded[to as usize]);
                // Of two jumps, the conditional one stays in the loop.
                let rank = |to: u32| (std::cmp::Reverse(self.schedule.blocks[to as usize].loop_depth), to);
                if Some(then_at) == next || Some(otherwise_at) != next && rank(otherwise_at) < rank(then_at) {
                    (condition, then, otherwise) = (T::negated(condition), otherwise, then);
                }
                self.jump_if(Some(condition), then);
                self.jump(otherwise, next);
            }
            Inst::Switch(index) => self.switch(&self.code.plan.selected.switches[index as usize]),
            Inst::Return | Inst::TailCall { .. } => self.leave(inst),
            Inst::Unreachable => self.code.asm.raw(T::BREAKPOINT),
            Inst::CallFinally { finally, then } => {
                let finally = self.label(finally);
                T::call_finally(&mut self.code.asm, finally);
                self.code.last_resumption = Some(self.code.asm.mark());
                self.jump(then, next);
            }
            Inst::EndFunclet { resume } => {
                if let Some(resume) = resume.map(|resume| self.label(resume)) {
                    T::resume_at(&mut self.code.asm, resume);
                }
                self.leave(inst);
            }
            _ => T::emit(&mut self.code, inst),
        }
    }

    /// The table holds offsets from the start of the code.
    fn switch(&mut self, targets: &[u32]) {
        let (&default, cases) = targets.split_last().expect("a switch has a default");
        let table = self.code.plan.selected.data.len() + 4 * self.table_entries.len();
        self.table_entries.extend(cases.iter().map(|&case| self.labels[self.forwarded[case as usize] as usize]));
        let (default, start) = (self.label(default), self.labels[0]);
        T::switch(&mut self.code, table as u32, cases.len() as u32, default, start);
    }

    fn leave(&mut self, inst: InstOf<T>) {
        self.code.hide();
        self.code.map_to(IlSource::Epilog);
        T::emit(&mut self.code, inst);
        self.code.reveal();
    }
}

fn forward_empty_blocks<O: Copy, C: Copy>(plan: Plan<Inst<O, C>>) -> Vec<u32> {
    let does_nothing = |inst: u32| match (plan.insts[inst as usize].0, plan.allocation.locations_of(plan.program, inst))
    {
        (Inst::Copy, [to, from]) => to == from && plan.program.insts[inst as usize].kind == InstKind::Copy,
        (_, [Location::Deferred]) => true,
        _ => plan.program.insts[inst as usize].kind == InstKind::Removed,
    };
    let mut forwarded: Vec<u32> = (0..plan.program.blocks.len() as u32).collect();
    let resolve = |forwarded: &[u32], mut block: u32| {
        while forwarded[block as usize] != block {
            block = forwarded[block as usize];
        }
        block
    };
    for (index, block) in plan.program.blocks.iter().enumerate().skip(1).rev() {
        if let Inst::Jump(to) = plan.insts[block.insts.end as usize - 1].0
            && !block.is_eh_entry
            && (block.insts.start..block.insts.end - 1).all(does_nothing)
            && plan.allocation.edits_in(block.insts.clone()).is_empty()
        {
            // In an empty loop, one block comes back to itself and stays.
            forwarded[index] = resolve(&forwarded, to);
        }
    }
    (0..forwarded.len() as u32).map(|block| resolve(&forwarded, block)).collect()
}
