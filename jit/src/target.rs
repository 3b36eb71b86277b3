//! All that the phases before the back end know of an instruction set.

use ir::Function;
use target_lexicon::Architecture;

use crate::abi::{Aapcs64, Convention, SysV};
use crate::host::Helpers;
use crate::output::CompiledMethod;
use crate::{CpuFeatures, Decline, Options, x64};

pub(crate) struct Target {
    pub convention: &'static dyn Convention,
    /// From placed SSA form to code.
    pub generate: fn(&mut Function, Helpers, &Options) -> Result<CompiledMethod, Decline>,
    /// Its namespace within `System.Runtime.Intrinsics`.
    pub intrinsics: &'static str,
    /// Even a plain load keeps later accesses behind it.
    pub loads_acquire: bool,
    /// Whether it has `popcnt`, `clz` and `ctz`.
    pub counts_bits: fn(CpuFeatures) -> bool,
}

static X86_64: Target = Target {
    convention: &SysV,
    generate: x64::generate,
    intrinsics: "X86",
    loads_acquire: true,
    counts_bits: |cpu| cpu.x86_64_v3,
};

static AARCH64: Target = Target {
    convention: &Aapcs64,
    generate: |_, _, _| Err(Decline::unsupported("code for AArch64")),
    intrinsics: "Arm",
    loads_acquire: false,
    counts_bits: |_| true,
};

impl Target {
    pub fn require(options: &Options) -> Result<&'static Self, Decline> {
        match options.architecture {
            Architecture::X86_64 => Ok(&X86_64),
            Architecture::Aarch64(target_lexicon::Aarch64Architecture::Aarch64) => Ok(&AARCH64),
            other => Err(Decline::unsupported(format!("the target {other}"))),
        }
    }

    /// For a compilation that has got past [`Self::require`].
    pub fn of(options: &Options) -> &'static Self {
        Self::require(options).expect("a compilation starts by checking its target")
    }
}
