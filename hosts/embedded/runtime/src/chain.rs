//! The records that a thread keeps on its stack, newest first, for all that lies between its runs of compiled frames.

use std::cell::Cell;

use crate::arch::Interruption;
use crate::object::Object;
use crate::thread;
use crate::walk::{Frame, Walk};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub(crate) enum Kind {
    /// [`crate::arch::Exit`].
    Exit,
    Interrupted,
    Interpreted,
    Dispatch,
    Protected,
}

/// The start of every record.
#[repr(C)]
pub(crate) struct Link {
    pub previous: *const Link,
    pub kind: Kind,
}

#[repr(C)]
struct Record<T> {
    link: Link,
    data: T,
}

impl Link {
    /// # Safety
    /// The record is of this type, and stays on the stack while the result is used.
    #[inline]
    pub unsafe fn data<'a, T>(link: *const Self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &(*link.cast::<Record<T>>()).data }
    }
}

/// Keeps `data` on the chain while `body` runs. An exception that passes takes it off.
#[inline]
fn linked<T, R>(kind: Kind, data: T, body: impl FnOnce(&T) -> R) -> R {
    let chain = &thread::local().chain;
    let record = Record { link: Link { previous: chain.get(), kind }, data };
    chain.set(std::ptr::from_ref(&record).cast());
    let result = body(&record.data);
    chain.set(record.link.previous);
    result
}

/// Lets the collector update a reference that the runtime holds.
pub(crate) fn protect<R>(object: Object, body: impl FnOnce(&Cell<Object>) -> R) -> R {
    linked(Kind::Protected, Cell::new(object), body)
}

pub(crate) fn interrupted(context: Interruption, body: impl FnOnce()) {
    linked(Kind::Interrupted, context, |_| body());
}

/// An exception in flight.
pub(crate) struct Dispatch {
    pub exception: Cell<Object>,
    /// The `RuntimeWrappedException` around an object that is no exception, or else null.
    pub wrapper: Cell<Object>,
    pub phase: Cell<Phase>,
    /// Where `thru_land` ends a filter that has thrown.
    pub landing: Cell<usize>,
}

impl Dispatch {
    pub fn link(&self) -> *const Link {
        std::ptr::from_ref(self).wrapping_byte_sub(std::mem::offset_of!(Record<Self>, data)).cast()
    }

    /// What the frame's handlers get. C# asks that all they see be an `Exception`.
    #[inline]
    pub fn seen_by(&self, frame: Frame) -> Object {
        let is_wrapped = !self.wrapper.get().is_null() && frame.method().assembly().wraps_thrown_objects();
        if is_wrapped { self.wrapper.get() } else { self.exception.get() }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Phase {
    /// The first pass. Every frame is still live.
    Search,
    Filter,
    /// A handler of this frame is running, and the frames that it called are dead.
    Cleanup(*const Walk),
    Catch(*const Walk),
}

#[inline]
pub(crate) fn dispatching<R>(exception: Object, body: impl FnOnce(&Dispatch) -> R) -> R {
    let dispatch = Dispatch {
        exception: Cell::new(exception),
        wrapper: Cell::new(Object::NULL),
        phase: Cell::new(Phase::Search),
        landing: Cell::new(0),
    };
    linked(Kind::Dispatch, dispatch, body)
}

/// Every record from `newest` on, those among dead frames too.
///
/// # Safety
/// The chain does not change meanwhile.
pub(crate) unsafe fn records(newest: *const Link) -> impl Iterator<Item = (Kind, *const Link)> {
    // SAFETY: the caller's promise.
    let read = |link: *const Link| unsafe { link.as_ref() }.map(|record| (record.kind, record.previous, link));
    std::iter::successors(read(newest), move |&(_, previous, _)| read(previous)).map(|(kind, _, link)| (kind, link))
}
