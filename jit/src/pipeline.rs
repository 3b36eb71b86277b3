//! The phases of a compilation, in order.

use std::fmt::Write;

use ir::Function;
use target_lexicon::Architecture;

use crate::host::{Helpers, Host, MethodHandle};
use crate::output::CompiledMethod;
use crate::{Decline, DeclineKind, Options, abi, import, opt, ssa, x64};

struct Phase {
    name: &'static str,
    run: fn(&mut Function, &Options),
}

const fn phase(name: &'static str, run: fn(&mut Function, &Options)) -> Phase {
    Phase { name, run }
}

const PHASES: &[Phase] = &[
    phase("place-arguments", |function, _| abi::place(function, &abi::SysV)),
    phase("build-ssa", |function, options| ssa::build(function, options.eh)),
    phase("remove-dead-code", |function, _| opt::remove_dead_code(function)),
];

pub fn compile(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<CompiledMethod, Decline> {
    compile_ir(import(host, method, options)?, &|helper| host.helper(helper), options)
}

/// Compiles a function that is in the imported form.
pub fn compile_ir(mut function: Function, helpers: Helpers, options: &Options) -> Result<CompiledMethod, Decline> {
    if options.architecture != Architecture::X86_64 {
        return Err(Decline::unsupported(format!("the target {}", options.architecture)));
    }
    let mut dump = String::new();
    let mut after = |name: &str, function: &Function| {
        if options.dump {
            _ = writeln!(dump, "*** after {name}\n{function}");
        }
        let checked = if options.stress.verify { ir::verify(function) } else { Ok(()) };
        checked.map_err(|error| Decline::new(DeclineKind::Bug, format!("after {name}: {error}")))
    };
    after("import", &function)?;
    for phase in PHASES {
        (phase.run)(&mut function, options);
        after(phase.name, &function)?;
    }
    let mut method = x64::generate(&mut function, helpers, options)?;
    method.annotations.dump = dump;
    Ok(method)
}
