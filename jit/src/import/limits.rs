//! What is refused before any work is done on it. `docs/limits.md` lists these with the other limits.

use super::outline::Outline;
use crate::host::{MethodBody, Result};
use crate::{Decline, DeclineKind};

const MAX_IL_BYTES: usize = 16 << 20;
const MAX_CLAUSES: usize = 20_000;
/// Liveness keeps a bit for each variable in each block, and SSA form can need a phi for each.
const MAX_VARIABLES_TIMES_BLOCKS: usize = 1 << 26;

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
