//! What the tests of wavewise share.

pub mod source;
pub mod tools;
