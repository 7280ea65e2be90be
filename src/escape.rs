//! Keeps text from a module or a user from acting on the terminal that shows it.

use std::fmt::{self, Display, Write};

/// Displays a value on one line, with `\n`, `\u{1b}` and the like for each character that [`is_active`].
///
/// Backslashes stay as they are, for the sake of Windows paths. So escaping twice does no harm.
pub struct Escaped<T>(pub T);

/// Whether a character is a control, ends a line, or changes the direction of the text around it.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if f.alternate() { format!("{:#}", self.0) } else { self.0.to_string() };
        text.chars().try_for_each(|character| match is_active(character) {
            true => character.escape_default().fmt(f),
            false => f.write_char(character),
        })
    }
}
