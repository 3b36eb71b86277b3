//! The loop that runs instructions.

use std::sync::atomic::{AtomicUsize, Ordering, fence};

use ir::{Access, BinaryOp, Cond, Fault, Type, UnaryOp};

use crate::code::{At, Branch, Bytes, Call, Element, Inst, Operands, Register, Stride, Word};
use crate::memory::{self, pointer};
use crate::{Activation, Arguments, Label, Outcome, Results, Runtime, Thread};

/// How an activation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Return,
    TailCall(usize),
    Cleanup,
    Filter(bool),
    Catch(Label),
}

/// The next instruction, and the top of the flow stack.
type Cursor = (*const Inst, *mut *const Inst);

/// `arguments` has the parameters, or the exception as its first integer.
///
/// # Safety
/// The activation's frame is prepared, the arguments fit, and the method's code accesses only memory that it may.
pub(crate) unsafe fn run(
    thread: &Thread,
    runtime: &dyn Runtime,
    activation: &Activation,
    arguments: &mut Arguments,
    results: &mut Results,
) -> End {
    let (method, frame) = (activation.method(), activation.frame);
    let mut outgoing = Arguments { stack: frame.wrapping_add(method.frame.outgoing.0 as usize), ..Arguments::EMPTY };
    let (mut next, mut flow) = cursor(activation, activation.entry);
    // SAFETY: the translator keeps each word inside the frame, each register inside its block and each jump inside the
    // code, and sizes the flow stack for the deepest finally. The caller answers for all other memory.
    unsafe {
        let get = |word: Word| frame.add(word.0 as usize).cast::<i64>().read();
        let set = |word: Word, bits: i64| frame.add(word.0 as usize).cast::<i64>().write(bits);
        let element = |Stride { first, size }, Element { base, index, .. }| {
            get(base).wrapping_add(i64::from(first) + i64::from(get(index) as u32) * i64::from(size))
        };
        loop {
            let inst = next;
            next = next.add(1);
            macro_rules! require {
                ($holds:expr, $fault:expr) => {
                    if !$holds {
                        (next, flow) = raise(thread, runtime, activation, inst, $fault);
                        continue;
                    }
                };
            }
            macro_rules! address {
                ($at:ident) => {{
                    let base = get($at.base);
                    require!(!memory::is_null(base), Fault::Null);
                    base.wrapping_add($at.offset.into())
                }};
            }
            macro_rules! binary {
                ($op:expr, $ty:expr, $operands:ident) => {
                    set($operands.to, $op.evaluate($ty, get($operands.left), get($operands.right)))
                };
            }
            macro_rules! branch {
                ($cond:expr, $branch:ident) => {{
                    let Branch { left, right, distance } = $branch;
                    if $cond.holds(Type::I64, get(left), get(right)) {
                        // As a conditional move, it would make every later instruction wait for the operands.
                        std::hint::cold_path();
                        next = next.offset(distance as isize);
                    }
                }};
            }
            macro_rules! call {
                ($code:expr, $call:ident) => {{
                    (outgoing.stack_bytes, outgoing.has_this) = ($call.stack_bytes as usize, $call.has_this);
                    activation.position.set(inst);
                    let outcome = runtime.call(activation, $code, &outgoing, results);
                    (outgoing.return_buffer, outgoing.dispatch_cell) = (0, 0);
                    thread.top.set(activation.top.get());
                    if let Outcome::Resume(label) = outcome {
                        (next, flow) = cursor(activation, label);
                    }
                }};
            }
            match *inst {
                Inst::Copy(to, from) => set(to, get(from)),
                Inst::Truncate(to, from) => set(to, Type::I32.truncate(get(from))),
                Inst::ZeroExtend(to, from) => set(to, UnaryOp::ZeroExtend32.evaluate(Type::I32, Type::I64, get(from))),
                Inst::Unary(op, from_type, to_type, to, from) => set(to, op.evaluate(from_type, to_type, get(from))),
                Inst::Add32(operands) => binary!(BinaryOp::Add, Type::I32, operands),
                Inst::Add64(operands) => binary!(BinaryOp::Add, Type::I64, operands),
                Inst::Sub32(operands) => binary!(BinaryOp::Sub, Type::I32, operands),
                Inst::Sub64(operands) => binary!(BinaryOp::Sub, Type::I64, operands),
                Inst::Mul32(operands) => binary!(BinaryOp::Mul, Type::I32, operands),
                Inst::Mul64(operands) => binary!(BinaryOp::Mul, Type::I64, operands),
                Inst::And(operands) => binary!(BinaryOp::And, Type::I64, operands),
                Inst::Or(operands) => binary!(BinaryOp::Or, Type::I64, operands),
                Inst::Xor(operands) => binary!(BinaryOp::Xor, Type::I64, operands),
                Inst::ShiftLeft32(operands) => binary!(BinaryOp::ShiftLeft, Type::I32, operands),
                Inst::ShiftRight32(operands) => binary!(BinaryOp::ShiftRight, Type::I32, operands),
                Inst::ShiftRightUnsigned32(operands) => binary!(BinaryOp::ShiftRightUnsigned, Type::I32, operands),
                Inst::AddDouble(operands) => binary!(BinaryOp::Add, Type::F64, operands),
                Inst::SubDouble(operands) => binary!(BinaryOp::Sub, Type::F64, operands),
                Inst::MulDouble(operands) => binary!(BinaryOp::Mul, Type::F64, operands),
                Inst::Binary(op, ty, operands) => binary!(op, ty, operands),
                Inst::Checked(op, ty, Operands { to, left, right }) => match op.evaluate(ty, get(left), get(right)) {
                    Some(bits) => set(to, bits),
                    None => (next, flow) = raise(thread, runtime, activation, inst, Fault::Overflow),
                },
                Inst::Compare(cond, ty, Operands { to, left, right }) => {
                    set(to, cond.holds(ty, get(left), get(right)).into());
                }
                Inst::Select(Operands { to, left, right }) => {
                    set(to, get(if get(Word::SCRATCH[0]) != 0 { left } else { right }));
                }

                Inst::Check(cond, ty, fault, left, right) => require!(cond.holds(ty, get(left), get(right)), fault),
                Inst::CheckBelow(fault, left, right) => require!((get(left) as u64) < get(right) as u64, fault),
                Inst::CheckIndex(at) => {
                    let length = memory::load(Access::I32, address!(at));
                    require!((get(at.value) as u64) < length as u64, Fault::Range);
                }
                Inst::NullCheck(address) => require!(!memory::is_null(get(address)), Fault::Null),

                Inst::AddOffset(At { value, base, offset }) => set(value, get(base).wrapping_add(offset.into())),
                Inst::AddScaled(ty, scale, Operands { to, left, right }) => {
                    let index = if ty == Type::I32 { (get(right) as u32).into() } else { get(right) };
                    set(to, get(left).wrapping_add(index.wrapping_mul(scale.into())));
                }
                Inst::Load32(at) => set(at.value, memory::load(Access::I32, address!(at))),
                Inst::Load64(at) => set(at.value, memory::load(Access::I64, address!(at))),
                Inst::Load(access, at) => set(at.value, memory::load(access, address!(at))),
                Inst::LoadElement32(stride, at) => set(at.value, memory::load(Access::I32, element(stride, at))),
                Inst::LoadElement64(stride, at) => set(at.value, memory::load(Access::I64, element(stride, at))),
                Inst::LoadElement(access, stride, at) => set(at.value, memory::load(access, element(stride, at))),
                Inst::Store32(at) => memory::store(Access::I32, address!(at), get(at.value)),
                Inst::Store64(at) => memory::store(Access::I64, address!(at), get(at.value)),
                Inst::Store(access, at) => memory::store(access, address!(at), get(at.value)),
                Inst::StoreReference(at) => runtime.store_reference(pointer(address!(at)), get(at.value) as usize),
                Inst::StoreElement(access, stride, at) => memory::store(access, element(stride, at), get(at.value)),
                Inst::CopyBytes(Bytes { to, from, count }) => {
                    pointer::<u8>(get(to)).copy_from(pointer(get(from)), count as usize);
                }
                Inst::CopyWords(Bytes { to, from, count }) => memory::copy_words(get(to), get(from), count),
                Inst::CopyReferences(Bytes { to, from, count }) => {
                    runtime.copy_references(pointer(get(to)), pointer(get(from)), count as usize);
                }
                Inst::ZeroBytes(to, count) => pointer::<u8>(get(to)).write_bytes(0, count as usize),
                Inst::ZeroWords(to, count) => memory::zero_words(get(to), count),
                Inst::Atomic(op, ty, Operands { to, left, right }) => {
                    set(to, memory::atomic(op, ty, get(left), get(right)));
                }
                Inst::CompareExchange(ty, Operands { to, left, right }) => {
                    set(to, memory::compare_exchange(ty, get(left), get(Word::SCRATCH[0]), get(right)));
                }
                Inst::Fence => fence(Ordering::SeqCst),
                Inst::Acquire => fence(Ordering::Acquire),
                Inst::Release => fence(Ordering::Release),
                Inst::StackAlloc(zeroed, to, bytes) => {
                    activation.position.set(inst);
                    set(to, stack_alloc(thread, runtime, activation, get(bytes) as usize, zeroed));
                }

                Inst::Parameter(ty, from) => set(from.word, ty.truncate(*register(arguments, from))),
                Inst::StackParameter(to, offset, count) => {
                    frame.add(to.0 as usize).copy_from(arguments.stack.add(offset as usize), count as usize);
                }
                Inst::Argument(to) => *register(&raw mut outgoing, to) = get(to.word),
                Inst::Call(call) => call!(get(call.code) as usize, call),
                Inst::CallCell(call) => {
                    call!(AtomicUsize::from_ptr(pointer(get(call.code))).load(Ordering::Acquire), call);
                }
                Inst::TailCall(Call { code, stack_bytes, has_this }) => {
                    let (stack, stack_bytes) = (arguments.stack, stack_bytes as usize);
                    if stack_bytes != 0 {
                        stack.copy_from(outgoing.stack, stack_bytes);
                    }
                    *arguments = Arguments {
                        stack,
                        stack_bytes,
                        has_this,
                        return_address: arguments.return_address,
                        ..outgoing
                    };
                    return End::TailCall(get(code) as usize);
                }
                Inst::CallResult(ty, from) => set(from.word, ty.truncate(*register(results, from))),
                Inst::SetResult(to) => *register(results, to) = get(to.word),
                Inst::Return => {
                    debug_assert!(is_balanced(activation, flow, 0));
                    return End::Return;
                }

                Inst::Poll => poll(thread, runtime, activation, inst),
                Inst::Jump(distance) => next = next.offset(distance as isize),
                Inst::Loop(distance) => {
                    poll(thread, runtime, activation, inst);
                    next = next.offset(distance as isize);
                }
                Inst::BranchEq(branch) => branch!(Cond::Eq, branch),
                Inst::BranchNe(branch) => branch!(Cond::Ne, branch),
                Inst::BranchLt(branch) => branch!(Cond::Lt, branch),
                Inst::BranchLe(branch) => branch!(Cond::Le, branch),
                Inst::BranchLtU(branch) => branch!(Cond::LtU, branch),
                Inst::BranchLeU(branch) => branch!(Cond::LeU, branch),
                Inst::Switch(value, cases) => next = next.add((get(value) as u32).min(cases) as usize),
                Inst::CallFinally(distance) => {
                    flow.write(next);
                    (next, flow) = (next.offset(distance as isize), flow.add(1));
                }
                Inst::EndFinally(depth) => {
                    debug_assert!(is_balanced(activation, flow, depth));
                    if flow == activation.flow {
                        return End::Cleanup;
                    }
                    flow = flow.sub(1);
                    next = flow.read();
                }
                Inst::EndFilter(verdict, depth) => {
                    debug_assert!(is_balanced(activation, flow, depth));
                    return End::Filter(get(verdict) == 1);
                }
                Inst::EndCatch(resume, depth) => {
                    debug_assert!(is_balanced(activation, flow, depth));
                    return End::Catch(resume);
                }
                Inst::Unreachable => unreachable!("a call returned that never should"),
            }
        }
    }
}

