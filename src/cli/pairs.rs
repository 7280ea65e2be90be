//! Pairs each module with the one that `stats` or `verify` compares it with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::jobs::{self, Extensions, Job, Stream};
use super::wildcards;

/// Jobs whose output is a module to compare the input with. An error means wrong usage.
pub fn pair_up(original: &Path, optimized: Option<&Path>, extensions: &Extensions) -> Result<Vec<Job>> {
    let (originals, others) = (wildcards::expand(original)?, optimized.map(wildcards::expand).transpose()?);
    let jobs = match (&originals[..], others.as_deref()) {
        ([folder], Some(files)) if folder.is_dir() && files.iter().all(|file| file.is_file()) => {
            files.iter().map(|file| pair(&folder.join(file.file_name().unwrap_or_default()), file)).collect()
        }
        (_, None) => mirrored(&originals, None, extensions)?,
        ([_], Some([other])) => mirrored(&originals, Some(other), extensions)?,
        (_, Some([other])) if !other.is_file() => mirrored(&originals, Some(other), extensions)?,
        (_, Some(others)) => by_name(&originals, others)?,
    };
    ensure!(!jobs.is_empty(), "{} holds no {extensions} files", original.display());
    Ok(jobs)
}

fn pair(original: &Path, optimized: &Path) -> Job {
    Job { input: Stream::File(original.to_owned()), output: Some(Stream::File(optimized.to_owned())) }
}

fn mirrored(originals: &[PathBuf], optimized: Option<&Path>, extensions: &Extensions) -> Result<Vec<Job>> {
    let plan = jobs::plan(originals, optimized, extensions)?;
    plan.unreadable.into_iter().try_for_each(Err)?;
    Ok(plan.jobs)
}

/// Only a pattern gives several files, so this is Windows, where case does not count.
fn by_name(originals: &[PathBuf], others: &[PathBuf]) -> Result<Vec<Job>> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let mut twins = HashMap::new();
    for other in others {
        let earlier = twins.insert(name(other), other);
        ensure!(
            earlier.is_none(),
            "several files have the name of {}; compare folders instead",
            other.display()
        );
    }
    let find = |original: &PathBuf| {
        let twin = twins.get(&name(original));
        Ok(pair(
            original,
            twin.with_context(|| format!("{} has no counterpart of its name", original.display()))?,
        ))
    };
    originals.iter().map(find).collect()
}
