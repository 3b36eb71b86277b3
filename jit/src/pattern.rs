//! Method patterns: `[assembly!][Namespace.Class[+Nested]:]Method[[instantiation]][(argument types)]`.
//!
//! They are matched against the name that a listing prints, such as ``N.List`1[int]:Add(int):this``. Beside .NET's own
//! syntax, a pattern may leave out the namespace or the arity, separate class and method with `::` or `.`, stand in a
//! comma list, or be pasted from a listing with its return type and tier.

use std::fmt;

use wildmatch::WildMatch;

const SUGGESTIONS: usize = 5;
/// The dots that a method's own name may have, as that of an explicit implementation does. Each costs a copy of the pattern.
const MAX_DOTS_IN_METHOD: usize = 32;

/// A list of patterns, which selects the methods that any of them matches.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    /// Any text is a valid list: method names may hold any character.
    pub fn parse(text: &str) -> Self {
        // A word in parentheses is the tier that follows a name in a listing.
        Self(split_list(text).into_iter().filter(|word| !word.starts_with('(')).map(Pattern::parse).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter()
    }

    /// The same patterns less their instantiations and argument types.
    pub fn for_any_types(&self) -> Self {
        let loosen = |pattern: &Pattern| {
            let head = split_arguments(&pattern.text).0;
            Pattern::parse(&match split_outside_brackets(head, ':') {
                Some((class, method)) => format!("{}:{}", without_instantiation(class), without_instantiation(method)),
                // What follows a class's instantiation is the method.
                None => match split_outside_brackets(head, '[')
                    .map(|(open, rest)| (open, split_outside_brackets(rest, ']')))
                {
                    Some((open, Some((_, method)))) => format!("{open}{}", without_instantiation(method)),
                    Some((open, None)) => open.to_owned(),
                    None => head.to_owned(),
                },
            })
        };
        Self(self.0.iter().map(loosen).collect())
    }

    /// `assembly` is a simple name, and `method` a name as listings print it.
    pub fn matches(&self, assembly: &str, method: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(assembly, method))
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    assembly: Option<WildMatch>,
    /// Each way to divide the text into class and method. A dot is ambiguous, as both kinds of name can hold one.
    readings: Vec<Reading>,
    arguments: Option<WildMatch>,
}

#[derive(Clone, Debug)]
struct Reading {
    class: Option<WildMatch>,
    method: WildMatch,
}

impl Pattern {
    fn parse(text: &str) -> Self {
        let compact: String = text.split_whitespace().collect();
        let (assembly, rest) = match split_outside_brackets(&compact, '!') {
            Some((assembly, rest)) => (Some(WildMatch::new_case_insensitive(assembly)), rest),
            None => (None, compact.as_str()),
        };
        let (head, arguments) = split_arguments(rest);
        let reading =
            |class: Option<&str>, method| Reading { class: class.map(WildMatch::new), method: WildMatch::new(method) };
        let readings = match split_outside_brackets(head, ':') {
            Some((class, method)) => vec![reading(Some(class), method.trim_start_matches(':'))],
            None => {
                let dots: Vec<(usize, char)> =
                    outside_brackets(head).filter(|&(at, letter)| letter == '.' && at > 0).collect();
                let last_dots = dots.iter().rev().take(MAX_DOTS_IN_METHOD + 1);
                last_dots
                    .map(|&(at, _)| reading(Some(&head[..at]), &head[at + 1..]))
                    .chain([reading(None, head)])
                    .collect()
            }
        };
        Self { text: text.to_owned(), assembly, readings, arguments: arguments.map(WildMatch::new) }
    }

    pub fn matches(&self, assembly: &str, method: &str) -> bool {
        let name = Name::parse(method);
        self.assembly.as_ref().is_none_or(|pattern| pattern.matches(assembly))
            && self.arguments.as_ref().is_none_or(|pattern| pattern.matches(name.arguments))
            && self.readings.iter().any(|reading| reading.matches(&name))
    }

