//! The figures of a run. Serialised, this is the `--json` file.

use disasm::Metrics;
use serde::Serialize;

use crate::Found;

#[derive(Serialize)]
pub struct Report {
    format: u32,
    pub methods: Vec<Compared>,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize)]
pub struct Compared {
    pub assembly: String,
    pub method: String,
    pub token: u32,
    pub eh_clauses: u32,
    pub base: Metrics,
    pub diff: Metrics,
}

#[derive(Serialize)]
pub struct Skipped {
    pub assembly: String,
    pub method: String,
    pub token: u32,
    pub eh_clauses: u32,
    pub reason: String,
    pub is_bug: bool,
}

impl Default for Report {
    fn default() -> Self {
        Self { format: 1, methods: Vec::new(), skipped: Vec::new() }
    }
}

impl Report {
    pub fn add(&mut self, assembly: &str, found: &Found) {
        let (assembly, method) = (assembly.to_owned(), found.record.method.clone());
        let Found { token, eh_clauses, .. } = *found;
        match &found.record.outcome {
            Ok(sides) => {
                self.methods.push(Compared {
                    assembly,
                    method,
                    token,
                    eh_clauses,
                    base: sides[0].metrics,
                    diff: sides[1].metrics,
                });
            }
            Err(refusal) => {
                let (reason, is_bug) = (refusal.reason.clone(), refusal.is_bug);
                self.skipped.push(Skipped { assembly, method, token, eh_clauses, reason, is_bug });
            }
        }
    }
}
