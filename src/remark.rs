//! What wavewise tells a shader's author about single instructions.

use std::fmt;

use crate::Pass;
use crate::escape::Escaped;

/// A place in the shader's source, from `OpLine` or from debug information.
///
/// It displays as `FILE:LINE`, with any control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Position {
    /// The file's name as the compiler gave it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", Escaped(&self.file), self.line)
    }
}

/// Something that a pass did, or what stopped it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Remark {
    /// The pass that speaks.
    pub pass: Pass,
    /// Whether it made the change.
    pub is_applied: bool,
    /// A sentence for people. Its wording may change.
    pub message: String,
    /// Where, if the module says.
    pub position: Option<Position>,
}
