//! The phases of a compilation, in order.

use eh::EhMode;
use ir::{FlowGraph, Function};

use crate::dump::Dump;
use crate::host::{Helpers, Host, MethodHandle};
use crate::output::CompiledMethod;
use crate::target::Target;
use crate::{Decline, DeclineKind, Options, abi, import, opt, payoff, ssa};

struct Phase {
    name: &'static str,
    run: fn(&mut Function, &Options),
    applies: fn(&Options) -> bool,
}

const fn phase(name: &'static str, run: fn(&mut Function, &Options)) -> Phase {
    Phase { name, run, applies: |_| true }
}

impl Phase {
    const fn when(self, applies: fn(&Options) -> bool) -> Self {
        Self { applies, ..self }
    }
}

/// Most phases take time by the blocks times the loops around each.
const MAX_LOOP_DEPTH: u32 = 256;

const BUILD_SSA: &str = "build-ssa";

const PHASES: &[Phase] = &[
    phase("merge-blocks", |function, _| _ = opt::simplify_flow(function)),
    phase("place-arguments", |function, options| abi::place(function, Target::of(options).convention)),
    phase("promote-structs", |function, _| opt::promote_structs(function)),
    phase("expose-filter-writes", |function, _| eh::expose_filter_writes(function)),
    phase("clone-finallys", |function, _| eh::clone_finallys(function)).when(|options| !options.stress.funclets),
    phase("simplify-flow", |function, _| _ = opt::simplify_flow(function)),
    phase("thread-jumps", |function, _| opt::thread_jumps(function)),
    phase("invert-and-peel-loops", |function, _| opt::invert_and_peel_loops(function)),
    phase("insert-proxies", |function, _| eh::insert_proxies(function)).when(|options| options.eh == EhMode::Proxy),
    phase(BUILD_SSA, |function, options| ssa::build(function, options.eh)),
    phase("number-values", |function, _| opt::number_values(function)),
    phase("remove-checks", |function, _| opt::remove_checks(function)),
    phase("reduce-divisions", |function, _| opt::reduce_divisions(function)),
    phase("remove-dead-code", |function, _| opt::remove_dead_code(function)),
    phase("hoist-invariants", |function, _| opt::hoist_invariants(function)),
    phase("unroll-loops", |function, _| opt::unroll_loops(function)),
    phase("convert-ifs", |function, _| opt::convert_ifs(function)),
    phase("separate-steps", |function, _| opt::separate_steps(function)),
];

pub fn compile(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<CompiledMethod, Decline> {
    let dump = Dump::new(options);
    optimise_and_generate(import(host, method, options)?, &|helper| host.helper(helper), options, dump)
}

/// Compiles a function that is in the imported form.
pub fn compile_ir(function: Function, helpers: Helpers, options: &Options) -> Result<CompiledMethod, Decline> {
    optimise_and_generate(function, helpers, options, Dump::new(options))
}

fn optimise_and_generate(
    mut function: Function,
    helpers: Helpers,
    options: &Options,
    mut dump: Dump,
) -> Result<CompiledMethod, Decline> {
    // With no handler there is one mode, which spares `jitdiff` its second compilation.
    let ignores_mode = function.regions.len() == 1;
    let options = &Options { eh: if ignores_mode { EhMode::Lazy } else { options.eh }, ..options.clone() };
    run_phases(&mut function, PHASES.iter(), options, &mut dump)?;
    if options.only_for_gain {
        payoff::require_gain(&function)?;
    }
    let mut method = (Target::of(options).generate)(&mut function, helpers, options, &mut dump)?;
    (method.annotations.dump, method.annotations.ignores_mode) = (dump.finish(), ignores_mode);
    Ok(method)
}

/// The placed form of a method, with nothing inlined or optimised. This is what an interpreter runs.
pub fn import_placed(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<Function, Decline> {
    let mut function = import::import_with(host, method, options, false)?;
    abi::place(&mut function, Target::of(options).convention);
    verify("place-arguments", &function, options)?;
    Ok(function)
}

fn verify(phase: &str, function: &Function, options: &Options) -> Result<(), Decline> {
    let checked = if options.stress.verify { ir::verify(function) } else { Ok(()) };
    checked.map_err(|error| Decline::new(DeclineKind::Bug, format!("after {phase}: {error}")))
}

/// The placed form of a method just before SSA form, with proxies in any mode, and its dump. This is what a back end
/// with its own SSA builder takes.
pub fn import_with_proxies(
    host: &dyn Host,
    method: MethodHandle,
    options: &Options,
) -> Result<(Function, String), Decline> {
    let options = &Options { eh: EhMode::Proxy, ..options.clone() };
    let mut dump = Dump::new(options);
    let mut function = import(host, method, options)?;
    run_phases(&mut function, PHASES.iter().take_while(|phase| phase.name != BUILD_SSA), options, &mut dump)?;
    Ok((function, dump.finish()))
}

fn require_shallow_loops(function: &Function) -> Result<(), Decline> {
    // Each loop has a header of its own, so most methods need no count.
    if function.blocks.len() > MAX_LOOP_DEPTH as usize && ir::cycle_depth(&FlowGraph::new(function)) > MAX_LOOP_DEPTH {
        return Err(Decline::new(DeclineKind::Limit, format!("loops nest more than {MAX_LOOP_DEPTH} deep")));
    }
    Ok(())
}

fn run_phases<'a>(
    function: &mut Function,
    phases: impl Iterator<Item = &'a Phase>,
    options: &Options,
    dump: &mut Dump,
) -> Result<(), Decline> {
    Target::require(options)?;
    require_shallow_loops(function)?;
    let mut after = |name: &'static str, function: &Function| {
        dump.after(name, function);
        verify(name, function, options)
    };
    after("import", function)?;
    for phase in phases.filter(|phase| (phase.applies)(options)) {
        (phase.run)(function, options);
        after(phase.name, function)?;
    }
    Ok(())
}
