//! Which requests the plug-in takes.

use disasm::Subject;
use jit::{Decline, DeclineKind, MethodSelection};

use crate::ee::{Result, jit_flag};
use crate::request::Request;
use crate::stack;

/// Requests for code in a form that only the runtime's own JIT makes.
const SPECIAL_FORMS: &[(u64, &str)] = &[
    (jit_flag::IL_STUB | jit_flag::SECRET_PARAMETER, "a stub of the runtime"),
    (jit_flag::REVERSE_PINVOKE, "called from native code"),
    (jit_flag::OSR, "on-stack replacement"),
    (jit_flag::DEBUG_CODE | jit_flag::EDIT_AND_CONTINUE, "debuggable code, as from a Debug build"),
    (jit_flag::PROFILER_HOOKS, "a profiler hooks entries and exits"),
    // Cryptographic code relies on this for its timing and to wipe its secrets.
    (jit_flag::MIN_OPT, "optimisation is forbidden"),
];

/// The first request that is taken gets the method's final code.
pub fn selects(selection: &MethodSelection, request: &Request) -> bool {
    match selection {
        MethodSelection::Auto => {
            // Tier-1 follows each of these, with the profile.
            let is_on_the_way = request.has(jit_flag::OSR | jit_flag::INSTRUMENT);
            request.info.clause_count > 0 && !is_on_the_way && jit::has_loop(request.ee.il(request.info))
        }
        MethodSelection::Eh => request.info.clause_count > 0,
        MethodSelection::All => true,
        MethodSelection::Patterns(patterns) => request.matches(patterns),
    }
}

/// Refuses a selected method that must not run as our code.
pub fn admit(request: &Request) -> Result<()> {
    if let Some((_, reason)) = SPECIAL_FORMS.iter().find(|(flags, _)| request.has(*flags)) {
        return Err(Decline::unsupported(*reason));
    }
    if !stack::has_room() {
        return Err(Decline::new(DeclineKind::Limit, "the thread has too little stack left"));
    }
    Ok(())
}
