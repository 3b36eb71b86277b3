//! The way of a request: select, compile, publish, report.

use std::cell::Cell;
use std::time::Instant;

use disasm::{Reporter, Subject};
use jit::output::CompiledMethod;
use jit::{Config, MethodSelection};

use crate::ee::{CodeMemory, Result, jit_flag};
use crate::host::Purpose;
use crate::publish::publish;
use crate::request::Request;
use crate::{Answer, policy};

pub struct Plugin {
    config: Config,
    reporter: Reporter,
}

impl Plugin {
    pub fn from_env() -> std::result::Result<Self, String> {
        let config = Config::from_env().and_then(Config::native_only).map_err(|error| error.to_string())?;
        Ok(Self { reporter: Reporter::open(&config)?, config })
    }

    pub fn serve<'request>(&self, request: &Request<'request>) -> Answer<'request> {
        self.reporter.observe(request);
        if !policy::selects(&self.config.methods, request) {
            return Answer::PassOn;
        }
        let start = Instant::now();
        let has_reserved = Cell::new(false);
        let result = jit::catch_panic(|| self.compile_and_publish(request, &has_reserved)).flatten();
        self.reporter.log(request, "native", result.as_ref().map(|(method, _)| method.code.len()), start.elapsed());
        let Ok((method, memory)) = result else {
            // The runtime cannot reserve memory twice for one request.
            return if has_reserved.get() { Answer::Fail } else { Answer::PassOn };
        };
        // The runtime has the code now, so a bug in the printer must not turn it into a decline.
        let _ = jit::catch_panic(|| self.reporter.print(&self.config, request, &method));
        Answer::Code(memory)
    }

    fn compile_and_publish<'request>(
        &self,
        request: &Request<'request>,
        has_reserved: &Cell<bool>,
    ) -> Result<(CompiledMethod, CodeMemory<'request>)> {
        policy::admit(request)?;
        let mut options = request.options(&self.config);
        options.only_for_gain = matches!(self.config.methods, MethodSelection::Auto);
        let method = request.compile(&options, Purpose::Run)?;
        assert!(!request.matches(&self.config.panic), "THRU_PANIC asked for this");
        let memory = publish(request.ee, request.info, &method, has_reserved)?;
        if request.has(jit_flag::TIER0) {
            request.ee.mark_optimised(request.info.method)?;
        }
        if options.only_for_gain {
            request.ee.forbid_inlining(request.info.method)?;
        }
        Ok((method, memory))
    }

    pub fn finish(&self) {
        self.reporter.finish();
    }
}
