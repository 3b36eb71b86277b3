//! From the body or one funclet, in placed form with proxies, to a Cranelift function.
//!
//! No variable is live across exception flow, so Cranelift's SSA builder need know nothing of that.

mod builder;
mod calls;
mod memory;
mod method;
mod operations;

use cranelift_codegen::ir::{self as cl, InstBuilder, StackSlotData, StackSlotKind, types};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use ir::{Block, Inst, Op, Region, RegionKind, Terminator};
use jit::Decline;

use crate::frame::{RELAY_BYTES, Spot};
use builder::{Builder, Pointer, WORD};
pub(crate) use method::Method;

/// What a direct call leads to.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Code(u64),
    /// By its entry.
    Finally(Block),
    Relay {
        is_tail: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Site {
    pub il_offset: u32,
    pub region: Region,
}

/// What the numbers in a function stand for.
pub(crate) struct Notes {
    /// By external name.
    pub links: Vec<Link>,
    /// By source location.
    pub sites: Vec<Site>,
    pub outgoing: cl::StackSlot,
    /// Only the body has it.
    pub locals: Option<cl::StackSlot>,
}

pub(crate) fn run(
    method: &Method,
    entry: Block,
    locals_offset: i32,
    target: &mut cl::Function,
    config: TargetFrontendConfig,
) -> Result<Notes, Decline> {
    target.signature = cl::Signature::new(CallConv::SystemV);
    let mut slot = |bytes| target.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3));
    let outgoing = slot(method.layout.outgoing_bytes);
    let locals = (entry == Block::ENTRY).then(|| slot(method.layout.local_bytes));
    let notes = Notes { links: Vec::new(), sites: Vec::new(), outgoing, locals };
    let mut context = FunctionBuilderContext::new();
    let mut b = Builder::new(method, FunctionBuilder::new(target, &mut context), notes);

    let funclet = method.function.blocks[entry].region;
    let prolog = b.new_block();
    b.continue_in(prolog);
    b.move_to(b.site);
    if entry == Block::ENTRY {
        calls::receive(&mut b, prolog);
        let (cleared, start) = (&method.layout.cleared, b.in_frame(Spot::Local(0)));
        memory::fill(&mut b, start.plus(cleared.start), None, cleared.end - cleared.start);
    } else {
        enter_funclet(&mut b, prolog, entry, locals_offset);
    }
    let first = b.block(entry);
    b.ins().jump(first, &[]);
    for &block in &method.blocks[funclet] {
        translate_block(&mut b, block)?;
    }
    fill_landings(&mut b);
    if b.notes.links.iter().any(|link| matches!(link, Link::Relay { .. })) {
        b.out.func.sized_stack_slots[outgoing].size += RELAY_BYTES;
    }
    b.out.seal_all_blocks();
    b.out.finalize(config);
    Ok(b.notes)
}

/// A funclet is called with the frame pointer of the function that has its try, and saves that as any callee does. So
/// the chain of frame pointers leads to the body's.
fn enter_funclet(b: &mut Builder, prolog: cl::Block, entry: Block, locals_offset: i32) {
    let (function, data) = (b.function, &b.function.blocks[entry]);
    b.out.func.signature.params.push(cl::AbiParam::new(WORD));
    if matches!(function.regions[data.region].kind, RegionKind::Filter { .. }) {
        b.out.func.signature.returns.push(cl::AbiParam::new(types::I32));
    }
    let exception = b.out.append_block_param(prolog, WORD);
    b.assign(data.insts.first().filter(|inst| inst.op == Op::ExceptionObject).and_then(|inst| inst.dst), exception);
    let mut frame = b.ins().get_frame_pointer(WORD);
    for region in function.enclosing(data.region) {
        if !matches!(function.regions[region].kind, RegionKind::Try(_)) {
            frame = b.load(WORD, Pointer(frame, 0));
        }
    }
    b.body_frame = Some((frame, locals_offset));
}

fn translate_block(b: &mut Builder, block: Block) -> Result<(), Decline> {
    let (method, data) = (b.method, &b.function.blocks[block]);
    let start = b.block(block);
    b.out.switch_to_block(start);
    if !method.flow.is_entry(block) && !method::has_back_edge(&method.graph, block) {
        b.out.seal_block(start);
    }
    b.is_cold = data.cold;
    if data.cold {
        b.out.set_cold_block(start);
    }
    let il_offset = data.insts.first().map_or(b.site.il_offset, |inst| inst.il_offset);
    b.move_to(Site { il_offset, region: data.region });
    if let Some(references) = &method.polls[block] {
        calls::poll(b, references);
    }
    for (index, inst) in data.insts.iter().enumerate() {
        b.move_to(Site { il_offset: inst.il_offset, region: data.region });
        translate_inst(b, inst, &data.insts[index + 1..])?;
    }
    terminate(b, &data.terminator);
    Ok(())
}

