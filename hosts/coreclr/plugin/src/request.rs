//! One call of `compileMethod`.

use std::cell::OnceCell;

use disasm::Subject;
use jit::host::MethodHandle;
use jit::output::CompiledMethod;
use jit::{CpuFeatures, Options};

use crate::ee::{Ee, MethodInfo, Result, jit_flag};
use crate::host::{CoreClr, Purpose};
use crate::names;

pub struct Request<'request> {
    pub ee: Ee<'request>,
    pub info: &'request MethodInfo,
    flags: u64,
    name: OnceCell<String>,
}

impl<'request> Request<'request> {
    pub fn new(ee: Ee<'request>, info: &'request MethodInfo) -> Result<Self> {
        Ok(Self { ee, info, flags: ee.jit_flags()?, name: OnceCell::new() })
    }

    /// Whether any of these bits of [`jit_flag`] is set.
    pub fn has(&self, flags: u64) -> bool {
        self.flags & flags != 0
    }

    /// Compiles for this machine and publishes nothing, so it can be called many times. A panic is a decline.
    pub fn compile(&self, options: &Options, purpose: Purpose) -> Result<CompiledMethod> {
        let mut options = options.clone();
        options.cpu = CpuFeatures::of_this_machine();
        let host = CoreClr::new(self.ee, self.info, purpose, options.annotate || options.dump);
        jit::catch_panic(|| jit::compile(&host, MethodHandle(self.info.method.0), &options)).flatten()
    }
}

impl Subject for Request<'_> {
    /// The tier that the runtime asks for, as its own listings name it.
    fn tier(&self) -> &'static str {
        match (self.has(jit_flag::TIER0), self.has(jit_flag::TIER1), self.has(jit_flag::INSTRUMENT)) {
            _ if self.has(jit_flag::OSR) => "Tier1-OSR",
            (true, _, false) => "Tier0",
            (true, _, true) => "Instrumented Tier0",
            (_, true, false) => "Tier1",
            (_, true, true) => "Instrumented Tier1",
            _ if self.has(jit_flag::DEBUG_CODE | jit_flag::MIN_OPT) => "MinOpts",
            _ => "FullOpts",
        }
    }

    /// Without its parameters if their types do not load.
    fn name(&self) -> &str {
        let (ee, method) = (self.ee, self.info.method);
        self.name.get_or_init(|| names::method(ee, method).or_else(|_| names::head(ee, method)).unwrap_or_default())
    }

    fn assembly(&self) -> &str {
        self.ee.method_class(self.info.method).and_then(|class| self.ee.assembly_name(class)).unwrap_or_default()
    }

    fn il_bytes(&self) -> u32 {
        self.info.il_size
    }

    fn eh_clauses(&self) -> u32 {
        self.info.clause_count
    }
}
