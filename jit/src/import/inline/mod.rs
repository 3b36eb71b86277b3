//! Inlining: a callee's IL is read into the caller's function, in the middle of reading the caller's.

mod policy;

use std::rc::Rc;

use ir::{RegionKind, Value};
use policy::Budget;
use rustc_hash::FxHashMap;

use super::checkpoint::Checkpoint;
use super::exit::Exit;
use super::heat::Heat;
use super::lookup::{self, GenericContext};
use super::method::Method;
use super::reader::{self, Step};
use super::stack::{Entry, Stack};
use super::variables::Variables;
use super::{Builder, calls};
use crate::host::{
    CallPlan, ContextHandle, ContextSource, Dispatch, Host, InlineCandidate, MethodHandle, NotInlined, Result,
};
use crate::il::{Op, decode};

type Verdict<T> = std::result::Result<T, NotInlined>;

pub(super) struct Inliner<'host> {
    /// The method being compiled, and then the callees that are being read.
    chain: Vec<MethodHandle>,
    /// `None` for a method that the host does not allow.
    callees: FxHashMap<(MethodHandle, ContextHandle), Option<Callee<'host>>>,
    budget: Budget,
    /// The slots of the locals whose address a loop takes.
    pub looped_slots: Vec<ir::Slot>,
    /// The host hears of them at the end, since a failed callee takes back those within it.
    decisions: Vec<Decision>,
    /// The method needs its calls to stay calls.
    pub is_disabled: bool,
}

struct Callee<'host> {
    candidate: InlineCandidate<'host>,
    /// `None` until a site wants the body, or rules it out for all.
    method: Option<Verdict<Rc<Method<'host>>>>,
}

struct Decision {
    caller: MethodHandle,
    callee: MethodHandle,
    verdict: Verdict<()>,
}

pub(super) enum Outcome {
    Inlined(Step),
    Call,
    CallWithoutReturn,
}

impl Inliner<'_> {
    pub fn new(root: MethodHandle, root_size: usize) -> Self {
        Self {
            chain: vec![root],
            callees: FxHashMap::default(),
            budget: Budget::new(root_size),
            looped_slots: Vec::new(),
            decisions: Vec::new(),
            is_disabled: false,
        }
    }

    pub fn is_in_callee(&self) -> bool {
        self.chain.len() > 1
    }

    /// Only the IL that is reached counts, as generic code often folds to a fraction of its size.
    pub fn note_read(&mut self, size: usize) {
        if self.is_in_callee() {
            self.budget.spend(size);
        }
    }

    pub fn report(&self, host: &dyn Host) -> Result<()> {
        self.decisions.iter().try_for_each(|made| host.report_inlining(made.caller, made.callee, made.verdict))
    }
}

/// Replaces the operands with the callee's result, or else leaves the stack and the code as they were.
pub(super) fn attempt(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, heat: Heat) -> Result<Outcome> {
    if !matches!(plan.dispatch, Dispatch::Direct) || plan.denied.is_some() || builder.inliner.is_disabled {
        return Ok(Outcome::Call);
    }
    let (host, caller) = (builder.host, builder.inliner.chain[builder.inliner.chain.len() - 1]);
    let key = (plan.method, plan.context);
    let callee = builder.inliner.callees.entry(key).or_insert_with(|| {
        let candidate = host.inline_candidate(caller, plan.method, plan.context).ok()??;
        Some(Callee { candidate, method: never_returns(candidate.il).then_some(Err(NotInlined::NeverReturns)) })
    });
    let Some(callee) = callee else { return Ok(Outcome::Call) };
    let (candidate, known) = (callee.candidate, callee.method.clone());

    let count = plan.signature.operand_count();
    let operands = stack.top(count)?;
    let verdict = known.transpose().and_then(|known| {
        check_chain(host, &builder.inliner.chain, plan.method)?;
        policy::judge(builder, plan, operands, candidate, heat)?;
        let method = known.map_or_else(|| load(host, plan), Ok);
        remember(builder, key, method.clone());
        let method = method?;
        check_site(builder, &method)?;
        read_or_roll_back(builder, plan, &method, operands, heat).ok_or_else(|| {
            remember(builder, key, Err(NotInlined::ImportFailed));
            NotInlined::ImportFailed
        })
    });
    let decision = Decision { caller, callee: plan.method, verdict: verdict.as_ref().map(drop).map_err(|why| *why) };
    builder.inliner.decisions.push(decision);
    Ok(match verdict {
        Ok((step, result)) => {
            stack.discard(count)?;
            stack.entries.extend(result);
            Outcome::Inlined(step)
        }
        Err(NotInlined::NeverReturns) => Outcome::CallWithoutReturn,
        Err(_) => Outcome::Call,
    })
}

