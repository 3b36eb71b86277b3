//! Finding the methods of the input that the patterns select, and having a host compile them.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use disasm::{Body, Compiler, Listed, Record, printable};
use jit::config::SWITCHES;
use jit::pattern::{Pattern, Patterns};

/// A selected method, or one instantiation of it.
pub struct Found {
    pub token: u32,
    pub eh_clauses: u32,
    pub record: Record,
}

pub struct Survey<'a> {
    files: Vec<Input>,
    patterns: &'a Patterns,
    least_clauses: u32,
    compiler: Box<dyn Compiler>,
}

struct Input {
    path: PathBuf,
    /// A file that the user named must be an assembly. One that was only in a folder need not be.
    is_named: bool,
}

/// The switches that are set in the environment, as `KEY=VALUE`.
pub fn environment_switches() -> Vec<String> {
    let pair = |name| Some(format!("{name}={}", env::var_os(name)?.display()));
    SWITCHES.iter().filter_map(|switch| pair(switch.name)).collect()
}

impl<'a> Survey<'a> {
    /// Empty `patterns` select everything.
    pub fn new(compiler: Box<dyn Compiler>, inputs: &[PathBuf], patterns: &'a Patterns) -> Result<Self> {
        Ok(Self { files: files(inputs)?, patterns, least_clauses: 0, compiler })
    }

    /// Leaves out the methods that have no handler, without compiling them.
    pub fn only_with_handlers(self) -> Self {
        Self { least_clauses: 1, ..self }
    }

    /// Hands each assembly's name and methods to `consume`. Notes go to stderr.
    pub fn run(mut self, mut consume: impl FnMut(&str, Vec<Found>) -> Result<()>) -> Result<()> {
        let mut unmatched: Vec<&Pattern> = self.patterns.iter().collect();
        let mut names = Vec::new();
        let mut assemblies = 0;
        for input in &self.files {
            let mut assembly = match self.compiler.open(&input.path)? {
                Ok(assembly) => assembly,
                Err(reason) => {
                    let problem =
                        format!("{} is not a .NET assembly that can be compiled: {reason}", input.path.display());
                    ensure!(!input.is_named, "{}", printable(&problem));
                    eprintln!("note: {}", printable(&problem));
                    continue;
                }
            };
            assemblies += 1;
            assembly.bodies.retain(|body| body.eh_clauses >= self.least_clauses);
            let methods = select(&mut *self.compiler, &assembly, self.patterns, &mut unmatched)?;
            if !methods.is_empty() {
                consume(&assembly.name, methods)?;
            }
            if !unmatched.is_empty() {
                names.extend(assembly.bodies.into_iter().map(|body| body.method));
            }
        }
        ensure!(assemblies > 0, "the input holds no .NET assembly");

        let complaints: Vec<String> = unmatched.iter().map(|pattern| no_match(pattern, &names)).collect();
        if !complaints.is_empty() && complaints.len() == self.patterns.iter().count() {
            bail!(complaints.join("\n"));
        }
        complaints.iter().for_each(|complaint| eprintln!("note: {complaint}"));
        Ok(())
    }
}

fn select(
    compiler: &mut dyn Compiler,
    assembly: &Listed,
    patterns: &Patterns,
    unmatched: &mut Vec<&Pattern>,
) -> Result<Vec<Found>> {
    // Type arguments, and so the types of parameters, are known only once a method has been compiled.
    let loose = patterns.for_any_types();
    let is_candidate = |body: &&Body| loose.is_empty() || loose.matches(&assembly.name, &body.method);
    let bodies: Vec<&Body> = assembly.bodies.iter().filter(is_candidate).collect();

    let mut methods = Vec::new();
    for (body, records) in bodies.iter().zip(compiler.compile(assembly, &bodies)?) {
        for record in records {
            let selects = |pattern: &Pattern| {
                [&body.method, &record.method].iter().any(|name| pattern.matches(&assembly.name, name))
            };
            unmatched.retain(|pattern| !selects(pattern));
            if patterns.is_empty() || patterns.iter().any(selects) {
                methods.push(Found { token: body.token, eh_clauses: body.eh_clauses, record });
            }
        }
    }
    Ok(methods)
}

fn no_match(pattern: &Pattern, names: &[String]) -> String {
    let nearest = pattern.nearest(names.iter().map(String::as_str));
    let list: String = nearest.iter().map(|name| format!("\n  {}", printable(name))).collect();
    format!("no method matches `{pattern}`{}{list}", if nearest.is_empty() { "" } else { ". The nearest are:" })
}

fn files(inputs: &[PathBuf]) -> Result<Vec<Input>> {
    let mut files: Vec<Input> = Vec::new();
    for input in inputs {
        let cannot_read = || format!("cannot read {}", input.display());
        if !input.metadata().with_context(cannot_read)?.is_dir() {
            files.push(Input { path: input.clone(), is_named: true });
            continue;
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(input).with_context(cannot_read)? {
            let path = entry.with_context(cannot_read)?.path();
            let extension = path.extension().unwrap_or_default();
            if (extension.eq_ignore_ascii_case("dll") || extension.eq_ignore_ascii_case("exe")) && path.is_file() {
                paths.push(path);
            }
        }
        ensure!(!paths.is_empty(), "{} holds no .dll or .exe file", input.display());
        paths.sort();
        files.extend(paths.into_iter().map(|path| Input { path, is_named: false }));
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    Ok(files)
}
