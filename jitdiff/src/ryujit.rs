//! Measures RyuJIT's code as ours is measured. Its listing has the bytes, but neither loops nor funclets, so those are
//! found from its labels.

use std::collections::HashMap;
use std::fmt::{self, Write};

use disasm::{Framed, Listing, Metrics, Refusal, printable};
use ir::{Block, Dominators, FlowGraph, Function, Loops, Region, Terminator, Type};
use jit::output::{BlockNote, CompiledMethod, Funclet, FuncletKind};

use crate::Found;

const LABEL: &str = "G_M000_IG";
const DATA_LABEL: &str = "RWD";
const INDENT: &str = "       ";
const FRAME_REGISTER: u8 = 5;
/// What its stubs call.
const THROWERS: &[&str] = &["RNGCHKFAIL", "OVERFLOW", "THROWDIVZERO", "THROWNULLREF"];

/// The instructions under one label, or the lines of one piece of data.
#[derive(Default)]
struct Group<'a> {
    label: &'a str,
    bytes: Vec<u8>,
    lines: Vec<&'a str>,
}

impl Group<'_> {
    fn is_code(&self) -> bool {
        self.label.starts_with(LABEL)
    }

    fn falls_through(&self) -> bool {
        let last = self.lines.iter().rfind(|line| !line.starts_with("align"));
        self.is_code()
            && !last.is_some_and(|line| ["ret", "jmp", "tail.jmp", "rex.jmp", "int3"].contains(&mnemonic(line)))
    }

    /// The labels that it jumps to or takes the address of. A call names a finally, which is a funclet.
    fn mentions(&self) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().filter(|line| mnemonic(line) != "call");
        let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_'));
        words.filter(|word| word.starts_with(LABEL) || word.starts_with(DATA_LABEL))
    }

    fn is_stub(&self) -> bool {
        let calls_thrower = |line: &str| THROWERS.iter().any(|name| line.ends_with(&format!("CORINFO_HELP_{name}")));
        self.lines.first().is_some_and(|first| calls_thrower(first))
    }
}

fn mnemonic(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or_default()
}

/// Turns what RyuJIT printed into a diffable listing and its metrics.
pub fn measure(mut found: Found) -> Found {
    if let Ok([only]) = found.record.outcome.as_deref_mut() {
        match convert(&found.record.method, &only.listing) {
            Some(converted) => (only.listing, only.metrics) = converted,
            None => found.record.outcome = Err(Refusal::new("RyuJIT printed no listing with the bytes of its code")),
        }
    }
    found
}

fn convert(name: &str, printed: &str) -> Option<(String, Metrics)> {
    let groups = parse(printed);
    let code = &groups[..groups.partition_point(Group::is_code)];
    let (depths, first_funclet) = analyse(&groups);

    let mut method = CompiledMethod::default();
    method.frame.register = printed.contains("\n; rbp based frame").then_some(FRAME_REGISTER);
    for (index, group) in code.iter().enumerate() {
        let start = method.code.len() as u32;
        method.code.extend(&group.bytes);
        let note =
            BlockNote { code: start..method.code.len() as u32, loop_depth: depths[index], is_stub: group.is_stub() };
        method.annotations.blocks.push(note);
        if Some(index) == first_funclet {
            method.funclets.push(Funclet::new(FuncletKind::Catch, start..u32::MAX, Vec::new()));
        }
    }
    let stated = printed.lines().find_map(|line| line.strip_prefix(Listing::LAST_LINE))?;
    if stated.trim().parse() != Ok(method.code.len()) {
        return None;
    }

    let body = fmt::from_fn(|out| {
        writeln!(out, "; Emitting code for X64 by RyuJIT")?;
        for (index, group) in groups.iter().enumerate() {
            let marker = if Some(index) == first_funclet { "; ---- funclets\n" } else { "" };
            let facts = match depths[index] {
                _ if group.is_stub() => "  ;; cold stub".to_owned(),
                0 => String::new(),
                depth => format!("  ;; loop depth {depth}"),
            };
            writeln!(out, "\n{marker}{}:{facts}", group.label)?;
            group.lines.iter().try_for_each(|line| {
                writeln!(out, "{INDENT}{}", without_addresses(&printable(&line.replace('\t', " "))))
            })?;
        }
        Ok(())
    });
    let metrics = Metrics::of(&method);
    Some((Framed { name, metrics: &metrics, prolog_size: code.first()?.bytes.len() as u32, body }.to_string(), metrics))
}

