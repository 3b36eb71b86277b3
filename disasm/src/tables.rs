//! The tables that go with the code, as the comments at the end of a listing.

use std::fmt::{self, Formatter};
use std::ops::Range;

use jit::output::{ClauseKind, CompiledMethod, GcLocation, GcRoot, PrologAction};

use crate::regions::funclet_name;

fn span(range: &Range<u32>) -> String {
    format!("[{:#06X}, {:#06X})", range.start, range.end)
}

fn spans(ranges: &[Range<u32>]) -> String {
    ranges.iter().map(span).collect::<Vec<_>>().join(" ")
}

pub fn frame_slot(method: &CompiledMethod, offset: i32) -> String {
    let register = method.frame.register.map(|number| method.instruction_set.register_name(number));
    let sign = if offset < 0 { '-' } else { '+' };
    register.map(|register| format!("[{register}{sign}{:#04X}]", offset.unsigned_abs())).unwrap_or_default()
}

pub fn write_eh(out: &mut Formatter<'_>, method: &CompiledMethod) -> fmt::Result {
    writeln!(out, "\n; EH table, inner to outer: {} clauses", method.clauses.len())?;
    for clause in &method.clauses {
        let kind = match clause.kind {
            // The embedded host's token is a number that it hands out on demand, and would differ from run to run.
            ClauseKind::Catch { .. } => "catch".to_owned(),
            ClauseKind::Filter { start } => format!("filter at {start:#06X}, catch"),
            ClauseKind::Finally => "finally".to_owned(),
            ClauseKind::Fault => "fault".to_owned(),
        };
        let same = if clause.same_try { ", same try" } else { "" };
        writeln!(out, ";   try {} {kind} {}{same}", span(&clause.protected), span(&clause.handler))?;
    }
    Ok(())
}

pub fn write_unwind(out: &mut Formatter<'_>, method: &CompiledMethod) -> fmt::Result {
    writeln!(out, "\n; Unwind table")?;
    let name = |register| method.instruction_set.register_name(register);
    for funclet in &method.funclets {
        writeln!(
            out,
            ";   {} {}, prolog size {}",
            funclet_name(funclet.kind),
            span(&funclet.code),
            funclet.prolog_size
        )?;
        for step in &funclet.prolog {
            let action = match step.action {
                PrologAction::Push { register } => format!("push {}", name(register)),
                PrologAction::Allocate { bytes } => format!("allocate {bytes} bytes"),
                PrologAction::Save { register, below_caller_sp } => {
                    format!("save {} at the caller's sp - {below_caller_sp}", name(register))
                }
                PrologAction::SetFrameRegister { offset } => format!("the frame register is sp + {offset}"),
                other => format!("{other:?}"),
            };
            writeln!(out, ";     +{:<3} {action}", step.end)?;
        }
    }
    Ok(())
}

pub fn write_gc(out: &mut Formatter<'_>, method: &CompiledMethod) -> fmt::Result {
    let describe = |root: GcRoot| {
        let place = match root.location {
            GcLocation::Register(number) => method.instruction_set.register_name(number),
            GcLocation::Frame(offset) => frame_slot(method, offset),
        };
        format!(
            "{place:<12} {}{}",
            if root.interior { "byref" } else { "ref" },
            if root.pinned { ", pinned" } else { "" }
        )
    };
    writeln!(out, "\n; GC table, interruptible in {}", spans(&method.gc.interruptible))?;
    method.gc.untracked.iter().try_for_each(|&root| writeln!(out, ";   {} throughout", describe(root)))?;
    method.gc.tracked.iter().try_for_each(|it| writeln!(out, ";   {} in {}", describe(it.root), spans(&it.live)))
}

pub fn write_data(out: &mut Formatter<'_>, data: &[u8]) -> fmt::Result {
    for (row, bytes) in data.chunks(16).enumerate() {
        let word = |word: &[u8]| word.iter().rev().map(|byte| format!("{byte:02X}")).collect::<String>() + "h";
        let words: Vec<_> = bytes.chunks(4).map(word).collect();
        let gap = if row == 0 { "\n" } else { "" };
        writeln!(out, "{gap}RWD{:<4} dd {}", format!("{:02}", row * 16), words.join(", "))?;
    }
    Ok(())
}
