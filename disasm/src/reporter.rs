//! What the switches ask us to tell: the log, listings, dumps and the summary.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use jit::log::{Log, LogLine, Outcome};
use jit::output::CompiledMethod;
use jit::pattern::Patterns;
use jit::{Config, Decline, Extras, MethodSelection, Options};

use crate::unmatched::Unmatched;
use crate::{Listing, Source, printable};

/// A method that a running program needs code for.
pub trait Subject {
    fn name(&self) -> &str;
    fn assembly(&self) -> &str;
    fn tier(&self) -> &'static str;
    fn il_bytes(&self) -> u32;
    fn eh_clauses(&self) -> u32;

    /// For its listing.
    fn source(&self, _extras: Extras) -> Source {
        Source::default()
    }

    fn matches(&self, patterns: &Patterns) -> bool {
        !patterns.is_empty() && patterns.matches(self.assembly(), self.name())
    }

    /// What the switches ask of its compilation.
    fn options(&self, config: &Config) -> Options {
        let mut options = config.options();
        options.dump = self.matches(&config.dump);
        options.annotate = options.dump || self.matches(&config.disasm);
        options
    }
}

/// Serves the threads of one running program.
pub struct Reporter {
    log: Option<Log>,
    /// In place of stdout.
    listings: Option<File>,
    compiled: AtomicU32,
    write_failure: Once,
    unmatched: Unmatched,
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
        let mut patterns = vec![("DOTNET_JitDisasm", &config.disasm), ("DOTNET_JitDump", &config.dump)];
        if let MethodSelection::Patterns(methods) = &config.methods {
            patterns.push(("THRU_METHODS", methods));
        }
        Ok(Self {
            unmatched: Unmatched::new(&patterns),
            log: log.transpose()?,
            listings: listings.transpose()?,
            compiled: 0.into(),
            write_failure: Once::new(),
        })
    }

    /// Every method counts, whether or not it is then selected.
    pub fn observe(&self, subject: &dyn Subject) {
        self.unmatched.observe(subject);
    }

    /// Warns of the patterns that matched nothing.
    pub fn finish(&self) {
        self.unmatched.warn();
    }

    /// `result` has the size of the code.
    pub fn log(&self, subject: &dyn Subject, backend: &str, result: Result<usize, &Decline>, elapsed: Duration) {
        let Some(log) = &self.log else { return };
        let line = LogLine {
            method: subject.name().to_owned(),
            assembly: subject.assembly().to_owned(),
            outcome: match result {
                Ok(bytes) => Outcome::Compiled { code_bytes: bytes as u32 },
                Err(decline) => Outcome::Declined { reason: decline.to_string() },
            },
            tier: subject.tier().to_owned(),
            backend: backend.to_owned(),
            eh_clauses: subject.eh_clauses(),
            il_bytes: subject.il_bytes(),
            micros: elapsed.as_micros() as u64,
        };
        self.check("THRU_LOG", log.append(&line));
    }

    pub fn print(&self, config: &Config, subject: &dyn Subject, method: &CompiledMethod) {
        let mut text = String::new();
        if subject.matches(&config.dump) {
            text += &method.annotations.dump;
        }
        if subject.matches(&config.disasm) {
            let listing = Listing::new(subject.name(), method, config.disasm_diffable);
            text += &listing.showing(config.extras, subject.source(config.extras)).to_string();
        }
        if config.disasm_summary {
            let number = self.compiled.fetch_add(1, Ordering::Relaxed) + 1;
            let (name, il, code) = (printable(subject.name()), subject.il_bytes(), method.code.len());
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

/// Prints our own message on stderr, which may be closed.
pub fn warn(message: &str) {
    let _ = io::stderr().write_all(format!("thru: {message}\n").as_bytes());
}