    /// The few `methods` that look most like this pattern, nearest first.
    pub fn nearest<'a>(&self, methods: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let unqualified = split_outside_brackets(&self.text, '!').map_or(self.text.as_str(), |(_, rest)| rest);
        let head = split_arguments(unqualified).0.replace(['*', '?'], "").to_lowercase();
        let (class, method) = head.rsplit_once([':', '.']).unwrap_or(("", &head));
        let class = last_segment(class.trim_end_matches([':', '.']));
        let likeness = |wanted: &str, name: &str| match wanted {
            "" => 0.0,
            _ => strsim::jaro_winkler(wanted, &last_segment(name).to_lowercase()),
        };
        let mut scored: Vec<(f64, &str)> = methods
            .into_iter()
            .map(|full| {
                let name = Name::parse(full);
                (2.0 * likeness(method, name.method) + likeness(class, name.class), full)
            })
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        scored.dedup();
        scored.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Reading {
    fn matches(&self, name: &Name) -> bool {
        (self.method.matches(name.method) || self.method.matches(without_instantiation(name.method)))
            && self.class.as_ref().is_none_or(|pattern| class_matches(pattern, name.class))
    }
}

fn class_matches(pattern: &WildMatch, class: &str) -> bool {
    let open = without_instantiation(class);
    let instantiation = &class[open.len()..];
    let bare: Vec<&str> = open.split('+').map(|part| part.split('`').next().unwrap_or(part)).collect();
    let bare = bare.join("+");
    [class, open, &bare, &format!("{bare}{instantiation}")].into_iter().any(|spelling| {
        let starts = outside_brackets(spelling).filter(|(_, letter)| matches!(letter, '.' | '+')).map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).any(|start| pattern.matches(&spelling[start..]))
    })
}

/// The parts of a listing's name that patterns can test.
struct Name<'a> {
    class: &'a str,
    method: &'a str,
    arguments: &'a str,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Self {
        let (class, rest) = split_outside_brackets(name, ':').unwrap_or(("", name));
        let (method, arguments) = split_arguments(rest);
        Self { class, method, arguments: arguments.unwrap_or("") }
    }
}

fn last_segment(name: &str) -> &str {
    let open = without_instantiation(name);
    let last = open.rsplit(['.', '+']).next().unwrap_or(open);
    last.split('`').next().unwrap_or(last)
}

fn without_instantiation(name: &str) -> &str {
    split_outside_brackets(name, '[').map_or(name, |(open, _)| open)
}

/// Splits `M(int):long` into `M` and `int`.
fn split_arguments(text: &str) -> (&str, Option<&str>) {
    match split_outside_brackets(text, '(') {
        Some((head, rest)) => (head, Some(split_outside_brackets(rest, ')').map_or(rest, |(arguments, _)| arguments))),
        None => (text, None),
    }
}

