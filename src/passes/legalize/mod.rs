//! Makes the raw output of an HLSL compiler valid.
//!
//! HLSL keeps textures, samplers and buffers in locals, statics, structs, parameters and results. SPIR-V wants each
//! use traced to one global variable. So the ordinary passes do most of the work, on an IR that takes such
//! *rooted* values to be plain, and `pipeline/legalizing.rs` runs them. The files here do what those cannot:
//!
//! - `calls` says what must be inlined, and mends the types of pointers that were passed by reference.
//! - `choices` turns a choice between elements of one array into a choice between indices.
//! - `anchors` finds the input behind an interpolated copy, and the image behind an atomic.
//! - `interlocks` leaves one critical section.
//! - `faults` says what is still illegal, and why.

pub mod anchors;
pub mod calls;
pub mod choices;
pub mod faults;
pub mod interlocks;
