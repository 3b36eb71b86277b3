//! No address is both writable and executable.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use xtask::Source;

use crate::harness::{SDK, thru};

const WAITING: &str =
    "System.Console.WriteLine(1); try { System.Console.ReadLine(); } finally { System.Console.WriteLine(2); }";

#[test]
fn on_either_host_and_with_a_perf_map() {
    let program =
        SDK.compile("Waiting", &[Source { name: "Waiting.cs".to_owned(), text: WAITING.to_owned() }]).unwrap();
    for (host, perf_map) in [("dotnet", "0"), ("embedded", "0"), ("embedded", "3")] {
        let mut thru = thru();
        thru.args(["run", "--host", host])
            .arg(&program)
            .env("THRU_METHODS", "all")
            .env("DOTNET_PerfMapEnabled", perf_map);
        let mut process = thru.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        let maps = fs::read_to_string(format!("/proc/{}/maps", process.id())).unwrap();
        _ = fs::remove_file(format!("/tmp/perf-{}.map", process.id()));
        assert!(process.wait().unwrap().success());

        let shared_code: Vec<&str> = maps.lines().filter(|line| line.contains(" r-xs ")).collect();
        assert!(!shared_code.is_empty() && !maps.contains(" rwx"), "{maps}");
        // That is the name of shared memory which `perf` takes to be anonymous.
        assert_eq!(shared_code[0].contains("/dev/zero"), perf_map == "3", "{maps}");
    }
}
