//! A run of `jitdiff`, from the request to the verdict.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use disasm::{Job, Metric};
use indicatif::ProgressBar;
use jit::pattern::Patterns;

use crate::outputs::Outputs;
use crate::pairing::{self, Feed};
use crate::report::Report;
use crate::side::{Origin, Side};
use crate::summary::Total;
use crate::survey::progress_bar;
use crate::{DEFAULT_METRIC, Host, Request, Sample, Survey, environment_switches};

const DEFAULT_BASE: &str = "THRU_EH=off";
const SHOWN_OF_SAMPLE: &str = "Sample:Sum";

#[non_exhaustive]
pub struct Outcome {
    /// The report for a terminal, with ANSI colours.
    pub text: Vec<u8>,
    /// What `--fail-on-regression` objects to.
    pub regressions: Vec<String>,
}

/// Writes the files that the request names.
pub fn run(request: &Request) -> Result<Outcome> {
    let sides = sides(request)?;
    let needs_input = sides.iter().any(Side::needs_input);
    ensure!(needs_input || request.inputs.is_empty(), "--base and --diff both name their code, so no input is used");
    let is_missing = needs_input && request.inputs.is_empty();
    let has_build = sides.iter().any(|side| matches!(side.origin, Origin::Build(_)));
    ensure!(
        !(is_missing && has_build),
        "only one build is named: give the other, as in `jitdiff --base old/App.dll new/App.dll`"
    );
    let sample = is_missing.then(Sample::unpack).transpose()?;

    let patterns = Patterns::parse(&request.patterns.join(" "));
    let shown = match (&sample, patterns.is_empty()) {
        (_, false) => Some(Patterns::default()),
        (Some(_), true) => Some(Patterns::parse(SHOWN_OF_SAMPLE)),
        (None, true) => None,
    };
    let has_ryujit = sides.iter().any(|side| side.origin == Origin::RyuJit);
    let plan = Plan {
        request,
        host: request.host.unwrap_or(if has_ryujit { Host::Dotnet } else { Host::Embedded }),
        inputs: sample.as_ref().map_or_else(|| request.inputs.clone(), |sample| vec![sample.path()]),
        is_sample: sample.is_some(),
        patterns: &patterns,
        listings: request.out.is_some() || request.html.is_some() || shown.is_some(),
        progress: progress_bar(),
    };
    let open = |ryujit: [bool; 2]| {
        let report = Report::new(sides.each_ref().map(Side::title), ryujit);
        anyhow::Ok((ranked_metrics(request, &report)?, Outputs::open(request, report, shown)?))
    };

    let (ranked, mut outputs);
    if sides.iter().all(|side| side.origin == Origin::Input) {
        let survey = plan.survey(&sides, &plan.inputs)?;
        (ranked, outputs) = open([false; 2])?;
        survey.run(|assembly, methods| outputs.add(assembly, methods))?;
    } else {
        let feeds = [plan.feed(&sides[0])?, plan.feed(&sides[1])?];
        (ranked, outputs) = open(feeds.each_ref().map(Feed::is_ryujit))?;
        pairing::run(feeds, |assembly, methods| outputs.add(assembly, methods))?;
    }
    let regressions = request.fail_on_regression.map(|percent| regressions(&outputs.report, &ranked, percent));
    Ok(Outcome { text: outputs.finish(&ranked)?, regressions: regressions.unwrap_or_default() })
}

fn sides(request: &Request) -> Result<[Side; 2]> {
    let mut sides = [Side::parse("--base", &request.base)?, Side::parse("--diff", &request.diff)?];
    if request.base.is_empty() && sides[1].origin == Origin::Input {
        sides[0].switches.push(DEFAULT_BASE.to_owned());
    }
    let out = request.out.as_ref().and_then(|out| out.canonicalize().ok());
    for side in &mut sides {
        if let Origin::Saved(saved) = &side.origin {
            let is_overwritten = out.is_some() && saved.folder.as_ref().and_then(|it| it.canonicalize().ok()) == out;
            ensure!(!is_overwritten, "--out would overwrite {saved}: give it another folder");
        }
        side.switches.splice(0..0, environment_switches());
    }
    Ok(sides)
}

fn ranked_metrics(request: &Request, report: &Report) -> Result<Vec<&'static Metric>> {
    let keys = request.metrics.iter().map(String::as_str).chain(request.metrics.is_empty().then_some(DEFAULT_METRIC));
    let find = |key| report.metrics().find(|metric| metric.key == key);
    keys.map(|key| find(key).with_context(|| format!("the metric {key} is not known for both sides"))).collect()
}

fn regressions(report: &Report, metrics: &[&Metric], percent: f64) -> Vec<String> {
    let rises = metrics.iter().filter_map(|metric| {
        let total = Total::of(&report.methods, metric);
        (total.change() > total.base * percent / 100.0)
            .then(|| format!("{} rose from {:.2} to {:.2}", metric.key, total.base, total.diff))
    });
    let counts = [
        ("compiler bugs", report.skipped.iter().filter(|method| method.is_bug).count()),
        ("methods that only the base compiled", report.skipped.iter().filter(|it| it.is_new && !it.is_bug).count()),
    ];
    rises.chain(counts.iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("{what}: {count}"))).collect()
}

/// How each side gets its code.
struct Plan<'a> {
    request: &'a Request,
    host: Host,
    inputs: Vec<PathBuf>,
    is_sample: bool,
    patterns: &'a Patterns,
    listings: bool,
    progress: ProgressBar,
}

impl<'a> Plan<'a> {
    fn feed(&self, side: &Side) -> Result<Feed<'a>> {
        let alone = std::slice::from_ref(side);
        Ok(match &side.origin {
            Origin::Input => Feed::ThruJit(self.survey(alone, &self.inputs)?),
            Origin::Build(paths) => Feed::ThruJit(self.survey(alone, paths)?),
            Origin::RyuJit => {
                Feed::RyuJit(self.open(Host::Dotnet, &Job { ryujit: true, ..Job::default() }, &self.inputs)?)
            }
            Origin::Saved(saved) => Feed::Saved { saved: saved.read(self.patterns)?, with_listings: self.listings },
        })
    }

    fn survey(&self, sides: &[Side], inputs: &[PathBuf]) -> Result<Survey<'a>> {
        let extras = self.request.show.iter().map(|extras| format!("THRU_SHOW={extras}"));
        let job = Job {
            sides: sides.iter().map(|side| side.switches.iter().cloned().chain(extras.clone()).collect()).collect(),
            listings: self.listings,
            diffable: true,
            intervals: self.request.html.is_some(),
            ryujit: false,
        };
        self.open(self.host, &job, inputs)
    }

    fn open(&self, host: Host, job: &Job, inputs: &[PathBuf]) -> Result<Survey<'a>> {
        let target = self.request.target;
        let compiler = match host {
            // With no folders it has the built-in core library, so the sample looks the same on every machine.
            Host::Embedded if self.is_sample => Box::new(::survey::Compiler::new(job, target.into(), Vec::new())?),
            host => host.compiler(target, job, &self.request.references)?,
        };
        Ok(Survey::new(compiler, job, inputs, self.patterns)?.showing(&self.progress))
    }
}
