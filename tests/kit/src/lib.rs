//! What the tests of wavewise share.

pub mod growth;
pub mod identities;
pub mod reflection;
pub mod source;
pub mod tools;
