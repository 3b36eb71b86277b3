//! Stack traces. A throw records only a word for each frame, or two for an interpreted one. Names come when asked for.

use std::cell::Cell;
use std::fmt::Write;
use std::sync::{LazyLock, Mutex};

use loader::{Assembly, Method};
use metadata::{MethodDefId, Pdb, SourceLine};
use rustc_hash::FxHashMap;

use crate::object::Object;
use crate::walk::{Frame, Walk};
use crate::{Runtime, chain, memory, runtime, thread};

/// Each filter and each rethrow copies the trace, so a long one would take quadratic time.
const MAX_WORDS: usize = 2048;
/// Where an exception was thrown again from elsewhere.
const SEAM: usize = 0;
/// Marks an IL offset, which its method follows. Any other word is an address in compiled code.
const INTERPRETED: usize = 1 << 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Fresh,
    /// The trace ends with the frame that throws.
    Rethrown,
    Resumed,
}

/// Collects frames in the thread's buffer, which is empty whenever managed code runs.
pub(crate) struct Tracer<'a> {
    runtime: &'a Runtime,
    exception: &'a Cell<Object>,
    skips_next: bool,
}

impl<'a> Tracer<'a> {
    #[inline]
    pub fn new(runtime: &'a Runtime, exception: &'a Cell<Object>, start: Start) -> Self {
        let tracer = Self { runtime, exception, skips_next: start == Start::Rethrown };
        // SAFETY: the field is an exception's trace, and null needs no barrier.
        unsafe {
            match start {
                Start::Fresh => *tracer.field() = Object::NULL,
                Start::Resumed if !(*tracer.field()).is_null() => thread::current().trace.borrow_mut().push(SEAM),
                Start::Resumed | Start::Rethrown => {}
            }
        }
        tracer
    }

    fn field(&self) -> *mut Object {
        self.exception.get().at(self.runtime.core().trace_offset)
    }

    #[inline]
    pub fn add(&mut self, frame: Frame, walk: &Walk) {
        if !std::mem::take(&mut self.skips_next) {
            record(&mut thread::current().trace.borrow_mut(), frame, walk);
        }
    }

    /// Gives the exception a longer copy of its trace, unless the heap is full.
    #[inline]
    pub fn flush(&mut self) {
        let mut words = thread::current().trace.borrow_mut();
        if words.is_empty() {
            return;
        }
        // The field is read only once, as another thread may be throwing the same object.
        // SAFETY: the field is an exception's trace, and no borrow of an array lasts over the allocation.
        unsafe {
            chain::protect(self.field().read_volatile(), |earlier| {
                let length = earlier.get().elements::<usize>().len();
                if length < MAX_WORDS
                    && let Some(trace) = memory::try_allocate(self.runtime.core().trace, (length + words.len()) as u32)
                {
                    let all = earlier.get().elements::<usize>().iter().chain(words.iter());
                    trace.elements().iter_mut().zip(all).for_each(|(to, word)| *to = *word);
                    memory::store(self.field(), trace);
                }
            });
        }
        words.clear();
    }
}

#[inline]
fn record(words: &mut Vec<usize>, frame: Frame, walk: &Walk) {
    match frame {
        _ if walk.has_funclet || words.len() >= MAX_WORDS => {}
        Frame::Compiled { .. } => words.push(walk.instruction()),
        Frame::Interpreted(activation) => {
            words.extend([INTERPRETED | activation.il_offset() as usize, frame.method().handle()]);
        }
    }
}

pub(crate) extern "C" fn current() -> Object {
    let runtime = runtime();
    let mut words = Vec::new();
    // SAFETY: it is this thread's stack.
    let mut walk = unsafe { Walk::new(thread::local().chain.get()) };
    while let Some(frame) = walk.next_frame(&runtime.code) {
        record(&mut words, frame, &walk);
    }
    let trace = memory::allocate(runtime.core().trace, words.len() as u32);
    // SAFETY: it has just been made so.
    unsafe { trace.elements().copy_from_slice(&words) };
    trace
}

pub(crate) extern "C" fn describe(trace: Object) -> Object {
    // SAFETY: the core library passes what `flush` or `current` made.
    let mut words = unsafe { trace.elements::<usize>() }.iter().copied();
    let mut text = String::new();
    while let Some(word) = words.next() {
        let (method, il_offset) = match runtime().code.method_at(word) {
            Some(compiled) => (compiled.method, compiled.il_offset(word)),
            None if word == SEAM => {
                text += "--- End of stack trace from previous location ---\n";
                continue;
            }
            // SAFETY: `record` wrote the two words together.
            None => (unsafe { Method::from_handle(words.next().expect("a method follows")) }, word as u32),
        };
        if !method.is_hidden() {
            let place = source_line(method, il_offset).map(|at| format!(" in {}:line {}", at.document, at.line));
            _ = writeln!(text, "   at {}{}", method.trace_name(), place.unwrap_or_default());
        }
    }
    memory::new_string(text.trim_end_matches('\n'))
}

/// A PDB that is missing or damaged only costs the lines.
fn source_line(method: Method, il_offset: u32) -> Option<SourceLine> {
    static PDBS: LazyLock<Mutex<FxHashMap<Assembly, Option<Pdb>>>> = LazyLock::new(Mutex::default);
    let assembly = method.assembly();
    let mut pdbs = PDBS.lock().ok()?;
    let pdb = pdbs.entry(assembly).or_insert_with(|| assembly.metadata().open_pdb().ok().flatten());
    pdb.as_ref()?.source_line(MethodDefId::from_token(method.token()?)?, il_offset).ok()?
}