fn remember<'host>(
    builder: &mut Builder<'host>,
    key: (MethodHandle, ContextHandle),
    method: Verdict<Rc<Method<'host>>>,
) {
    if let Some(Some(callee)) = builder.inliner.callees.get_mut(&key) {
        callee.method = Some(method);
    }
}

fn never_returns(il: &[u8]) -> bool {
    const THROW: u8 = 0x7A;
    const MAX_SCANNED_BYTES: usize = 512;
    if il.last() != Some(&THROW) || il.len() > MAX_SCANNED_BYTES {
        return false;
    }
    let mut offset = 0;
    while (offset as usize) < il.len() {
        match decode(il, offset) {
            Ok(instruction) if !matches!(instruction.op, Op::Return | Op::Jump(_)) => offset = instruction.next,
            _ => return false,
        }
    }
    true
}

fn check_chain(host: &dyn Host, chain: &[MethodHandle], callee: MethodHandle) -> Verdict<()> {
    match chain.len() {
        _ if chain.contains(&callee) => Err(NotInlined::Recursive),
        ..=policy::MAX_DEPTH if host.has_stack_to_spare() => Ok(()),
        _ => Err(NotInlined::TooDeep),
    }
}

fn load<'host>(host: &'host dyn Host, plan: &CallPlan) -> Verdict<Rc<Method<'host>>> {
    let body = host.method_body(plan.method, Some(plan.context));
    let method = body.and_then(|body| Method::new(host, body)).map_err(|_| NotInlined::ImportFailed)?;
    let body = &method.body;
    if method.outline.needs_own_frame || body.monitor.is_some() || body.keep_context_alive {
        return Err(NotInlined::NeedsOwnFrame);
    }
    Ok(Rc::new(method))
}

fn check_site(builder: &Builder, callee: &Method) -> Verdict<()> {
    let function = &builder.function;
    let is_in = |wanted: fn(&RegionKind) -> bool| {
        function.enclosing(builder.region()).any(|region| wanted(&function.regions[region].kind))
    };
    if !callee.body.clauses.is_empty() && is_in(|kind| matches!(kind, RegionKind::Filter { .. })) {
        return Err(NotInlined::HandlersInFilter);
    }
    // An exception would skip the code that unpins, and the frame would live on.
    if callee.body.locals.iter().any(|local| local.pinned) && is_in(|kind| matches!(kind, RegionKind::Try(_))) {
        return Err(NotInlined::PinsInTry);
    }
    Ok(())
}

fn read_or_roll_back(
    builder: &mut Builder,
    plan: &CallPlan,
    callee: &Method,
    operands: &[Entry],
    heat: Heat,
) -> Option<(Step, Option<Entry>)> {
    let checkpoint = Checkpoint::new(builder);
    let (decisions, context) = (builder.inliner.decisions.len(), builder.context.clone());
    builder.inliner.chain.push(plan.method);
    let result = read(builder, plan, callee, operands, heat);
    builder.inliner.chain.pop();
    builder.context = context;
    if result.is_err() {
        checkpoint.roll_back(builder);
        builder.inliner.decisions.truncate(decisions);
    }
    result.ok()
}

fn read(
    builder: &mut Builder,
    plan: &CallPlan,
    callee: &Method,
    operands: &[Entry],
    heat: Heat,
) -> Result<(Step, Option<Entry>)> {
    let body = &callee.body;
    calls::check_match(&plan.signature, &body.signature)?;
    let variables = Variables::of_inlinee(builder, callee, operands)?;
    if let Some(this) = variables.this.filter(|_| plan.null_check) {
        builder.null_check(this);
    }
    builder.context = context(builder, plan, body.generic_context, variables.this);
    if let Some(init) = &body.class_init {
        lookup::initialize_class(builder, init)?;
    }
    let exit = Exit::of_inlinee(builder, body, variables.pinned());
    let returns = reader::read(builder, callee, variables, exit, heat)?;
    returns.join(builder, body.signature.result)
}

fn context(
    builder: &Builder,
    plan: &CallPlan,
    source: Option<ContextSource>,
    this: Option<Value>,
) -> Option<GenericContext> {
    match source? {
        ContextSource::This => this.map(GenericContext::Value),
        ContextSource::Argument => {
            Some(GenericContext::Argument(Rc::new((plan.context_argument.clone()?, builder.context.clone()))))
        }
    }
}
