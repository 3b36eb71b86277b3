//! Listings and metrics. Both come from decoding the emitted bytes, and never from the emitter's own counts.
#![forbid(unsafe_code)]

mod a64;
mod decoded;
mod listing;
mod locals;
mod metrics;
mod origins;
mod record;
mod regions;
mod reporter;
mod source;
mod tables;
mod unmatched;
mod weights;
mod x64;

use std::borrow::Cow;

pub use listing::{Framed, Listing};
pub use locals::Local;
pub use metrics::{Metric, Metrics};
pub use record::{Body, Compilation, Compiler, Job, Listed, Record, Refusal};
pub use regions::{Region, RegionKind};
pub use reporter::{Reporter, Subject, warn};
pub use source::{Line, Source};

/// A name from an assembly, made safe for a terminal and for formats that are read by line.
pub fn printable(name: &str) -> Cow<'_, str> {
    // The marks of writing direction would reorder the rest of the line.
    let is_control =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !name.contains(is_control) {
        return name.into();
    }
    let escape = |letter: char| if is_control(letter) { letter.escape_default().collect() } else { letter.to_string() };
    name.chars().map(escape).collect::<String>().into()
}
