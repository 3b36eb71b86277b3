//! Dominators and loops on small graphs.

use cranelift_entity::EntityRef;
use thrujit_ir::{Block, Dominators, FlowGraph, Loops, cycle_depth, parse};

/// From the successors of each block.
fn graph(successors: &[&[usize]]) -> FlowGraph {
    let mut text = String::from("function ()\n");
    for (number, successors) in successors.iter().enumerate() {
        let names: Vec<String> = successors.iter().map(|next| format!("block{next}")).collect();
        let end = names.last().map_or("return".into(), |last| format!("switch 0 ({}) {last}", names.join(", ")));
        text += &format!("block{number}:\n{end}\n");
    }
    FlowGraph::new(&parse(&text).unwrap())
}

/// The header, depth and sorted blocks of each loop, inner ones first.
fn loops(graph: &FlowGraph) -> Vec<(usize, u32, Vec<usize>)> {
    let loops = Loops::new(graph, &Dominators::new(graph));
    let summaries = loops.all.iter().map(|(id, data)| {
        assert!(graph.order.iter().all(|block| loops.contains(id, *block) == data.blocks.contains(block)));
        assert_eq!(data.is_innermost, loops.all.values().all(|inner| inner.parent != Some(id)));
        let mut blocks: Vec<usize> = data.blocks.iter().map(|block| block.index()).collect();
        blocks.sort();
        (data.header.index(), data.depth, blocks)
    });
    summaries.collect()
}

#[test]
fn a_join_is_dominated_by_its_fork() {
    let graph = graph(&[&[1], &[2, 3], &[4], &[4], &[], &[4]]);
    let dominators = Dominators::new(&graph);
    let parents = [0, 1, 2, 3, 4].map(|block| dominators.parent(Block::new(block)).map(Block::index));
    assert_eq!(parents, [None, Some(0), Some(1), Some(1), Some(1)]);
    assert!(!graph.is_reachable(Block::new(5)));
    assert_eq!(graph.predecessors(Block::new(4)), [2, 3].map(Block::new));
    assert_eq!(loops(&graph), []);
}

#[test]
fn a_dominator_is_a_block_that_no_path_avoids() {
    // Each choice of edges among four blocks behind an entry that leads to two of them, in steps of a prime.
    for edges in (0..1u32 << 16).step_by(37) {
        let row = |from: usize| (0..4).filter(|to| edges >> (4 * from + to) & 1 != 0).map(|to| to + 1).collect();
        let successors: [Vec<usize>; 5] = [vec![1, 1 + edges as usize % 3], row(0), row(1), row(2), row(3)];
        let graph = graph(&successors.each_ref().map(Vec::as_slice));
        let dominators = Dominators::new(&graph);
        for &avoided in &graph.order {
            let (mut reached, mut pending) = ([false; 5], vec![0]);
            while let Some(block) = pending.pop() {
                if block != avoided.index() && !std::mem::replace(&mut reached[block], true) {
                    pending.extend(&successors[block]);
                }
            }
            for &block in &graph.order {
                assert_eq!(dominators.dominates(avoided, block), !reached[block.index()], "{successors:?}");
            }
        }
    }
}

#[test]
fn loops_nest() {
    let graph = graph(&[&[1], &[2, 5], &[3], &[3, 2, 4], &[1], &[]]);
    assert_eq!(loops(&graph), [(3, 3, vec![3]), (2, 2, vec![2, 3]), (1, 1, vec![1, 2, 3, 4])]);
}

#[test]
fn back_edges_to_one_header_make_one_loop() {
    assert_eq!(loops(&graph(&[&[1], &[2, 3], &[1], &[1, 4], &[]])), [(1, 1, vec![1, 2, 3])]);
}

#[test]
fn a_cycle_with_two_entries_is_no_loop() {
    assert_eq!(loops(&graph(&[&[1, 2], &[2], &[1, 3], &[]])), []);
}

#[test]
fn only_cycles_within_cycles_add_to_the_depth() {
    assert_eq!(cycle_depth(&graph(&[&[1, 2], &[2], &[]])), 0);
    assert_eq!(cycle_depth(&graph(&[&[1, 2], &[2], &[1, 3], &[]])), 1);
    assert_eq!(cycle_depth(&graph(&[&[1], &[2, 5], &[3], &[3, 2, 4], &[1], &[]])), 3);
    // Two loops in a row, whose bodies come after and before their exits in the order.
    assert_eq!(cycle_depth(&graph(&[&[1], &[2, 3], &[1], &[4, 5], &[3], &[]])), 1);
    assert_eq!(cycle_depth(&graph(&[&[1], &[3, 2], &[1], &[5, 4], &[3], &[]])), 1);
    // Each goes back to the one before.
    assert_eq!(cycle_depth(&graph(&[&[1], &[2], &[1, 3], &[2, 4], &[3, 5], &[]])), 3);
}

#[test]
fn a_handler_hangs_from_the_block_before_its_try_and_joins_a_loop_only_if_it_returns_there() {
    for (end, members) in [("jump block1", vec![1, 2, 3, 4]), ("return", vec![1, 2])] {
        let text = format!(
            "function ()
            region1 = try in region0 catch 1 block3
            region2 = handler in region0 of region1
            block0:
                jump block1
            block1:
                jump block2
            block2 in region1:
                jump block1
            block3 in region2:
                endcatch block4
            block4:
                {end}"
        );
        let graph = FlowGraph::new(&parse(&text).unwrap());
        assert_eq!(Dominators::new(&graph).parent(Block::new(3)), Some(Block::new(1)));
        assert_eq!(loops(&graph), [(1, 1, members)]);
    }
}
