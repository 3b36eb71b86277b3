//! The reader, on what real compilers write and on damaged copies of that.

mod damage;
mod frameworks;
mod lookups;
mod walk;

use std::path::PathBuf;
use std::sync::LazyLock;

use xtask::{Sdk, Source};

static SDK: LazyLock<Sdk> = LazyLock::new(|| Sdk::find_or_fetch().unwrap());

/// `debug` is the compiler's flag for the kind of PDB.
fn fixture(debug: &str) -> PathBuf {
    let source = Source { name: "Fixture.cs".to_owned(), text: include_str!("Fixture.cs").to_owned() };
    SDK.compile_with("Fixture", &[source], &[debug]).unwrap()
}
