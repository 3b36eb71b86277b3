//! Hands a compiled method to the runtime, in the runtime's encodings and in the order that it requires.

mod bits;
mod gc_info;
#[cfg(test)]
mod gc_info_tests;
mod unwind;

use std::cell::Cell;

use jit::Decline;
use jit::output::{Clause, ClauseKind, CompiledMethod, FuncletKind, IlMapping, IlSource, Relocation, RelocationTarget};

use crate::ee::{self, CodeMemory, Ee, MethodInfo, OffsetMapping, Result, method_option};
use gc_info::ContextKind;

/// Once `has_reserved` is set, no other compiler can serve the request. So all that can fail for our own reasons
/// comes before that.
pub fn publish<'request>(
    ee: Ee<'request>,
    info: &MethodInfo,
    method: &CompiledMethod,
    has_reserved: &Cell<bool>,
) -> Result<CodeMemory<'request>> {
    let gc_info = gc_info::encode(method, context_kind(info));
    let unwind_infos: Vec<_> =
        method.funclets.iter().map(|funclet| unwind::encode(&funclet.prolog, method.frame.register)).collect();
    let clauses: Vec<_> = method.clauses.iter().map(clause).collect();

    has_reserved.set(true);
    for (funclet, unwind_info) in method.funclets.iter().zip(&unwind_infos) {
        ee.reserve_unwind_info(funclet.kind != FuncletKind::Main, false, unwind_info.len() as u32)?;
    }
    let memory = ee.allocate_code(&method.code, method.alignment, &method.data, clauses.len() as u32)?;
    for relocation in &method.relocations {
        let &Relocation::Relative32 { at, trailing, target } = relocation else {
            return Err(Decline::unsupported("a relocation that x86-64 does not have"));
        };
        let target = match target {
            RelocationTarget::Code(address) | RelocationTarget::Near(address) => address,
            RelocationTarget::Data(offset) => memory.data_address() + u64::from(offset),
        };
        memory.relocate(at, trailing, target)?;
    }
    for (funclet, unwind_info) in method.funclets.iter().zip(&unwind_infos) {
        let kind = match funclet.kind {
            FuncletKind::Main => ee::FuncletKind::Root,
            FuncletKind::Filter => ee::FuncletKind::Filter,
            FuncletKind::Catch | FuncletKind::Finally | FuncletKind::Fault => ee::FuncletKind::Handler,
        };
        memory.set_unwind_info(kind, &funclet.code, unwind_info)?;
    }
    memory.set_clauses(&clauses)?;
    memory.set_gc_info(&gc_info)?;
    memory.set_il_map(info.method, &method.il_map.iter().map(offset_mapping).collect::<Vec<_>>())?;
    Ok(memory)
}

fn context_kind(info: &MethodInfo) -> Option<ContextKind> {
    let kinds = [
        (method_option::CONTEXT_FROM_THIS, ContextKind::This),
        (method_option::CONTEXT_FROM_METHOD, ContextKind::Method),
        (method_option::CONTEXT_FROM_CLASS, ContextKind::Class),
    ];
    kinds.into_iter().find(|(option, _)| info.options & option != 0).map(|(_, kind)| kind)
}

fn clause(clause: &Clause) -> ee::Clause {
    let (flags, class_token_or_filter) = match clause.kind {
        ClauseKind::Catch { class_token } => (0, class_token),
        ClauseKind::Filter { start } => (ee::Clause::FILTER, start),
        ClauseKind::Finally => (ee::Clause::FINALLY, 0),
        ClauseKind::Fault => (ee::Clause::FAULT, 0),
    };
    ee::Clause {
        flags: flags | if clause.same_try { ee::Clause::SAME_TRY } else { 0 },
        try_start: clause.protected.start,
        try_extent: clause.protected.end,
        handler_start: clause.handler.start,
        handler_extent: clause.handler.end,
        class_token_or_filter,
    }
}

fn offset_mapping(mapping: &IlMapping) -> OffsetMapping {
    const STACK_EMPTY: u32 = 2;
    let il = match mapping.source {
        IlSource::Prolog => -2,
        IlSource::Epilog => -3,
        IlSource::Offset(offset) => offset as i32,
    };
    OffsetMapping { native: mapping.native, il, source: STACK_EMPTY }
}
