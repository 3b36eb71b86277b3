//! Methods of the core library that are expanded in line.
//!
//! Each expansion gives `false`, with the stack untouched, for an overload that it does not know. The method is then
//! called like any other.

mod memory;
mod numbers;
mod threading;
mod types;

use super::stack::Stack;
use super::{Builder, arrays};
use crate::Decline;
use crate::host::{CallPlan, Comparer, Intrinsic, KnownClass, Result, Signature, TypeInfo};

#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub is_recursive: bool,
    pub result_is_dropped: bool,
}

/// The method that a call names.
struct Callee<'plan> {
    name: &'plan str,
    signature: &'plan Signature,
    class_arguments: &'plan [TypeInfo],
    method_arguments: &'plan [TypeInfo],
}

pub(super) fn expand(builder: &mut Builder, stack: &mut Stack, plan: &CallPlan, site: CallSite) -> Result<bool> {
    let (namespace, class, callee) = match &plan.intrinsic {
        None => return Ok(false),
        Some(Intrinsic::ArrayAccessor { access, rank, element }) => {
            return arrays::expand_accessor(builder, stack, *access, *rank, *element);
        }
        Some(Intrinsic::Named { namespace, class, method, class_arguments, method_arguments }) => {
            (*namespace, *class, Callee { name: method, signature: &plan.signature, class_arguments, method_arguments })
        }
    };
    let expanded = match (namespace, class) {
        ("System", "String") => memory::string(builder, stack, &callee)?,
        ("System", "Span`1" | "ReadOnlySpan`1") => memory::span(builder, stack, &callee)?,
        ("System", "Object") => types::object(builder, stack, &callee)?,
        ("System", "Type") => types::system_type(builder, stack, &callee)?,
        ("System", "Enum") => types::enumeration(builder, stack, &callee)?,
        ("System", "GC") => threading::collector(builder, stack, &callee)?,
        ("System", "Math" | "MathF") => numbers::math(builder, stack, &callee)?,
        ("System", "BitConverter") => numbers::bit_converter(builder, stack, &callee)?,
        ("System.Numerics", "BitOperations") | ("System.Buffers.Binary", "BinaryPrimitives") => {
            numbers::bits(builder, stack, &callee)?
        }
        ("System.Threading", "Interlocked") => threading::interlocked(builder, stack, &callee)?,
        ("System.Threading", "Volatile") => threading::volatile(builder, stack, &callee)?,
        ("System.Runtime.CompilerServices", "Unsafe") => memory::unsafe_operation(builder, stack, &callee)?,
        ("System.Runtime.CompilerServices", "RuntimeHelpers") => types::runtime_helpers(builder, stack, &callee)?,
        ("System.Runtime.InteropServices", "MemoryMarshal") => memory::memory_marshal(builder, stack, &callee)?,
        // Reflection's stubs call this for no result, only to keep their target from being inlined.
        ("System.StubHelpers", _) if callee.name == "NextCallReturnAddress" && site.result_is_dropped => {
            builder.inliner.is_disabled = true;
            stack.push(builder.constant(ir::Type::I64, 0));
            true
        }
        ("System.StubHelpers", _) | ("System.Runtime.CompilerServices", "AsyncHelpers") => {
            return Err(Decline::unsupported("an intrinsic of the runtime's stubs"));
        }
        _ => callee.name == "get_IsSupported" && numbers::foreign_instruction_set(builder, stack, namespace),
    };
    // These would be real calls here, while the host's own compiler makes an instruction or a constant of each.
    let is_hardware = namespace.starts_with("System.Runtime.Intrinsics")
        || namespace == "System.Numerics" && class.starts_with("Vector");
    if !expanded && is_hardware && builder.inliner.is_in_callee() {
        return Err(Decline::unsupported("inlining a method that uses hardware intrinsics"));
    }
    // Such a body only stands in for the code that a compiler is expected to supply.
    if !expanded && site.is_recursive {
        return Err(Decline::unsupported("the body of an intrinsic that must be expanded"));
    }
    Ok(expanded)
}

/// Records what is known about the result of an intrinsic that was called or inlined.
pub(super) fn describe_result(builder: &mut Builder, stack: &Stack, plan: &CallPlan) -> Result<()> {
    let Some(Intrinsic::Named {
        namespace: "System.Collections.Generic",
        class,
        method: "get_Default",
        class_arguments,
        ..
    }) = &plan.intrinsic
    else {
        return Ok(());
    };
    let (comparer, of) = match (*class, &class_arguments[..]) {
        ("EqualityComparer`1", [of]) => (Comparer::Equality, of.class),
        ("Comparer`1", [of]) => (Comparer::Order, of.class),
        _ => return Ok(()),
    };
    let class = builder.host.default_comparer(comparer, of).ok().flatten();
    builder.classes.set(stack.peek(0)?.item.scalar()?, class.map(KnownClass::exactly));
    Ok(())
}
