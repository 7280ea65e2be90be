//! Reads arguments from response files, as build systems on every platform write them.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::wildcards;

const MAX_NESTING: usize = 16;

/// Replaces each `@FILE` and `-Oconfig=FILE` by what the file holds.
pub fn expand(arguments: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    arguments.into_iter().try_for_each(|argument| push(argument, 0, &mut expanded))?;
    Ok(expanded)
}

fn push(argument: OsString, depth: usize, expanded: &mut Vec<OsString>) -> Result<()> {
    let path = argument.to_str().and_then(|text| text.strip_prefix('@').or(text.strip_prefix("-Oconfig=")));
    let Some(path) = path.filter(|_| !expanded.iter().any(|earlier| earlier == "--")) else {
        expanded.push(argument);
        return Ok(());
    };
    ensure!(depth < MAX_NESTING, "{path} includes itself");
    for file in wildcards::expand(Path::new(path))? {
        let words = read(&file).with_context(|| format!("cannot read arguments from {}", file.display()))?;
        words.into_iter().try_for_each(|word| push(word.into(), depth + 1, expanded))?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<String>> {
    Ok(read_lines(path)?.concat())
}

/// The words of each line.
pub fn read_lines(path: &Path) -> Result<Vec<Vec<String>>> {
    let bytes = std::fs::read(path)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_damaged && !text.contains('\0'), "it is not UTF-8, nor UTF-16 with a byte-order mark");
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        lines.push(split(line).with_context(|| format!("line {number}"))?);
    }
    Ok(lines)
}

/// A backslash is an ordinary character, since Windows paths are full of them.
fn split(line: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in line.chars() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '#') if word.is_none() => break,
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            // Inside a word, an apostrophe is part of a name.
            (None, '"' | '\'') if character == '"' || word.is_none() => {
                (quote, word) = (Some(character), word.or(Some(String::new())))
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    if let Some(open) = quote {
        bail!("a {open} is never closed");
    }
    words.extend(word);
    Ok(words)
}
