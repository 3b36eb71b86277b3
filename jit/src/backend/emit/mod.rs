//! Turns allocated instructions into bytes, and describes those for the runtime.

mod code;
mod layout;

use ir::Function;
use lsra::{Allocation, Explanation, Kind, Location, PReg};

use super::assembler::{Assembled, Assembler, Label};
use super::builder::Lowered;
use super::frame::{Frame, Steps};
use super::inst::{Destination, FixedArgument, InstOf, Memory};
use super::lives::Lives;
use super::schedule::Schedule;
use super::select::Selected;
use super::{CodeLayout, Isa, Span, eh_table, gc_check, gc_map, notes};
use crate::output::{Annotations, CompiledMethod, Funclet, IlMapping, PrologStep};
use crate::{CpuFeatures, Decline, DeclineKind, Options};
use code::Plan;
pub(crate) use code::{Address, Code};
use layout::Layout;

/// An access below this address is a null fault, and any other fault is fatal.
pub(crate) const NULL_AREA_BYTES: i32 = 0x1_0000;

pub(crate) type AssemblerOf<T> = Assembler<<T as Emit>::Filling, <T as Emit>::State>;

/// A target's part in emission.
///
/// The collector can stop a thread within the code of an instruction, and takes its operands to be as they were before.
/// So a result is written last, and no other register holds a pointer to the heap outside of [`Code::hidden`].
pub(crate) trait Emit: Isa {
    type Filling;
    type State;

    const NOP: &'static [u8];
    const BREAKPOINT: &'static [u8];

    fn assembler(cpu: CpuFeatures) -> AssemblerOf<Self>;
    fn finish(asm: AssemblerOf<Self>) -> Result<Assembled, Decline>;

    fn prolog(asm: &mut AssemblerOf<Self>, frame: &Frame) -> Steps;
    fn funclet_prolog(asm: &mut AssemblerOf<Self>, frame: &Frame) -> Steps;

    /// Every instruction that names no block, and is no call. For one that leaves, this is the epilog.
    fn emit(code: &mut Code<Self>, inst: InstOf<Self>);

    /// This and the next two serve the allocator's edits, and so keep the flags.
    fn copy(code: &mut Code<Self>, kind: Kind, to: Location, from: Location);
    fn store_constant(code: &mut Code<Self>, kind: Kind, to: Location, bits: i64);
    fn swap(code: &mut Code<Self>, a: PReg, b: PReg);

    fn fixed_argument(code: &mut Code<Self>, to: PReg, value: FixedArgument);
    /// It calls [`Code::before_call`] just ahead of its last instruction.
    fn call(code: &mut Code<Self>, to: Destination);
    fn call_finally(asm: &mut AssemblerOf<Self>, finally: Label);
    /// Makes a label's address the result of a catch.
    fn resume_at(asm: &mut AssemblerOf<Self>, resume: Label);

    fn jump(code: &mut Code<Self>, condition: Option<Self::Condition>, to: Label);
    fn negated(condition: Self::Condition) -> Self::Condition;
    /// The condition on which an access through this operand would be a null fault.
    fn test_for_null(code: &mut Code<Self>, base: u8) -> Self::Condition;
    /// On operand 0. The `table` in the data holds 32-bit offsets from `start`.
    fn switch(code: &mut Code<Self>, table: u32, cases: u32, default: Label, start: Label);

    /// The memory that it touches, if it can fault.
    fn memory_of(own: Self::Own) -> Option<Memory>;

    /// Before a short loop that ends at the label.
    fn align_loop(_asm: &mut AssemblerOf<Self>, _end: Label) {}

    /// Does the work of a move and of the instruction after it at once, if it can.
    fn emit_with_move(_code: &mut Code<Self>, _own: Self::Own, _from: PReg, _to: PReg) -> bool {
        false
    }

    /// The condition on which it throws an overflow exception, once it has run.
    fn overflow(_own: Self::Own) -> Option<Self::Condition> {
        None
    }

    /// Gives an instruction that has overflowed its operands back.
    fn undo(_code: &mut Code<Self>, _own: Self::Own) {}
}

pub(super) fn run<T: Emit>(
    function: &Function,
    schedule: &Schedule,
    (lowered, selected): (&Lowered<InstOf<T>>, &Selected),
    (allocation, explanation): (&Allocation, &Explanation),
    frame: &Frame,
    options: &Options,
) -> Result<CompiledMethod, Decline> {
    let program = &lowered.program;
    let plan = Plan { insts: &lowered.insts, program, allocation, frame, selected };
    let mut layout = Layout::new(Code::<T>::new(plan, options.cpu), function, schedule);
    layout.write();
    let code = layout.code;
    let done = T::finish(code.asm)?;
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
    let lives = options.intervals.then(|| Lives::new(function, schedule, program, (allocation, explanation), &placed));
    let annotations = options.annotate.then(|| Annotations {
        blocks: notes::blocks(schedule, &placed),
        symbols: code
            .named
            .iter()
            .map(|&(at, symbol)| (done.offset(at), selected.symbols[symbol as usize].name.clone()))
            .collect(),
        transfers: code.transfers.iter().map(|&(at, transfer)| (done.offset(at), transfer)).collect(),
        locals: notes::locals(function, &lowered.origins, program, allocation, &frame.locals, lives.as_ref()),
        ..Annotations::default()
    });
    let method = CompiledMethod {
        instruction_set: T::INSTRUCTION_SET,
        landings: Vec::new(),
        alignment: done.alignment,
        data: selected.data.iter().copied().chain(tables).collect(),
        funclets: funclets.collect(),
        clauses: eh_table::build(function, schedule, &placed),
        frame: frame.describe(T::REGISTERS.frame, selected.has_tail_calls),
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