fn parse(printed: &str) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    for line in printed.lines() {
        let (head, rest) = line.split_once([' ', ':', '\t']).unwrap_or((line, ""));
        if head.starts_with(LABEL) {
            groups.push(Group { label: head, ..Group::default() });
        } else if head.starts_with(DATA_LABEL) {
            groups.push(Group { label: head, lines: vec![rest.trim()], ..Group::default() });
        } else if let Some((group, line)) = groups.last_mut().zip(line.strip_prefix(INDENT)) {
            let (digits, text) =
                line.split_at(line.find(|letter| !matches!(letter, '0'..='9' | 'A'..='F')).unwrap_or(0));
            let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
            group.bytes.extend((0..digits.len()).step_by(2).filter_map(byte));
            group.lines.extend((!digits.is_empty() || !group.is_code()).then_some(text.trim()));
        }
    }
    groups
}

/// The loop depth of each group, and the first that only the runtime or a call can lead to.
fn analyse(groups: &[Group]) -> (Vec<u32>, Option<usize>) {
    let mut function = Function::new(ir::Signature::default());
    let blocks: Vec<Block> = groups.iter().map(|_| function.add_block(Region::ROOT)).collect();
    let by_label: HashMap<&str, usize> = groups.iter().enumerate().map(|(index, group)| (group.label, index)).collect();
    let mut is_reached = vec![false; groups.len()];
    let value = function.add_temporary(Type::I32);
    for (index, group) in groups.iter().enumerate() {
        let next = groups.get(index + 1).filter(|next| next.is_code() && group.falls_through()).map(|_| index + 1);
        // Beside its jump table, a switch takes the address of the method's first block.
        let is_switch = group.lines.last().is_some_and(|last| mnemonic(last) == "jmp" && !last.contains(LABEL));
        let mentioned = group.mentions().filter(|label| !is_switch || label.starts_with(DATA_LABEL));
        let targets: Vec<usize> = mentioned.filter_map(|label| by_label.get(label).copied()).chain(next).collect();
        targets.iter().for_each(|&target| is_reached[target] = true);
        if let Some((&default, cases)) = targets.split_last() {
            let cases = cases.iter().map(|&case| blocks[case]).collect();
            function.blocks[blocks[index]].terminator = Terminator::Switch { value, cases, default: blocks[default] };
        }
    }
    let is_entry = |&index: &usize| {
        !is_reached[index]
            && groups[index].is_code()
            && groups[index].lines.iter().any(|line| mnemonic(line) != "align")
    };
    let first_funclet = (1..groups.len()).find(is_entry);
    if let Some(&first) = blocks.first() {
        function.blocks[Block::ENTRY].terminator = Terminator::Jump(first);
    }
    let graph = FlowGraph::new(&function);
    let loops = Loops::new(&graph, &Dominators::new(&graph));
    (blocks.iter().map(|&block| loops.depth(block)).collect(), first_funclet)
}

/// RyuJIT prints no bytes in a diffable listing, so its addresses are hidden here. Each has twelve digits.
fn without_addresses(line: &str) -> String {
    let mut parts = line.split("0x");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.bytes().take_while(u8::is_ascii_hexdigit).count();
        _ = if digits == 12 { write!(text, "0xD1FFAB1E{}", &part[digits..]) } else { write!(text, "0x{part}") };
    }
    text
}
