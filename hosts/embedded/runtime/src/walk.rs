//! Walks the live frames of a stack, compiled and interpreted, from the newest.

use interpreter::Activation;
use jit::output::FuncletKind;
use loader::Method;

use crate::arch::{Exit, Interruption, Registers};
use crate::chain::{Dispatch, Kind, Link, Phase};
use crate::code_space::CodeSpace;
use crate::compiled::{Compiled, Part};
use crate::interpreting;

/// One run of a method's body or of a funclet.
#[derive(Clone, Copy)]
pub(crate) enum Frame {
    Compiled {
        method: &'static Compiled,
        part: &'static Part,
    },
    /// Valid while the activation is on the stack.
    Interpreted(&'static Activation),
}

impl Frame {
    pub fn method(self) -> Method {
        match self {
            Self::Compiled { method, .. } => method.method,
            Self::Interpreted(activation) => interpreting::method_of(activation),
        }
    }
}

pub(crate) enum Step {
    Frame(Frame),
    /// The frames so far were called by a filter of this dispatch. No exception passes here.
    Filter(&'static Dispatch),
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Walk {
    frame: Option<Frame>,
    /// Those of a compiled frame.
    pub registers: Registers,
    /// The frame was stopped by this signal, and not in a call.
    pub interruption: Option<Interruption>,
    /// The newest record that is older than the frame.
    pub older: *const Link,
    /// A funclet of this frame came earlier in the walk, and stands for it in a trace or a collection.
    pub has_funclet: bool,
    /// The clause whose handler is running. Only the trys around its try still protect the frame.
    pub left_clause: Option<usize>,
}

impl Walk {
    /// # Safety
    /// The stack stays as it is, from `newest` down, while the walk is used.
    #[inline]
    pub unsafe fn new(newest: *const Link) -> Self {
        let registers = Registers::NONE;
        Self { frame: None, registers, interruption: None, older: newest, has_funclet: false, left_clause: None }
    }

    #[inline]
    pub fn advance(&mut self, code: &CodeSpace) -> Step {
        (self.interruption, self.left_clause) = (None, None);
        if let Some(Frame::Compiled { part, .. }) = self.frame {
            // SAFETY: the registers are this frame's.
            unsafe { part.unwinder.unwind(&mut self.registers) };
            // Only a finally that its own method has called returns to compiled code.
            self.has_funclet = part.kind != FuncletKind::Main;
            if let Some(frame) = self.locate(code) {
                return Step::Frame(frame);
            }
        }
        (self.frame, self.has_funclet) = (None, false);
        // SAFETY: each record is on the stack, and its kind tells its type.
        unsafe {
            while let Some(&Link { previous, kind }) = self.older.as_ref() {
                let link = std::mem::replace(&mut self.older, previous);
                match kind {
                    Kind::Exit => {
                        self.registers = Exit::registers(link.cast_mut().cast());
                        self.locate(code);
                    }
                    Kind::Interrupted => {
                        let interruption: Interruption = *Link::data(link);
                        (self.registers, self.interruption) = (interruption.registers(), Some(interruption));
                        self.locate(code);
                    }
                    Kind::Interpreted => self.frame = Some(Frame::Interpreted(interpreting::activation_of(link))),
                    Kind::Dispatch => match Link::data::<Dispatch>(link).phase.get() {
                        Phase::Search => {}
                        Phase::Filter => return Step::Filter(Link::data(link)),
                        Phase::Cleanup(owner) | Phase::Catch(owner) => *self = *owner,
                    },
                    Kind::Protected => {}
                }
                if let Some(frame) = self.frame {
                    return Step::Frame(frame);
                }
            }
        }
        Step::End
    }

    /// An address within the instruction that a compiled frame has reached.
    #[inline]
    pub fn instruction(&self) -> usize {
        self.registers.pc - usize::from(self.interruption.is_none())
    }

    #[inline]
    fn locate(&mut self, code: &CodeSpace) -> Option<Frame> {
        let address = self.instruction();
        self.frame = code.method_at(address).map(|method| Frame::Compiled { method, part: method.part_at(address) });
        self.frame
    }

    /// The frames, past filters too.
    pub fn next_frame(&mut self, code: &CodeSpace) -> Option<Frame> {
        loop {
            match self.advance(code) {
                Step::Frame(frame) => return Some(frame),
                Step::Filter(_) => {}
                Step::End => return None,
            }
        }
    }
}
