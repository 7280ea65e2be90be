//! JSON that is safe to show on a terminal.

use crate::escape::is_active;

/// serde_json escapes only the controls below the space. The others can stand only inside strings.
pub fn text(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        match character > ' ' && is_active(character) {
            true => text += &format!("\\u{:04x}", u32::from(character)),
            false => text.push(character),
        }
    }
    text
}
