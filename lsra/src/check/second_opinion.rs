//! Has `regalloc2`'s checker follow the values as well.
//!
//! It knows no exceptions, so each throw point becomes a branch to a block that holds the stub's edits and goes on to
//! the handlers. Constraints are left to [`super::constraints`].

use regalloc2::{self as ra, checker::Checker};

use super::CheckError;
use crate::liveness::{Liveness, References};
use crate::{Allocation, Class, Edit, Location, PReg, Program, RegSet, Stage, VReg};

/// Swaps and deferred constants pass through a register that no machine of ours has.
const SCRATCH: ra::PReg = ra::PReg::new(32, ra::RegClass::Int);

pub(super) fn prove(program: &Program, allocation: &Allocation) -> Result<(), CheckError> {
    let translation = Translation::new(program, allocation);
    let environment = ra::MachineEnv {
        preferred_regs_by_class: Default::default(),
        non_preferred_regs_by_class: Default::default(),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let mut checker = Checker::new(&translation, &environment);
    checker.prepare(&translation.output);
    checker.run().map_err(|errors| CheckError { inst: 0, problem: format!("regalloc2 objects: {errors:?}") })
}

fn class(class: Class) -> ra::RegClass {
    if class == Class::Float { ra::RegClass::Float } else { ra::RegClass::Int }
}

fn physical(register: PReg) -> ra::PReg {
    ra::PReg::new(register.number().into(), class(register.class()))
}

fn in_register(register: PReg) -> ra::Allocation {
    ra::Allocation::reg(physical(register))
}

fn in_slot(number: usize) -> ra::Allocation {
    ra::Allocation::stack(ra::SpillSlot::new(number))
}

/// A stretch of a block, or a stub.
struct Piece {
    insts: ra::InstRange,
    successors: Vec<ra::Block>,
}

struct Translation<'a> {
    program: &'a Program,
    allocation: &'a Allocation,
    pieces: Vec<Piece>,
    insts: Vec<(Vec<ra::Operand>, RegSet)>,
    output: ra::Output,
}

impl<'a> Translation<'a> {
    fn new(program: &'a Program, allocation: &'a Allocation) -> Self {
        let mut this = Self { program, allocation, pieces: Vec::new(), insts: Vec::new(), output: Default::default() };
        // Undefined values are said to be in their slots. Liveness only keeps the list short: if it leaves one out, the
        // proof fails.
        let liveness = Liveness::new(program, References::Throughout);
        let undefined = liveness.live_in(0).map(|vreg| (vreg, ra::OperandKind::Def, in_slot(vreg.index())));
        this.push(undefined, RegSet::NONE);
        this.end_piece(Vec::new());
        // The checker takes a block that it meets before all of its predecessors to start with nothing, so blocks are
        // added as they are reached.
        let mut first_piece: Vec<Option<ra::Block>> = vec![None; program.blocks.len()];
        let mut edges = vec![(0, 0)];
        while let Some((from, to)) = edges.pop() {
            let first = *first_piece[to as usize].get_or_insert_with(|| this.block(to, &mut edges));
            this.pieces[from].successors.push(first);
        }
        this
    }

    fn push(&mut self, placed: impl Iterator<Item = (VReg, ra::OperandKind, ra::Allocation)>, clobbers: RegSet) {
        self.output.inst_alloc_offsets.push(self.output.allocs.len() as u32);
        let operands = placed.map(|(vreg, kind, place)| {
            self.output.allocs.push(place);
            let vreg = ra::VReg::new(vreg.index(), class(self.program.kind(vreg).class()));
            let position = if kind == ra::OperandKind::Def { ra::OperandPos::Late } else { ra::OperandPos::Early };
            ra::Operand::new(vreg, ra::OperandConstraint::Any, kind, position)
        });
        self.insts.push((operands.collect(), clobbers));
    }

    fn push_clobbers(&mut self, clobbers: RegSet) {
        self.push(std::iter::empty(), clobbers);
    }

    /// Returns the piece's number.
    fn end_piece(&mut self, successors: Vec<ra::Block>) -> usize {
        // An edit can only stand before an instruction.
        self.push_clobbers(RegSet::NONE);
        let start = self.pieces.last().map_or(ra::Inst::new(0), |piece| piece.insts.last().next());
        self.pieces.push(Piece { insts: ra::InstRange::new(start, ra::Inst::new(self.insts.len())), successors });
        self.pieces.len() - 1
    }

    /// A deferred constant waits in a slot of its own.
    fn deferred(&self, inst: u32) -> ra::Allocation {
        in_slot(self.program.vregs.len() + inst as usize)
    }

    fn push_operands(&mut self, inst: u32, kind: ra::OperandKind) {
        let deferred = self.deferred(inst);
        let placed = self.program.operands_of(inst).iter().zip(self.allocation.locations_of(self.program, inst));
        let placed = placed.filter(|(operand, _)| operand.is_def() == (kind == ra::OperandKind::Def));
        let placed = placed.map(|(operand, location)| match *location {
            Location::Register(register) => (operand.vreg, kind, in_register(register)),
            Location::Slot(slot) => (operand.vreg, kind, in_slot(slot.index())),
            Location::Deferred => (operand.vreg, kind, deferred),
        });
        self.push(placed, RegSet::NONE);
    }

