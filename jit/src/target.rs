//! All that the phases before the back end know of an instruction set.

use ir::Function;
use target_lexicon::Architecture;

use crate::a64::A64;
use crate::abi::{Aapcs64, Convention, SysV};
use crate::dump::Dump;
use crate::host::Helpers;
use crate::output::CompiledMethod;
use crate::x64::X64;
use crate::{CpuFeatures, Decline, Options, backend};

pub(crate) struct Target {
    pub convention: &'static dyn Convention,
    /// From placed SSA form to code.
    pub generate: fn(&mut Function, Helpers, &Options, &mut Dump) -> Result<CompiledMethod, Decline>,
    /// Its namespace within `System.Runtime.Intrinsics`.
    pub intrinsics: &'static str,
    /// Even a plain load keeps later accesses behind it.
    pub loads_acquire: bool,
    /// Whether it has `popcnt`, `clz` and `ctz`.
    pub counts_bits: fn(CpuFeatures) -> bool,
}

static X86_64: Target = Target {
    convention: &SysV,
    generate: backend::generate::<X64>,
    intrinsics: "X86",
    loads_acquire: true,
    counts_bits: |cpu| cpu.x86_64_v3,
};

static AARCH64: Target = Target {
    convention: &Aapcs64,
    generate: backend::generate::<A64>,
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
