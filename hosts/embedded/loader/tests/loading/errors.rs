use std::fs;
use std::path::Path;

use thrujit_loader::{Assembly, ErrorKind};

use crate::{BROKEN, TYPES, class, compile, open};

#[test]
fn an_illegal_type_is_a_type_load_error() {
    let broken = open(&BROKEN);
    let cases = [
        ("Hen", "'Hen': it extends or contains itself"),
        ("Nest", "'Nest': it extends or contains itself"),
        ("Friend", "'Nest': it extends or contains itself"),
        ("IRound", "'IRound': it extends or contains itself"),
        ("Growing", "more than 200 types wait for each other"),
        ("Punned", "the reference at offset 0 is misaligned, or overlaps"),
        ("Huge", "it has more than 67108864 bytes"),
        ("Heavier", "'Heavier': it has more than 67108864 bytes"),
        ("Unsealed", "it extends 'System.String', which is sealed"),
    ];
    // A failure leaves nothing half loaded, so it comes again.
    for (name, expected) in cases.into_iter().chain(cases) {
        let error = broken.class("", name).unwrap_err();
        assert!(error.kind == ErrorKind::TypeLoad && error.message.contains(expected), "{name}: {error}");
    }
    assert_eq!(broken.class("", "Orphan").unwrap_err().kind, ErrorKind::MissingAssembly);
}

#[test]
fn a_parent_that_expands_for_ever_meets_the_limit() {
    let error = open(&TYPES).class("", "Endless`1").unwrap_err();
    assert!(error.message.ends_with("its type arguments nest more than 1024 deep."), "{error}");
}

#[test]
fn a_declined_method_has_a_typed_error_that_names_what_is_missing() {
    let uses = class(open(&BROKEN), "Uses");
    let cases = [
        ("Method", ErrorKind::MissingMethod, "Method not found: 'Void System.Math.Halve(Int32)'."),
        ("Field", ErrorKind::MissingField, "Field not found: 'System.Math.Half'."),
        ("Dispatch", ErrorKind::MissingMethod, "'Uses:Field()' is static"),
        ("Type", ErrorKind::TypeLoad, "Could not load type 'System.Halves': the assembly 'System.Runtime'"),
        ("Assembly", ErrorKind::MissingAssembly, "Could not load file or assembly 'Absent'"),
    ];
    for (name, kind, expected) in cases {
        let error = compile(uses.method(name).unwrap()).unwrap_err();
        assert!(error.kind == kind && error.message.starts_with(expected), "{name}: {error}");
    }
    assert_eq!(compile(uses.method("Reference").unwrap()), Ok(()));
}

/// A copy of the fixture with other bytes in one place, for what the assembler will not write.
fn patched(name: &str, old: [u8; 4], new: [u8; 4]) -> Assembly {
    let mut bytes = fs::read(&*BROKEN).unwrap();
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes[at..at + new.len()].copy_from_slice(&new);
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.dll"));
    fs::write(&path, bytes).unwrap();
    open(&path)
}

#[test]
fn a_class_needs_a_parent() {
    const FLAGS: u32 = 0x11_24a1;
    let of_class = FLAGS & !metadata::TypeFlags::INTERFACE.bits();
    let error = patched("Parentless", FLAGS.to_le_bytes(), of_class.to_le_bytes()).class("", "IMarked").unwrap_err();
    assert_eq!(error.message, "Could not load type 'IMarked': it extends no class.");
}

#[test]
fn a_generic_method_needs_the_right_number_of_arguments() {
    // The blob of `<float64>` has its length, its kind, its count and its type.
    let uses = class(patched("Miscounted", [3, 0x0a, 1, 0x0d], [3, 0x0a, 0, 0x0d]), "Uses");
    let error = compile(uses.method("Instance").unwrap()).unwrap_err();
    assert_eq!(error.kind, ErrorKind::BadImage);
    assert!(error.message.ends_with("the method 'Generic' takes 1 type arguments and is given 0"), "{error}");
}
