//! Leaves SSA form, and collects a target's instructions into the allocator's program.
//!
//! A home becomes a virtual register, and `define`, `reload` and phis become copies. The allocator merges each version
//! that it can back into its home.

use cranelift_entity::{EntityRef, SecondaryMap};
use eh::EhMode;
use ir::{Block, Function, Home, Op, Origin, Type, UnaryOp, Value};
use lsra::{Constraint, HomePolicy, InstKind, Kind, Operand, PReg, Program, RegSet, Role, ThrowPoint, VReg};

use super::schedule::Schedule;

pub(crate) fn read(vreg: VReg) -> Operand {
    Operand { vreg, role: Role::Use, constraint: Constraint::Register }
}

pub(crate) fn read_anywhere(vreg: VReg) -> Operand {
    Operand { vreg, role: Role::Use, constraint: Constraint::Any }
}

pub(crate) fn read_from(vreg: VReg, register: PReg) -> Operand {
    Operand { vreg, role: Role::Use, constraint: Constraint::Fixed(register) }
}

pub(crate) fn write(vreg: VReg) -> Operand {
    Operand { vreg, role: Role::Def, constraint: Constraint::Register }
}

pub(crate) fn write_anywhere(vreg: VReg) -> Operand {
    Operand { vreg, role: Role::Def, constraint: Constraint::Any }
}

pub(crate) fn write_to(vreg: VReg, register: PReg) -> Operand {
    Operand { vreg, role: Role::Def, constraint: Constraint::Fixed(register) }
}

pub(crate) fn overwrite(vreg: VReg) -> Operand {
    Operand { vreg, role: Role::Def, constraint: Constraint::Reuse }
}

/// The homes get the first virtual registers.
pub(crate) fn vreg_of_home(home: Home) -> VReg {
    VReg(home.as_u32())
}

fn kind_of(ty: Type) -> Kind {
    match ty {
        Type::I32 => Kind::Int32,
        Type::I64 => Kind::Int64,
        Type::F32 => Kind::Float32,
        Type::F64 => Kind::Float64,
        Type::Ref => Kind::Reference,
        Type::Byref => Kind::Interior,
    }
}

pub(crate) fn type_of(kind: Kind) -> Type {
    match kind {
        Kind::Int32 => Type::I32,
        Kind::Int64 => Type::I64,
        Kind::Float32 => Type::F32,
        Kind::Float64 => Type::F64,
        Kind::Reference => Type::Ref,
        Kind::Interior => Type::Byref,
    }
}

/// A function in a target's instructions `I`, before allocation.
pub(crate) struct Lowered<I> {
    pub program: Program,
    /// One for each instruction of the program, with its IL offset.
    pub insts: Vec<(I, u32)>,
    /// The virtual registers that stand for something in the source.
    pub origins: Vec<(VReg, Origin)>,
}

pub(crate) struct Builder<'a, I> {
    pub function: &'a Function,
    pub schedule: &'a Schedule,
    pub lowered: Lowered<I>,
    pub il_offset: u32,
    /// How often each value is read.
    pub uses: Vec<u32>,
    /// The `i32` values that must have zeros in the upper half of their register.
    pub is_widened: Vec<bool>,
    vregs: Vec<Option<VReg>>,
    /// For each phi, the virtual register that its predecessors write.
    phi_inputs: SecondaryMap<Value, Option<VReg>>,
}

impl<'a, I> Builder<'a, I> {
    pub fn new(function: &'a Function, schedule: &'a Schedule, mode: EhMode) -> Self {
        let policy = match mode {
            EhMode::Lazy => HomePolicy::Lazy,
            EhMode::Interval => HomePolicy::WriteThrough,
            _ => HomePolicy::Memory,
        };
        let mut lowered = Lowered { program: Program::new(policy), insts: Vec::new(), origins: Vec::new() };
        for home in function.homes.values() {
            let vreg = lowered.program.add_vreg(kind_of(home.ty));
            lowered.program.vregs[vreg.index()].is_home = true;
            lowered.origins.push((vreg, home.origin));
        }
        let positions = |entries: &Vec<Block>| entries.iter().map(|&entry| schedule.position[entry]).collect();
        lowered.program.handler_sets = schedule.flow.handler_sets.iter().map(positions).collect();
        let (uses, is_widened) = count_uses(function, schedule);
        let vregs = vec![None; function.values.len()];
        Self { function, schedule, lowered, il_offset: 0, uses, is_widened, vregs, phi_inputs: SecondaryMap::new() }
    }