    fn push_edits(&mut self, inst: u32, stages: &[Stage]) {
        let (point, scratch) = (ra::ProgPoint::before(ra::Inst::new(self.insts.len())), ra::Allocation::reg(SCRATCH));
        for &(_, _, edit) in self.allocation.edits_in(inst..inst + 1).iter().filter(|edit| stages.contains(&edit.1)) {
            let moves: &[_] = match edit {
                Edit::Move { from, to, .. } => &[(in_register(from), in_register(to))],
                Edit::Load { vreg, to } => &[(in_slot(vreg.index()), in_register(to))],
                Edit::Store { vreg, from } => &[(in_register(from), in_slot(vreg.index()))],
                Edit::StoreConstant { vreg, inst } => {
                    &[(self.deferred(inst), scratch), (scratch, in_slot(vreg.index()))]
                }
                Edit::Swap(a, b) => {
                    &[(in_register(a), scratch), (in_register(b), in_register(a)), (scratch, in_register(b))]
                }
            };
            self.output.edits.extend(moves.iter().map(|&(from, to)| (point, ra::Edit::Move { from, to })));
        }
    }

    /// Returns its first piece, and adds the edges from its pieces to other blocks.
    fn block(&mut self, number: u32, edges: &mut Vec<(usize, u32)>) -> ra::Block {
        let (program, first) = (self.program, ra::Block::new(self.pieces.len()));
        let block = &program.blocks[number as usize];
        if block.is_eh_entry {
            self.push_clobbers(RegSet::ALL);
        }
        for inst in block.insts.clone() {
            let data = &program.insts[inst as usize];
            self.push_edits(inst, &[Stage::Entry, Stage::Before]);
            self.push_operands(inst, ra::OperandKind::Use);
            if let Some(set) = block.handlers.filter(|_| data.throws.is_some()) {
                let stub = self.pieces.len() + 1;
                self.end_piece(vec![ra::Block::new(stub), ra::Block::new(stub + 1)]);
                self.push_edits(inst, &[Stage::Stub]);
                self.end_piece(Vec::new());
                edges.extend(program.handler_sets[set as usize].iter().map(|&entry| (stub, entry)));
            }
            // Within one instruction, the checker would clobber the definitions too.
            self.push_clobbers(data.clobbers);
            self.push_operands(inst, ra::OperandKind::Def);
            self.push_edits(inst, &[Stage::After]);
        }
        let last = self.end_piece(Vec::new());
        edges.extend(block.successors.iter().map(|&next| (last, next)));
        first
    }
}

/// The checker asks for no predecessors, and for branches only to find their block parameters.
impl ra::Function for Translation<'_> {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.pieces.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        self.pieces[block.index()].insts
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.pieces[block.index()].successors
    }

    fn block_preds(&self, _: ra::Block) -> &[ra::Block] {
        &[]
    }

    fn block_params(&self, _: ra::Block) -> &[ra::VReg] {
        &[]
    }

    fn is_ret(&self, _: ra::Inst) -> bool {
        false
    }

    fn is_branch(&self, _: ra::Inst) -> bool {
        false
    }

    fn branch_blockparams(&self, _: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &[]
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.insts[inst.index()].0
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> ra::PRegSet {
        self.insts[inst.index()].1.iter().map(physical).collect()
    }

    fn num_vregs(&self) -> usize {
        self.program.vregs.len()
    }

    fn spillslot_size(&self, _: ra::RegClass) -> usize {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Block, Constraint, HomePolicy, InstKind, Kind, Machine, Operand, Role, ThrowPoint};

    /// [`crate::check`] would not get this far with a bad allocation.
    #[test]
    fn it_misses_the_store_that_a_handler_needs() {
        const MACHINE: Machine =
            Machine { order: &[PReg::integer(0)], callee_saved: RegSet::NONE, spill_everything: false };
        for policy in [HomePolicy::WriteThrough, HomePolicy::Lazy] {
            let mut program = Program::new(policy);
            let vreg = program.add_vreg(Kind::Int32);
            for (role, throws) in [(Role::Def, None), (Role::Use, Some(ThrowPoint::Stub)), (Role::Use, None)] {
                let operand = Operand { vreg, role, constraint: Constraint::Register };
                program.push(&[operand], RegSet::NONE, InstKind::Plain, throws);
            }
            program.handler_sets.push(vec![1]);
            for (insts, handlers) in [(0..2, Some(0)), (2..3, None)] {
                let (successors, is_eh_entry) = (Default::default(), handlers.is_none());
                program.blocks.push(Block { insts, successors, handlers, is_eh_entry, weight: 1.0, loop_end: None });
            }
            let mut allocation = crate::allocate(&mut program, &MACHINE);
            assert_eq!(prove(&program, &allocation), Ok(()));
            allocation.edits.retain(|edit| !matches!(edit.2, Edit::Store { .. }));
            assert!(prove(&program, &allocation).unwrap_err().problem.starts_with("regalloc2 objects"));
        }
    }
}
