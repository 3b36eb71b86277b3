//! A method as text, laid out like RyuJIT's listings so that `jit-analyze` reads it.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use jit::output::{ClauseKind, CompiledMethod, FuncletKind, Relocation, RelocationTarget, Transfer};

use crate::decoded::{Decoded, Instruction, Names, decode};
use crate::{Metrics, printable};

/// The listing of a method that was compiled with annotations.
pub struct Listing<'a> {
    pub name: &'a str,
    pub method: &'a CompiledMethod,
    /// Leave out addresses and offsets.
    pub diffable: bool,
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = printable(self.name);
        let mut decoded = decode(self.method);
        let metrics = Metrics::of_decoded(self.method, &decoded.instructions);

        writeln!(out, "; Assembly listing for method {name} (FullOpts)")?;
        writeln!(out, "; Emitting code for {} by ThruJIT", decoded.name)?;
        write_locals(out, self.method, decoded.frame_register)?;
        self.write_code(out, &mut decoded)?;
        write_data(out, &self.method.data)?;
        writeln!(
            out,
            "\n; Total bytes of code {bytes}, prolog size {}, PerfScore {:.2}, instruction count {}, \
             allocated bytes for code {bytes} (MethodHash={:08x}) for method {name} (FullOpts)",
            self.method.funclets.first().map_or(0, |main| main.prolog_size),
            metrics.weighted_instructions,
            metrics.instructions,
            fnv1a(self.name),
            bytes = metrics.code_bytes,
        )?;
        writeln!(out, "; {}\n", "=".repeat(60))
    }
}

impl Listing<'_> {
    fn write_code(&self, out: &mut Formatter<'_>, Decoded { instructions, print, .. }: &mut Decoded) -> fmt::Result {
        let notes = &self.method.annotations;
        let mut symbols: BTreeMap<_, _> = notes.symbols.iter().map(|(at, name)| (*at, printable(name))).collect();
        for pair in self.method.relocations.windows(2) {
            if let [Relocation::Page21 { at: page, .. }, Relocation::PageOffset12 { at, .. }] = *pair {
                symbols.extend(symbols.get(&page).cloned().map(|name| (at, name)));
            }
        }
        let transfers: BTreeMap<_, _> = notes.transfers.iter().copied().collect();
        let relocations = Relocations::of(self.method);
        let markers = markers(self.method);
        let labels = labels(self.method, instructions, &relocations, &markers);

        for (index, instruction) in instructions.iter().enumerate() {
            let start = instruction.start;
            if let Some(label) = labels.get(&start) {
                writeln!(out)?;
                write_markers(out, markers.get(&start))?;
                self.write_label(out, label, start)?;
            }
            let mut symbol = symbols.get(&start).filter(|name| !name.is_empty());
            let hide_absolute = self.diffable && symbols.contains_key(&start) && instruction.relative_target.is_none();
            let target = match relocations.within(instruction) {
                Some(RelocationTarget::Data(offset)) => Some(format!("reloc @RWD{offset:02}")),
                Some(RelocationTarget::Code(address) | RelocationTarget::Near(address)) => Some(match symbol.take() {
                    Some(name) => name.to_string(),
                    None if self.diffable => "reloc".to_owned(),
                    None => format!("reloc {address:#X}"),
                }),
                None => instruction.relative_target.and_then(|target| labels.get(&target).cloned()),
            };
            let text = print(index, &Names { target: target.as_deref(), hide_absolute });

            let transfer = transfers.get(&start).map(|&transfer| describe_transfer(transfer));
            let [first, second] = instruction.stack_accesses.map(|access| self.local_at(access?.frame_offset?));
            let comments = [transfer, first, second.filter(|_| second != first), symbol.map(AsRef::as_ref)];
            match comments.into_iter().flatten().collect::<Vec<_>>().join(" ").as_str() {
                "" => writeln!(out, "       {text}")?,
                comment => writeln!(out, "       {text:<42} ; {comment}")?,
            }
        }
        write_markers(out, markers.get(&(self.method.code.len() as u32)))
    }

    fn write_label(&self, out: &mut Formatter<'_>, label: &str, offset: u32) -> fmt::Result {
        let blocks = &self.method.annotations.blocks;
        let block = blocks.get(blocks.partition_point(|block| block.code.end <= offset));
        let facts = [
            (!self.diffable).then(|| format!("offset={offset:#06X}")),
            block.filter(|block| block.loop_depth > 0).map(|block| format!("loop depth {}", block.loop_depth)),
            block.filter(|block| block.is_stub).map(|_| "cold stub".to_owned()),
        ];
        match facts.into_iter().flatten().collect::<Vec<_>>().join(", ").as_str() {
            "" => writeln!(out, "{label}:"),
            facts => writeln!(out, "{label}:  ;; {facts}"),
        }
    }

    /// Unless its slot is shared.
    fn local_at(&self, offset: i32) -> Option<&str> {
        let locals = self.method.annotations.locals.iter();
        let mut owners = locals.filter(|local| local.frame.as_ref().is_some_and(|bytes| bytes.contains(&offset)));
        owners.next().filter(|_| owners.next().is_none()).map(|local| local.name.as_str())
    }
}

