//! The pipelines that a command line names, and where each module's linked form goes.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::jobs::{Job, Stream};
use super::{arguments, devices, wildcards};
use crate::LinkError;
use crate::escape::Escaped;

pub struct Pipeline {
    pub name: Option<String>,
    pub jobs: Vec<Job>,
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => Escaped(name).fmt(f),
            None => self.jobs.iter().map(Job::to_string).collect::<Vec<_>>().join(" + ").fmt(f),
        }
    }
}

impl Pipeline {
    fn new(name: Option<String>, modules: &[PathBuf], folder: Option<&Path>) -> Result<Self> {
        let mut jobs = Vec::new();
        for module in modules.iter().map(|it| wildcards::expand(it)).collect::<Result<Vec<_>>>()?.concat() {
            let file = module.file_name().filter(|&it| it != "-" && !module.is_dir());
            let file = file.with_context(|| format!("{} must be a module's file", module.display()))?;
            let output = folder.map(|folder| match devices::is_null(folder) {
                true => folder.to_owned(),
                false => folder.join(name.as_deref().unwrap_or_default()).join(file),
            });
            jobs.push(Job { output: output.map(Stream::File), input: Stream::File(module) });
        }
        Ok(Self { name, jobs })
    }

    /// Names the module that the error is about.
    pub fn blame(&self, error: LinkError) -> anyhow::Error {
        anyhow!(error.error).context(self.jobs[error.module].input.argument())
    }
}

impl From<Job> for Pipeline {
    fn from(job: Job) -> Self {
        Self { name: None, jobs: vec![job] }
    }
}

/// Those in `list`, or else the one of `modules`. An error means wrong usage.
pub fn plan(list: Option<&Path>, modules: &[PathBuf], folder: Option<&Path>) -> Result<Vec<Pipeline>> {
    if let Some(folder) = folder.filter(|it| !devices::is_null(it)) {
        let is_folder =
            folder != Path::new("-") && !devices::is_device(folder) && (folder.is_dir() || !folder.exists());
        ensure!(is_folder, "{} must be a folder, to hold several modules", folder.display());
    }
    let Some(list) = list else { return Ok(vec![Pipeline::new(None, modules, folder)?]) };
    let lines = arguments::read_lines(list)
        .with_context(|| format!("cannot read pipelines from {}", list.display()))?;
    let (mut pipelines, mut names) = (Vec::new(), HashSet::new());
    for (number, words) in (1..).zip(&lines) {
        let Some((name, modules)) = words.split_first() else { continue };
        let mut read = || {
            ensure!(stays_inside(name), "the name `{name}` would lead out of the output folder");
            ensure!(names.insert(name.replace('\\', "/")), "the name `{name}` is used twice");
            ensure!(!modules.is_empty(), "the pipeline `{name}` has no modules");
            Pipeline::new(Some(name.clone()), &modules.iter().map(PathBuf::from).collect::<Vec<_>>(), folder)
        };
        pipelines.push(read().with_context(|| format!("{}, line {number}", list.display()))?);
    }
    Ok(pipelines)
}

/// By the rules of every platform, since the file may be shared. Windows ignores dots and spaces at the end of a name.
fn stays_inside(name: &str) -> bool {
    name.split(['/', '\\']).all(|part| !part.trim_end_matches(['.', ' ']).is_empty() && !part.contains(':'))
}
