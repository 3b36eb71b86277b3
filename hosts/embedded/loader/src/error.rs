//! Why something did not load.

/// The message names the type or member in full.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// What is missing was looked for in the core library, so a fuller framework may have it.
    pub is_missing_from_core: bool,
}

/// Each has its own exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    TypeLoad,
    MissingMethod,
    MissingField,
    /// `FileNotFoundException`.
    MissingAssembly,
    BadImage,
    /// `AmbiguousImplementationException`: no default method of an interface is the most specific.
    AmbiguousImplementation,
    /// `EntryPointNotFoundException`: a class has no body for an interface method.
    NoImplementation,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), is_missing_from_core: false }
    }

    pub(crate) fn bad_image(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadImage, message)
    }

    /// `why` ends the sentence.
    pub(crate) fn type_load(name: impl std::fmt::Display, why: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::TypeLoad, format!("Could not load type '{name}': {why}."))
    }

    pub(crate) fn in_core(self, is_missing_from_core: bool) -> Self {
        Self { is_missing_from_core, ..self }
    }
}

impl From<metadata::Error> for Error {
    fn from(error: metadata::Error) -> Self {
        let is_missing = error.kind() == metadata::ErrorKind::Unreadable;
        Self::new(if is_missing { ErrorKind::MissingAssembly } else { ErrorKind::BadImage }, error.to_string())
    }
}
