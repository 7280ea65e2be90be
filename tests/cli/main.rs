//! The command line, as a build script sees it.
#![cfg(feature = "cli")]

mod analyze;
mod cmake;
mod collisions;
mod control_characters;
mod link;
mod optimize;
mod paths;
mod pipeline;
mod scratch;
