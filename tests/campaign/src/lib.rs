//! Looks for wrong shaders: `generate` writes a random `program`, `lower` turns it into SPIR-V,
//! `execute` runs that before and after optimizing, `judge` compares, and `shrink` makes a failure small.

pub mod campaign;
pub mod execute;
pub mod generate;
pub mod judge;
pub mod lower;
pub mod program;
pub mod shrink;
