//! A small machine, and a short way to write programs for it.

use thrujit_lsra::*;

pub const fn r(number: u8) -> PReg {
    PReg::integer(number)
}

pub const fn f(number: u8) -> PReg {
    PReg::float(number)
}

/// Five integer and three float registers. `r5`, `r6` and `f3` can only be asked for.
pub const MACHINE: Machine = Machine {
    order: &[r(0), r(1), r(2), r(3), r(4), f(0), f(1), f(2)],
    callee_saved: RegSet::of(&[r(3), r(4)]),
    spill_everything: false,
};

pub const VOLATILE: RegSet = MACHINE.callee_saved.complement();
pub const POLICIES: [HomePolicy; 3] = [HomePolicy::Memory, HomePolicy::WriteThrough, HomePolicy::Lazy];

pub fn operand(vreg: VReg, role: Role, constraint: Constraint) -> Operand {
    Operand { vreg, role, constraint }
}

pub fn read(vreg: VReg) -> Operand {
    operand(vreg, Role::Use, Constraint::Register)
}

pub fn write(vreg: VReg) -> Operand {
    operand(vreg, Role::Def, Constraint::Register)
}

pub trait Build {
    /// Each of these returns the number of its instruction.
    fn emit(&mut self, operands: &[Operand], clobbers: RegSet, kind: InstKind, throws: Option<ThrowPoint>) -> u32;

    /// Makes a block of the instructions since the last one, which must include the one that leaves it.
    fn close(&mut self, successors: &[u32], weight: f32) -> &mut Block;

    fn plain(&mut self, operands: &[Operand]) -> u32 {
        self.emit(operands, RegSet::NONE, InstKind::Plain, None)
    }

    fn call(&mut self, operands: &[Operand]) -> u32 {
        self.emit(operands, VOLATILE, InstKind::Plain, Some(ThrowPoint::InPlace))
    }

    fn jump(&mut self, successors: &[u32], weight: f32) -> &mut Block {
        self.plain(&[]);
        self.close(successors, weight)
    }
}

impl Build for Program {
    fn emit(&mut self, operands: &[Operand], clobbers: RegSet, kind: InstKind, throws: Option<ThrowPoint>) -> u32 {
        self.push(operands, clobbers, kind, throws);
        self.insts.len() as u32 - 1
    }

    fn close(&mut self, successors: &[u32], weight: f32) -> &mut Block {
        let insts = self.blocks.last().map_or(0, |block| block.insts.end)..self.insts.len() as u32;
        let successors = successors.into();
        self.blocks.push(Block { insts, successors, handlers: None, is_eh_entry: false, weight, loop_end: None });
        self.blocks.last_mut().unwrap()
    }
}
