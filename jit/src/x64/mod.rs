//! The x86-64 target.

mod assembler;
mod emit;
mod forms;
mod frame;
mod inst;
mod registers;
mod select;

use ir::Function;

use crate::backend::schedule::Schedule;
use crate::host::Helpers;
use crate::output::CompiledMethod;
use crate::{Decline, DeclineKind, Options};

/// From placed SSA form to code.
pub(crate) fn generate(
    function: &mut Function,
    helpers: Helpers,
    options: &Options,
) -> Result<CompiledMethod, Decline> {
    let schedule = Schedule::new(function);
    let (mut lowered, selected) = select::run(function, &schedule, helpers, options)?;
    let machine = registers::machine(options.stress);
    let allocation = lsra::allocate(&mut lowered.program, &machine);
    if options.stress.verify {
        lsra::check(&lowered.program, &machine, &allocation)
            .map_err(|error| Decline::new(DeclineKind::Bug, format!("allocation: {error}")))?;
    }
    let frame = frame::Frame::new(function, &selected, &lowered.program, &allocation)?;
    emit::run(function, &schedule, (&lowered, &selected), &allocation, &frame, options)
}
