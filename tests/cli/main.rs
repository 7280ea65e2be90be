//! The command line, as a build script sees it.
#![cfg(feature = "cli")]

mod analyze;
mod optimize;
mod pipeline;
mod scratch;
