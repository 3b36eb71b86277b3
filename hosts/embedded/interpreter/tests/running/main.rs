//! Runs functions in the IR's text form on a mock runtime.

mod calls;
mod exceptions;
mod mock;
mod operations;
mod roots;
