//! The block-level IR.
