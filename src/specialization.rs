//! A value for a specialization constant.

use std::fmt;
use std::str::FromStr;

use crate::error::Error;
use crate::escape::Escaped;

/// A value for one specialization constant. It parses from, and displays as, `ID=VALUE` or `NAME=VALUE`.
///
/// Control characters are escaped when it is displayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specialization {
    pub(crate) constant: String,
    pub(crate) value: String,
}

impl Specialization {
    /// `constant` is a specialization id or a name. `value` must suit the constant's type: `true` or
    /// `false` (or 1 or 0), an integer in decimal or after `0x`, or a float.
    pub fn new(constant: impl fmt::Display, value: impl fmt::Display) -> Self {
        Self { constant: constant.to_string(), value: value.to_string() }
    }
}

impl fmt::Display for Specialization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", Escaped(&self.constant), Escaped(&self.value))
    }
}

impl FromStr for Specialization {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('=').map(|(constant, value)| (constant.trim(), value.trim()));
        let parts = parts.filter(|(constant, value)| !constant.is_empty() && !value.is_empty());
        parts
            .map(|(constant, value)| Self::new(constant, value))
            .ok_or_else(|| Error::invalid_option(format!("`{}` is not ID=VALUE", Escaped(text))))
    }
}
