//! What one compilation is asked to do.

use eh::EhMode;
use target_lexicon::Architecture;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    pub eh: EhMode,
    pub architecture: Architecture,
    pub cpu: CpuFeatures,
    pub stress: Stress,
    /// Decline the method unless write-through is expected to speed its loops up.
    pub only_for_gain: bool,
    /// Fill in [`crate::output::Annotations`], which only listings and metrics need.
    pub annotate: bool,
    /// With `annotate`, also fill in each local's [`crate::output::Life`].
    pub intervals: bool,
    /// Record the state after each phase, and its time, in [`crate::output::Annotations::dump`].
    pub dump: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            eh: EhMode::Lazy,
            architecture: Architecture::X86_64,
            cpu: CpuFeatures::default(),
            stress: Stress::default(),
            only_for_gain: false,
            annotate: false,
            intervals: false,
            dump: false,
        }
    }
}

/// Optional instructions that the code may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuFeatures {
    /// AVX, BMI1, BMI2, LZCNT and POPCNT.
    pub x86_64_v3: bool,
}

impl CpuFeatures {
    pub fn of_this_machine() -> Self {
        #[cfg(target_arch = "x86_64")]
        let x86_64_v3 = is_x86_feature_detected!("avx")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        #[cfg(not(target_arch = "x86_64"))]
        let x86_64_v3 = false;
        Self { x86_64_v3 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stress {
    /// Allocate from few registers.
    pub regs: bool,
    /// Give each register up as early as possible.
    pub spill: bool,
    /// Run every checker after each phase.
    pub verify: bool,
    /// Clone no finally, so that the normal path calls its funclet.
    pub funclets: bool,
}
