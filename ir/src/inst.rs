//! Instructions.

use smallvec::SmallVec;

use crate::{
    Access, AtomicOp, BinaryOp, CheckedOp, Fault, Function, Home, LayoutId, Slot, Test, UnaryOp, Value, keywords,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    /// A variable. It is written only if the operation completes.
    pub dst: Option<Value>,
    pub op: Op,
    /// In the IL of the method being compiled; for inlined code, that of the call.
    pub il_offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The source has the destination's type, or is a constant, symbol or slot address of its size.
    Copy(Value),
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Checked(CheckedOp, Value, Value),
    /// An `i32`: 1 if the test holds, else 0.
    Compare(Test),
    /// The first value if the test holds, else the second. Not for float results.
    Select(Test, Value, Value),
    /// Throws unless the test holds.
    Check(Test, Fault),
    /// Throws if reading a byte at this address would raise a null fault.
    NullCheck(Value),
    AddressOf(Address),
    Load(Access, Address, Memory),
    /// The back end adds the write barrier when it stores a `ref` to anything but a slot.
    Store(Access, Address, Value, Memory),
    /// Copies a struct, with barriers as for `Store`. Both addresses are known to be valid, and they are either equal
    /// or do not overlap.
    CopyBlock {
        to: Address,
        from: Address,
        layout: LayoutId,
    },
    /// The address is known to be valid.
    ZeroBlock {
        to: Address,
        layout: LayoutId,
    },
    /// On an `i32` or `i64` at a valid address, like `CompareExchange`.
    Atomic {
        op: AtomicOp,
        address: Value,
        value: Value,
    },
    CompareExchange {
        address: Value,
        expected: Value,
        value: Value,
    },
    Fence,
    /// `localloc` of an unsigned `i64` count of bytes. A count of zero gives a null pointer.
    StackAlloc {
        bytes: Value,
        zeroed: bool,
    },
    /// Takes `bytes`, an `i64` below 2^63, from the thread's buffer, and gives them the type handle `class` and any
    /// `length`, an `i32`, with no collection in between. It gives the object, or null if the buffer has too little room.
    Bump {
        /// The offset from the thread pointer of two addresses: that of the next free byte, and the buffer's end.
        buffer: i32,
        class: Value,
        bytes: Value,
        length: Option<Value>,
    },
    Call(Box<Call>),
    /// Keeps a reference live up to this point.
    KeepAlive(Value),
    /// The first instruction of a catch, a filter or a filter's handler, if it wants the exception.
    ExceptionObject,
    /// A scalar parameter, by its index in the signature. Parameters stand first in the entry block, each at most
    /// once. The upper bits of a small integer are undefined.
    Param(u16),
    /// Puts a struct parameter into a slot.
    StructParam(u16, Slot),
    /// Placed form: what the caller put there. These stand first in the entry block.
    Incoming(Place),
    /// Placed form: one register of the result of the call that it follows directly, or after others of its kind.
    CallResult(Place),
    /// SSA form: from here on handlers see this value of the local. It keeps its order with throw points.
    Define(Home, Value),
    /// SSA form: the local's value as a handler, or the exception that led here, left it.
    Reload(Home),
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    /// An `i64`, or an `i32` that is taken as unsigned.
    pub index: Option<Value>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub offset: i32,
}

impl Address {
    pub fn new(base: Value, offset: i32) -> Self {
        Self { base, index: None, scale: 1, offset }
    }

    pub fn indexed(base: Value, index: Value, scale: u8, offset: i32) -> Self {
        Self { base, index: Some(index), scale, offset }
    }

    #[must_use]
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes as i32), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub alias: Alias,
    /// The access is the null check of its base, so the offset must lie within the host's guard page, and an index
    /// must be an `i32`.
    pub may_fault: bool,
    /// A load acquires and a store releases, and neither is moved or removed.
    pub volatile: bool,
}

impl Memory {
    /// An access to memory that is known to be there.
    pub const fn valid(alias: Alias) -> Self {
        Self { alias, may_fault: false, volatile: false }
    }

