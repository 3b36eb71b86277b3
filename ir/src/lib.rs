//! The block-level IR: a flow graph of typed instructions, in a tree of exception regions.
//!
//! One [`Function`] passes through three forms.
//!
//! 1. **Imported.** Variables are assigned any number of times. Calls, parameters and returns name whole structs.
//! 2. **Placed.** The calling convention has been applied: parameters, arguments and results name a [`Place`].
//! 3. **SSA.** Each variable has one definition. A local that changes under a handler that reads it has a [`Home`],
//!    which [`Op::Define`] writes and [`Op::Reload`] reads.
//!
//! Exception edges are implicit: an instruction for which [`Op::may_throw`] holds is a *throw point*, and leads to the
//! handlers of the regions around its block.
#![forbid(unsafe_code)]

mod bitset;
mod evaluate;
mod flow;
mod function;
mod inst;
mod loops;
mod operator;
mod region;
mod terminator;
mod text;
mod types;
mod verify;

pub use bitset::BitSet;
pub use flow::{Dominators, FlowGraph};
pub use function::{
    Block, BlockData, Copies, Function, Home, HomeData, LayoutId, Origin, ParamType, Phi, Signature, Slot, SlotData,
    SlotRole, Source, Symbol, SymbolId, Value, ValueData, ValueKind,
};
pub use inst::{Address, Alias, Arg, Call, Callee, Effects, Inst, Memory, Op, Place};
pub use loops::{Loop, LoopData, Loops, cycle_depth};
pub use operator::{AtomicOp, BinaryOp, CheckedOp, Cond, Fault, UnaryOp};
pub use region::{Handler, HandlerKind, Region, RegionData, RegionKind};
pub use terminator::{Terminator, Test};
pub use text::{ParseError, parse};
pub use types::{Access, Field, Layout, Type};
pub use verify::{VerifyError, verify};

/// Declares a fieldless enum together with the words that stand for it in the text form.
macro_rules! keywords {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub(crate) fn from_keyword(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)* _ => None }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}
pub(crate) use keywords;
