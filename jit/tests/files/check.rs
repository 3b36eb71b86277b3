//! The `;!` lines of a case: `;! SETTING... in SCOPE: CLAIM`.

use anyhow::{Context, Result, ensure};
use wildmatch::WildMatch;

use crate::listing::Line;

pub struct Check<'a> {
    pub line: usize,
    pub setting: &'a str,
    scope: &'a str,
    claim: Claim<'a>,
}

/// A pattern matches any part of a line, with `*` and `?` as wildcards.
#[derive(Clone)]
enum Claim<'a> {
    /// `N x PATTERN`
    Count(usize, &'a str),
    /// `PATTERN >> PATTERN`: lines match these in order, with any others between them.
    Sequence(Vec<&'a str>),
}

fn matches(pattern: &str, line: &Line) -> bool {
    WildMatch::new(&format!("*{pattern}*")).matches(&line.text)
}

impl<'a> Check<'a> {
    pub fn all_in(case: &'a str) -> Result<Vec<Self>> {
        let mut checks = Vec::new();
        for (text, line) in case.lines().zip(1..).filter_map(|(text, line)| Some((text.strip_prefix(";!")?, line))) {
            let parts = text.split_once(": ").and_then(|(head, claim)| Some((head.split_once(" in ")?, claim.trim())));
            let ((settings, scope), claim) = parts.with_context(|| format!("line {line} is no check"))?;
            let counted = claim.split_once(" x ").and_then(|(count, pattern)| Some((count.parse().ok()?, pattern)));
            let claim = match counted {
                Some((count, pattern)) => Claim::Count(count, pattern),
                None => Claim::Sequence(claim.split(" >> ").collect()),
            };
            ensure!(!settings.trim().is_empty(), "line {line} names no mode");
            checks.extend(settings.split_whitespace().map(|setting| Self {
                line,
                setting,
                scope,
                claim: claim.clone(),
            }));
        }
        Ok(checks)
    }

    pub fn apply(&self, lines: &[Line]) -> Result<()> {
        let Self { setting, scope, .. } = *self;
        let mut lines = lines.iter().filter(|line| line.scopes.iter().any(|name| name == scope)).peekable();
        // Otherwise a count of 0 would hold of a misspelt scope.
        ensure!(lines.peek().is_some(), "{setting} has nothing in the scope `{scope}`");
        match &self.claim {
            &Claim::Count(expected, pattern) => {
                let found = lines.filter(|line| matches(pattern, line)).count();
                ensure!(found == expected, "{setting} has {found} x `{pattern}` in {scope}, not {expected}");
            }
            Claim::Sequence(patterns) => {
                for pattern in patterns {
                    ensure!(lines.any(|line| matches(pattern, line)), "{setting} lacks `{pattern}` in {scope}");
                }
            }
        }
        Ok(())
    }
}