    pub const fn faulting(alias: Alias) -> Self {
        Self { alias, may_fault: true, volatile: false }
    }
}

keywords! {
    /// What an access can overlap. An access whose base is a slot address touches that slot, whatever it says here.
    pub enum Alias {
        /// Through a byref or a pointer: anything.
        Any = "any",
        /// A field of the object that is the base. Fields at different offsets are distinct.
        Field = "field",
        /// An element of the array that is the base.
        Element = "element",
        Static = "static",
        /// It never changes once it can be read: a type handle, a vtable chunk, a string's characters.
        Immutable = "immutable",
        /// The length of an array or string: immutable, and not negative.
        Length = "length",
    }
}

impl Alias {
    pub fn is_immutable(self) -> bool {
        matches!(self, Self::Immutable | Self::Length)
    }
}

/// A call. A scalar result is the instruction's destination; small integers come back widened.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// `this`, the generic context, then the declared arguments. The back end adds a return buffer.
    pub args: SmallVec<[Arg; 4]>,
    pub has_this: bool,
    /// Where a struct result goes: a slot address. The callee may write there before it throws, and it must not
    /// be able to reach that slot in any other way.
    pub struct_result: Option<(Value, LayoutId)>,
    pub effects: Effects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The address of the code: a symbol, or a computed pointer.
    Code(Value),
    /// The address of the code is at `base + offset`, which is known to be valid.
    Cell(Value, i32),
    /// Interface dispatch: a call through this cell, whose address goes along in the target's hidden register.
    Dispatch(Value),
}

keywords! {
    /// What a call does besides giving its result. Every call may throw and may collect.
    pub enum Effects {
        Any = "any",
        /// It never returns. The block ends with `Unreachable` straight after it.
        NoReturn = "noreturn",
        /// It writes no memory that existed before: allocation, boxing.
        Allocates = "allocates",
        /// It writes no memory, and equal arguments give an equal outcome: casts, generic lookups.
        Pure = "pure",
        /// The first call may do anything, and another with equal arguments only repeats its result: class
        /// initialisation, static bases.
        Idempotent = "idempotent",
    }
}

/// An argument, or a returned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Value(Value),
    /// The struct at a valid address, read when the call is made.
    Struct(Value, LayoutId),
    /// Placed form.
    Placed(Place, Access, Value),
    /// Placed form: the struct at an address, copied to this offset among the outgoing arguments.
    StackStruct(u32, Value, LayoutId),
}

/// Where the calling convention puts a value. Registers are counted in the convention's order, for arguments or for
/// results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Integer(u8),
    Float(u8),
    /// A byte offset among the stack arguments.
    Stack(u32),
    /// Where the address for a struct result is passed. That buffer is never in the heap.
    ReturnBuffer,
    /// A register that carries no ordinary argument, for a stub of the host. The importer places these itself.
    Hidden(u8),
}

impl Arg {
    pub fn value(&self) -> Value {
        let (Self::Value(value) | Self::Struct(value, _) | Self::Placed(_, _, value) | Self::StackStruct(_, value, _)) =
            *self;
        value
    }

    pub fn value_mut(&mut self) -> &mut Value {
        let (Self::Value(value) | Self::Struct(value, _) | Self::Placed(_, _, value) | Self::StackStruct(_, value, _)) =
            self;
        value
    }
}

impl Call {
    pub fn new(callee: Callee, args: impl IntoIterator<Item = Arg>, effects: Effects) -> Self {
        Self { callee, args: args.into_iter().collect(), has_this: false, struct_result: None, effects }
    }

