//! `thru disasm`, and the listings of a running program.

use std::fs;

use crate::harness::thru;
use crate::{fails_with, program, succeeds};

fn disassemble(mode: &str) -> String {
    let mut thru = thru();
    thru.env("THRU_EH", mode).env("DOTNET_JitDisasmDiffable", "1");
    succeeds(thru.arg("disasm").arg(program("enreg")).arg("Enreg.Run"))
}

#[test]
fn a_listing_has_the_lines_that_tools_read_and_names_what_it_shows() {
    let listing = disassemble("off");
    assert!(listing.starts_with("; Assembly listing for method Enreg:Run():int:this (FullOpts)\n"), "{listing}");
    let total = listing.lines().find(|line| line.starts_with("; Total bytes of code ")).unwrap();
    assert!(total.ends_with(") for method Enreg:Run():int:this (FullOpts)"), "{total}");
    let instructions = listing.lines().filter(|line| line.starts_with("       ")).count();
    assert!(total.contains(&format!(", instruction count {instructions}, ")), "{listing}");
    for part in ["memory: handler-live", "try #1\n", "end of try #1", "catch funclet of try #1", "Enreg:Check(int)"] {
        assert!(listing.contains(part), "{part:?} is not in:\n{listing}");
    }
}

#[test]
fn diffable_listings_repeat() {
    assert_eq!(disassemble("interval"), disassemble("interval"));
}

#[test]
fn a_pattern_that_matches_nothing_offers_the_nearest_names() {
    let parts = ["no method matches `Enreg:Chek`", "nearest are:\n  Enreg:Check(int):int:this"];
    fails_with(thru().arg("disasm").arg(program("enreg")).arg("Enreg:Chek"), &parts);
}

#[test]
fn a_running_program_obeys_the_dotnet_switches() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("DOTNET_JitDisasm", "Enreg::Run").env("DOTNET_JitStdOutFile", file.path());
    assert!(!succeeds(thru.arg("run").arg(program("enreg"))).contains("listing"));
    let listing = fs::read_to_string(file.path()).unwrap();
    assert!(
        listing.contains("method Enreg:Run():int:this (FullOpts)\n; Emitting code for X64 by ThruJIT"),
        "{listing}"
    );
}
