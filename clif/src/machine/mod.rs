//! The little that differs between the targets.

mod a64;
mod x64;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use jit::output::{InstructionSet, Relocation, RelocationTarget};
use jit::{Decline, DeclineKind, Options};
use target_lexicon::Architecture;

pub(crate) struct Machine {
    triple: &'static str,
    features: fn(&Options) -> &'static [&'static str],
    pub instruction_set: InstructionSet,
    /// Repeated, it is an instruction that traps.
    pub padding: u8,
    pub frame_register: u8,
    /// Where a call leaves the return address, if it does not push it.
    pub link_register: Option<u8>,
    /// The hardware number of the first float register.
    pub first_float: u8,
    /// Otherwise the return buffer takes the argument register after `this`.
    pub has_buffer_register: bool,
    /// For the call that Cranelift has marked at this offset.
    pub relocation: fn(u32, RelocationTarget) -> Relocation,
    /// Points such a call at an offset in the same code. `None` if that is out of reach.
    pub link: fn(&mut [u8], u32, u32) -> Option<()>,
    /// `None` if the words are out of reach.
    pub relay: fn(&Relay) -> Option<Vec<u8>>,
}

/// A few instructions behind a function that finish a call which Cranelift cannot make: one with hidden registers, or a
/// tail call in our convention. The function calls them, and they load the hidden registers and jump.
pub(crate) struct Relay<'a> {
    /// From the function's stack pointer to the two hidden arguments and the address to jump to.
    pub words: u32,
    /// For a tail call, which drops the frame first: each saved register, and how far below the frame pointer it is.
    pub restores: Option<&'a [(u8, u32)]>,
}

pub(crate) fn of(architecture: Architecture) -> Result<&'static Machine, Decline> {
    match architecture {
        Architecture::X86_64 => Ok(&x64::MACHINE),
        Architecture::Aarch64(_) => Ok(&a64::MACHINE),
        _ => Err(Decline::unsupported(format!("the target {architecture}"))),
    }
}

pub(crate) fn isa(machine: &Machine, options: &Options) -> Result<OwnedTargetIsa, Decline> {
    let bug = |error: &dyn std::fmt::Display| Decline::new(DeclineKind::Bug, format!("Cranelift's settings: {error}"));
    let verifies = if options.stress.verify { "true" } else { "false" };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        ("regalloc_checker", verifies),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| bug(&error))?;
    }
    let mut builder = isa::lookup_by_name(machine.triple).map_err(|error| bug(&error))?;
    for feature in (machine.features)(options) {
        builder.enable(feature).map_err(|error| bug(&error))?;
    }
    builder.finish(settings::Flags::new(flags)).map_err(|error| bug(&error))
}
