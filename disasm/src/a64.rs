//! Decoding AArch64. Without the feature `aarch64`, each word is shown as a number.

use jit::output::CompiledMethod;

use crate::decoded::{Decoded, HIDDEN_ADDRESS, Instruction, Names, StackAccess};

const FRAME_REGISTER: &str = "x29";
/// The mnemonic of what does not decode.
const NUMBER: &str = ".word";

struct Text {
    mnemonic: String,
    operands: String,
}

pub fn decode(method: &CompiledMethod) -> Decoded {
    let texts: Vec<Text> = method.code.chunks(4).zip((0..).step_by(4)).map(|(word, at)| Text::of(word, at)).collect();
    let describe = |(text, start): (&Text, u32)| {
        let funclet = method.funclets.get(method.funclets.partition_point(|funclet| funclet.code.end <= start));
        text.describe(start, funclet.is_some_and(|funclet| start < funclet.code.start + funclet.prolog_size))
    };
    Decoded {
        name: "ARM64",
        instructions: texts.iter().zip((0..).step_by(4)).map(describe).collect(),
        print: Box::new(move |index, names| texts[index].print(names)),
    }
}

#[cfg(feature = "aarch64")]
fn disassemble(word: &[u8], at: u32) -> Option<Text> {
    use capstone::prelude::{BuildsCapstone, Capstone, arch};

    thread_local! {
        static DECODER: Capstone =
            Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build().expect("it has been built for AArch64");
    }
    DECODER.with(|decoder| {
        let decoded = decoder.disasm_count(word, at.into(), 1).ok()?;
        let only = decoded.first()?;
        Some(Text { mnemonic: only.mnemonic()?.to_owned(), operands: only.op_str()?.to_owned() })
    })
}

#[cfg(not(feature = "aarch64"))]
fn disassemble(_: &[u8], _: u32) -> Option<Text> {
    None
}

/// As capstone prints it: `#8`, `#0x10` or `#-0x10`.
fn number(operand: &str) -> Option<i64> {
    let digits = operand.trim_start().strip_prefix('#')?;
    let (sign, digits) = digits.strip_prefix('-').map_or((1, digits), |digits| (-1, digits));
    Some(sign * i64::from_str_radix(digits.trim_start_matches("0x"), 16).ok()?)
}

impl Text {
    fn of(word: &[u8], at: u32) -> Self {
        // Capstone takes the permanently undefined words for an instruction.
        disassemble(word, at).filter(|text| text.mnemonic != "udf").unwrap_or_else(|| {
            let value = word.iter().rev().fold(0u32, |value, &byte| value << 8 | u32::from(byte));
            Self { mnemonic: NUMBER.to_owned(), operands: format!("{value:#010x}") }
        })
    }

    fn is_relative(&self) -> bool {
        matches!(self.mnemonic.split('.').next(), Some("b" | "bl" | "cbz" | "cbnz" | "tbz" | "tbnz" | "adr" | "adrp"))
    }

    /// All operands but the last, with their comma, and the last.
    fn split_last(&self) -> (&str, &str) {
        self.operands.split_at(self.operands.rfind(' ').map_or(0, |space| space + 1))
    }

    fn describe(&self, start: u32, is_in_prolog: bool) -> Instruction {
        let mut instruction = Instruction {
            start,
            end: start + 4,
            is_valid: self.mnemonic != NUMBER,
            relative_target: number(self.split_last().1).filter(|_| self.is_relative()).map(|target| target as u32),
            ..Instruction::default()
        };
        let Some((registers, address)) = self.operands.split_once(", [") else { return instruction };
        let address = address.split(']').next().unwrap_or_default();
        let (base, offset) = address.split_once(',').map_or((address, Some(0)), |(base, rest)| (base, number(rest)));
        let (loads, count) = (self.mnemonic.starts_with("ld"), registers.split(',').count());
        // The body reads from `sp` only to touch a page, or to move the arguments of a tail call.
        if base == "sp" && (is_in_prolog || loads && !["wzr", "x17"].contains(&registers)) {
            instruction.push_pops = count as u8;
        } else if base == "sp" || base == FRAME_REGISTER {
            let bytes = match registers.chars().next() {
                Some('w' | 's') => 4,
                Some('q') => 16,
                _ => 8,
            };
            for (access, index) in instruction.stack_accesses.iter_mut().zip(0..count as i32) {
                let frame_offset =
                    offset.filter(|_| base == FRAME_REGISTER).map(|offset| offset as i32 + index * bytes);
                *access = Some(StackAccess { loads, stores: !loads, frame_offset });
            }
        }
        instruction
    }

    fn print(&self, names: &Names) -> String {
        let (first, _) = self.split_last();
        let operands = match (names.target, self.operands.strip_suffix(']')) {
            (Some(target), _) if self.is_relative() => format!("{first}{target}"),
            (Some(target), Some(open)) => format!("{open}, :lo12:{target}]"),
            (Some(target), None) => format!("{first}:lo12:{target}"),
            (None, _) if names.hide_absolute && self.mnemonic.starts_with("mov") => {
                let mut operands: Vec<String> = self.operands.split(", ").map(str::to_owned).collect();
                operands.get_mut(1).into_iter().for_each(|half| *half = format!("#{HIDDEN_ADDRESS}"));
                operands.join(", ")
            }
            (None, _) => self.operands.clone(),
        };
        format!("{:<8} {operands}", self.mnemonic).trim_end().to_owned()
    }
}
