//! Small assemblies that ask for a great deal of work.

use thrujit_loader::{Assembly, Class};
use xtask::Source;

use crate::{SDK, TYPES, class, open};

/// Work that doubles at each level would never end.
const LEVELS: usize = 40;

/// `level` gives the declaration at each level.
fn generated(fixed: &str, level: impl Fn(usize) -> String) -> Assembly {
    let mut text = ".assembly extern System.Runtime { }\n.assembly Levels { }\n".to_owned();
    text += ".method static void Main() { .entrypoint ret }\n";
    text += fixed;
    text.extend((0..LEVELS).map(level));
    open(&SDK.compile("Levels", &[Source { name: "Levels.il".to_owned(), text }]).unwrap())
}

/// `Pair<T, T>`, then a pair of two of those, and so on.
fn doubled(pair: Class, innermost: Class, levels: usize) -> Class {
    (0..levels).fold(innermost, |inner, _| pair.instantiate(&[inner, inner]).unwrap())
}

#[test]
fn interfaces_whose_arguments_double_at_each_level_load() {
    let fixed =
        format!(".class interface abstract IPair`2<A, B> {{ }} .class interface abstract I{LEVELS}`1<T> {{ }}\n");
    let levels = generated(&fixed, |at| {
        format!(".class interface abstract I{at}`1<T> implements class I{}`1<class IPair`2<!T, !T>> {{ }}\n", at + 1)
    });
    let argument = doubled(class(levels, "IPair`2"), class(levels, "System.String"), LEVELS);
    let last = class(levels, &format!("I{LEVELS}`1")).instantiate(&[argument]).unwrap();
    assert_eq!(class(levels, "I0`1<System.String>").can_cast_to(last), Ok(true));
}

#[test]
fn structs_that_double_in_number_at_each_level_meet_the_limit() {
    let structure = |name: &str, fields: &str| {
        format!(".class sealed {name} extends [System.Runtime]System.ValueType {{ {fields} }}\n")
    };
    let mut fixed = ["Left`1<T>", "Right`1<T>", &format!("S{LEVELS}`1<T>")].map(|name| structure(name, "")).concat();
    fixed += &structure("Tree", ".field valuetype S0`1<float64> root");
    let levels = generated(&fixed, |at| {
        let field = |side| format!(".field valuetype S{}`1<valuetype {side}`1<!T>> {side} ", at + 1);
        structure(&format!("S{at}`1<T>"), &["Left", "Right"].map(field).concat())
    });
    let error = levels.class("", "Tree").unwrap_err();
    assert!(error.message.ends_with("loading has taken more than 250000 steps."), "{error}");
    assert_eq!(class(levels, "S39`1<System.Single>").instance_fields().unwrap().len(), 2);
}

#[test]
fn a_cast_whose_questions_double_at_each_level_meets_the_limit() {
    let types = open(&TYPES);
    let cast = |levels| {
        let [from, to] = ["Dog", "Animal"].map(|name| doubled(class(types, "IPair`2"), class(types, name), levels));
        from.can_cast_to(to).map_err(|error| error.message.ends_with("its variance makes a cast too hard to decide."))
    };
    assert_eq!((cast(10), cast(LEVELS)), (Ok(true), Err(true)));
}

#[test]
fn overlapping_fields_cannot_multiply_references() {
    let error = open(&TYPES).class("", "Overlaid").unwrap_err();
    assert!(error.message.ends_with("its fields have more than 8388608 references."), "{error}");
}
