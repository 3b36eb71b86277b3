//! Listings and metrics. Both come from decoding the emitted bytes, and never from the emitter's own counts.
#![forbid(unsafe_code)]

mod a64;
mod decoded;
mod listing;
mod metrics;
mod record;
mod reporter;
mod unmatched;
mod x64;

use std::borrow::Cow;

pub use listing::Listing;
pub use metrics::Metrics;
pub use record::{Body, Compilation, Compiler, Job, Listed, Record, Refusal};
pub use reporter::{Reporter, Subject, warn};

/// A name from an assembly, made safe for a terminal and for formats that are read by line.
pub fn printable(name: &str) -> Cow<'_, str> {
    if !name.contains(char::is_control) {
        return name.into();
    }
    let escape =
        |letter: char| if letter.is_control() { letter.escape_default().collect() } else { letter.to_string() };
    name.chars().map(escape).collect::<String>().into()
}
