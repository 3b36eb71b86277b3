//! Liveness on random functions, against a search of every path from instruction to instruction.

use std::collections::HashSet;

use fastrand::Rng;
use ir::*;
use thrujit_eh::{ExceptionFlow, Liveness, Variables};

const SEEDS: u64 = 1500;

/// Adds trys at random places, and gives the entry of each funclet.
fn add_regions(function: &mut Function, random: &mut Rng) -> Vec<Block> {
    let mut entries = vec![Block::ENTRY];
    for _ in 0..random.usize(1..6) {
        let is_filter = |region: &Region| matches!(function.regions[*region].kind, RegionKind::Filter { .. });
        let parents: Vec<Region> = function.regions.keys().filter(|region| !is_filter(region)).collect();
        let parent = random.choice(parents).unwrap();
        let of = function.add_region(parent, RegionKind::Try(Vec::new()));
        let mut funclet = |kind| {
            let region = function.add_region(parent, kind);
            entries.push(function.add_block(region));
            entries[entries.len() - 1]
        };
        let kinds = match random.u8(..5) {
            0 => vec![HandlerKind::Finally],
            1 => vec![HandlerKind::Fault],
            2 => vec![HandlerKind::Catch(1)],
            3 => vec![HandlerKind::Filter(funclet(RegionKind::Filter { of }))],
            _ => vec![HandlerKind::Filter(funclet(RegionKind::Filter { of })), HandlerKind::Catch(1)],
        };
        let handler = |kind| Handler { kind, entry: funclet(RegionKind::Handler { of }), il_offset: 0 };
        function.regions[of].kind = RegionKind::Try(kinds.into_iter().map(handler).collect());
    }
    entries
}

fn generate(seed: u64) -> (Function, Vec<Value>) {
    let (mut function, mut random) = (Function::new(Signature::default()), Rng::with_seed(seed));
    let variables: Vec<Value> =
        (0..random.choice([3, 8, 70]).unwrap()).map(|_| function.add_temporary(Type::I32)).collect();
    let entries = add_regions(&mut function, &mut random);
    let regions: Vec<Region> = function.regions.keys().collect();
    let targets: Vec<Block> = regions.iter().chain(&regions).map(|&region| function.add_block(region)).collect();

    for &block in entries.iter().chain(&targets) {
        let variable = |random: &mut Rng| *random.choice(&variables).unwrap();
        for _ in 0..random.usize(..4) {
            let [dst, left, right] = [(); 3].map(|()| variable(&mut random));
            let op = if random.u8(..3) == 0 {
                Op::Checked(CheckedOp::Add, left, right)
            } else {
                Op::Binary(BinaryOp::Add, left, right)
            };
            function.push(block, Some(dst), op, 0);
        }
        let region = function.blocks[block].region;
        let is_near =
            |target: &&Block| function.funclet_of(function.blocks[**target].region) == function.funclet_of(region);
        let near: Vec<Block> = targets.iter().filter(is_near).copied().collect();
        let [then, otherwise] = [(); 2].map(|()| *random.choice(&near).unwrap());
        let has_finally = |&of: &Region| matches!(function.handlers(of), [Handler { kind: HandlerKind::Finally, .. }]);
        let finally = regions.iter().copied().filter(has_finally).find(|&of| function.regions[of].parent == region);
        let RegionData { parent, kind } = function.regions[region].clone();
        let ending = random.u8(..4);
        let mut bridge = |function: &mut Function, region: Region| {
            let (bridge, inside) =
                (function.add_block(region), targets.iter().filter(|&&it| function.blocks[it].region == region));
            function.blocks[bridge].terminator = Terminator::Jump(*random.choice(inside.collect::<Vec<_>>()).unwrap());
            bridge
        };
        function.blocks[block].terminator = match (ending, kind, finally) {
            (0, _, Some(of)) => Terminator::CallFinally { of, then: bridge(&mut function, region) },
            (0 | 1, RegionKind::Handler { of }, _) if function.handlers(of)[0].is_cleanup() => Terminator::EndFinally,
            (0 | 1, RegionKind::Handler { .. }, _) => Terminator::EndCatch { resume: bridge(&mut function, parent) },
            (0 | 1, RegionKind::Filter { .. }, _) => Terminator::EndFilter(variable(&mut random)),
            (2, ..) => Terminator::Jump(then),
            _ => Terminator::Branch {
                test: Test::new(Cond::Lt, variable(&mut random), variable(&mut random)),
                then,
                otherwise,
            },
        };
    }
    (function, variables)
}

