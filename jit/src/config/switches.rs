//! The switches: one table of their names, values, defaults and help.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use eh::EhMode;

use super::{Backend, Config, ConfigError, MethodSelection, Tier};
use crate::pattern::Patterns;

#[non_exhaustive]
pub struct Switch {
    pub name: &'static str,
    /// Empty where the switch does nothing unless it is set.
    pub default: &'static str,
    pub help: &'static str,
    values: Values,
}

enum Values {
    /// One of the words. The function gets its position.
    OneOf(fn() -> Vec<&'static str>, fn(&mut Config, usize)),
    /// A comma list of the words. The function gets the position of each.
    ListOf(fn() -> Vec<&'static str>, fn(&mut Config, usize)),
    Flag(fn(&mut Config, bool)),
    /// Text that the string describes.
    Text(&'static str, fn(&mut Config, &str)),
    File(fn(&mut Config, PathBuf)),
    /// A number of bytes within [`SIZES`].
    Size(fn(&mut Config, u64)),
}

pub(super) const DEFAULT_EH: (&str, EhMode) = ("lazy", EhMode::Lazy);
pub(super) const EH_MODES: &[(&str, EhMode)] =
    &[("off", EhMode::Off), ("proxy", EhMode::Proxy), ("interval", EhMode::Interval), DEFAULT_EH];

pub(super) const BACKENDS: &[(&str, Backend)] = &[("native", Backend::Native), ("cranelift", Backend::Cranelift)];

pub(super) const TIERS: &[(&str, Tier)] = &[("jit", Tier::Jit), ("interp", Tier::Interp), ("tiered", Tier::Tiered)];

pub(super) const SIZES: (&str, RangeInclusive<u64>) = ("sizes from 1M to 15G, such as 64M", 1 << 20..=15 << 30);

type Flag = fn(&mut Config) -> &mut bool;
const STRESS_FLAGS: &[(&str, Flag)] = &[
    ("regs", |config| &mut config.stress.regs),
    ("spill", |config| &mut config.stress.spill),
    ("verify", |config| &mut config.stress.verify),
    ("funclets", |config| &mut config.stress.funclets),
    ("gc", |config| &mut config.stress_gc),
];

const EXTRAS: &[(&str, Flag)] = &[
    ("il", |config| &mut config.extras.il),
    ("source", |config| &mut config.extras.source),
    ("bytes", |config| &mut config.extras.bytes),
    ("eh", |config| &mut config.extras.eh),
    ("unwind", |config| &mut config.extras.unwind),
    ("gc", |config| &mut config.extras.gc),
];

/// Where two switches set one thing, the later one wins.
pub const SWITCHES: &[Switch] = &[
    Switch {
        name: "THRU_BACKEND",
        default: BACKENDS[0].0,
        help: "What compiles for the embedded runtime. With `cranelift`, `THRU_EH` is `proxy` by default, or else `off`",
        values: Values::OneOf(
            || words(BACKENDS),
            |config, index| (config.backend, config.eh) = (BACKENDS[index].1, BACKENDS[index].1.default_mode()),
        ),
    },
    Switch {
        name: "DOTNET_EnableEHWriteThru",
        default: "1",
        help: "`0` means `THRU_EH=off`. `THRU_EH` wins where both are set",
        values: Values::Flag(|config, on| config.eh = if on { config.backend.default_mode() } else { EhMode::Off }),
    },
    Switch {
        name: "THRU_EH",
        default: DEFAULT_EH.0,
        help: "Where a local lives when a handler can read it",
        values: Values::OneOf(|| words(EH_MODES), |config, index| config.eh = EH_MODES[index].1),
    },
    Switch {
        name: "THRU_METHODS",
        default: "auto",
        help: "Which methods the plug-in takes. `auto` is those that it expects to speed up, and `eh` all with a handler. Under `THRU_TIER=tiered`, patterns name the methods to compile, and all others are interpreted",
        values: Values::Text("`auto`, `eh`, `all`, or patterns", |config, text| {
            config.methods = method_selection(text)
        }),
    },
    Switch {
        name: "THRU_TIER",
        default: TIERS[0].0,
        help: "Whether the embedded runtime compiles each method, interprets it, or interprets it until it is hot",
        values: Values::OneOf(|| words(TIERS), |config, index| config.tier = TIERS[index].1),
    },
    Switch {
        name: "THRU_HEAP_LIMIT",
        default: "2G",
        help: "The size of the embedded runtime's heap, past which an allocation throws `OutOfMemoryException`",
        values: Values::Size(|config, bytes| config.heap_limit = bytes),
    },
    Switch {
        name: "THRU_STATS",
        default: "0",
        help: "Prints the embedded runtime's statistics to stderr on exit",
        values: Values::Flag(|config, on| config.stats = on),
    },
    Switch {
        name: "THRU_STRESS",
        default: "",
        help: "`regs` allocates from few registers, `spill` gives each up early, `verify` runs every checker after each phase, and `funclets` clones no finally. With `gc` the embedded runtime collects at each allocation and verifies the heap",
        values: Values::ListOf(|| words(STRESS_FLAGS), |config, index| *STRESS_FLAGS[index].1(config) = true),
    },
    Switch {
        name: "THRU_LOG",
        default: "",
        help: "Appends one JSON line for each selected method, as it finishes",
        values: Values::File(|config, path| config.log = Some(path)),
    },
    Switch {
        name: "THRU_PANIC",
        default: "",
        help: "Makes the compiler panic on these methods, to show that the program survives a compiler bug",
        values: Values::Text("patterns", |config, text| config.panic = Patterns::parse(text)),
    },
    Switch {
        name: "DOTNET_JitDisasm",
        default: "",
        help: "Prints a listing of these methods",
        values: Values::Text("patterns", |config, text| config.disasm = Patterns::parse(text)),
    },
    Switch {
        name: "DOTNET_JitDisasmSummary",
        default: "0",
        help: "Prints one line for each compiled method",
        values: Values::Flag(|config, on| config.disasm_summary = on),
    },
    Switch {
        name: "DOTNET_JitDisasmDiffable",
        default: "0",
        help: "Leaves addresses out of listings, so that they are the same from run to run",
        values: Values::Flag(|config, on| config.disasm_diffable = on),
    },
    Switch {
        name: "DOTNET_JitDisasmWithCodeBytes",
        default: "0",
        help: "The same as `bytes` in `THRU_SHOW`",
        values: Values::Flag(|config, on| config.extras.bytes = on),
    },
    Switch {
        name: "THRU_SHOW",
        default: "",
        help: "Adds to listings the IL, the source lines, the bytes, and the EH, unwind and GC tables",
        values: Values::ListOf(|| words(EXTRAS), |config, index| *EXTRAS[index].1(config) = true),
    },
    Switch {
        name: "DOTNET_PerfMapEnabled",
        default: "0",
        help: "With `1` or `3`, each host names its compiled methods in `/tmp/perf-PID.map`, for `perf`",
        values: Values::OneOf(|| vec!["0", "1", "2", "3"], |config, index| config.perf_map = index % 2 == 1),
    },
    Switch {
        name: "DOTNET_JitDump",
        default: "",
        help: "Prints for these methods the IR after each phase, the intervals, each allocation decision and the phase times",
        values: Values::Text("patterns", |config, text| config.dump = Patterns::parse(text)),
    },
    Switch {
        name: "DOTNET_JitStdOutFile",
        default: "",
        help: "Appends listings, summaries and dumps to this file in place of stdout",
        values: Values::File(|config, path| config.stdout_file = Some(path)),
    },
];

pub(super) fn words<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(word, _)| *word).collect()
}

pub(super) fn switch_names() -> String {
    SWITCHES.iter().map(|switch| switch.name).collect::<Vec<_>>().join(", ")
}

fn method_selection(text: &str) -> MethodSelection {
    match text.to_ascii_lowercase().as_str() {
        "auto" => MethodSelection::Auto,
        "eh" => MethodSelection::Eh,
        "all" => MethodSelection::All,
        _ => MethodSelection::Patterns(Patterns::parse(text)),
    }
}

/// A whole number of bytes, or of the binary unit `K`, `M` or `G`.
fn size(text: &str) -> Option<u64> {
    let text = text.to_ascii_uppercase();
    let units = [("K", 1 << 10), ("M", 1 << 20), ("G", 1 << 30), ("", 1)];
    let (count, unit) = units.into_iter().find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)))?;
    count.parse::<u64>().ok()?.checked_mul(unit).filter(|bytes| SIZES.1.contains(bytes))
}