#[inline(always)]
fn register<Block>(block: *mut Block, register: Register) -> *mut i64 {
    block.wrapping_byte_add(register.offset as usize).cast()
}

/// The top of the flow stack wherever this many finallys are open: the activation has called all but those that it
/// started in.
#[inline]
fn flow_top(activation: &Activation, finally_depth: u32) -> *mut *const Inst {
    let called = finally_depth - activation.method().scopes[activation.funclet()].finally_depth;
    activation.flow.wrapping_add(called as usize)
}

fn is_balanced(activation: &Activation, flow: *mut *const Inst, finally_depth: u32) -> bool {
    flow == flow_top(activation, finally_depth)
}

#[inline]
fn cursor(activation: &Activation, label: Label) -> Cursor {
    let method = activation.method();
    let target = method.target(label);
    let inst = method.code.as_ptr().wrapping_add(target.position as usize);
    (inst, flow_top(activation, method.scopes[target.region].finally_depth))
}

#[inline(always)]
fn poll(thread: &Thread, runtime: &dyn Runtime, activation: &Activation, inst: *const Inst) {
    if thread.stop.load(Ordering::Relaxed) {
        std::hint::cold_path();
        activation.position.set(inst);
        runtime.safepoint(activation);
    }
}

#[cold]
#[inline(never)]
fn raise(thread: &Thread, runtime: &dyn Runtime, activation: &Activation, inst: *const Inst, fault: Fault) -> Cursor {
    activation.position.set(inst);
    // SAFETY: a thrower takes no arguments.
    match unsafe { runtime.call(activation, runtime.thrower(fault), &Arguments::EMPTY, &mut Results::default()) } {
        Outcome::Resume(label) => {
            thread.top.set(activation.top.get());
            cursor(activation, label)
        }
        Outcome::Returned => unreachable!("the helper for a {fault} fault returned"),
    }
}

#[inline(never)]
fn stack_alloc(thread: &Thread, runtime: &dyn Runtime, activation: &Activation, bytes: usize, zeroed: bool) -> i64 {
    if bytes == 0 {
        return 0;
    }
    let start = thread.reserve(runtime, bytes.saturating_add(15) & !15);
    activation.top.set(thread.top.get());
    if zeroed {
        // SAFETY: they have just been reserved.
        unsafe { start.write_bytes(0, bytes) };
    }
    start.expose_provenance() as i64
}