fn split_list(text: &str) -> Vec<&str> {
    let separators = outside_brackets(text).filter(|&(_, letter)| letter == ',' || letter.is_whitespace());
    let mut words = Vec::new();
    let mut start = 0;
    for (at, separator) in separators {
        words.push(&text[start..at]);
        start = at + separator.len_utf8();
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn split_outside_brackets(text: &str, separator: char) -> Option<(&str, &str)> {
    let (at, _) = outside_brackets(text).find(|&(_, letter)| letter == separator)?;
    Some((&text[..at], &text[at + separator.len_utf8()..]))
}

/// The characters that no bracket encloses. An opening bracket that nothing closes, as in `<Main*`, is a plain character.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let last_closer = text.rfind([')', ']', '>']);
    let mut depth = 0u32;
    text.char_indices().filter(move |&(at, letter)| {
        let outside = depth == 0;
        match letter {
            '(' | '[' | '<' if last_closer > Some(at) => depth += 1,
            ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        outside
    })
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    const SUM: &str = "Shop.Cart+Line:Sum(int[],int):long:this";
    const ADD: &str = "System.Collections.Generic.Dictionary`2[int,System.__Canon]:Add[long](int,System.__Canon):this";

    #[track_caller]
    fn check(method: &str, accepted: &[&str], refused: &[&str]) {
        for pattern in accepted {
            assert!(Patterns::parse(pattern).matches("App", method), "{pattern} should match {method}");
        }
        for pattern in refused {
            assert!(!Patterns::parse(pattern).matches("App", method), "{pattern} should not match {method}");
        }
    }

    #[test]
    fn dotnet_syntax() {
        check(
            SUM,
            &[
                "Sum",
                "*",
                "S?m",
                "Shop.Cart+Line:Sum",
                "Shop.*:*",
                "App!Sum",
                "A*!*",
                "Sum(int[],int)",
                "Sum(*)",
                "A Sum",
            ],
            &["", "sum", "Su", "*Cart*", "Shop.Cart:Sum", "Other!Sum", "Sum()", "Sum(int[])", "Line:Total"],
        );
    }

    #[test]
    fn forms_that_dotnet_ignores() {
        check(
            SUM,
            &[
                "Line:Sum",
                "Cart+Line:Sum",
                "Line::Sum",
                "Line.Sum",
                "Shop.Cart+Line.Sum",
                "A,Sum",
                "A, Sum(int[], int)",
            ],
            &["ine:Sum", "Cart.Sum", "A,B"],
        );
    }

    #[test]
    fn a_name_pasted_from_a_listing() {
        check(SUM, &[SUM, &format!("{SUM} (Instrumented Tier0)")], &["Shop.Cart+Line:Sum(int):long (FullOpts)"]);
        check(ADD, &[ADD], &[SUM]);
    }

    #[test]
    fn instantiations_are_optional() {
        check(
            ADD,
            &["Add", "Add[long]", "Dictionary:Add", "Dictionary`2:Add", "Dictionary[int,*]:Add", "Dictionary.Add[*]"],
            &["Add[int]", "Dictionary`2[long,*]:Add", "__Canon]:Add"],
        );
    }

    #[test]
    fn types_can_be_left_for_later() {
        let open = "N.Map`2[K,V]:Add[T](K,V):this";
        for text in ["N.Map`2[int,A[]]:Add[long](int,A[]):this", "App!Map[int,*].Add[long]", "Add[long]", "Add(int,*)"]
        {
            let patterns = Patterns::parse(text);
            assert!(!patterns.matches("App", open), "{text}");
            assert!(patterns.for_any_types().matches("App", open), "{text}");
            assert!(!patterns.for_any_types().matches("App", "N.Map`2[K,V]:Clear():this"), "{text}");
        }
    }

    #[test]
    fn names_that_compilers_make() {
        check("C:.ctor():this", &[".ctor", "C..ctor", "C::.ctor"], &["C:.cctor"]);
        check(
            "P+<>c:<Main>b__0_0(int):int:this",
            &["<Main*", "<Main* Other", "<>c:*", "P+<>c:<Main>b__0_0"],
            &["Main"],
        );
        let explicit = "C:N.IMap<K,V[]>.Add(int):this";
        check(explicit, &[explicit, "N.IMap<K,V[]>.Add", "*.Add", "C:*Add"], &["Add"]);
    }

    #[test]
    fn the_size_of_a_pattern_goes_by_its_length() {
        let class = "N.".repeat(60_000) + "C";
        let patterns = Patterns::parse(&format!("{class}.I.M"));
        assert!(patterns.0[0].readings.len() < 100);
        assert!(patterns.matches("App", &format!("{class}:I.M()")));
    }

    #[test]
    fn nearest_names_come_first() {
        let names = ["A.Other:Print()", "A.Other:Sum()", SUM, ADD];
        let nearest = |text| Patterns::parse(text).iter().next().unwrap().nearest(names);
        assert_eq!(nearest("Line:Summ")[..2], [SUM, "A.Other:Sum()"]);
        assert_eq!(nearest("App!dictionary.add(int)")[0], ADD);
    }
}
