//! The second back end: Cranelift builds SSA form, optimises, allocates registers and emits. See `docs/cranelift.md`.
//!
//! The body and each funclet become one Cranelift function. Together they make the same [`CompiledMethod`] as the
//! native back end's, but with [`jit::output::Frame::funclets_have_frames`] set, and no interruptible range.
#![forbid(unsafe_code)]

mod frame;
mod machine;
mod tables;
mod translate;

use std::fmt::Write;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::{CodegenError, Context};
use jit::host::{Helpers, Host, MethodHandle};
use jit::output::CompiledMethod;
use jit::{Decline, DeclineKind, Options};

use crate::tables::Assembly;
use crate::translate::Method;

const USES_LOCALLOC: &str = "localloc, as Cranelift's frames have a fixed size";

/// What Cranelift's code needs of a runtime, where the native back end's relies on signals and special instructions.
#[derive(Clone, Copy, Debug)]
pub struct Services {
    /// The address of a byte that is not zero while the runtime wants threads to stop.
    pub stop_flag: u64,
    /// A function of no arguments at which a thread stops.
    pub poll: u64,
    /// A function that gives the thread pointer, and reaches no safepoint.
    pub thread_pointer: u64,
    /// An access below this address raises a `NullReferenceException`.
    pub null_bytes: u32,
}

/// Any mode but [`jit::EhMode::Off`] is taken for `proxy`.
pub fn compile(
    host: &dyn Host,
    method: MethodHandle,
    options: &Options,
    services: Services,
) -> Result<CompiledMethod, Decline> {
    let (function, dump) = jit::import_with_proxies(host, method, options)?;
    generate(&function, &|helper| host.helper(helper), options, services, dump)
}

/// Whether the method was declined for the one thing that only the native back end can do.
pub fn is_for_native(decline: &Decline) -> bool {
    decline.reason == USES_LOCALLOC
}

fn generate(
    function: &ir::Function,
    helpers: Helpers,
    options: &Options,
    services: Services,
    mut dump: String,
) -> Result<CompiledMethod, Decline> {
    let machine = machine::of(options.architecture)?;
    let isa = machine::isa(machine, options)?;
    let method = Method::new(function, machine, helpers, services, options.eh)?;
    let mut assembly = Assembly::new(&method);
    let mut context = Context::new();
    // The body comes first, since the funclets need to know where Cranelift has put the locals.
    for (entry, kind) in method.funclets() {
        context.clear();
        let notes = translate::run(&method, entry, assembly.locals_offset, &mut context.func, isa.frontend_config())?;
        if options.dump {
            _ = writeln!(dump, "*** {kind:?} at {entry}, for Cranelift\n{}", context.func);
        }
        context.set_disasm(options.dump);
        let code = context.compile(&*isa, &mut ControlPlane::default()).map_err(|error| declined(&error.inner))?;
        if let Some(text) = &code.vcode {
            _ = writeln!(dump, "*** {kind:?} at {entry}, from Cranelift\n{text}");
        }
        assembly.add(entry, kind, code, &notes)?;
    }
    let mut output = assembly.finish()?;
    output.annotations.dump = dump;
    Ok(output)
}

fn declined(error: &CodegenError) -> Decline {
    match error {
        CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge => {
            Decline::new(DeclineKind::Limit, "the method is too large for Cranelift")
        }
        CodegenError::Verifier(errors) => Decline::new(DeclineKind::Bug, format!("Cranelift's verifier: {errors}")),
        _ => Decline::new(DeclineKind::Bug, format!("Cranelift: {error}")),
    }
}