    pub fn temporary(&mut self, ty: Type) -> VReg {
        self.lowered.program.add_vreg(kind_of(ty))
    }

    /// The virtual register of a variable.
    pub fn vreg(&mut self, value: Value) -> VReg {
        *self.vregs[value.index()].get_or_insert_with(|| {
            let data = self.function.values[value];
            let vreg = self.lowered.program.add_vreg(kind_of(data.ty));
            if data.origin != Origin::default() {
                self.lowered.origins.push((vreg, data.origin));
            }
            vreg
        })
    }

    /// What a phi is a copy of: its home, or a virtual register that each predecessor writes.
    pub fn phi_input(&mut self, phi: &ir::Phi) -> VReg {
        let (ty, program) = (self.function.type_of(phi.dst), &mut self.lowered.program);
        match phi.home {
            Some(home) => vreg_of_home(home),
            None => *self.phi_inputs[phi.dst].get_or_insert_with(|| program.add_vreg(kind_of(ty))),
        }
    }

    pub fn push(&mut self, inst: I, operands: &[Operand]) {
        self.push_special(inst, operands, RegSet::NONE, InstKind::Plain, None);
    }

    pub fn push_special(
        &mut self,
        inst: I,
        operands: &[Operand],
        clobbers: RegSet,
        kind: InstKind,
        throws: Option<ThrowPoint>,
    ) {
        self.lowered.program.push(operands, clobbers, kind, throws);
        self.lowered.insts.push((inst, self.il_offset));
    }

    /// Closes the next block of the schedule with the instructions that have been pushed since the last.
    pub fn finish_block(&mut self) {
        let (program, flow) = (&mut self.lowered.program, &self.schedule.flow);
        let scheduled = &self.schedule.blocks[program.blocks.len()];
        let successors = flow.successors(self.function, scheduled.block);
        program.blocks.push(lsra::Block {
            insts: program.blocks.last().map_or(0, |last| last.insts.end)..program.insts.len() as u32,
            successors: successors.iter().map(|&next| self.schedule.position[next]).collect(),
            handlers: flow.handler_set(self.function.blocks[scheduled.block].region),
            is_eh_entry: flow.is_entry(scheduled.block),
            weight: scheduled.weight,
            loop_end: scheduled.loop_end,
        });
    }
}

fn count_uses(function: &Function, schedule: &Schedule) -> (Vec<u32>, Vec<bool>) {
    let count = function.values.len();
    let mut uses = vec![0u32; count];
    let mut is_widened = vec![false; count + function.homes.len()];
    // Moves that may vanish, as (destination, source). Homes are numbered after the values.
    let mut copies: Vec<(usize, usize)> = Vec::new();
    for data in schedule.blocks.iter().map(|scheduled| &function.blocks[scheduled.block]) {
        for phi in &data.phis {
            phi.args.iter().for_each(|&(_, arg)| uses[arg.index()] += 1);
            copies.extend(phi.args.iter().map(|&(_, arg)| (phi.dst.index(), arg.index())));
        }
        for inst in &data.insts {
            inst.op.for_each_use(|value| uses[value.index()] += 1);
            let mut widen = |value: Option<Value>| value.into_iter().for_each(|value| is_widened[value.index()] = true);
            match (&inst.op, inst.dst) {
                (Op::AddressOf(at) | Op::Load(_, at, _) | Op::Store(_, at, ..) | Op::ZeroBlock { to: at, .. }, _) => {
                    widen(at.index)
                }
                (Op::CopyBlock { to, from, .. }, _) => [to.index, from.index].into_iter().for_each(widen),
                (&Op::Unary(UnaryOp::ZeroExtend32 | UnaryOp::UnsignedToFloat, source), _) => widen(Some(source)),
                (&Op::Copy(source), Some(dst)) => copies.push((dst.index(), source.index())),
                (&Op::Define(home, source), _) => copies.push((count + home.index(), source.index())),
                (&Op::Reload(home), Some(dst)) => copies.push((dst.index(), count + home.index())),
                _ => {}
            }
        }
        data.terminator.for_each_use(|value| uses[value.index()] += 1);
        if let ir::Terminator::Switch { value, .. } = data.terminator {
            is_widened[value.index()] = true;
        }
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(to, from) in copies.iter().rev() {
            changed |= is_widened[to] && !std::mem::replace(&mut is_widened[from], true);
        }
    }
    (uses, is_widened)
}
