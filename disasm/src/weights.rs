//! Where each instruction lies, and how often it is taken to run.

use jit::output::{CompiledMethod, FuncletKind};

use crate::decoded::Instruction;

const LOOP_WEIGHT: f64 = 8.0;
const COLD_WEIGHT: f64 = 0.01;
/// Keeps the weights of absurd nests, and sums of them, finite.
const DEEPEST_LOOP: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Body,
    Stub,
    Funclet,
}

pub struct Weighed<'a> {
    pub instruction: &'a Instruction,
    pub part: Part,
    pub loop_depth: u32,
    pub weight: f64,
}

impl Weighed<'_> {
    pub fn is_in_hot_loop(&self) -> bool {
        self.part == Part::Body && self.loop_depth > 0
    }
}

pub fn weigh<'a>(method: &CompiledMethod, instructions: &'a [Instruction]) -> Vec<Weighed<'a>> {
    let blocks = &method.annotations.blocks;
    let first_funclet = method.funclets.iter().find(|funclet| funclet.kind != FuncletKind::Main);
    let weigh_one = |instruction: &'a Instruction| {
        let block = blocks.get(blocks.partition_point(|block| block.code.end <= instruction.start));
        let part = match block {
            _ if first_funclet.is_some_and(|funclet| funclet.code.start <= instruction.start) => Part::Funclet,
            Some(block) if block.is_stub => Part::Stub,
            _ => Part::Body,
        };
        let loop_depth = block.map_or(0, |block| block.loop_depth.min(DEEPEST_LOOP));
        let weight = LOOP_WEIGHT.powi(loop_depth as i32) * if part == Part::Body { 1.0 } else { COLD_WEIGHT };
        Weighed { instruction, part, loop_depth, weight }
    };
    instructions.iter().map(weigh_one).collect()
}

/// Weights are multiples of 0.01. Rounding makes equal costs compare equal, whatever the order of the sum.
pub fn rounded(sum: f64) -> f64 {
    (sum * 100.0).round() / 100.0
}
