//! `thru disasm`, and the listings of a running program.

use std::fs;
use std::path::PathBuf;

use crate::harness::thru;
use crate::jitdiff::{jitdiff, report};
use crate::{assert_has, cart, fails_with, framework, program, succeeds};

crate::on_both_hosts!(
    a_listing_has_the_lines_that_tools_read_and_names_what_it_shows,
    diffable_listings_repeat,
    a_pattern_that_matches_nothing_offers_the_nearest_names,
    the_metrics_agree_with_the_listing,
    a_pdb_gives_names_and_the_extras_add_lines_bytes_and_tables,
    the_dump_has_each_phase_the_intervals_and_the_decisions,
);

fn disassemble(host: &str, mode: &str) -> String {
    let mut thru = thru();
    thru.env("THRU_EH", mode).env("DOTNET_JitDisasmDiffable", "1");
    succeeds(thru.args(["disasm", "--host", host]).arg(program("enreg")).arg("Enreg.Run"))
}

fn a_listing_has_the_lines_that_tools_read_and_names_what_it_shows(host: &str) {
    let listing = disassemble(host, "off");
    assert!(listing.starts_with("; Assembly listing for method Enreg:Run():int:this (FullOpts)\n"), "{listing}");
    let total = listing.lines().find(|line| line.starts_with("; Total bytes of code ")).unwrap();
    assert!(total.ends_with(") for method Enreg:Run():int:this (FullOpts)"), "{total}");
    let instructions = listing.lines().filter(|line| line.starts_with("       ")).count();
    assert!(total.contains(&format!(", instruction count {instructions}, ")), "{listing}");
    for part in ["memory: handler-live", "try #1\n", "end of try #1", "catch funclet of try #1", "Enreg:Check(int)"] {
        assert!(listing.contains(part), "{part:?} is not in:\n{listing}");
    }
}

fn diffable_listings_repeat(host: &str) {
    // Its generic code has lookups, and it is large enough to be shared among threads or processes.
    let list = || {
        let mut thru = thru();
        thru.args(["disasm", "--host", host, "--show", "il,bytes,eh,unwind,gc"]).env("DOTNET_JitDisasmDiffable", "1");
        succeeds(thru.arg(framework("System.Collections.dll")))
    };
    let (first, second) = (list(), list());
    assert_eq!(first.lines().zip(second.lines()).find(|(first, second)| first != second), None);
}

#[test]
fn a_listing_depends_neither_on_hash_seeds_nor_on_where_files_are_mapped() {
    let list = |assembly: PathBuf, method: &str| {
        let mut thru = thru();
        thru.args(["disasm", "--host", "dotnet"]).env("DOTNET_JitDisasmDiffable", "1");
        succeeds(thru.arg(assembly).arg(method))
    };
    let library = || framework("System.Private.CoreLib.dll");
    assert_has(&list(library(), "System.String:GetHashCode()"), &["0x5EED5EED", "Marvin:ComputeHash32"]);
    // The core library is always mapped near the code, so its tables show whether we ask.
    let table = list(library(), "System.HexConverter:get_CharToHexLookup");
    assert!(table.contains("0xD1FFAB1E") && !table.contains(" lea      rax"), "{table}");
    assert_has(&list(cart(), "Main"), &["0xD1FFAB1E"]);
}

fn a_pdb_gives_names_and_the_extras_add_lines_bytes_and_tables(host: &str) {
    let list = |extras: &[&str]| succeeds(thru().args(["disasm", "--host", host]).arg(cart()).arg("Sum").args(extras));
    let plain = list(&[]);
    assert_has(
        &plain,
        &["; arg0 prices ref enregistered", "; loc0 total i64 [rbp-0x", "; write-through total", "; home reload total"],
    );
    assert!(!plain.contains("IL_") && !plain.contains("table"), "{plain}");

    let full = list(&["--show", "source,il,bytes,eh,unwind,gc"]);
    assert_has(&full, &[";; Cart.cs:20 total -= index;\n", " ldelem.i4\n", " 55 push rbp\n", "; +1 push rbp\n"]);
    assert_has(
        &full,
        &["; EH table, inner to outer", ") catch [0x", "; GC table, interruptible in [0x", "; rdi ref in [0x"],
    );
    assert_has(
        &succeeds(thru().args(["disasm", "--show", "il"]).arg(cart()).arg("Main")),
        &["call Shop.Cart:Sum\n", "newarr System.Int32\n"],
    );
}

