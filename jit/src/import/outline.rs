//! The first pass over the IL: where its blocks start, and what it does to each argument and local.

use crate::Decline;
use crate::host::{EhClauseKind, MethodBody, Result};
use crate::il::{Op, Variable, decode};

pub(super) struct Outline {
    /// By offset. The first starts at 0.
    pub blocks: Vec<BlockOutline>,
    pub arguments: Vec<Usage>,
    pub locals: Vec<Usage>,
    /// It has `localloc`, `jmp` or an explicit tail call.
    pub needs_own_frame: bool,
    /// It has a virtual call or a cast.
    pub tests_classes: bool,
}

#[derive(Clone, Copy)]
pub(super) struct BlockOutline {
    pub start: u32,
    /// Live or not. The method's entry and a handler's each count as one.
    pub incoming_edges: u32,
    /// It lies between a backward branch and its target, and does not end by leaving them.
    pub is_in_loop: bool,
    pub throws: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub loads: u32,
    pub stores: u32,
    pub is_address_taken: bool,
    /// It can change during a call, as a filter runs before the callee has given up.
    pub is_stored_in_filter: bool,
    /// Its address is taken in a loop.
    pub is_addressed_in_loop: bool,
}

impl Usage {
    pub fn is_used(self) -> bool {
        self.loads > 0 || !self.is_read_only()
    }

    pub fn is_read_only(self) -> bool {
        self.stores == 0 && !self.is_address_taken
    }
}

#[derive(Clone, Copy, Default)]
struct Mark {
    starts_instruction: bool,
    starts_block: bool,
    throws: bool,
    /// Where the instruction here always goes on, if not at the next.
    goes_to: Option<u32>,
    addresses: Option<Variable>,
    incoming_edges: u32,
    /// The end of the last branch back to here.
    loop_end: u32,
    /// The end of the filter that starts here.
    filter_end: u32,
}

struct Marks(Vec<Mark>);

impl Marks {
    fn start_block(&mut self, offset: u32, edges: u32) -> Result<()> {
        let mark =
            self.0.get_mut(offset as usize).ok_or_else(|| Decline::invalid("an offset lies outside the code"))?;
        mark.starts_block = true;
        mark.incoming_edges += edges;
        Ok(())
    }

    /// A branch that ends at `end`.
    fn branch(&mut self, end: u32, target: u32) -> Result<()> {
        self.start_block(target, 1)?;
        if target < end {
            self.0[target as usize].loop_end = end;
        }
        Ok(())
    }
}

impl Outline {
    pub fn new(body: &MethodBody) -> Result<Self> {
        let mut outline = Self {
            blocks: Vec::new(),
            arguments: vec![Usage::default(); body.signature.operand_count()],
            locals: vec![Usage::default(); body.locals.len()],
            needs_own_frame: false,
            tests_classes: false,
        };
        let mut marks = Marks(vec![Mark::default(); body.il.len() + 1]);
        marks.start_block(0, 1)?;
        for clause in &body.clauses {
            for boundary in [clause.protected.start, clause.protected.end, clause.handler.end] {
                marks.start_block(boundary, 0)?;
            }
            marks.start_block(clause.handler.start, 1)?;
            if let EhClauseKind::Filter { start } = clause.kind {
                marks.start_block(start, 1)?;
                marks.0[start as usize].filter_end = clause.handler.start;
            }
        }

        let (mut offset, mut filter_end) = (0, 0);
        while (offset as usize) < body.il.len() {
            let instruction = decode(body.il, offset)?;
            let mark = &mut marks.0[offset as usize];
            mark.starts_instruction = true;
            filter_end = filter_end.max(mark.filter_end);
            match instruction.op {
                Op::Throw | Op::Rethrow => mark.throws = true,
                Op::Return => mark.goes_to = Some(u32::MAX),
                Op::Branch(target) | Op::Leave(target) => mark.goes_to = Some(target),
                Op::LoadVariableAddress(variable) => mark.addresses = Some(variable),
                _ => {}
            }
            outline.needs_own_frame |=
                instruction.prefixes.tail || matches!(instruction.op, Op::LocalAlloc | Op::Jump(_));
            offset = instruction.next;
            let mut falls_through = true;
            match instruction.op {
                Op::LoadVariable(variable) => outline.usage(variable)?.loads += 1,
                Op::StoreVariable(variable) => {
                    let usage = outline.usage(variable)?;
                    usage.stores += 1;
                    usage.is_stored_in_filter |= offset <= filter_end;
                }
                Op::CallVirtual(_) | Op::CastClass(_) | Op::IsInstance(_) => outline.tests_classes = true,
                Op::LoadVariableAddress(variable) => outline.usage(variable)?.is_address_taken = true,
                Op::BranchIf { target, .. } | Op::BranchCompare { target, .. } => {
                    marks.branch(offset, target)?;
                    marks.start_block(offset, 0)?;
                }
                Op::Switch(targets) => {
                    targets.iter().try_for_each(|target| marks.branch(offset, target))?;
                    marks.start_block(offset, 0)?;
                }
                Op::Branch(target) | Op::Leave(target) => {
                    marks.branch(offset, target)?;
                    falls_through = false;
                }
                Op::Return | Op::Throw | Op::Rethrow | Op::EndFinally | Op::EndFilter | Op::Jump(_) => {
                    falls_through = false;
                }
                _ => {}
            }
            marks.0[offset as usize].incoming_edges += u32::from(falls_through);
        }

        let mut loop_end = 0;
        for (start, mark) in (0..).zip(&marks.0[..body.il.len()]) {
            if mark.starts_block {
                if !mark.starts_instruction {
                    return Err(Decline::invalid("an offset lies inside an instruction"));
                }
                loop_end = mark.loop_end.max(loop_end);
                let (incoming_edges, is_in_loop) = (mark.incoming_edges, start < loop_end);
                outline.blocks.push(BlockOutline { start, incoming_edges, is_in_loop, throws: false });
            }
            if let Some(variable) = mark.addresses.filter(|_| start < loop_end) {
                outline.usage(variable)?.is_addressed_in_loop = true;
            }
            if let Some(block) = outline.blocks.last_mut() {
                block.throws |= mark.throws;
                block.is_in_loop &= mark.goes_to.is_none_or(|target| target < loop_end);
            }
        }
        Ok(outline)
    }

    pub fn usage_of(&self, variable: Variable) -> Usage {
        match variable {
            Variable::Argument(number) => self.arguments[usize::from(number)],
            Variable::Local(number) => self.locals[usize::from(number)],
        }
    }

    fn usage(&mut self, variable: Variable) -> Result<&mut Usage> {
        let usage = match variable {
            Variable::Argument(number) => self.arguments.get_mut(usize::from(number)),
            Variable::Local(number) => self.locals.get_mut(usize::from(number)),
        };
        usage.ok_or_else(|| Decline::invalid("no such argument or local"))
    }
}
