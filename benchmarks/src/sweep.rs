//! The time and memory that `jitdiff` takes for the whole framework.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xtask::clear_switches;

use crate::markdown::Table;
use crate::runtimes::{RUNTIME, Runtimes, peak_mebibytes};

const POLL: Duration = Duration::from_millis(20);

pub fn measure(runtimes: &Runtimes) -> Result<String> {
    let framework = runtimes.sdk.install().newest(&format!("shared/{RUNTIME}")).context("there is no runtime")?;
    let mut table = Table::new(["", "seconds", "peak MiB"]);
    let mut counts = String::new();
    for flags in [&["--json", "figures.json"][..], &["--out", "listings", "--html", "page"]] {
        let folder = tempfile::tempdir()?;
        let report = folder.path().join("report.txt");
        let mut jitdiff = Command::new(runtimes.built("jitdiff")?);
        clear_switches(&mut jitdiff).arg(&framework).args(flags).current_dir(&folder);
        let (start, mut peak) = (Instant::now(), 0.0);
        let mut process = jitdiff.stdout(fs::File::create(&report)?).stderr(Stdio::null()).spawn()?;
        let status = loop {
            peak = peak_mebibytes(process.id()).unwrap_or(peak);
            match process.try_wait()? {
                Some(status) => break status,
                None => sleep(POLL),
            }
        };
        let (seconds, report) = (start.elapsed().as_secs_f64(), fs::read_to_string(report)?);
        ensure!(status.success() && !report.contains("COMPILER BUGS"), "jitdiff ended with {status}:\n{report}");
        counts =
            report.lines().find(|line| line.starts_with("Methods: ")).context("jitdiff counted nothing")?.to_owned();
        let named: Vec<&str> = flags.iter().copied().step_by(2).collect();
        table.add([format!("`jitdiff {}`", named.join(" ")), format!("{seconds:.1}"), format!("{peak:.0}")]);
    }
    Ok(format!("All of {RUNTIME}, in `off` and `lazy`. {counts}.\n\n{table}"))
}
