//! Builds SSA form, and propagates copies on the way.
//!
//! Before: any number of assignments to a variable. After: one, and each assignment to a local with a home is followed
//! by a `define`. Exception flow carries no phi: a handler reloads what may have changed under it.

use cranelift_entity::{EntityRef, SecondaryMap};
use eh::{EhMode, ExceptionFlow, HomePlan, Liveness, Tracked, Variables};
use ir::{Block, Dominators, FlowGraph, Function, Home, HomeData, Inst, Op, Origin, Phi, Value};
use smallvec::SmallVec;

type Blocks = SmallVec<[Block; 2]>;

pub(crate) fn build(function: &mut Function, mode: EhMode) {
    eh::separate_try_entries(function);
    let graph = FlowGraph::new(function);
    let dominators = Dominators::new(&graph);
    let flow = ExceptionFlow::new(function, &graph);
    let variables = Variables::new(function, &graph);
    let liveness = Liveness::new(function, &graph, &flow, &variables);
    let mut plan = HomePlan::new(function, &graph, &flow, &variables, &liveness);
    let in_memory = if mode == EhMode::Off { plan.handler_live.clone() } else { ir::BitSet::default() };
    let phis = place_phis(function, &graph, &dominators, &flow, &variables, &liveness, &in_memory, &mut plan);
    let mut homes: Vec<Option<Home>> = vec![None; function.values.len()];
    for number in (0..variables.count()).filter(|&number| plan.homed.contains(number) || in_memory.contains(number)) {
        let data = function.values[variables.values[number]];
        homes[variables.values[number].index()] =
            Some(function.homes.push(HomeData { ty: data.ty, origin: data.origin }));
    }
    let mut renamer = Renamer {
        current: vec![None; function.values.len()],
        is_taken: vec![false; function.values.len()],
        undo: Vec::new(),
        homes,
        reloads_at_uses: mode == EhMode::Off,
    };
    for &block in &graph.order {
        let phi = |&variable: &Value| Phi { dst: variable, args: Vec::new(), home: renamer.homes[variable.index()] };
        function.blocks[block].phis = phis[block].iter().map(phi).collect();
    }
    let mut open: Vec<(Block, usize)> = Vec::new();
    for &block in &dominators.preorder {
        while let Some((_, mark)) = open.pop_if(|(ancestor, _)| !dominators.dominates(*ancestor, block)) {
            renamer
                .undo
                .drain(mark..)
                .rev()
                .for_each(|(variable, version)| renamer.current[variable.index()] = version);
        }
        open.push((block, renamer.undo.len()));
        let fresh = if block == Block::ENTRY { liveness.live_in(block) } else { &plan.reloads[block] };
        renamer.rename_block(function, block, fresh.iter().map(|number| variables.values[number]));
        for &next in graph.successors(block) {
            for (index, &variable) in phis[next].iter().enumerate() {
                let version = renamer.version(function, variable);
                function.blocks[next].phis[index].args.push((block, version));
            }
        }
    }
    function.is_ssa = true;
}

