//! One run of a body or a funclet, as the collector and the dispatch of exceptions see it.

use std::cell::Cell;

use ir::Region;

use crate::Method;
use crate::code::{Inst, Word};
use crate::method::Site;

/// The entry of a funclet, or a block at which a catch resumes. Only the interpreter reads the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Label(pub u32);

impl Label {
    pub(crate) const BODY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause {
    pub kind: ClauseKind,
    pub handler: Label,
    /// It has the try of the clause before it. A throw from a handler skips that handler's siblings.
    pub same_try: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Catch { class_token: u32 },
    Filter { start: Label },
    Finally,
    Fault,
}

/// A word of a frame that holds a reference, or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub location: *mut usize,
    /// It is a managed pointer, which may point into an object or outside the heap.
    pub interior: bool,
    pub pinned: bool,
}

/// It lies on the native stack. Its position is known only while it is stopped in a call or at a safepoint.
pub struct Activation {
    /// For the runtime's own use, such as its chain. Zero at first.
    pub link: [Cell<usize>; 4],
    method: *const Method,
    pub(crate) frame: *mut u8,
    pub(crate) entry: Label,
    /// The bottom of its flow stack, which says where each finally that it has called goes on.
    pub(crate) flow: *mut *const Inst,
    /// The end of what it uses of the side stack.
    pub(crate) top: Cell<*mut u8>,
    pub(crate) position: Cell<*const Inst>,
}

impl Activation {
    #[inline]
    pub(crate) fn new(method: &Method, frame: *mut u8, entry: Label, flow: *mut *const Inst, top: *mut u8) -> Self {
        let position = Cell::new(std::ptr::null());
        Self { link: Default::default(), method, frame, entry, flow, top: Cell::new(top), position }
    }

    pub fn method(&self) -> &Method {
        // SAFETY: the call that made this activation borrows the method.
        unsafe { &*self.method }
    }

    /// Whether it runs a filter or a handler, in the frame of an activation further out.
    pub fn is_funclet(&self) -> bool {
        self.entry != Label::BODY
    }

    pub fn il_offset(&self) -> u32 {
        self.site().il_offset
    }

    /// The clauses around its position, from the inside out, as far as the edge of its own funclet. A finally that it
    /// has called counts as part of it. The list stays the same while it is stopped, so `skip` goes on from any clause.
    pub fn clauses(&self) -> impl Iterator<Item = Clause> + '_ {
        let (method, funclet) = (self.method(), self.funclet());
        std::iter::successors(Some(self.site().region), |&region| Some(method.scopes[region].parent))
            .take_while(move |&region| region != funclet)
            .flat_map(|region| method.scopes[region].clauses.iter().copied())
    }

    /// Visits the references of its frame, and those that only this activation holds. All activations of a frame give
    /// the former.
    pub fn roots(&self, mut visit: impl FnMut(Root)) {
        let (method, site) = (self.method(), self.site());
        let temporaries = (method.scopes[site.region].temporaries, site.temporaries);
        for (Word(start), bits) in method.frame.bitmap.iter().copied().chain([temporaries]) {
            bits.roots(self.frame.wrapping_add(start as usize).cast()).for_each(&mut visit);
        }
    }

    pub(crate) fn funclet(&self) -> Region {
        self.method().target(self.entry).region
    }

    fn site(&self) -> &Site {
        self.method().site(self.position.get())
    }
}