fn translate_inst(b: &mut Builder, inst: &Inst, following: &[Inst]) -> Result<(), Decline> {
    let result = match inst.op {
        Op::Copy(value) => Some(b.read(value)),
        Op::Unary(op, value) => inst.dst.map(|dst| operations::unary(b, op, b.function.type_of(dst), value)),
        Op::Binary(op, left, right) => Some(operations::binary(b, op, left, right)),
        Op::Checked(op, left, right) => Some(operations::checked(b, op, left, right)?),
        Op::Compare(test) => {
            let holds = operations::test(b, test);
            Some(b.ins().uextend(types::I32, holds))
        }
        Op::Select(test, then, otherwise) => {
            let (holds, then, otherwise) = (operations::test(b, test), b.read(then), b.read(otherwise));
            Some(b.ins().select(holds, then, otherwise))
        }
        Op::Check(test, fault) => {
            let cond = test.cond.negated(b.function.type_of(test.left).is_float());
            let fails = operations::test(b, ir::Test { cond, ..test });
            calls::throw_if(b, fails, fault)?;
            None
        }
        Op::Call(ref call) => {
            calls::call(b, call, inst.dst, following);
            None
        }
        Op::KeepAlive(value) => {
            let value = b.read(value);
            Some(b.copy(value))
        }
        Op::Define(home, proxy) => {
            let (value, pointer) = (b.assigned(proxy), b.in_frame(b.method.layout.home(home)));
            b.store(pointer, value);
            None
        }
        Op::Reload(home) => inst.dst.filter(|&proxy| b.method.read_from[proxy].is_none()).map(|_| b.reload(home)),
        // The prolog or the call has assigned it.
        Op::Incoming(_) | Op::CallResult(_) | Op::ExceptionObject => None,
        ref op => memory::translate(b, op)?,
    };
    result.into_iter().for_each(|result| b.assign(inst.dst, result));
    Ok(())
}

fn terminate(b: &mut Builder, terminator: &Terminator) {
    match *terminator {
        Terminator::Jump(next) => jump(b, next),
        Terminator::Branch { test, then, otherwise } => {
            let (holds, then, otherwise) = (operations::test(b, test), b.block(then), b.block(otherwise));
            b.ins().brif(holds, then, &[], otherwise, &[]);
        }
        Terminator::Switch { value, ref cases, default } => {
            let value = b.read(value);
            let mut edge = |&block: &Block| {
                let block = b.block(block);
                b.out.func.dfg.block_call(block, &[])
            };
            let table = cl::JumpTableData::new(edge(&default), &cases.iter().map(edge).collect::<Vec<_>>());
            let table = b.out.create_jump_table(table);
            b.ins().br_table(value, table);
        }
        Terminator::Return(ref results) => calls::give_results(b, results),
        Terminator::TailCall(ref call) => calls::tail_call(b, call),
        Terminator::Unreachable => b.unreachable(),
        Terminator::CallFinally { of, then } => {
            calls::call_finally(b, b.function.handlers(of)[0].entry);
            jump(b, then);
        }
        Terminator::EndFinally => _ = b.ins().return_(&[]),
        Terminator::EndFilter(verdict) => {
            let verdict = b.read(verdict);
            b.ins().return_(&[verdict]);
        }
        Terminator::EndCatch { resume } => {
            let (number, pointer) = (b.word(resume.as_u32().into()), b.in_frame(Spot::RESUME));
            b.store(pointer, number);
            b.ins().return_(&[]);
        }
    }
}

fn jump(b: &mut Builder, to: Block) {
    let to = b.block(to);
    b.ins().jump(to, &[]);
}

/// Where the catches around a region resume, as far as they do so in its own funclet.
fn resumes<'a>(method: &'a Method, region: Region) -> impl Iterator<Item = Block> + 'a {
    let funclet = method.function.funclet_of(region);
    let trys = method.function.enclosing(region).take_while(move |&outer| outer != funclet);
    trys.flat_map(|region| method.resumes[region].iter().copied())
}

/// After a catch the runtime takes the exception edge of the call that threw, which leads here.
fn fill_landings(b: &mut Builder) {
    for (region, &landing) in std::mem::take(&mut b.landings).iter() {
        let Some(landing) = landing else { continue };
        b.continue_in(landing);
        let mut resumes: Vec<Block> = resumes(b.method, region).collect();
        let otherwise = b.block(resumes.pop().expect("a landing has a catch that ends"));
        let mut switch = Switch::new();
        resumes.into_iter().for_each(|resume| switch.set_entry(resume.as_u32().into(), b.block(resume)));
        let pointer = b.in_frame(Spot::RESUME);
        let number = b.load(WORD, pointer);
        switch.emit(&mut b.out, number, otherwise);
    }
}
