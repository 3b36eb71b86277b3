//! Random valid programs.

use std::collections::HashSet;

use fastrand::Rng;
use thrujit_lsra::*;

use crate::builder::*;

const KINDS: [Kind; 6] = [Kind::Int32, Kind::Int64, Kind::Reference, Kind::Interior, Kind::Float32, Kind::Float64];
const THROWS: [ThrowPoint; 3] = [ThrowPoint::InPlace, ThrowPoint::Stub, ThrowPoint::Guarded];

pub struct Case {
    pub program: Program,
    /// The instructions whose fixed definition takes what an earlier one left in the register.
    pub pickups: HashSet<u32>,
}

#[derive(Clone, Default)]
struct Node {
    successors: Vec<u32>,
    is_eh_entry: bool,
}

/// Edges go anywhere, so loops overlap and have several entries.
fn random_graph(rng: &mut Rng, count: u32) -> Vec<Node> {
    let mut nodes = vec![Node::default(); count as usize];
    for to in 1..count {
        nodes[to as usize].is_eh_entry = rng.u8(..5) == 0;
        let earlier = (!nodes[to as usize].is_eh_entry).then(|| if rng.bool() { to - 1 } else { rng.u32(..to) });
        for from in earlier.into_iter().chain((rng.u8(..3) != 0).then(|| rng.u32(..count))) {
            if !nodes[from as usize].successors.contains(&to) {
                nodes[from as usize].successors.push(to);
            }
        }
    }
    nodes
}

fn is_join(nodes: &[Node], to: u32) -> bool {
    !nodes[to as usize].is_eh_entry && nodes.iter().filter(|node| node.successors.contains(&to)).count() > 1
}

fn split_critical_edges(nodes: &[Node]) -> Vec<Node> {
    let is_critical = |node: &Node, to: u32| node.successors.len() > 1 && is_join(nodes, to);
    let mut numbers = vec![0];
    for node in nodes {
        let added = node.successors.iter().filter(|&&to| is_critical(node, to)).count() as u32;
        numbers.push(numbers[numbers.len() - 1] + 1 + added);
    }
    let mut split = Vec::new();
    for node in nodes {
        let at = split.len();
        split.push(Node { successors: Vec::new(), ..*node });
        for &to in &node.successors {
            let mut next = numbers[to as usize];
            if is_critical(node, to) {
                split.push(Node { successors: vec![next], is_eh_entry: false });
                next = split.len() as u32 - 1;
            }
            split[at].successors.push(next);
        }
    }
    split
}

pub fn generate(seed: u64, policy: HomePolicy) -> Case {
    let mut rng = Rng::with_seed(seed);
    let size = 2 + (seed % 12) as u32;
    let nodes = split_critical_edges(&random_graph(&mut rng, size));
    let mut program = Program::new(policy);
    let entries = (0..nodes.len() as u32).filter(|&block| nodes[block as usize].is_eh_entry);
    program.handler_sets = (0..3).map(|_| entries.clone().filter(|_| rng.u8(..3) != 0).collect()).collect();
    // Few kinds make for high pressure and much merging.
    let kinds: Vec<Kind> = (0..rng.u8(1..5)).map(|_| rng.choice(KINDS).unwrap()).collect();
    let pool: Vec<VReg> = (0..rng.u32(2..4 + size)).map(|_| program.add_vreg(*rng.choice(&kinds).unwrap())).collect();
    program.vregs.iter_mut().for_each(|info| info.is_home = rng.u8(..6) == 0);
    let mut generator = Generator { rng, program, pickups: HashSet::new(), variables: pool.len(), pool };
    (0..nodes.len()).for_each(|number| generator.block(&nodes, number));
    Case { program: generator.program, pickups: generator.pickups }
}

struct Generator {
    rng: Rng,
    program: Program,
    pickups: HashSet<u32>,
    /// The variables of the whole program, and after them the temporaries of this block.
    pool: Vec<VReg>,
    variables: usize,
}

impl Generator {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn source(&mut self) -> VReg {
        let from = if self.one_in(3) { self.pool.len() - 1 } else { 0 };
        self.pool[self.rng.usize(from..self.pool.len())]
    }