fn dominance_frontiers(graph: &FlowGraph, dominators: &Dominators) -> SecondaryMap<Block, Blocks> {
    let mut frontiers: SecondaryMap<Block, Blocks> = SecondaryMap::new();
    for &join in graph.order.iter().filter(|&&block| graph.predecessors(block).len() > 1) {
        for &from in graph.predecessors(join) {
            let mut runner = Some(from);
            while let Some(block) =
                runner.filter(|&block| Some(block) != dominators.parent(join) && frontiers[block].last() != Some(&join))
            {
                frontiers[block].push(join);
                runner = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// The variables that need a phi in each block. One that would need it at a handler's entry is reloaded there instead.
#[expect(clippy::too_many_arguments, reason = "it reads each analysis that `build` has made")]
fn place_phis(
    function: &Function,
    graph: &FlowGraph,
    dominators: &Dominators,
    flow: &ExceptionFlow,
    variables: &Variables,
    liveness: &Liveness,
    in_memory: &ir::BitSet,
    plan: &mut HomePlan,
) -> SecondaryMap<Block, Vec<Value>> {
    let frontiers = dominance_frontiers(graph, dominators);
    let mut assigned_in: Vec<Blocks> = vec![Blocks::new(); variables.count()];
    for &block in graph.order.iter().filter(|&&block| !frontiers[block].is_empty()) {
        let written = function.blocks[block].insts.iter().filter_map(|inst| variables.written(inst));
        for number in written.chain(plan.reloads[block].iter()) {
            if assigned_in[number].last() != Some(&block) {
                assigned_in[number].push(block);
            }
        }
    }
    let mut phis: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    let mut visited_for: SecondaryMap<Block, usize> = SecondaryMap::with_default(usize::MAX);
    for (number, mut pending) in assigned_in.into_iter().enumerate().filter(|(number, _)| !in_memory.contains(*number))
    {
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if std::mem::replace(&mut visited_for[join], number) == number {
                    continue;
                }
                pending.push(join);
                match (liveness.live_in(join).contains(number), flow.is_entry(join)) {
                    (false, _) => {}
                    (true, false) => phis[join].push(variables.values[number]),
                    (true, true) => {
                        plan.reloads[join].insert(number);
                        plan.homed.insert(number);
                    }
                }
            }
        }
    }
    phis
}

struct Renamer {
    current: Vec<Option<Value>>,
    /// The first version of a variable keeps its number.
    is_taken: Vec<bool>,
    undo: Vec<(Value, Option<Value>)>,
    homes: Vec<Option<Home>>,
    /// Write-through is off, so no use of a local with a home sees a version.
    reloads_at_uses: bool,
}

impl Renamer {
    fn version(&self, function: &mut Function, value: Value) -> Value {
        if !function.is_variable(value) {
            return value;
        }
        self.current[value.index()].unwrap_or_else(|| function.constant(function.type_of(value), 0))
    }

    fn bind(&mut self, variable: Value, version: Value) {
        self.undo.push((variable, self.current[variable.index()].replace(version)));
    }

    fn new_version(&mut self, function: &mut Function, variable: Value) -> Value {
        let is_taken = std::mem::replace(&mut self.is_taken[variable.index()], true);
        let version = if is_taken { function.values.push(function.values[variable]) } else { variable };
        self.bind(variable, version);
        version
    }

    fn rename_use(&mut self, function: &mut Function, value: &mut Value, out: &mut Vec<Inst>, il_offset: u32) {
        if let Some(home) = self.homes.get(value.index()).copied().flatten().filter(|_| self.reloads_at_uses) {
            out.push(Inst { dst: Some(self.new_version(function, *value)), op: Op::Reload(home), il_offset });
        }
        *value = self.version(function, *value);
    }

    /// `fresh` are the variables to reload or, in the entry block, those that are read before they are assigned.
    fn rename_block(&mut self, function: &mut Function, block: Block, fresh: impl Iterator<Item = Value>) {
        for index in 0..function.blocks[block].phis.len() {
            function.blocks[block].phis[index].dst = self.new_version(function, function.blocks[block].phis[index].dst);
        }
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut il_offset = insts.first().map_or(0, |inst| inst.il_offset);
        let mut out: Vec<Inst> = Vec::with_capacity(insts.len() + 2);
        // These wait until no register of the caller or the runtime is left to pick up.
        let mut waiting: Vec<Inst> = Vec::new();
        for variable in fresh {
            match self.homes[variable.index()] {
                Some(home) if block == Block::ENTRY => {
                    waiting.push(Inst { dst: None, op: Op::Define(home, self.version(function, variable)), il_offset });
                }
                Some(home) if !self.reloads_at_uses => {
                    waiting.push(Inst {
                        dst: Some(self.new_version(function, variable)),
                        op: Op::Reload(home),
                        il_offset,
                    });
                }
                _ => {}
            }
        }
        for mut inst in insts {
            il_offset = inst.il_offset;
            if !inst.op.picks_up_register() {
                out.append(&mut waiting);
            }
            inst.op.for_each_use_mut(|value| self.rename_use(function, value, &mut out, il_offset));
            let Some(variable) = inst.dst else {
                out.push(inst);
                continue;
            };
            if let Op::Copy(source) = inst.op {
                self.bind(variable, source);
                if function.is_variable(source) && function.values[source].origin == Origin::default() {
                    function.values[source].origin = function.values[variable].origin;
                }
            } else {
                inst.dst = Some(self.new_version(function, variable));
                out.push(inst);
            }
            if let Some(home) = self.homes[variable.index()] {
                waiting.push(Inst { dst: None, op: Op::Define(home, self.version(function, variable)), il_offset });
            }
        }
        out.append(&mut waiting);
        let mut terminator = std::mem::replace(&mut function.blocks[block].terminator, ir::Terminator::Unreachable);
        terminator.for_each_use_mut(|value| self.rename_use(function, value, &mut out, il_offset));
        function.blocks[block].terminator = terminator;
        function.blocks[block].insts = out;
    }
}
