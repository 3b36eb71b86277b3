//! Names as .NET's own listings print them: ``N.C`1[int]:M[long](int[],byref):bool:this``.

use crate::ee::{Class, Ee, Field, Method, Result, cor_type};

/// Generic code can nest types without bound, and each level of `Pair<T, T>` doubles a name. What lies deeper, or past
/// that length, is printed as `...`.
const MAX_DEPTH: u32 = 24;
const MAX_BYTES: usize = 1 << 16;

pub fn class(ee: Ee, class: Class) -> Result<String> {
    let mut name = String::new();
    push_class(&mut name, ee, class, 0)?;
    Ok(name)
}

pub fn field(ee: Ee, owner: Class, field: Field) -> Result<String> {
    Ok(format!("{}:{}", class(ee, owner)?, ee.field_name(field)?))
}

pub fn method(ee: Ee, method: Method) -> Result<String> {
    let mut name = head(ee, method)?;
    let signature = ee.method_signature(method)?;
    name.push('(');
    for (index, argument) in ee.arguments(&signature).enumerate() {
        let argument = argument?;
        name.push_str(if index > 0 { "," } else { "" });
        let ty = ee.argument_type(&signature, argument, &mut Class::default())? & cor_type::MASK;
        push_type(&mut name, ee, ty, || ee.argument_class(&signature, argument), 0)?;
    }
    name.push(')');
    if u32::from(signature.result_type) != cor_type::VOID {
        name.push(':');
        push_type(&mut name, ee, signature.result_type.into(), || Ok(signature.result_class), 0)?;
    }
    if signature.has_implicit_this() {
        name.push_str(":this");
    }
    Ok(name)
}

/// The name up to its parameters. It loads no types, so it works where the signature does not load.
pub fn head(ee: Ee, method: Method) -> Result<String> {
    let mut name = class(ee, ee.method_class(method)?)?;
    name.push(':');
    name.push_str(&ee.method_name(method)?);
    push_instantiation(&mut name, ee, ee.method_type_arguments(method), 0)?;
    Ok(name)
}

fn push_class(name: &mut String, ee: Ee, class: Class, depth: u32) -> Result<()> {
    if depth > MAX_DEPTH || name.len() > MAX_BYTES {
        name.push_str("...");
    } else if let rank @ 1.. = ee.array_rank(class)? {
        let mut element = Class::default();
        let ty = ee.element_type(class, &mut element)?;
        push_type(name, ee, ty, || Ok(element), depth + 1)?;
        name.push('[');
        name.extend((1..rank).map(|_| ','));
        name.push(']');
    } else {
        name.push_str(&ee.class_name(class)?);
        push_instantiation(name, ee, ee.class_type_arguments(class), depth + 1)?;
    }
    Ok(())
}

fn push_instantiation(
    name: &mut String,
    ee: Ee,
    arguments: impl Iterator<Item = Result<Class>>,
    depth: u32,
) -> Result<()> {
    let mut separator = '[';
    for argument in arguments {
        let argument = argument?;
        name.push(std::mem::replace(&mut separator, ','));
        push_type(name, ee, ee.class_cor_type(argument)?, || Ok(argument), depth)?;
    }
    name.push_str(if separator == ',' { "]" } else { "" });
    Ok(())
}

fn push_type(name: &mut String, ee: Ee, ty: u32, class: impl FnOnce() -> Result<Class>, depth: u32) -> Result<()> {
    const KEYWORDS: [&str; 22] = [
        "?",
        "void",
        "bool",
        "char",
        "sbyte",
        "byte",
        "short",
        "ushort",
        "int",
        "uint",
        "long",
        "ulong",
        "nint",
        "nuint",
        "float",
        "double",
        "string",
        "ptr",
        "byref",
        "struct",
        "class",
        "typedbyref",
    ];
    if matches!(ty, cor_type::STRING | cor_type::VALUE_CLASS | cor_type::CLASS | cor_type::TYPED_REFERENCE)
        && let Some(class) = class()?.non_null()
    {
        return push_class(name, ee, class, depth);
    }
    name.push_str(KEYWORDS.get(ty as usize).unwrap_or(&"?"));
    Ok(())
}
