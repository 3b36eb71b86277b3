//! Plants faults in the maps of a compiled method.

use std::cell::RefCell;

use ir::Symbol;
use target_lexicon::Architecture;

use crate::host::EntryPoint;
use crate::output::{CompiledMethod, GcLocation, GcMap, GcRoot, TrackedRoot};
use crate::{Config, Decline, Options};

/// References in registers and in homes, an interior pointer across a call, a stub, and a filter.
const METHOD: &str = r#"function (ref, ref, i32) -> ref
symbol0 = 0x1000 "Next" near
region1 = try in region0 filter block3 block4
region2 = filter in region0 of region1
region3 = handler in region0 of region1
block0:
    v0:ref "arg0" = param 0
    v1:ref "arg1" nonnull = param 1
    v2:i32 "arg2" = param 2
    v3:byref = call symbol0:i64 (v1) any
    jump block1
block1 in region1:
    v0:ref = call symbol0:i64 (v0, v3) any
    v4:i32 = load i32 [v3] field volatile
    check ltu v4, v2 else range
    branch ne v4, 0, block1, block2
block2:
    return v0
block3 in region2:
    v5:i32 = call symbol0:i64 (v1) any
    endfilter v5
block4 in region3:
    call symbol0:i64 (v0) any
    endcatch block5
block5:
    return v1
"#;

thread_local! {
    static PLANTED: RefCell<Option<GcMap>> = const { RefCell::new(None) };
}

pub(super) fn with_planted_fault(method: &CompiledMethod) -> CompiledMethod {
    CompiledMethod { gc: PLANTED.take().unwrap_or_else(|| method.gc.clone()), ..method.clone() }
}

struct Case {
    options: Options,
    map: GcMap,
}

fn compile(options: &Options) -> Result<CompiledMethod, Decline> {
    let helpers = |_| Ok(EntryPoint::Direct(Symbol { address: 0x2000, near: true, name: String::new() }));
    crate::compile_ir(ir::parse(METHOD).unwrap(), &helpers, options)
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        let architectures = ["x86_64", "aarch64"].map(|name| name.parse::<Architecture>().unwrap());
        let settings =
            Config::eh_modes().into_iter().flat_map(move |mode| architectures.map(|architecture| (mode, architecture)));
        settings.flat_map(|(mode, architecture)| {
            ["verify", "verify,regs", "verify,spill"].map(|stress| {
                let switches = [format!("THRU_EH={mode}"), format!("THRU_STRESS={stress}")];
                let options = Options { architecture, ..Config::from_pairs(&switches).unwrap().options() };
                Self { map: compile(&options).unwrap().gc, options }
            })
        })
    }

    #[track_caller]
    fn rejects(&self, expected: &str, plant: impl FnOnce(&mut GcMap)) {
        let mut map = self.map.clone();
        plant(&mut map);
        PLANTED.set(Some(map.clone()));
        let problem = compile(&self.options).err().map(|decline| decline.to_string()).unwrap_or_default();
        assert!(
            problem.contains("GC map: ") && problem.contains(expected),
            "{:?}: {problem:?} for {map:?}",
            self.options
        );
    }

    fn is_interruptible(&self, offset: u32) -> bool {
        self.map.interruptible.iter().any(|range| range.contains(&offset))
    }

    /// Each root, by index, with each offset at which a collection would see it.
    fn reports(&self) -> Vec<(usize, u32)> {
        let offsets = |root: &TrackedRoot| root.live.iter().cloned().flatten().collect::<Vec<_>>();
        let all = self.map.tracked.iter().map(offsets).enumerate();
        let all = all.flat_map(|(index, offsets)| offsets.into_iter().map(move |offset| (index, offset)));
        all.filter(|&(_, offset)| self.is_interruptible(offset)).collect()
    }
}

#[test]
fn a_gap_of_one_byte_in_any_root_is_found() {
    for case in Case::all() {
        assert!(case.reports().len() > 100);
        for (index, offset) in case.reports() {
            case.rejects("", |map| {
                let live = &mut map.tracked[index].live;
                let at = live.iter().position(|range| range.contains(&offset)).unwrap();
                let parts = [live[at].start..offset, offset + 1..live[at].end];
                live.splice(at..=at, parts.into_iter().filter(|part| !part.is_empty()));
            });
        }
    }
}

#[test]
fn a_root_that_is_left_out_or_of_the_wrong_kind_is_found() {
    for case in Case::all() {
        let mut roots: Vec<usize> = case.reports().into_iter().map(|(index, _)| index).collect();
        roots.dedup();
        assert!(roots.iter().any(|&index| case.map.tracked[index].root.interior));
        for index in roots {
            case.rejects("", |map| _ = map.tracked.remove(index));
            case.rejects("", |map| map.tracked[index].root.interior ^= true);
        }
        case.rejects("was not reported all the way", |map| map.tracked.clear());
    }
}

#[test]
fn a_report_of_a_place_that_holds_no_reference_is_found() {
    for case in Case::all() {
        let root = |location| GcRoot { location, interior: false, pinned: true };
        // The parameter in `rdx` or `x2` is a number, and the frame has no such slot.
        for location in [GcLocation::Register(2), GcLocation::Frame(-0x1000)] {
            let live = case.map.interruptible[..1].to_vec();
            case.rejects("holds no object", |map| map.tracked.push(TrackedRoot { root: root(location), live }));
        }
        case.rejects("the prolog does not set", |map| map.untracked.push(root(GcLocation::Frame(-0x1000))));
        case.rejects("a filter does not pin", |map| map.tracked.iter_mut().for_each(|slot| slot.root.pinned = false));
    }
}
