//! Writes the blocks of each funclet in order, with the jumps between them, and then their stubs.

use std::ops::Range;

use ir::{Fault, Function, Region};
use lsra::{Edit, InstKind, Kind, Location, Stage, ThrowPoint};

use super::code::{Code, Plan};
use super::operations;
use crate::backend::schedule::Schedule;
use crate::output::{IlSource, RelocationTarget};
use crate::x64::assembler::{Label, Mark, Place, Target};
use crate::x64::forms::{self, Alu, Condition, Immediate};
use crate::x64::frame::{ARGUMENTS, Steps};
use crate::x64::inst::{Base, Inst};
use crate::x64::registers::{R10, R11, RAX, RBP, RSP};

/// An access below this address is a null fault, and any other fault is fatal.
const NULL_AREA_BYTES: i32 = 0x1_0000;
const RET: u8 = 0xC3;
const INT3: u8 = 0xCC;

struct Stub {
    label: Label,
    block: u32,
    inst: u32,
    /// It throws this, or else goes back to an instruction that is about to fault.
    end: Result<Fault, Label>,
}

pub(super) struct Layout<'a> {
    pub code: Code<'a>,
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

impl<'a> Layout<'a> {
    pub fn new(mut code: Code<'a>, function: &'a Function, schedule: &'a Schedule) -> Self {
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
                    open_loop.iter().for_each(|&(_, label)| self.code.asm.align_loop(label));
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
            frame.prolog(&mut code.asm, self.function)
        } else {
            frame.funclet_prolog(&mut code.asm)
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
            let mut before = self.take_edits(index, Stage::Before);
            let has_stub_edits = !self.take_edits(index, Stage::Stub).is_empty();
            let sum = match before.clone().last().map(|last| plan.allocation.edits[last].2) {
                Some(Edit::Move { from, to, .. }) => operations::as_address(&self.code, inst, from, to),
                _ => None,
            };
            before.end -= usize::from(sum.is_some());
            self.edits(before.clone());
            if has_stub_edits && plan.program.insts[index as usize].throws == Some(ThrowPoint::Guarded) {
                self.guard(block, inst);
            }
            if let Some((address, wide)) = sum {
                self.code.asm.op(forms::LEA.wide(wide), self.code.register(0), address);
                self.edit_ends[before.end] = self.code.asm.mark();
            } else if plan.program.insts[index as usize].kind != InstKind::Removed {
                self.inst(block, inst, next);
            }
            self.inst_ends[index as usize] = self.code.asm.mark();
            let after = self.take_edits(index, Stage::After);
            self.edits(after);
        }
    }

    fn branch_to_stub(&mut self, condition: Condition, block: u32, end: Result<Fault, Label>) {
        let label = self.code.asm.new_label();
        self.code.asm.jump(Some(condition), label);
        self.stubs.push(Stub { label, block, inst: self.code.inst, end });
    }

    /// Sends an access that is about to fault through its stub first.
    fn guard(&mut self, block: u32, inst: Inst) {
        let Some(Base::Operand(base)) = inst.memory().map(|memory| memory.base) else { return };
        let (register, back) = (self.code.register(base), self.code.asm.new_label());
        if self.code.kind(base) == Kind::Reference {
            self.code.asm.op(forms::TEST.wide(true), register, Place::Register(register));
            self.branch_to_stub(Condition::EQUAL, block, Err(back));
        } else {
            self.code.asm.alu_immediate(Alu::Cmp, true, Place::Register(register), NULL_AREA_BYTES);
            self.branch_to_stub(Condition::BELOW, block, Err(back));
        }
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
        } else if edits.clone().next().is_some() {
            operations::undo(code, inst);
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
                code.asm.raw(&[INT3]);
            }
            Err(back) => {
                code.asm.jump(None, back);
                code.reveal();
            }
        }
    }

    fn label(&self, block: u32) -> Label {
        self.labels[self.forwarded[block as usize] as usize]
    }

    fn jump(&mut self, to: u32, next: Option<u32>) {
        if Some(self.forwarded[to as usize]) != next {
            self.code.asm.jump(None, self.label(to));
        }
    }

    fn inst(&mut self, block: u32, inst: Inst, next: Option<u32>) {
        let frame = self.code.plan.frame;
        match inst {
            Inst::EndProlog => self.code.reveal(),
            Inst::Trap(condition, fault) => self.branch_to_stub(condition, block, Ok(fault)),
            Inst::Arithmetic { overflow: Some(condition), .. } => {
                operations::emit(&mut self.code, inst);
                self.branch_to_stub(condition, block, Ok(Fault::Overflow));
            }
            Inst::Jump(to) => self.jump(to, next),
            Inst::Branch { mut condition, mut then, mut otherwise, on_parity } => {
                on_parity.into_iter().for_each(|to| self.code.asm.jump(Some(Condition::PARITY), self.label(to)));
                let [then_at, otherwise_at] = [then, otherwise].map(|to| self.forwarded[to as usize]);
                // Of two jumps, the conditional one stays in the loop.
                let rank = |to: u32| (std::cmp::Reverse(self.schedule.blocks[to as usize].loop_depth), to);
                if Some(then_at) == next || Some(otherwise_at) != next && rank(otherwise_at) < rank(then_at) {
                    (condition, then, otherwise) = (condition.negated(), otherwise, then);
                }
                self.code.asm.jump(Some(condition), self.label(then));
                self.jump(otherwise, next);
            }
            Inst::Switch(index) => self.switch(&self.code.plan.selected.switches[index as usize]),
            Inst::Return => leave(&mut self.code, |code| {
                frame.epilog(&mut code.asm);
                code.asm.raw(&[RET]);
            }),
            Inst::TailCall { to, stack_bytes } => leave(&mut self.code, |code| {
                // The arguments were put together apart, as they may have been read from those that they replace.
                for offset in (0..stack_bytes as i32).step_by(8) {
                    code.asm.op(forms::MOV.wide(true), R10, Place::at(RSP, offset));
                    code.asm.op(forms::MOV_TO.wide(true), R10, Place::at(RBP, ARGUMENTS + offset));
                }
                code.reach(to);
                frame.epilog(&mut code.asm);
                code.transfer(to, false);
            }),
            Inst::Unreachable => self.code.asm.raw(&[INT3]),
            Inst::CallFinally { finally, then } => {
                self.code.asm.transfer(true, Target::Label(self.label(finally)));
                self.code.last_resumption = Some(self.code.asm.mark());
                self.jump(then, next);
            }
            Inst::EndFunclet { resume } => {
                if let Some(resume) = resume {
                    self.code.asm.op(forms::LEA, RAX, Place::Relative(Target::Label(self.label(resume))));
                }
                leave(&mut self.code, |code| {
                    frame.funclet_epilog(&mut code.asm);
                    code.asm.raw(&[RET]);
                });
            }
            _ => operations::emit(&mut self.code, inst),
        }
    }

    /// The table holds offsets from the start of the code.
    fn switch(&mut self, targets: &[u32]) {
        let (&default, cases) = targets.split_last().expect("a switch has a default");
        let table = self.code.plan.selected.data.len() + 4 * self.table_entries.len();
        self.table_entries.extend(cases.iter().map(|&case| self.labels[self.forwarded[case as usize] as usize]));
        let (value, default, start) = (self.code.register(0), self.label(default), self.labels[0]);
        let asm = &mut self.code.asm;
        asm.alu_immediate(Alu::Cmp, false, Place::Register(value), cases.len() as i32);
        asm.jump(Some(Condition::ABOVE_OR_EQUAL), default);
        asm.op(forms::LEA, R10, Place::Relative(Target::Outside(RelocationTarget::Data(table as u32))));
        asm.op(forms::MOV, R10, Place::Memory { base: R10, index: Some((value, 4)), offset: 0 });
        asm.op(forms::LEA, R11, Place::Relative(Target::Label(start)));
        asm.op(Alu::Add.into_register().wide(true), R10, Place::Register(R11));
        asm.encode(forms::INDIRECT, forms::JMP, None, Place::Register(R10), Immediate::None);
    }
}

fn leave(code: &mut Code, epilog: impl FnOnce(&mut Code)) {
    code.hide();
    code.map_to(IlSource::Epilog);
    epilog(code);
    code.reveal();
}

fn forward_empty_blocks(plan: Plan) -> Vec<u32> {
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
