//! What a method's code costs.

use std::collections::HashSet;
use std::ops::AddAssign;

use jit::output::CompiledMethod;
use serde::{Deserialize, Serialize};

use crate::decoded::{Instruction, decode};
use crate::locals::FrameMap;
use crate::weights::{Part, Weighed, rounded, weigh};

/// The cycles that a load waits for the store before it, on recent cores of both targets.
const FORWARDING_CYCLES: f64 = 4.0;

/// One field of [`Metrics`].
#[derive(Debug)]
pub struct Metric {
    /// The field's name, which is also its key in JSON.
    pub key: &'static str,
    pub is_weighted: bool,
    pub of: fn(&Metrics) -> f64,
}

macro_rules! metrics {
    ($($(#[$doc:meta])* $key:ident: $ty:ty,)*) => {
        /// A weight is 8 to the power of the loop depth, times 0.01 in a funclet or a cold stub.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Metrics {
            $($(#[$doc])* pub $key: $ty,)*
        }

        impl Metrics {
            pub const ALL: &[Metric] = &[$(Metric {
                key: stringify!($key),
                is_weighted: stringify!($ty).as_bytes()[0] == b'f',
                of: |metrics| metrics.$key as f64,
            },)*];
        }

        impl AddAssign for Metrics {
            fn add_assign(&mut self, other: Self) {
                $(self.$key += other.$key;)*
            }
        }
    };
}

metrics! {
    code_bytes: u64,
    instructions: u64,
    /// Frame accesses other than pushes and pops. A read-modify-write is both a load and a store, and a pair
    /// counts twice, here and in `push_pops`.
    stack_loads: u64,
    stack_stores: u64,
    push_pops: u64,
    weighted_stack_ops: f64,
    /// The part of `weighted_stack_ops` that touches the homes of handler-live locals whose address is not taken.
    weighted_home_ops: f64,
    /// The loads in a hot loop from a frame slot that the loop also stores to. Each waits for that store.
    weighted_stalls: f64,
    weighted_instructions: f64,
    /// `weighted_instructions`, and four more for each of `weighted_stalls`.
    perf_score: f64,
    /// `code_bytes` in its three parts: the hot body, its cold stubs, and the funclets.
    hot_bytes: u64,
    stub_bytes: u64,
    funclet_bytes: u64,
    /// The loads and stores in the same parts.
    hot_stack_ops: u64,
    stub_stack_ops: u64,
    funclet_stack_ops: u64,
}

impl Metrics {
    /// The weights need a method that was compiled with annotations.
    pub fn of(method: &CompiledMethod) -> Self {
        Self::of_decoded(method, &decode(method).instructions)
    }

    pub(crate) fn of_decoded(method: &CompiledMethod, instructions: &[Instruction]) -> Self {
        let (frame, code) = (FrameMap::new(method), weigh(method, instructions));
        let mut total = Self::default();
        for &Weighed { instruction, part, weight, .. } in &code {
            let (bytes, mut stack_ops) = (u64::from(instruction.end - instruction.start), 0);
            for access in instruction.stack_accesses.iter().flatten() {
                total.stack_loads += u64::from(access.loads);
                total.stack_stores += u64::from(access.stores);
                stack_ops += u64::from(access.count());
                if frame.owners(access).iter().any(|&owner| method.annotations.locals[owner].is_home) {
                    total.weighted_home_ops += weight * f64::from(access.count());
                }
            }
            let (part_bytes, part_stack_ops) = match part {
                Part::Body => (&mut total.hot_bytes, &mut total.hot_stack_ops),
                Part::Stub => (&mut total.stub_bytes, &mut total.stub_stack_ops),
                Part::Funclet => (&mut total.funclet_bytes, &mut total.funclet_stack_ops),
            };
            (*part_bytes, *part_stack_ops) = (*part_bytes + bytes, *part_stack_ops + stack_ops);
            total.code_bytes += bytes;
            total.instructions += 1;
            total.push_pops += u64::from(instruction.push_pops);
            total.weighted_instructions += weight;
            total.weighted_stack_ops += weight * stack_ops as f64;
        }
        total.weighted_stalls = stalls(&code);
        total.perf_score = rounded(total.weighted_instructions + FORWARDING_CYCLES * total.weighted_stalls);
        for sum in [&mut total.weighted_instructions, &mut total.weighted_stack_ops, &mut total.weighted_home_ops] {
            *sum = rounded(*sum);
        }
        total
    }
}

/// A loop is a run of code of its depth or more, as compilers keep its hot blocks together.
fn stalls(code: &[Weighed]) -> f64 {
    let hot: Vec<&Weighed> = code.iter().filter(|it| it.part == Part::Body).collect();
    let mut total = 0.0;
    for depth in 1..=hot.iter().map(|it| it.loop_depth).max().unwrap_or(0) {
        for run in hot.split(|it| it.loop_depth < depth) {
            let accesses = run
                .iter()
                .flat_map(|&it| it.instruction.stack_accesses.iter().flatten().map(move |access| (it, access)));
            let stored: HashSet<i32> = accesses
                .clone()
                .filter(|(_, access)| access.stores)
                .filter_map(|(_, access)| access.frame_offset)
                .collect();
            let loads = accesses.filter(|(it, access)| it.loop_depth == depth && access.loads);
            let waiting =
                loads.filter(|(_, access)| access.frame_offset.is_some_and(|offset| stored.contains(&offset)));
            total = waiting.fold(total, |total, (it, _)| total + it.weight);
        }
    }
    total
}
