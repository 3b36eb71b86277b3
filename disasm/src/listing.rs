//! A method as text, laid out like RyuJIT's listings so that `jit-analyze` reads it.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use jit::Extras;
use jit::output::{CompiledMethod, Relocation, RelocationTarget, Transfer};

use crate::decoded::{Decoded, Instruction, Names, decode};
use crate::locals::FrameMap;
use crate::origins::Origins;
use crate::regions::{Region, RegionKind};
use crate::{Metrics, Source, printable, tables};

const TIER: &str = " (FullOpts)";

/// The listing of a method that was compiled with annotations.
pub struct Listing<'a> {
    name: &'a str,
    method: &'a CompiledMethod,
    diffable: bool,
    extras: Extras,
    source: Source,
}

impl<'a> Listing<'a> {
    /// How a listing starts, ours or RyuJIT's.
    pub const FIRST_LINE: &'static str = "; Assembly listing for method ";
    /// How the line that ends its code starts.
    pub const LAST_LINE: &'static str = "; Total bytes of code ";

    /// A `diffable` one leaves out addresses and offsets.
    pub fn new(name: &'a str, method: &'a CompiledMethod, diffable: bool) -> Self {
        Self { name, method, diffable, extras: Extras::default(), source: Source::default() }
    }

    pub(crate) fn showing(self, extras: Extras, source: Source) -> Self {
        Self { extras, source, ..self }
    }

    /// The method that a line starts the listing of, if it does.
    pub fn name_in(line: &str) -> Option<&str> {
        line.strip_prefix(Self::FIRST_LINE)?.strip_suffix(TIER)
    }
}

/// Any compiler's code between the two lines that `jit-analyze` reads.
pub struct Framed<'a, Body> {
    pub name: &'a str,
    pub metrics: &'a Metrics,
    pub prolog_size: u32,
    pub body: Body,
}

impl<Body: fmt::Display> fmt::Display for Framed<'_, Body> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = printable(self.name);
        writeln!(
            out,
            "{}{name}{TIER}\n{}\n{}{bytes}, prolog size {}, PerfScore {:.2}, \
             instruction count {}, allocated bytes for code {bytes} (MethodHash={:08x}) for method {name}{TIER}",
            Listing::FIRST_LINE,
            self.body,
            Listing::LAST_LINE,
            self.prolog_size,
            self.metrics.perf_score,
            self.metrics.instructions,
            fnv1a(self.name),
            bytes = self.metrics.code_bytes,
        )?;
        writeln!(out, "; {}\n", "=".repeat(60))
    }
}

impl fmt::Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let decoded = decode(self.method);
        let body = fmt::from_fn(|out| {
            writeln!(out, "; Emitting code for {} by ThruJIT", decoded.name)?;
            self.write_locals(out)?;
            self.write_code(out, &decoded)?;
            tables::write_data(out, &self.method.data)?;
            let Extras { eh, unwind, gc, .. } = self.extras;
            let tables = [tables::write_eh, tables::write_unwind, tables::write_gc].into_iter().zip([eh, unwind, gc]);
            tables.filter(|(_, is_wanted)| *is_wanted).try_for_each(|(write, _)| write(out, self.method))
        });
        let prolog_size = self.method.funclets.first().map_or(0, |main| main.prolog_size);
        let metrics = &Metrics::of_decoded(self.method, &decoded.instructions);
        Framed { name: self.name, metrics, prolog_size, body }.fmt(out)
    }
}

impl Listing<'_> {
    fn write_locals(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let locals = &self.method.annotations.locals;
        if !locals.is_empty() {
            writeln!(out, "; Final local variable assignments")?;
        }
        let label = |id: &str| self.source.name_of(id).map_or_else(|| id.to_owned(), |name| format!("{id} {name}"));
        let labels: Vec<String> = locals.iter().map(|local| label(&local.name)).collect();
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).clamp(10, 28);
        for (local, label) in locals.iter().zip(labels) {
            let slot = local.frame.as_ref().map(|bytes| tables::frame_slot(self.method, bytes.start));
            let (slot, placement) = (slot.unwrap_or_default(), local.placement.describe());
            writeln!(out, ";  {label:<width$} {:<7} {slot:<12} {placement}", local.type_name)?;
        }
        Ok(())
    }

    fn write_code(&self, out: &mut Formatter<'_>, Decoded { instructions, print, .. }: &Decoded) -> fmt::Result {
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
        let frame = FrameMap::new(self.method);
        let mut origins = Origins::new(self.method, &self.source, self.extras);

        for (index, instruction) in instructions.iter().enumerate() {
            let start = instruction.start;
            if let Some(label) = labels.get(&start) {
                writeln!(out)?;
                write_markers(out, markers.get(&start))?;
                self.write_label(out, label, start)?;
            }
            origins.write(out, start)?;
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
            let [first, second] = instruction.stack_accesses.map(|access| self.local_name(frame.owners(&access?)));
            let (first, second) = (first.as_deref(), second.as_deref());
            let comments = [transfer, first, second.filter(|_| second != first), symbol.map(AsRef::as_ref)];
            let bytes = if self.extras.bytes { self.bytes(instruction, hide_absolute) } else { String::new() };
            match comments.into_iter().flatten().collect::<Vec<_>>().join(" ").as_str() {
                "" => writeln!(out, "       {bytes}{text}")?,
                comment => writeln!(out, "       {bytes}{text:<42} ; {comment}")?,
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
    fn local_name(&self, owners: &[usize]) -> Option<String> {
        let &[only] = owners else { return None };
        let id = &self.method.annotations.locals[only].name;
        Some(self.source.name_of(id).unwrap_or_else(|| id.clone()))
    }

    fn bytes(&self, instruction: &Instruction, is_hidden: bool) -> String {
        let bytes = self.method.code[instruction.start as usize..instruction.end as usize].iter();
        let digits: String =
            bytes.map(|byte| if is_hidden { "??".to_owned() } else { format!("{byte:02X}") }).collect();
        format!("{digits:<20} ")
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
    let regions = Region::of_handlers(method);
    let (trys, funclets) = regions.split_at(regions.partition_point(|region| region.kind == RegionKind::Try));
    let ends = trys.iter().map(|region| (region.code.end, format!("end of {}", region.name)));
    let starts = funclets.iter().chain(trys.iter().rev()).map(|region| (region.code.start, region.name.clone()));
    let mut markers: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    ends.chain(starts).for_each(|(offset, text)| markers.entry(offset).or_default().push(text));
    markers
}

fn write_markers(out: &mut Formatter<'_>, markers: Option<&Vec<String>>) -> fmt::Result {
    markers.into_iter().flatten().try_for_each(|marker| writeln!(out, "; ---- {marker}"))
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
