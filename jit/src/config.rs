//! The switches: one table of their names, values, defaults and help.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use eh::EhMode;

use crate::pattern::Patterns;
use crate::{Options, Stress};

/// Which methods a host hands to the compiler.
#[derive(Clone, Debug)]
pub enum MethodSelection {
    /// Those that it is expected to make faster.
    Auto,
    /// Those with a handler.
    Eh,
    All,
    Patterns(Patterns),
}

/// How the embedded runtime runs methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Jit,
    Interp,
    /// It interprets a method until that gets hot.
    Tiered,
}

/// What makes machine code of the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Native,
    Cranelift,
}

impl Backend {
    /// Its value of `THRU_BACKEND`.
    pub fn name(self) -> &'static str {
        BACKENDS[self as usize].0
    }

    /// The values of `THRU_EH` that it has. The last is its default.
    pub fn eh_modes(self) -> Vec<&'static str> {
        words(self.modes())
    }

    fn modes(self) -> &'static [(&'static str, EhMode)] {
        if self == Self::Cranelift { &EH_MODES[..2] } else { EH_MODES }
    }

    fn default_mode(self) -> EhMode {
        self.modes().last().expect("each has a mode").1
    }
}

/// What a listing shows beside the locals and the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    pub il: bool,
    pub source: bool,
    pub bytes: bool,
    pub eh: bool,
    pub unwind: bool,
    pub gc: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    pub backend: Backend,
    pub eh: EhMode,
    pub methods: MethodSelection,
    pub tier: Tier,
    pub stress: Stress,
    /// Collect at each allocation, and verify the heap.
    pub stress_gc: bool,
    /// In bytes.
    pub heap_limit: u64,
    pub stats: bool,
    pub log: Option<PathBuf>,
    /// The methods whose compilation is made to panic.
    pub panic: Patterns,
    /// The methods to print a listing of.
    pub disasm: Patterns,
    pub disasm_summary: bool,
    pub disasm_diffable: bool,
    pub extras: Extras,
    /// Name each compiled method in the file that `perf` reads.
    pub perf_map: bool,
    /// The methods to print the IR of, after each phase.
    pub dump: Patterns,
    /// Where listings and dumps go, if not to stdout.
    pub stdout_file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    #[error("{0:?} is not of the form KEY=VALUE")]
    NotAPair(String),
    #[error("there is no switch {0:?}; the switches are {names}", names = switch_names())]
    UnknownSwitch(String),
    #[error("{switch} has no value {value:?}; its values are {valid}")]
    UnknownValue { switch: &'static str, value: String, valid: String },
    #[error("THRU_BACKEND={} has only the modes {} of THRU_EH", .0.name(), .0.eh_modes().join(" and "))]
    ModeOfOtherBackend(Backend),
    #[error("THRU_BACKEND={} is only for `thru run --host embedded`", .0.name())]
    BackendOfOtherHost(Backend),
}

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

const DEFAULT_EH: (&str, EhMode) = ("lazy", EhMode::Lazy);
const EH_MODES: &[(&str, EhMode)] =
    &[("off", EhMode::Off), ("proxy", EhMode::Proxy), ("interval", EhMode::Interval), DEFAULT_EH];

const BACKENDS: &[(&str, Backend)] = &[("native", Backend::Native), ("cranelift", Backend::Cranelift)];

const TIERS: &[(&str, Tier)] = &[("jit", Tier::Jit), ("interp", Tier::Interp), ("tiered", Tier::Tiered)];

const SIZES: (&str, RangeInclusive<u64>) = ("sizes from 1M to 15G, such as 64M", 1 << 20..=15 << 30);

type Flag = fn(&mut Config) -> &mut bool;
const STRESS_FLAGS: &[(&str, Flag)] = &[
    ("regs", |config| &mut config.stress.regs),
    ("spill", |config| &mut config.stress.spill),
    ("verify", |config| &mut config.stress.verify),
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
        help: "`regs` allocates from few registers, `spill` gives each up early, and `verify` runs every checker after each phase. With `gc` the embedded runtime collects at each allocation and verifies the heap",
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

fn words<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(word, _)| *word).collect()
}

