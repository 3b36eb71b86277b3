//! What the switches ask us to tell: the log, listings, dumps and the summary.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use disasm::Listing;
use jit::log::{Log, LogLine, Outcome};
use jit::output::CompiledMethod;
use jit::{Config, Decline};

use crate::request::Request;

pub struct Reporter {
    log: Option<Log>,
    /// In place of stdout.
    listings: Option<File>,
    compiled: AtomicU32,
    write_failure: Once,
}

impl Reporter {
    pub fn open(config: &Config) -> Result<Self, String> {
        let log = config
            .log
            .as_deref()
            .map(|path| Log::open(path).map_err(|error| format!("THRU_LOG: cannot write {}: {error}", path.display())));
        let listings = config.stdout_file.as_deref().map(|path| {
            let file = File::options().append(true).create(true).open(path);
            file.map_err(|error| format!("DOTNET_JitStdOutFile: cannot write {}: {error}", path.display()))
        });
        Ok(Self {
            log: log.transpose()?,
            listings: listings.transpose()?,
            compiled: 0.into(),
            write_failure: Once::new(),
        })
    }

    pub fn log(&self, request: &Request, result: Result<&CompiledMethod, &Decline>, elapsed: Duration) {
        let Some(log) = &self.log else { return };
        let line = LogLine {
            method: request.name().to_owned(),
            assembly: request.assembly().to_owned(),
            outcome: match result {
                Ok(method) => Outcome::Compiled { code_bytes: method.code.len() as u32 },
                Err(decline) => Outcome::Declined { reason: decline.to_string() },
            },
            tier: request.tier().to_owned(),
            backend: "native".to_owned(),
            eh_clauses: request.info.clause_count,
            il_bytes: request.info.il_size,
            micros: elapsed.as_micros() as u64,
        };
        self.check("THRU_LOG", log.append(&line));
    }

    pub fn print(&self, config: &Config, request: &Request, method: &CompiledMethod) {
        let mut text = String::new();
        if request.matches(&config.dump) {
            text += &method.annotations.dump;
        }
        if request.matches(&config.disasm) {
            text += &Listing { name: request.name(), method, diffable: config.disasm_diffable }.to_string();
        }
        if config.disasm_summary {
            let number = self.compiled.fetch_add(1, Ordering::Relaxed) + 1;
            let (name, il, code) = (request.name(), request.info.il_size, method.code.len());
            text += &format!("{number:4}: JIT compiled {name} [ThruJIT, IL size={il}, code size={code}]\n");
        }
        if text.is_empty() {
            return;
        }
        // One write keeps the text of each method together when threads compile at once.
        let written = match self.listings.as_ref() {
            Some(mut file) => file.write_all(text.as_bytes()),
            None => io::stdout().write_all(text.as_bytes()),
        };
        self.check("a listing", written);
    }

    /// A full disk must not stop the program, nor fill its stderr.
    fn check(&self, what: &str, written: io::Result<()>) {
        if let Err(error) = written
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            self.write_failure.call_once(|| warn(&format!("cannot write {what}: {error}")));
        }
    }
}

pub fn warn(message: &str) {
    let _ = io::stderr().write_all(format!("thru: {message}\n").as_bytes());
}
