//! The line numbers in stack traces.

use jit::Config;
use xtask::{Source, project_path};

use crate::harness::{SDK, read_log, thru};
use crate::succeeds;

#[test]
fn each_frame_has_the_line_that_was_running() {
    let source = Source::read(&project_path("tests/fixtures/Lines.cs")).unwrap();
    // `// Case 1` marks the line of that case's second frame, counted from the throw.
    let marks = source.text.lines().zip(1..).filter_map(|(text, line)| Some((text.split_once("; // ")?.1, line)));
    let mut expected: Vec<String> = marks.map(|(mark, line)| format!("{mark}: line {line}")).collect();
    expected.sort();
    let app = SDK.compile_with("Lines", &[source], &["-debug:embedded"]).unwrap();
    for mode in Config::eh_modes() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut thru = thru();
        thru.env("THRU_METHODS", "Lines!*").env("THRU_EH", mode).env("THRU_LOG", log.path());
        let stdout = succeeds(thru.arg("run").arg(&app));
        let mut found: Vec<&str> = stdout.lines().collect();
        found.sort_unstable();
        assert_eq!(found, expected, "in {mode}");
        let log = read_log(log.path());
        assert!(log.len() > 10 && log.iter().all(|line| line.outcome == "compiled"), "{log:#?}");
    }
}
