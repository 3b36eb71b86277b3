//! Entering and leaving handlers.

use ir::{Block, Effects, Function, Handler, HandlerKind, Op, Region, RegionKind, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::regions::PlacedClause;
use super::stack::Stack;
use super::{Builder, limits, lookup};
use crate::Decline;
use crate::host::{EhClauseKind, Helper, Result};

pub(super) struct Handlers<'body> {
    /// The clauses of the trys that no code has reached yet.
    unreached: FxHashMap<Region, Vec<PlacedClause<'body>>>,
    /// The block that calls a try's finally on the way to an IL offset. Each `leave` with that target shares it.
    finally_calls: FxHashMap<(Region, u32), Block>,
    catches_ended: usize,
}

impl<'body> Handlers<'body> {
    pub fn new(clauses: FxHashMap<Region, Vec<PlacedClause<'body>>>) -> Self {
        Self { unreached: clauses, finally_calls: FxHashMap::default(), catches_ended: 0 }
    }

    /// Queues the handlers of the trys around the current block.
    pub fn reach(&mut self, builder: &mut Builder, flow: &mut Flow) -> Result<()> {
        let (block, initialized) = (builder.block, builder.initialized);
        let mut region = builder.region();
        while !self.unreached.is_empty() && region != Region::ROOT {
            if let Some(clauses) = self.unreached.remove(&region) {
                builder.initialized = flow.initialized;
                let handlers = clauses.iter().map(|placed| enter(builder, flow, placed)).collect::<Result<_>>()?;
                builder.function.regions[region].kind = RegionKind::Try(handlers);
            }
            region = builder.function.regions[region].parent;
        }
        (builder.block, builder.initialized) = (block, initialized);
        Ok(())
    }

    /// Ends each catch and calls each finally between the current block and the IL at `target`.
    pub fn leave(&mut self, builder: &mut Builder, flow: &mut Flow, target: u32) -> Result<()> {
        limits::check_handlers_crossed(self.catches_ended + self.finally_calls.len())?;
        let (left, entered) = crossed(&builder.function, builder.region(), flow.region_at(target)?);
        for &region in &left {
            let parent = builder.function.regions[region].parent;
            if is_catch(builder, region) {
                move_to_region(builder, region);
                let resume = builder.function.add_block(parent);
                builder.terminate(Terminator::EndCatch { resume });
                builder.block = resume;
                self.catches_ended += 1;
            } else if !matches!(builder.function.regions[region].kind, RegionKind::Try(_)) {
                return Err(Decline::invalid("leave out of a finally, fault or filter"));
            } else if matches!(builder.function.handlers(region), [Handler { kind: HandlerKind::Finally, .. }]) {
                if let Some(&shared) = self.finally_calls.get(&(region, target)) {
                    builder.terminate(Terminator::Jump(shared));
                    return Ok(());
                }
                let (call, then) = (builder.function.add_block(parent), builder.function.add_block(parent));
                self.finally_calls.insert((region, target), call);
                builder.continue_in(call);
                builder.terminate(Terminator::CallFinally { of: region, then });
                builder.block = then;
            }
        }
        let mut from = builder.region();
        if let Some(&outermost) = left.last() {
            from = builder.function.regions[outermost].parent;
            move_to_region(builder, from);
            // A catch may go back to any place in its own try.
            if let RegionKind::Handler { of } = builder.function.regions[outermost].kind
                && entered.last() == Some(&of)
            {
                from = of;
            }
        }
        flow.land(builder, from, target)
    }
}

/// The regions that the way between these two leaves, and those that it enters. Each list goes from the inside out.
fn crossed(function: &Function, from: Region, to: Region) -> (Vec<Region>, Vec<Region>) {
    let [mut left, mut entered] = [from, to].map(|region| function.enclosing(region).collect::<Vec<_>>());
    while !left.is_empty() && left.last() == entered.last() {
        left.pop();
        entered.pop();
    }
    (left, entered)
}

fn move_to_region(builder: &mut Builder, region: Region) {
    if builder.region() != region {
        let block = builder.function.add_block(region);
        builder.continue_in(block);
    }
}

/// Starts a funclet, whose entry must be a block that no branch leads to.
fn start_funclet(builder: &mut Builder, region: Region) -> Block {
    builder.block = builder.function.add_block(region);
    builder.block
}

fn exception(builder: &mut Builder) -> Value {
    let exception = builder.compute(Type::Ref, Op::ExceptionObject);
    builder.non_null(exception)
}