#[test]
fn a_source_file_that_has_changed_is_not_quoted() {
    let original = cart();
    let (folder, source) =
        (tempfile::tempdir().unwrap(), fs::read(xtask::project_path("tests/fixtures/Cart.cs")).unwrap());
    let mut pdb = fs::read(original.with_extension("pdb")).unwrap();
    let digest = <sha2::Sha256 as sha2::Digest>::digest(source);
    let at = pdb.windows(digest.len()).position(|bytes| *bytes == digest[..]).unwrap();
    pdb[at] ^= 1;
    fs::write(folder.path().join("Cart.pdb"), pdb)
        .and_then(|()| fs::copy(original, folder.path().join("Cart.dll")))
        .unwrap();
    assert_has(
        &succeeds(thru().args(["disasm", "--show", "source", "Cart.dll", "Sum"]).current_dir(&folder)),
        &[";; Cart.cs:20\n"],
    );
}

fn the_dump_has_each_phase_the_intervals_and_the_decisions(host: &str) {
    let mut thru = thru();
    thru.env("DOTNET_JitDump", "Cart:Sum").env("THRU_METHODS", "eh").env("THRU_STRESS", "regs");
    let dump = succeeds(thru.args(["run", "--host", host]).arg(cart()));
    assert_has(
        &dump,
        &["*** after import\n", "*** after build-ssa\n", "*** after select-instructions\n", "*** after emit\n"],
    );
    assert_has(
        &dump,
        &["Intervals, by instruction:", " i64 loc0: [", ", live into B", " must be in rdi\n", "in the stub: store %"],
    );
    assert_has(&dump, &[": where needed, for ", "*** phase times\nimport ", "\nallocate-registers ", " us 100.0%\n"]);
}

fn a_pattern_that_matches_nothing_offers_the_nearest_names(host: &str) {
    let parts = ["no method matches `Enreg:Chek`", "nearest are:\n  Enreg:Check(int):int:this"];
    fails_with(thru().args(["disasm", "--host", host]).arg(program("enreg")).arg("Enreg:Chek"), &parts);
}

#[test]
fn a_running_program_obeys_the_dotnet_switches() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut thru = thru();
    thru.env("THRU_METHODS", "eh").env("DOTNET_JitDisasm", "Enreg::Run").env("DOTNET_JitStdOutFile", file.path());
    assert!(!succeeds(thru.arg("run").arg(program("enreg"))).contains("listing"));
    let listing = fs::read_to_string(file.path()).unwrap();
    assert!(
        listing.contains("method Enreg:Run():int:this (FullOpts)\n; Emitting code for X64 by ThruJIT"),
        "{listing}"
    );
}

/// Works the weights out again from the text of a listing, which has loops, cold stubs and a funclet.
fn the_metrics_agree_with_the_listing(host: &str) {
    let out = tempfile::tempdir().unwrap();
    let report = report(jitdiff(host).args(["--method", "Sum", "--out"]).arg(out.path()));
    let listing = fs::read_to_string(out.path().join("base/Sample.dasm")).unwrap();
    assert!(["loop depth 1", "cold stub", "catch funclet"].iter().all(|part| listing.contains(part)), "{listing}");

    let (mut weight, mut in_funclet, mut total) = (1.0, false, 0.0);
    for line in listing.lines() {
        in_funclet |= line.starts_with("; ---- catch funclet");
        if line.starts_with("G_M") {
            let heat = if line.contains("loop depth 1") { 8.0 } else { 1.0 };
            weight = if in_funclet || line.contains("cold stub") { heat * 0.01 } else { heat };
        } else if line.starts_with(' ') {
            total += weight;
        }
    }
    let reported = report.methods[0]["base"]["weighted_instructions"].as_f64().unwrap();
    assert!((reported - total).abs() < 0.005, "{reported} against {total} in:\n{listing}");
}
