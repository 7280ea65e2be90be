//! Pairs each input module with the place that its output goes to.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::{devices, wildcards};
use crate::escape::Escaped;

#[derive(Clone, PartialEq, Eq)]
pub enum Stream {
    Standard,
    File(PathBuf),
}

impl Stream {
    /// As it is written on a command line.
    pub fn argument(&self) -> String {
        match self {
            Self::Standard => "-".into(),
            Self::File(path) => path.display().to_string(),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Standard => None,
            Self::File(path) => Some(path),
        }
    }

    pub fn named(path: &Path) -> Self {
        if path == Path::new("-") { Self::Standard } else { Self::File(path.to_owned()) }
    }
}

#[derive(Clone)]
pub struct Job {
    pub input: Stream,
    pub output: Option<Stream>,
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.input {
            Stream::Standard => f.write_str("standard input"),
            Stream::File(path) => Escaped(path.display()).fmt(f),
        }
    }
}

/// Which files of a folder are modules.
#[derive(clap::Args)]
pub struct Extensions {
    /// Take a folder's files with this extension; repeat it, or separate several with commas
    #[arg(long, value_name = "EXT", value_delimiter = ',', default_value = "spv")]
    extension: Vec<String>,
}

impl Extensions {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.extension.iter().map(|it| it.trim_start_matches('.'))
    }

    /// An extension may have several parts, as `frag.bin` has.
    fn is_module(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        self.names().any(|extension| {
            let start = name.len().saturating_sub(extension.len());
            start > 1 && name[start - 1] == b'.' && name[start..].eq_ignore_ascii_case(extension.as_bytes())
        })
    }
}

impl fmt::Display for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.names().collect::<Vec<_>>().join(" or ."))
    }
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// Parts of input folders that could not be listed, and patterns that match nothing.
    pub unreadable: Vec<anyhow::Error>,
}

/// An error means wrong usage.
pub fn plan(arguments: &[PathBuf], output: Option<&Path>, extensions: &Extensions) -> Result<Plan> {
    let (mut inputs, mut unmatched) = (Vec::new(), Vec::new());
    for argument in arguments {
        wildcards::expand(argument).map_or_else(|error| unmatched.push(error), |found| inputs.extend(found));
    }
    // Whether OUTPUT is a folder must not depend on how many files a pattern happens to match.
    let names_module =
        |path: &Path| extensions.is_module(path) || path.is_file() || Stream::named(path) == Stream::Standard;
    let is_batch = arguments.len() > 1
        || arguments.iter().any(|it| wildcards::is_pattern(it)) && !output.is_some_and(names_module);
    let null = output.filter(|path| devices::is_null(path));
    let mut plan = place(&inputs, output.filter(|_| null.is_none()), is_batch, extensions)?;
    if null.is_some() {
        plan.jobs.iter_mut().for_each(|job| job.output = null.map(Stream::named));
    }
    plan.unreadable.extend(unmatched);
    Ok(plan)
}

fn place(inputs: &[PathBuf], output: Option<&Path>, is_batch: bool, extensions: &Extensions) -> Result<Plan> {
    let names_folder =
        |path: &Path| path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let is_folder = |path: &Path| Stream::named(path) != Stream::Standard && path.is_dir();
    if let [input] = inputs
        && !is_batch
        && !is_folder(input)
        && output.is_none_or(|output| Stream::named(output) == Stream::Standard || !names_folder(output))
    {
        let job = Job { input: Stream::named(input), output: output.map(Stream::named) };
        return Ok(Plan { jobs: vec![job], ..Plan::default() });
    }
    match output {
        _ if inputs.is_empty() => {}
        Some(path) if Stream::named(path) == Stream::Standard => {
            bail!("only a single module can go to standard output")
        }
        Some(path) if devices::is_device(path) || path.exists() && !path.is_dir() => {
            bail!("{} must be a folder, to hold several modules", path.display())
        }
        _ => {}
    }
    let mut plan = Plan::default();
    for input in inputs {
        match input.file_name() {
            _ if Stream::named(input) == Stream::Standard => {
                bail!("standard input must be the only input, and needs a file or `-` as its output")
            }
            Some(name) if !input.is_dir() => plan.add(input.clone(), output.map(|folder| folder.join(name))),
            _ => plan.add_folder(input, output, extensions),
        }
    }
    Ok(plan)
}

impl Plan {
    fn add(&mut self, input: PathBuf, output: Option<PathBuf>) {
        self.jobs.push(Job { input: Stream::File(input), output: output.map(Stream::File) });
    }

    fn add_folder(&mut self, folder: &Path, output: Option<&Path>, extensions: &Extensions) {
        // An output folder inside the input holds the results of an earlier run.
        let skipped = output.and_then(|output| output.canonicalize().ok());
        let is_skipped = |entry: &walkdir::DirEntry| {
            entry.depth() > 0
                && entry.file_type().is_dir()
                && skipped.is_some()
                && entry.path().canonicalize().ok() == skipped
        };
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|it| !is_skipped(it))
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || !extensions.is_module(entry.path()) => {}
                Ok(entry) => {
                    let target = output
                        .zip(entry.path().strip_prefix(folder).ok())
                        .map(|(output, rest)| output.join(rest));
                    self.add(entry.into_path(), target);
                }
                Err(error)
                    if error.path().is_some_and(|path| !extensions.is_module(path) && !path.is_dir())
                        && error.depth() > 0 => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => self.unreadable.push(error.into()),
            }
        }
    }
}
