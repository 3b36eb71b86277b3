//! `jitdiff --html`, in a browser. Screenshots go to `target/tmp`.

use std::path::PathBuf;
use std::time::Instant;

use tempfile::TempDir;

use crate::browser::Browser;
use crate::jitdiff::{Report, jitdiff, report};
use crate::{assert_has, cart, fixture, framework};

const NAMES: &str = "#methods a";

fn open(inputs: &[PathBuf], flags: &[&str]) -> (Browser, Report, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let report = report(jitdiff("embedded").args(inputs).args(flags).arg("--html").arg(folder.path()));
    let start = Instant::now();
    let browser = Browser::open(&folder.path().join("index.html"));
    println!("Chromium started and showed {} methods in {:.1?}", report.methods.len(), start.elapsed());
    (browser, report, folder)
}

#[test]
#[ignore = "needs Chromium: .ci/full runs it"]
fn the_table_sorts_searches_and_leads_to_a_method() {
    let (mut browser, report, folder) = open(&[cart()], &[]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(browser.texts(NAMES)[..2], ["Shop.Cart:Grid(int[][]):long", "Shop.Cart:Sum(int[],int):long"]);
    browser.click("#only-changed");
    browser.click("#methods th button");
    let mut sorted = crate::jitdiff::names(&report.methods);
    sorted.sort_unstable();
    assert_eq!(browser.texts(NAMES), sorted);
    browser.click("#methods th button");
    assert_eq!(browser.texts(NAMES)[0], *sorted.last().unwrap());

    browser.click("#chart .bar");
    assert_eq!(browser.texts(NAMES).len().to_string(), browser.texts("#chart .bar text")[0]);
    browser.click("#search");
    browser.type_text("cart SUM");
    assert_eq!(browser.texts(NAMES), ["Shop.Cart:Sum(int[],int):long"]);

    browser.click(NAMES);
    assert!(browser.texts("#asm .added").iter().any(|line| line.ends_with("; write-through total")));
    let sides = browser.texts(".locals");
    assert_has(
        &sides[0],
        &["memory: handler-live", "total in the frame", "a load of index", "try #1", "catch funclet"],
    );
    assert_has(
        &sides[1],
        &[
            "lazy: stored in stubs only",
            "total in r",
            "live into catch (System.IndexOutOfRangeException) at Cart.cs:18",
        ],
    );
    browser.screenshot("method.png");
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "needs Chromium: .ci/full runs it"]
fn names_stay_text_and_bugs_come_first() {
    let (mut browser, _, _folder) = open(&[fixture("Hostile.il")], &["--diff", "THRU_PANIC=Main"]);
    assert_has(&browser.texts("#alarms")[0], &["COMPILER BUGS", "first in ../</script><b>up!<img src=x"]);
    assert_eq!(
        browser.texts(NAMES),
        [r#"<img src=x onerror="window.hacked=1">:</script>|``*a*\u{1b}[31m\nb(int[]):int"#]
    );
    browser.screenshot("alarm.png");
    browser.click(NAMES);
    assert_has(&browser.texts(".locals")[0], &["<u>values"]);
    assert_eq!(
        browser.evaluate("[document.querySelectorAll('img, b, u').length, 'hacked' in window]"),
        serde_json::json!([0, false])
    );
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn the_whole_framework_is_loaded_only_as_it_is_looked_at() {
    let (mut browser, report, _folder) = open(&[framework("")], &[]);
    assert!(report.methods.len() > 100_000 && browser.texts(NAMES).len() == 100);
    browser.screenshot("overview.png");
    browser.evaluate("byId('method-list').scrollTop = 1e6");
    assert!(!browser.texts("#methods tbody tr:nth-child(200)").is_empty());

    let start = Instant::now();
    browser.click("#only-changed");
    browser.click("#methods th button");
    browser.click("#search");
    browser.type_text("XmlSqlBinaryReader:ReadDoc(");
    browser.click(NAMES);
    assert!(browser.texts("#asm tr").len() > 100 && browser.evaluate("chunks.size") == 1);
    println!("Listing all, sorting, searching and opening a method took {:.1?}", start.elapsed());
    browser.screenshot("large-method.png");
    assert_eq!(browser.errors, [""; 0]);
}
