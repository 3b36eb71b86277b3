//! What the runtime keeps for each thread that runs managed code.

use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::sync::atomic::AtomicBool;

use heap::{Buffer, Root};
use loader::ThreadStatics;

use crate::chain::{self, Dispatch, Kind, Link};
use crate::interpreting::Interpreter;
use crate::object::Object;
use crate::signals::SignalStack;
use crate::walk::{Frame, Walk};
use crate::{Runtime, arch, runtime};

/// What compiled code and the stubs reach from the thread pointer. It starts as zeros.
#[repr(C)]
pub(crate) struct Local {
    pub buffer: std::cell::UnsafeCell<Buffer>,
    pub chain: Cell<*const Link>,
    thread: Cell<*const Thread>,
}

pub(crate) struct Thread {
    pub id: libc::pthread_t,
    /// From 1. No other living thread has it.
    pub number: u32,
    pub local: *const Local,
    /// It touches no reference, and its chain tells where all of its own are.
    pub is_stopped: AtomicBool,
    /// It is making an exception for the runtime, and may go past the heap's limit to do so.
    pub is_raising: Cell<bool>,
    pub trace: RefCell<Vec<usize>>,
    pub interpreter: OnceCell<Interpreter>,
    /// By [`ThreadStatics::index`].
    statics: RefCell<Vec<Option<StaticBlock>>>,
}

struct StaticBlock {
    layout: &'static ThreadStatics,
    words: Box<[Cell<usize>]>,
}

#[inline]
pub(crate) fn local() -> &'static Local {
    // SAFETY: it lasts as long as the thread, and cannot be sent to another.
    unsafe { &*arch::local() }
}

#[inline]
pub(crate) fn current() -> &'static Thread {
    // SAFETY: `attached` clears the pointer before the thread's record goes.
    unsafe { local().thread.get().as_ref() }.expect("only attached threads run managed code")
}

/// Lets this thread run managed code for the length of `body`. `number` is from [`crate::world::World::take_number`].
pub(crate) fn attached<R>(number: u32, body: impl FnOnce() -> R) -> io::Result<R> {
    let _signal_stack = SignalStack::install()?;
    crate::signals::unblock();
    let thread = Thread {
        // SAFETY: it has no conditions.
        id: unsafe { libc::pthread_self() },
        number,
        local: local(),
        is_stopped: AtomicBool::new(true),
        is_raising: Cell::new(false),
        trace: RefCell::default(),
        interpreter: OnceCell::new(),
        statics: RefCell::default(),
    };
    local().thread.set(&thread);
    runtime().world.join(&thread);
    let result = body();
    crate::memory::retire_buffer();
    runtime().world.leave(&thread);
    local().thread.set(std::ptr::null());
    Ok(result)
}

pub(crate) extern "C" fn static_base(layout: &'static ThreadStatics) -> *const Cell<usize> {
    let mut blocks = current().statics.borrow_mut();
    let index = layout.index as usize;
    if index >= blocks.len() {
        blocks.resize_with(index + 1, || None);
    }
    let words = || vec![Cell::new(0); (layout.bytes as usize).div_ceil(size_of::<usize>())].into();
    blocks[index].get_or_insert_with(|| StaticBlock { layout, words: words() }).words.as_ptr()
}

pub(crate) fn root(slot: *mut Object) -> Root {
    Root { slot: slot.cast(), interior: false, pinned: false }
}

impl Thread {
    /// # Safety
    /// The thread is stopped, or is the caller's.
    pub unsafe fn add_roots(&self, runtime: &Runtime, roots: &mut Vec<Root>) {
        // SAFETY: the caller's promise, and each kind tells its record's type.
        unsafe {
            for StaticBlock { layout, words } in (*self.statics.as_ptr()).iter().flatten() {
                let slot = |&offset: &u32| words[offset as usize / size_of::<usize>()].as_ptr().cast();
                roots.extend(layout.references.iter().map(slot).map(root));
            }
            let newest = (*self.local).chain.get();
            for (kind, link) in chain::records(newest) {
                match kind {
                    Kind::Protected => roots.push(root(Link::data::<Cell<Object>>(link).as_ptr())),
                    Kind::Dispatch => {
                        let dispatch: &Dispatch = Link::data(link);
                        roots.extend([&dispatch.exception, &dispatch.wrapper].map(|slot| root(slot.as_ptr())));
                    }
                    Kind::Exit | Kind::Interrupted | Kind::Interpreted => {}
                }
            }
            let mut walk = Walk::new(newest);
            while let Some(frame) = walk.next_frame(&runtime.code) {
                match frame {
                    Frame::Compiled { method, part } => method.add_roots(part, &walk, roots),
                    Frame::Interpreted(activation) => activation.roots(|root| {
                        roots.push(Root { slot: root.location, interior: root.interior, pinned: root.pinned });
                    }),
                }
            }
        }
    }
}
