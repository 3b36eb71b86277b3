//! The exceptions that the runtime itself raises, and those that nothing catches.

use loader::{Error, ErrorKind};

use crate::object::Object;
use crate::{dispatch, memory, runtime, system, thread};

/// The numbers are those of `Faults.Create` in the core library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    NullReference,
    Overflow,
    OutOfMemory,
    SynchronizationLock,
    TypeLoad,
    MissingMethod,
    MissingField,
    MissingAssembly,
    BadImage,
    InvalidProgram,
    NoImplementation,
    NotSupported,
}

#[derive(Debug)]
pub(crate) struct Failure(pub Fault, pub String);

pub(crate) const USE_DOTNET: &str = "Run the program with `--host dotnet`.";

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let fault = match error.kind {
            ErrorKind::TypeLoad => Fault::TypeLoad,
            ErrorKind::MissingMethod => Fault::MissingMethod,
            ErrorKind::MissingField => Fault::MissingField,
            ErrorKind::MissingAssembly => Fault::MissingAssembly,
            ErrorKind::BadImage => Fault::BadImage,
            ErrorKind::NoImplementation | ErrorKind::AmbiguousImplementation => Fault::NoImplementation,
        };
        let advice = format!(" The embedded runtime's core library is small. {USE_DOTNET}");
        Self(fault, error.message + if error.is_missing_from_core { &advice } else { "" })
    }
}

/// An exception jumps over the frames of the native that raises it, so those must hold no lock.
pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> T;
}

impl<T, E: Into<Failure>> OrRaise<T> for Result<T, E> {
    #[inline]
    fn or_raise(self) -> T {
        self.unwrap_or_else(|error| raise_failure(error.into()))
    }
}

/// Unlike [`raise`] with a borrowed `String`, it frees the message before the jump.
#[cold]
pub(crate) fn raise_failure(failure: Failure) -> ! {
    let exception = create(failure.0, &failure.1);
    drop(failure);
    dispatch::throw(exception)
}

#[cold]
pub(crate) fn raise(fault: Fault, message: &str) -> ! {
    dispatch::throw(create(fault, message))
}

pub(crate) extern "C" fn raise_null_reference() -> ! {
    raise(Fault::NullReference, "")
}

fn create(fault: Fault, message: &str) -> Object {
    let thread = thread::current();
    if thread.is_raising.replace(true) {
        system::die(&["Fatal error. The core library cannot make an exception: ", message, "\n"]);
    }
    // SAFETY: that is the method's signature.
    let create: extern "C" fn(i32, Object) -> Object = unsafe { core_method("Create") };
    let exception = create(fault as i32, if message.is_empty() { Object::NULL } else { memory::new_string(message) });
    thread.is_raising.set(false);
    exception
}

pub(crate) fn wrap(thrown: Object) -> Object {
    // SAFETY: that is the method's signature.
    let wrap: extern "C" fn(Object) -> Object = unsafe { core_method("Wrap") };
    wrap(thrown)
}

pub(crate) fn report_unhandled(exception: Object) {
    // SAFETY: that is the method's signature.
    let report: extern "C" fn(Object) = unsafe { core_method("ReportUnhandled") };
    report(exception);
}

/// Managed code keeps the registers that C does, so a method can be called as a function.
///
/// # Safety
/// `F` is a function pointer that fits the method of `Faults`.
unsafe fn core_method<F>(name: &str) -> F {
    let method = runtime().loader().core_class("System.Runtime", "Faults").and_then(|class| class.method(name));
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute_copy(&method.expect("the core library has it").function_pointer()) }
}
