//! Mathematics, the text of floats, and characters.

use std::str::FromStr;

use super::{Native, leaf};

macro_rules! function {
    ($method:ident($($others:ident),*)) => {{
        extern "C" fn function(x: f64, $($others: f64),*) -> f64 {
            x.$method($($others),*)
        }
        leaf!(function)
    }};
}

pub(super) fn find(name: &str) -> Option<Native> {
    Some(match name {
        "Digits" => leaf!(digits),
        "ParseDouble" => leaf!(parse::<f64>),
        "ParseSingle" => leaf!(parse::<f32>),
        "ToUpper" => leaf!(to_upper),
        "ToLower" => leaf!(to_lower),
        "TraitsOf" => leaf!(traits_of),
        "Sqrt" => function!(sqrt()),
        "Cbrt" => function!(cbrt()),
        "Floor" => function!(floor()),
        "Ceiling" => function!(ceil()),
        "Truncate" => function!(trunc()),
        "RoundToEven" => function!(round_ties_even()),
        "Sin" => function!(sin()),
        "Cos" => function!(cos()),
        "Tan" => function!(tan()),
        "Asin" => function!(asin()),
        "Acos" => function!(acos()),
        "Atan" => function!(atan()),
        "Sinh" => function!(sinh()),
        "Cosh" => function!(cosh()),
        "Tanh" => function!(tanh()),
        "Exp" => function!(exp()),
        "Log" => function!(ln()),
        "Log2" => function!(log2()),
        "Log10" => function!(log10()),
        "Atan2" => function!(atan2(y)),
        "Pow" => function!(powf(y)),
        "FusedMultiplyAdd" => function!(mul_add(y, z)),
        _ => return None,
    })
}

/// No double has more digits than this that are not zero.
const MAX_PRECISION: u32 = 1100;

/// `rounding` has the numbers of `Rounding`.
unsafe extern "C" fn digits(
    value: f64,
    rounding: u32,
    precision: u32,
    out: *mut u8,
    capacity: u32,
    exponent: &mut i32,
) -> u32 {
    let precision = precision.min(MAX_PRECISION) as usize;
    let text = match rounding {
        0 => format!("{value:e}"),
        1 => format!("{:e}", value as f32),
        2 => format!("{value:.*e}", precision.max(1) - 1),
        _ => format!("{value:.precision$}"),
    };
    let (mantissa, power) = text.split_once('e').unwrap_or((&text, "0"));
    let all = mantissa.replace('.', "");
    let significant = all.trim_start_matches('0');
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    *exponent = power.parse().unwrap_or(0) + point as i32 - 1 - (all.len() - significant.len()) as i32;
    let count = significant.len().min(capacity as usize);
    // SAFETY: the caller has room for that many.
    unsafe { out.copy_from_nonoverlapping(significant.as_ptr(), count) };
    count as u32
}

unsafe extern "C" fn parse<F: FromStr>(text: *const u16, length: u32, value: &mut F) -> u32 {
    if length == 0 {
        return 0;
    }
    // SAFETY: the core library passes that many.
    let text = String::from_utf16_lossy(unsafe { std::slice::from_raw_parts(text, length as usize) });
    // Rust also takes `inf` and `nan`.
    let is_number = text.contains(|letter: char| letter.is_ascii_digit());
    text.parse().ok().filter(|_| is_number).map(|parsed| *value = parsed).is_some().into()
}

/// A character whose mapping is several stays as it is.
fn map_case<I: ExactSizeIterator<Item = char>>(character: u32, map: fn(char) -> I) -> u32 {
    char::from_u32(character)
        .map(map)
        .filter(|it| it.len() == 1)
        .and_then(|mut it| it.next())
        .map_or(character, u32::from)
}

extern "C" fn to_upper(character: u32) -> u32 {
    map_case(character, char::to_uppercase)
}

extern "C" fn to_lower(character: u32) -> u32 {
    map_case(character, char::to_lowercase)
}

/// With the bits of `CharacterTraits`.
extern "C" fn traits_of(character: u32) -> u32 {
    let Some(character) = char::from_u32(character) else { return 0 };
    let tests = [char::is_alphabetic, char::is_uppercase, char::is_lowercase, char::is_numeric, char::is_whitespace];
    tests.iter().enumerate().map(|(bit, test)| u32::from(test(character)) << bit).sum()
}