fn switch_names() -> String {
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
    fn apply(&self, config: &mut Config, value: &OsStr) -> Result<(), ConfigError> {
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

impl Default for Config {
    fn default() -> Self {
        Self {
            backend: BACKENDS[0].1,
            eh: DEFAULT_EH.1,
            methods: MethodSelection::Auto,
            tier: TIERS[0].1,
            stress: Stress::default(),
            stress_gc: false,
            heap_limit: 2 << 30,
            stats: false,
            log: None,
            panic: Patterns::default(),
            disasm: Patterns::default(),
            disasm_summary: false,
            disasm_diffable: false,
            extras: Extras::default(),
            perf_map: false,
            dump: Patterns::default(),
            stdout_file: None,
        }
    }
}

impl Config {
    pub fn from_env() -> Result<Self, ConfigError> {
        Self::from_lookup(std::env::var_os)
    }

    /// Reads `KEY=VALUE` pairs, and ignores the environment. The last pair for a key counts.
    pub fn from_pairs(pairs: &[impl AsRef<str>]) -> Result<Self, ConfigError> {
        let mut settings = Vec::new();
        for pair in pairs.iter().map(AsRef::as_ref) {
            let (key, value) = pair.split_once('=').ok_or_else(|| ConfigError::NotAPair(pair.to_owned()))?;
            let switch = SWITCHES.iter().find(|switch| switch.name.eq_ignore_ascii_case(key.trim()));
            settings.push((switch.ok_or_else(|| ConfigError::UnknownSwitch(key.to_owned()))?.name, value));
        }
        Self::from_lookup(|name| settings.iter().rfind(|(key, _)| *key == name).map(|(_, value)| value.into()))
    }

    fn from_lookup(lookup: impl Fn(&'static str) -> Option<OsString>) -> Result<Self, ConfigError> {
        let mut config = Self::default();
        for switch in SWITCHES {
            if let Some(value) = lookup(switch.name) {
                switch.apply(&mut config, &value)?;
            }
        }
        let has_mode = config.backend.modes().iter().any(|&(_, mode)| mode == config.eh);
        if has_mode { Ok(config) } else { Err(ConfigError::ModeOfOtherBackend(config.backend)) }
    }

    /// For a host that has no other back end.
    pub fn native_only(self) -> Result<Self, ConfigError> {
        if self.backend == Backend::Native { Ok(self) } else { Err(ConfigError::BackendOfOtherHost(self.backend)) }
    }

    /// What these switches ask of each compilation. The host adds the target, and turns on annotations and dumps for
    /// the methods that it lists.
    pub fn options(&self) -> Options {
        Options { eh: self.eh, stress: self.stress, ..Options::default() }
    }

    /// The values of `THRU_EH`.
    pub fn eh_modes() -> Vec<&'static str> {
        words(EH_MODES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(pairs: &[&str]) -> Config {
        Config::from_pairs(pairs).unwrap()
    }

    fn error(pair: &str) -> String {
        Config::from_pairs(&[pair]).unwrap_err().to_string()
    }

    #[test]
    fn the_table_states_the_real_defaults() {
        for switch in SWITCHES {
            let config = parse(&[&format!("{}={}", switch.name, switch.default)]);
            assert_eq!(format!("{config:?}"), format!("{:?}", Config::default()), "{}", switch.name);
        }
        assert_eq!(Config::default().eh, Options::default().eh);
    }

    #[test]
    fn case_and_spaces_do_not_matter() {
        let config = parse(&["THRU_EH= OFF ", "THRU_STRESS=Regs , verify,", "THRU_METHODS= ALL", "THRU_LOG= A b"]);
        assert_eq!(config.options().eh, EhMode::Off);
        assert_eq!(config.options().stress, Stress { regs: true, spill: false, verify: true });
        assert!(matches!(config.methods, MethodSelection::All));
        assert_eq!(config.log, Some(" A b".into()));
    }

    #[test]
    fn the_embedded_runtime_has_its_own_switches() {
        let config = parse(&["THRU_TIER=Tiered", "THRU_STRESS=gc", "THRU_HEAP_LIMIT= 64m", "THRU_STATS=1"]);
        assert_eq!((config.tier, config.heap_limit), (Tier::Tiered, 64 << 20));
        assert!(config.stress_gc && config.stats);
        assert_eq!(config.options().stress, Stress::default());
        assert_eq!(parse(&["THRU_HEAP_LIMIT=2097152"]).heap_limit, parse(&["THRU_HEAP_LIMIT=2048K"]).heap_limit);
        for bad in ["0", "64", "M", "1.5G", "-1M", "16G", "99999999999999999G", "64Q"] {
            assert!(error(&format!("THRU_HEAP_LIMIT={bad}")).ends_with(SIZES.0), "{bad}");
        }
    }

    #[test]
    fn thru_eh_wins_over_the_dotnet_switch() {
        assert_eq!(parse(&["DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Off);
        assert_eq!(parse(&["THRU_EH=interval", "DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Interval);
        assert_eq!(parse(&["THRU_EH=off", "DOTNET_EnableEHWriteThru=1"]).eh, EhMode::Off);
    }

    #[test]
    fn cranelift_has_two_modes_and_one_host() {
        const CRANELIFT: &str = "THRU_BACKEND=cranelift";
        assert_eq!(parse(&[CRANELIFT]).eh, EhMode::Proxy);
        assert_eq!(parse(&[CRANELIFT, "DOTNET_EnableEHWriteThru=1"]).eh, EhMode::Proxy);
        assert_eq!(parse(&[CRANELIFT, "DOTNET_EnableEHWriteThru=0"]).eh, EhMode::Off);
        assert_eq!(parse(&["THRU_EH=off", CRANELIFT]).eh, EhMode::Off);
        for mode in ["THRU_EH=interval", "THRU_EH=lazy"] {
            let message = Config::from_pairs(&[mode, CRANELIFT]).unwrap_err().to_string();
            assert_eq!(message, "THRU_BACKEND=cranelift has only the modes off and proxy of THRU_EH");
        }
        assert!(parse(&[CRANELIFT]).native_only().unwrap_err().to_string().contains("--host embedded"));
    }

    #[test]
    fn errors_list_what_is_valid() {
        assert!(error("THRU_EH=on").ends_with(&format!("its values are {}", Config::eh_modes().join(", "))));
        assert!(error("THRU_STRESS=regs,heat").contains("\"heat\"; its values are regs, spill, verify"));
        assert!(error("THRU_E=off").contains("THRU_EH"));
        assert!(error("off").contains("KEY=VALUE"));
    }

    #[test]
    fn the_manual_lists_the_table() {
        let row = |switch: &Switch| {
            let default = if switch.default.is_empty() { "unset".to_owned() } else { format!("`{}`", switch.default) };
            format!("| `{}` | {} | {default} | {} |\n", switch.name, switch.describe_values(), switch.help)
        };
        let header = "| Variable | Values | Default | Meaning |\n| --- | --- | --- | --- |\n";
        let table = format!("{header}{}\n", SWITCHES.iter().map(row).collect::<String>());
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/switches.md")).unwrap();
        assert!(manual.contains(&table), "docs/switches.md should hold this table:\n{table}");
    }
}
