//! Sorts the lines of a listing into the scopes that checks name.

use disasm::Listing;
use thrujit::output::CompiledMethod;

pub struct Line {
    /// With single spaces.
    pub text: String,
    pub scopes: Vec<String>,
}

/// Without its heading, totals and blank lines.
pub fn of(method: &CompiledMethod) -> String {
    let text = Listing::new("case", method, true).to_string();
    let lines = text.lines().skip(2).take_while(|line| !line.starts_with("; Total bytes"));
    lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

pub fn scoped(listing: &str, dump: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |text: &str, scopes: &[&str]| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        lines.push(Line { text, scopes: scopes.iter().map(|&scope| scope.to_owned()).collect() });
    };
    let (mut part, mut label, mut open_trys) = ("entry", "", 0);
    for text in listing.lines() {
        match text.strip_prefix("; ---- ").and_then(|marker| marker.split(' ').next()) {
            Some("try") => open_trys += 1,
            Some("end") => open_trys -= 1,
            Some(funclet) => part = funclet,
            None if text.starts_with(";  ") => add(text, &["locals"]),
            None if !text.starts_with(' ') => label = text,
            None => {
                if ["entry", "try", "rest"].contains(&part) {
                    part = if open_trys > 0 {
                        "try"
                    } else if part == "entry" {
                        "entry"
                    } else {
                        "rest"
                    };
                }
                match (label.contains("cold stub"), label.contains("loop depth")) {
                    (true, _) => add(text, &["code", "stubs"]),
                    (false, true) => add(text, &["code", part, "loop"]),
                    (false, false) => add(text, &["code", part]),
                }
            }
        }
    }
    let mut phase = "";
    for text in dump.lines() {
        match text.strip_prefix("*** after ") {
            Some(name) => phase = name,
            None => add(text, &[phase]),
        }
    }
    lines
}
