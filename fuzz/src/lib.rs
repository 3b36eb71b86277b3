//! Differential fuzzing: a seed gives a method, and each setting must print for it what .NET prints without optimisation.
#![forbid(unsafe_code)]

mod bench;
mod code;
mod csharp;
mod dice;
mod il;
mod settings;

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use anyhow::Result;
use xtask::Source;

pub use crate::bench::Bench;
use crate::bench::Outcome;
use crate::code::Code;
pub use crate::settings::{Host, Setting};

/// The simplifications that are compiled together.
const CANDIDATES_AT_ONCE: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Csharp,
    Il,
}

#[derive(Clone)]
struct Method {
    seed: u64,
    body: Code,
}

impl Language {
    fn generate(self, seed: u64) -> Method {
        Method { seed, body: if self == Self::Csharp { csharp::body(seed) } else { il::body(seed) } }
    }

    fn source(self, methods: &[Method]) -> Source {
        let methods: Vec<(u32, String)> =
            methods.iter().map(|it| ((it.seed % 1000) as u32, it.body.to_string())).collect();
        match self {
            Self::Csharp => Source { name: "Fuzz.cs".to_owned(), text: csharp::program(&methods) },
            Self::Il => Source { name: "Fuzz.il".to_owned(), text: il::program(&methods) },
        }
    }
}

/// A method on which a setting and the reference differ, or on which the reference fails.
pub struct Failure {
    pub language: Language,
    pub seed: u64,
    pub setting: Setting,
    expected: Outcome,
    found: Outcome,
}

impl Display for Failure {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { seed, setting, expected, found, .. } = self;
        let language = format!("{:?}", self.language).to_lowercase();
        let [expected, found] = [expected, found].map(|outcome| outcome.as_ref().unwrap_or_else(|problem| problem));
        write!(out, "{} gave {found}, and the reference {expected}. ", setting.name)?;
        write!(
            out,
            "Replay: cargo differential --language {language} --seed {seed} --count 1 --setting {}",
            setting.name
        )
    }
}

/// Compiles the methods into one program, and runs it in each setting.
pub fn compare(bench: &Bench, language: Language, seeds: Range<u64>, settings: &[Setting]) -> Result<Vec<Failure>> {
    let methods: Vec<Method> = seeds.clone().map(|seed| language.generate(seed)).collect();
    let program = bench.compile(language, &methods)?;
    let reference = bench.run(&program, &Setting::reference())?;
    let mut failures = Vec::new();
    for setting in settings {
        for ((seed, expected), found) in seeds.clone().zip(&reference).zip(bench.run(&program, setting)?) {
            if expected.is_err() || *expected != found {
                failures.push(Failure { language, seed, setting: setting.clone(), expected: expected.clone(), found });
            }
        }
    }
    Ok(failures)
}

/// The program of a method that still fails, and that no single step makes smaller.
pub fn reduce(bench: &Bench, failure: &Failure) -> Result<Source> {
    let mut method = failure.language.generate(failure.seed);
    'smaller: loop {
        let size = method.body.to_string().len();
        let mut candidates: Vec<(usize, Code)> =
            method.body.simplifications().into_iter().map(|body| (body.to_string().len(), body)).collect();
        candidates.retain(|(length, _)| *length < size);
        candidates.sort_by_key(|(length, _)| *length);
        for chunk in candidates.chunks(CANDIDATES_AT_ONCE) {
            let mut methods: Vec<Method> =
                chunk.iter().map(|(_, body)| Method { seed: failure.seed, body: body.clone() }).collect();
            let program = bench.compile(failure.language, &methods)?;
            let (reference, outcomes) =
                (bench.run(&program, &Setting::reference())?, bench.run(&program, &failure.setting)?);
            let still_fails = |(expected, found): (&Outcome, &Outcome)| {
                expected.is_ok() == failure.expected.is_ok() && (expected.is_err() || expected != found)
            };
            if let Some(index) = reference.iter().zip(&outcomes).position(still_fails) {
                method = methods.swap_remove(index);
                continue 'smaller;
            }
        }
        return Ok(failure.language.source(&[method]));
    }
}
