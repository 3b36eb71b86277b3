//! What is wrong, and with which file.

use std::fmt::Display;
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Error>;

/// Prints as `FILE: CAUSE`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {}", .0.file, .0.cause)]
pub struct Error(Arc<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: String,
    cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The operating system would not give us the file.
    Unreadable,
    /// Some other kind of file, such as a native library.
    NotManaged,
    Damaged,
    /// Valid, but beyond a limit of this reader.
    Unsupported,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, file: &str, cause: impl Display) -> Self {
        Self(Arc::new(Details { kind, file: file.to_owned(), cause: cause.to_string() }))
    }

    #[cold]
    pub(crate) fn damaged(file: &str, cause: impl Display) -> Self {
        Self::new(ErrorKind::Damaged, file, format_args!("the file is damaged: {cause}"))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}
