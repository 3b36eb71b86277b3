//! The importer: from a method's IL to the imported form of the IR.
//!
//! [`outline`] finds the blocks and [`regions`] nests the clauses. [`reader`] then walks the reachable blocks with a
//! model of the evaluation [`stack`], and hands each instruction to the module of its topic, which asks the host for a
//! plan and has the [`builder`] append the code. [`invoke`] chooses the form of each call, and may have [`inline`] read
//! the callee in its place.

mod allocation;
mod arithmetic;
mod arrays;
mod boxing;
mod branches;
mod builder;
mod calls;
mod casts;
mod checkpoint;
mod classes;
mod construct;
mod conversions;
mod counts;
mod exit;
mod fields;
mod flow;
mod handlers;
mod heat;
mod indirect;
mod inline;
mod intrinsics;
mod invoke;
mod join;
mod layouts;
mod limits;
mod lookup;
mod method;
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
use flow::Widenings;
use heat::Heat;
use inline::Inliner;
use method::Method;
use variables::Variables;

use crate::host::{Host, MethodHandle};
use crate::target::Target;
use crate::{Decline, Options, fold};

/// Each costs another reading of the method.
const MAX_WIDENINGS: usize = 32;

pub fn import(host: &dyn Host, method: MethodHandle, options: &Options) -> Result<ir::Function, Decline> {
    import_with(host, method, options, true)
}

pub(crate) fn import_with(
    host: &dyn Host,
    method: MethodHandle,
    options: &Options,
    is_for_target: bool,
) -> Result<ir::Function, Decline> {
    Target::require(options)?;
    let body = host.method_body(method, None)?;
    limits::check_body(&body)?;
    let root = Method::new(host, body)?;
    if is_for_target {
        limits::check_for_compiler(&root.outline)?;
    }
    let mut widenings = Widenings::new();
    loop {
        let mut builder = Builder::new(host, options, Inliner::new(method, root.body.il.len()));
        builder.is_for_target = is_for_target;
        builder.inliner.is_disabled = !is_for_target;
        let known = widenings.len();
        builder.widenings = widenings;
        let outcome = read_root(&mut builder, &root);
        if builder.widenings.len() == known || known == MAX_WIDENINGS {
            return outcome.map(|()| builder.function);
        }
        widenings = builder.widenings;
    }
}

fn read_root(builder: &mut Builder, method: &Method) -> Result<(), Decline> {
    let variables = Variables::of_root(builder, method)?;
    if let Some(init) = &method.body.class_init {
        lookup::initialize_class(builder, init)?;
    }
    let exit = Exit::of_root(builder, &method.body, variables.this)?;
    reader::read(builder, method, variables, exit, Heat::of_root(method))?;
    builder.inliner.report(builder.host)
}
