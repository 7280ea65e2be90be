//! Writes a command so that it can be pasted into this platform's shell.

/// There is no way to write a word that holds a zero byte.
pub fn join(words: &[String]) -> Option<String> {
    match cfg!(windows) {
        true => Some(words.iter().map(|word| for_windows(word)).collect::<Vec<_>>().join(" ")),
        false => shlex::try_join(words.iter().map(String::as_str)).ok(),
    }
}

/// Double quotes are the only ones that both cmd and PowerShell know.
fn for_windows(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || r"\/:._-+=~".contains(it)) {
        return word.to_owned();
    }
    // A backslash escapes only in a run that ends at a quote.
    let double_last_run = |part: &str| part.to_owned() + &part[part.trim_end_matches('\\').len()..];
    format!("\"{}\"", word.split('"').map(double_last_run).collect::<Vec<_>>().join("\"\""))
}

#[cfg(test)]
mod tests {
    use super::for_windows;

    #[test]
    fn windows_words_are_quoted_only_where_they_must_be() {
        for (word, quoted) in [
            (r"C:\shaders\größe.spv", r"C:\shaders\größe.spv"),
            ("USE_FOG=1", "USE_FOG=1"),
            (r"my shaders\a.spv", r#""my shaders\a.spv""#),
            ("bob's&(co),1.spv", r#""bob's&(co),1.spv""#),
            (r"my shaders\", r#""my shaders\\""#),
            (r#"a\"b"#, r#""a\\""b""#),
            ("", r#""""#),
        ] {
            assert_eq!(for_windows(word), quoted);
        }
    }
}
