//! How much IL is worth inlining at a call site. Sizes are bytes of IL.

use ir::Address;

use crate::host::{CallPlan, Construction, IlType, InlineCandidate, NotInlined};
use crate::import::Builder;
use crate::import::heat::Heat;
use crate::import::place::Item;
use crate::import::stack::{Entry, Meaning};

/// No larger than the call that it replaces.
const TINY: usize = 16;
/// It reads or writes one field.
const ACCESSOR: usize = 8;
const MAX_AGGRESSIVE: usize = 4000;
/// Where nothing shows that the site is hot. The gain is one call, and the cost is compile time.
const MAX_AGGRESSIVE_UNPROVEN: usize = 48;
const MAX_DISCRETIONARY: usize = 320;
pub(super) const MAX_DEPTH: usize = 16;
/// A larger struct stays in memory even if no call takes its address.
const MAX_PROMOTED_BYTES: u32 = 64;

/// The IL that may still be read for callees. It is linear in the size of the method being compiled.
pub(super) struct Budget {
    /// What ordinary call sites may spend.
    unit: usize,
    spent: usize,
}

impl Budget {
    pub fn new(root_size: usize) -> Self {
        Self { unit: 200 + root_size / 8, spent: 0 }
    }

    pub fn spend(&mut self, size: usize) {
        self.spent += size;
    }
}

/// What the operands of a call promise.
struct Gains {
    /// The call would take the address of a struct that a loop works on, which could otherwise live in registers.
    frees_struct: bool,
    /// What makes an enumerator or a span tells a loop where it starts and ends.
    makes_struct: bool,
    bonus: usize,
}

fn gains(builder: &Builder, plan: &CallPlan, operands: &[Entry], heat: Heat) -> Gains {
    let returns_struct = matches!(plan.signature.result, Some(IlType::Struct(_)));
    let mut gains = Gains {
        frees_struct: false,
        makes_struct: returns_struct || matches!(plan.construction, Some(Construction::Value(_))),
        bonus: if returns_struct { 24 } else { 0 },
    };
    let function = &builder.function;
    for operand in operands {
        gains.bonus += match (&operand.meaning, operand.item) {
            (Meaning::Boxed(..) | Meaning::TypeObject(_), _) => 32,
            (_, Item::Struct(_)) => 16,
            (_, Item::Scalar(value)) => match function.slot_of(Address::new(value, 0)) {
                Some((slot, _)) => {
                    let layout = function.slots[slot].layout;
                    let is_small =
                        !builder.layouts.is_scalar(layout) && function.layouts[layout].size <= MAX_PROMOTED_BYTES;
                    gains.frees_struct |=
                        is_small && (heat >= Heat::Warm || builder.inliner.looped_slots.contains(&slot));
                    24
                }
                None if function.constant_of(value).is_some() => 24,
                None if builder.classes.is_exact(value) => 16,
                None => 0,
            },
        };
    }
    gains
}

pub(super) fn judge(
    builder: &Builder,
    plan: &CallPlan,
    operands: &[Entry],
    callee: InlineCandidate,
    heat: Heat,
) -> Result<(), NotInlined> {
    let size = callee.il.len();
    // The better the site, the more of the budget it may use, so that early calls cannot starve a later loop.
    let (limit, shares) = if size <= TINY && (heat != Heat::Cold || size <= ACCESSOR) {
        (TINY, 24)
    } else if callee.is_aggressive && heat >= Heat::Warm {
        (MAX_AGGRESSIVE, 16)
    } else {
        let Gains { frees_struct, makes_struct, bonus } = gains(builder, plan, operands, heat);
        let prepares_loop = heat == Heat::Ordinary && makes_struct && !builder.inliner.looped_slots.is_empty();
        match (if prepares_loop { Heat::Warm } else { heat }, frees_struct) {
            (Heat::Cold, false) => (ACCESSOR, 1),
            (Heat::Cold, true) => (100, 12),
            (Heat::Ordinary, false) if callee.is_aggressive => (MAX_AGGRESSIVE_UNPROVEN, 1),
            (Heat::Ordinary, false) => (TINY + bonus.min(8), 1),
            (Heat::Warm, false) => (80 + bonus.min(72), 2),
            (Heat::Ordinary | Heat::Warm, true) => (160, 12),
            (Heat::Hot, false) => (MAX_DISCRETIONARY.min(128 + 2 * bonus), 4),
            (Heat::Hot, true) => (MAX_DISCRETIONARY, 10),
        }
    };
    let budget = &builder.inliner.budget;
    if size > limit {
        Err(NotInlined::TooLarge)
    } else if budget.spent + size > budget.unit * shares {
        Err(NotInlined::OverBudget)
    } else {
        Ok(())
    }
}
