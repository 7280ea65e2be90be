//! The command line, as a build script sees it.
#![cfg(feature = "cli")]

mod optimize;
mod scratch;
