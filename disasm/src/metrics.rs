//! What a method's code costs.

use std::ops::AddAssign;

use jit::output::{CompiledMethod, FuncletKind};
use serde::{Deserialize, Serialize};

use crate::decoded::{Instruction, decode};

const LOOP_WEIGHT: f64 = 8.0;
const COLD_WEIGHT: f64 = 0.01;
/// Keeps the weights of absurd nests, and sums of them, finite.
const DEEPEST_LOOP: u32 = 64;

/// A weight is 8 to the power of the loop depth, times 0.01 in a funclet or a cold stub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    pub code_bytes: u64,
    pub instructions: u64,
    /// Frame accesses other than pushes and pops. A read-modify-write is both a load and a store, and a pair
    /// counts twice, here and in `push_pops`.
    pub stack_loads: u64,
    pub stack_stores: u64,
    pub push_pops: u64,
    pub weighted_stack_ops: f64,
    /// The part of `weighted_stack_ops` that touches the homes of handler-live locals whose address is not taken.
    pub weighted_home_ops: f64,
    pub weighted_instructions: f64,
    /// The part of `code_bytes` in the cold stubs of the main body.
    pub stub_bytes: u64,
    /// The part of `code_bytes` in funclets.
    pub funclet_bytes: u64,
}

impl Metrics {
    /// The weights need a method that was compiled with annotations.
    pub fn of(method: &CompiledMethod) -> Self {
        Self::of_decoded(method, &decode(method).instructions)
    }

    pub(crate) fn of_decoded(method: &CompiledMethod, instructions: &[Instruction]) -> Self {
        let notes = &method.annotations;
        let homes: Vec<_> =
            notes.locals.iter().filter(|local| local.is_home).filter_map(|local| local.frame.clone()).collect();
        let first_funclet = method.funclets.iter().find(|funclet| funclet.kind != FuncletKind::Main);

        let mut total = Self::default();
        for instruction in instructions {
            let block = notes.blocks.get(notes.blocks.partition_point(|block| block.code.end <= instruction.start));
            let in_funclet = first_funclet.is_some_and(|funclet| funclet.code.start <= instruction.start);
            let in_stub = !in_funclet && block.is_some_and(|block| block.is_stub);
            let depth = block.map_or(0, |block| block.loop_depth.min(DEEPEST_LOOP));
            let weight = LOOP_WEIGHT.powi(depth as i32) * if in_funclet || in_stub { COLD_WEIGHT } else { 1.0 };

            let bytes = u64::from(instruction.end - instruction.start);
            total.code_bytes += bytes;
            total.stub_bytes += if in_stub { bytes } else { 0 };
            total.funclet_bytes += if in_funclet { bytes } else { 0 };
            total.instructions += 1;
            total.weighted_instructions += weight;
            total.push_pops += u64::from(instruction.push_pops);
            for access in instruction.stack_accesses.iter().flatten() {
                total.stack_loads += u64::from(access.loads);
                total.stack_stores += u64::from(access.stores);
                let weighted = weight * f64::from(u8::from(access.loads) + u8::from(access.stores));
                total.weighted_stack_ops += weighted;
                if access.frame_offset.is_some_and(|offset| homes.iter().any(|home| home.contains(&offset))) {
                    total.weighted_home_ops += weighted;
                }
            }
        }
        // Weights are multiples of 0.01. Rounding makes equal costs compare equal, whatever the order of the sum.
        for sum in [&mut total.weighted_instructions, &mut total.weighted_stack_ops, &mut total.weighted_home_ops] {
            *sum = (*sum * 100.0).round() / 100.0;
        }
        total
    }
}

impl AddAssign for Metrics {
    fn add_assign(&mut self, other: Self) {
        self.code_bytes += other.code_bytes;
        self.instructions += other.instructions;
        self.stack_loads += other.stack_loads;
        self.stack_stores += other.stack_stores;
        self.push_pops += other.push_pops;
        self.weighted_stack_ops += other.weighted_stack_ops;
        self.weighted_home_ops += other.weighted_home_ops;
        self.weighted_instructions += other.weighted_instructions;
        self.stub_bytes += other.stub_bytes;
        self.funclet_bytes += other.funclet_bytes;
    }
}
