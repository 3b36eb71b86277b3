//! The methods of `System.Runtime.Native`. Their signatures there are the contract of the functions here.
//!
//! A `bool` is a `u32` both ways. A byref is a pointer, which is good only until the native allocates or blocks.

pub(crate) mod blocks;
mod numbers;
pub(crate) mod objects;
mod process;
pub(crate) mod types;

use crate::{dispatch, monitor, program, stack, statistics, trace};

#[derive(Clone, Copy)]
pub(crate) enum Native {
    /// It does not allocate, block or throw, so managed code calls it as it is.
    Leaf(usize),
    /// It is called under an exit record.
    Exit(usize),
}

macro_rules! leaf {
    ($function:expr) => {
        $crate::natives::Native::Leaf($function as *const () as usize)
    };
}

macro_rules! exit {
    ($function:expr) => {
        $crate::natives::Native::Exit($function as *const () as usize)
    };
}

pub(crate) use {exit, leaf};

pub(crate) fn find(name: &str) -> Option<Native> {
    Some(match name {
        "Write" => exit!(process::write),
        "ReadLine" => exit!(process::read_line),
        "EnvironmentVariable" => exit!(process::environment_variable),
        "Argument" => exit!(process::argument),
        "Exit" => exit!(process::exit),
        "Nanoseconds" => leaf!(process::nanoseconds),
        "NanosecondsSince1970" => leaf!(process::nanoseconds_since_1970),
        "ProcessorCount" => leaf!(process::processor_count),
        "CompiledMethodCount" => leaf!(statistics::compiled_method_count),
        "Sleep" => exit!(process::sleep),
        "ThreadNumber" => leaf!(process::thread_number),
        "StackRoom" => leaf!(stack::room),
        "StartThread" => exit!(program::start_thread),

        "NewObject" => exit!(objects::new_object),
        "NewArray" => exit!(objects::new_array),
        "Exchange" => leaf!(objects::exchange),
        "CompareExchange" => leaf!(objects::compare_exchange),
        "IdentityHash" => leaf!(objects::identity_hash),
        "Collect" => exit!(objects::collect),
        "HeapStatistic" => leaf!(objects::heap_statistic),
        "Generation" => leaf!(objects::generation),
        "Intern" => exit!(objects::intern),
        "Move" => exit!(blocks::move_bytes),
        "MoveReferences" => exit!(blocks::move_references),
        "Zero" => exit!(blocks::zero),

        "TypeObject" => exit!(types::type_object),
        "TypeName" => exit!(types::type_name),
        "CanCast" => exit!(types::can_cast),
        "ArrayOf" => exit!(types::array_of),
        "Definition" => exit!(types::definition),
        "TypeArgument" => exit!(types::type_argument),
        "Instantiate" => exit!(types::instantiate),
        "DefaultConstructor" => exit!(types::default_constructor),
        "StaticConstructor" => exit!(types::static_constructor),
        "EnumMember" => exit!(types::enum_member),
        "IsFlagsEnum" => leaf!(types::is_flags_enum),
        "Field" => exit!(types::field),
        "MulticastThunk" => exit!(types::multicast_thunk),

        "ThrowKeepingTrace" => exit!(dispatch::throw_keeping_trace),
        "DescribeTrace" => exit!(trace::describe),
        "CurrentTrace" => exit!(trace::current),

        "MonitorEnter" => exit!(monitor::enter),
        "MonitorExit" => exit!(monitor::exit),
        "MonitorWait" => exit!(monitor::wait),
        "MonitorPulse" => exit!(monitor::pulse),
        "MonitorIsEntered" => leaf!(monitor::is_entered),
        _ => return numbers::find(name),
    })
}
