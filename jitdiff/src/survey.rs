//! Finding the methods of the input that the patterns select, and having a host compile them.

use std::collections::HashSet;
use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use disasm::{Body, Compiler, Job, Listed, Record, printable};
use indicatif::{ProgressBar, ProgressStyle};
use jit::Extras;
use jit::config::SWITCHES;
use jit::pattern::{Pattern, Patterns};
use metadata::Module;

use crate::{inputs, note};

/// A selected method, or one instantiation of it.
pub struct Found {
    pub token: u32,
    pub eh_clauses: u32,
    pub record: Record,
}

/// The methods of some assemblies that patterns select, and the host that is to compile them.
pub struct Survey<'a> {
    assemblies: Vec<Listed>,
    patterns: &'a Patterns,
    /// Type arguments, and so the types of parameters, are known only once a method has been compiled.
    loose_patterns: Patterns,
    unmatched: Vec<&'a Pattern>,
    extras: Extras,
    compiler: Box<dyn Compiler>,
    progress: ProgressBar,
}

/// The switches that are set in the environment, as `KEY=VALUE`.
pub fn environment_switches() -> Vec<String> {
    let pair = |name| Some(format!("{name}={}", env::var_os(name)?.display()));
    SWITCHES.iter().filter_map(|switch| pair(switch.name)).collect()
}

/// It is drawn on stderr, only if that is a terminal, and goes away with its last copy.
pub(crate) fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} methods, {eta} left  {wide_msg}");
    ProgressBar::new(0).with_style(style.expect("the template is valid"))
}

impl<'a> Survey<'a> {
    /// Opens the inputs for a compiler that does `job`. Empty `patterns` select everything. Notes go to stderr.
    pub fn new(mut compiler: Box<dyn Compiler>, job: &Job, inputs: &[PathBuf], patterns: &'a Patterns) -> Result<Self> {
        let mut assemblies = Vec::new();
        for input in inputs::files(inputs)? {
            let is_reference = Module::open(&input.path).and_then(|module| module.is_reference_assembly());
            let opened = match is_reference {
                Ok(true) => Err("it is a reference assembly, whose bodies are placeholders".to_owned()),
                _ => compiler.open(&input.path)?,
            };
            match opened {
                Ok(assembly) => assemblies.push(assembly),
                Err(reason) => {
                    let problem =
                        format!("{} is not a .NET assembly that can be compiled: {reason}", input.path.display());
                    ensure!(!input.is_named, "{}", printable(&problem));
                    note(&printable(&problem));
                }
            }
        }
        ensure!(!assemblies.is_empty(), "the input holds no .NET assembly");
        let mut extras = Extras::default();
        for config in job.configs()? {
            (extras.il, extras.source) = (extras.il || config.extras.il, extras.source || config.extras.source);
        }
        let (loose_patterns, unmatched) = (patterns.for_any_types(), patterns.iter().collect());
        Ok(Self { assemblies, patterns, loose_patterns, unmatched, extras, compiler, progress: ProgressBar::hidden() })
    }

    /// Leaves out the methods that have no handler, without compiling them.
    pub fn only_with_handlers(mut self) -> Self {
        self.assemblies.iter_mut().for_each(|assembly| assembly.bodies.retain(|body| body.eh_clauses > 0));
        self
    }

    pub(crate) fn showing(self, progress: &ProgressBar) -> Self {
        progress.inc_length(self.assemblies.iter().flat_map(|assembly| self.candidates(assembly)).count() as u64);
        Self { progress: progress.clone(), ..self }
    }

    /// Hands each assembly's name and methods to `consume`.
    pub fn run(mut self, mut consume: impl FnMut(&str, Vec<Found>) -> Result<()>) -> Result<()> {
        for assembly in self.assemblies() {
            let methods = self.take(&assembly)?;
            if !methods.is_empty() {
                consume(&assembly, methods)?;
            }
        }
        self.finish(false)
    }

    /// Without repeats.
    pub(crate) fn assemblies(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.assemblies.iter().map(|assembly| &assembly.name).filter(|&name| seen.insert(name)).cloned().collect()
    }

    /// Compiles the selected methods of the assemblies that have this name.
    pub(crate) fn take(&mut self, name: &str) -> Result<Vec<Found>> {
        self.progress.set_message(printable(name).into_owned());
        let mut methods = Vec::new();
        for assembly in self.assemblies.iter().filter(|assembly| assembly.name == name) {
            let mut bodies: Vec<Body> = self.candidates(assembly).cloned().collect();
            self.add_sources(assembly, &mut bodies);
            let records = self.compiler.compile(assembly, &bodies, &|| self.progress.inc(1))?;
            for (body, record) in
                bodies.iter().zip(records).flat_map(|(body, all)| all.into_iter().map(move |it| (body, it)))
            {
                let selects =
                    |pattern: &Pattern| [&body.method, &record.method].iter().any(|it| pattern.matches(name, it));
                self.unmatched.retain(|pattern| !selects(pattern));
                if self.patterns.is_empty() || self.patterns.iter().any(selects) {
                    methods.push(Found { token: body.token, eh_clauses: body.eh_clauses, record });
                }
            }
        }
        Ok(methods)
    }

    fn candidates<'b>(&self, assembly: &'b Listed) -> impl Iterator<Item = &'b Body> {
        let loose = &self.loose_patterns;
        assembly.bodies.iter().filter(move |body| loose.is_empty() || loose.matches(&assembly.name, &body.method))
    }

    fn add_sources(&self, assembly: &Listed, bodies: &mut [Body]) {
        let Some(module) = Module::open(&assembly.path).ok().filter(|_| !bodies.is_empty()) else { return };
        let pdb = module.open_pdb().unwrap_or_else(|error| {
            self.progress.suspend(|| note(&format!("no source names or lines: {}", printable(&error.to_string()))));
            None
        });
        let mut describer = source::Describer::new(&module, pdb, self.extras);
        bodies.iter_mut().for_each(|body| body.source = describer.describe(body.token));
    }

    /// Names the patterns that matched nothing. If that is all of them it is an error, unless they matched elsewhere.
    pub(crate) fn finish(self, has_matched_elsewhere: bool) -> Result<()> {
        self.progress.finish_and_clear();
        let no_match = |pattern: &&Pattern| {
            let nearest =
                pattern.nearest(self.assemblies.iter().flat_map(|it| &it.bodies).map(|body| body.method.as_str()));
            let list: String = nearest.iter().map(|name| format!("\n  {}", printable(name))).collect();
            format!("no method matches `{pattern}`{}{list}", if nearest.is_empty() { "" } else { ". The nearest are:" })
        };
        let complaints: Vec<String> = self.unmatched.iter().map(no_match).collect();
        if !complaints.is_empty() && complaints.len() == self.patterns.iter().count() && !has_matched_elsewhere {
            bail!(complaints.join("\n"));
        }
        complaints.iter().for_each(|complaint| note(complaint));
        Ok(())
    }
}
