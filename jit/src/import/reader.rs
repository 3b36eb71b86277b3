//! Walks the reachable IL of one method. All that belongs to that method, and not to the function, is here.

use std::ops::Range;

use ir::{Call, Effects, Type};

use super::exit::Exit;
use super::fields::{self, FieldSite};
use super::flow::Flow;
use super::handlers::{self, Handlers};
use super::heat::Heat;
use super::intrinsics::{self, CallSite};
use super::join::Paths;
use super::method::Method;
use super::place::Item;
use super::stack::{Entry, Stack};
use super::variables::Variables;
use super::{
    Builder, arithmetic, arrays, boxing, branches, calls, casts, construct, conversions, indirect, invoke, layouts,
    lookup, regions, tail_calls, tokens,
};
use crate::Decline;
use crate::host::{CallKind, CallTarget, Convention, Helper, Host, IlType, MethodBody, Result, Token};
use crate::il::{Element, Instruction, Op, Variable, decode};

/// Appends the body to the builder's current block. Gives the returns of an inlined callee.
pub(super) fn read(
    builder: &mut Builder,
    method: &Method,
    variables: Variables,
    exit: Exit,
    heat: Heat,
) -> Result<Paths> {
    let (body, blocks) = (&method.body, &method.outline.blocks);
    let tree = regions::build(&mut builder.function, exit.region, &body.clauses, blocks)?;
    let flow = Flow::new(blocks, &tree.of_block, body.il.len() as u32, builder.initialized);
    let (handlers, stack) = (Handlers::new(tree.clauses), Stack::default());
    let mut reader = Reader { method, body, variables, exit, flow, handlers, stack, heat, runs_first: false };
    reader.flow.jump(builder, &reader.stack, 0)?;
    while let Some(visit) = reader.flow.next(builder, &mut reader.stack)? {
        reader.handlers.reach(builder, &mut reader.flow)?;
        if !visit.is_merged && method.counts.get(visit.index) == Some(&Some(0)) {
            builder.function.blocks[builder.block].cold = true;
        }
        reader.heat = if handlers::is_exceptional(builder) { Heat::Cold } else { heat.of_block(method, visit.index) };
        reader.runs_first = visit.index == 0 && visit.is_merged;
        builder.inliner.note_read(visit.il.len());
        reader.block(builder, visit.il)?;
        if reader.runs_first {
            reader.flow.initialized = builder.initialized;
        }
    }
    Ok(reader.exit.into_returns())
}

struct Reader<'body> {
    method: &'body Method<'body>,
    body: &'body MethodBody<'body>,
    variables: Variables,
    exit: Exit,
    flow: Flow,
    handlers: Handlers<'body>,
    stack: Stack,
    /// That of the current block.
    heat: Heat,
    /// The current block runs once, outside any try, before all the others.
    runs_first: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Next,
    EndOfBlock,
}

impl<'body> Reader<'body> {
    fn block(&mut self, builder: &mut Builder, il: Range<u32>) -> Result<()> {
        let mut offset = il.start;
        while offset < il.end {
            let instruction = decode(self.body.il, offset)?;
            builder.locate(offset);
            self.stack.check_depth(self.body.max_stack)?;
            if self.control(builder, &instruction)? == Step::EndOfBlock {
                return Ok(());
            }
            offset = instruction.next;
        }
        self.flow.jump(builder, &self.stack, il.end)
    }

