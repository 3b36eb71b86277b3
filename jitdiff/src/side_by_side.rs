//! Two listings of one method in two columns, marked as `diff --side-by-side` marks them.

use std::fmt::{self, Formatter};
use std::time::{Duration, Instant};

use anstyle::Style;
use disasm::{Listing, printable};
use similar::{Algorithm, DiffTag};

use crate::summary::text::{BETTER, WORSE};

/// Longer lines on the left are cut, so that the columns stay in line.
const WIDEST_COLUMN: usize = 72;
/// Past this, the lines of a huge method are matched less well.
const PATIENCE: Duration = Duration::from_secs(2);

/// The locals and the code of two listings, line against line. The mark is ` `, `|`, `<` or `>`.
pub fn rows<'a>(base: &'a str, diff: &'a str) -> Vec<(&'a str, char, &'a str)> {
    let [base, diff] = [base, diff].map(body);
    let mut rows = Vec::new();
    for step in
        similar::capture_diff_slices_deadline(Algorithm::Patience, &base, &diff, Some(Instant::now() + PATIENCE))
    {
        let (tag, left, right) = step.as_tag_tuple();
        let (left, right) = (&base[left], &diff[right]);
        rows.extend((0..left.len().max(right.len())).map(|index| match (left.get(index), right.get(index)) {
            (Some(&left), Some(&right)) => (left, if tag == DiffTag::Equal { ' ' } else { '|' }, right),
            (Some(&left), None) => (left, '<', ""),
            (None, right) => ("", '>', *right.unwrap_or(&"")),
        }));
    }
    rows
}

fn body(listing: &str) -> Vec<&str> {
    let lines = listing.lines().skip(2).take_while(|line| !line.starts_with(Listing::LAST_LINE));
    lines.filter(|line| !line.is_empty()).collect()
}

pub struct SideBySide<'a> {
    pub titles: &'a [String; 2],
    pub base: &'a str,
    pub diff: &'a str,
    pub has_colour: bool,
}

impl fmt::Display for SideBySide<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [base, diff] = [("base", 0), ("diff", 1)].map(|(name, side)| format!("; {name}: {}", self.titles[side]));
        let rows = rows(self.base, self.diff);
        let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0).clamp(40, WIDEST_COLUMN);
        writeln!(out, "{}", printable(self.diff.lines().chain(self.base.lines()).next().unwrap_or_default()))?;
        for (left, mark, right) in [(base.as_str(), ' ', diff.as_str())].into_iter().chain(rows) {
            let is_marked = self.has_colour && mark != ' ';
            let [old, new] = [WORSE, BETTER].map(|style| if is_marked { style } else { Style::new() });
            let (left, right) = (printable(left), printable(right));
            let line = format!("{old}{left:<width$.width$}{old:#} {mark} {new}{right}");
            writeln!(out, "{}{new:#}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::SideBySide;

    #[test]
    fn marks_lines_that_differ() {
        let listing = |code: &str| format!("; Assembly listing\n; Emitting\n{code}\n; Total bytes of code 1\n");
        let (base, diff) = (listing("push\nload\nadd\nstore\nret"), listing("push\nadd\nmove\nret\nint3"));
        let text =
            SideBySide { titles: &["A".into(), "B".into()], base: &base, diff: &diff, has_colour: false }.to_string();
        let rows: Vec<String> =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let expected = ["; base: A ; diff: B", "push push", "load <", "add add", "store | move", "ret ret", "> int3"];
        assert_eq!(rows[1..], expected);
    }
}
