//! Turns the table of clauses into a tree of regions.

use std::cmp::Reverse;
use std::ops::Range;

use ir::{Function, Region, RegionKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::BlockOutline;
use crate::host::{EhClause, EhClauseKind, Result};
use crate::{Decline, DeclineKind};

/// Many walks go from a block to the root.
const MAX_NESTING: usize = 1000;

/// A clause with its regions. A try gets its handlers only once the code reaches it.
pub(super) struct PlacedClause<'body> {
    pub clause: &'body EhClause,
    pub handler: Region,
    pub filter: Option<Region>,
}

pub(super) struct RegionTree<'body> {
    /// For each block of the outline.
    pub of_block: Vec<Region>,
    /// The clauses of each try, in the order in which they are tried.
    pub clauses: FxHashMap<Region, Vec<PlacedClause<'body>>>,
}

fn is_cleanup(clause: &EhClause) -> bool {
    matches!(clause.kind, EhClauseKind::Finally | EhClauseKind::Fault)
}

/// `outermost` is the region that the whole body lies in.
pub(super) fn build<'body>(
    function: &mut Function,
    outermost: Region,
    clauses: &'body [EhClause],
    blocks: &[BlockOutline],
) -> Result<RegionTree<'body>> {
    let mut tree = RegionTree { of_block: Vec::with_capacity(blocks.len()), clauses: FxHashMap::default() };
    let mut spans: Vec<(Range<u32>, Region)> = Vec::new();
    let mut try_at: FxHashMap<Range<u32>, Region> = FxHashMap::default();
    for clause in clauses {
        let of = *try_at.entry(clause.protected.clone()).or_insert_with(|| {
            let region = function.add_region(outermost, RegionKind::Try(Vec::new()));
            spans.push((clause.protected.clone(), region));
            region
        });
        let handler = function.add_region(outermost, RegionKind::Handler { of });
        spans.push((clause.handler.clone(), handler));
        let has_filter = matches!(clause.kind, EhClauseKind::Filter { .. } | EhClauseKind::GenericCatch { .. });
        let filter = has_filter.then(|| function.add_region(outermost, RegionKind::Filter { of }));
        if let (EhClauseKind::Filter { start }, Some(filter)) = (&clause.kind, filter) {
            spans.push((*start..clause.handler.start, filter));
        }
        let siblings = tree.clauses.entry(of).or_default();
        if siblings.first().is_some_and(|first| is_cleanup(first.clause) || is_cleanup(clause)) {
            return Err(Decline::unsupported("a finally or fault shares its try with another handler"));
        }
        siblings.push(PlacedClause { clause, handler, filter });
    }
    if spans.iter().any(|(span, _)| span.is_empty()) {
        return Err(Decline::invalid("a try, filter or handler is empty"));
    }

    // Each span starts a block, so one sweep over the blocks nests them all.
    spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let mut spans = spans.into_iter().peekable();
    let mut open: Vec<(u32, Region)> = Vec::new();
    for block in blocks {
        while open.pop_if(|(end, _)| *end <= block.start).is_some() {}
        while let Some((span, region)) = spans.next_if(|(span, _)| span.start == block.start) {
            let (limit, parent) = open.last().copied().unwrap_or((u32::MAX, outermost));
            if span.end > limit {
                return Err(Decline::invalid("exception regions overlap"));
            }
            if matches!(function.regions[parent].kind, RegionKind::Filter { .. }) {
                return Err(Decline::invalid("a try or handler lies in a filter"));
            }
            function.regions[region].parent = parent;
            open.push((span.end, region));
        }
        if open.len() > MAX_NESTING {
            return Err(Decline::new(
                DeclineKind::Limit,
                format!("exception regions nest more than {MAX_NESTING} deep"),
            ));
        }
        tree.of_block.push(open.last().map_or(outermost, |&(_, region)| region));
    }

    for (&of, clauses) in &tree.clauses {
        let parent = function.regions[of].parent;
        for placed in clauses {
            if let (EhClauseKind::GenericCatch { .. }, Some(filter)) = (&placed.clause.kind, placed.filter) {
                function.regions[filter].parent = parent;
            }
            if placed.filter.into_iter().chain([placed.handler]).any(|region| function.regions[region].parent != parent)
            {
                return Err(Decline::invalid("a handler does not lie in the same region as its try"));
            }
        }
    }
    check_order(function, outermost, clauses.iter().map(|clause| try_at[&clause.protected]))?;
    Ok(tree)
}

/// `listed` is the try of each clause. As on .NET, one that lies in a handler may come after that handler's clause.
fn check_order(function: &Function, outermost: Region, listed: impl Iterator<Item = Region>) -> Result<()> {
    let mut earlier: FxHashSet<Region> = FxHashSet::default();
    for region in listed {
        let mut around = function.regions[region].parent;
        while around != outermost && !matches!(function.regions[around].kind, RegionKind::Try(_)) {
            around = function.regions[around].parent;
        }
        if earlier.contains(&around) {
            return Err(Decline::invalid("a try is listed after the try around it"));
        }
        earlier.insert(region);
    }
    Ok(())
}
