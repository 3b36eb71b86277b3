//! One call of `compileMethod`.

use std::cell::OnceCell;

use jit::Options;
use jit::host::MethodHandle;
use jit::output::CompiledMethod;
use jit::pattern::Patterns;

use crate::ee::{Ee, MethodInfo, Result, jit_flag};
use crate::host::CoreClr;
use crate::{names, panics};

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

    /// The tier that the runtime asks for, as its own listings name it.
    pub fn tier(&self) -> &'static str {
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
    pub fn name(&self) -> &str {
        let (ee, method) = (self.ee, self.info.method);
        self.name.get_or_init(|| names::method(ee, method).or_else(|_| names::head(ee, method)).unwrap_or_default())
    }

    pub fn assembly(&self) -> &'request str {
        self.ee.method_class(self.info.method).and_then(|class| self.ee.assembly_name(class)).unwrap_or_default()
    }

    pub fn matches(&self, patterns: &Patterns) -> bool {
        !patterns.is_empty() && patterns.matches(self.assembly(), self.name())
    }

    /// Compiles for this machine and publishes nothing, so it can be called many times. A panic is a decline.
    pub fn compile(&self, options: &Options) -> Result<CompiledMethod> {
        let mut options = options.clone();
        options.cpu.x86_64_v3 = is_x86_feature_detected!("avx")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let host = CoreClr::new(self.ee, self.info, options.annotate || options.dump);
        panics::catch(|| jit::compile(&host, MethodHandle(self.info.method.0), &options)).flatten()
    }
}
