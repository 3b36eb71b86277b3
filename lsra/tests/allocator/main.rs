//! Tests of the allocator through its public interface.

mod builder;
mod generator;
mod planted;
mod quality;
mod random;
mod scale;
mod simulator;