fn enter_il(builder: &mut Builder, flow: &mut Flow, region: Region, offset: u32, catches: bool) -> Result<Block> {
    builder.locate(offset);
    let entry = start_funclet(builder, region);
    let mut stack = Stack::default();
    if catches {
        builder.function.blocks[entry].cold = true;
        stack.push(exception(builder));
    }
    flow.jump(builder, &stack, offset)?;
    Ok(entry)
}

fn enter(builder: &mut Builder, flow: &mut Flow, placed: &PlacedClause) -> Result<Handler> {
    let kind = match (&placed.clause.kind, placed.filter) {
        (EhClauseKind::Catch { class_token }, _) => HandlerKind::Catch(*class_token),
        (EhClauseKind::Finally, _) => HandlerKind::Finally,
        (EhClauseKind::Fault, _) => HandlerKind::Fault,
        (EhClauseKind::Filter { start }, Some(filter)) => {
            HandlerKind::Filter(enter_il(builder, flow, filter, *start, true)?)
        }
        (EhClauseKind::GenericCatch { class }, Some(filter)) => {
            builder.locate(placed.clause.handler.start);
            let entry = start_funclet(builder, filter);
            builder.function.blocks[entry].cold = true;
            let exception = exception(builder);
            let class = lookup::emit(builder, class)?;
            let matches = builder.helper(Helper::IsExceptionInstance, &[class, exception], Type::I32, Effects::Pure)?;
            builder.terminate(Terminator::EndFilter(matches));
            HandlerKind::Filter(entry)
        }
        (_, None) => unreachable!("both kinds of filter are given a region"),
    };
    let catches = !matches!(kind, HandlerKind::Finally | HandlerKind::Fault);
    let entry = enter_il(builder, flow, placed.handler, placed.clause.handler.start, catches)?;
    Ok(Handler { kind, entry, il_offset: builder.il_offset })
}

/// `Some` for the region of a handler: whether it is a finally or a fault.
fn is_cleanup(builder: &Builder, region: Region) -> Option<bool> {
    let RegionKind::Handler { of } = builder.function.regions[region].kind else { return None };
    builder.function.handlers(of).first().map(|handler| handler.is_cleanup())
}

fn is_catch(builder: &Builder, region: Region) -> bool {
    is_cleanup(builder, region) == Some(false)
}

/// Whether only an exception leads to the current block.
pub(super) fn is_exceptional(builder: &Builder) -> bool {
    let function = &builder.function;
    function.enclosing(builder.region()).any(|region| match function.regions[region].kind {
        RegionKind::Handler { of } => !matches!(function.handlers(of), [Handler { kind: HandlerKind::Finally, .. }]),
        RegionKind::Filter { .. } => true,
        RegionKind::Root | RegionKind::Try(_) => false,
    })
}

/// `body` is the region that the whole method lies in, which for an inlined one may be its caller's handler.
pub(super) fn end_finally(builder: &mut Builder, body: Region) -> Result<()> {
    if builder.region() == body || is_cleanup(builder, builder.region()) != Some(true) {
        return Err(Decline::invalid("endfinally outside a finally or fault"));
    }
    builder.terminate(Terminator::EndFinally);
    Ok(())
}

/// `following` is the region of the next instruction.
pub(super) fn end_filter(
    builder: &mut Builder,
    stack: &mut Stack,
    body: Region,
    following: Option<Region>,
) -> Result<()> {
    if builder.region() == body || !matches!(builder.function.regions[builder.region()].kind, RegionKind::Filter { .. })
    {
        return Err(Decline::invalid("endfilter outside a filter"));
    }
    if following == Some(builder.region()) {
        return Err(Decline::invalid("endfilter is not the last instruction of its filter"));
    }
    let verdict = stack.pop_as(builder, Type::I32)?;
    if !stack.entries.is_empty() {
        return Err(Decline::invalid("values are left on the stack at endfilter"));
    }
    builder.terminate(Terminator::EndFilter(verdict));
    Ok(())
}

pub(super) fn throw(builder: &mut Builder, stack: &mut Stack) -> Result<()> {
    let exception = stack.pop_as(builder, Type::Ref)?;
    raise(builder, Helper::Throw, &[exception])
}

pub(super) fn rethrow(builder: &mut Builder, body: Region) -> Result<()> {
    let around = builder.function.enclosing(builder.region());
    if !around.take_while(|&region| region != body).any(|region| is_catch(builder, region)) {
        return Err(Decline::invalid("rethrow outside a catch"));
    }
    raise(builder, Helper::Rethrow, &[])
}

fn raise(builder: &mut Builder, helper: Helper, arguments: &[Value]) -> Result<()> {
    builder.helper_void(helper, arguments, Effects::NoReturn)?;
    builder.function.blocks[builder.block].cold = true;
    builder.terminate(Terminator::Unreachable);
    Ok(())
}
