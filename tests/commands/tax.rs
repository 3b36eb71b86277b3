//! `thru tax`.

use crate::harness::thru;
use crate::jitdiff::{jitdiff, report};
use crate::{assert_has, cart, fixture, succeeds};

crate::on_both_hosts!(the_worst_loop_comes_first_with_its_locals_and_handlers);

fn payers(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.split_once(". Cart!")).map(|(_, method)| method).collect()
}

fn the_worst_loop_comes_first_with_its_locals_and_handlers(host: &str) {
    let text = succeeds(thru().args(["tax", "--host", host]).arg(cart()));
    assert_eq!(payers(&text), ["Shop.Cart:Grid(int[][]):long", "Shop.Cart:Sum(int[],int):long"], "{text}");
    assert_has(
        &text,
        &["2 of the 4 with handlers", "in the loop at Cart.cs:32", "seen is read in or after finally at Cart.cs:36"],
    );
    assert_has(&text, &["total is read in or after catch (System.IndexOutOfRangeException) at Cart.cs:18"]);
    assert!(!text.contains(" sum "), "{text}");
}

#[test]
fn it_names_the_methods_whose_loops_stall_in_ryujits_real_code() {
    let real = report(jitdiff("dotnet").args(["--base", "ryujit"]).arg(cart()));
    let stalling = real.methods.iter().filter(|method| method["base"]["weighted_stalls"] != 0.0);
    let mut stalling: Vec<&str> = stalling.map(|method| method["method"].as_str().unwrap()).collect();
    stalling.sort_unstable();
    assert_eq!(payers(&succeeds(thru().arg("tax").arg(cart()))), stalling);
}

#[test]
fn without_a_pdb_it_gives_il_offsets() {
    let text = succeeds(thru().args(["tax", "--top", "1"]).arg(fixture("Cart.cs")));
    assert_has(&text, &["in the loop at IL_00", "loc0 is read in or after finally at IL_00", "1 more pay"]);
}
