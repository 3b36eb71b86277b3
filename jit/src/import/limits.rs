//! What is refused for its size. `docs/limits.md` lists these with the other limits.

use ir::{Function, LayoutId};

use super::outline::Outline;
use crate::host::{MethodBody, Result};
use crate::{Decline, DeclineKind};

const MAX_IL_BYTES: usize = 16 << 20;
const MAX_CLAUSES: usize = 20_000;
/// Liveness keeps a bit for each variable in each block, and SSA form can need a phi for each.
const MAX_VARIABLES_TIMES_BLOCKS: usize = 1 << 26;
/// More than a thread's usual stack, and small enough that the offsets of stack arguments cannot overflow.
const MAX_STRUCT_ARGUMENT_BYTES: u64 = 16 << 20;
/// Two bytes of `leave` can cross a thousand handlers, and each takes blocks.
const MAX_HANDLERS_CROSSED: usize = 200_000;

fn require(is_within: bool, what: &str) -> Result<()> {
    if is_within { Ok(()) } else { Err(Decline::new(DeclineKind::Limit, what)) }
}

pub(super) fn check_body(body: &MethodBody) -> Result<()> {
    require(body.il.len() <= MAX_IL_BYTES, "more than 16 MiB of IL")?;
    require(body.clauses.len() <= MAX_CLAUSES, "more than 20,000 exception clauses")
}

/// An interpreter has no such limit.
pub(super) fn check_for_compiler(outline: &Outline) -> Result<()> {
    let variables = outline.arguments.iter().chain(&outline.locals).filter(|usage| usage.is_used()).count();
    require(
        variables * outline.blocks.len() <= MAX_VARIABLES_TIMES_BLOCKS,
        "its locals times its blocks come to more than 2^26",
    )
}

/// For the structs among the parameters of a method, or among the arguments of a call.
pub(super) fn check_struct_arguments(function: &Function, layouts: impl Iterator<Item = LayoutId>) -> Result<()> {
    let bytes: u64 = layouts.map(|layout| u64::from(function.layouts[layout].size)).sum();
    require(bytes <= MAX_STRUCT_ARGUMENT_BYTES, "a call passes more than 16 MiB of structs")
}

pub(super) fn check_handlers_crossed(count: usize) -> Result<()> {
    require(count <= MAX_HANDLERS_CROSSED, "its leaves cross more than 200,000 catches and finallys")
}
