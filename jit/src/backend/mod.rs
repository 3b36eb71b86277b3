//! What every native target shares: block order, leaving SSA, calls, the frame, stubs, and the tables that describe the
//! code. A target is a type that implements [`Isa`], [`select::Select`] and [`emit::Emit`].

pub(crate) mod assembler;
pub(crate) mod builder;
mod eh_table;
pub(crate) mod emit;
mod explain;
pub(crate) mod frame;
mod gc_check;
mod gc_map;
pub(crate) mod inst;
mod lives;
mod notes;
mod schedule;
pub(crate) mod select;

use std::fmt::Debug;
use std::ops::Range;

use ir::{Function, Place};
use lsra::{Explanation, Machine, PReg, RegSet};

use self::explain::Account;
use crate::abi::Convention;
use crate::dump::Dump;
use crate::host::Helpers;
use crate::output::{CompiledMethod, InstructionSet};
use crate::{Decline, DeclineKind, Options};

pub(crate) trait Isa: Sized + 'static {
    /// Its instructions beside those of [`inst::Inst`].
    type Own: Copy + Debug;
    /// What a branch can test.
    type Condition: Copy + Debug;

    const INSTRUCTION_SET: InstructionSet;
    const CONVENTION: &'static dyn Convention;
    const REGISTERS: Registers;
    const FRAME: frame::Growth;

    /// `None` for an argument on the stack.
    fn argument_register(place: Place, shape: CallShape) -> Option<PReg>;
}

pub(crate) struct Registers {
    /// What the allocator may choose, best first, and what it may under stress.
    pub order: &'static [PReg],
    pub few: &'static [PReg],
    pub callee_saved: RegSet,
    pub frame: PReg,
    pub stack: PReg,
    pub integer_results: [PReg; 2],
    pub exception_object: PReg,
    /// Neither an argument nor an epilog touches it.
    pub call_target: PReg,
    pub dispatch_cell: PReg,
    pub switch_clobbers: RegSet,
}

impl Registers {
    fn result(&self, place: Place) -> PReg {
        match place {
            Place::Integer(number) => self.integer_results[number as usize],
            Place::Float(number) => PReg::float(number),
            Place::Stack(_) | Place::ReturnBuffer | Place::Hidden(_) => {
                unreachable!("a result comes back in registers")
            }
        }
    }
}

/// What may shift a call's arguments to other registers.
#[derive(Clone, Copy, Default)]
pub(crate) struct CallShape {
    pub has_this: bool,
    pub has_buffer: bool,
}

/// From placed SSA form to code.
pub(crate) fn generate<T: select::Select + emit::Emit>(
    function: &mut Function,
    helpers: Helpers,
    options: &Options,
    dump: &mut Dump,
) -> Result<CompiledMethod, Decline> {
    let schedule = schedule::Schedule::new(function);
    let (mut lowered, selected) = select::run::<T>(function, &schedule, helpers, options)?;
    let instruction_set = T::INSTRUCTION_SET;
    dump.after(
        "select-instructions",
        Account { instruction_set, schedule: &schedule, lowered: &lowered, outcome: None },
    );
    let machine = Machine {
        order: if options.stress.regs { T::REGISTERS.few } else { T::REGISTERS.order },
        callee_saved: T::REGISTERS.callee_saved,
        spill_everything: options.stress.spill,
    };
    let (allocation, explanation) = match options.dump || options.intervals {
        true => lsra::allocate_and_explain(&mut lowered.program, &machine),
        false => (lsra::allocate(&mut lowered.program, &machine), Explanation::default()),
    };
    let outcome = Some((&allocation, &explanation));
    dump.after("allocate-registers", Account { instruction_set, schedule: &schedule, lowered: &lowered, outcome });
    if options.stress.verify {
        lsra::check(&lowered.program, &machine, &allocation)
            .map_err(|error| Decline::new(DeclineKind::Bug, format!("allocation: {error}")))?;
    }
    let frame = frame::Frame::new::<T>(function, &selected, &lowered.program, &allocation)?;
    let method =
        emit::run::<T>(function, &schedule, (&lowered, &selected), (&allocation, &explanation), &frame, options)?;
    dump.after("emit", format_args!("{} bytes of code, and {} of data\n", method.code.len(), method.data.len()));
    Ok(method)
}

/// Where things ended up in the code, in bytes.
#[derive(Clone, Debug, Default)]
pub(crate) struct CodeLayout {
    /// In code order, covering the code.
    pub spans: Vec<Span>,
    /// The end of the code of each instruction, and of each edit.
    pub inst_ends: Vec<u32>,
    pub edit_ends: Vec<u32>,
    /// In code order.
    pub uninterruptible: Vec<Range<u32>>,
}

/// The code of a block, or of one of its stubs.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    /// By its position in the schedule.
    pub block: u32,
    pub is_stub: bool,
    pub code: Range<u32>,
}
