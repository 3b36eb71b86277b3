//! What follows from knowing the class of an object.

use jit::host::{
    CallPlan, ClassHandle, Comparer, ContextHandle, DelegateTarget, Dispatch, KnownClass, MethodHandle, Override,
    ThisTransform, Variable,
};

use super::linker::Linker;
use super::types;
use crate::ee::{Class, ConstLookup, Context, Ee, Method, MethodInfo, Result, class_flag, method_flag};
use crate::names;

pub fn find_override(linker: &Linker, call: &CallPlan, object: KnownClass) -> Result<Option<Override<'static>>> {
    let (ee, class, virtual_method) = (linker.ee, Class(object.class.0), Method(call.method.0));
    let flags = ee.class_flags(class)?;
    // An array's interfaces are variant, and served by generic helpers.
    if flags & (class_flag::INTERFACE | class_flag::ARRAY) != 0 || call.signature.has_context_argument {
        return Ok(None);
    }
    let is_exact = object.is_exact || flags & class_flag::SEALED != 0;
    // A subclass can implement an interface again, even where the method is sealed.
    let is_interface_call = ee.class_flags(ee.method_class(virtual_method)?)? & class_flag::INTERFACE != 0;
    if is_interface_call && !is_exact {
        return Ok(None);
    }
    let Some((mut method, owner)) = ee.find_override(virtual_method, Context(call.context.0), class)? else {
        return Ok(None);
    };
    let method_flags = ee.method_flags(method)?;
    let may_be_overridden = !is_exact && method_flags & method_flag::FINAL == 0;
    if may_be_overridden || method_flags & method_flag::ABSTRACT != 0 {
        return Ok(None);
    }
    let mut needs_class = false;
    let is_unboxed = ee.class_flags(owner)? & class_flag::VALUE_CLASS != 0;
    if is_unboxed {
        method = ee.unboxed_entry(method, &mut needs_class)?;
        if method == Method::default() || needs_class && flags & class_flag::SHARED != 0 {
            return Ok(None);
        }
    }
    let mut plan = direct_call(call, method, Context::of_class(owner), method_flags);
    plan.null_check = !is_unboxed;
    plan.signature.has_context_argument = needs_class;
    plan.context_argument = needs_class.then(|| linker.class(owner)).transpose()?;
    Ok(Some(Override { plan, is_unboxed }))
}

/// Only an instance method of a class, with no hidden argument, is called just as the delegate is.
pub fn delegate_target(linker: &Linker, invoke: &CallPlan, method: Method) -> Result<Option<DelegateTarget<'static>>> {
    let ee = linker.ee;
    let (flags, owner) = (ee.method_flags(method)?, ee.method_class(method)?);
    let is_plain = flags & method_flag::STATIC == 0
        && ee.class_flags(owner)? & (class_flag::VALUE_CLASS | class_flag::INTERFACE | class_flag::DELEGATE) == 0
        && ee.method_type_arguments(method).next().is_none()
        && usize::from(ee.method_signature(method)?.argument_count) == invoke.signature.parameters.len();
    if !is_plain {
        return Ok(None);
    }
    let mut entry = ConstLookup::default();
    ee.fixed_method_entry(method, false, &mut entry)?;
    let code = linker.constant(entry, |ee| names::method(ee, method))?;
    Ok(Some(DelegateTarget { plan: direct_call(invoke, method, Context::of_class(owner), flags), code }))
}

/// A call of `method` with the operands of `call`.
fn direct_call(call: &CallPlan, method: Method, context: Context, method_flags: u32) -> CallPlan<'static> {
    CallPlan {
        method: MethodHandle(method.0),
        context: ContextHandle(context.0),
        signature: call.signature.clone(),
        dispatch: Dispatch::Direct,
        this: ThisTransform::None,
        null_check: false,
        context_argument: None,
        construction: None,
        intrinsic: None,
        result_class: call.result_class,
        inspects_caller: method_flags & method_flag::DONT_INLINE_CALLER != 0,
        denied: call.denied.clone(),
    }
}

pub fn declared(ee: Ee, info: &MethodInfo, variable: Variable) -> Result<Option<ClassHandle>> {
    let has_this = info.signature.has_implicit_this();
    let (signature, index) = match variable {
        Variable::Argument(0) if has_this => return Ok(Some(ClassHandle(ee.method_class(info.method)?.0))),
        Variable::Argument(number) => (&info.signature, number - u16::from(has_this)),
        Variable::Local(number) => (&info.locals, number),
    };
    // Each step of the walk depends on the one before.
    let Some(argument) = ee.arguments(signature).take(usize::from(index) + 1).last() else { return Ok(None) };
    Ok(ee.argument_class(signature, argument?)?.non_null().map(|class| ClassHandle(class.0)))
}

pub fn default_comparer(ee: Ee, comparer: Comparer, of: Class) -> Result<Option<ClassHandle>> {
    if ee.class_flags(of)? & class_flag::SHARED != 0 {
        return Ok(None);
    }
    let class = match comparer {
        Comparer::Equality => ee.default_equality_comparer_class(of)?,
        Comparer::Order => ee.default_comparer_class(of)?,
    };
    Ok(class.non_null().map(|class| ClassHandle(class.0)))
}

pub fn accepts_element(ee: Ee, array: KnownClass, element: Option<KnownClass>) -> Result<bool> {
    let class = Class(array.class.0);
    if ee.class_flags(class)? & (class_flag::ARRAY | class_flag::SHARED) != class_flag::ARRAY {
        return Ok(false);
    }
    let mut wanted = Class::default();
    let ty = ee.element_type(class, &mut wanted)?;
    if types::reference_class(ty, wanted).is_none() || !array.is_exact && !ee.is_exact_class(wanted)? {
        return Ok(false);
    }
    let given = element.map_or_else(|| ee.object_class(), |element| Ok(Class(element.class.0)))?;
    Ok(ee.compare_for_cast(given, wanted)? > 0)
}
