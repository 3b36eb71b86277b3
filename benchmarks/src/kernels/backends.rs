//! What each back end of the embedded runtime takes to compile the methods that the kernels need.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use jit::Backend;
use jit::log::{LogLine, Outcome};

use crate::markdown::Table;
use crate::runtimes::{CRANELIFT, Compiler, Tier};

/// For the native back end and for Cranelift, the best microseconds and the bytes of each method.
#[derive(Default)]
pub struct CompileTimes([HashMap<String, [u64; 2]>; 2]);

impl CompileTimes {
    pub fn add(&mut self, compiler: &Compiler, log: &[LogLine]) {
        let (methods, backend) = match compiler {
            Compiler::Embedded(Tier::Jit) => (&mut self.0[0], Backend::Native),
            Compiler::Cranelift => (&mut self.0[1], Backend::Cranelift),
            _ => return,
        };
        for line in log.iter().filter(|line| line.backend == backend.name()) {
            if let Outcome::Compiled { code_bytes } = line.outcome {
                let [micros, _] = methods.entry(line.method.clone()).or_insert([line.micros, code_bytes.into()]);
                *micros = line.micros.min(*micros);
            }
        }
    }

    pub fn report(&self) -> Result<String> {
        let shared: Vec<&String> = self.0[0].keys().filter(|&method| self.0[1].contains_key(method)).collect();
        ensure!(!shared.is_empty(), "no method was compiled by both back ends");
        let mut table = Table::new(["", Tier::Jit.name(), CRANELIFT, "cranelift over jit"]);
        for (figure, (name, unit)) in [("compile time, ms", 1000.0), ("code, KiB", 1024.0)].into_iter().enumerate() {
            let total = |methods: &HashMap<_, [u64; 2]>| shared.iter().map(|&it| methods[it][figure]).sum::<u64>();
            let [native, cranelift] = self.0.each_ref().map(|methods| total(methods) as f64 / unit);
            let cells = [native, cranelift, cranelift / native].map(|value| format!("{value:.2}"));
            table.add([name.to_owned()].into_iter().chain(cells));
        }
        Ok(format!("The {} methods that both back ends compiled, each with its best time.\n\n{table}", shared.len()))
    }
}
