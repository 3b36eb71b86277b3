//! What a machine with no .NET can do.

use crate::harness::{command, thru};
use crate::{program, succeeds, without_dotnet};

#[test]
fn the_demo_shows_the_diff_and_runs_the_sample_in_both_modes() {
    let home = tempfile::tempdir().unwrap();
    let stdout = succeeds(without_dotnet(&mut thru(), home.path()).arg("demo"));
    // Where .NET is installed, the sample still uses none of it.
    let diff = succeeds(&mut command(env!("CARGO_BIN_EXE_jitdiff")));
    assert!(diff.contains("handler-live") && stdout.starts_with(&diff), "{stdout}");
    for result in ["Sum   = 4999850000 in", "Parse =  999999999 in"] {
        assert_eq!(stdout.matches(result).count(), 2, "{stdout}");
    }
}

#[test]
fn thru_run_falls_back_on_the_embedded_host() {
    let home = tempfile::tempdir().unwrap();
    assert!(
        succeeds(without_dotnet(&mut thru(), home.path()).arg("run").arg(program("enreg"))).starts_with("rejected 97")
    );
}
