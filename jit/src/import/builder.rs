//! Appends instructions to a function, folding what is constant. It knows nothing of the method being read, so a callee
//! can be imported into the same builder.

use cranelift_entity::SecondaryMap;
use ir::{
    Access, Address, Arg, BinaryOp, Block, Call, Callee, Cond, Effects, Fault, Function, LayoutId, Memory, Op, Origin,
    Region, Terminator, Test, Type, UnaryOp, Value, ValueKind,
};

use super::classes::Classes;
use super::flow::Widenings;
use super::fold;
use super::inline::Inliner;
use super::layouts::{Layouts, Shape};
use super::lookup::{ClassSet, GenericContext};
use crate::host::{ClassHandle, EntryPoint, Helper, Host, Result, Scope, Token};
use crate::{Decline, Options};

pub(super) struct Builder<'a> {
    pub host: &'a dyn Host,
    pub options: &'a Options,
    /// False for an interpreter, which gets only what it can run.
    pub is_for_target: bool,
    pub function: Function,
    pub block: Block,
    pub il_offset: u32,
    /// That of the method being read.
    pub context: Option<GenericContext>,
    /// The parameter that holds the context of the method being compiled.
    pub context_parameter: Option<u16>,
    pub inliner: Inliner<'a>,
    pub classes: Classes,
    /// With the operand of its `newarr`.
    pub newest_array: Option<(Value, Scope, Token)>,
    /// The addresses of the flags of the classes that a [`ClassSet`] can hold.
    pub init_flags: Vec<u64>,
    /// The classes that every path to here has initialised.
    pub initialized: ClassSet,
    pub layouts: Layouts,
    pub widenings: Widenings,
    /// A small type that holds every value that the variable takes.
    small: SecondaryMap<Value, Option<Access>>,
    /// The newest temporary of [`Self::compute`].
    newest: Option<Value>,
}

impl<'a> Builder<'a> {
    pub fn new(host: &'a dyn Host, options: &'a Options, inliner: Inliner<'a>) -> Self {
        Self {
            host,
            options,
            is_for_target: true,
            function: Function::new(ir::Signature::default()),
            block: Block::ENTRY,
            il_offset: 0,
            context: None,
            context_parameter: None,
            inliner,
            classes: Classes::default(),
            newest_array: None,
            init_flags: Vec::new(),
            initialized: ClassSet::default(),
            layouts: Layouts::default(),
            widenings: Widenings::new(),
            small: SecondaryMap::new(),
            newest: None,
        }
    }

