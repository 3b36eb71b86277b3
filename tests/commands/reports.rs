//! The report of `jitdiff` as text and as Markdown, and how both commands behave in a shell.

use std::fs;
use std::process::{Command, Stdio};

use crate::harness::{command, run, thru};
use crate::jitdiff::{jitdiff, report};
use crate::{assert_has, cart, fails_with, fixture, framework, succeeds};

const ESCAPE: char = '\x1b';

#[test]
fn the_report_says_whether_it_helped_where_and_why() {
    let mut jitdiff = jitdiff("embedded");
    let report = report(jitdiff.args([cart(), fixture("Shapes.cs")]).args([
        "--metric",
        "weighted_stalls,code_bytes",
        "--top",
        "1",
    ]));
    let total = |side: &str, key: &str| report.methods.iter().map(|it| it[side][key].as_u64().unwrap()).sum::<u64>();
    let row = |title: &str, key: &str| format!("\n {title} {} {} ", total("base", key), total("diff", key));
    assert_has(
        &report.text,
        &[&row("code_bytes", "code_bytes"), &row("hot body", "hot_bytes"), &row("funclets", "funclet_bytes")],
    );
    assert_eq!(
        total("diff", "code_bytes"),
        ["hot_bytes", "stub_bytes", "funclet_bytes"].iter().map(|key| total("diff", key)).sum::<u64>()
    );
    assert_has(
        &report.text,
        &["weighted_stalls: -100.0% in total", "Changed methods:", "gains in weighted_stalls, by assembly (1 in all)"],
    );

    let best: Vec<&str> =
        report.text.lines().skip_while(|line| !line.contains("weighted_stalls, by method")).take(4).collect();
    assert!(best[2].ends_with("Cart!Shop.Cart:Grid(int[][]):long"), "{}", report.text);
    assert!(
        best[3].trim_start().starts_with("seen ") && best[3].contains("(memory: handler-live -> lazy"),
        "{}",
        report.text
    );
}

#[test]
fn a_regression_fails_only_when_asked_and_past_the_margin() {
    let code = |flags: &[&str]| run(jitdiff("embedded").args(flags).arg(cart())).code;
    let backwards = |flag| code(&["--base", "THRU_EH=lazy", "--diff", "THRU_EH=off", flag]);
    assert_eq!(code(&["--fail-on-regression"]), 0);
    assert_eq!(
        ["--top=3", "--fail-on-regression", "--fail-on-regression=5", "--fail-on-regression=100000%"].map(backwards),
        [0, 3, 3, 0]
    );
}

#[test]
fn a_compiler_bug_stands_out_and_counts_as_a_regression() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut jitdiff = jitdiff("embedded");
    let outcome =
        run(jitdiff.args(["--diff", "THRU_PANIC=Sum", "--fail-on-regression", "--md"]).arg(file.path()).arg(cart()));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (3, "jitdiff: regression: compiler bugs: 1\n"));
    assert!(outcome.stdout.ends_with("first in Cart!Shop.Cart:Sum(int[],int):long\n"), "{}", outcome.stdout);
    let markdown = fs::read_to_string(file.path()).unwrap();
    assert_eq!(markdown.lines().find(|line| line.starts_with("###")), Some("### COMPILER BUGS, by reason"));
}

#[test]
fn names_stay_text_on_the_terminal_in_markdown_and_in_file_names() {
    use pulldown_cmark::{Event, Options, Parser};

    let folder = tempfile::tempdir().unwrap();
    let mut jitdiff = jitdiff("embedded");
    let text = succeeds(
        jitdiff
            .arg(fixture("Hostile.il"))
            .args(["--method", "*", "--out", "out", "--md", "report.md"])
            .current_dir(&folder),
    );
    let name = r#"../</script><b>up!<img src=x onerror="window.hacked=1">:</script>|``*a*\u{1b}[31m\nb(int[]):int"#;
    assert!(text.contains(name) && !text.contains(ESCAPE), "{text}");
    let files: Vec<_> =
        fs::read_dir(folder.path().join("out/base")).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(files, [".._<_script><b>up.dasm"]);

    let markdown = fs::read_to_string(folder.path().join("report.md")).unwrap();
    let events: Vec<Event> = Parser::new_ext(&markdown, Options::ENABLE_TABLES).collect();
    assert!(events.contains(&Event::Code(name.into())), "{markdown}");
    let is_foreign_markup =
        |event: &Event| matches!(event, Event::Html(html) | Event::InlineHtml(html) if !html.contains("details>"));
    assert!(!events.iter().any(is_foreign_markup), "{markdown}");
}

#[test]
fn a_terminal_gets_colour_and_a_progress_bar_unless_it_says_no_color() {
    let on_terminal = |no_color: &str| {
        let mut script = command("script");
        script.args(["-qec", r#"stty cols 120 rows 40; "$JITDIFF" "$INPUT""#, "/dev/null"]).env("TERM", "xterm");
        script.env("JITDIFF", env!("CARGO_BIN_EXE_jitdiff")).env("INPUT", framework("System.Formats.Tar.dll"));
        succeeds(script.env("NO_COLOR", no_color).env_remove("CLICOLOR"))
    };
    let (coloured, plain) = (on_terminal(""), on_terminal("1"));
    assert!(coloured.contains("\x1b[32m") && coloured.contains(" methods, "), "{coloured}");
    assert!(!plain[plain.find("base: ").unwrap()..].contains(ESCAPE), "{plain}");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (mut disasm, mut tax, mut jitdiff) = (thru(), thru(), jitdiff("embedded"));
    for command in [disasm.arg("disasm"), tax.arg("tax"), &mut jitdiff] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.arg(cart()).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_closed_stderr_leaves_the_exit_code_as_it_is() {
    let code = |command: &mut Command| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        command.stdout(Stdio::null()).stderr(writer).status().unwrap().code()
    };
    assert_eq!(code(jitdiff("embedded").args(["--method", "Sum Missing"])), Some(0));
    assert_eq!(code(thru().arg("disasm").arg(fixture("BadToken.il"))), Some(0));
    assert_eq!(code(thru().args(["disasm", "missing.dll"])), Some(1));
}

#[test]
fn an_assembly_in_the_place_of_an_output_or_a_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let assembly = folder.path().join("Cart.dll");
    fs::copy(cart(), &assembly).unwrap();
    for (option, cause) in [("--json", "overwritten"), ("--md", "overwritten"), ("--reference", "takes a folder")] {
        fails_with(jitdiff("dotnet").arg(option).arg(&assembly), &["Cart.dll", cause]);
    }
    assert!(fs::read(assembly).unwrap() == fs::read(cart()).unwrap());
}

#[test]
fn help_has_examples_and_each_command_a_version() {
    for (program, actions) in
        [(env!("CARGO_BIN_EXE_thru"), &["", "run", "disasm", "tax"][..]), (env!("CARGO_BIN_EXE_jitdiff"), &[""])]
    {
        assert!(succeeds(command(program).arg("--version")).ends_with(concat!(" ", env!("CARGO_PKG_VERSION"), "\n")));
        for action in actions {
            assert_has(&succeeds(command(program).args(action.split_terminator(' ')).arg("--help")), &["Examples:"]);
        }
    }
}
