//! The trys, funclets and loops of finished code, with the names that listings and pictures give them.

use std::collections::BTreeMap;
use std::ops::Range;

use jit::output::{ClauseKind, CompiledMethod, FuncletKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub kind: RegionKind,
    pub name: String,
    pub code: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RegionKind {
    Try,
    Funclet,
    Loop,
    Stubs,
}

impl Region {
    /// The trys from inner to outer, and then the funclets.
    pub(crate) fn of_handlers(method: &CompiledMethod) -> Vec<Self> {
        let mut regions = Vec::new();
        let mut owners: BTreeMap<u32, Vec<String>> = BTreeMap::new();
        for clause in &method.clauses {
            if !clause.same_try {
                let name = format!("try #{}", regions.len() + 1);
                regions.push(Self { kind: RegionKind::Try, name, code: clause.protected.clone() });
            }
            let filter = if let ClauseKind::Filter { start } = clause.kind { Some(start) } else { None };
            for start in filter.into_iter().chain([clause.handler.start]) {
                owners.entry(start).or_default().push(format!("#{}", regions.len()));
            }
        }
        for funclet in method.funclets.iter().filter(|funclet| funclet.kind != FuncletKind::Main) {
            let owner = owners.get(&funclet.code.start).map(|trys| format!(" of try {}", trys.join(", ")));
            let name = format!("{} funclet{}", funclet_name(funclet.kind), owner.unwrap_or_default());
            regions.push(Self { kind: RegionKind::Funclet, name, code: funclet.code.clone() });
        }
        regions
    }

    pub(crate) fn all(method: &CompiledMethod) -> Vec<Self> {
        let mut regions = Self::of_handlers(method);
        let alike = method
            .annotations
            .blocks
            .chunk_by(|a, b| a.is_stub == b.is_stub && (a.is_stub || a.loop_depth == b.loop_depth));
        for blocks in alike {
            let (first, code) = (&blocks[0], blocks[0].code.start..blocks[blocks.len() - 1].code.end);
            if first.is_stub {
                regions.push(Self { kind: RegionKind::Stubs, name: "cold stubs".to_owned(), code });
            } else if first.loop_depth > 0 {
                regions.push(Self { kind: RegionKind::Loop, name: format!("loop depth {}", first.loop_depth), code });
            }
        }
        regions
    }
}

pub(crate) fn funclet_name(kind: FuncletKind) -> &'static str {
    match kind {
        FuncletKind::Main => "body",
        FuncletKind::Catch => "catch",
        FuncletKind::Filter => "filter",
        FuncletKind::Finally => "finally",
        FuncletKind::Fault => "fault",
    }
}