    /// Placed form: the size of the stack arguments, a multiple of 8.
    pub fn stack_bytes(&self, function: &Function) -> u32 {
        let end = |arg: &Arg| match *arg {
            Arg::Placed(Place::Stack(offset), access, _) => offset + access.bytes(),
            Arg::StackStruct(offset, _, layout) => offset + function.layouts[layout].size,
            _ => 0,
        };
        self.args.iter().map(end).max().unwrap_or(0).next_multiple_of(8)
    }

    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        let (Callee::Code(callee) | Callee::Cell(callee, _) | Callee::Dispatch(callee)) = self.callee;
        visit(callee);
        self.args.iter().for_each(|arg| visit(arg.value()));
        self.struct_result.iter().for_each(|&(address, _)| visit(address));
    }

    pub fn for_each_use_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        let (Callee::Code(callee) | Callee::Cell(callee, _) | Callee::Dispatch(callee)) = &mut self.callee;
        visit(callee);
        self.args.iter_mut().for_each(|arg| visit(arg.value_mut()));
        self.struct_result.iter_mut().for_each(|(address, _)| visit(address));
    }
}

/// One body for the shared and the mutable walk over an operation's operands.
macro_rules! walk_uses {
    ($op:expr, $visit:ident, $call:ident => $on_call:expr) => {
        match $op {
            Op::Copy(a) | Op::Unary(_, a) | Op::NullCheck(a) | Op::KeepAlive(a) | Op::Define(_, a) => $visit(a),
            Op::StackAlloc { bytes, .. } => $visit(bytes),
            Op::Bump { class, bytes, length, .. } => [class, bytes].into_iter().chain(length).for_each($visit),
            Op::Binary(_, a, b)
            | Op::Checked(_, a, b)
            | Op::Atomic { address: a, value: b, .. }
            | Op::Compare(Test { left: a, right: b, .. })
            | Op::Check(Test { left: a, right: b, .. }, _) => [a, b].into_iter().for_each($visit),
            Op::Select(Test { left, right, .. }, a, b) => [left, right, a, b].into_iter().for_each($visit),
            Op::CompareExchange { address, expected, value } => [address, expected, value].into_iter().for_each($visit),
            Op::AddressOf(Address { base, index, .. })
            | Op::Load(_, Address { base, index, .. }, _)
            | Op::ZeroBlock { to: Address { base, index, .. }, .. } => [base].into_iter().chain(index).for_each($visit),
            Op::Store(_, Address { base, index, .. }, value, _) => {
                [base].into_iter().chain(index).chain([value]).for_each($visit)
            }
            Op::CopyBlock {
                to: Address { base: to, index: to_index, .. },
                from: Address { base: from, index: from_index, .. },
                ..
            } => [to].into_iter().chain(to_index).chain([from]).chain(from_index).for_each($visit),
            Op::Call($call) => $on_call,
            Op::Fence
            | Op::ExceptionObject
            | Op::Param(_)
            | Op::StructParam(..)
            | Op::Incoming(_)
            | Op::CallResult(_)
            | Op::Reload(_) => {}
        }
    };
}

impl Op {
    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        let mut by_reference = |value: &Value| visit(*value);
        walk_uses!(self, by_reference, call => call.for_each_use(|value| by_reference(&value)))
    }

    pub fn for_each_use_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        walk_uses!(self, visit, call => call.for_each_use_mut(visit))
    }

    /// Whether it takes a register that the caller, a callee or the runtime has set, so that nothing may come before it.
    pub fn picks_up_register(&self) -> bool {
        matches!(self, Self::Incoming(_) | Self::CallResult(_) | Self::ExceptionObject)
    }

    /// Whether this is a throw point.
    pub fn may_throw(&self) -> bool {
        match self {
            Self::Checked(..) | Self::Check(..) | Self::NullCheck(_) | Self::Call(_) => true,
            Self::Load(_, _, memory) | Self::Store(_, _, _, memory) => memory.may_fault,
            _ => false,
        }
    }

    /// Whether it must run even if its result is not used.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Load(_, _, memory) => memory.may_fault || memory.volatile,
            Self::Copy(_)
            | Self::Unary(..)
            | Self::Binary(..)
            | Self::Compare(_)
            | Self::Select(..)
            | Self::AddressOf(_)
            | Self::ExceptionObject
            | Self::Param(_)
            | Self::Incoming(_)
            | Self::CallResult(_)
            | Self::Reload(_) => false,
            _ => true,
        }
    }
}
