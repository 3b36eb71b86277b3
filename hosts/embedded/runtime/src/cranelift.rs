//! What the Cranelift back end needs of the runtime.

use std::sync::LazyLock;

use jit::host::{Host, MethodHandle};
use jit::output::CompiledMethod;
use jit::{Decline, Options};

use crate::natives::{exit, leaf};
use crate::{arch, linking, runtime, signals};

static SERVICES: LazyLock<clif::Services> = LazyLock::new(|| clif::Services {
    stop_flag: runtime().world.is_stopping.as_ptr().expose_provenance() as u64,
    poll: linking::address_of(exit!(poll)) as u64,
    thread_pointer: linking::address_of(leaf!(thread_pointer)) as u64,
    null_bytes: signals::NULL_PAGES as u32,
});

pub(crate) fn compile(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<CompiledMethod, Decline> {
    clif::compile(host, method, options, *SERVICES)
}

extern "C" fn poll() {
    runtime().world.poll();
}

extern "C" fn thread_pointer() -> usize {
    arch::local().expose_provenance().wrapping_sub(arch::local_offset() as usize)
}
