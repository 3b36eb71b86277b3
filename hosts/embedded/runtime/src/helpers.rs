//! Which code is each helper: a method of the core library, or a native.

use jit::host::Helper;
use loader::{Class, HelperCode, Loader, RuntimeHelper};

use crate::faults::{self, Failure, Fault, OrRaise, USE_DOTNET};
use crate::natives::{Native, blocks, exit, leaf, objects, types};
use crate::object::Object;
use crate::{arch, dispatch, linking, runtime, thread};

enum Code {
    /// A class of `System.Runtime`, and its method.
    Managed(&'static str, &'static str),
    Native(Native),
}

pub(crate) fn find(loader: &'static Loader, helper: RuntimeHelper) -> loader::Result<HelperCode> {
    Ok(match code(helper) {
        Code::Managed(class, method) => HelperCode::Method(loader.core_class("System.Runtime", class)?.method(method)?),
        Code::Native(native) => HelperCode::Address(linking::address_of(native)),
    })
}

pub(crate) fn address(helper: RuntimeHelper) -> loader::Result<usize> {
    Ok(match find(runtime().loader(), helper)? {
        HelperCode::Method(method) => method.function_pointer(),
        HelperCode::Address(address) => address,
    })
}

fn code(helper: RuntimeHelper) -> Code {
    use Code::{Managed, Native};
    match helper {
        RuntimeHelper::Compiler(helper) => compiler_helper(helper),
        RuntimeHelper::NewObject => Native(exit!(objects::new_object)),
        RuntimeHelper::NewArray => Native(exit!(objects::new_array)),
        RuntimeHelper::NewMultiDimensionalArray => Native(exit!(objects::new_multi_dimensional_array)),
        RuntimeHelper::IsInstance(_) => Managed("Casts", "As"),
        RuntimeHelper::Cast(_) => Managed("Casts", "Cast"),
        RuntimeHelper::Unbox => Managed("Casts", "Unbox"),
        RuntimeHelper::BoxNullable => Managed("Casts", "Box"),
        RuntimeHelper::UnboxNullable => Managed("Casts", "UnboxNullable"),
        RuntimeHelper::InitializeClass => Managed("ClassInitializer", "Ensure"),
        RuntimeHelper::ThreadStaticBase => Native(leaf!(thread::static_base)),
        RuntimeHelper::FillDictionary => Native(exit!(fill_dictionary)),
        RuntimeHelper::VirtualFunctionPointer => Native(exit!(linking::virtual_function_pointer)),
        RuntimeHelper::BindDelegate => Native(exit!(bind_delegate)),
        RuntimeHelper::ThrowNullDelegateTarget => Managed("Faults", "ThrowNullDelegateTarget"),
        RuntimeHelper::ThrowArrayTypeMismatch => Managed("Faults", "ThrowArrayTypeMismatch"),
        RuntimeHelper::HandleObject => Native(leaf!(identity)),
        RuntimeHelper::NativeCall => Native(exit!(refuse_native_call)),
    }
}

fn compiler_helper(helper: Helper) -> Code {
    use Code::{Managed, Native};
    match helper {
        Helper::WriteBarrier | Helper::CheckedWriteBarrier => Native(leaf!(arch::thru_store_reference)),
        Helper::BulkWriteBarrier => Native(exit!(blocks::move_references)),
        Helper::MemCopy => Native(exit!(blocks::move_bytes)),
        Helper::MemZero => Native(exit!(blocks::zero)),
        Helper::MemSet => Native(exit!(blocks::fill)),
        Helper::ThrowRange => Managed("Faults", "ThrowRange"),
        Helper::ThrowOverflow => Managed("Faults", "ThrowOverflow"),
        Helper::ThrowDivideByZero => Managed("Faults", "ThrowDivideByZero"),
        Helper::ThrowNullReference => Managed("Faults", "ThrowNullReference"),
        Helper::ThrowPlatformNotSupported => Managed("Faults", "ThrowPlatformNotSupported"),
        Helper::Throw => Native(exit!(dispatch::throw)),
        Helper::Rethrow => Native(exit!(dispatch::rethrow)),
        // No debugger can attach.
        Helper::Breakpoint => Native(leaf!(identity)),
        Helper::FloatRemainder => Native(leaf!(float_remainder)),
        Helper::DoubleRemainder => Native(leaf!(double_remainder)),
        Helper::StoreArrayElement => Managed("Casts", "StoreElement"),
        Helper::ArrayElementAddress => Managed("Casts", "ElementAddress"),
        Helper::TypeObject => Native(exit!(types::type_object)),
        Helper::TypedReferenceValue => Managed("Casts", "TypedReferenceValue"),
        Helper::IsExceptionInstance => Managed("Casts", "IsInstance"),
        Helper::MonitorEnter => Native(exit!(enter_synchronized)),
        Helper::MonitorExit => Native(exit!(exit_synchronized)),
    }
}

extern "C" fn identity(value: usize) -> usize {
    value
}

extern "C" fn float_remainder(left: f32, right: f32) -> f32 {
    left % right
}

extern "C" fn double_remainder(left: f64, right: f64) -> f64 {
    left % right
}

unsafe extern "C" fn fill_dictionary(context: usize, signature: usize) -> usize {
    // SAFETY: compiled code passes what the loader's plan said.
    unsafe { runtime().loader().fill_dictionary(context, signature) }.or_raise()
}

extern "C" fn bind_delegate(class: Class, function_pointer: usize) -> usize {
    class.bind_delegate(function_pointer).or_raise()
}

extern "C" fn refuse_native_call() {
    let message = format!("The embedded runtime cannot call native code. {USE_DOTNET}");
    faults::raise_failure(Failure(Fault::NotSupported, message))
}

/// The flag lies in the method's frame, which does not move.
extern "C" fn enter_synchronized(gate: Object, is_taken: &mut u8) {
    *is_taken = crate::monitor::enter(gate, -1) as u8;
}

extern "C" fn exit_synchronized(gate: Object, is_taken: &mut u8) {
    if std::mem::take(is_taken) != 0 {
        crate::monitor::exit(gate);
    }
}
