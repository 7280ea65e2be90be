//! A shader in `shaders/` or `tests/files/`, and the `key: value` lines in its comments.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::tools;

pub struct Source {
    pub path: PathBuf,
    /// The path below the folder that was searched.
    pub name: String,
    pub text: String,
}

/// The root of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every source below a folder of the repository.
pub fn find(folder: &str) -> Result<Vec<Source>> {
    let folder = root().join(folder);
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() && path.extension().is_some_and(|extension| extension != "spv") {
            let name = path.strip_prefix(&folder)?.display().to_string();
            sources.push(Source { text: std::fs::read_to_string(&path)?, name, path });
        }
    }
    Ok(sources)
}

impl Source {
    /// The comment lines that start with one lowercase word and a colon.
    pub fn directives(&self) -> impl Iterator<Item = (&str, &str)> {
        let comments =
            self.text.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
        let pairs = comments.filter_map(|comment| comment.split_once(": "));
        pairs
            .filter(|(key, _)| key.bytes().all(|byte| byte.is_ascii_lowercase()))
            .map(|(key, value)| (key, value.trim()))
    }

    /// The words of every directive with this key.
    pub fn words(&self, key: &str) -> Vec<&str> {
        self.directives()
            .filter(|&(own, _)| own == key)
            .flat_map(|(_, value)| value.split_whitespace())
            .collect()
    }

    pub fn env(&self) -> &str {
        self.words("env").first().copied().unwrap_or(tools::DEFAULT_ENV)
    }

    pub fn compile(&self) -> Result<Vec<u32>> {
        tools::compile_file(&self.path, self.env(), &self.words("compile"))
    }
}