impl Switch {
    /// The values that the switch takes, as Markdown.
    pub fn describe_values(&self) -> String {
        let quoted = |words: Vec<&str>| words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ");
        match self.values {
            Values::OneOf(words, _) => quoted(words()),
            Values::ListOf(words, _) => format!("a comma list of {}", quoted(words())),
            Values::Flag(_) => quoted(vec!["0", "1"]),
            Values::Text(description, _) => description.to_owned(),
            Values::File(_) => "a file".to_owned(),
            Values::Size(_) => SIZES.0.to_owned(),
        }
    }

    /// An empty value leaves the switch unset, as `NAME= command` does for a shell's user.
    pub(super) fn apply(&self, config: &mut Config, value: &OsStr) -> Result<(), ConfigError> {
        let text = value.to_string_lossy();
        let text = text.trim();
        match self.values {
            _ if text.is_empty() => {}
            Values::OneOf(words, set) => set(config, self.position(&words(), text)?),
            Values::ListOf(words, set) => {
                for word in text.split(',').map(str::trim).filter(|word| !word.is_empty()) {
                    set(config, self.position(&words(), word)?);
                }
            }
            Values::Flag(set) => set(config, self.position(&["0", "1"], text)? == 1),
            Values::Text(_, set) => set(config, text),
            Values::File(set) => set(config, value.into()),
            Values::Size(set) => set(config, size(text).ok_or_else(|| self.unknown(text, SIZES.0.to_owned()))?),
        }
        Ok(())
    }

    fn position(&self, words: &[&str], value: &str) -> Result<usize, ConfigError> {
        let position = words.iter().position(|word| word.eq_ignore_ascii_case(value));
        position.ok_or_else(|| self.unknown(value, words.join(", ")))
    }

    fn unknown(&self, value: &str, valid: String) -> ConfigError {
        ConfigError::UnknownValue { switch: self.name, value: value.to_owned(), valid }
    }
}
