use thrujit_loader::ErrorKind;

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
        ("Type", ErrorKind::TypeLoad, "Could not load type 'System.Halves': the assembly 'System.Runtime'"),
        ("Assembly", ErrorKind::MissingAssembly, "Could not load file or assembly 'Absent'"),
    ];
    for (name, kind, expected) in cases {
        let error = compile(uses.method(name).unwrap()).unwrap_err();
        assert!(error.kind == kind && error.message.starts_with(expected), "{name}: {error}");
    }
    assert_eq!(compile(uses.method("Reference").unwrap()), Ok(()));
}
