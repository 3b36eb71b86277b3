//! Which callees the runtime lets us inline.

use jit::Decline;
use jit::host::{EhClause, EhClauseKind, InlineCandidate, MethodBody};

use crate::ee::{Ee, Method, MethodInfo, Result, method_flag};

pub fn candidate<'request>(
    ee: Ee<'request>,
    caller: Method,
    callee: Method,
    info: impl FnOnce() -> Result<Option<MethodInfo>>,
) -> Result<Option<InlineCandidate<'request>>> {
    const FORBIDDEN: u32 =
        method_flag::DONT_INLINE | method_flag::DONT_INLINE_CALLER | method_flag::SYNCHRONIZED | method_flag::PINVOKE;
    let flags = ee.method_flags(callee)?;
    if flags & FORBIDDEN != 0 {
        return Ok(None);
    }
    let Some(info) = info()? else { return Ok(None) };
    let is_aggressive = flags & method_flag::AGGRESSIVE_INLINING != 0;
    Ok(ee.allows_inlining(caller, callee)?.then(|| InlineCandidate { il: ee.il(&info), is_aggressive }))
}

/// The runtime resolves a catch's token in the module and instantiation of the method being compiled. That module also
/// decides whether a filter sees a thrown non-exception wrapped.
pub fn check_clauses(root: &MethodInfo, callee: &MethodBody) -> Result<()> {
    const TYPE_SPECIFICATION: u32 = 0x1b;
    let is_at_home = callee.scope.module == root.module.0;
    let can_move = |clause: &EhClause| match clause.kind {
        EhClauseKind::Finally | EhClauseKind::Fault => true,
        EhClauseKind::Catch { class_token } => is_at_home && class_token >> 24 != TYPE_SPECIFICATION,
        EhClauseKind::Filter { .. } | EhClauseKind::GenericCatch { .. } => is_at_home,
    };
    if callee.clauses.iter().all(can_move) {
        Ok(())
    } else {
        Err(Decline::unsupported("inlining a catch whose class the runtime could not resolve"))
    }
}
