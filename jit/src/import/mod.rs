//! The importer: from a method's IL to the imported form of the IR.
//!
//! [`outline`] finds the blocks and [`regions`] nests the clauses. [`reader`] then walks the reachable blocks with a
//! model of the evaluation [`stack`], and hands each instruction to the module of its topic, which asks the host for a
//! plan and has the [`builder`] append the code.

mod arithmetic;
mod arrays;
mod boxing;
mod branches;
mod builder;
mod calls;
mod casts;
mod construct;
mod conversions;
mod exit;
mod fields;
mod flow;
mod handlers;
mod indirect;
mod intrinsics;
mod layouts;
mod lookup;
mod outline;
mod place;
mod reader;
mod regions;
mod stack;
mod tail_calls;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;

use builder::Builder;
use exit::Exit;
use outline::Outline;
use variables::Variables;

use crate::host::{Host, MethodHandle};
use crate::{Decline, DeclineKind, Options, fold};

/// The largest method that compilers are known to emit has a hundredth of this.
const MAX_IL_BYTES: usize = 16 << 20;

pub fn import(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<ir::Function, Decline> {
    let body = host.method_body(method, None)?;
    if body.il.len() > MAX_IL_BYTES {
        return Err(Decline::new(DeclineKind::Limit, "more than 16 MiB of IL"));
    }
    calls::check_convention(&body.signature)?;
    let outline = Outline::new(&body)?;
    let mut builder = Builder::new(host, options);
    let variables = Variables::of_root(&mut builder, &body, &outline)?;
    if let Some(init) = &body.class_init {
        lookup::initialize_class(&mut builder, init)?;
    }
    let exit = Exit::new(&mut builder, &body, variables.this)?;
    reader::read(&mut builder, &body, &outline, variables, exit)?;
    Ok(builder.function)
}