    /// Inlined code keeps the offset of its call.
    pub fn locate(&mut self, il_offset: u32) {
        if !self.inliner.is_in_callee() {
            self.il_offset = il_offset;
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn constant_of(&self, value: Value) -> Option<i64> {
        self.function.constant_of(value)
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn truth(&mut self, holds: bool) -> Value {
        self.constant(Type::I32, holds.into())
    }

    pub fn is_non_null(&self, value: Value) -> bool {
        self.function.values[value].non_null
    }

    /// Records that a temporary with one definition can always be read through.
    pub fn non_null(&mut self, temporary: Value) -> Value {
        self.function.values[temporary].non_null = true;
        temporary
    }

    pub fn layout(&mut self, class: ClassHandle) -> Result<LayoutId> {
        self.layouts.of_value(self.host, &mut self.function, class)
    }

    /// The address of a new slot.
    pub fn temporary_slot(&mut self, layout: LayoutId) -> Value {
        let slot = self.function.add_slot(layout, Origin::default());
        self.function.slot_address(slot, 0)
    }

    /// The address of a new slot for one value.
    pub fn slot_for(&mut self, shape: Shape) -> Value {
        let layout = match shape {
            Shape::Scalar(access) => self.layouts.of_scalar(&mut self.function, access),
            Shape::Struct(layout) => layout,
        };
        self.temporary_slot(layout)
    }

    pub fn region(&self) -> Region {
        self.function.blocks[self.block].region
    }

    pub fn new_block(&mut self) -> Block {
        self.function.add_block(self.region())
    }

    pub fn new_cold_block(&mut self) -> Block {
        let block = self.new_block();
        self.function.blocks[block].cold = true;
        block
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    /// Ends the current block with a jump to `next`, and goes on there.
    pub fn continue_in(&mut self, next: Block) {
        self.terminate(Terminator::Jump(next));
        self.block = next;
    }

    /// Goes to `target` if the test holds. Code that follows runs if it does not.
    pub fn branch_out(&mut self, test: Test, target: Block) {
        let rest = self.new_block();
        self.branch(test, target, rest);
    }

    /// Ends the current block, and goes on in `otherwise`.
    pub fn branch(&mut self, test: Test, then: Block, otherwise: Block) {
        self.terminate(Terminator::Branch { test, then, otherwise });
        self.block = otherwise;
    }

    pub fn effect(&mut self, op: Op) {
        self.function.push(self.block, None, op, self.il_offset);
    }

    pub fn assign(&mut self, variable: Value, op: Op) {
        self.function.push(self.block, Some(variable), op, self.il_offset);
    }

    pub fn compute(&mut self, ty: Type, op: Op) -> Value {
        let temporary = self.function.add_temporary(ty);
        self.assign(temporary, op);
        self.newest = Some(temporary);
        temporary
    }

    /// Call this when a temporary may get uses that the evaluation stack does not show.
    pub fn share_newest(&mut self) {
        self.newest = None;
    }

    /// The last instruction, if it is the only definition of `value`.
    fn fresh_definition(&mut self, value: Value) -> Option<&mut ir::Inst> {
        let last = self.function.blocks[self.block].insts.last_mut()?;
        (self.newest == Some(value) && last.dst == Some(value)).then_some(last)
    }

    /// Assigns a value for which the caller has no further use.
    pub fn move_into(&mut self, variable: Value, value: Value) {
        let same_type = self.type_of(variable) == self.type_of(value);
        match self.fresh_definition(value) {
            Some(definition) if same_type => definition.dst = Some(variable),
            _ => self.assign(variable, Op::Copy(value)),
        }
    }

    /// Takes back the comparison that has just given `value`, for which the caller has no further use.
    pub fn take_comparison(&mut self, value: Value) -> Option<Test> {
        let Op::Compare(test) = self.fresh_definition(value)?.op else { return None };
        self.function.blocks[self.block].insts.pop();
        Some(test)
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, operand: Value) -> Value {
        match self.constant_of(operand).and_then(|bits| fold::unary(op, self.type_of(operand), ty, bits)) {
            Some(bits) => self.constant(ty, bits),
            None => self.compute(ty, Op::Unary(op, operand)),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Value {
        let constants = self.constant_of(left).zip(self.constant_of(right));
        match constants.and_then(|(left, right)| fold::binary(op, ty, left, right)) {
            Some(bits) => self.constant(ty, bits),
            None => self.compute(ty, Op::Binary(op, left, right)),
        }
    }

    pub fn binary_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let ty = self.type_of(left);
        let right = self.constant(if op.is_shift() { Type::I32 } else { ty }, right);
        self.binary(op, ty, left, right)
    }

    pub fn test_constant(&mut self, cond: Cond, left: Value, right: i64) -> Test {
        Test::new(cond, left, self.constant(self.type_of(left), right))
    }

    pub fn compare(&mut self, test: Test) -> Value {
        if let Some(holds) = fold::test(&self.function, test) {
            return self.truth(holds);
        }
        let result = self.compute(Type::I32, Op::Compare(test));
        self.mark_small(result, Access::U8)
    }

    pub fn check(&mut self, test: Test, fault: Fault) {
        if fold::test(&self.function, test) != Some(true) {
            self.effect(Op::Check(test, fault));
        }
    }

    pub fn null_check(&mut self, pointer: Value) {
        if !self.is_non_null(pointer) {
            self.effect(Op::NullCheck(pointer));
        }
    }

    pub fn load(&mut self, access: Access, address: Address, memory: Memory) -> Value {
        // A load that would raise the same fault does the work of a null check just before it.
        if memory.may_fault {
            self.function.blocks[self.block].insts.pop_if(|last| last.op == Op::NullCheck(address.base));
        }
        let loaded = self.compute(access.value_type(), Op::Load(access, address, memory));
        self.mark_small(loaded, access)
    }

    /// Records that `access` holds every value of the variable.
    pub fn mark_small(&mut self, variable: Value, access: Access) -> Value {
        if access.bytes() < 4 {
            self.small[variable] = Some(access);
        }
        variable
    }

    /// The value as it would be after a store and a load.
    pub fn normalize(&mut self, value: Value, access: Access) -> Result<Value> {
        let value = self.coerce(value, access.value_type())?;
        let Some(narrowing) = UnaryOp::narrowing(access) else { return Ok(value) };
        match (self.small[value], access) {
            (Some(known), _) if known == access => Ok(value),
            (Some(Access::U8), Access::I16 | Access::U16) | (Some(Access::I8), Access::I16) => Ok(value),
            _ => {
                let narrowed = self.unary(narrowing, Type::I32, value);
                Ok(self.mark_small(narrowed, access))
            }
        }
    }

    /// Applies the conversions that IL makes without being told to.
    pub fn coerce(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.type_of(value);
        Ok(match (from, to) {
            _ if from == to => value,
            (Type::I32, Type::I64 | Type::Byref) => {
                let wide = self.unary(UnaryOp::SignExtend32, Type::I64, value);
                self.retype(wide, to)
            }
            (Type::I64 | Type::Byref, Type::I32) => self.unary(UnaryOp::Truncate, to, value),
            (Type::F32 | Type::F64, Type::F32 | Type::F64) => self.unary(UnaryOp::ConvertFloat, to, value),
            _ if from.is_pointer_sized() && to.is_pointer_sized() => self.retype(value, to),
            _ => return Err(Decline::invalid("an operand has the wrong type")),
        })
    }

    fn retype(&mut self, value: Value, to: Type) -> Value {
        match self.function.values[value].kind {
            _ if self.type_of(value) == to => value,
            ValueKind::Variable => self.compute(to, Op::Unary(UnaryOp::Retype, value)),
            ValueKind::Constant(bits) => self.constant(to, bits),
            ValueKind::Symbol(symbol) if to == Type::I64 => self.function.symbol_value(to, symbol),
            ValueKind::Symbol(_) | ValueKind::SlotAddress(..) => value,
        }
    }

    /// An integer as an `i64`, taking an `i32` as unsigned.
    pub fn zero_extend(&mut self, value: Value) -> Result<Value> {
        match self.type_of(value) {
            Type::I32 => Ok(self.unary(UnaryOp::ZeroExtend32, Type::I64, value)),
            _ => self.coerce(value, Type::I64),
        }
    }

    pub fn address_value(&mut self, address: Address) -> Value {
        let base = self.type_of(address.base);
        if address.index.is_none() {
            if let Some((slot, offset)) = self.function.slot_of(address) {
                return self.function.slot_address(slot, offset);
            }
            if address.offset == 0 && base != Type::Ref {
                return address.base;
            }
        }
        self.compute(if base.is_gc() { Type::Byref } else { Type::I64 }, Op::AddressOf(address))
    }

    pub fn callee(&mut self, entry: EntryPoint) -> Callee {
        match entry {
            EntryPoint::Direct(code) => Callee::Code(self.function.symbol(Type::I64, code)),
            EntryPoint::Cell(cell) => Callee::Cell(self.function.symbol(Type::I64, cell), 0),
        }
    }

    pub fn call_op(&mut self, entry: EntryPoint, arguments: &[Value], effects: Effects) -> Op {
        let callee = self.callee(entry);
        Op::Call(Box::new(Call::new(callee, arguments.iter().copied().map(Arg::Value), effects)))
    }

    pub fn call(&mut self, entry: EntryPoint, arguments: &[Value], result: Type, effects: Effects) -> Value {
        let op = self.call_op(entry, arguments, effects);
        self.compute(result, op)
    }

    pub fn call_void(&mut self, entry: EntryPoint, arguments: &[Value], effects: Effects) {
        let op = self.call_op(entry, arguments, effects);
        self.effect(op);
    }

    pub fn helper(&mut self, helper: Helper, arguments: &[Value], result: Type, effects: Effects) -> Result<Value> {
        Ok(self.call(self.host.helper(helper)?, arguments, result, effects))
    }

    pub fn helper_void(&mut self, helper: Helper, arguments: &[Value], effects: Effects) -> Result<()> {
        self.call_void(self.host.helper(helper)?, arguments, effects);
        Ok(())
    }
}
