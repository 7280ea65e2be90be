//! Looks for wrong shaders. `judge` optimizes a module and compares the results on wavewise's executor.
//!
//! There are three generators. For depth in control flow and lanes, `generate` writes a random `program`, `lower`
//! turns it into SPIR-V, and `shrink` makes a failure small. For breadth in types, memory and stages there is `wide`,
//! and for linking there is `pipelines`.

pub mod campaign;
pub mod generate;
pub mod judge;
pub mod lower;
pub mod pipelines;
pub mod program;
pub mod shrink;
pub mod wide;
