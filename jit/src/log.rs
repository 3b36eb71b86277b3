//! `THRU_LOG`: one line of JSON for each method that a host selects.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    pub method: String,
    /// The simple name.
    pub assembly: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// What the runtime asked for, such as `Tier0`.
    pub tier: String,
    pub backend: String,
    pub eh_clauses: u32,
    pub il_bytes: u32,
    /// From the request to the finished code, with the host's answers included.
    pub micros: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Outcome {
    Compiled { code_bytes: u32 },
    Declined { reason: String },
}

/// A log that many threads and processes can append to at once.
#[derive(Debug)]
pub struct Log(File);

impl Log {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().append(true).create(true).open(path).map(Self)
    }

    pub fn append(&self, line: &LogLine) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        // The system appends one write as a whole, so lines do not mix.
        (&self.0).write_all(&bytes)
    }

    pub fn read(path: &Path) -> io::Result<Vec<LogLine>> {
        std::fs::read_to_string(path)?.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(method: &str, outcome: Outcome) -> LogLine {
        LogLine {
            method: method.to_owned(),
            assembly: "App".to_owned(),
            outcome,
            tier: "Tier0".to_owned(),
            backend: "native".to_owned(),
            eh_clauses: 1,
            il_bytes: 20,
            micros: 7,
        }
    }

    #[test]
    fn the_keys_are_those_that_scripts_read() {
        let json = |outcome| serde_json::to_string(&line("C:M()", outcome)).unwrap();
        let rest = r#""tier":"Tier0","backend":"native","eh_clauses":1,"il_bytes":20,"micros":7}"#;
        assert_eq!(
            json(Outcome::Compiled { code_bytes: 9 }),
            format!(r#"{{"method":"C:M()","assembly":"App","outcome":"compiled","code_bytes":9,{rest}"#)
        );
        assert!(json(Outcome::Declined { reason: "why".into() }).contains(r#""outcome":"declined","reason":"why","#));
    }

    #[test]
    fn lines_from_many_threads_stay_whole() {
        let path = std::env::temp_dir().join(format!("thrujit-log-{}.jsonl", std::process::id()));
        let awkward = line(&"C:\"M\"\n".repeat(2000), Outcome::Compiled { code_bytes: 1 });
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let log = Log::open(&path).unwrap();
                    (0..25).for_each(|_| log.append(&awkward).unwrap());
                });
            }
        });
        let lines = Log::read(&path);
        std::fs::remove_file(&path).unwrap();
        assert_eq!(lines.unwrap(), vec![awkward; 100]);
    }
}
