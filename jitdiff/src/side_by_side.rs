//! Two listings of one method in two columns, marked as `diff --side-by-side` marks them.

use std::fmt::{self, Formatter};

use similar::{Algorithm, DiffTag};

/// Longer lines on the left are cut, so that the columns stay in line.
const WIDEST_COLUMN: usize = 72;

pub struct SideBySide<'a> {
    pub titles: &'a [String; 2],
    pub base: &'a str,
    pub diff: &'a str,
}

impl fmt::Display for SideBySide<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [base, diff] = [self.base, self.diff].map(body);
        let width = base.iter().map(|line| line.chars().count()).max().unwrap_or(0).clamp(40, WIDEST_COLUMN);
        writeln!(out, "{}", self.base.lines().next().unwrap_or_default())?;
        let mut row = |left: &str, mark: char, right: &str| {
            writeln!(out, "{}", format!("{left:<width$.width$} {mark} {right}").trim_end())
        };
        row(&format!("; base: {}", self.titles[0]), ' ', &format!("; diff: {}", self.titles[1]))?;
        for step in similar::capture_diff_slices(Algorithm::Patience, &base, &diff) {
            let (tag, left, right) = step.as_tag_tuple();
            let (left, right) = (&base[left], &diff[right]);
            for index in 0..left.len().max(right.len()) {
                match (left.get(index), right.get(index)) {
                    (Some(left), Some(right)) => row(left, if tag == DiffTag::Equal { ' ' } else { '|' }, right)?,
                    (Some(left), None) => row(left, '<', "")?,
                    (None, right) => row("", '>', right.unwrap_or(&""))?,
                }
            }
        }
        Ok(())
    }
}

/// The locals and the code. The summary has the totals.
fn body(listing: &str) -> Vec<&str> {
    let lines = listing.lines().skip(2).take_while(|line| !line.starts_with("; Total bytes"));
    lines.filter(|line| !line.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::SideBySide;

    #[test]
    fn marks_lines_that_differ() {
        let listing = |code: &str| format!("; Assembly listing\n; Emitting\n{code}\n; Total bytes of code 1\n");
        let (base, diff) = (listing("push\nload\nadd\nstore\nret"), listing("push\nadd\nmove\nret\nint3"));
        let text = SideBySide { titles: &["A".into(), "B".into()], base: &base, diff: &diff }.to_string();
        let rows: Vec<String> =
            text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        let expected = ["; base: A ; diff: B", "push push", "load <", "add add", "store | move", "ret ret", "> int3"];
        assert_eq!(rows[1..], expected);
    }
}
