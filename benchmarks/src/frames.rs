//! What `lazy` does to the frame accesses of the framework's methods with handlers.

use anyhow::{Result, bail, ensure};
use coreclr::Install;
use disasm::{Job, Metrics};
use jit::pattern::Patterns;
use jitdiff::{Host, Survey};

use crate::markdown::Table;
use crate::runtimes::framework_folders;

pub fn measure() -> Result<String> {
    let sides = ["off", "lazy"].map(|mode| vec![format!("THRU_EH={mode}")]);
    let (job, everything) = (Job { sides: sides.into(), ..Job::default() }, Patterns::default());
    let survey = Survey::new(
        Host::Dotnet.compiler(jitdiff::Target::X86_64, &job, &[])?,
        &job,
        &framework_folders(&Install::find()?)?,
        &everything,
    )?;

    let (mut off, mut lazy) = (Metrics::default(), Metrics::default());
    let (mut compared, mut worse, mut skipped) = (0, 0, 0);
    survey.only_with_handlers().run(|_, methods| {
        for found in methods {
            match found.record.outcome {
                Ok(sides) => {
                    off += sides[0].metrics;
                    lazy += sides[1].metrics;
                    compared += 1;
                    worse += u32::from(sides[1].metrics.weighted_stack_ops > sides[0].metrics.weighted_stack_ops);
                }
                Err(refusal) if refusal.is_bug => bail!("{}: {}", found.record.method, refusal.reason),
                Err(_) => skipped += 1,
            }
        }
        Ok(())
    })?;
    ensure!(compared > 0, "ThruJIT compiled no method of the framework");

    let accesses = |metrics: Metrics| (metrics.stack_loads + metrics.stack_stores) as f64;
    let mut table = Table::new(["", "off", "lazy", "lazy over off", "fall"]);
    for (name, off, lazy) in [
        ("`weighted_home_ops`", off.weighted_home_ops, lazy.weighted_home_ops),
        ("`weighted_stack_ops`", off.weighted_stack_ops, lazy.weighted_stack_ops),
        ("frame accesses, unweighted", accesses(off), accesses(lazy)),
    ] {
        let (ratio, fall) = (format!("{:.2}", lazy / off), format!("{:.1}%", (1.0 - lazy / off) * 100.0));
        table.add([name.to_owned(), format!("{off:.0}"), format!("{lazy:.0}"), ratio, fall]);
    }
    let share = f64::from(worse) / f64::from(compared) * 100.0;
    Ok(format!(
        "{compared} methods with handlers in .NET and ASP.NET. {skipped} more were skipped.\n\n{table}\n\
         `lazy` has more `weighted_stack_ops` than `off` on {worse} of them, or {share:.2}%.\n"
    ))
}