/// The funclets that can run next once dispatch is under way in a region.
fn dispatch_from(function: &Function, region: Region) -> Vec<Block> {
    let mut funclets = Vec::new();
    for around in function.enclosing(region) {
        // A filter ends before its own handler, a later one, or any finally or fault within its try.
        let filtered = if let RegionKind::Filter { of } = function.regions[around].kind { Some(of) } else { None };
        for owner in function.regions.keys() {
            let is_inner = filtered.is_some_and(|of| function.is_within(owner, of));
            let can_run =
                |handler: &&Handler| owner == around || Some(owner) == filtered || is_inner && handler.is_cleanup();
            funclets.extend(function.handlers(owner).iter().filter(can_run).flat_map(|handler| handler.entries()));
        }
    }
    funclets
}

fn blocks_after(function: &Function, graph: &FlowGraph, block: Block) -> Vec<Block> {
    let BlockData { region, terminator, .. } = &function.blocks[block];
    let mut next = Vec::new();
    terminator.for_each_successor(|successor| next.push(successor));
    if let Terminator::CallFinally { of, .. } = *terminator {
        next.push(function.handlers(of)[0].entry);
    }
    if matches!(terminator, Terminator::EndFinally | Terminator::EndFilter(_)) {
        next.extend(dispatch_from(function, *region));
    }
    for &caller in graph.order.iter().filter(|_| *terminator == Terminator::EndFinally) {
        if let Terminator::CallFinally { of, then } = function.blocks[caller].terminator {
            next.extend((function.regions[*region].kind == RegionKind::Handler { of }).then_some(then));
        }
    }
    next
}

/// Whether some path from the start of a block reads the variable before it assigns it.
fn is_read_first(function: &Function, graph: &FlowGraph, start: Block, variable: Value) -> bool {
    let (mut pending, mut seen, mut is_read) = (vec![start], HashSet::new(), false);
    'blocks: while let Some(block) = pending.pop() {
        if !graph.is_reachable(block) || !seen.insert(block) {
            continue;
        }
        for inst in &function.blocks[block].insts {
            inst.op.for_each_use(|used| is_read |= used == variable);
            if matches!(inst.op, Op::Checked(..)) {
                pending.extend(dispatch_from(function, function.blocks[block].region));
            }
            if inst.dst == Some(variable) {
                continue 'blocks;
            }
        }
        function.blocks[block].terminator.for_each_use(|used| is_read |= used == variable);
        pending.extend(blocks_after(function, graph, block));
    }
    is_read
}

#[test]
fn liveness_is_what_a_search_of_the_paths_finds() {
    let mut at_entries = [0; 2];
    for seed in 0..SEEDS {
        let (function, all) = generate(seed);
        let graph = FlowGraph::new(&function);
        let (flow, variables) = (ExceptionFlow::new(&function, &graph), Variables::new(&function, &graph));
        let liveness = Liveness::new(&function, &graph, &flow, &variables);
        for (&block, &variable) in
            graph.order.iter().flat_map(|block| all.iter().rev().take(8).map(move |variable| (block, variable)))
        {
            let is_live = variables.number(variable).is_some_and(|number| liveness.live_in(block).contains(number));
            assert_eq!(
                is_live,
                is_read_first(&function, &graph, block, variable),
                "{variable} in {block} of seed {seed}:\n{function}"
            );
            at_entries[usize::from(is_live)] += u32::from(flow.is_entry(block));
        }
    }
    assert!(
        at_entries.iter().all(|&count| count > 1000),
        "the handlers should have both live and dead variables: {at_entries:?}"
    );
}
