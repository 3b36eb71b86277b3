//! Why a method was not compiled.

/// A refusal to compile a method. The host hands the method to another compiler, or raises the error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {reason}", kind.label())]
pub struct Decline {
    pub kind: DeclineKind,
    /// Short, and free of names and offsets where it can be, so that reports can count by reason.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeclineKind {
    /// Valid IL that the compiler does not handle.
    Unsupported,
    InvalidProgram,
    /// The host could not answer a question: a bad token, a missing type.
    Host,
    /// The method is past a stated limit.
    Limit,
    /// Another compiler is expected to do as well, and [`crate::Options::only_for_gain`] is set.
    NoGain,
    /// A panic or a failed checker.
    Bug,
}

impl DeclineKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Unsupported => "unsupported",
            Self::InvalidProgram => "invalid IL",
            Self::Host => "host error",
            Self::Limit => "over a limit",
            Self::NoGain => "no gain",
            Self::Bug => "compiler bug",
        }
    }
}

impl Decline {
    pub fn new(kind: DeclineKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into() }
    }

    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self::new(DeclineKind::Unsupported, reason)
    }

    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::new(DeclineKind::InvalidProgram, reason)
    }
}
