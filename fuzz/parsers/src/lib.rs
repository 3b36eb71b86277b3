//! Each target gives any bytes to one of our parsers, and uses what comes out. An error is fine, and a panic is not.
#![forbid(unsafe_code)]

extern crate metadata as thrujit_metadata;

mod il;
#[path = "../../../hosts/embedded/metadata/tests/reader/walk.rs"]
mod walk;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use jit::pattern::Patterns;
use jit::{Config, Extras};
use metadata::Module;

pub type Target = fn(&[u8]);

pub const TARGETS: &[(&str, Target)] = &[
    ("assembly", assembly),
    ("signature", signature),
    ("il", il::compile),
    ("pdb", pdb),
    ("ir", ir_text),
    ("pattern", pattern),
];

fn read_everything(module: &Module) {
    walk::Walk::of(module);
    let mut extras = Extras::default();
    extras.il = true;
    let mut describer = source::Describer::new(module, module.open_pdb().ok().flatten(), extras);
    source::bodies(module).into_iter().flatten().for_each(|body| _ = describer.describe(body.token));
}

fn assembly(input: &[u8]) {
    Module::from_vec("input", input.to_vec()).iter().for_each(read_everything);
}

fn signature(input: &[u8]) {
    static SAMPLE: LazyLock<Module> = LazyLock::new(|| {
        Module::from_static("Sample.dll", include_bytes!("../../../jitdiff/sample/Sample.dll"))
            .expect("the sample is valid")
    });
    _ = (SAMPLE.method_signature(input), SAMPLE.field_signature(input), SAMPLE.member_signature(input));
}

/// The input takes the place of the PDB beside the assembly in `PDB_OWNER`.
fn pdb(input: &[u8]) {
    static OWNER: LazyLock<PathBuf> =
        LazyLock::new(|| env::var_os("PDB_OWNER").expect("PDB_OWNER names an assembly").into());
    fs::write(OWNER.with_extension("pdb"), input).expect("the folder can be written");
    read_everything(&Module::open(&OWNER).expect("the assembly is valid"));
}

fn ir_text(input: &[u8]) {
    let Some(function) =
        ir::parse(&String::from_utf8_lossy(input)).ok().filter(|function| ir::verify(function).is_ok())
    else {
        return;
    };
    let text = function.to_string();
    ir::parse(&text).unwrap_or_else(|error| panic!("{error} in what was printed:\n{text}"));
}

/// The first line has the patterns, and each other the name of a method.
fn pattern(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (first, names) = text.split_once('\n').unwrap_or((&text, ""));
    let patterns = Patterns::parse(first);
    names.lines().for_each(|name| _ = (patterns.matches(name, name), patterns.for_any_types().matches(name, name)));
    patterns.iter().take(4).for_each(|pattern| _ = pattern.nearest(names.lines()));
    _ = Config::from_pairs(&[first]);
}
