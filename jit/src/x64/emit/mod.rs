//! Turns allocated instructions into bytes, and describes those for the runtime.

mod code;
mod layout;
mod operations;

use ir::Function;
use lsra::Allocation;

use super::assembler::{Assembled, LOOP_ALIGNMENT};
use super::frame::Frame;
use super::inst::Inst;
use super::select::Selected;
use crate::backend::builder::Lowered;
use crate::backend::schedule::Schedule;
use crate::backend::{CodeLayout, Span, eh_table, gc_check, gc_map, notes};
use crate::output::{Annotations, CompiledMethod, Funclet, IlMapping, PrologStep};
use crate::{Decline, DeclineKind, Options};
use code::{Code, Plan};
use layout::Layout;

pub(super) fn run(
    function: &Function,
    schedule: &Schedule,
    (lowered, selected): (&Lowered<Inst>, &Selected),
    allocation: &Allocation,
    frame: &Frame,
    options: &Options,
) -> Result<CompiledMethod, Decline> {
    let program = &lowered.program;
    let plan = Plan { insts: &lowered.insts, program, allocation, frame, selected };
    let mut layout = Layout::new(Code::new(plan, options.cpu.x86_64_v3), function, schedule);
    layout.write();
    let code = layout.code;
    let done: Assembled = code.asm.finish();
    let ends = layout.spans.iter().skip(1).map(|span| done.offset(span.2)).chain([done.code.len() as u32]);
    let span = |(&(block, is_stub, start), end)| Span { block, is_stub, code: done.offset(start)..end };
    let placed = CodeLayout {
        spans: layout.spans.iter().zip(ends).map(span).collect(),
        inst_ends: layout.inst_ends.iter().map(|&end| done.offset(end)).collect(),
        edit_ends: layout.edit_ends.iter().map(|&end| done.offset(end)).collect(),
        uninterruptible: code
            .uninterruptible
            .iter()
            .map(|range| done.offset(range.start)..done.offset(range.end))
            .collect(),
    };
    let funclets = eh_table::funclet_ranges(schedule, &placed).into_iter().zip(&layout.prologs).map(
        |((region, code), (steps, end))| Funclet {
            kind: eh_table::funclet_kind(function, region),
            prolog: steps
                .iter()
                .map(|&(end, action)| PrologStep { end: done.offset(end) - code.start, action })
                .collect(),
            prolog_size: done.offset(*end) - code.start,
            code,
        },
    );
    let tables = layout.table_entries.iter().flat_map(|&label| done.label(label).to_le_bytes());
    let annotations = options.annotate.then(|| Annotations {
        blocks: notes::blocks(schedule, &placed),
        symbols: code
            .named
            .iter()
            .map(|&(at, symbol)| (done.offset(at), selected.symbols[symbol as usize].name.clone()))
            .collect(),
        transfers: code.transfers.iter().map(|&(at, transfer)| (done.offset(at), transfer)).collect(),
        locals: notes::locals(function, &lowered.origins, program, allocation, &frame.locals),
        dump: String::new(),
    });
    let method = CompiledMethod {
        instruction_set: crate::output::InstructionSet::X64,
        alignment: if done.has_aligned_loops { LOOP_ALIGNMENT } else { 16 },
        data: selected.data.iter().copied().chain(tables).collect(),
        funclets: funclets.collect(),
        clauses: eh_table::build(function, schedule, &placed),
        frame: frame.describe(selected.has_tail_calls),
        gc: gc_map::build(function, schedule, program, allocation, &frame.locals, &placed),
        il_map: code.il_map.iter().map(|&(at, source)| IlMapping { native: done.offset(at), source }).collect(),
        annotations: annotations.unwrap_or_default(),
        code: done.code,
        relocations: done.relocations,
    };
    if options.stress.verify {
        gc_check::check(&method, program, allocation, &frame.locals, &placed)
            .map_err(|problem| Decline::new(DeclineKind::Bug, format!("GC map: {problem}")))?;
    }
    Ok(method)
}
