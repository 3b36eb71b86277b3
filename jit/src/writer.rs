//! Builds a new list of instructions for a pass that rewrites a block.

use ir::{Access, Address, Alias, BinaryOp, Function, Inst, Memory, Op, Type, UnaryOp, Value};

pub(crate) struct Writer<'a> {
    pub function: &'a mut Function,
    pub insts: Vec<Inst>,
    pub il_offset: u32,
}

impl<'a> Writer<'a> {
    pub fn new(function: &'a mut Function) -> Self {
        Self { function, insts: Vec::new(), il_offset: 0 }
    }

    pub fn push(&mut self, dst: Option<Value>, op: Op) {
        self.insts.push(Inst { dst, op, il_offset: self.il_offset });
    }

    pub fn compute(&mut self, ty: Type, op: Op) -> Value {
        let dst = self.function.add_temporary(ty);
        self.push(Some(dst), op);
        dst
    }

    pub fn unary(&mut self, ty: Type, op: UnaryOp, value: Value) -> Value {
        self.compute(ty, Op::Unary(op, value))
    }

    /// The result has the type of `left`.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.compute(self.function.type_of(left), Op::Binary(op, left, right))
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let ty = if op.is_shift() { Type::I32 } else { self.function.type_of(left) };
        let right = self.function.constant(ty, right);
        self.binary(op, left, right)
    }

    /// From an address that is known to be valid, like `store`.
    pub fn load(&mut self, access: Access, from: Address) -> Value {
        self.compute(access.value_type(), Op::Load(access, from, Memory::valid(Alias::Any)))
    }

    pub fn store(&mut self, access: Access, to: Address, value: Value) {
        self.push(None, Op::Store(access, to, value, Memory::valid(Alias::Any)));
    }
}