    /// The instruction that runs next. It may start another block, so it must still be imported by itself.
    fn following(&self, instruction: &Instruction) -> Option<Op<'body>> {
        decode(self.body.il, instruction.next).ok().map(|following| following.op)
    }

    /// The instructions that can end a block.
    fn control(&mut self, builder: &mut Builder, instruction: &Instruction) -> Result<Step> {
        let (stack, flow, next) = (&mut self.stack, &mut self.flow, instruction.next);
        match instruction.op {
            Op::Branch(target) => flow.jump(builder, stack, target),
            Op::BranchIf { truth, target } => {
                let test = branches::truth_test(builder, stack, truth)?;
                branches::branch(builder, flow, stack, test, target, next)
            }
            Op::BranchCompare { comparison, target } => {
                let test = branches::comparison_test(builder, stack, comparison)?;
                branches::branch(builder, flow, stack, test, target, next)
            }
            Op::Switch(targets) => branches::switch(builder, flow, stack, targets, next),
            Op::Return => self.exit.emit_return(builder, stack),
            Op::Throw => handlers::throw(builder, stack),
            Op::Rethrow => handlers::rethrow(builder, self.exit.region),
            Op::Leave(target) => self.handlers.leave(builder, flow, target),
            Op::EndFinally => handlers::end_finally(builder, self.exit.region),
            Op::EndFilter => handlers::end_filter(builder, stack, self.exit.region, flow.region_at(next).ok()),
            Op::Jump(token) => self.jump_to_method(builder, token),
            Op::Call(token) => return self.call(builder, instruction, token, CallKind::Call),
            Op::CallVirtual(token) => return self.call(builder, instruction, token, CallKind::Virtual),
            Op::NewObject(token) => return construct::new_object(builder, stack, self.body.scope, token, self.heat),
            Op::CallIndirect(token) => {
                let signature = builder.host.resolve_signature(self.body.scope, token)?;
                if signature.convention == Convention::Unmanaged {
                    calls::call_native(builder, stack, self.body.scope, token, signature)?;
                    return Ok(Step::Next);
                }
                let call = calls::prepare_indirect(builder, stack, &signature)?;
                return self.finish_call(builder, instruction, CallTarget::Pointer(token), call, signature.result);
            }
            _ => return self.effect(builder, instruction).map(|()| Step::Next),
        }?;
        Ok(Step::EndOfBlock)
    }

    fn call(&mut self, builder: &mut Builder, instruction: &Instruction, token: Token, kind: CallKind) -> Result<Step> {
        let constrained = instruction.prefixes.constrained;
        let mut plan = builder.host.resolve_call(self.body.scope, token, constrained, kind)?;
        lookup::deny(builder, plan.denied.as_ref())?;
        self.stack.release_memory(builder, plan.signature.parameters.len());
        if let Some(constrained) = constrained {
            calls::transform_this(builder, &mut self.stack, &plan, constrained)?;
        }
        if plan.intrinsic.is_some() {
            let site = CallSite {
                is_recursive: plan.method == self.body.scope.method,
                result_is_dropped: self.following(instruction) == Some(Op::Pop),
            };
            if intrinsics::expand(builder, &mut self.stack, &plan, site)? {
                return Ok(Step::Next);
            }
        }
        // An array's `Address` skips its test of the element type when it is given none.
        if instruction.prefixes.readonly && plan.context_argument.is_some() {
            plan.context_argument = Some(lookup::null());
        }
        if !instruction.prefixes.tail {
            return invoke::call(builder, &mut self.stack, &plan, self.heat, self.method.guess(instruction.next));
        }
        let call = calls::prepare_from_stack(builder, &mut self.stack, &plan)?;
        self.finish_call(
            builder,
            instruction,
            CallTarget::Method { token, constrained, kind },
            call,
            plan.signature.result,
        )
    }

    fn finish_call(
        &mut self,
        builder: &mut Builder,
        instruction: &Instruction,
        target: CallTarget,
        call: Call,
        result: Option<IlType>,
    ) -> Result<Step> {
        let is_tail = instruction.prefixes.tail;
        if is_tail && self.following(instruction) != Some(Op::Return) {
            return Err(Decline::invalid("no ret follows a tail call"));
        }
        if is_tail && self.stack.entries.is_empty() && self.exit.allows_tail_call(builder, &call, result)? {
            if tail_calls::can_jump(builder, &call) {
                tail_calls::jump(builder, call);
                return Ok(Step::EndOfBlock);
            }
            if let Some(plan) = tail_calls::plan(builder, self.body.scope, target, &call)? {
                let result = tail_calls::dispatch(builder, plan, call, result)?;
                self.stack.entries.extend(result.map(Entry::plain));
                self.exit.emit_return(builder, &mut self.stack)?;
                return Ok(Step::EndOfBlock);
            }
        }
        calls::finish(builder, &mut self.stack, call, result)?;
        Ok(Step::Next)
    }

    /// `jmp`: a tail call with the current arguments.
    fn jump_to_method(&mut self, builder: &mut Builder, token: Token) -> Result<()> {
        let plan = builder.host.resolve_call(self.body.scope, token, None, CallKind::Call)?;
        lookup::deny(builder, plan.denied.as_ref())?;
        for number in (0..=u16::MAX).take(self.variables.argument_count()) {
            self.stack.entries.push(self.variables.load(builder, Variable::Argument(number)));
        }
        let call = calls::prepare_from_stack(builder, &mut self.stack, &plan)?;
        let fits = self.stack.entries.is_empty() && tail_calls::can_jump(builder, &call);
        if !fits || !self.exit.allows_tail_call(builder, &call, plan.signature.result)? {
            return Err(Decline::invalid("jmp from a method that differs from its target or needs its frame"));
        }
        tail_calls::jump(builder, call);
        Ok(())
    }

    /// The instructions that push nothing, or that push by themselves.
    fn effect(&mut self, builder: &mut Builder, instruction: &Instruction) -> Result<()> {
        let (stack, scope, prefixes, host) = (&mut self.stack, self.body.scope, instruction.prefixes, builder.host);
        let volatile = prefixes.volatile;
        let element = |element| element_type(host, self.body, element);
        match instruction.op {
            Op::Nop => Ok(()),
            Op::Break => builder.helper_void(Helper::Breakpoint, &[], Effects::Any),
            Op::LoadVariable(variable) => {
                let mut entry = self.variables.load(builder, variable);
                if self.method.outline.usage_of(variable).is_stored_in_filter {
                    entry.item = entry.item.snapshot(builder);
                }
                stack.entries.push(entry);
                Ok(())
            }
            Op::StoreVariable(variable) => self.variables.store(builder, stack, self.method, variable, self.runs_first),
            Op::Duplicate => stack.duplicate(builder),
            Op::Pop => stack.discard(1),
            Op::LoadToken(token) => tokens::load_token(builder, stack, scope, token),
            Op::LoadFunction(token) => calls::load_function(builder, stack, scope, token, prefixes.constrained, false),
            Op::LoadVirtualFunction(token) => calls::load_function(builder, stack, scope, token, None, true),
            Op::StoreIndirect(stored) => indirect::store(builder, stack, element(stored)?, volatile),
            Op::CopyObject(token) => indirect::copy_object(builder, stack, element(Element::Named(token))?),
            Op::InitObject(token) => indirect::init_object(builder, stack, element(Element::Named(token))?),
            Op::CopyBlock => indirect::copy_block(builder, stack, volatile),
            Op::InitBlock => indirect::init_block(builder, stack, volatile),
            Op::StoreField(token) => {
                fields::store(builder, stack, FieldSite { scope, token, has_object: true, volatile })
            }
            Op::StoreStatic(token) => {
                fields::store(builder, stack, FieldSite { scope, token, has_object: false, volatile })
            }
            Op::StoreElement(stored) => arrays::store(builder, stack, element(stored)?),
            Op::CastClass(token) | Op::IsInstance(token) => {
                let (throws, likely) =
                    (instruction.op == Op::CastClass(token), self.method.guess(instruction.next).class);
                casts::cast(builder, stack, scope, token, throws, likely)
            }
            Op::UnboxAny(token) => boxing::unbox_any(builder, stack, scope, token),
            Op::Box(token) => {
                let item = stack.pop(builder)?;
                stack.entries.push(boxing::deferred_box(builder, host.resolve_box(scope, token)?, token, item)?);
                Ok(())
            }
            _ => {
                let item = self.value(builder, instruction)?;
                self.stack.push(item);
                Ok(())
            }
        }
    }

    /// The instructions that give one value.
    fn value(&mut self, builder: &mut Builder, instruction: &Instruction) -> Result<Item> {
        let (scope, prefixes, host) = (self.body.scope, instruction.prefixes, builder.host);
        let narrowed_to = match instruction.op {
            Op::LoadLength | Op::ConvertUnsignedToFloat => self.following(instruction),
            _ => None,
        };
        let stack = &mut self.stack;
        let element = |element| element_type(host, self.body, element);
        let field = |token, has_object| FieldSite { scope, token, has_object, volatile: prefixes.volatile };
        Ok(Item::Scalar(match instruction.op {
            Op::LoadIndirect(loaded) => return indirect::load(builder, stack, element(loaded)?, prefixes.volatile),
            Op::LoadField(token) => return fields::load(builder, stack, field(token, true)),
            Op::LoadStatic(token) => return fields::load(builder, stack, field(token, false)),
            Op::LoadFieldAddress(token) => return fields::address(builder, stack, field(token, true)),
            Op::LoadStaticAddress(token) => return fields::address(builder, stack, field(token, false)),
            Op::LoadElement(loaded) => return arrays::load(builder, stack, element(loaded)?),
            Op::MakeTypedReference(token) => return tokens::make_typed_reference(builder, stack, scope, token),
            Op::TypedReferenceType => return tokens::typed_reference_type(builder, stack),

            Op::LoadVariableAddress(variable) => self.variables.address(variable),
            Op::LoadNull => builder.constant(Type::Ref, 0),
            Op::LoadI32(number) => builder.constant(Type::I32, number.into()),
            Op::LoadI64(number) => builder.constant(Type::I64, number),
            Op::LoadF32(number) => builder.constant(Type::F32, number.to_bits().into()),
            Op::LoadF64(number) => builder.constant(Type::F64, number.to_bits() as i64),
            Op::LoadString(token) => lookup::object(builder, host.string_literal(scope, token)?),
            Op::SizeOf(token) => {
                let size = layouts::size_of(builder, element(Element::Named(token))?)?;
                builder.constant(Type::I32, size.into())
            }

            Op::Arithmetic(operator) => arithmetic::binary(builder, stack, operator)?,
            Op::Checked { op, unsigned } => arithmetic::checked(builder, stack, op, unsigned)?,
            Op::Shift(shift) => arithmetic::shift(builder, stack, shift)?,
            Op::Negate => arithmetic::negate(builder, stack)?,
            Op::Not => arithmetic::not(builder, stack)?,
            Op::CheckFinite => arithmetic::check_finite(builder, stack)?,
            Op::Compare(comparison) => {
                let test = branches::comparison_test(builder, stack, comparison)?;
                builder.compare(test)
            }
            Op::Convert(to) => {
                let value = stack.pop_scalar(builder)?;
                conversions::convert(builder, value, to)?
            }
            Op::ConvertChecked { to, from_unsigned } => {
                let value = stack.pop_scalar(builder)?;
                conversions::convert_checked(builder, value, to, from_unsigned)?
            }
            Op::ConvertUnsignedToFloat => {
                // With `conv.r4` it is one conversion, which rounds once.
                let to = if narrowed_to == Some(Op::Convert(IlType::F32)) { Type::F32 } else { Type::F64 };
                let value = stack.pop_scalar(builder)?;
                conversions::unsigned_to_float(builder, value, to)?
            }

            Op::NewArray(token) => arrays::new(builder, stack, scope, token)?,
            Op::LoadLength => {
                let array = stack.pop_as(builder, Type::Ref)?;
                let length = arrays::length(builder, array)?;
                let stays_narrow = matches!(narrowed_to, Some(Op::Convert(IlType::I32) | Op::BranchIf { .. }));
                if stays_narrow { length } else { builder.zero_extend(length)? }
            }
            Op::LoadElementAddress(token) => arrays::address(builder, stack, scope, token, prefixes.readonly)?,
            Op::Unbox(token) => boxing::unbox(builder, stack, scope, token)?,
            Op::TypedReferenceValue(token) => tokens::typed_reference_value(builder, stack, scope, token)?,
            Op::LocalAlloc => indirect::local_alloc(builder, stack, self.body.init_locals)?,
            Op::ArgumentList => return Err(Decline::unsupported("varargs")),
            op => unreachable!("{op:?} is handled before it comes here"),
        }))
    }
}

fn element_type(host: &dyn Host, body: &MethodBody, element: Element) -> Result<IlType> {
    match element {
        Element::Known(ty) => Ok(ty),
        Element::Named(token) => Ok(host.resolve_type(body.scope, token)?.ty),
    }
}
