//! The text form. What [`Function`](crate::Function) prints, [`parse`] reads back.
//!
//! ```text
//! function (ref) -> i32
//! region1 = try in region0 catch 1 block2
//! region2 = handler in region0 of region1
//! block0:
//!     v0:ref "arg0" = param 0
//!     jump block1
//! block1 in region1:
//!     v1:i32 = load i32 [v0 + 8] length fault
//!     return v1
//! ```
//!
//! `5` is an `i32`; other constants have a suffix (`5i64`, `0ref`, `1.5f64`). `&slot0:8` is a slot address and
//! `symbol0:i64` a symbol. A comment runs from `;` to the end of the line.

mod parse;
mod print;
mod tokens;

pub use parse::parse;
pub use tokens::ParseError;
