//! Two sides that are not one compilation of one input, brought together by the names of their methods.

use std::collections::{HashMap, VecDeque};

use anyhow::{Result, ensure};
use disasm::{Record, Refusal, printable};

use crate::folder::Saved;
use crate::{Found, Survey, note, ryujit};

/// Where one side gets its code. It gives one compilation for each method.
pub enum Feed<'a> {
    ThruJit(Survey<'a>),
    RyuJit(Survey<'a>),
    Saved { saved: Saved, with_listings: bool },
}

impl Feed<'_> {
    pub fn is_ryujit(&self) -> bool {
        matches!(self, Self::RyuJit(_) | Self::Saved { saved: Saved { is_ryujit: true, .. }, .. })
    }

    fn assemblies(&self) -> Vec<String> {
        match self {
            Self::ThruJit(survey) | Self::RyuJit(survey) => survey.assemblies(),
            Self::Saved { saved, .. } => saved.assemblies.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    fn take(&mut self, assembly: &str) -> Result<Vec<Found>> {
        match self {
            Self::ThruJit(survey) => survey.take(assembly),
            Self::RyuJit(survey) => Ok(survey.take(assembly)?.into_iter().map(ryujit::measure).collect()),
            Self::Saved { saved, with_listings } => saved.take(assembly, *with_listings),
        }
    }
}

/// Hands `consume` the methods of each assembly of the diff side, with two compilations each.
pub fn run([mut base, mut diff]: [Feed; 2], mut consume: impl FnMut(&str, Vec<Found>) -> Result<()>) -> Result<()> {
    let [base_names, diff_names] = [&base, &diff].map(Feed::assemblies);
    // A build can be renamed.
    let only_base = match (&base_names[..], &diff_names[..]) {
        ([only], [_]) => Some(only),
        _ => None,
    };
    let is_shared = only_base.is_some() || diff_names.iter().any(|name| base_names.contains(name));
    ensure!(is_shared, "the two sides have no assembly in common");
    let left_out: Vec<&String> =
        base_names.iter().filter(|name| only_base.is_none() && !diff_names.contains(name)).collect();
    if let Some(first) = left_out.first() {
        let (count, first) = (left_out.len(), printable(first));
        note(&format!("assemblies that only the base has are left out: {count} in all, the first {first}"));
    }

    let mut total = 0;
    for name in &diff_names {
        let methods = pair(base.take(only_base.unwrap_or(name))?, diff.take(name)?, !base.is_ryujit());
        total += methods.len();
        if !methods.is_empty() {
            consume(name, methods)?;
        }
    }
    if let Feed::ThruJit(survey) | Feed::RyuJit(survey) = diff {
        survey.finish(total > 0)?;
    }
    ensure!(total > 0, "neither side has a selected method");
    Ok(())
}

/// Methods of one name pair up in their order. What only RyuJIT can compile is no new refusal.
fn pair(base: Vec<Found>, diff: Vec<Found>, base_is_ours: bool) -> Vec<Found> {
    let mut positions: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (position, found) in base.iter().enumerate() {
        positions.entry(found.record.method.clone()).or_default().push_back(position);
    }
    let mut base: Vec<Option<Found>> = base.into_iter().map(Some).collect();
    let with_partner = |Found { token, eh_clauses, record: Record { method, outcome } }| {
        let partner =
            positions.get_mut(&method).and_then(VecDeque::pop_front).and_then(|position| base[position].take());
        let outcome = match (partner.map(|found| found.record.outcome), outcome) {
            (Some(Ok(mut both)), Ok(diff)) => {
                both.extend(diff);
                Ok(both)
            }
            (partner, Err(mut refusal)) => {
                refusal.is_new = base_is_ours && matches!(partner, Some(Ok(_)));
                Err(refusal)
            }
            (Some(Err(refusal)), Ok(_)) => Err(refusal),
            (None, Ok(_)) => Err(Refusal::new("only in the diff")),
        };
        Found { token, eh_clauses, record: Record { method, outcome } }
    };
    let mut methods: Vec<Found> = diff.into_iter().map(with_partner).collect();
    for mut found in base.into_iter().flatten() {
        found.record.outcome = Err(Refusal::new("only in the base"));
        methods.push(found);
    }
    methods
}
