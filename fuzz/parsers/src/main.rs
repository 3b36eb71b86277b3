//! libFuzzer, on the target that `PARSER` names.
#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<parsers::Target> = LazyLock::new(|| {
    let name = std::env::var("PARSER").expect("PARSER names a target");
    parsers::TARGETS.iter().find(|(known, _)| *known == name).expect("there is such a target").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
