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
    /// If it was given as bytes, how many. The value is then their bits, after `0x`.
    pub(crate) size: Option<usize>,
}

impl Specialization {
    /// `constant` is a specialization id or a name. `value` must suit the constant's type: `true` or
    /// `false` (or 1 or 0), an integer in decimal or after `0x`, or a float.
    pub fn new(constant: impl fmt::Display, value: impl fmt::Display) -> Self {
        Self { constant: constant.to_string(), value: value.to_string(), size: None }
    }

    /// A value as `VkSpecializationInfo` holds it: in the machine's byte order, with as many bytes as the
    /// constant's type has, and four for a boolean.
    pub fn from_bytes(id: u32, bytes: &[u8]) -> Self {
        let mut digits: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        if cfg!(target_endian = "little") {
            digits.reverse();
        }
        Self { size: Some(bytes.len()), ..Self::new(id, format_args!("0x{}", digits.concat())) }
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