    /// A variable or a new temporary, in the class of `like`.
    fn target(&mut self, like: VReg) -> VReg {
        let (other, kind) = (self.source(), self.program.kind(like));
        if self.program.kind(other).class() == kind.class() && !self.one_in(3) {
            return other;
        }
        self.pool.push(self.program.add_vreg(kind));
        self.pool[self.pool.len() - 1]
    }

    fn any_target(&mut self) -> VReg {
        let like = self.source();
        self.target(like)
    }

    fn register(&mut self, vreg: VReg) -> PReg {
        match self.program.kind(vreg).class() {
            Class::Integer => r(self.rng.u8(..7)),
            Class::Float => f(self.rng.u8(..4)),
        }
    }

    fn open(&mut self) -> Constraint {
        if self.rng.bool() { Constraint::Register } else { Constraint::Any }
    }

    fn constrained(&mut self, vreg: VReg, role: Role) -> Operand {
        operand(vreg, role, if self.one_in(4) { Constraint::Fixed(self.register(vreg)) } else { self.open() })
    }

    fn throws(&mut self) -> Option<ThrowPoint> {
        self.rng.choice(THROWS).filter(|_| self.one_in(3))
    }

    fn block(&mut self, nodes: &[Node], number: usize) {
        let node = &nodes[number];
        self.pool.truncate(self.variables);
        if number == 0 || node.is_eh_entry {
            self.pick_up(RegSet::ALL);
        }
        // Some variables stay undefined, on all paths or only on some.
        for index in 0..if number == 0 { self.variables } else { 0 } {
            if !self.one_in(6) {
                self.program.plain(&[write(self.pool[index])]);
            }
        }
        for _ in 0..self.rng.u8(..9) {
            match self.rng.u8(..10) {
                0..3 => self.copy(),
                3 => self.constant(),
                4 => self.call(),
                _ => self.operation(),
            }
        }
        let mut operands = Vec::new();
        if node.successors.len() != 1 {
            let vreg = self.source();
            operands.push(self.constrained(vreg, Role::Use));
        }
        let leaves_funclet = node.successors.iter().any(|&to| nodes[to as usize].is_eh_entry);
        let may_be_call = !node.successors.iter().any(|&to| is_join(nodes, to));
        let clobbers = if leaves_funclet || may_be_call && self.one_in(8) { RegSet::ALL } else { RegSet::NONE };
        let throws = self.throws().filter(|_| may_be_call);
        self.program.emit(&operands, clobbers, InstKind::Plain, throws);
        let block = self.program.close(&node.successors, self.rng.choice([0.0, 0.01, 0.5, 1.0, 8.0, 64.0]).unwrap());
        let last_latch = nodes.iter().rposition(|from| from.successors.contains(&(number as u32)));
        block.loop_end = last_latch.filter(|&latch| latch >= number).map(|latch| latch as u32 + 1);
        // Loops are only advice, so a false one must do no harm.
        if self.rng.u8(..10) == 0 {
            block.loop_end = Some(self.rng.usize(number..nodes.len()) as u32 + 1);
        }
        block.handlers = self.rng.choice([None, Some(0), Some(0), Some(1), Some(2)]).unwrap();
        block.is_eh_entry = node.is_eh_entry;
    }

    fn pick_up(&mut self, mut filled: RegSet) {
        for _ in 0..self.rng.u8(..5) {
            let vreg = self.any_target();
            let register = self.register(vreg);
            if filled.contains(register) {
                filled.remove(register);
                self.pickups.insert(self.program.plain(&[operand(vreg, Role::Def, Constraint::Fixed(register))]));
            }
        }
    }

    fn copy(&mut self) {
        let from = self.source();
        let to = self.target(from);
        let operands = [operand(to, Role::Def, self.open()), operand(from, Role::Use, self.open())];
        self.program.emit(&operands, RegSet::NONE, InstKind::Copy, None);
    }

    fn constant(&mut self) {
        let to = self.any_target();
        let def = self.constrained(to, Role::Def);
        self.program.emit(&[def], RegSet::NONE, InstKind::Constant, None);
    }

