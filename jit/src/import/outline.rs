//! The first pass over the IL: where its blocks start, and what it does to each argument and local.

use crate::Decline;
use crate::host::{EhClauseKind, MethodBody, Result};
use crate::il::{Op, Variable, decode};

pub(super) struct Outline {
    /// By offset. The first starts at 0.
    pub blocks: Vec<BlockOutline>,
    pub arguments: Vec<Usage>,
    pub locals: Vec<Usage>,
}

#[derive(Clone, Copy)]
pub(super) struct BlockOutline {
    pub start: u32,
    /// Live or not. The method's entry and a handler's each count as one.
    pub incoming_edges: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub is_used: bool,
    pub is_assigned: bool,
    pub is_address_taken: bool,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    starts_instruction: bool,
    starts_block: bool,
    incoming_edges: u32,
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
}

impl Outline {
    pub fn new(body: &MethodBody) -> Result<Self> {
        let argument_count = usize::from(body.signature.has_this) + body.signature.parameters.len();
        let mut outline = Self {
            blocks: Vec::new(),
            arguments: vec![Usage::default(); argument_count],
            locals: vec![Usage::default(); body.locals.len()],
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
            }
        }

        let mut offset = 0;
        while (offset as usize) < body.il.len() {
            let instruction = decode(body.il, offset)?;
            marks.0[offset as usize].starts_instruction = true;
            offset = instruction.next;
            let mut falls_through = true;
            match instruction.op {
                Op::LoadVariable(variable) => _ = outline.usage(variable)?,
                Op::StoreVariable(variable) => outline.usage(variable)?.is_assigned = true,
                Op::LoadVariableAddress(variable) => outline.usage(variable)?.is_address_taken = true,
                Op::BranchIf { target, .. } | Op::BranchCompare { target, .. } => {
                    marks.start_block(target, 1)?;
                    marks.start_block(offset, 0)?;
                }
                Op::Switch(targets) => {
                    targets.iter().try_for_each(|target| marks.start_block(target, 1))?;
                    marks.start_block(offset, 0)?;
                }
                Op::Branch(target) | Op::Leave(target) => {
                    marks.start_block(target, 1)?;
                    falls_through = false;
                }
                Op::Return | Op::Throw | Op::Rethrow | Op::EndFinally | Op::EndFilter | Op::Jump(_) => {
                    falls_through = false;
                }
                _ => {}
            }
            marks.0[offset as usize].incoming_edges += u32::from(falls_through);
        }

        for (start, mark) in (0..).zip(&marks.0[..body.il.len()]).filter(|(_, mark)| mark.starts_block) {
            if !mark.starts_instruction {
                return Err(Decline::invalid("an offset lies inside an instruction"));
            }
            outline.blocks.push(BlockOutline { start, incoming_edges: mark.incoming_edges });
        }
        Ok(outline)
    }

    fn usage(&mut self, variable: Variable) -> Result<&mut Usage> {
        let usage = match variable {
            Variable::Argument(number) => self.arguments.get_mut(usize::from(number)),
            Variable::Local(number) => self.locals.get_mut(usize::from(number)),
        };
        let usage = usage.ok_or_else(|| Decline::invalid("no such argument or local"))?;
        usage.is_used = true;
        Ok(usage)
    }
}
