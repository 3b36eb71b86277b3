//! What the switches ask for.

mod switches;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::PathBuf;

use eh::EhMode;

use self::switches::{BACKENDS, DEFAULT_EH, EH_MODES, TIERS, switch_names, words};
pub use self::switches::{SWITCHES, Switch};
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
