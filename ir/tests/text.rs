//! The text form.

use thrujit_ir::{parse, verify};

const EVERY_FORM: &str = include_str!("every_form.ir");

#[test]
fn every_form_prints_as_it_was_read() {
    let function = parse(EVERY_FORM).unwrap();
    verify(&function).unwrap();
    let printed = function.to_string();
    printed.lines().zip(EVERY_FORM.lines()).for_each(|(printed, read)| assert_eq!(printed, read));
    assert_eq!(printed, EVERY_FORM);
}

#[test]
fn comments_spacing_and_unreachable_blocks_are_dropped() {
    let text = "; head\n\nfunction() -> i32\nblock0 :\nreturn   0x10 ; sixteen\nblock1:\nreturn 1";
    assert_eq!(parse(text).unwrap().to_string(), "function () -> i32\nblock0:\n    return 16\n");
}

#[test]
fn an_error_names_the_line_and_what_was_expected() {
    let in_block = |line: &str| format!("function ()\n\nblock0:\n{line}");
    for (text, expected) in [
        (String::new(), "line 1: expected `function`"),
        ("function (i33)".into(), "line 1: expected a type, found `i33`"),
        ("function (i32".into(), "line 1: expected `,` before the end of the line"),
        ("function ()\nhome1 = i32".into(), "line 2: expected `home0` next, found `home1`"),
        ("function ()\nthing0 = i32".into(), "line 2: `thing0` cannot be declared"),
        ("function ()\nsymbol0 = 1 \"open".into(), "line 2: expected a name in quotes, found `\"open`"),
        ("function ()\nregion1 = try in region0 grab block0".into(), "line 2: `grab` is no kind of handler"),
        (in_block("frobnicate"), "line 4: `frobnicate` is no instruction"),
        (in_block("v0 = copy 1"), "line 4: expected `:`, found `=`"),
        (in_block("v0:i32 = add 1,"), "line 4: expected a value before the end of the line"),
        (in_block("v0:i32 = param -1"), "line 4: expected a number in range, found `-1`"),
        (in_block("v0:i64 = address [v1 + v2]"), "line 4: an index needs a scale"),
        (in_block("v0:i64 = address [v1 + 4294967296i64]"), "line 4: an offset must fit in 32 bits"),
        (in_block("fence é"), "line 4: expected the end of the line, found `é`"),
        (in_block("jump block99999999999"), "line 4: expected `blockN`, found `block99999999999`"),
        (in_block("v0:i32 = return"), "line 4: `return` has no result"),
        (in_block("return\nfence"), "line 5: expected a block's label, found `fence`"),
        (in_block("return\nblock0:"), "line 5: `block0` has two labels"),
    ] {
        assert_eq!(parse(&text).map(|_| ()).map_err(|error| error.to_string()), Err(expected.to_owned()));
    }
}

#[test]
fn damaged_text_is_refused_or_read_without_a_panic() {
    let (mut refused, mut read) = (0, 0);
    for (at, damaged) in EVERY_FORM.char_indices().filter(|(_, c)| !c.is_ascii_lowercase()) {
        let replacement = if damaged.is_ascii_digit() { "9" } else { "" };
        match parse(&format!("{}{replacement}{}", &EVERY_FORM[..at], &EVERY_FORM[at + 1..])) {
            Ok(function) if verify(&function).is_ok() => {
                let printed = function.to_string();
                assert_eq!(parse(&printed).unwrap().to_string(), printed);
                read += 1;
            }
            _ => refused += 1,
        }
    }
    assert!(refused > 0 && read > 0);
}
