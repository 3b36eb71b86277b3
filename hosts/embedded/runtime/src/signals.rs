//! Null faults, stack overflow, and the signal that stops a thread.

use std::io;
use std::sync::atomic::Ordering;

use libc::{c_int, c_void, siginfo_t};

use crate::arch::{self, Interruption};
use crate::chain::{self, Kind};
use crate::system::{self, Mapping, checked};
use crate::thread::{self, Thread};
use crate::{faults, interpreting, runtime};

/// Room for the kernel's frame with the widest vector registers, and for naming a method.
const SIGNAL_STACK_BYTES: usize = 128 << 10;
/// Linux maps nothing this low.
pub(crate) const NULL_PAGES: usize = 64 << 10;
/// A large frame is probed before the stack pointer moves, so an overflow can fault this far below it.
const PROBE_REACH: usize = 1 << 30;

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// It is ignored by default, so debuggers pass it on. Unlike a real-time signal, it does not pile up.
const STOP: c_int = libc::SIGURG;

pub(crate) fn install() -> io::Result<()> {
    for (signal, handler) in [(libc::SIGSEGV, on_fault as Handler), (libc::SIGBUS, on_fault), (STOP, on_stop)] {
        // SAFETY: zeros are a valid `sigaction`, and the handler fits the flags.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = handler as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
            libc::sigaddset(&mut action.sa_mask, STOP);
            checked(libc::sigaction(signal, &action, std::ptr::null_mut()))?;
        }
    }
    Ok(())
}

/// A thread inherits its mask, and one that cannot be stopped hangs the next collection. Under qemu that also befalls a
/// thread whose parent took a signal while starting it.
pub(crate) fn unblock() {
    // SAFETY: zeros are a valid set, and neither call can fail on these signals.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        [libc::SIGSEGV, libc::SIGBUS, STOP].into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
    }
}

/// Where this thread's handlers run, since its own stack may be full.
pub(crate) struct SignalStack {
    earlier: libc::stack_t,
    _memory: Mapping,
}

impl SignalStack {
    pub fn install() -> io::Result<Self> {
        let memory = Mapping::new(SIGNAL_STACK_BYTES)?;
        let stack = libc::stack_t { ss_sp: memory.start.cast(), ss_flags: 0, ss_size: memory.bytes };
        let mut earlier = stack;
        // SAFETY: `drop` takes the stack out of use before the memory goes.
        checked(unsafe { libc::sigaltstack(&stack, &mut earlier) })?;
        Ok(Self { earlier, _memory: memory })
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: it is what the thread had before.
        unsafe { libc::sigaltstack(&self.earlier, std::ptr::null_mut()) };
    }
}

pub(crate) fn ask_to_stop(thread: &Thread) {
    // SAFETY: a member of the world is alive.
    unsafe { libc::pthread_kill(thread.id, STOP) };
}

extern "C" fn on_stop(_: c_int, _: *mut siginfo_t, context: *mut c_void) {
    let runtime = runtime();
    // SAFETY: this is the handler.
    let context = unsafe { Interruption::new(context) };
    let is_safe = runtime.code.method_at(context.pc()).is_some_and(|method| method.is_interruptible(context.pc()));
    if is_safe && runtime.world.is_stopping.load(Ordering::SeqCst) {
        chain::interrupted(context, || runtime.world.poll());
    }
}

extern "C" fn on_fault(_: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: this is the handler. The kernel gives no address for one that no process can have.
    let (context, address) =
        unsafe { (Interruption::new(context), ((*info).si_code != libc::SI_KERNEL).then(|| (*info).si_addr().addr())) };
    let compiled = runtime().code.method_at(context.pc());
    let is_in_leaf =
        [arch::thru_store_reference, arch::thru_dispatch_interface].iter().any(|&leaf| leaf as usize == context.pc());
    if address.is_some_and(|address| address < NULL_PAGES) && (compiled.is_some() || is_in_leaf) {
        // SAFETY: as tested.
        return unsafe { context.divert(faults::raise_null_reference as *const () as usize, is_in_leaf) };
    }
    // In the runtime's own code the thread may hold a lock, such as that of `malloc`.
    // SAFETY: it is this thread's chain.
    let interpreted = unsafe {
        let newest = chain::records(thread::local().chain.get()).next().filter(|(kind, _)| *kind == Kind::Interpreted);
        newest.map(|(_, link)| interpreting::method_of(interpreting::activation_of(link)))
    };
    let place = compiled
        .map(|compiled| compiled.method)
        .or(interpreted)
        .map(|method| format!("   at {}\n", method.trace_name()));
    let stack = context.sp().saturating_sub(PROBE_REACH)..context.sp() + NULL_PAGES;
    let cause = match address {
        Some(address) if stack.contains(&address) => STACK_OVERFLOW,
        _ => "Fatal error. The program read or wrote memory that it does not have.\n",
    };
    system::die(&[cause, &place.unwrap_or_default()])
}

pub(crate) const STACK_OVERFLOW: &str = "Stack overflow.\n";