    fn call(&mut self) {
        let (mut operands, mut taken) = (Vec::new(), RegSet::NONE);
        for _ in 0..self.rng.u8(..7) {
            let vreg = self.source();
            let register = self.register(vreg);
            // The callee's address needs one register to be left.
            if !taken.contains(register) && ![r(2), f(2)].contains(&register) {
                taken.insert(register);
                operands.push(operand(vreg, Role::Use, Constraint::Fixed(register)));
            }
        }
        if self.rng.bool() {
            operands.push(operand(self.source(), Role::Use, self.open()));
        }
        let mut filled = VOLATILE;
        if self.rng.bool() {
            let vreg = self.any_target();
            let register = self.register(vreg);
            filled.remove(register);
            operands.insert(0, operand(vreg, Role::Def, Constraint::Fixed(register)));
        }
        self.program.emit(&operands, VOLATILE, InstKind::Plain, self.rng.choice(THROWS));
        if self.one_in(3) {
            self.pick_up(filled);
        }
    }

    /// Any mixture of roles and constraints that the machine can meet.
    fn operation(&mut self) {
        let (known, temporaries) = (self.program.vregs.len(), self.pool.len());
        let uses: Vec<VReg> = (0..self.rng.u8(..4)).map(|_| self.source()).collect();
        let (mut operands, mut kind, mut rest) = (Vec::new(), InstKind::Plain, &uses[..]);
        if !uses.is_empty() && self.rng.bool() {
            let to = if self.rng.bool() { uses[0] } else { self.target(uses[0]) };
            let class = |vreg| self.program.kind(vreg).class();
            if uses.len() == 2 && class(uses[0]) == class(uses[1]) && self.rng.bool() {
                kind = InstKind::Commutative;
            }
            let tied;
            (tied, rest) = uses.split_at(if kind == InstKind::Commutative { 2 } else { 1 });
            operands.push(operand(to, Role::Def, Constraint::Reuse));
            operands.extend(tied.iter().map(|&vreg| operand(vreg, Role::Use, self.open())));
        }
        for &vreg in rest {
            let role = if self.one_in(4) { Role::LateUse } else { Role::Use };
            operands.push(self.constrained(vreg, role));
        }
        for _ in 0..if kind == InstKind::Plain { self.rng.u8(..3) } else { 0 } {
            let (vreg, role) = (self.any_target(), if self.one_in(3) { Role::EarlyDef } else { Role::Def });
            operands.push(self.constrained(vreg, role));
        }
        let clobbers =
            if self.one_in(4) { RegSet::of(&[r(self.rng.u8(..7)), f(self.rng.u8(..4))]) } else { RegSet::NONE };
        if is_satisfiable(&self.program, &operands, clobbers) {
            let throws = self.throws();
            self.program.emit(&operands, clobbers, kind, throws);
        } else {
            self.program.vregs.truncate(known);
            self.pool.truncate(temporaries);
        }
    }
}

fn is_satisfiable(program: &Program, operands: &[Operand], clobbers: RegSet) -> bool {
    let mut taken = clobbers;
    for (index, a) in operands.iter().enumerate() {
        if operands[..index].iter().any(|b| a.is_def() && b.is_def() && a.vreg == b.vreg) {
            return false;
        }
        let Constraint::Fixed(register) = a.constraint else { continue };
        taken.insert(register);
        let can_share = |b: &Operand| match (a.role, b.role) {
            (Role::Use, Role::Def) | (Role::Def, Role::Use) => true,
            _ => !a.is_def() && !b.is_def() && a.vreg == b.vreg,
        };
        let clashes = operands[..index].iter().any(|b| b.constraint == a.constraint && !can_share(b));
        if clashes || a.role == Role::LateUse && clobbers.contains(register) {
            return false;
        }
    }
    [Class::Integer, Class::Float].into_iter().all(|class| {
        let is_open =
            |a: &&Operand| !matches!(a.constraint, Constraint::Fixed(_)) && program.kind(a.vreg).class() == class;
        operands.iter().filter(is_open).count() <= ((RegSet::of(MACHINE.order) & RegSet::of_class(class)) - taken).len()
    })
}
