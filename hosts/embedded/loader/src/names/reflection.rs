//! `Name`, `Namespace`, `FullName` and `ToString()` of a `System.Type`.

use std::fmt;

use crate::types::{Kind, flag};
use crate::{Assembly, Class};

/// A name can double in length with each level of arguments. The rest is printed as `...`.
const MAX_BYTES: usize = 1 << 20;
const CORE_IDENTITY: &str = "Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Name,
    FullName,
    ToString,
}

impl Class {
    pub fn name(self) -> String {
        spell(self, Form::Name)
    }

    pub fn namespace(self) -> Option<String> {
        match self.kind() {
            Kind::Named(definition, _) | Kind::Parameter(definition, _) => {
                let namespace = super::namespace(definition.module(), definition.0.id);
                (!namespace.is_empty()).then(|| namespace.to_owned())
            }
            _ => self.element()?.namespace(),
        }
    }

    pub fn full_name(self) -> Option<String> {
        let innermost = std::iter::successors(Some(self), |class| class.element()).last()?;
        let is_nameless = innermost.is_open() && !innermost.has(flag::GENERIC_DEFINITION)
            || matches!(innermost.kind(), Kind::FunctionPointer(..));
        (!is_nameless).then(|| spell(self, Form::FullName))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&spell(*self, Form::ToString))
    }
}

fn spell(class: Class, form: Form) -> String {
    let mut name = String::new();
    push(&mut name, class, form);
    name
}

fn push(name: &mut String, class: Class, form: Form) {
    if name.len() > MAX_BYTES {
        return name.push_str("...");
    }
    if let Some(element) = class.element() {
        push(name, element, form);
    }
    match class.kind() {
        Kind::Named(definition, _) if form == Form::Name => push_escaped(name, definition.0.name.name),
        Kind::Named(definition, arguments) => {
            for (position, part) in super::nesting(definition.module(), definition.0.id).iter().rev().enumerate() {
                name.push_str(if position > 0 { "+" } else { "" });
                push_escaped(name, &part.to_string());
            }
            if !(arguments.is_empty() || form == Form::FullName && class.has(flag::GENERIC_DEFINITION)) {
                push_list(name, arguments, form, ["[", ",", "]"]);
            }
        }
        Kind::Vector(_) => name.push_str("[]"),
        Kind::Array(_, 1) => name.push_str("[*]"),
        Kind::Array(_, rank) => name.push_str(&format!("[{}]", ",".repeat(rank as usize - 1))),
        Kind::Pointer(_) => name.push('*'),
        Kind::ByRef(_) => name.push('&'),
        Kind::FunctionPointer(..) if form == Form::Name => {}
        Kind::FunctionPointer(_, parts) => {
            push(name, parts[0], Form::ToString);
            push_list(name, &parts[1..], Form::ToString, ["(", ", ", ")"]);
        }
        Kind::Parameter(owner, number) => {
            let parameters = owner.module().generic_params(owner.0.id).unwrap_or_default();
            name.push_str(parameters.get(number as usize).map_or("?", |parameter| parameter.name));
        }
        Kind::MethodParameter(number) => name.push_str(&format!("!!{number}")),
        Kind::AnyReference => name.push_str(if form == Form::Name { "__Canon" } else { "System.__Canon" }),
        Kind::AnyInteger(integer) => push(name, integer, form),
    }
}

fn push_list(name: &mut String, classes: &[Class], form: Form, [open, separator, close]: [&str; 3]) {
    name.push_str(open);
    for (position, &class) in classes.iter().enumerate() {
        name.push_str(if position > 0 { separator } else { "" });
        name.push_str(if form == Form::FullName { "[" } else { "" });
        push(name, class, form);
        if form == Form::FullName {
            name.push_str(&format!(", {}, {}]", class.assembly(), identity(class.assembly())));
        }
    }
    name.push_str(close);
}

fn push_escaped(name: &mut String, part: &str) {
    for character in part.chars() {
        name.extend(",[]&*+\\".contains(character).then_some('\\'));
        name.push(character);
    }
}

/// That of a signed assembly leaves out its key.
fn identity(assembly: Assembly) -> String {
    let Some(row) = assembly.metadata().assembly().ok().filter(|_| !assembly.is_core()) else {
        return CORE_IDENTITY.to_owned();
    };
    let culture = if row.culture.is_empty() { "neutral" } else { row.culture };
    let key = if row.public_key.is_empty() { ", PublicKeyToken=null" } else { "" };
    format!("Version={}.{}.{}.{}, Culture={culture}{key}", row.major, row.minor, row.build, row.revision)
}
