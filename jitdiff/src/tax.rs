//! `thru tax`: the loops that pay for a handler under RyuJIT.
//!
//! RyuJIT keeps a local in memory everywhere if it is live into a handler, unless it is assigned only once. The mode `off`
//! has the first half of that rule, and tells which local each frame access is for.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use disasm::{Job, Local, printable};
use jit::pattern::Patterns;

use crate::summary::text::{FAINT, HEADING};
use crate::survey::progress_bar;
use crate::{Host, Survey, Target, note};

/// The command line of `thru tax`.
#[derive(Debug, clap::Args)]
pub struct TaxRequest {
    /// Whose type loader serves the compiler
    #[arg(long, default_value = "embedded")]
    host: Host,
    /// A folder with dependencies that are not beside the assembly
    #[arg(long = "reference", value_name = "DIR")]
    references: Vec<PathBuf>,
    /// How many methods to show
    #[arg(long, value_name = "N", default_value = "20")]
    top: usize,
    #[arg(required = true, value_name = "ASSEMBLY|DIR")]
    inputs: Vec<PathBuf>,
}

struct Payer {
    assembly: String,
    method: String,
    tax: f64,
    /// The dearest first.
    locals: Vec<Local>,
}

/// Writes the report, with ANSI colours.
pub fn tax(request: &TaxRequest, out: &mut impl Write) -> Result<()> {
    let job = Job { sides: vec![vec!["THRU_EH=off".to_owned()]], intervals: true, ..Job::default() };
    let compiler = request.host.compiler(Target::X86_64, &job, &request.references)?;
    let everything = Patterns::default();
    let survey =
        Survey::new(compiler, &job, &request.inputs, &everything)?.only_with_handlers().showing(&progress_bar());

    let (mut payers, mut examined): (Vec<Payer>, usize) = (Vec::new(), 0);
    let mut skipped: BTreeMap<String, usize> = BTreeMap::new();
    survey.run(|assembly, methods| {
        for record in methods.into_iter().map(|found| found.record) {
            match record.outcome {
                Ok(mut sides) => {
                    examined += 1;
                    payers.extend(Payer::new(assembly, record.method, sides.remove(0).locals));
                }
                Err(refusal) => *skipped.entry(refusal.reason).or_default() += 1,
            }
        }
        Ok(())
    })?;
    for (reason, count) in &skipped {
        note(&format!("{count} with handlers skipped: {}", printable(reason)));
    }
    ensure!(examined > 0 || skipped.is_empty(), "no method with a handler could be compiled");

    payers.sort_by(|a, b| b.tax.total_cmp(&a.tax));
    writeln!(
        out,
        "Methods whose loops pay the EH tax under RyuJIT: {} of the {examined} with handlers.",
        payers.len()
    )?;
    if !payers.is_empty() {
        writeln!(
            out,
            "The tax counts the loads and stores that a handler forces on a loop, times 8 for each level of loop."
        )?;
    }
    (1..).zip(&payers).take(request.top).try_for_each(|(rank, payer)| payer.write(out, rank))?;
    if payers.len() > request.top {
        writeln!(out, "\n{} more pay no more than that. --top shows them.", payers.len() - request.top)?;
    }
    Ok(())
}

impl Payer {
    fn new(assembly: &str, method: String, mut locals: Vec<Local>) -> Option<Self> {
        locals.retain(|local| local.is_home && local.definitions > 1 && local.weighted_loop_ops > 0.0);
        locals.sort_by(|a, b| b.weighted_loop_ops.total_cmp(&a.weighted_loop_ops));
        let tax = locals.iter().map(|local| local.weighted_loop_ops).sum();
        (!locals.is_empty()).then(|| Self { assembly: assembly.to_owned(), method, tax, locals })
    }

    fn write(&self, out: &mut impl Write, rank: usize) -> Result<()> {
        let (assembly, method) = (printable(&self.assembly), printable(&self.method));
        let place = self.locals[0].hottest_place.as_deref().unwrap_or_default();
        writeln!(
            out,
            "\n{HEADING}{rank}. {assembly}!{method}{HEADING:#}\n   tax {}, most of it in the loop at {place}",
            self.tax
        )?;
        let name =
            |local: &'_ Local| if local.is_temporary() { "(a temporary)".to_owned() } else { local.name.clone() };
        let width = self.locals.iter().map(|local| name(local).chars().count()).max().unwrap_or(0).min(40);
        for local in &self.locals {
            let handlers: Vec<&str> =
                local.handlers.iter().map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect();
            let cause = if handlers.is_empty() {
                "where a handler returns".to_owned()
            } else {
                format!("in or after {}", handlers.join(", "))
            };
            writeln!(
                out,
                "   {:>8}  {:<width$}  {FAINT}is read {cause}{FAINT:#}",
                local.weighted_loop_ops,
                name(local)
            )?;
        }
        Ok(())
    }
}
