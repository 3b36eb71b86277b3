//! The map from which `perf` takes the names of compiled code.

use std::fs;

use jit::log::{Log, Outcome};

use crate::cart;
use crate::harness::thru;

crate::on_both_hosts!(the_map_names_our_code_with_its_size);

fn the_map_names_our_code_with_its_size(host: &str) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.args(["run", "--host", host]).arg(cart()).env("THRU_METHODS", "eh").env("THRU_LOG", log.path());
    let process = thru.env("DOTNET_PerfMapEnabled", "3").stdout(std::process::Stdio::null()).spawn().unwrap();
    let path = format!("/tmp/perf-{}.map", process.id());
    assert!(process.wait_with_output().unwrap().status.success());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();

    let logged =
        Log::read(log.path()).unwrap().into_iter().find(|line| line.method.starts_with("Shop.Cart:Sum")).unwrap();
    let Outcome::Compiled { code_bytes } = logged.outcome else { panic!("{logged:?}") };
    let line = map.lines().find(|line| line.contains("Shop.Cart:") && line.contains(":Sum(")).unwrap();
    assert_eq!(u32::from_str_radix(line.split(' ').nth(1).unwrap(), 16), Ok(code_bytes), "{line}");
}
