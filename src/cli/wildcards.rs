//! Expands `*` and `?` in paths on Windows, where no shell does it and no file's name can hold them.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

pub fn is_pattern(path: &Path) -> bool {
    // The `?` of a `\\?\` prefix is no wildcard.
    let is_wild =
        |part| matches!(part, Component::Normal(name) if name.to_string_lossy().contains(['*', '?']));
    cfg!(windows) && path.components().any(is_wild)
}

/// The matches in name order, or else the path itself if it is no pattern.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    if !is_pattern(path) {
        return Ok(vec![path.to_owned()]);
    }
    // Brackets are ordinary characters in a Windows name.
    let pattern = path.to_string_lossy().replace('[', "[[]");
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&pattern, options)
        .map_err(|error| anyhow!("{}: {}", path.display(), error.msg))?
        .collect::<Result<Vec<_>, _>>()?;
    ensure!(!found.is_empty(), "{}: no file matches it", path.display());
    Ok(found)
}
