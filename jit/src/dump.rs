//! `DOTNET_JitDump`: the state after each phase, and the time that each took.

use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

use crate::Options;

/// Does nothing unless the options ask for a dump.
pub(crate) struct Dump(Option<Recording>);

struct Recording {
    text: String,
    times: Vec<(&'static str, Duration)>,
    since: Instant,
}

impl Dump {
    pub fn new(options: &Options) -> Self {
        Self(options.dump.then(|| Recording { text: String::new(), times: Vec::new(), since: Instant::now() }))
    }

    /// The time to print the state counts for no phase.
    pub fn after(&mut self, phase: &'static str, state: impl Display) {
        if let Some(Recording { text, times, since }) = &mut self.0 {
            times.push((phase, since.elapsed()));
            _ = writeln!(text, "*** after {phase}\n{state}");
            *since = Instant::now();
        }
    }

    pub fn finish(self) -> String {
        let Some(Recording { mut text, mut times, .. }) = self.0 else { return String::new() };
        let total: Duration = times.iter().map(|(_, time)| *time).sum();
        times.push(("total", total));
        text += "*** phase times\n";
        for (phase, time) in times {
            let (micros, percent) = (time.as_secs_f64() * 1e6, 100.0 * time.div_duration_f64(total));
            _ = writeln!(text, "{phase:<24}{micros:>10.1} us{percent:>7.1}%");
        }
        text + "\n"
    }
}
