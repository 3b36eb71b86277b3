//! ``N.C`1[int]:M[long](int[],byref):bool:this``.

use std::fmt::{self, Write};

use metadata::{Primitive, Type};

use crate::methods::Source;
use crate::site::Site;
use crate::types::Kind;
use crate::{Class, Method, stubs};

/// What lies deeper, or past that length, is printed as `...`.
const MAX_DEPTH: u32 = 24;
const MAX_BYTES: usize = 1 << 16;

pub(crate) fn listed_class(class: Class) -> String {
    let mut name = String::new();
    push_class(&mut name, class, 0);
    name
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut name = listed_class(self.class());
        write!(name, ":{}", self.name())?;
        push_arguments(&mut name, self.arguments(), 0);
        match self.source() {
            Source::Stub(stub) if let Some(target) = stub.target() => write!(name, " for {target}")?,
            Source::Stub(_) => name.push_str("()"),
            // The rest is left out if the signature does not load.
            Source::Declared(_) => name.push_str(&signature(*self).unwrap_or_default()),
        }
        formatter.write_str(&name)
    }
}

fn signature(method: Method) -> Option<String> {
    let (site, signature, mut text) = (Site::of_method(method), method.declaration()?.signature().ok()?, String::new());
    let push = |text: &mut String, ty: &Type| {
        match ty.unmodified() {
            Type::ByRef(_) => text.push_str("byref"),
            Type::Pointer(_) | Type::FunctionPointer(_) => text.push_str("ptr"),
            ty => push_type(text, as_in_dotnet(site.resolve(ty).ok()?), 0),
        }
        Some(())
    };
    text.push('(');
    for (position, parameter) in signature.parameters.iter().enumerate() {
        text.push_str(if position > 0 { "," } else { "" });
        push(&mut text, parameter)?;
    }
    text.push(')');
    if *signature.result.unmodified() != Type::Primitive(Primitive::Void) {
        text.push(':');
        push(&mut text, &signature.result)?;
    }
    text.push_str(if signature.has_this && !signature.explicit_this { ":this" } else { "" });
    Some(text)
}

/// .NET knows a type with `__Canon` anywhere in it only by its canonical form: `List<__Canon>[]` is `__Canon[]`.
fn as_in_dotnet(class: Class) -> Class {
    let has_any_reference = class.is_shared() && listed_class(class).contains("System.__Canon");
    if has_any_reference { class.canonical().unwrap_or(class) } else { class }
}

fn push_class(name: &mut String, class: Class, depth: u32) {
    match class.kind() {
        _ if depth > MAX_DEPTH || name.len() > MAX_BYTES => name.push_str("..."),
        Kind::Vector(element) | Kind::Array(element, _) => {
            push_type(name, element, depth + 1);
            name.push('[');
            name.extend((1..stubs::rank(class)).map(|_| ','));
            name.push(']');
        }
        Kind::Named(definition, arguments) => {
            name.push_str(&definition.to_string());
            push_arguments(name, arguments, depth + 1);
        }
        _ => name.push_str(&class.to_string()),
    }
}

fn push_arguments(name: &mut String, arguments: &[Class], depth: u32) {
    for (position, &argument) in arguments.iter().enumerate() {
        name.push(if position > 0 { ',' } else { '[' });
        push_type(name, argument, depth);
    }
    name.push_str(if arguments.is_empty() { "" } else { "]" });
}

/// An enum is spelt as its underlying type.
fn push_type(name: &mut String, class: Class, depth: u32) {
    let keyword = match (class.kind(), class.primitive()) {
        (Kind::Pointer(_) | Kind::FunctionPointer(..), _) => "ptr",
        (Kind::ByRef(_), _) => "byref",
        (_, Some(primitive)) if let Some(keyword) = primitive.keyword() => keyword,
        _ => return push_class(name, class, depth),
    };
    name.push_str(keyword);
}