struct Relocations(BTreeMap<u32, RelocationTarget>);

impl Relocations {
    fn of(method: &CompiledMethod) -> Self {
        let entry = |relocation: &Relocation| match *relocation {
            Relocation::Relative32 { at, target, .. }
            | Relocation::Branch26 { at, target }
            | Relocation::Page21 { at, target }
            | Relocation::PageOffset12 { at, target, .. } => Some((at, target)),
            _ => None,
        };
        Self(method.relocations.iter().filter_map(entry).collect())
    }

    fn within(&self, instruction: &Instruction) -> Option<RelocationTarget> {
        self.0.range(instruction.start..instruction.end).next().map(|(_, &target)| target)
    }
}

fn labels(
    method: &CompiledMethod,
    instructions: &[Instruction],
    relocations: &Relocations,
    markers: &BTreeMap<u32, Vec<String>>,
) -> BTreeMap<u32, String> {
    let local = instructions.iter().filter(|instruction| relocations.within(instruction).is_none());
    let mut offsets: Vec<u32> = local.filter_map(|instruction| instruction.relative_target).collect();
    offsets.extend(method.annotations.blocks.iter().map(|block| block.code.start).chain(markers.keys().copied()));
    offsets.push(0);
    offsets.sort_unstable();
    offsets.dedup();
    offsets.into_iter().zip(1..).map(|(offset, number)| (offset, format!("G_M000_IG{number:02}"))).collect()
}

/// The comments that stand before each offset: the trys that end, the funclet that begins, and the trys that begin.
fn markers(method: &CompiledMethod) -> BTreeMap<u32, Vec<String>> {
    let mut trys = Vec::new();
    let mut owners: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for clause in &method.clauses {
        if !clause.same_try {
            trys.push(&clause.protected);
        }
        let filter = if let ClauseKind::Filter { start } = clause.kind { Some(start) } else { None };
        for start in filter.into_iter().chain([clause.handler.start]) {
            owners.entry(start).or_default().push(format!("#{}", trys.len()));
        }
    }

    let mut markers: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    let mut mark = |offset, text| markers.entry(offset).or_default().push(text);
    for (index, range) in trys.iter().enumerate() {
        mark(range.end, format!("end of try #{}", index + 1));
    }
    for funclet in &method.funclets {
        let kind = match funclet.kind {
            FuncletKind::Main => continue,
            FuncletKind::Catch => "catch",
            FuncletKind::Filter => "filter",
            FuncletKind::Finally => "finally",
            FuncletKind::Fault => "fault",
        };
        let owner = owners.get(&funclet.code.start).map(|trys| format!(" of try {}", trys.join(", ")));
        mark(funclet.code.start, format!("{kind} funclet{}", owner.unwrap_or_default()));
    }
    for (index, range) in trys.iter().enumerate().rev() {
        mark(range.start, format!("try #{}", index + 1));
    }
    markers
}

fn write_markers(out: &mut Formatter<'_>, markers: Option<&Vec<String>>) -> fmt::Result {
    markers.into_iter().flatten().try_for_each(|marker| writeln!(out, "; ---- {marker}"))
}

fn write_locals(out: &mut Formatter<'_>, method: &CompiledMethod, frame_register: &str) -> fmt::Result {
    if !method.annotations.locals.is_empty() {
        writeln!(out, "; Final local variable assignments")?;
    }
    for local in &method.annotations.locals {
        let slot = local.frame.as_ref().filter(|_| method.frame.register.is_some()).map(|bytes| {
            let sign = if bytes.start < 0 { '-' } else { '+' };
            format!("[{frame_register}{sign}{:#04X}]", bytes.start.unsigned_abs())
        });
        let (slot, placement) = (slot.unwrap_or_default(), local.placement.describe());
        writeln!(out, ";  {:<10} {:<7} {slot:<12} {placement}", printable(&local.name), local.type_name)?;
    }
    Ok(())
}

fn write_data(out: &mut Formatter<'_>, data: &[u8]) -> fmt::Result {
    for (row, bytes) in data.chunks(16).enumerate() {
        let word = |word: &[u8]| word.iter().rev().map(|byte| format!("{byte:02X}")).collect::<String>() + "h";
        let words: Vec<_> = bytes.chunks(4).map(word).collect();
        writeln!(
            out,
            "{}RWD{:<4} dd {}",
            if row == 0 { "\n" } else { "" },
            format!("{:02}", row * 16),
            words.join(", ")
        )?;
    }
    Ok(())
}

fn describe_transfer(transfer: Transfer) -> &'static str {
    match transfer {
        Transfer::WriteThrough => "write-through",
        Transfer::HomeReload => "home reload",
        Transfer::Spill => "spill",
        Transfer::Reload => "reload",
        _ => "transfer",
    }
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
